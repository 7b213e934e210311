//! Drives the real app, on a real session, with keys as the config spells them.

mod features;
mod keys;
mod manual;
mod random;
mod screens;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use crossbeam_channel::RecvTimeoutError;
use crossterm::event::{Event, KeyCode, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::backend::TestBackend;
use ratatui::buffer::Buffer;
use ratatui::layout::Position;
use tempfile::TempDir;

use super::App;
use crate::host::WorkerOptions;
use crate::studio::config::{Config, Environment};
use crate::studio::key::Key;
use crate::studio::text;

const WORLD: &str = include_str!("world/world.json");
const LUA: &str = include_str!("world/lamp.lua");
const WIDE: (u16, u16) = (120, 36);
const NARROW: (u16, u16) = (80, 24);
/// Only a hang takes this long.
const TIMEOUT: Duration = Duration::from_secs(60);

struct Studio {
    app: App,
    terminal: ratatui::Terminal<TestBackend>,
    /// Holds the world, the config and the state folder.
    home: TempDir,
}

impl Studio {
    fn lighthouse(size: (u16, u16)) -> Self {
        Self::with_files(size, &[("world.json", WORLD), ("lamp.lua", LUA)])
    }

    /// Paths start from the world's folder, so `../config/` is the user's config.
    fn with_files(size: (u16, u16), files: &[(&str, &str)]) -> Self {
        let home = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = home.path().join("lighthouse").join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        Self::open(size, home)
    }

    fn open((width, height): (u16, u16), home: TempDir) -> Self {
        let (world, state_folder) =
            (home.path().join("lighthouse"), Some(home.path().join("state")));
        let config_folder = Some(home.path().join("config"));
        let config = Config::load(Environment { config_folder, no_color: false });
        let app =
            App::open(WorkerOptions { world, state_folder, ..WorkerOptions::default() }, config)
                .unwrap();
        let terminal = ratatui::Terminal::new(TestBackend::new(width, height)).unwrap();
        let mut studio = Self { app, terminal, home };
        studio.buffer();
        studio.settle();
        studio
    }

    fn reopen(self) -> Self {
        drop(self.app);
        Self::open(WIDE, self.home)
    }

    fn path(&self, file: &str) -> PathBuf {
        self.home.path().join("lighthouse").join(file)
    }

    fn read(&self, file: &str) -> String {
        std::fs::read_to_string(self.path(file)).unwrap()
    }

    /// Edits a file as another program would.
    #[track_caller]
    fn replace(&mut self, file: &str, old: &str, new: &str) -> &mut Self {
        let text = self.read(file);
        assert!(text.contains(old));
        std::fs::write(self.path(file), text.replace(old, new)).unwrap();
        self.app.check_files();
        self.settle()
    }

    fn press(&mut self, keys: &str) -> &mut Self {
        for key in keys.split_whitespace() {
            self.send(&Event::Key(key.parse::<Key>().unwrap().into()));
        }
        self
    }

    fn write(&mut self, text: &str) -> &mut Self {
        text.chars().for_each(|c| self.app.handle(&Event::Key(KeyCode::Char(c).into())));
        self.settle()
    }

    fn play(&mut self, lines: &[&str]) -> &mut Self {
        for line in lines {
            self.write(line).press("enter");
        }
        self
    }

    #[track_caller]
    fn click(&mut self, text: &str) -> &mut Self {
        let Position { x: column, y: row } = self.find(text);
        let kind = MouseEventKind::Down(MouseButton::Left);
        self.send(&Event::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE }))
    }

    fn resize(&mut self, (width, height): (u16, u16)) -> &mut Self {
        self.terminal.backend_mut().resize(width, height);
        self.send(&Event::Resize(width, height))
    }

    fn send(&mut self, event: &Event) -> &mut Self {
        self.app.handle(event);
        self.settle()
    }

    /// Waits for the session to answer all that it was asked, then draws.
    fn settle(&mut self) -> &mut Self {
        self.wait_until(|app| !app.connection.is_busy())
    }

    fn wait_until(&mut self, is_ready: impl Fn(&App) -> bool) -> &mut Self {
        let deadline = Instant::now() + TIMEOUT;
        while !is_ready(&self.app) {
            match self.app.updates().recv_timeout(self.app.next_tick().unwrap_or(TIMEOUT)) {
                Err(RecvTimeoutError::Timeout) if Instant::now() < deadline => self.app.tick(),
                update => self.app.take(update.unwrap()),
            }
        }
        self.terminal.draw(|frame| self.app.draw(frame)).unwrap();
        self
    }

    /// A fresh frame. The backend's own keeps what wide characters have covered.
    fn buffer(&mut self) -> Buffer {
        self.terminal.draw(|frame| self.app.draw(frame)).unwrap().buffer.clone()
    }

    fn screen(&mut self) -> String {
        let buffer = self.buffer();
        let line = |cells: &[ratatui::buffer::Cell]| {
            let (mut line, mut x) = (String::new(), 0);
            while let Some(cell) = cells.get(x) {
                line.push_str(cell.symbol());
                x += text::width(cell.symbol()).max(1);
            }
            format!("{}\n", line.trim_end())
        };
        buffer.content.chunks(buffer.area.width.into()).map(line).collect()
    }

    #[track_caller]
    fn find(&mut self, wanted: &str) -> Position {
        let screen = self.screen();
        let found = (0..).zip(screen.lines()).find_map(|(y, line)| {
            Some(Position::new(text::width(&line[..line.find(wanted)?]) as u16, y))
        });
        assert!(found.is_some(), "`{wanted}` is not on the screen:\n{screen}");
        found.unwrap()
    }

    #[track_caller]
    fn shows(&mut self, wanted: &str) -> &mut Self {
        self.find(wanted);
        self
    }

    #[track_caller]
    fn lacks(&mut self, unwanted: &str) -> &mut Self {
        let screen = self.screen();
        assert!(!screen.contains(unwanted), "`{unwanted}` is on the screen:\n{screen}");
        self
    }
}
