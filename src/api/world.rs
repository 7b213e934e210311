//! Loading a world, and what can be wrong with one.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use crate::locale::Locale;
use crate::player::load_in;
use crate::source::{Diagnostic, Location, Sources};
use crate::{files, load};

/// A compiled world. Clones share it, and any number of stories on any threads can play it.
#[derive(Clone)]
pub struct World {
    pub(super) compiled: Arc<crate::world::World>,
    warnings: Arc<[Problem]>,
}

/// Why there is no world to play.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// The path cannot be read, or holds more than a world may.
    #[error("{0}")]
    Unreadable(String),
    /// Every error in the files, in order of place.
    #[error("{}", .0.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))]
    Invalid(Vec<Problem>),
    /// The world has no such translation. The text lists those that it has.
    #[error("{0}")]
    UnknownLocale(String),
}

/// An error or a warning in a world's files, or a fault in its story.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// The stable code that `clew check` gives it, or `fault`.
    pub code: &'static str,
    /// A sentence for the author.
    pub message: String,
    /// Relative to the world's root, with forward slashes.
    pub file: String,
    /// From 1.
    pub line: u32,
    /// In characters, from 1.
    pub column: u32,
}

impl World {
    /// Loads a `.json`, `.wdl` or `.ink` file, a folder, or a `.wdz` zip.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        let files = files::read(path.as_ref());
        Self::compile(
            &files.map_err(|cause| LoadError::Unreadable(cause.to_string()))?.sources,
            None,
        )
    }

    /// Loads JSON, Lua and ink files from memory, each as its path from the root and its bytes.
    /// Files that [`Self::open`] would pass over in a folder are passed over here.
    pub fn from_files(
        files: impl IntoIterator<Item = (impl AsRef<str>, impl Into<Vec<u8>>)>,
    ) -> Result<Self, LoadError> {
        let sources = files::from_memory(files);
        if sources.iter().next().is_none() {
            return Err(LoadError::Unreadable(
                "none of these is a world's JSON, Lua or ink file".into(),
            ));
        }
        Self::compile(&sources, None)
    }

    /// What is doubtful in the files, but does not stop them from playing.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }

    /// The names of its translations, from the files `locale/NAME.po`.
    pub fn locales(&self) -> Vec<String> {
        Locale::all(&self.compiled.sources).iter().map(|it| it.name().to_string()).collect()
    }

    /// The same world in another language. `fr-CA` falls back to `fr`, and `source` is the original.
    /// To switch during play, start a story of the new world and restore the old one's save.
    pub fn in_locale(&self, name: &str) -> Result<Self, LoadError> {
        let sources = &self.compiled.sources;
        Self::compile(sources, Locale::find(sources, name).map_err(LoadError::UnknownLocale)?)
    }

    fn compile(sources: &Sources, locale: Option<Locale>) -> Result<Self, LoadError> {
        let load::Loaded { world, diagnostics } = load_in(sources, locale);
        let problem = |it: &Diagnostic| Problem::new(it.code, &it.text(), sources.locate(it.span));
        let errors = || diagnostics.iter().filter(|it| it.is_error()).map(problem).collect();
        let compiled = world.ok_or_else(|| LoadError::Invalid(errors()))?;
        Ok(Self { compiled, warnings: diagnostics.iter().map(problem).collect() })
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World").field("warnings", &self.warnings).finish_non_exhaustive()
    }
}

impl Problem {
    pub(super) fn new(code: &'static str, message: &str, at: Location) -> Self {
        Self { code, message: message.into(), file: at.file, line: at.line, column: at.column }
    }
}

/// `file:line: message`.
impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.file, self.line, self.message)
    }
}
