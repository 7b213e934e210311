//! Runs the commands of the table.

use super::{App, Effect};
use crate::debug::Verb;
use crate::host::Request;
use crate::studio::commands::Command;
use crate::studio::editor::Action;
use crate::studio::help::Help;
use crate::studio::overlay::Overlay;
use crate::studio::panes::{Pane, Subject};
use crate::studio::picker::Field;
use crate::studio::stage::Focus;

impl App {
    pub(super) fn run(&mut self, command: Command) {
        match command {
            Command::Debug(verb) => self.debug(verb),
            Command::Editor(Action::Fix) => self.fix(),
            Command::Editor(action) => self.edit(action),
            Command::Move(motion) => self.go(motion),
            Command::Focus(pane) => self.focus_pane(pane),
            Command::FocusInput => self.focus_input(),
            Command::TypeEvent => self.prefill("!", ""),
            Command::TypeColon => self.prefill(":", ""),
            Command::ToggleBreakpoint => self.toggle_breakpoint(),
            Command::ConditionalBreakpoint => {
                if let Some(place) = self.source_line() {
                    self.prefill(&format!(":break {place} if "), "");
                }
            }
            Command::Explore => self.start(Request::Explore, Pane::Problems),
            Command::RunTests => self.start(Request::RunTests, Pane::Tests),
            Command::Activate => self.activate(),
            Command::ShowSource => self.show_selected_source(),
            Command::EditValue => self.edit_value(),
            Command::Filter => {
                self.focus_pane(Pane::State);
                self.stage.focus = Focus::Filter;
            }
            Command::SwitchMap => {
                self.focus_pane(Pane::Map);
                self.panes.map.switch(&self.view);
            }
            Command::Submit => self.submit(),
            Command::Complete => self.complete(1),
            Command::CompleteBackwards => self.complete(-1),
            Command::OlderLine => self.input.recall(-1),
            Command::NewerLine => self.input.recall(1),
            Command::ScrollStory(motion) => self.panes.story.go(motion, &self.view),
            Command::Escape => self.escape(),
            Command::Interrupt => self.interrupt(),
            Command::NextPane => self.cycle_panes(1),
            Command::PreviousPane => self.cycle_panes(-1),
            Command::Zoom => self.zoom(),
            Command::Palette => self.open_palette(),
            Command::Help => self.overlay = Some(Overlay::Help(Help::new(&self.config.keymap))),
            Command::ChooseLocale => self.open_locales(),
            Command::ChooseTheme => self.open_themes(),
            Command::ToggleMouse => {
                self.config.uses_mouse ^= true;
                self.tell(if self.config.uses_mouse {
                    "The mouse is on"
                } else {
                    "The mouse is off"
                });
            }
            Command::Redraw => self.effects.push(Effect::Redraw),
            Command::Suspend => self.effects.push(Effect::Suspend),
            Command::Quit => self.editor.request_quit(),
        }
    }

    fn debug(&mut self, verb: Verb) {
        let info = verb.info();
        let subject = self.selected().map(|item| item.subject).unwrap_or_default();
        let argument = match (verb, subject) {
            (Verb::Why, Subject::Option(label)) => Some(label),
            (Verb::Delete, Subject::Point(number)) => Some(number.to_string()),
            (
                Verb::Who | Verb::Watch | Verb::Display | Verb::Print,
                Subject::Value(node, frame),
            ) => {
                self.select_frame(frame);
                node.path
            }
            (Verb::Lua | Verb::Print, Subject::Lua { path, frame, .. }) => {
                self.select_frame(Some(frame));
                return self.prefill(&format!(":lua {path}"), "");
            }
            (Verb::Reach, _)
                if self.stage.is_showing(Pane::Source) && self.editor.is_in_catalog() =>
            {
                let Some(goal) = self.translated_goal() else { return };
                Some(goal)
            }
            (Verb::Reach, _) if self.stage.is_showing(Pane::Source) => {
                let Some(place) = self.source_line() else { return };
                Some(place)
            }
            _ => (info.usage.is_empty() || verb == Verb::Reload).then(String::new),
        };
        match argument {
            Some(argument) => self.play(format!(":{} {argument}", info.name).trim_end().into()),
            None => self.prefill(&format!(":{} ", info.name), ""),
        }
    }

    fn start(&mut self, request: Request, results: Pane) {
        self.request(request);
        self.focus_pane(results);
    }

    fn complete(&mut self, direction: isize) {
        if self.input.text().is_empty() {
            self.leave_input();
        } else if !self.input.complete(direction, &self.view, &self.config) {
            self.tell("Nothing completes that");
        }
    }

    /// Stops or closes one thing, the nearest first.
    fn escape(&mut self) {
        let is_filtered =
            self.stage.pane == Pane::State && !self.panes.state.filter.text().is_empty();
        match self.stage.focus {
            _ if self.connection.long_run().is_some() => self.connection.interrupt(),
            _ if self.input.has_menu() => self.input.cancel_menu(),
            Focus::Input => self.leave_input(),
            Focus::InputOnce => {
                self.input.set("", "");
                self.stage.focus = Focus::Pane;
            }
            _ if self.stage.focus == Focus::Filter || is_filtered => {
                self.edit_filter(|filter| *filter = Field::default());
                self.stage.focus = Focus::Pane;
            }
            _ if self.panes.answer.is_open() => self.close_answer(),
            _ if self.is_searching() => self.request(Request::CancelSearch),
            _ => self.stage.is_zoomed = false,
        }
    }

    /// Goes to the pane in which there is most likely something to do.
    fn leave_input(&mut self) {
        if let Some(link) = self.panes.answer.first_link() {
            self.panes.list(Pane::Answer).select(link);
            return self.focus_pane(Pane::Answer);
        }
        self.close_answer();
        let pane = match self.stage.pane {
            _ if self.is_stopped() && !self.stage.is_zoomed => Pane::Source,
            pane if self.stage.is_showing(pane) => pane,
            _ => self.stage.top(),
        };
        self.focus_pane(pane);
    }

    fn interrupt(&mut self) {
        if self.connection.is_busy() {
            self.connection.interrupt();
        } else if self.is_searching() {
            self.request(Request::CancelSearch);
        } else if self.stage.is_typing_a_line() && !self.input.text().is_empty() {
            self.input.set("", "");
        } else {
            self.editor.request_quit();
        }
    }

    fn cycle_panes(&mut self, by: isize) {
        let tabs: Vec<Pane> = Pane::TABS.into_iter().filter(|&it| self.has_tab(it)).collect();
        let at = tabs.iter().position(|pane| *pane == self.stage.pane);
        let next = at.map_or(0, |at| (at as isize + by).rem_euclid(tabs.len() as isize));
        self.focus_pane(tabs[next as usize]);
    }

    /// From the input line, it is the story that gets the screen.
    fn zoom(&mut self) {
        if self.stage.focus == Focus::Input {
            self.stage.raise(Pane::Story);
        }
        self.stage.is_zoomed ^= true;
    }
}
