//! Finds plain text. A query in lower case matches any case.

use std::ops::Range;

use regex::{NoExpand, Regex, RegexBuilder};

use super::text::{Pos, Text};

#[derive(Clone, Debug)]
pub struct Search {
    pub query: String,
    pattern: Regex,
}

impl Search {
    /// An empty query is no search.
    pub fn new(query: &str) -> Option<Self> {
        let ignores_case = !query.chars().any(char::is_uppercase);
        let pattern =
            RegexBuilder::new(&regex::escape(query)).case_insensitive(ignores_case).build();
        Some(Self { query: query.into(), pattern: pattern.ok().filter(|_| !query.is_empty())? })
    }

    /// The first match that starts at or after `from`, going round the end.
    pub fn next(&self, text: &Text, from: Pos) -> Option<Range<Pos>> {
        let first_in = |row, byte| {
            self.pattern.find_at(text.line(row), byte).map(|found| placed(row, found.range()))
        };
        let mut others = (from.row + 1..text.lines().len()).chain(0..=from.row);
        first_in(from.row, from.byte).or_else(|| others.find_map(|row| first_in(row, 0)))
    }

    /// The last match that starts before `from`, going round the start.
    pub fn previous(&self, text: &Text, from: Pos) -> Option<Range<Pos>> {
        let last_in = |row, limit| {
            let found = self.pattern.find_iter(text.line(row));
            found.take_while(|found| found.start() < limit).last().map(|it| placed(row, it.range()))
        };
        let mut others = (0..from.row).rev().chain((from.row..text.lines().len()).rev());
        last_in(from.row, from.byte).or_else(|| others.find_map(|row| last_in(row, usize::MAX)))
    }

    /// The matches in and around some bytes of a line.
    pub fn near(&self, line: &str, bytes: &Range<usize>) -> Vec<Range<usize>> {
        let start = line.floor_char_boundary(bytes.start.saturating_sub(self.query.len()));
        let window = &line[..line.ceil_char_boundary(bytes.end + self.query.len())];
        let found = self.pattern.find_iter(&window[start..]);
        found.map(|found| start + found.start()..start + found.end()).collect()
    }

    /// The text with every match replaced, and how many there were.
    pub fn replace_all(&self, text: &str, with: &str) -> (String, usize) {
        (
            self.pattern.replace_all(text, NoExpand(with)).into(),
            self.pattern.find_iter(text).count(),
        )
    }
}

fn placed(row: usize, bytes: Range<usize>) -> Range<Pos> {
    Pos::new(row, bytes.start)..Pos::new(row, bytes.end)
}
