//! Gives keys, clicks and pastes to the open popup, and draws it.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers, MouseEvent, MouseEventKind};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Span;

use super::Editor;
use super::dialog::Dialog;
use super::popup::{Answer, Destination, Popup, Prompt};
use super::search::Search;
use crate::studio::picker::{Field, Picker, Step};
use crate::studio::text;
use crate::studio::theme::Theme;

impl Editor {
    pub(super) fn ask(&mut self, prompt: Prompt, suggestion: &str) {
        self.popup = Some(Popup::Prompt(prompt, Box::new(Field::suggesting(suggestion))));
    }

    pub(super) fn popup_key(&mut self, key: KeyEvent) -> bool {
        let Some(Popup::Prompt(prompt, field)) = &mut self.popup else {
            return self.step_popup(|picker| picker.key(key), |dialog| dialog.key(key));
        };
        let is_control = key.modifiers == KeyModifiers::CONTROL;
        match (key.code, is_control, prompt) {
            (KeyCode::Esc, ..) | (KeyCode::Char('c'), true, _) => self.cancel_prompt(),
            (KeyCode::Enter, ..) => self.submit_prompt(),
            (KeyCode::Down, _, Prompt::Find(_))
            | (KeyCode::Char('f' | 'g'), true, Prompt::Find(_)) => {
                self.find_next();
            }
            (KeyCode::Up, _, Prompt::Find(_)) => self.find_previous(),
            _ => {
                field.key(key);
                self.preview_prompt();
            }
        }
        true
    }

    pub(super) fn popup_mouse(&mut self, mouse: MouseEvent) -> bool {
        if matches!(mouse.kind, MouseEventKind::Down(_)) {
            self.popup.take_if(|popup| popup.is_prompt());
        }
        self.step_popup(|picker| picker.mouse(mouse), |dialog| dialog.mouse(mouse))
    }

    pub(super) fn popup_paste(&mut self, pasted: &str) {
        match &mut self.popup {
            Some(Popup::Picker(picker)) => picker.paste(pasted),
            Some(Popup::Prompt(_, field)) => field.paste(pasted),
            _ => {}
        }
        self.preview_prompt();
    }

    /// True if a picker or a question was open.
    fn step_popup(
        &mut self,
        on_picker: impl FnOnce(&mut Picker<Destination>) -> Step<Destination>,
        on_dialog: impl FnOnce(&mut Dialog<Answer>) -> Step<Answer>,
    ) -> bool {
        match self.popup.take_if(|popup| !popup.is_prompt()) {
            Some(Popup::Picker(mut picker)) => match on_picker(&mut picker) {
                Step::Open => self.popup = Some(Popup::Picker(picker)),
                Step::Picked(destination) => self.arrive_at(destination),
                Step::Closed => {}
            },
            Some(Popup::Dialog(mut dialog)) => match on_dialog(&mut dialog) {
                Step::Open => self.popup = Some(Popup::Dialog(dialog)),
                Step::Picked(answer) => self.answer(answer),
                Step::Closed => {}
            },
            _ => return false,
        }
        true
    }

    fn preview_prompt(&mut self) {
        let Some(Popup::Prompt(prompt, field)) = &self.popup else { return };
        if matches!(prompt, Prompt::Find(_) | Prompt::TextToReplace) {
            self.search = Search::new(field.text());
        }
        if let Prompt::Find(origin) = *prompt {
            self.with_document(|document| document.jump(origin));
            self.select_match(|search, text, _| search.next(text, text.clamp(origin)));
        }
    }

    fn cancel_prompt(&mut self) {
        if let Some(Popup::Prompt(Prompt::Find(origin), _)) = self.popup.take() {
            self.with_document(|document| document.jump(origin));
        }
        self.search = None;
    }

    fn submit_prompt(&mut self) {
        let Some(Popup::Prompt(prompt, field)) = self.popup.take() else { return };
        let typed = field.text();
        match prompt {
            Prompt::Find(_) => {
                self.search = Search::new(typed);
                if self.document().is_some_and(|document| document.selection().is_none()) {
                    self.find_next();
                }
            }
            Prompt::TextToReplace => {
                if let Some(search) = Search::new(typed) {
                    self.ask(Prompt::Replacement(search), "");
                }
            }
            Prompt::Replacement(search) => self.replace_all(&search, typed),
            Prompt::Line => self.go_to_line(typed),
            Prompt::NewFile => self.create(typed),
            Prompt::NewName(symbol) => {
                if let Err(reason) = self.rename(&symbol, typed) {
                    self.fail(reason);
                    self.ask(Prompt::NewName(symbol), typed);
                }
            }
        }
    }

    /// Draws over everything else on the screen.
    pub fn draw_popups(&mut self, frame: &mut Frame, screen: Rect, theme: &Theme) {
        match &mut self.popup {
            Some(Popup::Picker(picker)) => picker.draw(frame, screen, theme),
            Some(Popup::Dialog(dialog)) => dialog.draw(frame, screen, theme),
            Some(Popup::Prompt(prompt, field)) => {
                let row =
                    self.screen.pane.intersection(screen).rows().next_back().unwrap_or_default();
                let label = text::truncate(&prompt.label(), usize::from(row.width) / 2) + ": ";
                let parts = [Constraint::Length(text::width(&label) as u16), Constraint::Fill(1)];
                let [left, right] = Layout::horizontal(parts).areas(row);
                frame.render_widget(Span::styled(label, theme.style("ui.accent")), left);
                field.draw(frame, right, theme.style("ui.text"), theme.style("editor.selection"));
            }
            None => {
                if let Some((menu, cursor)) = self.completion.as_mut().zip(self.screen.cursor) {
                    menu.draw(frame, screen, cursor, theme);
                }
            }
        }
    }
}
