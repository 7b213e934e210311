//! The studio on a screen in memory, for the benchmarks.

#![allow(clippy::unwrap_used)]

use std::path::Path;

use crossterm::event::Event;
use ratatui::Terminal;
use ratatui::backend::TestBackend;

use super::app::App;
use super::config::{Config, Environment};
use super::key::Key;
use crate::host::WorkerOptions;

pub struct Screen {
    app: App,
    terminal: Terminal<TestBackend>,
}

impl Screen {
    /// At 120x36, with the story at its first wait.
    pub fn open(world: &Path) -> Self {
        let options = WorkerOptions { world: world.into(), ..WorkerOptions::default() };
        let app = App::open(options, Config::load(Environment::default())).unwrap();
        let mut screen = Self { app, terminal: Terminal::new(TestBackend::new(120, 36)).unwrap() };
        screen.press("");
        screen
    }

    /// Presses keys, spelt as in the config, waits for the session, and draws one frame.
    pub fn press(&mut self, keys: &str) {
        for key in keys.split_whitespace() {
            self.app.handle(&Event::Key(key.parse::<Key>().unwrap().into()));
        }
        while self.app.next_tick().is_some() {
            self.app.take(self.app.updates().recv().unwrap());
        }
        self.terminal.draw(|frame| self.app.draw(frame)).unwrap();
    }

    /// Waits until the editor has analysed its text, as it does when the author pauses.
    pub fn pause(&mut self) {
        self.app.catch_up_editor();
    }

    pub fn shows(&self, text: &str) -> bool {
        self.terminal.backend().to_string().contains(text)
    }
}
