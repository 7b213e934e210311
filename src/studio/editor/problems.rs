//! The world's problems, by file and line.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::document::Document;
use crate::source::{Diagnostic, Location, Severity, SourceFile, Sources, Span};

#[derive(Debug)]
pub struct Problem {
    pub severity: Severity,
    pub message: String,
    pub hint: Option<String>,
    /// What to replace, and with what.
    pub fix: Option<(Span, String)>,
    /// In its first line.
    pub bytes: Range<usize>,
}

#[derive(Debug)]
struct FileProblems {
    /// The text in which they were found.
    file: Arc<SourceFile>,
    /// Errors first.
    by_line: BTreeMap<u32, Vec<Problem>>,
}

#[derive(Debug, Default)]
pub struct Problems {
    files: BTreeMap<String, FileProblems>,
    /// The list that they were sorted from, if it was the story's.
    published: Option<Arc<[Diagnostic]>>,
}

impl Problems {
    /// Every view of the story brings its list again, and only a new one costs anything.
    pub fn set_published(&mut self, sources: &Sources, diagnostics: &Arc<[Diagnostic]>) {
        if !self.published.as_ref().is_some_and(|known| Arc::ptr_eq(known, diagnostics)) {
            self.set(sources, diagnostics);
            self.published = Some(diagnostics.clone());
        }
    }

    pub fn set(&mut self, sources: &Sources, diagnostics: &[Diagnostic]) {
        *self = Self::default();
        for Diagnostic { severity, message, hint, fix, span, .. } in diagnostics {
            let Some((_, file)) = sources.iter().nth(span.file.0 as usize) else { continue };
            let line = file.line_of(span.start);
            let start = span.start as usize - file.line_range(line).start;
            let bytes = start..start + (span.end.saturating_sub(span.start) as usize).max(1);
            let empty = || FileProblems { file: file.clone(), by_line: BTreeMap::new() };
            let of_file = self.files.entry(file.path().into()).or_insert_with(empty);
            let on_line = of_file.by_line.entry(line).or_default();
            let position = on_line.partition_point(|other| other.severity <= *severity);
            let (message, hint) = (message.clone(), hint.clone());
            let fix = fix.clone().filter(|fix| fix.span.file == span.file);
            let fix = fix.map(|fix| (fix.span, fix.replacement));
            on_line.insert(position, Problem { severity: *severity, message, hint, fix, bytes });
        }
    }

    /// The text in which a file's problems were found.
    pub fn checked_text(&self, path: &str) -> Option<&Arc<SourceFile>> {
        self.files.get(path).map(|problems| &problems.file)
    }

    /// A line that has changed since it was checked has none until the next check.
    pub fn on_row(&self, document: &Document, row: usize) -> &[Problem] {
        let Some(FileProblems { file, by_line }) = self.files.get(document.path()) else {
            return &[];
        };
        let line = row as u32 + 1;
        let found = by_line.get(&line).filter(|_| file.line(line) == document.text.line(row));
        found.map_or(&[], Vec::as_slice)
    }

    /// The first problem of each line that has any, in order.
    pub fn places(&self) -> impl DoubleEndedIterator<Item = Location> + Clone {
        self.files.values().flat_map(|FileProblems { file, by_line }| {
            by_line.iter().map(|(&line, problems)| {
                let within = problems.first().map_or(0, |problem| problem.bytes.start);
                file.locate((file.line_range(line).start + within) as u32)
            })
        })
    }
}
