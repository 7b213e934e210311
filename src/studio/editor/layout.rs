//! Wraps lines into rows of the screen, and decides which rows show.
//!
//! Everything here starts from a position and walks outwards, and a long line is wrapped one
//! chunk at a time, so no cost depends on the size of the file.

use std::ops::Range;
use std::time::Instant;

use ratatui::layout::{Position, Rect};

use super::text::{Pos, Text};
use crate::studio::text::{glyphs, width, wrap};

/// In bytes. A longer line starts a new row at each multiple of it.
pub const CHUNK: usize = 4096;

/// The part of a line that one row of the screen shows.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub line: usize,
    pub bytes: Range<usize>,
    /// Blank columns before it, so that a wrapped line hangs under its start.
    pub indent: usize,
    pub ends_line: bool,
}

impl Row {
    pub fn start(&self) -> Pos {
        Pos::new(self.line, self.bytes.start)
    }

    pub fn holds(&self, pos: Pos) -> bool {
        let is_at_end = self.ends_line && pos.byte == self.bytes.end;
        pos.row == self.line && (self.bytes.contains(&pos.byte) || is_at_end)
    }

    pub fn column_of(&self, text: &Text, pos: Pos) -> usize {
        self.indent + width(&text.line(self.line)[self.bytes.start..pos.byte])
    }

    /// The position in this row that is nearest to a column.
    pub fn position_at(&self, text: &Text, column: usize) -> Pos {
        let (mut right_edge, mut last) = (self.indent, 0);
        for glyph in glyphs(&text.line(self.line)[self.bytes.clone()]) {
            (right_edge, last) = (right_edge + glyph.width, glyph.bytes.start);
            if right_edge > column {
                return Pos::new(self.line, self.bytes.start + last);
            }
        }
        Pos::new(self.line, if self.ends_line { self.bytes.end } else { self.bytes.start + last })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Scrolling {
    /// The author scrolled away from the cursor.
    Free,
    #[default]
    Tracking,
    /// The cursor may be far off. If so, it is shown with what leads up to it.
    Jumping,
}

#[derive(Debug)]
pub struct Viewport {
    top: Pos,
    width: usize,
    pub height: usize,
    scrolling: Scrolling,
    /// The column that moving up and down aims for.
    pub goal: Option<usize>,
}

impl Default for Viewport {
    fn default() -> Self {
        let (top, scrolling) = Default::default();
        Self { top, width: 80, height: 20, scrolling, goal: None }
    }
}

impl Viewport {
    pub fn track_cursor(&mut self) {
        self.goal = None;
        if self.scrolling == Scrolling::Free {
            self.scrolling = Scrolling::Tracking;
        }
    }

    pub fn expect_jump(&mut self) {
        self.scrolling = Scrolling::Jumping;
    }

    /// Scrolls by some rows, whether or not the cursor stays in sight.
    pub fn scroll(&mut self, text: &Text, rows: isize) {
        let last_page = self.step(text, text.end(), 1 - self.height as isize).start();
        self.top = self.step(text, self.top, rows).start().min(last_page.max(self.top));
        self.scrolling = Scrolling::Free;
    }

    pub fn resume_tracking(&mut self) {
        self.scrolling = Scrolling::Tracking;
    }

    /// Takes a size, scrolls as the cursor needs, and gives the rows that show.
    pub fn show(&mut self, text: &Text, cursor: Pos, width: usize, height: usize) -> Vec<Row> {
        (self.width, self.height) = (width, height);
        let above = |pos, rows: usize| self.step(text, pos, -(rows as isize)).start();
        let mut top = above(self.top, 0);
        if self.scrolling != Scrolling::Free {
            let margin = (height / 5).min(3);
            let lowest = self.step(text, cursor, margin as isize).start();
            let allowed = above(lowest, height.saturating_sub(1))..=above(cursor, margin);
            if self.scrolling == Scrolling::Jumping && !allowed.contains(&top) {
                top = above(cursor, height / 3).min(above(text.end(), height.saturating_sub(1)));
            }
            top = top.max(*allowed.start()).min(*allowed.end());
            self.scrolling = Scrolling::Tracking;
        }
        self.top = top;
        self.rows_from(text, top).take(height).collect()
    }

    /// The row that lies `rows` below the one that holds `pos`, or as near as the text allows.
    pub fn step(&self, text: &Text, pos: Pos, rows: isize) -> Row {
        let (pos, count) = (text.clamp(pos), rows.unsigned_abs() + 1);
        let reached = match rows < 0 {
            true => self.rows_back_from(text, pos).take(count).last(),
            false => self.rows_from(text, pos).take(count).last(),
        };
        reached.unwrap_or(Row { line: pos.row, bytes: 0..0, indent: 0, ends_line: true })
    }

    fn rows_from(&self, text: &Text, pos: Pos) -> impl Iterator<Item = Row> {
        let chunks = (pos.row..text.lines().len()).flat_map(move |row| {
            let first = if row == pos.row { chunk_of(text, pos) } else { 0 };
            (first..=chunk_of(text, text.line_end(row))).map(move |chunk| (row, chunk))
        });
        let rows = chunks.flat_map(|(row, chunk)| self.wrap_chunk(text, row, chunk));
        rows.skip_while(move |row| !row.holds(pos))
    }

    fn rows_back_from(&self, text: &Text, pos: Pos) -> impl Iterator<Item = Row> {
        let chunks = (0..=pos.row).rev().flat_map(move |row| {
            let last = chunk_of(text, pos.min(text.line_end(row)));
            (0..=last).rev().map(move |chunk| (row, chunk))
        });
        let rows =
            chunks.flat_map(|(row, chunk)| self.wrap_chunk(text, row, chunk).into_iter().rev());
        rows.skip_while(move |row| !row.holds(pos))
    }

    fn wrap_chunk(&self, text: &Text, row: usize, chunk: usize) -> Vec<Row> {
        let line = text.line(row);
        let edge = |chunk: usize| line.ceil_char_boundary(chunk * CHUNK);
        let (start, end) = (edge(chunk), edge(chunk + 1));
        // One column is kept for a cursor at the end of a full row.
        let columns = self.width.saturating_sub(1);
        let hang = (width(indentation(line)) + 2).min(columns / 3);
        let mut rows: Vec<(Range<usize>, usize)> = Vec::new();
        if chunk == 0 {
            rows.extend(wrap(&line[..end], columns).into_iter().take(1).map(|bytes| (bytes, 0)));
        }
        let start = rows.first().map_or(start, |(bytes, _)| bytes.end);
        if start < end {
            let rest = wrap(&line[start..end], columns - hang).into_iter();
            rows.extend(rest.map(|bytes| (start + bytes.start..start + bytes.end, hang)));
        }
        let to_row = |(bytes, indent): (Range<usize>, usize)| Row {
            line: row,
            ends_line: bytes.end == line.len(),
            bytes,
            indent,
        };
        rows.into_iter().map(to_row).collect()
    }
}

/// The end of a line belongs to the chunk of its last character.
fn chunk_of(text: &Text, pos: Pos) -> usize {
    let line = text.line(pos.row);
    line.floor_char_boundary(pos.byte.min(line.len().saturating_sub(1))) / CHUNK
}

/// The spaces and tabs that a line starts with.
pub fn indentation(line: &str) -> &str {
    let blank = line.bytes().take(CHUNK).take_while(|byte| matches!(byte, b' ' | b'\t'));
    &line[..blank.count()]
}

/// What was last drawn, for the mouse and the popups.
#[derive(Debug, Default)]
pub struct Screen {
    pub pane: Rect,
    pub text: Rect,
    pub rows: Vec<Row>,
    pub cursor: Option<Position>,
    pub last_click: Option<(Instant, Pos)>,
    pub is_dragging: bool,
}
