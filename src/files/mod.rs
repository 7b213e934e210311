//! Reads a world's files into memory, from a single file, a folder or a zip.

mod archive;
mod folder;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::source::{FileKind, SourceFile, Sources};

const MIB: u64 = 1 << 20;
pub const MAX_FILE_BYTES: u64 = 64 * MIB;
/// All of a world's JSON and Lua together, after unzipping.
pub const MAX_WORLD_BYTES: u64 = 128 * MIB;
/// JSON and Lua files.
pub const MAX_FILES: usize = 20_000;
/// Files and folders of any kind that are looked at.
pub const MAX_ENTRIES: usize = 200_000;

#[derive(Clone, Debug)]
pub struct WorldFiles {
    /// The name of the file or folder, without an extension.
    pub name: String,
    /// The folder that the paths in `sources` start from. A zip has none.
    pub root: Option<PathBuf>,
    pub sources: Sources,
}

/// Why there is no world to look at. A problem with one of its files is a diagnostic instead.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("cannot read {}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("{} is not a file or a folder", .0.display())]
    NotAFile(PathBuf),
    #[error("{} holds more than the limit of {MAX_FILES} JSON and Lua files", .0.display())]
    TooManyFiles(PathBuf),
    #[error(
        "{} holds more than the limit of {MAX_ENTRIES} files and folders: give the world a folder of its own",
        .0.display()
    )]
    TooManyEntries(PathBuf),
    #[error(
        "{} holds more than the limit of {} MiB of JSON and Lua",
        .0.display(),
        MAX_WORLD_BYTES / MIB
    )]
    TooLarge(PathBuf),
}

pub fn read(path: &Path) -> Result<WorldFiles, ReadError> {
    let failed = |cause| ReadError::Io { path: path.into(), cause };
    let metadata = path.metadata().map_err(failed)?;
    let mut found = Collector { origin: path, files: Vec::new(), bytes: 0 };
    if metadata.is_dir() {
        let root = path.canonicalize().map_err(failed)?;
        folder::collect(&root, &[FileKind::Json, FileKind::Lua, FileKind::Ink], &mut found)?;
        return Ok(found.finish(root.file_name(), Some(root.clone())));
    }
    if !metadata.is_file() {
        return Err(ReadError::NotAFile(path.into()));
    }
    let file = File::open(path).map_err(failed)?;
    let file_name = path.file_name().unwrap_or_default().to_string_lossy();
    if is_zip(path) {
        archive::collect(&file_name, file, belongs_to_world, &mut found)?;
        return Ok(found.finish(path.file_stem(), None));
    }
    let root = folder_of(path).canonicalize().map_err(failed)?;
    found.read(&file_name, metadata.len(), file)?;
    // A lone file may sit in a huge folder, which is worth searching only if it names a script.
    if found.files.iter().any(names_a_script) {
        folder::collect(&root, &[FileKind::Lua], &mut found)?;
    }
    Ok(found.finish(path.file_stem(), Some(root)))
}

/// The files `tests/*.play` under a world's root, in path order.
pub fn playthroughs(world: &Path) -> Result<Vec<SourceFile>, ReadError> {
    let mut found = Collector { origin: world, files: Vec::new(), bytes: 0 };
    if world.is_dir() {
        folder::collect_playthroughs(world, &mut found)?;
    } else if is_zip(world) {
        let file =
            File::open(world).map_err(|cause| ReadError::Io { path: world.into(), cause })?;
        archive::collect(&world.to_string_lossy(), file, is_playthrough, &mut found)?;
    } else {
        folder::collect_playthroughs(folder_of(world), &mut found)?;
    }
    found.files.sort_by(|a, b| a.path().cmp(b.path()));
    Ok(found.files)
}

fn is_playthrough(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    let name = path.strip_prefix("tests/").unwrap_or_default();
    name.ends_with(".play") && !name.starts_with('.') && !name.contains('/')
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Whether a path, relative to the root and with forward slashes, is one of a world's files.
pub fn belongs_to_world(path: &str) -> bool {
    let mut parts = path.rsplit('/');
    // Editors and archivers hide their lock and resource files behind a dot.
    let is_hidden = parts.next().is_some_and(|name| name.starts_with('.'));
    let is_set_aside = |folder: &str| {
        folder.starts_with('.')
            || ["tests", "assets"].iter().any(|name| name.eq_ignore_ascii_case(folder))
    };
    match FileKind::of(path) {
        Some(FileKind::Json | FileKind::Ink) => !is_hidden && !parts.any(is_set_aside),
        Some(FileKind::Lua) => !is_hidden,
        Some(FileKind::Po) | None => false,
    }
}

fn is_zip(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("wdz") || extension.eq_ignore_ascii_case("zip")
}

fn names_a_script(file: &SourceFile) -> bool {
    let text = file.text();
    let is_extension = |word: &str| word.eq_ignore_ascii_case(".lua");
    file.kind() == FileKind::Json
        && text.match_indices('.').any(|(at, _)| text.get(at..at + 4).is_some_and(is_extension))
}

/// The files read so far, kept within the limits.
struct Collector<'a> {
    origin: &'a Path,
    files: Vec<SourceFile>,
    bytes: u64,
}

impl Collector<'_> {
    /// `size` is what the file claims, which a zip can lie about.
    fn read(&mut self, path: &str, size: u64, content: impl Read) -> Result<(), ReadError> {
        let mut bytes = Vec::new();
        if size <= MAX_FILE_BYTES {
            bytes.reserve(size as usize);
            let outcome = content.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes);
            self.bytes += bytes.len() as u64;
            if let Err(cause) = outcome {
                return self.refuse(path, format!("this file cannot be read: {cause}"));
            }
        }
        if size.max(bytes.len() as u64) > MAX_FILE_BYTES {
            let limit = MAX_FILE_BYTES / MIB;
            return self.refuse(path, format!("this file is larger than the limit of {limit} MiB"));
        }
        self.add(SourceFile::from_bytes(path, bytes))
    }

    fn refuse(&mut self, path: &str, reason: String) -> Result<(), ReadError> {
        self.add(SourceFile::unreadable(path, reason))
    }

    fn add(&mut self, file: SourceFile) -> Result<(), ReadError> {
        if self.bytes > MAX_WORLD_BYTES {
            return Err(ReadError::TooLarge(self.origin.into()));
        }
        if self.files.len() == MAX_FILES {
            return Err(ReadError::TooManyFiles(self.origin.into()));
        }
        self.files.push(file);
        Ok(())
    }

    fn finish(self, name: Option<&std::ffi::OsStr>, root: Option<PathBuf>) -> WorldFiles {
        let name = name.map_or("world".into(), |name| name.to_string_lossy().into_owned());
        WorldFiles { name, root, sources: Sources::new(self.files) }
    }
}
