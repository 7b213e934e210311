//! Keys that type and move, pastes, and the mouse.

use std::time::{Duration, Instant};

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::document::Document;
use super::text::Pos;
use super::{Action, Editor, Motion, Outcome};
use crate::source::SourceFile;

const DOUBLE_CLICK: Duration = Duration::from_millis(400);
const WHEEL_ROWS: isize = 3;

impl Editor {
    /// Offers a key to whatever popup is open. True if it was taken.
    pub fn intercept(&mut self, key: KeyEvent) -> bool {
        self.popup_key(key) || self.completion_key(key)
    }

    /// Takes a key that no command is bound to.
    pub fn type_key(&mut self, key: KeyEvent) {
        let had_menu = self.completion.take().is_some();
        let is_shifted = key.modifiers.contains(KeyModifiers::SHIFT);
        if let Some((motion, document)) = motion_of(key).zip(self.document_mut()) {
            return if is_shifted { document.extend(motion) } else { document.go(motion) };
        }
        if !self.is_editing {
            return;
        }
        let held = key.modifiers & (KeyModifiers::CONTROL | KeyModifiers::ALT);
        // AltGr arrives as Ctrl and Alt together.
        let is_plain = held.is_empty() || held == KeyModifiers::CONTROL | KeyModifiers::ALT;
        match (key.code, is_plain) {
            (KeyCode::Char(typed), true) => {
                self.edit(|document| document.type_char(typed));
                self.suggest();
            }
            (KeyCode::Backspace, true) => {
                self.edit(|document| document.delete(Motion::Left));
                had_menu.then(|| self.suggest());
            }
            (KeyCode::Enter, _) | (KeyCode::Char('j'), _) => self.edit(Document::new_line),
            (KeyCode::Backspace | KeyCode::Char('w' | 'h'), _) => {
                self.edit(|document| document.delete(Motion::WordLeft));
            }
            (KeyCode::Delete, true) => self.edit(|document| document.delete(Motion::Right)),
            (KeyCode::Delete, _) => self.edit(|document| document.delete(Motion::WordRight)),
            (KeyCode::Tab, _) => self.tab(),
            (KeyCode::BackTab, _) => self.edit(|document| document.in_one_step(Document::outdent)),
            _ => {}
        }
    }

    /// Indents at the start of a line or under a selection, and otherwise completes.
    fn tab(&mut self) {
        match self.document() {
            Some(document) if document.selection().is_some() => {
                self.edit(|document| document.in_one_step(Document::indent));
            }
            Some(document) if document.before_cursor().trim().is_empty() => {
                self.edit(|document| document.insert(document.unit));
            }
            _ => self.perform(Action::Complete),
        }
    }

    /// Moves the cursor, for the keys that every pane shares.
    pub fn go(&mut self, motion: Motion) {
        self.with_document(|document| document.go(motion));
    }

    /// Inserts text exactly as it is, in one undo step.
    pub fn paste(&mut self, pasted: &str) {
        self.completion = None;
        if self.popup.is_some() {
            self.popup_paste(pasted);
        } else if self.is_editing {
            let pasted = SourceFile::new("", pasted);
            self.edit(|document| document.in_one_step(|document| document.insert(pasted.text())));
        } else {
            self.tell("Start editing before you paste");
        }
    }

    /// Takes a mouse event over the pane, any while a popup is open, and those of a drag.
    pub fn mouse(&mut self, mouse: MouseEvent) {
        if self.popup_mouse(mouse) || self.completion_mouse(mouse) {
            return;
        }
        let at = Position::new(mouse.column, mouse.row);
        match mouse.kind {
            MouseEventKind::ScrollDown => self.scroll(WHEEL_ROWS),
            MouseEventKind::ScrollUp => self.scroll(-WHEEL_ROWS),
            MouseEventKind::Down(MouseButton::Left) if at.x < self.screen.text.x => {
                self.click_gutter(at);
            }
            MouseEventKind::Down(MouseButton::Left) => self.click(at, mouse.modifiers),
            MouseEventKind::Drag(MouseButton::Left) if self.screen.is_dragging => self.drag(at),
            MouseEventKind::Up(_) => self.screen.is_dragging = false,
            _ => {}
        }
    }

    fn scroll(&mut self, rows: isize) {
        if let Some(document) = self.document_mut() {
            document.viewport.scroll(&document.text, rows);
        }
    }

    fn click_gutter(&mut self, at: Position) {
        let row = self.screen.rows.get(usize::from(at.y.wrapping_sub(self.screen.text.y)));
        let Some((row, document)) = row.zip(self.document()) else { return };
        match (document.saved_line(row.line), document.path().to_owned()) {
            (Some(line), file) => self.outcomes.push(Outcome::ToggleBreakpoint { file, line }),
            (None, _) => self.tell("Save first: the story does not have this line yet"),
        }
    }

    fn click(&mut self, at: Position, modifiers: KeyModifiers) {
        let Some(pos) = self.position_under(at) else { return };
        let earlier = self.screen.last_click.replace((Instant::now(), pos));
        let is_double =
            earlier.is_some_and(|(time, at)| at == pos && time.elapsed() < DOUBLE_CLICK);
        self.screen.is_dragging = true;
        let Some(document) = self.document_mut() else { return };
        let anchor = document.anchor.unwrap_or(document.cursor);
        document.select(modifiers.contains(KeyModifiers::SHIFT).then_some(anchor), pos);
        if is_double {
            let word = document.word_at_cursor();
            document.select(Some(word.start), word.end);
        }
        // Text that moved under the pointer would turn a click into a drag.
        document.viewport.scroll(&document.text, 0);
        if modifiers.contains(KeyModifiers::CONTROL) {
            self.perform(Action::Definition);
        }
    }

    fn drag(&mut self, at: Position) {
        let Some((pos, document)) = self.position_under(at).zip(self.document_mut()) else {
            return;
        };
        document.select(document.anchor.or(Some(document.cursor)), pos);
    }

    /// Edits may have come since the rows were drawn, so they are found again from the first.
    fn position_under(&self, at: Position) -> Option<Pos> {
        let (document, area) = (self.document()?, self.screen.text);
        let (top, down) = (self.screen.rows.first()?.start(), at.y as isize - area.y as isize);
        let row = document.viewport.step(&document.text, top, down);
        Some(row.position_at(&document.text, at.x.saturating_sub(area.x).into()))
    }
}

fn motion_of(key: KeyEvent) -> Option<Motion> {
    let is_far = key.modifiers.intersects(KeyModifiers::CONTROL | KeyModifiers::ALT);
    let is_alt = key.modifiers == KeyModifiers::ALT;
    Some(match key.code {
        // Terminals on macOS send these two for Option with an arrow.
        KeyCode::Char('b') if is_alt => Motion::WordLeft,
        KeyCode::Char('f') if is_alt => Motion::WordRight,
        KeyCode::Left if is_far => Motion::WordLeft,
        KeyCode::Right if is_far => Motion::WordRight,
        KeyCode::Home if is_far => Motion::Top,
        KeyCode::End if is_far => Motion::Bottom,
        KeyCode::Left => Motion::Left,
        KeyCode::Right => Motion::Right,
        KeyCode::Home => Motion::Home,
        KeyCode::End => Motion::End,
        KeyCode::Up => Motion::Rows(-1),
        KeyCode::Down => Motion::Rows(1),
        KeyCode::PageUp => Motion::Pages(-1),
        KeyCode::PageDown => Motion::Pages(1),
        _ => return None,
    })
}
