//! Routes keys and pastes, and runs what is typed on the input line.

use crossterm::event::{KeyCode, KeyEvent};

use super::App;
use crate::debug::{COMMANDS, Verb};
use crate::engine::Status;
use crate::host::Request;
use crate::studio::commands::{Command, Scope};
use crate::studio::key::Key;
use crate::studio::keymap::Mode;
use crate::studio::panes::Pane;
use crate::studio::picker::Field;
use crate::studio::stage::Focus;

const STEPS: [Verb; 6] =
    [Verb::Step, Verb::Next, Verb::Finish, Verb::Continue, Verb::Back, Verb::Rewind];

impl App {
    pub(super) fn mode(&self) -> Mode {
        match self.stage.focus {
            Focus::Input | Focus::InputOnce => Mode::Input,
            Focus::Filter => Mode::Filter,
            Focus::Pane if self.editor.is_editing() => Mode::Editing,
            Focus::Pane => Mode::Pane(self.stage.pane),
        }
    }

    pub(super) fn key(&mut self, key: KeyEvent) {
        if self.editor.intercept(key) {
            return;
        }
        let mode = self.mode();
        if let Some(entry) = self.config.keymap.find(mode, Key::from(key)) {
            return self.run(entry.command);
        }
        match mode {
            Mode::Input => {
                let was_empty = self.input.text().is_empty();
                self.input.edit().key(key);
                if was_empty
                    && key.code == KeyCode::Backspace
                    && self.stage.focus == Focus::InputOnce
                {
                    self.stage.focus = Focus::Pane;
                }
            }
            Mode::Filter if matches!(key.code, KeyCode::Enter | KeyCode::Down | KeyCode::Tab) => {
                self.stage.focus = Focus::Pane;
            }
            Mode::Filter => self.edit_filter(|filter| filter.key(key)),
            Mode::Editing | Mode::Pane(Pane::Source) => self.editor.type_key(key),
            Mode::Pane(_) => {}
        }
    }

    pub(super) fn paste(&mut self, text: &str) {
        match self.mode() {
            _ if self.editor.has_popup() => self.editor.paste(text),
            Mode::Editing | Mode::Pane(Pane::Source) => self.editor.paste(text),
            Mode::Filter => self.edit_filter(|filter| filter.paste(text)),
            Mode::Input | Mode::Pane(_) => {
                if !self.stage.is_typing_a_line() {
                    self.prefill("", "");
                }
                self.input.edit().paste(text);
            }
        }
    }

    pub(super) fn edit_filter(&mut self, edit: impl FnOnce(&mut Field)) {
        edit(&mut self.panes.state.filter);
        self.panes.list(Pane::State).select(0);
        self.panes.rebuild(Pane::State, &self.view);
    }

    pub(super) fn submit(&mut self) {
        let line = self.input.submit();
        let is_command = line.starts_with(':');
        if self.stage.focus == Focus::InputOnce {
            self.stage.focus = Focus::Pane;
        }
        if !is_command || !self.run_named(line[1..].trim()) {
            self.play(line);
        }
    }

    /// Runs a command of the studio's own by its name. False if there is none.
    fn run_named(&mut self, typed: &str) -> bool {
        if let Some(theme) = typed.strip_prefix("theme ") {
            self.choose_theme(theme.trim());
            return true;
        }
        let mut entries = self.config.keymap.bindings().iter().map(|binding| &binding.entry);
        let found = entries.find(|entry| entry.name == typed && entry.scope != Scope::Input);
        let command =
            found.map(|entry| entry.command).filter(|it| !matches!(it, Command::Debug(_)));
        command.map(|command| self.run(command)).is_some()
    }

    /// Sends a line to the session.
    pub(super) fn play(&mut self, mut line: String) {
        let is_asking = self.view.story.as_ref().is_some_and(|story| story.question.is_some());
        match (self.status(), line.trim()) {
            (Some(Status::Paused), "") => line = format!(":{}", self.last_step.info().name),
            (_, "" | ":" | "!") if !is_asking => return self.close_answer(),
            (Some(Status::Waiting), _) => {}
            (_, typed) => line = self.as_command(typed).unwrap_or(line),
        }
        if let Some(step) = verb_of(&line).filter(|verb| STEPS.contains(verb)) {
            self.last_step = step;
        }
        self.request(Request::Line(line));
    }

    /// A story that is not waiting takes no text, so a command needs no colon, and its key will do.
    fn as_command(&self, typed: &str) -> Option<String> {
        let key = typed.parse::<Key>().ok().filter(|key| key.text().is_some());
        let entry = key.and_then(|key| self.config.keymap.find(Mode::Pane(Pane::Story), key));
        match entry.map(|entry| entry.command) {
            Some(Command::Debug(verb)) => {
                verb.info().usage.is_empty().then(|| format!(":{}", verb.info().name))
            }
            _ => verb_named(typed.split(' ').next()?).map(|_| format!(":{typed}")),
        }
    }

    /// The last answer was about the story as it stood, so it goes.
    pub(super) fn request(&mut self, request: Request) {
        self.close_answer();
        self.connection.send(request);
    }
}

/// The debugger's command that an input line runs.
pub(super) fn verb_of(line: &str) -> Option<Verb> {
    verb_named(line.strip_prefix(':')?.split_whitespace().next()?)
}

fn verb_named(name: &str) -> Option<Verb> {
    COMMANDS
        .iter()
        .find(|info| info.name == name || info.aliases.contains(&name))
        .map(|info| info.verb)
}
