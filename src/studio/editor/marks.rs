//! What the gutter shows beside lines: breakpoints, stops and coverage.

use std::collections::BTreeMap;

use crate::source::Location;

/// What the story and its tests say about lines. All are lines of the saved files.
#[derive(Default)]
pub struct Marks<'a> {
    pub breakpoints: Vec<Location>,
    /// Where the story stands. Of two on one line, the first shows.
    pub stops: Vec<(Location, Stop)>,
    /// As [`crate::host::View::coverage`].
    pub coverage: Option<&'a BTreeMap<String, Vec<(u32, bool)>>>,
}

impl Marks<'_> {
    pub(super) fn is_covered(&self, file: &str, line: u32) -> Option<bool> {
        let lines = self.coverage?.get(file)?;
        lines.binary_search_by_key(&line, |&(line, _)| line).ok().map(|found| lines[found].1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The block or Lua line that runs next.
    Paused,
    Waiting,
    /// The place of a frame further out.
    Frame,
    Fault,
}

impl Stop {
    /// Its sign, the sign's role, and the role of its line.
    pub(super) fn look(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Paused => ("▶", "debug.current.marker", "debug.current"),
            Self::Waiting => ("▷", "debug.frame.marker", ""),
            Self::Frame => ("▷", "debug.frame.marker", "debug.frame"),
            Self::Fault => ("▶", "diagnostic.error", "debug.fault"),
        }
    }
}
