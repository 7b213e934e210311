//! Saved Lua states. Restoring one is how a call starts afresh, and how it goes back.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Line;
use super::context::{Chunks, Context, Resumed};
use super::link::Report;
use super::raw::HeapImage;
use crate::source::FileId;

/// A Lua state, with all that its [`Context`] knows of it.
pub struct Image {
    heap: HeapImage,
    chunks: Rc<Chunks>,
    threads: Vec<Resumed>,
    is_setup: bool,
    last_line: Option<Line>,
}

impl Image {
    pub fn save(context: &Context) -> Self {
        Self {
            heap: context.heap.save(),
            chunks: context.chunks.borrow().clone(),
            threads: context.threads.borrow().clone(),
            is_setup: context.is_setup.get(),
            last_line: context.last_line.get(),
        }
    }

    pub fn restore(&self, context: &Context) {
        context.heap.restore(&self.heap);
        context.chunks.replace(self.chunks.clone());
        context.threads.borrow_mut().clone_from(&self.threads);
        context.is_setup.set(self.is_setup);
        context.last_line.set(self.last_line);
        context.link.take_recording();
    }

    pub fn bytes(&self) -> usize {
        self.heap.bytes()
    }
}

/// The states that calls into one file start from.
pub struct FileImages {
    /// Its top level is about to run.
    pub loaded: Image,
    /// Its top level has run, and the story had only these reports of it, so it always ends so.
    pub ready: Option<(Image, Vec<Report>)>,
}

/// The images of one Lua state, within a limit on their size.
#[derive(Default)]
pub struct ImageCache {
    files: FxHashMap<FileId, FileImages>,
    bytes: usize,
}

impl ImageCache {
    pub const MAX_BYTES: usize = 16 << 20;

    pub fn get(&self, file: FileId) -> Option<&FileImages> {
        self.files.get(&file)
    }

    pub fn add_loaded(&mut self, file: FileId, loaded: Image) {
        if self.bytes > Self::MAX_BYTES {
            *self = Self::default();
        }
        self.bytes += loaded.bytes();
        self.files.insert(file, FileImages { loaded, ready: None });
    }

    pub fn add_ready(&mut self, file: FileId, ready: Image, reports: Vec<Report>) {
        if self.bytes > Self::MAX_BYTES {
            *self = Self::default();
        } else if let Some(images) = self.files.get_mut(&file) {
            self.bytes += ready.bytes() + size_of_val(&reports[..]);
            images.ready = Some((ready, reports));
        }
    }
}
