//! The one thing that may be open over the text: a picker, a question, or a line to fill in.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers, MouseEvent, MouseEventKind};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Span;

use super::Editor;
use super::dialog::Dialog;
use super::questions::Answer;
use super::search::Search;
use super::text::Pos;
use crate::load::Symbol;
use crate::source::Location;
use crate::studio::picker::{Field, Picker, Step};
use crate::studio::text;
use crate::studio::theme::Theme;

#[derive(Debug)]
pub enum Popup {
    Picker(Box<Picker<Destination>>),
    Dialog(Dialog<Answer>),
    Prompt(Asking, Box<Field>),
}

#[derive(Clone, Debug)]
pub enum Destination {
    /// At wherever its cursor was left.
    File(String),
    Place(Location),
    NewFile,
}

#[derive(Debug)]
pub enum Asking {
    /// The search starts here, and the cursor comes back if it is called off.
    Find(Pos),
    TextToReplace,
    Replacement(Search),
    Line,
    NewFile,
    NewName(Symbol),
}

impl Asking {
    fn label(&self) -> String {
        match self {
            Self::Find(_) => "Find".into(),
            Self::TextToReplace => "Replace".into(),
            Self::Replacement(search) => format!("Replace {} with", search.query),
            Self::Line => "Go to line".into(),
            Self::NewFile => "New file".into(),
            Self::NewName(symbol) => format!("Rename {} to", symbol.name),
        }
    }
}

impl Popup {
    pub fn is_prompt(&self) -> bool {
        matches!(self, Self::Prompt(..))
    }
}

impl Editor {
    pub(super) fn ask(&mut self, asking: Asking, suggestion: &str) {
        self.popup = Some(Popup::Prompt(asking, Box::new(Field::suggesting(suggestion))));
    }

    pub(super) fn popup_key(&mut self, key: KeyEvent) -> bool {
        let Some(Popup::Prompt(asking, field)) = &mut self.popup else {
            return self.step_popup(|picker| picker.key(key), |dialog| dialog.key(key));
        };
        let is_control = key.modifiers == KeyModifiers::CONTROL;
        match (key.code, is_control, asking) {
            (KeyCode::Esc, ..) | (KeyCode::Char('c'), true, _) => self.cancel_prompt(),
            (KeyCode::Enter, ..) => self.submit_prompt(),
            (KeyCode::Down, _, Asking::Find(_))
            | (KeyCode::Char('f' | 'g'), true, Asking::Find(_)) => {
                self.find_next();
            }
            (KeyCode::Up, _, Asking::Find(_)) => self.find_previous(),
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
        let Some(Popup::Prompt(asking, field)) = &self.popup else { return };
        if matches!(asking, Asking::Find(_) | Asking::TextToReplace) {
            self.search = Search::new(field.text());
        }
        if let Asking::Find(origin) = *asking {
            self.with_document(|document| document.jump(origin));
            self.select_match(|search, text, _| search.next(text, text.clamp(origin)));
        }
    }

    fn cancel_prompt(&mut self) {
        if let Some(Popup::Prompt(Asking::Find(origin), _)) = self.popup.take() {
            self.with_document(|document| document.jump(origin));
        }
        self.search = None;
    }

    fn submit_prompt(&mut self) {
        let Some(Popup::Prompt(asking, field)) = self.popup.take() else { return };
        let typed = field.text();
        match asking {
            Asking::Find(_) => {
                self.search = Search::new(typed);
                if self.document().is_some_and(|document| document.selection().is_none()) {
                    self.find_next();
                }
            }
            Asking::TextToReplace => {
                if let Some(search) = Search::new(typed) {
                    self.ask(Asking::Replacement(search), "");
                }
            }
            Asking::Replacement(search) => self.replace_all(&search, typed),
            Asking::Line => self.go_to_line(typed),
            Asking::NewFile => self.create(typed),
            Asking::NewName(symbol) => {
                if let Err(reason) = self.rename(&symbol, typed) {
                    self.fail(reason);
                    self.ask(Asking::NewName(symbol), typed);
                }
            }
        }
    }

    /// Draws over everything else on the screen.
    pub fn draw_popups(&mut self, frame: &mut Frame, screen: Rect, theme: &Theme) {
        match &mut self.popup {
            Some(Popup::Picker(picker)) => picker.draw(frame, screen, theme),
            Some(Popup::Dialog(dialog)) => dialog.draw(frame, screen, theme),
            Some(Popup::Prompt(asking, field)) => {
                let row =
                    self.screen.pane.intersection(screen).rows().next_back().unwrap_or_default();
                let label = text::truncate(&asking.label(), usize::from(row.width) / 2) + ": ";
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
