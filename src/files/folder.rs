//! Finds a world's files under a folder.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use walkdir::{DirEntry, WalkDir};

use super::collector::{Collector, MAX_ENTRIES, ReadError};
use super::paths::{FOREIGN_FOLDERS, belongs_to_world};
use crate::ink;
use crate::source::{FileKind, fold};

/// Reads the files of the wanted kinds. `root` must be canonical. Folders deeper than
/// `watch_depth` are searched, but not noted for the watcher.
pub fn collect(
    root: &Path,
    is_wanted: impl Fn(FileKind) -> bool,
    watch_depth: usize,
    found: &mut Collector,
) -> Result<(), ReadError> {
    let is_foreign = |entry: &DirEntry| {
        entry.depth() > 0 && FOREIGN_FOLDERS.iter().any(|name| entry.file_name() == *name)
    };
    let walk = WalkDir::new(root).follow_links(true).into_iter();
    for (count, entry) in walk.filter_entry(|entry| !is_foreign(entry)).enumerate() {
        if count > MAX_ENTRIES {
            return Err(ReadError::TooManyEntries(root.into()));
        }
        let path = entry.as_ref().map_or_else(|error| error.path().unwrap_or(root), DirEntry::path);
        if entry.as_ref().map_or_else(|_| path.is_symlink(), DirEntry::path_is_symlink) {
            found.searched.links.push(path.into());
        }
        match &entry {
            Ok(entry) if entry.file_type().is_dir() && entry.depth() <= watch_depth => {
                found.searched.folders.push(path.into());
                continue;
            }
            Ok(entry) if !entry.file_type().is_file() => continue,
            Err(_) if path == root => {
                root.read_dir().map_err(|cause| ReadError::Io { path: root.into(), cause })?;
            }
            _ => {}
        }
        let name = relative_name(root, path);
        if belongs_to_world(&name) && FileKind::of(&name).is_some_and(&is_wanted) {
            add(root, path, &name, found)?;
        }
    }
    Ok(())
}

/// Reads the wanted files that lie directly in one folder under the root, named in any case.
pub fn collect_subfolder(
    root: &Path,
    folder: &str,
    is_wanted: fn(&str) -> bool,
    found: &mut Collector,
) -> Result<(), ReadError> {
    let failed = |cause| ReadError::Io { path: root.join(folder), cause };
    let entries = root.read_dir().map_err(failed)?.flatten().map(|entry| entry.path());
    let folders = entries.filter(|path| relative_name(root, path).eq_ignore_ascii_case(folder));
    for entry in folders.flat_map(|folder| WalkDir::new(folder).max_depth(1)) {
        let entry = entry.map_err(|cause| failed(cause.into()))?;
        let name = relative_name(root, entry.path());
        if is_wanted(&name) && entry.path().is_file() {
            add(root, entry.path(), &name, found)?;
        }
    }
    Ok(())
}

/// Reads the ink that the files found so far include, and what that includes in turn.
/// The loader reports an include that is missing.
pub fn collect_includes(root: &Path, found: &mut Collector) -> Result<(), ReadError> {
    let mut seen: FxHashSet<String> = found.files.iter().map(|it| it.path().into()).collect();
    let mut next = 0;
    while let Some(file) = found.files.get(next) {
        next += 1;
        for include in ink::includes(file.text()) {
            let Some(path) = resolve(root, &include, found) else { continue };
            let name = relative_name(root, &path);
            if FileKind::of(&name) == Some(FileKind::Ink) && seen.insert(name.clone()) {
                add(root, &path, &name, found)?;
            }
        }
        if seen.len() > MAX_ENTRIES {
            return Err(ReadError::TooManyEntries(root.into()));
        }
    }
    Ok(())
}

/// The file that an author's path names, with either slash and in any letter case.
fn resolve(root: &Path, written: &str, found: &mut Collector) -> Option<PathBuf> {
    let mut path = root.to_owned();
    for part in written.trim().split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." {
            (path != root && path.pop()).then_some(())?;
            continue;
        }
        found.searched.folders.push(path.clone());
        let exact = Some(path.join(part)).filter(|it| it.symlink_metadata().is_ok());
        path = exact.or_else(|| {
            let paths = path.read_dir().ok()?.flatten().map(|entry| entry.path());
            paths.filter(|other| fold(&relative_name(&path, other)) == fold(part)).min()
        })?;
        found.searched.links.extend(path.is_symlink().then(|| path.clone()));
    }
    (path.starts_with(root) && path.is_file()).then_some(path)
}

pub fn relative_name(root: &Path, path: &Path) -> String {
    let parts = path.strip_prefix(root).unwrap_or(path).iter().map(|part| part.to_string_lossy());
    parts.collect::<Vec<_>>().join("/")
}

fn add(root: &Path, path: &Path, name: &str, found: &mut Collector) -> Result<(), ReadError> {
    let is_script = FileKind::of(name) == Some(FileKind::Lua);
    if is_script && path.canonicalize().is_ok_and(|real| !real.starts_with(root)) {
        let reason = "this script is a link to a file outside the world: copy it in instead";
        return found.refuse(name, reason);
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
