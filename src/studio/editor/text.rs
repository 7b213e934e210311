//! Lines of text and their undo history, on tui-textarea.
//!
//! Every edit replaces a range. The text area counts characters and undoes one insertion or
//! deletion at a time, so this module translates from bytes and groups its edits into steps.

use std::ops::Range;

use tui_textarea::{CursorMove, TextArea};

use crate::source::SourceFile;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pos {
    /// The line, from 0.
    pub row: usize,
    pub byte: usize,
}

impl Pos {
    pub fn new(row: usize, byte: usize) -> Self {
        Self { row, byte }
    }

    pub fn in_file(file: &SourceFile, offset: u32) -> Self {
        let line = file.line_of(offset);
        Self::new(line as usize - 1, offset as usize - file.line_range(line).start)
    }

    /// Where `text` would end if it started here.
    pub fn after(self, text: &str) -> Self {
        match text.rfind('\n') {
            Some(last) => Self::new(self.row + text.matches('\n').count(), text.len() - last - 1),
            None => Self::new(self.row, self.byte + text.len()),
        }
    }
}

/// The text from `start` to `old_end` became that from `start` to `new_end`.
#[derive(Clone, Copy, Debug)]
pub struct Change {
    pub start: Pos,
    pub old_end: Pos,
    pub new_end: Pos,
}

/// Names a state of the text. Undo and redo return to earlier versions.
pub type Version = u64;

/// What one undo takes back.
#[derive(Debug)]
struct Step {
    changes: Vec<Change>,
    /// How many entries it has in the text area's history.
    edits: usize,
    cursor_before: Pos,
    version: Version,
}

#[derive(Debug)]
pub struct Text {
    area: TextArea<'static>,
    done: Vec<Step>,
    undone: Vec<Step>,
    /// Whether the next change joins the last step.
    is_step_open: bool,
    newest: Version,
}

impl Text {
    pub fn new(text: &str) -> Self {
        let mut area = TextArea::from(text.split('\n'));
        area.set_max_histories(usize::MAX);
        Self { area, done: Vec::new(), undone: Vec::new(), is_step_open: false, newest: 0 }
    }

    /// There is always at least one.
    pub fn lines(&self) -> &[String] {
        self.area.lines()
    }

    pub fn line(&self, row: usize) -> &str {
        self.lines().get(row).map_or("", String::as_str)
    }

    pub fn line_end(&self, row: usize) -> Pos {
        Pos::new(row, self.line(row).len())
    }

    pub fn end(&self) -> Pos {
        self.line_end(self.lines().len() - 1)
    }

    /// The nearest position that exists.
    pub fn clamp(&self, pos: Pos) -> Pos {
        Pos::new(pos.row, self.line(pos.row).floor_char_boundary(pos.byte)).min(self.end())
    }

    pub fn content(&self) -> String {
        self.lines().join("\n")
    }

    pub fn slice(&self, Range { start, end }: Range<Pos>) -> String {
        let piece = |row| {
            let line = self.line(row);
            let from = if row == start.row { start.byte } else { 0 };
            &line[from..if row == end.row { end.byte } else { line.len() }]
        };
        (start.row..=end.row).map(piece).collect::<Vec<_>>().join("\n")
    }

    pub fn version(&self) -> Version {
        self.done.last().map_or(0, |step| step.version)
    }

    /// Makes the next change start a new undo step.
    pub fn end_step(&mut self) {
        self.is_step_open = false;
    }

    /// `text` has `\n` line ends. An undo puts the cursor back at `cursor`.
    pub fn replace(&mut self, range: Range<Pos>, text: &str, cursor: Pos) -> Change {
        let Range { start, end } = range;
        let change = Change { start, old_end: end, new_end: start.after(text) };
        let removed = self.slice(range).chars().count();
        if removed == 0 && text.is_empty() {
            return change;
        }
        self.seek(start);
        let edits =
            usize::from(self.area.delete_str(removed)) + usize::from(self.area.insert_str(text));
        if !std::mem::replace(&mut self.is_step_open, true) {
            self.done.push(Step { changes: vec![], edits: 0, cursor_before: cursor, version: 0 });
        }
        self.newest += 1;
        self.undone.clear();
        if let Some(step) = self.done.last_mut() {
            step.changes.push(change);
            step.edits += edits;
            step.version = self.newest;
        }
        change
    }

    /// Gives the changes that it made, and where the cursor belongs.
    pub fn undo(&mut self) -> Option<(Vec<Change>, Pos)> {
        let step = self.done.pop()?;
        self.end_step();
        for _ in 0..step.edits {
            self.area.undo();
        }
        let invert = |c: &Change| Change { start: c.start, old_end: c.new_end, new_end: c.old_end };
        let result = (step.changes.iter().rev().map(invert).collect(), step.cursor_before);
        self.undone.push(step);
        Some(result)
    }

    pub fn redo(&mut self) -> Option<(Vec<Change>, Pos)> {
        let step = self.undone.pop()?;
        for _ in 0..step.edits {
            self.area.redo();
        }
        let cursor = step.changes.last().map_or(step.cursor_before, |change| change.new_end);
        let changes = step.changes.clone();
        self.done.push(step);
        Some((changes, cursor))
    }

    /// Moves the text area's own cursor, whose jumps reach only as far as a `u16`.
    fn seek(&mut self, pos: Pos) {
        const NEARBY: usize = 16;
        let column = self.line(pos.row)[..pos.byte].chars().count();
        let (row_now, column_now) = self.area.cursor();
        if row_now == pos.row && (column..column + NEARBY).contains(&column_now) {
            return (column..column_now).for_each(|_| self.area.move_cursor(CursorMove::Back));
        }
        let reachable = u16::try_from(pos.row).unwrap_or(u16::MAX);
        self.area.move_cursor(CursorMove::Head);
        if row_now.abs_diff(pos.row) > pos.row - usize::from(reachable) {
            self.area.move_cursor(CursorMove::Jump(reachable, 0));
        }
        let row_now = self.area.cursor().0;
        let step = if row_now < pos.row { CursorMove::Down } else { CursorMove::Up };
        (0..row_now.abs_diff(pos.row)).for_each(|_| self.area.move_cursor(step));
        // Undoing a deletion leaves the cursor at its end: one pass, however far along that is.
        if self.area.delete_str(column) {
            self.area.undo();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_reach_past_row_and_column_65535() {
        let original = format!("{}{}", "a\n".repeat(70_000), "é".repeat(70_000));
        let mut text = Text::new(&original);
        for pos in [Pos::new(70_000, 139_998), Pos::new(66_000, 1), Pos::new(3, 0)] {
            text.replace(pos..pos, "X", pos);
            text.end_step();
            assert_eq!(text.line(pos.row).find('X'), Some(pos.byte));
        }
        while text.undo().is_some() {}
        assert_eq!((text.content(), text.version()), (original, 0));
    }
}
