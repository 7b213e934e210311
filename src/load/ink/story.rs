//! The names that a story declares.

use super::files::Files;
use super::outline::Outline;
use crate::source::{Atom, AtomMap, Span};
use crate::world::{Callee, InkItem, RoutineId, Value};

/// Every name of a story.
pub struct Story {
    pub files: Files,
    pub outline: Outline,
    pub globals: Globals,
    pub externals: Externals,
}

#[derive(Default)]
pub struct Globals {
    pub constants: AtomMap<Value>,
    /// Where each variable, constant and list is declared.
    pub declared: AtomMap<Span>,
    /// Several lists may have an item of one name.
    pub items: AtomMap<Vec<InkItem>>,
    /// The places that their first values name.
    pub targets: Vec<Atom>,
}

#[derive(Default)]
pub struct Externals(pub AtomMap<External>);

#[derive(Debug)]
pub struct External {
    pub params: usize,
    pub span: Span,
    pub binding: Option<Binding>,
}

#[derive(Debug)]
pub enum Binding {
    Lua(Callee),
    Action(RoutineId),
}

impl Externals {
    pub fn is_bound(&self, name: Atom) -> bool {
        self.0.get(&name).is_some_and(|external| external.binding.is_some())
    }
}
