//! Edits of whole lines: those that the selection touches, or else the cursor's.

use std::ops::Range;

use super::document::Document;
use super::layout::indentation;
use super::text::Pos;
use crate::source::FileKind;

impl Document {
    fn rows(&self) -> Range<usize> {
        let Range { start, end } = self.selected();
        let stops_short = end.byte == 0 && end.row > start.row;
        start.row..end.row + usize::from(!stops_short)
    }

    fn extent(&self, rows: &Range<usize>) -> Range<Pos> {
        Pos::new(rows.start, 0)..self.text.line_end(rows.end - 1)
    }

    /// The lines, each with its line end.
    pub fn whole_lines(&self) -> String {
        self.text.slice(self.extent(&self.rows())) + "\n"
    }

    pub fn indent(&mut self) {
        let unit = self.unit;
        self.edit_starts(|line| (0..0, if line.is_empty() { "" } else { unit }));
    }

    pub fn outdent(&mut self) {
        let unit = self.unit.len();
        self.edit_starts(|line| {
            let depth = indentation(line).len();
            (depth.saturating_sub(1) / unit * unit..depth, "")
        });
    }

    pub fn toggle_comment(&mut self) {
        let opener = match self.kind() {
            Some(FileKind::Json | FileKind::Ink) => "// ",
            Some(FileKind::Lua) => "-- ",
            Some(FileKind::Po) | None => "# ",
        };
        let written = || self.text.lines()[self.rows()].iter().filter(|it| !it.trim().is_empty());
        let are_comments = written().all(|line| line.trim_start().starts_with(opener.trim_end()));
        let depth = written().map(|line| indentation(line).len()).min().unwrap_or(0);
        self.edit_starts(|line| {
            let start = indentation(line).len();
            let shared = line[start..].bytes().zip(opener.bytes()).take_while(|(a, b)| a == b);
            match are_comments {
                _ if line.trim().is_empty() => (0..0, ""),
                true => (start..start + shared.count(), ""),
                false => (depth..depth, opener),
            }
        });
    }

    /// Replaces some bytes of each line. The cursor and the selection stay with their text.
    fn edit_starts<'a>(&mut self, edit: impl Fn(&str) -> (Range<usize>, &'a str)) {
        let (mut anchor, mut cursor) = (self.anchor, self.cursor);
        for row in self.rows() {
            let (bytes, new) = edit(self.text.line(row));
            self.replace(Pos::new(row, bytes.start)..Pos::new(row, bytes.end), new);
            let ends = anchor.iter_mut().chain([&mut cursor]);
            for pos in ends.filter(|pos| pos.row == row && pos.byte >= bytes.start) {
                pos.byte = pos.byte.saturating_sub(bytes.len()).max(bytes.start) + new.len();
            }
        }
        self.anchor = anchor;
        self.set_cursor(cursor);
    }

    pub fn delete_lines(&mut self) {
        let (rows, byte) = (self.rows(), self.cursor.byte);
        self.remove(rows);
        self.select(None, Pos { byte, ..self.cursor });
    }

    pub fn duplicate_lines(&mut self) {
        let (rows, anchor, cursor) = (self.rows(), self.anchor, self.cursor);
        self.insert_lines(rows.end, &self.text.slice(self.extent(&rows)));
        self.reselect(anchor, cursor, rows.len() as isize);
    }

    /// Moves the lines up or down by one, as `by` is -1 or 1.
    pub fn move_lines(&mut self, by: isize) {
        let (rows, anchor, cursor) = (self.rows(), self.anchor, self.cursor);
        let (from, to) = match rows.start.checked_sub(1) {
            Some(above) if by < 0 => (above, rows.end - 1),
            _ if by > 0 && rows.end < self.text.lines().len() => (rows.end, rows.start),
            _ => return,
        };
        let neighbour = self.text.line(from).to_owned();
        self.remove(from..from + 1);
        self.insert_lines(to, &neighbour);
        self.reselect(anchor, cursor, by);
    }

    fn remove(&mut self, rows: Range<usize>) {
        let range = match rows.start.checked_sub(1) {
            _ if rows.end < self.text.lines().len() => {
                Pos::new(rows.start, 0)..Pos::new(rows.end, 0)
            }
            Some(above) => self.text.line_end(above)..self.text.end(),
            None => self.extent(&rows),
        };
        self.replace(range, "");
    }

    /// Inserts lines before a row, which may be the one after the last.
    fn insert_lines(&mut self, row: usize, lines: &str) {
        let at = Pos::new(row, 0).min(self.text.end());
        self.replace(
            at..at,
            &if at.row == row { format!("{lines}\n") } else { format!("\n{lines}") },
        );
    }

    fn reselect(&mut self, anchor: Option<Pos>, cursor: Pos, rows_down: isize) {
        let shift = |pos: Pos| Pos { row: pos.row.saturating_add_signed(rows_down), ..pos };
        self.select(anchor.map(shift), shift(cursor));
    }
}
