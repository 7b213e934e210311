//! Which pane has the keyboard, and which tab each group shows.

use ratatui::layout::{Position, Rect};

use super::commands::Command;
use super::layout::TabGroup;
use super::panes::Pane;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Focus {
    Input,
    /// The input line, for one line only. The pane then has the keyboard back.
    InputOnce,
    /// The State pane's filter.
    Filter,
    Pane,
}

pub struct Stage {
    pub focus: Focus,
    /// The pane that has the keyboard, or had it last.
    pub pane: Pane,
    pub is_zoomed: bool,
    /// The panes, most recently shown first.
    recent: Vec<Pane>,
    /// What the last frame drew, for the mouse.
    pub screen: Rect,
    pub drawn: Vec<(Rect, Pane)>,
    pub buttons: Vec<(Rect, Command)>,
    pub input_row: Rect,
}

impl Default for Stage {
    fn default() -> Self {
        Self {
            focus: Focus::Input,
            pane: Pane::Options,
            is_zoomed: false,
            recent: Pane::TABS.into(),
            // What is said before the first frame is fitted to the usual size.
            screen: Rect::new(0, 0, 80, 24),
            drawn: Vec::new(),
            buttons: Vec::new(),
            input_row: Rect::ZERO,
        }
    }
}

impl Stage {
    pub fn focused_pane(&self) -> Option<Pane> {
        matches!(self.focus, Focus::Pane | Focus::Filter).then_some(self.pane)
    }

    pub fn is_typing_a_line(&self) -> bool {
        matches!(self.focus, Focus::Input | Focus::InputOnce)
    }

    pub fn go_to(&mut self, pane: Pane) {
        (self.focus, self.pane) = (Focus::Pane, pane);
        self.put_on_top(pane);
    }

    /// Shows a pane without taking the keyboard. A pane that was zoomed by choice stays.
    pub fn raise(&mut self, pane: Pane) {
        if !self.is_zoomed {
            self.put_on_top(pane);
        }
    }

    /// The tab that was shown last.
    pub fn top(&self) -> Pane {
        self.recent.first().copied().unwrap_or(Pane::Story)
    }

    pub fn shown_in(&self, group: &TabGroup) -> Pane {
        let focused = Some(self.pane).filter(|_| self.focus != Focus::Input);
        let mut wanted = focused.into_iter().chain(self.recent.iter().copied());
        wanted.find(|pane| group.tabs.contains(pane)).unwrap_or(Pane::Story)
    }

    pub fn is_showing(&self, pane: Pane) -> bool {
        self.drawn.iter().any(|(_, drawn)| *drawn == pane)
    }

    pub fn pane_at(&self, position: Position) -> Option<Pane> {
        self.drawn.iter().find(|(area, _)| area.contains(position)).map(|(_, pane)| *pane)
    }

    pub fn button_at(&self, position: Position) -> Option<Command> {
        self.buttons.iter().find(|(area, _)| area.contains(position)).map(|(_, command)| *command)
    }

    fn put_on_top(&mut self, pane: Pane) {
        if let Some(at) = self.recent.iter().position(|it| *it == pane) {
            self.recent[..=at].rotate_right(1);
        }
    }
}
