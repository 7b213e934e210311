//! Opens the menu of completions, and takes its keys. It never takes a key that types, so it can be ignored.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::Editor;
use super::document::Document;
use super::layout::CHUNK;
use super::menu::Menu;
use super::text::Pos;
use crate::language::{Completion, Completions, Cursor};

impl Editor {
    /// Opens the menu unasked, where it is likely to help.
    pub(super) fn suggest(&mut self) {
        self.completion = self.menu().filter(|menu| menu.offer.are_likely);
    }

    pub(super) fn complete(&mut self) {
        self.completion = self.menu().map(|menu| Menu { is_wanted: true, ..menu });
        if self.completion.is_none() {
            self.tell("There is nothing to complete here");
        }
    }

    fn menu(&mut self) -> Option<Menu> {
        let document = self.documents.get_mut(self.current).filter(|it| it.cursor.byte <= CHUNK)?;
        let lexed = document.lex_to(document.cursor);
        let offer = self.analysis.complete(Cursor {
            path: document.path(),
            line: document.cursor.row as u32 + 1,
            before: document.before_cursor(),
            after: document.after_cursor(),
            lexed: &lexed,
        });
        (!offer.items.is_empty()).then(|| Menu::new(offer))
    }

    pub(super) fn completion_key(&mut self, key: KeyEvent) -> bool {
        let Some(menu) = &mut self.completion else { return false };
        match (key.code, key.modifiers) {
            (KeyCode::Down, KeyModifiers::NONE) => menu.cycle(1),
            (KeyCode::Up, KeyModifiers::NONE) => menu.cycle(-1),
            (KeyCode::Tab, KeyModifiers::NONE) => self.accept(),
            (KeyCode::Enter, _) if menu.is_wanted => self.accept(),
            (KeyCode::Esc, _) => self.completion = None,
            _ => return false,
        }
        true
    }

    pub(super) fn completion_mouse(&mut self, mouse: MouseEvent) -> bool {
        let Some(menu) = &mut self.completion else { return false };
        let is_over = menu.rows.contains(Position::new(mouse.column, mouse.row));
        match mouse.kind {
            _ if !is_over => self.completion = None,
            MouseEventKind::ScrollDown => menu.cycle(1),
            MouseEventKind::ScrollUp => menu.cycle(-1),
            MouseEventKind::Down(_) => {
                menu.selected = menu.first_shown + usize::from(mouse.row - menu.rows.y);
                self.accept();
            }
            _ => {}
        }
        is_over
    }

    fn accept(&mut self) {
        let Some(Menu { offer, selected, .. }) = self.completion.take() else { return };
        let Some(item) = offer.items.get(selected) else { return };
        self.edit(|document| document.in_one_step(|it| it.accept(&offer, item)));
        // One completion often leads to the next: a key to its id, `goto` to an action.
        if item.before.ends_with([' ', '"', '\'']) {
            self.suggest();
        }
    }
}

impl Document {
    fn accept(&mut self, Completions { bytes, .. }: &Completions, item: &Completion) {
        let at = |byte| self.text.clamp(Pos::new(self.cursor.row, byte));
        let range = at(bytes.start)..at(bytes.end);
        if range.end > self.cursor {
            self.closers.pop_if(|closer| *closer == '"');
        }
        self.replace(range, "");
        if item.before.starts_with(['"', '{']) {
            self.separate_element();
        }
        self.insert(&item.before);
        self.insert_ahead(&item.after);
        self.closers.extend(item.after.chars().rev());
    }
}
