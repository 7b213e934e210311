//! What a breakpoint, a watch or a display is set on.

use serde::{Deserialize, Serialize};

use super::bookmark::{Bookmark, lua_place};
use crate::engine::{Place, Refusal, RefusalCode};
use crate::script::{self, Effect, Name};
use crate::source::{FileId, FileKind, did_you_mean, fold};
use crate::world::{OptionKind, World};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Target {
    Code(Bookmark),
    Action(String),
    Event(String),
    Watch(String),
    Display(String),
}

impl Target {
    pub fn code(world: &World, place: Place) -> Result<Self, Refusal> {
        let bookmark = Bookmark::new(world, place);
        bookmark
            .map(Self::Code)
            .ok_or_else(|| RefusalCode::BadCommand.because("Nothing runs there."))
    }

    /// Reads what follows `break`.
    pub fn parse(world: &World, text: &str) -> Result<Self, Refusal> {
        if let Some(name) = text.strip_prefix("event ") {
            return event_target(world, name.trim_matches(['\'', '"', '!', ' ']));
        }
        if entry_of(world, text).is_some() {
            return Ok(Self::Action(text.into()));
        }
        if text.contains(':') {
            return Self::code(world, place_named(world, text)?);
        }
        let hint = did_you_mean(text, world.routines.iter().map(|routine| &*routine.name));
        RefusalCode::BadCommand
            .refuse(format!("There is no action `{text}` with a block to stop at{hint}"))
    }
}

/// The first block of an action, or of a command with this verb.
pub(super) fn entry_of(world: &World, name: &str) -> Option<Place> {
    let verb = fold(name);
    let command = || world.all_commands().find(|(_, command)| *command.verb == *verb);
    let routine = world.find_routine(name).or_else(|| Some(world.routine(command()?.1.routine)));
    Some(Place::Block(routine?.stops().next()?.1.span))
}

/// The block or Lua line that `FILE:LINE` means: the first there, or else the next.
pub fn place_named(world: &World, text: &str) -> Result<Place, Refusal> {
    let parts =
        text.rsplit_once(':').and_then(|(file, line)| Some((file, line.trim().parse().ok()?)));
    let (file, line) = parts
        .ok_or_else(|| RefusalCode::BadCommand.because(format!("`{text}` is not FILE:LINE.")))?;
    place_at(world, file, line)
}

pub(super) fn place_at(world: &World, path: &str, line: u32) -> Result<Place, Refusal> {
    let file = find_file(world, path)?;
    let source = world.sources.file(file);
    let start = source.line_range(line).start as u32;
    let place = match source.kind() {
        FileKind::Lua => lua_place(world, file, line),
        FileKind::Json | FileKind::Ink | FileKind::Po => {
            let blocks = || {
                world
                    .routines
                    .iter()
                    .flat_map(|routine| routine.stops())
                    .map(|(_, instr)| instr.span)
            };
            blocks().filter(|span| span.file == file && span.start >= start).min().map(Place::Block)
        }
    };
    place.ok_or_else(|| {
        RefusalCode::BadCommand
            .because(format!("Nothing runs at or after {}:{line}.", source.path()))
    })
}

/// A file's name alone will do, if no other has it.
fn find_file(world: &World, path: &str) -> Result<FileId, Refusal> {
    let (path, sources) = (path.trim_matches(['\'', '"', ' ']), &world.sources);
    let ending = format!("/{}", fold(path));
    let mut named =
        sources.iter().filter(|(_, file)| fold(file.path()).ends_with(&ending)).map(|(id, _)| id);
    sources.find(path).or_else(|| named.next().filter(|_| named.next().is_none())).ok_or_else(
        || {
            let hint = did_you_mean(path, sources.iter().map(|(_, file)| file.path()));
            RefusalCode::BadCommand.because(format!("The world has no file `{path}`{hint}"))
        },
    )
}

fn event_target(world: &World, name: &str) -> Result<Target, Refusal> {
    let options = world
        .routines
        .iter()
        .flat_map(|routine| routine.waits())
        .flat_map(|(_, wait)| &wait.options);
    let wild = options.filter_map(|option| match &option.kind {
        OptionKind::Wild { name, .. } => Some(&**name),
        _ => None,
    });
    let sites = script::effects(&world.sources);
    let awaited = sites.iter().flat_map(|site| match &site.effect {
        Effect::Wait { events, .. } => &events[..],
        _ => &[],
    });
    let declared = world.events.iter().map(|event| &*event.name);
    let known: Vec<&str> =
        declared.chain(wild).chain(awaited.clone().filter_map(Name::known)).collect();
    if awaited.clone().any(|event| event.may_be(name))
        || known.iter().any(|other| fold(other) == fold(name))
    {
        return Ok(Target::Event(name.into()));
    }
    RefusalCode::BadCommand
        .refuse(format!("There is no event `{name}`{}", did_you_mean(name, known)))
}
