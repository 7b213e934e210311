//! Tells the session's thread when a world's files may have changed.

use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use notify::event::{AccessKind, AccessMode, ModifyKind, RenameMode};
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};

use crate::files::WorldFiles;
use crate::source::FileKind;

/// How long to wait for the rest of an editor's save, after an event that may be its start.
pub(super) const SETTLING: Duration = Duration::from_millis(20);
const LONGEST_LINK_CHAIN: usize = 40;

/// Watches each folder that a world was read from, one by one.
///
/// A watch belongs to a folder on disk and not to its name, so it is useless once the folder has
/// been replaced. Three rules keep the watches alive:
/// - Only folders are watched, since every atomic save replaces its file.
/// - The world's own path and each link's target are watched from the nearest folder above them
///   that exists.
/// - [`Self::follow`] runs after every read, and renews the watches of whatever came or went.
pub(super) struct Watcher {
    world: PathBuf,
    inner: notify::Result<RecommendedWatcher>,
    filter: Arc<Mutex<Filter>>,
    watched: BTreeSet<PathBuf>,
    problem: Option<String>,
}

/// Decides, on the watcher's thread, which events matter. Its folders are canonical.
#[derive(Default)]
struct Filter {
    /// Every entry of these matters.
    folders: BTreeSet<PathBuf>,
    /// These matter, and their neighbours don't.
    entries: BTreeSet<PathBuf>,
    /// Watched folders that have been made, moved or removed since the watches were renewed.
    replaced: BTreeSet<PathBuf>,
    has_lost_events: bool,
}

impl Watcher {
    /// `on_change` is given how long to wait before reading. Nothing is watched until [`Self::follow`].
    pub fn new(world: &Path, on_change: impl Fn(Duration) + Send + 'static) -> Self {
        let filter = Arc::<Mutex<Filter>>::default();
        let shared = filter.clone();
        let inner = notify::recommended_watcher(move |event: notify::Result<Event>| {
            let delay = lock(&shared).delay_after(event);
            delay.into_iter().for_each(&on_change);
        });
        let world = std::path::absolute(world).unwrap_or_else(|_| world.into());
        Self { world, inner, filter, watched: BTreeSet::new(), problem: None }
    }

    /// Why some files are not watched, if any are not.
    pub fn problem(&self) -> Option<&str> {
        self.problem.as_deref()
    }

    /// Brings the watches up to date with what was last read. Returns true if it added any: the
    /// files must then be read again, as they may have changed before the watch began.
    pub fn follow(&mut self, files: &WorldFiles) -> bool {
        let inner = match &mut self.inner {
            Ok(inner) => inner,
            Err(cause) => {
                self.problem = Some(cause.to_string());
                return false;
            }
        };
        let filter = Filter::new(&self.world, files);
        let wanted = filter.folders_to_watch();
        let old = std::mem::replace(&mut *lock(&self.filter), filter);
        self.watched.retain(|folder| {
            let is_replaced = folder.ancestors().any(|above| old.replaced.contains(above));
            let is_kept = wanted.contains(folder) && !is_replaced && !old.has_lost_events;
            if !is_kept {
                // It fails only if the watch has already ended with its folder.
                let _ = inner.unwatch(folder);
            }
            is_kept
        });
        let (mut has_added, mut problem) = (false, None);
        for folder in &wanted - &self.watched {
            match inner.watch(&folder, RecursiveMode::NonRecursive) {
                Ok(()) => has_added |= self.watched.insert(folder),
                // It went just now, so look again.
                Err(_) if !folder.exists() => has_added = true,
                // A folder that cannot be listed holds nothing that Clew could read.
                Err(notify::Error { kind: notify::ErrorKind::Io(cause), .. })
                    if cause.kind() == ErrorKind::PermissionDenied => {}
                Err(cause) => problem = problem.or(Some(cause.to_string())),
            }
        }
        self.problem = problem;
        has_added
    }
}

impl Filter {
    fn new(world: &Path, files: &WorldFiles) -> Self {
        let mut folders: BTreeSet<PathBuf> = files.searched.folders.iter().cloned().collect();
        if let Some(root) = &files.root {
            let paths = files.sources.iter().map(|(_, file)| root.join(file.path()));
            folders.extend(paths.filter_map(|path| Some(path.parent()?.to_owned())));
            folders.extend([root.clone(), root.join("tests"), root.join("locale")]);
        }
        let folders = folders.iter().filter_map(|folder| folder.canonicalize().ok());
        let named = files.searched.links.iter().map(PathBuf::as_path).chain([world]);
        let linked_above = world.ancestors().skip(1).filter(|above| above.is_symlink());
        let named = named.chain(linked_above).chain(files.root.as_deref());
        Self {
            folders: folders.filter(|folder| folder.is_dir()).collect(),
            entries: named.flat_map(link_chain).filter_map(entry_of).collect(),
            ..Self::default()
        }
    }

    fn folders_to_watch(&self) -> BTreeSet<PathBuf> {
        let parents = self.entries.iter().filter_map(|entry| entry.parent());
        parents.map(Path::to_owned).chain(self.folders.iter().cloned()).collect()
    }

    /// How long to wait before reading the files again, if the event matters.
    fn delay_after(&mut self, event: notify::Result<Event>) -> Option<Duration> {
        let Some(event) = event.ok().filter(|event| !event.need_rescan()) else {
            self.has_lost_events = true;
            return Some(SETTLING);
        };
        let ends_a_save = matches!(
            event.kind,
            EventKind::Access(AccessKind::Close(AccessMode::Write))
                | EventKind::Modify(ModifyKind::Name(RenameMode::To))
        );
        // Reading raises events too, which would make reloads loop.
        if event.kind.is_access() && !ends_a_save {
            return None;
        }
        let is_structural = matches!(
            event.kind,
            EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))
        );
        let mut delay = None;
        for path in event.paths {
            let is_in_folder = path.parent().is_some_and(|parent| self.folders.contains(parent));
            let is_watched = self.folders.contains(&path)
                || self.entries.iter().any(|entry| entry.starts_with(&path));
            if is_in_folder || is_watched {
                let is_source = FileKind::of(&path.to_string_lossy()).is_some();
                delay = Some(if ends_a_save && is_source { Duration::ZERO } else { SETTLING });
            }
            if is_watched && is_structural {
                self.replaced.insert(path);
            }
        }
        delay
    }
}

/// A path, and each place that it leads to through links.
fn link_chain(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let next = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.components().collect()), next).take(LONGEST_LINK_CHAIN)
}

/// The step from the nearest folder that exists towards this path.
fn entry_of(path: PathBuf) -> Option<PathBuf> {
    path.ancestors()
        .find_map(|step| Some(step.parent()?.canonicalize().ok()?.join(step.file_name()?)))
}

fn lock(filter: &Mutex<Filter>) -> MutexGuard<'_, Filter> {
    filter.lock().unwrap_or_else(PoisonError::into_inner)
}
