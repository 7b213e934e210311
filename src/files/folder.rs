//! Finds a world's files under a folder.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;

use walkdir::WalkDir;

use super::{Collector, MAX_ENTRIES, ReadError, belongs_to_world, is_playthrough};
use crate::source::FileKind;

/// `root` must be canonical.
pub fn collect(root: &Path, kinds: &[FileKind], found: &mut Collector) -> Result<(), ReadError> {
    let walk = WalkDir::new(root).follow_links(true).into_iter();
    for (count, entry) in walk.filter_entry(|entry| entry.file_name() != ".git").enumerate() {
        if count > MAX_ENTRIES {
            return Err(ReadError::TooManyEntries(root.into()));
        }
        let path = match &entry {
            Ok(entry) if entry.file_type().is_file() => entry.path(),
            Ok(_) => continue,
            Err(error) => error.path().unwrap_or(root),
        };
        if path == root {
            root.read_dir().map_err(|cause| ReadError::Io { path: root.into(), cause })?;
        }
        let name = relative_name(root, path);
        if belongs_to_world(&name) && FileKind::of(&name).is_some_and(|kind| kinds.contains(&kind))
        {
            add(root, path, &name, found)?;
        }
    }
    Ok(())
}

pub fn collect_playthroughs(root: &Path, found: &mut Collector) -> Result<(), ReadError> {
    let failed = |cause| ReadError::Io { path: root.join("tests"), cause };
    let entries = root.read_dir().map_err(failed)?.flatten().map(|entry| entry.path());
    let folders = entries.filter(|path| relative_name(root, path).eq_ignore_ascii_case("tests"));
    for entry in folders.flat_map(|folder| WalkDir::new(folder).max_depth(1)) {
        let entry = entry.map_err(|cause| failed(cause.into()))?;
        let name = relative_name(root, entry.path());
        if is_playthrough(&name) && entry.path().is_file() {
            add(root, entry.path(), &name, found)?;
        }
    }
    Ok(())
}

fn relative_name(root: &Path, path: &Path) -> String {
    let parts = path.strip_prefix(root).unwrap_or(path).iter().map(|part| part.to_string_lossy());
    parts.collect::<Vec<_>>().join("/")
}

fn add(root: &Path, path: &Path, name: &str, found: &mut Collector) -> Result<(), ReadError> {
    let is_script = FileKind::of(name) == Some(FileKind::Lua);
    if is_script && path.canonicalize().is_ok_and(|real| !real.starts_with(root)) {
        let reason = "this script is a link to a file outside the world: copy it in instead";
        return found.refuse(name, reason.into());
    }
    match open(path) {
        Ok((size, file)) => found.read(name, size, file),
        // It was deleted during the walk, as happens halfway through some editors' saves.
        Err(cause) if cause.kind() == ErrorKind::NotFound && !path.is_symlink() => Ok(()),
        Err(cause) => found.refuse(name, format!("this file cannot be read: {cause}")),
    }
}

fn open(path: &Path) -> io::Result<(u64, File)> {
    let file = File::open(path)?;
    Ok((file.metadata()?.len(), file))
}
