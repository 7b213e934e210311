//! One open file: its text, its cursor, and how it stands to the file on disk.

use std::ops::Range;
use std::sync::Arc;

use super::layout::{CHUNK, Viewport, indentation};
use super::text::{Change, Pos, Text, Version};
use crate::language::{Lexed, Lexer};
use crate::source::{FileKind, Location, SourceFile, changed_range};

#[derive(Debug)]
pub struct Document {
    pub text: Text,
    pub cursor: Pos,
    /// The other end of the selection.
    pub anchor: Option<Pos>,
    pub viewport: Viewport,
    /// The brackets and quotes that were closed for the author and lie ahead, nearest last.
    pub closers: Vec<char>,
    /// One level of indentation.
    pub unit: &'static str,
    /// The file as the edits found it.
    saved: Arc<SourceFile>,
    /// `None` when no version of the text is known to equal `saved`.
    saved_version: Option<Version>,
    /// What the disk holds now, if that is no longer `saved` and there are edits.
    pub conflict: Option<Arc<SourceFile>>,
    /// The file is new, or was deleted.
    pub is_missing: bool,
    /// It is part of Clew, and is not on disk.
    pub is_builtin: bool,
    /// The lexer's state before each line, as far down as has been needed since the last edit.
    lexers: Vec<Lexer>,
    /// Since the save: where lines came or went, and how many.
    shifts: Vec<(usize, isize)>,
}

impl Document {
    pub fn new(saved: Arc<SourceFile>) -> Self {
        let is_prose = saved.path().ends_with(".play") || saved.path().ends_with(".md");
        Self {
            text: Text::new(saved.text()),
            cursor: Pos::default(),
            anchor: None,
            viewport: Viewport::default(),
            closers: Vec::new(),
            lexers: vec![Lexer::new((!is_prose).then(|| saved.kind()))],
            unit: indentation_unit(saved.text()),
            saved,
            saved_version: Some(0),
            conflict: None,
            is_missing: false,
            is_builtin: false,
            shifts: Vec::new(),
        }
    }

    pub fn path(&self) -> &str {
        self.saved.path()
    }

    pub fn kind(&self) -> Option<FileKind> {
        self.lexers.first().and_then(Lexer::kind)
    }

    pub fn saved(&self) -> &Arc<SourceFile> {
        &self.saved
    }

    pub fn is_modified(&self) -> bool {
        self.saved_version != Some(self.text.version())
    }

    /// Notes what the disk holds. The text stays, and is modified if it differs.
    pub fn set_saved(&mut self, saved: Arc<SourceFile>) {
        (self.saved, self.saved_version, self.conflict) = (saved, None, None);
        self.text.end_step();
        self.notice_if_unchanged();
    }

    /// Edits that cancel out leave nothing to save. This reads the whole text.
    pub fn notice_if_unchanged(&mut self) {
        if self.is_modified() && self.saved.text().split('\n').eq(self.text.lines()) {
            self.text.end_step();
            self.saved_version = Some(self.text.version());
            self.shifts.clear();
        }
    }

    pub fn line(&self) -> &str {
        self.text.line(self.cursor.row)
    }

    pub fn location(&self) -> Location {
        let column = self.line()[..self.cursor.byte].chars().count() as u32 + 1;
        Location { file: self.path().into(), line: self.cursor.row as u32 + 1, column }
    }

    pub fn position(&self, line: u32, column: u32) -> Pos {
        let row = line.saturating_sub(1) as usize;
        let found = self.text.line(row).char_indices().nth(column.saturating_sub(1) as usize);
        self.text.clamp(Pos::new(row, found.map_or(usize::MAX, |(byte, _)| byte)))
    }

    pub fn selection(&self) -> Option<Range<Pos>> {
        let anchor = self.anchor.filter(|&anchor| anchor != self.cursor)?;
        Some(anchor.min(self.cursor)..anchor.max(self.cursor))
    }

    /// The selection, or else the empty range at the cursor.
    pub fn selected(&self) -> Range<Pos> {
        self.selection().unwrap_or(self.cursor..self.cursor)
    }

    /// Moves the cursor, and selects back to `anchor` if there is one.
    pub fn select(&mut self, anchor: Option<Pos>, cursor: Pos) {
        self.text.end_step();
        self.closers.clear();
        self.anchor = anchor.map(|anchor| self.text.clamp(anchor));
        self.set_cursor(cursor);
    }

    /// Moves the cursor as part of an edit.
    pub fn set_cursor(&mut self, cursor: Pos) {
        self.cursor = self.text.clamp(cursor);
        self.viewport.track_cursor();
    }

    /// Moves the cursor somewhere that may be far away, and so shows what is around it.
    pub fn jump(&mut self, cursor: Pos) {
        self.select(None, cursor);
        self.viewport.expect_jump();
    }

    /// Replaces a range, and leaves the cursor after the new text.
    pub fn replace(&mut self, range: Range<Pos>, text: &str) {
        let change = self.text.replace(range, text, self.cursor);
        self.note(change);
        self.anchor = None;
        self.set_cursor(change.new_end);
    }

    /// Replaces the selection, or inserts at the cursor.
    pub fn insert(&mut self, text: &str) {
        self.replace(self.selected(), text);
    }

    /// Runs `edit` as an undo step of its own.
    pub fn in_one_step(&mut self, edit: impl FnOnce(&mut Self)) {
        self.text.end_step();
        edit(self);
        self.text.end_step();
    }

    /// Replaces everything in one step. The cursor stays with the text around it.
    pub fn set_content(&mut self, new: &str) {
        let old = self.text.content();
        let changed = changed_range(&old, new);
        let head = old.floor_char_boundary(changed.start);
        let tail = old.len() - old.ceil_char_boundary(changed.end);
        let start = Pos::default().after(&old[..head]);
        let (end, mut cursor) = (start.after(&old[head..old.len() - tail]), self.cursor);
        self.in_one_step(|this| this.replace(start..end, &new[head..new.len() - tail]));
        if cursor >= end && cursor > start {
            cursor.row = cursor.row - end.row + self.cursor.row;
        }
        self.select(None, cursor);
    }

    pub fn undo(&mut self) -> bool {
        self.text.undo().map(|travelled| self.arrive(travelled)).is_some()
    }

    pub fn redo(&mut self) -> bool {
        self.text.redo().map(|travelled| self.arrive(travelled)).is_some()
    }

    fn arrive(&mut self, (changes, cursor): (Vec<Change>, Pos)) {
        changes.into_iter().for_each(|change| self.note(change));
        if !self.is_modified() {
            self.shifts.clear();
        }
        self.jump(cursor);
    }

    fn note(&mut self, Change { start, old_end, new_end }: Change) {
        self.lexers.truncate(start.row + 1);
        let added = new_end.row as isize - old_end.row as isize;
        if added != 0 {
            // A line's marks go with its text, so a break in its indentation pushes them down.
            let before = self.text.line(start.row).get(..start.byte).unwrap_or_default();
            let first = start.row + usize::from(!before.trim_start().is_empty());
            self.shifts.push((first, added));
        }
    }

    /// The line, from 1, that a row was in the saved file. A row that is new has none.
    pub fn saved_line(&self, row: usize) -> Option<u32> {
        let unshift = |row: usize, &(first, added): &(usize, isize)| match row < first {
            true => Some(row),
            false => row.checked_add_signed(-added).filter(|&row| row >= first),
        };
        self.shifts.iter().rev().try_fold(row, unshift).map(|row| row as u32 + 1)
    }

    /// Where a line of the saved file is now.
    pub fn current_line(&self, saved_line: u32) -> u32 {
        let shift = |row: usize, &(first, added): &(usize, isize)| match row < first {
            true => row,
            false => row.saturating_add_signed(added).max(first),
        };
        self.shifts.iter().fold(saved_line.saturating_sub(1) as usize, shift) as u32 + 1
    }

    /// The lexer's state before a row.
    pub fn lexer(&mut self, row: usize) -> Lexer {
        while self.lexers.len() <= row {
            let last = self.lexers.len() - 1;
            let (mut lexer, line) = (self.lexers[last].clone(), self.text.line(last));
            // A very long line is taken to close what it opens, so that it need not be read.
            if line.len() <= CHUNK {
                lexer.line(line);
            }
            self.lexers.push(lexer);
        }
        self.lexers[row].clone()
    }

    /// Lexes a line up to a position, or as far as lines are ever lexed.
    pub fn lex_to(&mut self, pos: Pos) -> Lexed {
        let mut lexer = self.lexer(pos.row);
        let line = self.text.line(pos.row);
        lexer.line(&line[..line.floor_char_boundary(pos.byte.min(CHUNK))])
    }
}

/// As the top of the text has it.
fn indentation_unit(text: &str) -> &'static str {
    let indents = text.lines().take(200).map(indentation);
    let usable = indents.filter(|indent| indent.starts_with('\t') || indent.len() > 1);
    match usable.min_by_key(|indent| indent.len()) {
        Some(indent) if indent.starts_with('\t') => "\t",
        indent => &"    "[..indent.map_or(2, str::len).min(4)],
    }
}
