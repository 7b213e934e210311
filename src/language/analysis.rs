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
