//! Turns a world's text into a [`World`], or into every problem that stands in the way.

mod index;

use std::sync::Arc;

use crate::source::{Diagnostic, Sources};
use crate::world::{Expr, Routine, World};

pub use index::{Index, Mention, Role, Setting, Symbol, SymbolKind};

#[derive(Debug)]
pub struct Loaded {
    /// There is one unless there are errors.
    pub world: Option<Arc<World>>,
    /// Errors first, then in order of place.
    pub diagnostics: Vec<Diagnostic>,
}

/// Loads a world again and again, reading only the files that changed.
#[derive(Default)]
pub struct Loader {}

impl Loader {
    pub fn load(&mut self, _sources: &Sources) -> Loaded {
        unimplemented!()
    }

    /// Loads, and notes every mention of a name on the way.
    pub fn index(&mut self, _sources: &Sources) -> Index {
        unimplemented!()
    }
}

pub fn load(sources: &Sources) -> Loaded {
    Loader::default().load(sources)
}

pub fn index(sources: &Sources) -> Index {
    Loader::default().index(sources)
}

/// Compiles a typed expression, in which `Expr::Local(i)` is `locals[i]`.
pub fn expression(_world: &World, _locals: &[Arc<str>], _text: &str) -> Result<Expr, String> {
    unimplemented!()
}

/// Compiles one typed block, in any spelling, to a routine whose locals start with `locals`.
pub fn block(_world: &World, _locals: &[Arc<str>], _text: &str) -> Result<Routine, String> {
    unimplemented!()
}

pub struct BlockInfo {
    pub name: &'static str,
    pub syntax: &'static str,
    pub summary: &'static str,
}

pub const BLOCKS: &[BlockInfo] = &[];
