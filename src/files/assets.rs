//! Reads the pictures, sounds and styles in a world's `assets` folder.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use walkdir::WalkDir;

use super::archive::{self, ENCRYPTED, LINK};
use super::collector::{MAX_FILE_BYTES, MAX_FILES, MAX_WORLD_BYTES, ReadError};
use super::folder::relative_name;

/// Each file's path within `assets`, and its bytes.
pub type Assets = Vec<(String, Vec<u8>)>;

pub fn in_folder(root: &Path) -> Result<Assets, ReadError> {
    let mut found = Found::default();
    let is_wanted = |entry: &walkdir::DirEntry| match entry.file_name().to_string_lossy() {
        name if entry.depth() == 1 => name.eq_ignore_ascii_case("assets"),
        name => !name.starts_with('.'),
    };
    let walk = WalkDir::new(root).min_depth(1).follow_links(true).into_iter();
    for entry in walk.filter_entry(is_wanted) {
        let path = match &entry {
            Ok(entry) if !entry.file_type().is_file() => continue,
            Ok(entry) => entry.path(),
            Err(error) => error.path().unwrap_or(root),
        };
        if let Some(name) = within_assets(&relative_name(root, path)) {
            let added = File::open(path).and_then(|file| found.add(name, file));
            added.map_err(|cause| ReadError::Io { path: path.into(), cause })?;
        }
    }
    Ok(found.finish())
}

pub fn in_zip(zip: &Path) -> Result<Assets, ReadError> {
    let failed = |name: &str, cause| ReadError::Io { path: zip.join(name), cause };
    let opened = File::open(zip).and_then(|file| Ok(archive::open(file)?));
    let mut archive = opened.map_err(|cause| failed("", cause))?;
    let (entries, mut found) = (archive::entries(&archive), Found::default());
    let top = archive::top_folder(&entries).unwrap_or_default();
    for (index, path) in &entries {
        let Some(name) = within_assets(path.strip_prefix(top).unwrap_or(path)) else { continue };
        let added = match archive::link_and_encryption(&archive, *index) {
            (true, _) => Err(io::Error::other(LINK)),
            (_, true) => Err(io::Error::other(ENCRYPTED)),
            _ => archive.by_index(*index).map_err(Into::into).and_then(|it| found.add(name, it)),
        };
        added.map_err(|cause| failed(path, cause))?;
    }
    Ok(found.finish())
}

fn within_assets(path: &str) -> Option<&str> {
    let (folder, name) = path.split_once('/')?;
    let is_hidden = name.split('/').any(|part| part.starts_with('.'));
    (folder.eq_ignore_ascii_case("assets") && !is_hidden).then_some(name)
}

#[derive(Default)]
struct Found {
    assets: Assets,
    bytes: u64,
}

impl Found {
    fn add(&mut self, name: &str, content: impl Read) -> io::Result<()> {
        let mut bytes = Vec::new();
        let size = content.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64;
        self.bytes += size;
        if size > MAX_FILE_BYTES || self.bytes > MAX_WORLD_BYTES || self.assets.len() == MAX_FILES {
            return Err(io::Error::other(format!(
                "assets are limited to {} MiB each, and {} MiB in {MAX_FILES} files together",
                MAX_FILE_BYTES >> 20,
                MAX_WORLD_BYTES >> 20
            )));
        }
        self.assets.push((name.into(), bytes));
        Ok(())
    }

    fn finish(mut self) -> Assets {
        self.assets.sort();
        self.assets
    }
}
