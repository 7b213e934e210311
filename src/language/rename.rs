//! Works out the edits that give a thing a new name and leave the story's meaning as it was.

use std::sync::Arc;

use regex::RegexBuilder;
use rustc_hash::FxHashMap;

use super::{Analysis, Edit, noun};
use crate::load::keys::is_engine_attribute;
use crate::load::{self, Mention, Role, Setting, Symbol, SymbolKind, escape};
use crate::source::{FileKind, Location, SourceFile, Sources, fold};
use crate::world::{EntityKind, is_name_char, is_plain_name, is_reserved, member_path};

#[derive(Debug)]
pub struct Renaming {
    /// In order of place.
    pub edits: Vec<Edit>,
    /// Where the old name is still written and may mean the same thing, with the text of each line.
    pub doubts: Vec<(Location, String)>,
}

impl Analysis {
    /// Why a thing cannot be given any other name, if it cannot.
    pub fn obstacle_to_renaming(&self, symbol: &Symbol) -> Option<String> {
        let name = &symbol.name;
        if let Some(error) = self.index.diagnostics.iter().find(|it| it.is_error()) {
            let place = self.sources.locate(error.span);
            return Some(format!(
                "Fix the error at {place} first: it could hide a use of `{name}`"
            ));
        }
        let is_implied = |it: &Mention| it.role == Role::Define && it.span.start == it.span.end;
        Some(match symbol.kind {
            SymbolKind::Entity(EntityKind::Player) => "The player cannot be renamed".into(),
            SymbolKind::LuaFile => "A file is renamed outside the studio".into(),
            _ if self.index.mentions_of(symbol).next().is_none() => {
                format!("No block uses `{name}`")
            }
            SymbolKind::Attribute if is_engine_attribute(name) => {
                format!("`{name}` is part of the language")
            }
            _ if self.index.mentions_of(symbol).any(is_implied) => {
                format!(
                    "`{name}` is not written where it is defined: its file or the language gives it"
                )
            }
            _ => return None,
        })
    }

    pub fn rename(
        &self,
        symbol: &Symbol,
        new: &str,
        playthroughs: &[SourceFile],
    ) -> Result<Renaming, String> {
        let new = new.trim();
        if let Some(reason) = self.obstacle_to_renaming(symbol).or_else(|| self.clash(symbol, new))
        {
            return Err(reason);
        }
        let written = self.index.mentions_of(symbol).filter(|it| it.span.start < it.span.end);
        let mut edits = written.map(|it| self.respell(it, new)).collect::<Result<Vec<_>, _>>()?;
        edits.dedup_by_key(|edit| edit.span);
        let sources = apply(&self.sources, &edits);
        let after = load::index(&sources);
        self.check_meaning(new, &after, &sources)?;

        let mut doubts = Vec::new();
        for (id, file) in sources.iter() {
            let is_code = |start: usize| after.mention_at(id, start as u32).is_some();
            // An entity equals its id as a string, so JSON can hold one where the loader sees only text.
            let is_literal = |start: usize, end: usize| {
                let (before, after) = (&file.text()[..start], &file.text()[end..]);
                let is_key = after.get(1..).is_some_and(|rest| rest.trim_start().starts_with(':'));
                ['\'', '"'].iter().any(|&it| before.ends_with(it) && after.starts_with(it))
                    && !is_key
            };
            doubts.extend(spellings(file, &symbol.name, |start, end| {
                match (file.kind(), symbol.kind) {
                    (_, SymbolKind::Local) => false,
                    (FileKind::Lua, _) => true,
                    (_, SymbolKind::Entity(_) | SymbolKind::Attribute) => {
                        is_literal(start, end) && !is_code(start)
                    }
                    _ => false,
                }
            }));
        }
        let played = playthroughs.iter().filter(|_| symbol.kind != SymbolKind::Local);
        doubts.extend(played.flat_map(|file| spellings(file, &symbol.name, |_, _| true)));
        Ok(Renaming { edits, doubts })
    }

    fn clash(&self, symbol: &Symbol, new: &str) -> Option<String> {
        if new.is_empty() || new == &*symbol.name {
            return Some("Type a new name".into());
        }
        if symbol.kind == SymbolKind::Attribute && is_engine_attribute(new) {
            return Some(format!("`{new}` is part of the language"));
        }
        let is_rival = |Mention { symbol: other, .. }: &&Mention| {
            (other.kind, other.scope) == (symbol.kind, symbol.scope)
                && other != symbol
                && fold(&other.name) == fold(new)
        };
        let rival =
            self.index.mentions.iter().filter(is_rival).min_by_key(|it| it.role != Role::Define)?;
        let place = self.sources.locate(rival.span);
        Some(format!(
            "The {} `{}` already exists, at {place}",
            noun(symbol.kind),
            rival.symbol.name
        ))
    }

    fn respell(&self, mention: &Mention, new: &str) -> Result<Edit, String> {
        if let Some(edit) = super::ink::respell(self, mention, new) {
            return edit;
        }
        let mut span = mention.span;
        let follows_dot = self.sources.file(span.file).text()[..span.start as usize].ends_with('.');
        let text = match (mention.setting, mention.symbol.kind) {
            (Setting::Field, _) => new.into(),
            (Setting::Quoted, _) => new.replace('\'', "''"),
            _ if is_plain_name(new) && (follows_dot || !is_reserved(new)) => new.into(),
            (_, SymbolKind::Entity(_) | SymbolKind::Attribute) if follows_dot => {
                span.start -= 1;
                member_path("", new)
            }
            (_, SymbolKind::Entity(kind)) => member_path(kind.namespace(), new),
            (_, SymbolKind::Action | SymbolKind::Event) if !new.contains(char::is_whitespace) => {
                new.into()
            }
            _ => {
                let place = self.sources.locate(span);
                return Err(format!(
                    "`{new}` cannot stand at {place}: use one word that the language does not"
                ));
            }
        };
        Ok(Edit { span, text: escape(&text) })
    }

    /// Loads the result, since a new name can be captured by a local or make another ambiguous.
    fn check_meaning(
        &self,
        new: &str,
        after: &load::Index,
        sources: &Sources,
    ) -> Result<(), String> {
        if let Some(error) = after.diagnostics.iter().find(|it| it.is_error()) {
            return Err(format!("`{new}` would break {}", error.summary(sources)));
        }
        // Mentions that were of one thing must still be, and no others may join them.
        let (mut forwards, mut backwards) = (FxHashMap::default(), FxHashMap::default());
        let mut found = after.mentions.iter().map(|it| &it.symbol);
        let changed = self.index.mentions.iter().find(|Mention { symbol: old, .. }| {
            found.next().is_none_or(|now| {
                now.kind != old.kind
                    || *forwards.entry(old).or_insert(now) != now
                    || *backwards.entry(now).or_insert(old) != old
            })
        });
        match changed.map(|old| self.sources.locate(old.span)) {
            Some(place) => Err(format!("`{new}` would change what {place} means")),
            None => Ok(()),
        }
    }
}

pub(super) fn apply(sources: &Sources, edits: &[Edit]) -> Sources {
    let mut by_file = edits.chunk_by(|a, b| a.span.file == b.span.file).peekable();
    Sources::new(sources.iter().map(|(id, file)| {
        let Some(edits) = by_file.next_if(|edits| edits[0].span.file == id) else {
            return file.clone();
        };
        let (mut text, mut copied) = (String::new(), 0);
        for edit in edits {
            text.extend([&file.text()[copied..edit.span.start as usize], &edit.text]);
            copied = edit.span.end as usize;
        }
        Arc::new(SourceFile::new(file.path(), text + &file.text()[copied..]))
    }))
}

/// The lines on which a name is written as a whole word, in any letter case, where `counts` agrees.
fn spellings(
    file: &SourceFile,
    name: &str,
    counts: impl Fn(usize, usize) -> bool,
) -> Vec<(Location, String)> {
    let pattern = RegexBuilder::new(&regex::escape(name)).case_insensitive(true).build();
    let found = pattern.iter().flat_map(|pattern| pattern.find_iter(file.text()));
    let whole = found.filter(|it| {
        stands_alone(file.text(), it.start(), it.end()) && counts(it.start(), it.end())
    });
    let mut places: Vec<Location> = whole.map(|found| file.locate(found.start() as u32)).collect();
    places.dedup_by_key(|place| place.line);
    places.into_iter().map(|place| (place.clone(), file.line(place.line).trim().into())).collect()
}

/// Whether some bytes of a text are a whole word, and no part of a longer one.
fn stands_alone(text: &str, start: usize, end: usize) -> bool {
    !text[..start].ends_with(is_name_char) && !text[end..].starts_with(is_name_char)
}
