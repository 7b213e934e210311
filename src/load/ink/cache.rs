//! What ink's loader keeps.

use rustc_hash::FxHashSet;

use super::files::Trees;
use super::lower::Lowered;
use super::patch::Linked;
use super::story::Story;
use crate::source::{AtomMap, FileId};

/// What is kept of ink from one load to the next.
#[derive(Default)]
pub struct Ink {
    pub(super) trees: Trees,
    /// By path.
    pub(super) routines: AtomMap<Lowered>,
    /// From [`declare`] until [`define`].
    pub(super) story: Option<Story>,
    /// From [`define`] until it is taken.
    pub(super) linked: Option<Linked>,
    pub(super) files: FxHashSet<FileId>,
}

impl Ink {
    pub fn take_linked(&mut self) -> Option<Linked> {
        self.linked.take()
    }

    /// Whether a file was part of the story at the latest load.
    pub fn has_read(&self, file: FileId) -> bool {
        self.files.contains(&file)
    }
}
