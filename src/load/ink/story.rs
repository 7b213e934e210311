//! The names that a story declares.

use ustr::{Ustr, UstrMap};

use super::files::Files;
use super::outline::Outline;
use crate::source::Span;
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
    pub constants: UstrMap<Value>,
    /// Where each variable, constant and list is declared.
    pub declared: UstrMap<Span>,
    /// Several lists may have an item of one name.
    pub items: UstrMap<Vec<InkItem>>,
    /// The places that their first values name.
    pub targets: Vec<Ustr>,
}

#[derive(Default)]
pub struct Externals(pub UstrMap<External>);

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
    pub fn is_bound(&self, name: Ustr) -> bool {
        self.0.get(&name).is_some_and(|external| external.binding.is_some())
    }
}
