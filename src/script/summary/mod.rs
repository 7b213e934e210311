//! What can be told of a Lua file without running it. Nothing else in Clew reads Lua's text.

mod effect;
mod functions;
mod literal;
mod symbolic;
mod tokens;
mod walk;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::bytecode::Prototype;
use super::compile::{Compiled, SyntaxError, compile};
use crate::source::{FileKind, SourceFile, Sources, Span};
pub use effect::{Effect, Name, Site};
pub use functions::Function;
pub use tokens::Words;
use walk::Findings;

/// The parts of Lua's library that a story does not have.
pub const MISSING_LIBRARIES: [&str; 4] = ["package", "io", "os", "debug"];

/// One file, as Lua's compiler and a parser see it. It depends on that file's text alone, and is
/// kept with the file. A file that does not compile still has its functions and words.
pub struct Summary {
    /// The named functions at any depth, in order.
    pub functions: Vec<Function>,
    /// In order, every line that [`super::Story::line`] can be told of.
    pub lines: Vec<u32>,
    pub words: Words,
    /// Which of [`MISSING_LIBRARIES`] the file is sure to index as it loads.
    pub(super) indexed_libraries: [bool; 4],
    pub(super) compiled: Result<Compiled, SyntaxError>,
    /// Playing a story does not need these. Their spans name no file yet.
    findings: OnceLock<Findings>,
}

pub fn summary(file: &SourceFile) -> Arc<Summary> {
    file.derived(|| Summary::new(file))
}

/// All that a world's Lua may do to the story. Any file can be required, so every file counts.
pub fn effects(sources: &Sources) -> Vec<Site> {
    collect(sources, |found| &found.sites, |site| &mut site.span)
}

/// The strings that are written out whole where they are said, offered as options or returned.
pub fn texts(sources: &Sources) -> Vec<(Span, String)> {
    collect(sources, |found| &found.texts, |(span, _)| span)
}

fn collect<T: Clone>(
    sources: &Sources,
    part: fn(&Findings) -> &[T],
    span: fn(&mut T) -> &mut Span,
) -> Vec<T> {
    let mut all = Vec::new();
    for (id, file) in sources.iter().filter(|(_, file)| file.kind() == FileKind::Lua) {
        let summary = summary(file);
        let find = || walk::find(summary.error().is_none().then_some(file.text()));
        for mut found in part(summary.findings.get_or_init(find)).iter().cloned() {
            span(&mut found).file = id;
            all.push(found);
        }
    }
    all
}

impl Summary {
    fn new(file: &SourceFile) -> Self {
        let compiled = compile(file);
        let tokens = tokens::read(file.text());
        Self {
            functions: functions::find(file, &tokens, compiled.is_ok()),
            lines: compiled.as_ref().map(|it| stopping_lines(&it.main)).unwrap_or_default(),
            words: Words::new(&tokens),
            indexed_libraries: MISSING_LIBRARIES.map(|name| tokens::indexes_at_once(&tokens, name)),
            compiled,
            findings: OnceLock::new(),
        }
    }

    pub fn error(&self) -> Option<&SyntaxError> {
        self.compiled.as_ref().err()
    }

    /// The functions that a `lua` block could name.
    pub fn callable(&self) -> impl Iterator<Item = &Function> {
        self.functions.iter().filter(|function| function.is_callable)
    }

    /// The functions whose `function` keyword and name are on a line.
    pub fn defined_on(&self, line: u32) -> impl Iterator<Item = &Function> + Clone {
        let first = self.functions.partition_point(|function| function.line < line);
        let on_line = self.functions[first..].iter().take_while(move |it| it.line == line);
        on_line.filter(|function| !function.is_alias)
    }

    /// The name, or the text between the quotes, that a cursor touches.
    pub fn word_at(&self, offset: u32) -> Option<Range<usize>> {
        self.words.at(offset)
    }
}

fn stopping_lines(main: &Prototype) -> Vec<u32> {
    fn add_inner(function: &Prototype, lines: &mut BTreeSet<u32>) {
        for child in &function.children {
            lines.extend(child.running_lines());
            add_inner(child, lines);
        }
    }
    let mut lines = &main.running_lines() - &main.defining_lines();
    add_inner(main, &mut lines);
    lines.into_iter().collect()
}
