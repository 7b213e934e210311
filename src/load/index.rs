//! Where each name is defined and used, for the editor and the lints.

use std::sync::Arc;

use crate::source::{Diagnostic, FileId, Span};
use crate::world::{EntityKind, EntityRef, World};

/// What can be known of a world, even one with errors.
#[derive(Debug, Default)]
pub struct Index {
    /// There is one unless there are errors.
    pub world: Option<Arc<World>>,
    pub diagnostics: Vec<Diagnostic>,
    /// In order of place. A name that resolves to nothing is not among them.
    pub mentions: Vec<Mention>,
}

impl Index {
    /// The mention that a cursor touches.
    pub fn mention_at(&self, file: FileId, offset: u32) -> Option<&Mention> {
        let after =
            self.mentions.partition_point(|m| (m.span.file, m.span.start) <= (file, offset));
        self.mentions[..after].last().filter(|mention| mention.span.touches(file, offset))
    }

    pub fn mentions_of<'a>(&'a self, symbol: &'a Symbol) -> impl Iterator<Item = &'a Mention> {
        self.mentions.iter().filter(move |mention| mention.symbol == *symbol)
    }
}

/// A named thing. Two mentions are of the same thing when their symbols are equal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Symbol {
    pub kind: SymbolKind,
    /// As its definition spells it.
    pub name: Arc<str>,
    /// Where the name has this meaning: a local's routine, a node's dialogue, a function's file.
    pub scope: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SymbolKind {
    Entity(EntityKind),
    Node,
    Action,
    Event,
    Variable,
    Attribute,
    Local,
    LuaFile,
    LuaFunction,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Mention {
    pub symbol: Symbol,
    /// Just the name. It is empty where the name is implied, as by the name of a file.
    pub span: Span,
    pub role: Role,
    pub setting: Setting,
    /// Whose attribute this is, where that is known without running.
    pub owner: Option<EntityRef>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Define,
    /// Any use that is not an assignment: a call, a destination, an awaited event.
    Read,
    Write,
}

/// What surrounds a mention, which decides how another name would have to be written there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    /// It is a whole JSON string, so any name fits.
    Field,
    /// It is a word of a block or an expression.
    Word,
    /// It is between single quotes in a block or an expression, where an apostrophe is doubled.
    Quoted,
}
