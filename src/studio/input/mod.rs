//! The input line: what the player types, events to inject, and debugger commands.

mod completion;
mod history;

use ratatui::Frame;
use ratatui::layout::Rect;

use self::completion::{Completions, complete, syntax_hint};
pub use self::history::History;
use super::config::Config;
use super::picker::{Field, draw_box, draw_items};
use super::text;
use super::theme::Theme;
use super::widgets::Styled;
use crate::host::View;

const MENU_ROWS: usize = 8;

#[derive(Default)]
pub struct InputLine {
    field: Field,
    pub history: History,
    menu: Option<Menu>,
}

/// The completions that Tab goes through.
struct Menu {
    completions: Completions,
    chosen: usize,
    /// The line before the cursor as it was typed, and the rest of it.
    before: String,
    after: String,
}

impl InputLine {
    pub fn text(&self) -> &str {
        self.field.text()
    }

    pub fn set(&mut self, before_cursor: &str, after_cursor: &str) {
        *self.edit() = Field::between(before_cursor, after_cursor);
    }

    /// Any edit accepts the completion or the recalled line that is on show.
    pub fn edit(&mut self) -> &mut Field {
        self.menu = None;
        self.history.stop_recalling();
        &mut self.field
    }

    pub fn submit(&mut self) -> String {
        let line = std::mem::take(self.edit()).text().to_owned();
        self.history.add(&line);
        line
    }

    pub fn has_menu(&self) -> bool {
        self.menu.is_some()
    }

    /// Puts back what was typed before Tab.
    pub fn cancel_menu(&mut self) {
        if let Some(menu) = self.menu.take() {
            self.set(&menu.before, &menu.after);
        }
    }

    /// Goes to an older line (-1) or a newer one (1), or through the menu if that is open.
    pub fn recall(&mut self, direction: isize) {
        if self.has_menu() {
            return self.choose(direction);
        }
        let line = match direction {
            ..0 => self.history.older(self.field.text()),
            _ => self.history.newer(),
        };
        if let Some(line) = line {
            self.field = Field::between(line, "");
        }
    }

    /// False if nothing fits.
    pub fn complete(&mut self, direction: isize, view: &View, config: &Config) -> bool {
        if self.has_menu() {
            self.choose(direction);
            return true;
        }
        let (before, after) = self.field.split();
        let completions = complete(before, view, config);
        let count = completions.items.len();
        if count > 0 {
            self.menu =
                Some(Menu { completions, chosen: 0, before: before.into(), after: after.into() });
            self.choose(direction.min(0));
            self.menu.take_if(|_| count == 1);
        }
        count > 0
    }

    fn choose(&mut self, by: isize) {
        let Some(menu) = &mut self.menu else { return };
        let Completions { start, items } = &menu.completions;
        menu.chosen = (menu.chosen as isize + by).rem_euclid(items.len() as isize) as usize;
        let completed = format!("{}{}", &menu.before[..*start], items[menu.chosen].value);
        self.field = Field::between(&completed, &menu.after);
    }

    /// Draws the line with the cursor in it, and its menu above.
    pub fn draw(&self, frame: &mut Frame, area: Rect, theme: &Theme, view: &View) {
        let rest = Styled::new("story.input", " > ").draw(frame.buffer_mut(), area, theme);
        let role = match self.text().chars().next() {
            Some('!') => "story.event",
            Some(':') => "story.debugger",
            _ => "ui.text",
        };
        self.field.draw(frame, rest, theme.style(role), theme.style("editor.selection"));
        let used = (text::width(self.text()) + 2).min(rest.width.into()) as u16;
        let free = Rect { x: rest.x + used, width: rest.width - used, ..rest };
        Styled::new("ui.dim", syntax_hint(self.text(), view)).draw(frame.buffer_mut(), free, theme);
        if let Some(menu) = &self.menu {
            menu.draw(frame, area, theme);
        }
    }

    pub fn draw_unfocused(&self, frame: &mut Frame, area: Rect, theme: &Theme) {
        Styled::new("ui.dim", " > ").with("ui.dim", self.text()).draw(
            frame.buffer_mut(),
            area,
            theme,
        );
    }
}

impl Menu {
    fn draw(&self, frame: &mut Frame, line: Rect, theme: &Theme) {
        let items = &self.completions.items;
        let rows = items.len().min(MENU_ROWS).min(line.y.saturating_sub(2).into());
        if rows == 0 {
            return;
        }
        let first = (self.chosen + 1).saturating_sub(rows);
        let shown: Vec<_> = items[first..first + rows].iter().collect();
        let widest = |part: fn(&completion::Candidate) -> &str| {
            items.iter().map(|item| text::width(part(item))).max().unwrap_or(0)
        };
        // The label's column takes at most three fifths of a row that has details.
        let (label, detail) = (widest(|item| &item.label), widest(|item| &item.detail));
        let wanted = if detail == 0 { label } else { (label + 2 + detail).max(label * 5 / 3 + 1) };
        let width = (wanted + 6).max(16).min(line.width.into()) as u16;
        let height = rows as u16 + 2;
        let area = Rect { x: line.x, y: line.y - height, width, height };
        let inside =
            draw_box(frame, area, "", &format!("{}/{}", self.chosen + 1, items.len()), theme);
        let query = &self.before[self.completions.start..];
        draw_items(frame, inside, &shown, Some(self.chosen - first), query, theme);
    }
}
