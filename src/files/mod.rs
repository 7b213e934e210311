//! Reads a world's files into memory, from a single file, a folder or a zip.

mod archive;
mod assets;
mod collector;
mod folder;
mod paths;
#[cfg(test)]
mod tests;

use std::ffi::OsStr;
use std::fs::File;
use std::path::{Path, PathBuf};

use self::collector::Collector;
pub use self::collector::{MAX_FILE_BYTES, MAX_WORLD_BYTES, ReadError, Searched};
pub use self::paths::belongs_to_world;
use self::paths::{is_playthrough, is_translation};
use crate::source::{FileKind, SourceFile, Sources};

/// A lone file may sit in a huge folder. Only this many levels of it are watched for new files.
const LONE_FILE_WATCH_DEPTH: usize = 2;

#[derive(Clone, Debug)]
pub struct WorldFiles {
    /// The name of the file or folder, without an extension.
    pub name: String,
    /// The folder that the paths in `sources` start from. A zip has none.
    pub root: Option<PathBuf>,
    pub sources: Sources,
    pub searched: Searched,
}

impl WorldFiles {
    fn new(name: Option<&OsStr>, root: Option<PathBuf>, found: Collector) -> Self {
        let name = name.map_or("world".into(), |name| name.to_string_lossy().into_owned());
        Self { name, root, sources: Sources::new(found.files), searched: found.searched }
    }
}

pub fn read(path: &Path) -> Result<WorldFiles, ReadError> {
    let failed = |cause| ReadError::Io { path: path.into(), cause };
    let metadata = path.metadata().map_err(failed)?;
    let mut found = Collector::new(path);
    if metadata.is_dir() {
        let root = path.canonicalize().map_err(failed)?;
        folder::collect(&root, |_| true, usize::MAX, &mut found)?;
        return Ok(WorldFiles::new(root.file_name(), Some(root.clone()), found));
    }
    if !metadata.is_file() {
        return Err(ReadError::NotAFile(path.into()));
    }
    let file = File::open(path).map_err(failed)?;
    let file_name = path.file_name().unwrap_or_default().to_string_lossy();
    if is_zip(path) {
        archive::collect(&file_name, file, belongs_to_world, &mut found)?;
        return Ok(WorldFiles::new(path.file_stem(), None, found));
    }
    let root = folder_of(path).canonicalize().map_err(failed)?;
    found.read(&file_name, metadata.len(), file)?;
    match FileKind::of(&file_name) {
        Some(FileKind::Ink) => folder::collect_includes(&root, &mut found)?,
        _ => collect_named(&root, &mut found)?,
    }
    // A world plays without its translations, even in a folder that cannot be listed.
    let _ = folder::collect_subfolder(&root, "locale", is_translation, &mut found);
    Ok(WorldFiles::new(path.file_stem(), Some(root), found))
}

/// The folder of a lone JSON file is searched only for the kinds of file that it names.
fn collect_named(root: &Path, found: &mut Collector) -> Result<(), ReadError> {
    let names_lua = found.json_mentions(".lua");
    let names_ink = found.json_mentions(".ink") && found.json_mentions("\"ink\"");
    if !names_lua && !names_ink {
        return Ok(());
    }
    let is_wanted =
        |kind| (kind == FileKind::Lua && names_lua) || (kind == FileKind::Ink && names_ink);
    folder::collect(root, is_wanted, LONE_FILE_WATCH_DEPTH, found)
}

/// The files `tests/*.play` under a world's root, in path order.
pub fn playthroughs(world: &Path) -> Result<Vec<SourceFile>, ReadError> {
    let mut found = Collector::new(world);
    if is_zip(world) && !world.is_dir() {
        let file =
            File::open(world).map_err(|cause| ReadError::Io { path: world.into(), cause })?;
        archive::collect(&world.to_string_lossy(), file, is_playthrough, &mut found)?;
    } else {
        let root = if world.is_dir() { world } else { folder_of(world) };
        folder::collect_subfolder(root, "tests", is_playthrough, &mut found)?;
    }
    found.files.sort_by(|a, b| a.path().cmp(b.path()));
    Ok(found.files)
}

/// Every file under the world's `assets` folder that is not hidden, in path order.
pub fn assets(world: &Path) -> Result<assets::Assets, ReadError> {
    match world.is_dir() {
        true => assets::in_folder(world),
        false if is_zip(world) => assets::in_zip(world),
        false => assets::in_folder(folder_of(world)),
    }
}

/// The files that a folder of these paths and bytes would give.
pub fn from_memory(
    files: impl IntoIterator<Item = (impl AsRef<str>, impl Into<Vec<u8>>)>,
) -> Sources {
    let files = files.into_iter().filter(|(path, _)| belongs_to_world(path.as_ref()));
    Sources::new(files.map(|(path, bytes)| SourceFile::from_bytes(path.as_ref(), bytes.into())))
}

/// One file from anywhere, within the limit on size.
pub fn read_one(path: &Path) -> Result<SourceFile, ReadError> {
    let failed = |cause| ReadError::Io { path: path.into(), cause };
    let metadata = path.metadata().map_err(failed)?;
    let mut found = Collector::new(path);
    if metadata.is_file() {
        found.read(&path.to_string_lossy(), metadata.len(), File::open(path).map_err(failed)?)?;
    }
    found.files.pop().ok_or_else(|| ReadError::NotAFile(path.into()))
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn is_zip(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("wdz") || extension.eq_ignore_ascii_case("zip")
}
