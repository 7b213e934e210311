//! Events that a game can send, and the handlers that take them at every wait.

use std::fmt;
use std::sync::Arc;

use super::{Condition, RoutineId, Value};
use crate::source::{Atom, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EventId(pub u32);

/// An event that is declared, global, or both.
#[derive(Clone, Debug, Hash)]
pub struct Event {
    pub name: Arc<str>,
    /// `None` when no file lists them, in which case any arguments are accepted.
    pub params: Option<Vec<Param>>,
    pub examples: Vec<Vec<Value>>,
    /// In load order. An event with handlers is global.
    pub handlers: Vec<Handler>,
    pub span: Span,
}

#[derive(Clone, Debug, Hash)]
pub struct Handler {
    /// Its parameters are the event's arguments.
    pub routine: RoutineId,
    pub params: Vec<Param>,
    pub condition: Option<Condition>,
    /// The mark that it leaves, if it runs only once.
    pub once: Option<Atom>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Param {
    pub name: Arc<str>,
    pub kind: Option<ParamKind>,
}

impl fmt::Display for Param {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            Some(kind) => write!(f, "{}:{}", self.name, kind.name()),
            None => f.write_str(&self.name),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ParamKind {
    String,
    Int,
    Float,
    Bool,
    Entity,
}

impl ParamKind {
    pub const ALL: [Self; 5] = [Self::String, Self::Int, Self::Float, Self::Bool, Self::Entity];

    pub fn name(self) -> &'static str {
        match self {
            Self::String => "string",
            Self::Int => "int",
            Self::Float => "float",
            Self::Bool => "bool",
            Self::Entity => "entity",
        }
    }
}
