//! The ways in which a search can fall short of trying everything.

use super::analysis::Cell;
use crate::engine::Key;
use crate::source::{Atom, Span};
use crate::world::World;

/// Those that leave out the most come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    Cancelled,
    Time,
    /// It reached the limit on states, and this value had changed the most, if any changed much.
    Limit(Option<Cell>),
    Growth(Cell),
    Memory,
    Runaway(Span),
    LuaLoop(Span),
    ManyRolls(Span),
    WideRoll(Span),
    Prompt(Span),
    TypedWords(Span),
    Arguments(Atom),
    Timers,
    LookingRoll,
    OpeningRolls,
    /// A route did not show on the real machine what the search had found.
    Replay,
}

impl Gap {
    pub fn describe(self, world: &World) -> String {
        const RAISE: &str = "`--max-states` searches further";
        let at = |span| world.sources.locate(span);
        match self {
            Self::Cancelled => "The search was cancelled.".into(),
            Self::Time => "The search ran out of time (`--time` gives it more).".into(),
            Self::Timers => "The moments at which inputs fall between timers were sampled.".into(),
            Self::Replay => "Something that the search found did not replay, and is left out. This is a fault in Clew.".into(),
            Self::Limit(None) => format!("The search stopped at its limit on states ({RAISE})."),
            Self::Limit(Some(cell)) | Self::Growth(cell) => format!(
                "The search was cut off while `{}` kept taking new values ({RAISE}).",
                name(cell, world)
            ),
            Self::Memory => {
                "The search was cut off, because its states reached the limit of 1 GiB.".into()
            }
            Self::Runaway(span) => {
                format!("The input at {} runs away, so it was not tried everywhere.", at(span))
            }
            Self::LuaLoop(span) => {
                format!("The Lua that waits at {} was not followed to its end.", at(span))
            }
            Self::ManyRolls(span) => {
                format!("One input makes too many rolls at {} to try all their outcomes.", at(span))
            }
            Self::WideRoll(span) => format!("The roll at {} was sampled.", at(span)),
            Self::Prompt(span) => {
                format!("The answers to the prompt at {} were sampled.", at(span))
            }
            Self::TypedWords(span) => {
                format!("The numbers and words for the command at {} were sampled.", at(span))
            }
            Self::Arguments(event) => format!("The arguments of `{event}` were sampled."),
            Self::LookingRoll => "Rolls made by `lua(…)` in an expression used the seed.".into(),
            Self::OpeningRolls => "The rolls before the first input used the seed.".into(),
        }
    }
}

fn name(cell: Cell, world: &World) -> String {
    match cell {
        Cell::Var(id) => Key::Var(id).path(world),
        Cell::Attr(Some(owner), name) => Key::Attr(owner, name).path(world),
        Cell::Visits(Some(room)) => Key::Visits(room).path(world),
        Cell::Turns => Key::Turns.path(world),
        Cell::Local(routine, local) => world.routine(routine).locals[local as usize].to_string(),
        Cell::Clock => Key::Clock.path(world),
        Cell::Count(name) => name.to_string(),
        Cell::Kept(key) => key.path(world),
        _ => "a value".into(),
    }
}
