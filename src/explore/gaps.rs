//! The ways in which a search can fall short of trying everything.

use ustr::Ustr;

use super::uses::Slot;
use crate::engine::Key;
use crate::source::Span;
use crate::world::World;

/// Those that leave out the most come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    Cancelled,
    /// It reached the limit on states, and this value had changed the most, if any changed much.
    Limit(Option<Slot>),
    Growth(Slot),
    Memory,
    Runaway(Span),
    LuaLoop(Span),
    ManyRolls(Span),
    WideRoll(Span),
    Prompt(Span),
    TypedWords(Span),
    Arguments(Ustr),
    LookingRoll,
    OpeningRolls,
}

impl Gap {
    pub fn describe(self, world: &World) -> String {
        const RAISE: &str = "`--max-states` searches further";
        let at = |span| world.sources.locate(span);
        match self {
            Self::Cancelled => "The search was cancelled.".into(),
            Self::Limit(None) => format!("The search stopped at its limit on states ({RAISE})."),
            Self::Limit(Some(slot)) | Self::Growth(slot) => format!(
                "The search was cut off while `{}` kept taking new values ({RAISE}).",
                name(slot, world)
            ),
            Self::Memory => {
                "The search was cut off, because its states took too much memory.".into()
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

fn name(slot: Slot, world: &World) -> String {
    match slot {
        Slot::Var(id) => Key::Var(id).path(world),
        Slot::Attr(Some(owner), name) => Key::Attr(owner, name).path(world),
        Slot::Visits(Some(room)) => Key::Visits(room).path(world),
        Slot::Turns => Key::Turns.path(world),
        Slot::Local(routine, local) => world.routine(routine).locals[local as usize].to_string(),
        _ => "a value".into(),
    }
}
