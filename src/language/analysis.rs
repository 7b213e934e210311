//! Loads and lints a world for an editor.

use std::sync::Arc;

use super::vocabulary::Vocabulary;
use crate::lints::add_lints;
use crate::load::{Index, Loader};
use crate::source::Sources;

/// One version of a world's text, and all that is known of it.
#[derive(Debug, Default)]
pub struct Analysis {
    pub sources: Sources,
    pub index: Index,
    pub(super) vocabulary: Vocabulary,
    /// Whether the last version that loaded uses the standard library.
    pub(super) has_library: bool,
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
            let has_library =
                index.world.as_ref().map_or(self.latest.has_library, |it| it.standard.is_some());
            self.latest = Arc::new(Analysis { sources, index, vocabulary, has_library });
        }
        self.latest.clone()
    }
}
