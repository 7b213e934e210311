//! The list of completions that is shown at the cursor.

use ratatui::Frame;
use ratatui::layout::{Position, Rect};

use crate::language::{Completion, Completions};
use crate::studio::picker::{Item, draw_box, draw_items};
use crate::studio::text::width;
use crate::studio::theme::Theme;

const MOST_ROWS: usize = 7;
const WIDEST: usize = 64;

#[derive(Debug)]
pub struct Menu {
    pub offer: Completions,
    pub selected: usize,
    /// The author opened it or moved in it, so Enter means to take one.
    pub is_wanted: bool,
    /// Where the rows were last drawn, and the first of them.
    pub rows: Rect,
    pub first_shown: usize,
}

impl Menu {
    pub fn new(offer: Completions) -> Self {
        Self { offer, selected: 0, is_wanted: false, rows: Rect::ZERO, first_shown: 0 }
    }

    pub fn cycle(&mut self, by: isize) {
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
