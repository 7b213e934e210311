//! One line of text that is being typed: a query, a name or a path.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;
use tui_textarea::{CursorMove, TextArea};
use unicode_segmentation::UnicodeSegmentation;

use crate::studio::text;

/// Nobody types more, and a paste of more would make every key slow.
const LONGEST_PASTE: usize = 1000;

#[derive(Debug, Default)]
pub struct Field {
    area: TextArea<'static>,
}

impl Field {
    /// The text starts out selected, so that typing replaces it and an arrow keeps it.
    pub fn suggesting(text: &str) -> Self {
        let mut field = Self::default();
        field.suggest(text);
        field
    }

    /// Adds such text at the cursor.
    pub fn suggest(&mut self, text: &str) {
        let (row, column) = self.area.cursor();
        self.area.insert_str(text.replace(['\n', '\r'], " "));
        let end = self.area.cursor().1;
        self.area.move_cursor(CursorMove::Jump(row as u16, column as u16));
        self.area.start_selection();
        self.area.move_cursor(CursorMove::Jump(row as u16, end.min(u16::MAX.into()) as u16));
    }

    pub fn text(&self) -> &str {
        self.area.lines().first().map_or("", String::as_str)
    }

    /// A field with its cursor between two texts.
    pub fn between(before: &str, after: &str) -> Self {
        let mut area = TextArea::from([after]);
        area.insert_str(before.replace(['\n', '\r'], " "));
        Self { area }
    }

    /// The text before the cursor, and the rest.
    pub fn split(&self) -> (&str, &str) {
        let line = self.text();
        line.split_at(line.chars().take(self.area.cursor().1).map(char::len_utf8).sum())
    }

    pub fn key(&mut self, key: KeyEvent) {
        match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
            (KeyCode::Enter | KeyCode::Tab | KeyCode::Char('\n' | '\r'), _)
            | (KeyCode::Char('m'), true) => {}
            (KeyCode::Char('u'), true) => *self = Self::default(),
            (KeyCode::Right | KeyCode::End, false) if self.area.is_selecting() => {
                self.area.cancel_selection();
                self.area.move_cursor(CursorMove::End);
            }
            _ => self.by_graphemes(key),
        }
    }

    /// The text area moves and deletes by characters, so this finishes any grapheme that it splits.
    fn by_graphemes(&mut self, key: KeyEvent) {
        let edges = self.grapheme_edges();
        let (old_cursor, was_selecting) = (self.area.cursor().1, self.area.is_selecting());
        self.area.input(key);
        let (cursor, length) = (self.area.cursor().1, self.text().chars().count());
        let before = |at: usize| at - edges[edges.partition_point(|&edge| edge <= at) - 1];
        let after = |at: usize| edges.iter().find(|&&edge| edge >= at).map_or(0, |edge| edge - at);
        match edges[edges.len() - 1].checked_sub(length) {
            Some(0) if cursor < old_cursor => self.step(CursorMove::Back, before(cursor)),
            Some(0) => self.step(CursorMove::Forward, after(cursor)),
            Some(_) if was_selecting => {}
            Some(_) if cursor < old_cursor => {
                (0..before(cursor)).for_each(|_| _ = self.area.delete_char())
            }
            Some(deleted) => _ = self.area.delete_str(after(cursor + deleted)),
            None => {}
        }
    }

    /// In characters, from 0 to the end.
    fn grapheme_edges(&self) -> Vec<usize> {
        let ends = self.text().graphemes(true).scan(0, |end, grapheme| {
            *end += grapheme.chars().count();
            Some(*end)
        });
        std::iter::once(0).chain(ends).collect()
    }

    fn step(&mut self, way: CursorMove, characters: usize) {
        (0..characters).for_each(|_| self.area.move_cursor(way));
    }

    pub fn paste(&mut self, pasted: &str) {
        let line = pasted.trim_matches(['\n', '\r']).chars().take(LONGEST_PASTE);
        self.area.insert_str(line.collect::<String>().replace(['\n', '\r'], " "));
    }

    /// Draws as much as fits before the cursor, and puts the terminal's cursor there.
    pub fn draw(&self, frame: &mut Frame, area: Rect, style: Style, selected: Style) {
        if area.is_empty() {
            return;
        }
        let line = self.text();
        let cursor = self.split().0.len();
        let (mut start, mut column) = (cursor, 0);
        for glyph in text::glyphs(&line[..cursor]).rev() {
            if column + glyph.width >= usize::from(area.width) {
                break;
            }
            (start, column) = (glyph.bytes.start, column + glyph.width);
        }
        let shown = text::truncate(&line[start..], area.width.into());
        frame.render_widget(Span::styled(shown, style), area);
        if let Some(((_, from), (_, to))) = self.area.selection_range() {
            let columns_to = |chars: usize| {
                let end: usize = line.chars().take(chars).map(char::len_utf8).sum();
                text::width(line.get(start..end).unwrap_or_default()).min(area.width.into()) as u16
            };
            let (from, to) = (columns_to(from), columns_to(to));
            frame
                .buffer_mut()
                .set_style(Rect { x: area.x + from, width: to - from, ..area }, selected);
        }
        frame.set_cursor_position((area.x + column as u16, area.y));
    }
}
