//! What a search has found, before it is replayed and put into words.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::gaps::Gap;
use crate::engine::{Change, OptionRef, Place, Status};
use crate::source::{FileId, Span};
use crate::world::{Ending, EntityId, Value};

/// Something that has happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Mark {
    Block(Span),
    Line(FileId, u32),
    Option(Span),
    Room(EntityId),
    /// With the last block or line that ran.
    Ending(Ending, Option<Span>),
    Fault(Span),
    /// A wait that answers the question at this position.
    Answer(usize),
}

impl Mark {
    pub fn at(place: Place) -> Self {
        match place {
            Place::Block(span) => Self::Block(span),
            Place::Line(line) => Self::Line(line.file, line.line),
        }
    }

    /// Whether a route to it is always reported.
    pub fn is_final(self) -> bool {
        matches!(self, Self::Ending(..) | Self::Fault(_) | Self::Answer(_))
    }

    /// What it is called and where it is, if it is an ending or a fault.
    pub fn news(self) -> Option<(&'static str, Option<Span>)> {
        match self {
            Self::Ending(ending, span) => Some((Status::from(ending).name(), span)),
            Self::Fault(span) => Some(("fault", Some(span))),
            _ => None,
        }
    }
}

/// Tells the endings that a story must stay able to reach: the wins, or all if none was found.
pub fn goal_test<'a>(marks: impl Iterator<Item = &'a Mark>) -> Option<fn(&Mark) -> bool> {
    let is_win: fn(&Mark) -> bool = |mark| matches!(mark, Mark::Ending(Ending::Won, _));
    let is_ending: fn(&Mark) -> bool = |mark| matches!(mark, Mark::Ending(..));
    let endings: Vec<_> = marks.filter(|mark| is_ending(mark)).collect();
    [is_win, is_ending].into_iter().find(|test| endings.iter().any(|mark| test(mark)))
}

/// An input, in a form that holds for every state of a class.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    /// Its label may show values that do not count towards a state.
    Option(OptionRef),
    Change(Change),
}

/// What is written in the world that offers a move.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cause {
    pub span: Span,
    /// Tells apart the moves that share a place: the choices on a line of Lua, or built-in verbs.
    pub name: Option<Arc<str>>,
    /// It does nothing but let time pass.
    pub is_idle: bool,
}

/// Where one of these verbs does what another input does, a route should have the other.
pub fn is_last_resort(verb: &str) -> bool {
    matches!(verb, "examine" | "wait" | "inventory")
}

impl Cause {
    pub fn is_last_resort(&self) -> bool {
        self.name.as_deref().is_some_and(is_last_resort)
    }

    pub fn at(span: Span) -> Self {
        Self { span, ..Self::default() }
    }

    /// All idle moves count as one cause.
    pub fn grouped(&self) -> Self {
        if self.is_idle { Self { is_idle: true, ..Self::default() } } else { self.clone() }
    }
}

/// An input, after the rolls that are forced for it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Step {
    pub rolls: Vec<Value>,
    /// The story's opening takes none.
    pub action: Option<Action>,
    pub cause: Cause,
}

/// The inputs from the story's start.
pub type Path = Vec<Step>;

pub struct Softlock {
    /// Its last step crosses the line.
    pub path: Path,
    /// The rooms that the player is held in, if there are others.
    pub rooms: Option<BTreeSet<EntityId>>,
    pub is_proved: bool,
}

#[derive(Default)]
pub struct Outcome {
    pub states: f64,
    pub marks: FxHashSet<Mark>,
    /// For the marks that are to be reported.
    pub paths: FxHashMap<Mark, Path>,
    /// Those that are proved come first. A cause may be there once as proved and once as not.
    pub softlocks: Vec<Softlock>,
    pub gaps: BTreeSet<Gap>,
}
