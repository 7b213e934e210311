//! Files, spans, and the conversion of byte offsets to lines and columns.

use std::any::Any;
use std::fmt;
use std::panic::RefUnwindSafe;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::fold;

/// A file's position in its [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

/// A range of bytes in a file's [`SourceFile::text`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

/// One write of a size that nothing else has, so that a hasher of code can leave positions out.
impl std::hash::Hash for Span {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        let Self { file, start, end } = *self;
        state.write_u128(u128::from(file.0) << 64 | u128::from(start) << 32 | u128::from(end));
    }
}

impl Span {
    pub fn new(file: FileId, start: usize, end: usize) -> Self {
        Self { file, start: start as u32, end: end as u32 }
    }

    /// Whether the two have a byte in common.
    pub fn overlaps(self, other: Self) -> bool {
        self.file == other.file && self.start < other.end && other.start < self.end
    }

    /// Whether a cursor at `offset` touches the span.
    pub fn touches(self, file: FileId, offset: u32) -> bool {
        self.file == file && (self.start..=self.end).contains(&offset)
    }
}

/// A place as people name it. Unlike a [`Span`], it means something without the text.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Location {
    /// Relative to the world's root, with forward slashes.
    pub file: String,
    /// From 1.
    pub line: u32,
    /// In characters, from 1.
    pub column: u32,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Json,
    Lua,
    Ink,
    /// A catalogue of translations.
    Po,
}

impl FileKind {
    /// The kind that a path's extension gives it, if it is one that worlds are made of.
    pub fn of(path: &str) -> Option<Self> {
        match path.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "json" | "wdl" => Some(Self::Json),
            "lua" => Some(Self::Lua),
            "ink" => Some(Self::Ink),
            "po" => Some(Self::Po),
            _ => None,
        }
    }
}

/// The most bytes that are counted to find a column, since a minified file is one huge line.
const STRIDE: usize = 256;

/// The characters that start in these bytes of UTF-8.
fn count_chars(bytes: &[u8]) -> u32 {
    bytes.iter().filter(|&&byte| byte & 0xc0 != 0x80).count() as u32
}

/// One file's text, without a BOM and with `\n` line ends.
pub struct SourceFile {
    path: String,
    text: String,
    flaw: Option<String>,
    line_starts: OnceLock<Vec<u32>>,
    /// The characters before each [`STRIDE`] of bytes.
    char_counts: OnceLock<Vec<u32>>,
    derived: OnceLock<Arc<dyn Any + Send + Sync + RefUnwindSafe>>,
}

impl fmt::Debug for SourceFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SourceFile").field("path", &self.path).finish_non_exhaustive()
    }
}

impl SourceFile {
    pub fn new(path: impl Into<String>, text: impl Into<String>) -> Self {
        let mut text: String = text.into();
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        if memchr::memchr(b'\r', text.as_bytes()).is_some() {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        let (line_starts, char_counts, derived) = Default::default();
        Self { path: path.into(), text, flaw: None, line_starts, char_counts, derived }
    }

    /// A file that is not UTF-8 keeps the text before its first bad byte, and has a flaw there.
    pub fn from_bytes(path: impl Into<String>, bytes: Vec<u8>) -> Self {
        const FLAW: &str = "this file is not UTF-8 text: save it again with the UTF-8 encoding";
        match String::from_utf8(bytes) {
            // UTF-16 without its mark passes for UTF-8, with a zero beside each letter.
            Ok(text) if text.bytes().take(2).any(|byte| byte == 0) => Self::unreadable(path, FLAW),
            Ok(text) => Self::new(path, text),
            Err(error) => {
                let good = &error.as_bytes()[..error.utf8_error().valid_up_to()];
                Self { flaw: Some(FLAW.into()), ..Self::new(path, String::from_utf8_lossy(good)) }
            }
        }
    }

    /// A file that exists but cannot be used, for the given reason.
    pub fn unreadable(path: impl Into<String>, reason: impl Into<String>) -> Self {
        Self { flaw: Some(reason.into()), ..Self::new(path, "") }
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Why the text stops short of the whole file, if it does.
    pub fn flaw(&self) -> Option<&str> {
        self.flaw.as_deref()
    }

    /// What `make` works out from this file, kept for the next caller. A file keeps one type of result.
    pub fn derived<T: Any + Send + Sync + RefUnwindSafe>(&self, make: impl Fn() -> T) -> Arc<T> {
        let kept = Arc::clone(self.derived.get_or_init(|| Arc::new(make())));
        let kept: Arc<dyn Any + Send + Sync> = kept;
        kept.downcast().unwrap_or_else(|_| Arc::new(make()))
    }

    /// A world given as a single file may have any extension, so JSON is the default.
    pub fn kind(&self) -> FileKind {
        FileKind::of(&self.path).unwrap_or(FileKind::Json)
    }

    pub fn line_count(&self) -> u32 {
        self.line_starts().len() as u32
    }

    /// The line, from 1, that holds a byte offset.
    pub fn line_of(&self, offset: u32) -> u32 {
        self.line_starts().partition_point(|&start| start <= offset) as u32
    }

    /// The byte range of a line, without its line end. Past the last line it is empty.
    pub fn line_range(&self, line: u32) -> std::ops::Range<usize> {
        let starts = self.line_starts();
        let index = line.saturating_sub(1) as usize;
        let start = starts.get(index).map_or(self.text.len(), |&start| start as usize);
        let end = starts.get(index + 1).map_or(self.text.len(), |&next| next as usize - 1);
        start..end
    }

    pub fn line(&self, line: u32) -> &str {
        &self.text[self.line_range(line)]
    }

    pub fn locate(&self, offset: u32) -> Location {
        let line = self.line_of(offset);
        let end = self.text.floor_char_boundary(offset as usize);
        let start = self.line_range(line).start;
        let before = match &self.text.as_bytes()[start..end] {
            short if short.len() <= STRIDE => count_chars(short),
            _ => self.chars_before(end) - self.chars_before(start),
        };
        Location { file: self.path.clone(), line, column: before + 1 }
    }

    fn chars_before(&self, offset: usize) -> u32 {
        let bytes = self.text.as_bytes();
        let counts = self.char_counts.get_or_init(|| {
            let totals = bytes.chunks(STRIDE).scan(0, |total, chunk| {
                *total += count_chars(chunk);
                Some(*total)
            });
            std::iter::once(0).chain(totals).collect()
        });
        counts[offset / STRIDE] + count_chars(&bytes[offset - offset % STRIDE..offset])
    }

    /// The byte offset of a line and column, clamped to that line.
    pub fn offset(&self, line: u32, column: u32) -> u32 {
        let range = self.line_range(line);
        let within = self.text[range.clone()].char_indices().nth(column.saturating_sub(1) as usize);
        within.map_or(range.end, |(index, _)| range.start + index) as u32
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let breaks = memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|at| at as u32 + 1);
            std::iter::once(0).chain(breaks).collect()
        })
    }
}

impl PartialEq for SourceFile {
    fn eq(&self, other: &Self) -> bool {
        (&self.path, &self.text, &self.flaw) == (&other.path, &other.text, &other.flaw)
    }
}

/// This lets `Arc` take the same file as equal without reading it.
impl Eq for SourceFile {}

/// Every JSON, Lua and ink file of a world, in path order. Cloning shares the files.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Arc<[Arc<SourceFile>]>,
    /// How many of the last files are Clew's own. These are not sorted.
    builtins: usize,
    /// The first file with each folded path.
    folded: Arc<OnceLock<FxHashMap<String, usize>>>,
}

impl PartialEq for Sources {
    fn eq(&self, other: &Self) -> bool {
        self.files == other.files
    }
}

impl Sources {
    pub fn new<F: Into<Arc<SourceFile>>>(files: impl IntoIterator<Item = F>) -> Self {
        let mut files: Vec<Arc<SourceFile>> = files.into_iter().map(Into::into).collect();
        files.sort_by(|a, b| a.path.cmp(&b.path));
        Self { files: files.into(), builtins: 0, folded: Arc::default() }
    }

    /// These and a file that Clew supplies. It goes last, so that no [`FileId`] moves.
    pub fn with_builtin(&self, file: Arc<SourceFile>) -> Self {
        let files = self.files.iter().cloned().chain([file]).collect();
        Self { files, builtins: self.builtins + 1, folded: Arc::default() }
    }

    /// These, with another version of one file.
    pub fn with_file(&self, id: FileId, file: &Arc<SourceFile>) -> Self {
        let files = self.iter().map(|(at, old)| if at == id { file } else { old }).cloned();
        Self { files: files.collect(), ..self.clone() }
    }

    /// The author's files alone.
    pub fn own(&self) -> Self {
        match self.builtins {
            0 => self.clone(),
            _ => Self { files: self.own_files().into(), builtins: 0, folded: Arc::default() },
        }
    }

    pub fn is_builtin(&self, id: FileId) -> bool {
        (self.own_files().len()..self.files.len()).contains(&(id.0 as usize))
    }

    fn own_files(&self) -> &[Arc<SourceFile>] {
        &self.files[..self.files.len() - self.builtins]
    }

    /// Builds sources from pairs of path and text.
    #[cfg(test)]
    pub fn from_texts<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        Self::new(files.into_iter().map(|(path, text)| SourceFile::new(path, text)))
    }

    pub fn iter(&self) -> impl Iterator<Item = (FileId, &Arc<SourceFile>)> {
        (0..).map(FileId).zip(self.files.iter())
    }

    /// An id from other sources gives an empty file, so that a stale span is harmless.
    pub fn file(&self, id: FileId) -> &SourceFile {
        static MISSING: OnceLock<SourceFile> = OnceLock::new();
        match self.files.get(id.0 as usize) {
            Some(file) => file,
            None => MISSING.get_or_init(|| SourceFile::new(".", "")),
        }
    }

    pub fn shared(&self, id: FileId) -> Option<&Arc<SourceFile>> {
        self.files.get(id.0 as usize)
    }

    /// Finds a path as an author might write it: with either slash, in any letter case.
    /// A path that leaves the root finds nothing.
    pub fn find(&self, path: &str) -> Option<FileId> {
        let path = confine(path)?;
        let exact = self.own_files().binary_search_by(|file| file.path.cmp(&path)).ok();
        let fold_all = || {
            let files = self.files.iter().enumerate().rev();
            files.map(|(index, file)| (fold(&file.path).into(), index)).collect()
        };
        let index =
            exact.or_else(|| self.folded.get_or_init(fold_all).get(&*fold(&path)).copied())?;
        Some(FileId(index as u32))
    }

    pub fn text(&self, span: Span) -> &str {
        self.file(span.file).text.get(span.start as usize..span.end as usize).unwrap_or("")
    }

    pub fn locate(&self, span: Span) -> Location {
        self.file(span.file).locate(span.start)
    }

    pub fn line_of(&self, span: Span) -> u32 {
        self.file(span.file).line_of(span.start)
    }

    /// The span of a line's text, without its indentation.
    pub fn line_span(&self, file: FileId, line: u32) -> Span {
        let source = self.file(file);
        let end = source.line_range(line).end;
        Span::new(file, end - source.line(line).trim_start().len(), end)
    }
}

/// Resolves `.` and `..`, unless the path is absolute or climbs out of the root.
fn confine(path: &str) -> Option<String> {
    if path.starts_with(['/', '\\']) {
        return None;
    }
    let mut parts = Vec::new();
    for part in path.trim().split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_end_and_a_bom_give_the_same_text() {
        for text in ["\u{feff}a\r\nb", "a\rb", "a\nb"] {
            assert_eq!(SourceFile::new("f.json", text).text(), "a\nb");
        }
    }

    #[test]
    fn columns_count_characters() {
        let file = SourceFile::new("f.json", "x\n東京 é!");
        let location = file.locate(11);
        assert_eq!((location.line, location.column), (2, 5));
        assert_eq!(file.offset(2, 5), 11);
        let long = SourceFile::new("f.json", format!("é\n{}", "東".repeat(1023)));
        assert!((0..=1023).all(|count| long.locate(3 + 3 * count).column == count + 1));
    }

    #[test]
    fn text_that_is_not_utf8_stops_at_the_bad_byte() {
        let file = SourceFile::from_bytes("f.json", b"ok\ncaf\xe9".to_vec());
        assert_eq!(file.text(), "ok\ncaf");
        assert!(file.flaw().unwrap().contains("UTF-8"));
    }

    #[test]
    fn a_builtin_file_moves_no_other() {
        let own = Sources::from_texts([("b.json", ""), ("c.json", "")]);
        let all = own.with_builtin(SourceFile::new("a.json", "").into());
        assert_eq!((all.find("b.json"), all.find("a.json")), (Some(FileId(0)), Some(FileId(2))));
        assert!(all.is_builtin(FileId(2)) && !all.is_builtin(FileId(1)));
        assert_eq!(all.own(), own);
    }

    #[test]
    fn paths_are_forgiving_but_stay_inside_the_root() {
        let sources = Sources::from_texts([("lib/Dé.lua", "")]);
        for path in ["lib/Dé.lua", "./LIB\\de\u{301}.lua", "x/../lib/dé.lua"] {
            assert_eq!(sources.find(path), Some(FileId(0)), "{path}");
        }
        for path in ["../lib/Dé.lua", "/lib/Dé.lua"] {
            assert_eq!(sources.find(path), None, "{path}");
        }
    }
}
