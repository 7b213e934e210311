//! The things that Lua can do to a story.

use std::sync::Arc;

use crate::source::{Span, fold};
use crate::world::{BinaryOp, Ending, Value};

/// A place in the code, and one thing that it may do.
#[derive(Clone, Debug, PartialEq)]
pub struct Site {
    pub span: Span,
    pub effect: Effect,
    /// It is false where the code only makes the effect possible, as by passing `story` on.
    pub is_explicit: bool,
}

/// Owners, things and rooms are named by their ids.
#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    ReadVariable(Name),
    WriteVariable(Name),
    /// An unknown owner may also be a plain table.
    ReadAttribute {
        owner: Name,
        name: Name,
    },
    WriteAttribute {
        owner: Name,
        name: Name,
    },
    Has(Name),
    Move {
        thing: Name,
    },
    Teleport(Name),
    /// Runs an action.
    Call(Name),
    /// `results` is how many the code keeps, of which the event's name is the first. `None` is all.
    Wait {
        events: Vec<Name>,
        results: Option<usize>,
    },
    Choose,
    Emit(Name),
    End(Ending),
    Roll,
    /// Compares something with a constant on its right, or with `None`, which is not constant.
    Compare(BinaryOp, Option<Value>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Name {
    Known(Arc<str>),
    /// It is worked out as the script runs, so it may be any name.
    Unknown,
}

impl Name {
    pub fn known(&self) -> Option<&str> {
        match self {
            Self::Known(name) => Some(name),
            Self::Unknown => None,
        }
    }

    pub fn may_be(&self, name: &str) -> bool {
        self.known().is_none_or(|known| fold(known) == fold(name))
    }
}

impl Effect {
    /// What code that cannot be followed may do.
    pub(super) fn anything() -> [Self; 15] {
        use Name::Unknown;
        [
            Self::ReadVariable(Unknown),
            Self::WriteVariable(Unknown),
            Self::ReadAttribute { owner: Unknown, name: Unknown },
            Self::WriteAttribute { owner: Unknown, name: Unknown },
            Self::Has(Unknown),
            Self::Move { thing: Unknown },
            Self::Teleport(Unknown),
            Self::Call(Unknown),
            Self::Wait { events: vec![Unknown], results: None },
            Self::Choose,
            Self::Emit(Unknown),
            Self::End(Ending::Won),
            Self::End(Ending::Lost),
            Self::Roll,
            Self::Compare(BinaryOp::Equal, None),
        ]
    }
}
