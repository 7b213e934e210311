//! Keeps unsaved text in the state folder, so that it outlives the process.
//!
//! Several studios may share the folder. Each names its drafts `FILE.OWNER.json` and holds a lock
//! on `OWNER.lock` while it runs. A studio writes and removes only its own drafts. On starting, it
//! takes over those whose owner has gone, and those named `FILE.json`, which have no owner.

use std::cmp::Reverse;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use crate::host::atomic;
use crate::source::Digest;

const FORMAT: u64 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    pub file: String,
    /// The saved text that the edits started from, to tell whether the disk has changed since.
    pub base: String,
    pub text: String,
    pub line: u32,
    pub column: u32,
}

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    version: u64,
    draft: T,
}

#[derive(Default)]
pub struct Restored {
    /// At most one for each file.
    pub drafts: Vec<Draft>,
    /// Why each of the others was left.
    pub problems: Vec<String>,
}

#[derive(Debug)]
pub struct Drafts {
    state_folder: PathBuf,
    /// Made with the first draft.
    lock: Option<NamedTempFile>,
}

impl Drafts {
    pub fn new(state_folder: PathBuf) -> Self {
        Self { state_folder, lock: None }
    }

    /// Takes over the newest abandoned draft of each file.
    pub fn restore(&mut self) -> Restored {
        let entries = fs::read_dir(self.folder()).into_iter().flatten().flatten();
        let mut paths: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
        paths.retain(|path| path.extension().is_some_and(|it| it == "json") && is_abandoned(path));
        paths.sort_by_cached_key(|path| Reverse(path.metadata().and_then(|it| it.modified()).ok()));
        let mut restored = Restored::default();
        for path in paths {
            match self.take_over(&path, &restored.drafts) {
                Ok(draft) => restored.drafts.push(draft),
                Err(problem) => restored.problems.push(problem),
            }
        }
        restored.drafts.sort_by(|a, b| a.file.cmp(&b.file));
        restored
    }

    fn take_over(&mut self, path: &Path, taken: &[Draft]) -> Result<Draft, String> {
        let draft = self.read(path)?;
        if taken.iter().any(|other| other.file == draft.file) {
            return Err(format!(
                "Another studio left older unsaved edits to {}. Save or discard these, and they open next time",
                draft.file
            ));
        }
        let renamed = self.path(&draft.file).and_then(|own| fs::rename(path, own));
        renamed.map_err(|error| format!("{}: {error}", path.display()))?;
        lock_of(path).map(fs::remove_file);
        Ok(draft)
    }

    fn read(&self, path: &Path) -> Result<Draft, String> {
        let bytes = fs::read(path).map_err(|error| format!("{}: {error}", path.display()))?;
        let header = serde_json::from_slice::<Stored<Option<serde::de::IgnoredAny>>>(&bytes);
        if header.is_ok_and(|stored| stored.version > FORMAT) {
            return Err(format!("{} holds unsaved edits from a newer Clew", path.display()));
        }
        serde_json::from_slice::<Stored<Draft>>(&bytes).map(|stored| stored.draft).map_err(|_| {
            let moved = set_aside(&self.state_folder, "draft.json", &bytes)
                .and_then(|kept| fs::remove_file(path).map(|()| kept));
            let kept = moved.unwrap_or_else(|_| path.into());
            format!("A record of unsaved edits is damaged. It is kept as {}", kept.display())
        })
    }

    pub fn store(&mut self, draft: &Draft) -> io::Result<()> {
        let bytes = serde_json::to_vec(&Stored { version: FORMAT, draft })?;
        atomic::write(&self.path(&draft.file)?, &bytes)
    }

    pub fn remove(&mut self, file: &str) -> io::Result<()> {
        let path = self.path(file)?;
        if path.exists() { fs::remove_file(path) } else { Ok(()) }
    }

    fn folder(&self) -> PathBuf {
        self.state_folder.join("unsaved")
    }

    /// Where this studio's draft of a file goes.
    fn path(&mut self, file: &str) -> io::Result<PathBuf> {
        let folder = self.folder();
        fs::create_dir_all(&folder)?;
        let lock = match &self.lock {
            Some(lock) => lock,
            None => self.lock.insert(new_lock(&folder)?),
        };
        let owner = lock.path().file_stem().unwrap_or_default().display();
        Ok(folder.join(format!("{:016x}.{owner}.json", Digest::of(file))))
    }
}

fn new_lock(folder: &Path) -> io::Result<NamedTempFile> {
    let file = tempfile::Builder::new().prefix("").suffix(".lock").tempfile_in(folder)?;
    // On a disk without locks, another studio may take a copy of a draft, which loses nothing.
    file.as_file().lock().ok();
    Ok(file)
}

fn lock_of(draft: &Path) -> Option<PathBuf> {
    let (_, owner) = draft.file_stem()?.to_str()?.split_once('.')?;
    Some(draft.with_file_name(format!("{owner}.lock")))
}

fn is_abandoned(draft: &Path) -> bool {
    let lock = lock_of(draft).and_then(|path| File::open(path).ok());
    !lock.is_some_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// Keeps a copy of a version that is about to be dropped, and gives its path.
pub fn set_aside(state_folder: &Path, file: &str, content: &[u8]) -> io::Result<PathBuf> {
    let folder = state_folder.join("set-aside");
    fs::create_dir_all(&folder)?;
    let name = file.rsplit('/').next().unwrap_or(file);
    let mut numbered = (1..u32::MAX).map(|number| folder.join(format!("{number}-{name}")));
    let path = numbered.find(|path| !path.exists()).ok_or(io::ErrorKind::StorageFull)?;
    atomic::write(&path, content).map(|()| path)
}
