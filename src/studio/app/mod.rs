//! The studio on one world: its state, and how keys and the session's updates change it.
//! It knows no terminal, so tests drive it just as the event loop does.

mod dispatch;
mod draw;
mod keyboard;
mod mouse;
mod overlay;
mod selection;
mod source;
#[cfg(test)]
mod tests;
mod updates;

use std::path::PathBuf;
use std::time::Duration;

use crossbeam_channel::Receiver;
use crossterm::event::Event;

use super::config::Config;
use super::connection::Connection;
use super::editor::{Editor, EditorOptions};
use super::footer::message_width;
use super::input::{History, InputLine};
use super::overlay::Overlay;
use super::panes::{AnswerPane, Pane, Panes, Topic};
use super::stage::{Focus, Stage};
use super::widgets::Styled;
use crate::debug::{StoryView, Verb};
use crate::engine::Status;
use crate::host::{Update, View, Worker, WorkerOptions};

/// The whole screen's state.
///
/// The story runs on the session's thread. The app sends it requests through `connection`, and draws only
/// from `view`, the latest picture that came back. A key goes to the overlay if there is one, then
/// to the editor's popup, then to the keymap, and last to whatever is being typed in.
pub struct App {
    pub config: Config,
    connection: Connection,
    view: View,
    stage: Stage,
    panes: Panes,
    editor: Editor,
    input: InputLine,
    overlay: Option<Overlay>,
    /// It takes the footer's place until the next key.
    message: Option<Styled>,
    /// What an empty line repeats while the story is paused.
    last_step: Verb,
    effects: Vec<Effect>,
}

/// What only the owner of the terminal can do.
#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    EditOutside { path: PathBuf, line: u32 },
    Copy(String),
    Redraw,
    Suspend,
    Quit,
}

impl App {
    /// Fails if the world cannot be read. The app is busy until the story first comes to rest.
    pub fn open(options: WorkerOptions, config: Config) -> anyhow::Result<Self> {
        let state_folder = options.state_folder.clone();
        let mut input = InputLine::default();
        input.history = state_folder.as_deref().map(History::kept_in).unwrap_or_default();
        let fresh = options.fresh;
        let worker = Worker::spawn(options)?;
        let mut app = Self {
            config,
            editor: Editor::new(EditorOptions {
                root: worker.root().map(Into::into),
                state_folder,
                fresh,
            }),
            connection: Connection::new(worker),
            view: View::default(),
            stage: Stage::default(),
            panes: Panes::default(),
            input,
            overlay: None,
            message: None,
            last_step: Verb::Step,
            effects: Vec::new(),
        };
        app.check_files();
        app.apply_config();
        Ok(app)
    }

    /// Whether there is anything to draw. A world that opens at once never shows an empty screen.
    pub fn is_worth_drawing(&self) -> bool {
        !self.is_opening() || self.connection.long_run().is_some()
    }

    fn is_opening(&self) -> bool {
        self.connection.is_busy() && self.view.sources.iter().next().is_none()
    }

    pub fn handle(&mut self, event: &Event) {
        if matches!(event, Event::Key(_) | Event::Paste(_)) {
            self.message = None;
        }
        match (self.overlay.take(), event) {
            (Some(overlay), _) => self.feed_overlay(overlay, event),
            (None, Event::Key(key)) => self.key(*key),
            (None, Event::Paste(text)) => self.paste(text),
            (None, Event::Mouse(mouse)) => self.mouse(*mouse),
            _ => {}
        }
        self.handle_editor_outcomes();
    }

    /// What the session has to say goes to [`Self::take`].
    pub fn updates(&self) -> &Receiver<Update> {
        self.connection.updates()
    }

    /// A signal here calls for [`Self::poll_editor`].
    pub fn editor_wakeups(&self) -> &Receiver<()> {
        self.editor.wakeups()
    }

    /// How soon [`Self::tick`] and a new frame are due. While idle, they never are.
    pub fn next_tick(&self) -> Option<Duration> {
        self.connection.is_busy().then_some(Duration::from_millis(100))
    }

    pub fn tick(&self) {
        self.connection.tick();
    }

    pub fn take_effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.effects)
    }

    pub fn reload_config(&mut self) {
        self.config.reload();
        self.close_answer_of(Topic::Config);
        self.apply_config();
    }

    pub fn fail(&mut self, reason: &str) {
        self.say(Styled::new("diagnostic.error", "✗ ").with("ui.text", reason));
    }

    fn tell(&mut self, text: impl AsRef<str>) {
        self.say(Styled::new("ui.text", text));
    }

    /// In the footer if it fits, so that the panes need not move.
    fn say(&mut self, text: Styled) {
        if self.fits_footer(&text) {
            self.message = Some(text);
            self.close_answer_of(Topic::Note);
        } else {
            self.message = None;
            self.show_answer(AnswerPane::of_texts(Topic::Note, [text]));
        }
    }

    fn fits_footer(&self, text: &Styled) -> bool {
        text.width() <= message_width(self.stage.screen) && !text.text().contains('\n')
    }

    fn show_answer(&mut self, answer: AnswerPane) {
        self.panes.answer = answer;
        self.panes.list(Pane::Answer).select(0);
    }

    fn close_answer(&mut self) {
        self.panes.answer = AnswerPane::default();
        if self.stage.pane == Pane::Answer {
            self.stage.pane = self.stage.top();
        }
    }

    fn close_answer_of(&mut self, topic: Topic) {
        if self.panes.answer.topic == topic {
            self.close_answer();
        }
    }

    fn apply_config(&mut self) {
        self.editor.fix_keys =
            Some(["source.fix", "editing.fix"].map(|it| self.config.keymap.spell(it)));
        let warnings = std::mem::take(&mut self.config.warnings);
        if !warnings.is_empty() {
            let line = |warning| Styled::new("diagnostic.warning", "▲ ").with("ui.text", warning);
            self.show_answer(AnswerPane::of_texts(Topic::Config, warnings.into_iter().map(line)));
        }
    }

    fn focus_pane(&mut self, pane: Pane) {
        if pane != Pane::Source {
            self.editor.stop_editing();
        }
        self.stage.go_to(pane);
    }

    /// Coming from a pane, the input line hands the keyboard back after one line.
    fn prefill(&mut self, before_cursor: &str, after_cursor: &str) {
        self.editor.stop_editing();
        if self.stage.focus != Focus::Input {
            self.stage.focus = Focus::InputOnce;
        }
        self.input.set(before_cursor, after_cursor);
    }

    fn focus_input(&mut self) {
        self.editor.stop_editing();
        self.stage.focus = Focus::Input;
    }

    fn has_tab(&self, pane: Pane) -> bool {
        let has_flows = |it: &StoryView| !it.flows.is_empty() || !it.world.flows().all.is_empty();
        pane != Pane::Flows || self.view.story.as_ref().is_some_and(has_flows)
    }

    fn status(&self) -> Option<Status> {
        self.view.story.as_ref().map(|story| story.status)
    }

    fn is_stopped(&self) -> bool {
        matches!(self.status(), Some(Status::Paused | Status::Fault))
    }

    fn is_searching(&self) -> bool {
        self.view.search.as_ref().is_some_and(|search| search.is_running)
    }
}
