//! What an editor needs to know about the language, with no knowledge of any editor.

mod completion;
mod ink;
mod navigation;
mod rename;
mod schema;
mod shape;
mod story_api;
mod syntax;
#[cfg(test)]
mod tests;
mod vocabulary;

use std::sync::Arc;

pub use completion::{Completion, Completions, Cursor, hint};
pub use navigation::Definition;
pub use rename::Edit;
pub use schema::schema;
pub use shape::ENGINE_ATTRIBUTES;
pub use syntax::{Class, Lexed, Lexer, Slot, Token, Within, opens_block};

use super::lints::add_lints;
use crate::load::{Index, Loader, SymbolKind};
use crate::source::Sources;
use crate::world::EntityKind;
use vocabulary::Vocabulary;

const ROOMS: SymbolKind = SymbolKind::Entity(EntityKind::Room);
const ITEMS: SymbolKind = SymbolKind::Entity(EntityKind::Item);
const NPCS: SymbolKind = SymbolKind::Entity(EntityKind::Npc);

/// One version of a world's text, and all that is known of it.
#[derive(Debug, Default)]
pub struct Analysis {
    pub sources: Sources,
    pub index: Index,
    vocabulary: Vocabulary,
}

/// Analyses one version of a world after another.
#[derive(Default)]
pub struct Analyser {
    loader: Loader,
    latest: Arc<Analysis>,
}

impl Analyser {
    pub fn analyse(&mut self, sources: Sources) -> Arc<Analysis> {
        if sources != self.latest.sources {
            let mut index = self.loader.index(&sources);
            if let Some(world) = &index.world {
                add_lints(world, &mut index.diagnostics);
            }
            let vocabulary = Vocabulary::new(&sources, &index, &self.latest.vocabulary);
            self.latest = Arc::new(Analysis { sources, index, vocabulary });
        }
        self.latest.clone()
    }
}

/// What an author calls a thing of this kind.
pub fn noun(kind: SymbolKind) -> &'static str {
    match kind {
        SymbolKind::Entity(kind) => kind.noun(),
        SymbolKind::Node => "dialogue node",
        SymbolKind::Action => "action",
        SymbolKind::Event => "event",
        SymbolKind::Variable => "variable",
        SymbolKind::Attribute => "attribute",
        SymbolKind::Local => "local",
        SymbolKind::LuaFile => "Lua file",
        SymbolKind::LuaFunction => "Lua function",
    }
}
