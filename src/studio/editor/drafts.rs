//! Keeps unsaved text in the state folder, so that it outlives the process.

use std::path::{Path, PathBuf};
use std::{fs, io};

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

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

#[derive(Debug)]
pub struct Drafts {
    state_folder: PathBuf,
    /// The drafts that this run restored or wrote. It never overwrites or removes any other.
    own: FxHashSet<PathBuf>,
}

impl Drafts {
    pub fn new(state_folder: PathBuf) -> Self {
        Self { state_folder, own: FxHashSet::default() }
    }

    /// Every draft, or why it cannot be used.
    pub fn restore(&mut self) -> Vec<Result<Draft, String>> {
        let entries = fs::read_dir(self.folder()).into_iter().flatten().flatten();
        let mut paths: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
        paths.sort();
        paths.into_iter().map(|path| self.read(path)).collect()
    }

    fn read(&mut self, path: PathBuf) -> Result<Draft, String> {
        let bytes = fs::read(&path).map_err(|error| format!("{}: {error}", path.display()))?;
        let header = serde_json::from_slice::<Stored<Option<serde::de::IgnoredAny>>>(&bytes);
        if header.is_ok_and(|stored| stored.version > FORMAT) {
            return Err(format!("{} holds unsaved edits from a newer Clew", path.display()));
        }
        match serde_json::from_slice::<Stored<Draft>>(&bytes) {
            Ok(stored) => {
                self.own.insert(path);
                Ok(stored.draft)
            }
            Err(_) => {
                let kept = self.evict(&path).unwrap_or(path);
                Err(format!(
                    "A record of unsaved edits is damaged. It is kept as {}",
                    kept.display()
                ))
            }
        }
    }

    pub fn store(&mut self, draft: &Draft) -> io::Result<()> {
        let path = self.path(&draft.file);
        fs::create_dir_all(self.folder())?;
        if !self.own.contains(&path) && path.exists() {
            self.evict(&path)?;
        }
        atomic::write(&path, &serde_json::to_vec(&Stored { version: FORMAT, draft })?)?;
        self.own.insert(path);
        Ok(())
    }

    pub fn remove(&mut self, file: &str) -> io::Result<()> {
        let path = self.path(file);
        if self.own.remove(&path) && path.exists() { fs::remove_file(path) } else { Ok(()) }
    }

    fn evict(&self, path: &Path) -> io::Result<PathBuf> {
        let kept = set_aside(&self.state_folder, "draft.json", &fs::read(path)?)?;
        fs::remove_file(path).map(|()| kept)
    }

    fn folder(&self) -> PathBuf {
        self.state_folder.join("unsaved")
    }

    fn path(&self, file: &str) -> PathBuf {
        self.folder().join(format!("{:016x}.json", Digest::of(file)))
    }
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
