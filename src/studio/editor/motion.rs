//! Moves the cursor by what is seen: graphemes, words, rows of the screen and pages.

use std::ops::Range;

use unicode_segmentation::GraphemeCursor;

use super::document::Document;
use super::layout::indentation;
use super::text::Pos;
use crate::world::is_name_char;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    Left,
    Right,
    WordLeft,
    WordRight,
    Rows(isize),
    Pages(isize),
    /// The first thing on the line or, from there, its very start.
    Home,
    End,
    Top,
    Bottom,
}

impl Document {
    /// Moves the cursor, and drops the selection.
    pub fn go(&mut self, motion: Motion) {
        match (self.selection(), motion) {
            (Some(selection), Motion::Left) => self.select(None, selection.start),
            (Some(selection), Motion::Right) => self.select(None, selection.end),
            _ => self.travel(None, motion),
        }
    }

    /// Moves the cursor, and selects what it passes.
    pub fn extend(&mut self, motion: Motion) {
        self.travel(self.anchor.or(Some(self.cursor)), motion);
    }

    fn travel(&mut self, anchor: Option<Pos>, motion: Motion) {
        let goal = matches!(motion, Motion::Rows(_) | Motion::Pages(_)).then(|| self.goal());
        self.select(anchor, self.destination(motion));
        self.viewport.goal = goal;
        if let Motion::Pages(pages) = motion {
            self.viewport.scroll(&self.text, pages * self.page());
            self.viewport.resume_tracking();
        }
    }

    pub fn destination(&self, motion: Motion) -> Pos {
        let (Pos { row, byte }, line) = (self.cursor, self.line());
        let mut graphemes = GraphemeCursor::new(byte, line.len(), true);
        let byte = match motion {
            Motion::Left | Motion::WordLeft if byte == 0 && row > 0 => {
                return self.text.line_end(row - 1);
            }
            Motion::Right | Motion::WordRight if byte == line.len() => {
                return Pos::new(row + 1, 0).min(self.text.end());
            }
            Motion::Left => graphemes.prev_boundary(line, 0).ok().flatten().unwrap_or(0),
            Motion::Right => graphemes.next_boundary(line, 0).ok().flatten().unwrap_or(line.len()),
            Motion::WordLeft => byte - word_length(line[..byte].chars().rev()),
            Motion::WordRight => byte + word_length(line[byte..].chars()),
            Motion::Rows(rows) => return self.rows_away(rows),
            Motion::Pages(pages) => return self.rows_away(pages * self.page()),
            Motion::Home => Some(indentation(line).len()).filter(|&it| it != byte).unwrap_or(0),
            Motion::End => line.len(),
            Motion::Top => return Pos::default(),
            Motion::Bottom => return self.text.end(),
        };
        Pos::new(row, byte)
    }

    /// The name that the cursor touches, which may be empty.
    pub fn word_at_cursor(&self) -> Range<Pos> {
        let (Pos { row, byte }, line) = (self.cursor, self.line());
        let start = line[..byte].trim_end_matches(is_name_char).len();
        let end = line.len() - line[byte..].trim_start_matches(is_name_char).len();
        Pos::new(row, start)..Pos::new(row, end)
    }

    fn rows_away(&self, rows: isize) -> Pos {
        self.viewport.step(&self.text, self.cursor, rows).position_at(&self.text, self.goal())
    }

    fn goal(&self) -> usize {
        let row = || self.viewport.step(&self.text, self.cursor, 0);
        self.viewport.goal.unwrap_or_else(|| row().column_of(&self.text, self.cursor))
    }

    fn page(&self) -> isize {
        (self.viewport.height as isize - 2).max(1)
    }
}

/// The bytes of any spaces, and then of one name or one run of symbols.
fn word_length(characters: impl Iterator<Item = char>) -> usize {
    let mut is_name = None;
    let belongs = |c: &char| match c.is_whitespace() {
        true => is_name.is_none(),
        false => *is_name.get_or_insert(is_name_char(*c)) == is_name_char(*c),
    };
    characters.take_while(belongs).map(char::len_utf8).sum()
}
