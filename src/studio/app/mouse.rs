//! Clicks and the wheel. They do nothing that a key cannot.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::App;
use crate::studio::panes::{Pane, Target};
use crate::studio::stage::Focus;

const WHEEL_ROWS: isize = 3;
const WHEEL_COLUMNS: isize = 6;

impl App {
    pub(super) fn mouse(&mut self, mouse: MouseEvent) {
        let at = Position::new(mouse.column, mouse.row);
        let pane = self.stage.pane_at(at);
        match (mouse.kind, pane) {
            _ if self.editor.has_popup() => self.editor.mouse(mouse),
            (MouseEventKind::Down(MouseButton::Left), _) => self.click(mouse, pane),
            (MouseEventKind::Drag(_), Some(Pane::Map)) => self.panes.map.drag(at),
            (MouseEventKind::Drag(_) | MouseEventKind::Up(_), _) | (_, Some(Pane::Source)) => {
                self.editor.mouse(mouse)
            }
            (MouseEventKind::ScrollLeft, Some(Pane::Map)) => {
                self.panes.map.scroll(-WHEEL_COLUMNS, 0)
            }
            (MouseEventKind::ScrollRight, Some(Pane::Map)) => {
                self.panes.map.scroll(WHEEL_COLUMNS, 0)
            }
            (MouseEventKind::ScrollUp, Some(pane)) => self.scroll(pane, -WHEEL_ROWS),
            (MouseEventKind::ScrollDown, Some(pane)) => self.scroll(pane, WHEEL_ROWS),
            _ => {}
        }
    }

    fn scroll(&mut self, pane: Pane, rows: isize) {
        match pane {
            Pane::Story => self.panes.story.scroll(rows, &self.view),
            Pane::Map => self.panes.map.scroll(0, rows),
            _ => self.panes.list(pane).scroll(rows),
        }
    }

    fn click(&mut self, mouse: MouseEvent, pane: Option<Pane>) {
        let at = Position::new(mouse.column, mouse.row);
        self.message = None;
        match (self.stage.button_at(at), pane) {
            (Some(command), _) => self.run(command),
            (_, Some(Pane::Source)) => {
                self.focus_pane(Pane::Source);
                self.editor.mouse(mouse);
            }
            (_, Some(Pane::Map)) => {
                self.focus_pane(Pane::Map);
                if self.panes.map.click(at) {
                    self.activate();
                }
            }
            (_, Some(pane)) => self.click_row(pane, at),
            (_, None) if self.stage.input_row.contains(at) => self.focus_input(),
            _ => {}
        }
    }

    /// One click takes an option, picks a frame or turns a fold. Any other row is selected first, then followed.
    fn click_row(&mut self, pane: Pane, at: Position) {
        let (was_typing, had_focus) =
            (self.stage.focus == Focus::Input, self.stage.focused_pane() == Some(pane));
        self.focus_pane(pane);
        let list = self.panes.list(pane);
        let Some(row) = list.row_at(at) else { return };
        let is_second = had_focus && list.selected() == row;
        list.select(row);
        let target = self.selected().map(|item| item.target);
        if is_second || matches!(target, Some(Target::Fold | Target::Line(_) | Target::Prefill(_)))
        {
            self.activate();
        }
        if pane == Pane::Options && was_typing {
            self.focus_input();
        }
    }
}
