//! Tells the session's thread when a world's files may have changed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crossbeam_channel::Sender;
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher as _};

use super::worker::Message;
use crate::files::WorldFiles;

/// Folders are watched, never files: a watch on a file ends at its first atomic save.
pub(super) struct Watcher {
    inner: RecommendedWatcher,
    /// For a lone file, whose folder may be too large to watch whole: the folders of its scripts.
    folders: Option<BTreeSet<PathBuf>>,
}

impl Watcher {
    pub fn start(world: &Path, files: &WorldFiles, inbox: Sender<Message>) -> notify::Result<Self> {
        let inner = notify::recommended_watcher(move |event: notify::Result<Event>| {
            // Reading raises events too, which would make reloads loop.
            if !event.is_ok_and(|event| event.kind.is_access()) {
                let _ = inbox.send(Message::FilesTouched);
            }
        })?;
        let world = world.canonicalize()?;
        let mut watcher = Self { inner, folders: (!world.is_dir()).then(BTreeSet::new) };
        match world.parent().filter(|_| !world.is_dir()) {
            Some(folder) => watcher.inner.watch(folder, RecursiveMode::NonRecursive)?,
            None => watcher.inner.watch(&world, RecursiveMode::Recursive)?,
        }
        watcher.follow(files);
        Ok(watcher)
    }

    pub fn follow(&mut self, files: &WorldFiles) {
        let (Some(watched), Some(root)) = (&mut self.folders, &files.root) else { return };
        let paths = files.sources.iter().map(|(_, file)| root.join(file.path()));
        for folder in
            paths.filter_map(|path| Some(path.parent()?.to_owned())).chain([root.join("tests")])
        {
            if !watched.contains(&folder)
                && self.inner.watch(&folder, RecursiveMode::NonRecursive).is_ok()
            {
                watched.insert(folder);
            }
        }
    }
}
