//! Gathers files in memory, within the limits on a world's size.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::source::{FileKind, SourceFile};

const MIB: u64 = 1 << 20;
pub const MAX_FILE_BYTES: u64 = 64 * MIB;
/// All of a world's JSON and Lua together, after unzipping. Its other files may take as much again.
pub const MAX_WORLD_BYTES: u64 = 128 * MIB;
/// JSON and Lua files.
pub const MAX_FILES: usize = 20_000;
/// Files and folders of any kind that are looked at.
pub const MAX_ENTRIES: usize = 200_000;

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

/// The places on disk where a change could alter what was read.
#[derive(Clone, Debug, Default)]
pub struct Searched {
    pub folders: Vec<PathBuf>,
    /// Symbolic links, including those that lead nowhere yet.
    pub links: Vec<PathBuf>,
}

/// The files read so far.
///
/// Ink and translations may lie beside a world that does not use them. So they are counted apart,
/// and passing a limit marks only that file as unreadable.
pub struct Collector<'a> {
    /// The path that was opened, for messages.
    pub origin: &'a Path,
    pub files: Vec<SourceFile>,
    pub searched: Searched,
    required_files: usize,
    required_bytes: u64,
    optional_bytes: u64,
}

impl<'a> Collector<'a> {
    pub fn new(origin: &'a Path) -> Self {
        let (files, searched) = Default::default();
        Self { origin, files, searched, required_files: 0, required_bytes: 0, optional_bytes: 0 }
    }

    /// `size` is what the file claims, which a zip can lie about.
    pub fn read(&mut self, path: &str, size: u64, content: impl Read) -> Result<(), ReadError> {
        if is_optional(path) && self.optional_bytes > MAX_WORLD_BYTES {
            let limit = MAX_WORLD_BYTES / MIB;
            return self.refuse(path, format!("the story's files pass the limit of {limit} MiB"));
        }
        let mut bytes = Vec::new();
        if size <= MAX_FILE_BYTES {
            bytes.reserve(size as usize);
            let outcome = content.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes);
            *(if is_optional(path) {
                &mut self.optional_bytes
            } else {
                &mut self.required_bytes
            }) += bytes.len() as u64;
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

    /// Adds a file that exists but cannot be used.
    pub fn refuse(&mut self, path: &str, reason: impl Into<String>) -> Result<(), ReadError> {
        self.add(SourceFile::unreadable(path, reason))
    }

    fn add(&mut self, file: SourceFile) -> Result<(), ReadError> {
        self.required_files += usize::from(!is_optional(file.path()));
        if self.required_bytes > MAX_WORLD_BYTES {
            return Err(ReadError::TooLarge(self.origin.into()));
        }
        if self.required_files > MAX_FILES {
            return Err(ReadError::TooManyFiles(self.origin.into()));
        }
        self.files.push(file);
        Ok(())
    }

    /// Whether a JSON file holds this text, in any letter case.
    pub fn json_mentions(&self, text: &str) -> bool {
        let Some(first) = text.chars().next() else { return false };
        let mentions = |file: &SourceFile| {
            let starts = [first.to_ascii_lowercase(), first.to_ascii_uppercase()];
            file.text().match_indices(starts).any(|(at, _)| {
                file.text().get(at..at + text.len()).is_some_and(|it| it.eq_ignore_ascii_case(text))
            })
        };
        self.files.iter().filter(|file| file.kind() == FileKind::Json).any(mentions)
    }
}

fn is_optional(path: &str) -> bool {
    !matches!(FileKind::of(path), None | Some(FileKind::Json | FileKind::Lua))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn collector() -> Collector<'static> {
        Collector::new(Path::new("keep"))
    }

    #[test]
    fn the_limits_on_a_whole_world_are_named() {
        let mut full = Collector { required_bytes: MAX_WORLD_BYTES, ..collector() };
        assert!(full.read("a.json", 2, &b"{}"[..]).unwrap_err().to_string().contains("128 MiB"));
        let mut many = collector();
        let refusal = (0..=MAX_FILES).find_map(|_| many.read("a.json", 0, io::empty()).err());
        assert!(refusal.unwrap().to_string().contains("20000"));
    }

    #[test]
    fn too_much_ink_spoils_only_the_ink() {
        let mut found = Collector { optional_bytes: MAX_WORLD_BYTES + 1, ..collector() };
        found.read("a.ink", 2, &b"Hi"[..]).unwrap();
        found.read("a.json", 2, &b"{}"[..]).unwrap();
        assert!(found.files[0].flaw().unwrap().contains("128 MiB"));
        assert_eq!(found.files[1].text(), "{}");
    }

    #[test]
    fn a_zip_that_understates_a_size_is_still_held_to_the_limit() {
        let mut found = collector();
        found.read("a.json", 2, io::repeat(b' ')).unwrap();
        assert!(found.files[0].flaw().unwrap().contains("64 MiB"));
    }
}
