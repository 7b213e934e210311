//! What could come next on the input line.

use std::collections::HashSet;

use crate::debug::{COMMANDS, CommandInfo, FrameContents, StoryView, Verb};
use crate::engine::{Listing, ListingKind};
use crate::host::View;
use crate::load::BLOCKS;
use crate::locale::Locale;
use crate::studio::commands::{Command, Scope};
use crate::studio::config::Config;
use crate::studio::panes::signature;
use crate::studio::picker::{Item, rank};

const MOST: usize = 200;

/// Its value is the text to put in.
pub type Candidate = Item<String>;

#[derive(Default)]
pub struct Completions {
    /// The byte from which the line is replaced.
    pub start: usize,
    pub items: Vec<Candidate>,
}

/// The completions of the text before the cursor, best first.
pub fn complete(line: &str, view: &View, config: &Config) -> Completions {
    let (stem, mut candidates) = candidates(line, view, config).unwrap_or_default();
    let mut seen = HashSet::new();
    candidates.retain(|item| seen.insert(item.label.clone()));
    // As in a shell, a fuzzy match counts only when nothing starts with what was typed.
    let lower = stem.to_lowercase();
    let is_started = |item: &Candidate| item.label.to_lowercase().starts_with(&lower);
    let items = if candidates.iter().any(is_started) {
        candidates.into_iter().filter(is_started).take(MOST).collect()
    } else {
        let ranked = rank(stem, &candidates).into_iter().take(MOST);
        ranked.map(|index| candidates[index].clone()).collect()
    };
    Completions { start: line.len() - stem.len(), items }
}

/// How the command or event that is being typed goes on.
pub fn syntax_hint(line: &str, view: &View) -> String {
    let hint = || match line.split_at_checked(1)? {
        (":", command) => {
            let mut words = command.split_whitespace();
            let info = verb_named(words.next()?)?;
            let block = words.next().filter(|_| info.verb == Verb::Do);
            let block = block.and_then(|name| BLOCKS.iter().find(|block| block.name == name));
            let (syntax, summary) =
                block.map_or((info.usage, info.summary), |it| (it.syntax, it.summary));
            Some(if syntax.is_empty() { summary.into() } else { format!("{syntax} · {summary}") })
        }
        ("!", _) => {
            let mut events = view.story.as_ref()?.options.iter().filter(|it| is_event(it));
            let event = events
                .find(|it| format!("{line} ").starts_with(&format!("{} ", event_word(it))))?;
            Some(signature(event).trim().to_owned())
        }
        _ => None,
    };
    hint().unwrap_or_default()
}

fn verb_named(name: &str) -> Option<&'static CommandInfo> {
    COMMANDS.iter().find(|info| info.name == name || info.aliases.contains(&name))
}

/// The end of the line that is being completed, and all that could stand there.
fn candidates<'a>(
    line: &'a str,
    view: &View,
    config: &Config,
) -> Option<(&'a str, Vec<Candidate>)> {
    let Some(command) = line.strip_prefix(':') else {
        let story = view.story.as_ref()?;
        let offered = story.options.iter().filter(|it| it.hidden.is_none());
        if line.starts_with('!')
            && line.contains(' ')
            && line.matches('\'').count().is_multiple_of(2)
        {
            return Some((last_word(line), entity_ids(story).collect()));
        }
        let alike = offered.filter(|it| is_event(it) == line.starts_with('!'));
        return Some((line, alike.map(option).collect()));
    };
    let Some((name, argument)) = command.split_once(' ') else {
        return Some((command, command_names(config)));
    };
    let argument = argument.trim_start();
    if name == "theme" {
        return Some((argument, config.themes.names().iter().map(|name| word(name, "")).collect()));
    }
    arguments(verb_named(name)?.verb, argument, view)
}

fn arguments<'a>(verb: Verb, argument: &'a str, view: &View) -> Option<(&'a str, Vec<Candidate>)> {
    let story = view.story.as_ref()?;
    let (world, stem) = (&story.world, last_word(argument));
    let files = || view.sources.iter().map(|(_, file)| followed_by(":", word(file.path(), "file")));
    let actions = || sorted(world.action_names().map(|name| word(name, "action")));
    Some(match verb {
        Verb::Break if argument.contains(" if ") => (stem, paths(story, stem)),
        Verb::Break if argument.starts_with("event ") => {
            let awaited = story.options.iter().filter(|it| is_event(it)).map(|it| &*it.label);
            let names = awaited.chain(world.events.iter().map(|event| &*event.name));
            (
                argument["event ".len()..].trim_start(),
                names.map(|name| word(name, "event")).collect(),
            )
        }
        Verb::Break => {
            let event = followed_by(" ", word("event", "Stop when an event arrives"));
            (argument, actions().chain(files()).chain([event]).collect())
        }
        Verb::Reach => (argument, files().collect()),
        Verb::Why => {
            let hidden_first = story.options.iter().rev();
            (
                argument,
                hidden_first
                    .map(|it| word(&it.label, it.hidden.as_deref().unwrap_or("")))
                    .collect(),
            )
        }
        Verb::Delete => (
            argument,
            story.points.iter().map(|it| word(&it.number.to_string(), &it.text)).collect(),
        ),
        Verb::Frame => (
            argument,
            (0..).zip(&story.frames).map(|(at, it)| word(&format!("{at}"), &it.name)).collect(),
        ),
        Verb::Locale => {
            (argument, Locale::choices(&view.sources).into_iter().map(|it| word(it, "")).collect())
        }
        Verb::Reload => (argument, vec![word("keep", "Keep the state, and replay nothing")]),
        Verb::Save | Verb::Load => (argument, files_on_disk(argument)?),
        Verb::Do if !argument.contains(' ') => (
            argument,
            BLOCKS.iter().map(|it| followed_by(" ", word(it.name, it.summary))).collect(),
        ),
        Verb::Do if argument.starts_with("call ") => (stem, actions().collect()),
        Verb::Do | Verb::Print | Verb::Lua | Verb::Watch | Verb::Display | Verb::Who => {
            (stem, paths(story, stem))
        }
        _ => return None,
    })
}

/// The debugger's commands, and those of the studio that work anywhere.
fn command_names(config: &Config) -> Vec<Candidate> {
    let verb = |info: &CommandInfo| {
        followed_by(if info.usage.is_empty() { "" } else { " " }, word(info.name, info.summary))
    };
    let entries = config.keymap.bindings().iter().map(|binding| &binding.entry);
    let types = [Command::FocusInput, Command::TypeEvent, Command::TypeColon];
    let own = entries.filter(|it| it.scope == Scope::Anywhere && !types.contains(&it.command));
    COMMANDS.iter().map(verb).chain(own.map(|entry| word(&entry.name, entry.summary))).collect()
}

/// Locals, variables and entities; or after a dot, the attributes.
fn paths(story: &StoryView, stem: &str) -> Vec<Candidate> {
    if stem.contains('.') {
        let found = story.state.search(stem, MOST).into_iter();
        return found.map(|node| word(&node.label, &node.value.unwrap_or_default())).collect();
    }
    let locals: Vec<&str> =
        match story.frames.get(story.selected_frame).map(|frame| &frame.contents) {
            Some(FrameContents::Block(locals)) => locals.iter().map(|(name, _)| &**name).collect(),
            Some(FrameContents::Lua(stack, at)) => {
                let slots = stack.frames.get(*at).into_iter().flat_map(|frame| &frame.bindings);
                slots
                    .map(|slot| &*slot.name)
                    .filter(|name| name.starts_with(char::is_alphabetic))
                    .collect()
            }
            None => Vec::new(),
        };
    let variables = story.world.variable_names().map(|name| word(name, "variable"));
    locals
        .into_iter()
        .map(|name| word(name, "local"))
        .chain(variables)
        .chain(entity_ids(story))
        .collect()
}

fn entity_ids(story: &StoryView) -> impl Iterator<Item = Candidate> {
    let entities = story.world.entities.iter().map(|entity| entity.this);
    entities.map(|entity| Item {
        value: story.world.path_of(entity),
        ..word(&entity.id, entity.kind.noun())
    })
}

fn files_on_disk(typed: &str) -> Option<Vec<Candidate>> {
    let folder = &typed[..typed.rfind('/').map_or(0, |slash| slash + 1)];
    let entries = std::path::Path::new(".").join(folder).read_dir().ok()?.flatten();
    let candidate = |entry: std::fs::DirEntry| {
        let end = if entry.path().is_dir() { "/" } else { "" };
        Some(word(&format!("{folder}{}{end}", entry.file_name().to_str()?), ""))
    };
    Some(sorted(entries.filter_map(candidate)).collect())
}

fn option(listing: &Listing) -> Candidate {
    let item = match listing.kind {
        ListingKind::Choice => word(&listing.label, ""),
        ListingKind::Command => word(listing.line.trim_end(), ""),
        _ => word(listing.line.trim_end(), signature(listing).trim()),
    };
    followed_by(if listing.needs_more { " " } else { "" }, item)
}

fn is_event(listing: &Listing) -> bool {
    !matches!(listing.kind, ListingKind::Choice | ListingKind::Command | ListingKind::Automatic)
}

fn event_word(listing: &Listing) -> String {
    let quote = if listing.label.contains(' ') { "'" } else { "" };
    format!("!{quote}{}{quote}", listing.label)
}

fn last_word(text: &str) -> &str {
    &text[text.trim_end_matches(|c: char| c.is_alphanumeric() || "_.".contains(c)).len()..]
}

fn word(text: &str, detail: &str) -> Candidate {
    Item { label: text.into(), detail: detail.into(), hint: String::new(), value: text.into() }
}

fn followed_by(end: &str, item: Candidate) -> Candidate {
    Item { value: item.value + end, ..item }
}

fn sorted(items: impl Iterator<Item = Candidate>) -> impl Iterator<Item = Candidate> {
    let mut items: Vec<_> = items.collect();
    items.sort_by(|a, b| a.label.cmp(&b.label));
    items.into_iter()
}
