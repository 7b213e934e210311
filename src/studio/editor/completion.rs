//! The menu of completions. It never takes a key that types, so it can be ignored.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers, MouseEvent, MouseEventKind};
use ratatui::Frame;
use ratatui::layout::{Position, Rect};

use super::Editor;
use super::document::Document;
use super::layout::CHUNK;
use super::text::Pos;
use crate::language::{Completion, Completions, Cursor};
use crate::studio::picker::{Item, draw_box, draw_items};
use crate::studio::text::width;
use crate::studio::theme::Theme;

const MOST_ROWS: usize = 7;
const WIDEST: usize = 64;

#[derive(Debug)]
pub struct Menu {
    offer: Completions,
    selected: usize,
    /// The author opened it or moved in it, so Enter means to take one.
    is_wanted: bool,
    /// Where the rows were last drawn, and the first of them.
    rows: Rect,
    first_shown: usize,
}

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
        let menu = Menu { offer, selected: 0, is_wanted: false, rows: Rect::ZERO, first_shown: 0 };
        (!menu.offer.items.is_empty()).then_some(menu)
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

impl Menu {
    fn cycle(&mut self, by: isize) {
        let count = self.offer.items.len() as isize;
        (self.selected, self.is_wanted) =
            ((self.selected as isize + by).rem_euclid(count) as usize, true);
    }

    /// Draws below the cursor, or above it where there is more room.
    pub fn draw(&mut self, frame: &mut Frame, screen: Rect, cursor: Position, theme: &Theme) {
        let items = &self.offer.items;
        let widest = |part: fn(&Completion) -> &str| {
            items.iter().map(|it| width(part(it))).max().unwrap_or(0)
        };
        let (labels, details) = (widest(|it| &it.label), widest(|it| &it.detail));
        let inner = (labels + 2 + details).max(labels * 5 / 3 + 1).max(10);
        let columns = ((inner + 6).min(WIDEST) as u16).min(screen.width);
        let (above, below) =
            (cursor.y.saturating_sub(screen.y), screen.bottom().saturating_sub(cursor.y + 1));
        let height = (items.len().min(MOST_ROWS) as u16 + 2).min(above.max(below));
        let y = if height <= below { cursor.y + 1 } else { cursor.y - height };
        let typed = self.offer.bytes.len().min(WIDEST) as u16;
        let x = cursor.x.saturating_sub(typed + 4).clamp(screen.x, screen.right() - columns);
        self.rows = draw_box(frame, Rect::new(x, y, columns, height), "", "tab", theme);

        let rows = usize::from(self.rows.height).max(1);
        self.first_shown =
            self.first_shown.clamp((self.selected + 1).saturating_sub(rows), self.selected);
        let to_item = |it: &Completion| Item {
            label: it.label.clone(),
            detail: it.detail.clone(),
            hint: String::new(),
            value: (),
        };
        let shown: Vec<_> = items.iter().skip(self.first_shown).take(rows).map(to_item).collect();
        let selected = Some(self.selected - self.first_shown);
        draw_items(frame, self.rows, &shown.iter().collect::<Vec<_>>(), selected, "", theme);
    }
}
