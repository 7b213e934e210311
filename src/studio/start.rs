//! What `clew` alone shows: the samples, a new world, or one of the author's own.

use std::path::PathBuf;

use crossterm::event::{
    Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Position, Rect};

use super::footer::draw_keys;
use super::layout::centred;
use super::picker::{Field, Step};
use super::theme::Theme;
use super::widgets::{List, Motion, Row, Styled, draw_border};
use crate::host::samples::{SAMPLES, Sample, new_world};

const LOGO: [&str; 3] = ["╭──╴ ╷    ╭──╴ ╷   ╷", "│    │    ├─╴  │ ╷ │", "╰──╴ ╰──╴ ╰──╴ ╰─┴─╯"];
const MOTTO: &str = "A thread through your story: play it, step it, rewind it.";
const WIDTH: u16 = 74;

#[derive(Clone, Copy)]
enum Choice {
    Sample(&'static Sample),
    New,
    Open,
}

impl Choice {
    fn all() -> impl Iterator<Item = Self> {
        SAMPLES.iter().map(Self::Sample).chain([Self::New, Self::Open])
    }

    fn row(self, is_selected: bool) -> Row {
        let (role, name, summary) = match self {
            Self::Sample(sample) => ("ui.title", sample.name, sample.summary),
            Self::New => (
                "ui.accent",
                "New world…",
                "Start a story of your own, from one that explains itself",
            ),
            Self::Open => ("ui.accent", "Open…", "A folder, a .json or .wdl file, or a .wdz zip"),
        };
        let marker = Styled::new("ui.accent", if is_selected { "▸ " } else { "  " });
        Row::new(marker, Styled::new(role, format!("{name:12}")).with("ui.dim", summary))
    }
}

#[derive(Default)]
pub struct StartScreen {
    list: List,
    /// The path that is being typed for the selected choice.
    path: Option<Field>,
    error: Option<String>,
}

impl StartScreen {
    /// What is picked is a world that can be read.
    pub fn handle(&mut self, event: &Event) -> Step<PathBuf> {
        match (event, &mut self.path) {
            (Event::Key(key), _) => return self.key(*key),
            (Event::Mouse(mouse), _) => return self.mouse(*mouse),
            (Event::Paste(text), Some(path)) => path.paste(text),
            _ => {}
        }
        Step::Open
    }

    fn key(&mut self, key: KeyEvent) -> Step<PathBuf> {
        self.error = None;
        match (key.code, &mut self.path) {
            (KeyCode::Char('c' | 'q'), _) if key.modifiers == KeyModifiers::CONTROL => {
                return Step::Closed;
            }
            (KeyCode::Enter, _) => return self.choose(),
            (KeyCode::Esc, _) => self.path = None,
            (_, Some(path)) => path.key(key),
            (KeyCode::Char('q'), _) => return Step::Closed,
            (KeyCode::Down | KeyCode::Tab | KeyCode::Char('j'), _) => self.go(Motion::Down),
            (KeyCode::Up | KeyCode::BackTab | KeyCode::Char('k'), _) => self.go(Motion::Up),
            (KeyCode::Home | KeyCode::Char('g'), _) => self.go(Motion::First),
            (KeyCode::End | KeyCode::Char('G'), _) => self.go(Motion::Last),
            _ => {}
        }
        Step::Open
    }

    fn mouse(&mut self, MouseEvent { kind, column, row, .. }: MouseEvent) -> Step<PathBuf> {
        match (kind, self.list.row_at(Position::new(column, row))) {
            (MouseEventKind::ScrollDown, _) => self.go(Motion::Down),
            (MouseEventKind::ScrollUp, _) => self.go(Motion::Up),
            (MouseEventKind::Down(MouseButton::Left), Some(row)) => {
                self.list.select(row);
                (self.path, self.error) = (None, None);
                return self.choose();
            }
            _ => {}
        }
        Step::Open
    }

    fn go(&mut self, motion: Motion) {
        self.list.go(motion, Choice::all().count());
        self.path = None;
    }

    fn choice(&self) -> Choice {
        Choice::all().nth(self.list.selected()).unwrap_or(Choice::Open)
    }

    fn choose(&mut self) -> Step<PathBuf> {
        let typed = self.path.as_ref().map(|path| expand(path.text().trim()));
        let world = match (self.choice(), typed) {
            (Choice::Sample(sample), _) => sample.unpack(),
            (choice, None) => {
                let suggestion = if matches!(choice, Choice::New) { "my-story" } else { "." };
                self.path = Some(Field::suggesting(suggestion));
                return Step::Open;
            }
            (_, Some(path)) if path.as_os_str().is_empty() => return Step::Open,
            (Choice::New, Some(path)) => new_world(&path).map(|()| path),
            (Choice::Open, Some(path)) => {
                crate::files::read(&path).map(|_| path).map_err(Into::into)
            }
        };
        self.error = world.as_ref().err().map(|error| format!("{error:#}"));
        world.map_or(Step::Open, Step::Picked)
    }

    pub fn draw(&mut self, frame: &mut Frame, theme: &Theme) {
        let screen = frame.area();
        frame.buffer_mut().set_style(screen, theme.style("ui.background"));
        let choices: Vec<_> = Choice::all().collect();
        let list_rows = choices.len() as u16 + 2;
        let title_rows = if screen.height >= list_rows + 11 { 6 } else { 0 };
        let [body, footer] =
            Layout::vertical([Fill(1), Length((screen.height > 4).into())]).areas(screen);
        let [title, list, prompt, note] =
            Layout::vertical([Length(title_rows), Length(list_rows), Length(1), Fill(1)])
                .areas(centred(body, WIDTH, title_rows + list_rows + 4));

        let logo = LOGO.map(|line| Styled::new("ui.accent", line));
        let lines = logo.into_iter().chain([Styled::default(), Styled::new("story.text", MOTTO)]);
        for (line, row) in lines.zip(title.rows()) {
            line.draw(frame.buffer_mut(), centred(row, line.width(), 1), theme);
        }
        let (inside, selected) =
            (draw_border(frame.buffer_mut(), list, theme, "ui.border"), self.list.selected());
        let row = |index: usize| choices[index].row(index == selected);
        self.list.draw(frame.buffer_mut(), inside, theme, Some("ui.selected"), choices.len(), row);
        self.draw_prompt(frame, prompt.inner(Margin::new(2, 0)), theme);
        self.note().draw_wrapped(frame.buffer_mut(), note.inner(Margin::new(2, 0)), theme);
        draw_keys(frame.buffer_mut(), footer, theme, self.keys());
    }

    fn draw_prompt(&mut self, frame: &mut Frame, area: Rect, theme: &Theme) {
        let label =
            if matches!(self.choice(), Choice::New) { "Its folder: " } else { "Its path: " };
        if let Some(path) = &mut self.path {
            let rest = Styled::new("ui.accent", label).draw(frame.buffer_mut(), area, theme);
            path.draw(frame, rest, theme.style("ui.text"), theme.style("editor.selection"));
        }
    }

    fn note(&self) -> Styled {
        match (&self.error, self.choice(), std::env::current_dir()) {
            (Some(error), ..) => Styled::new("diagnostic.error", format!("✗ {error}")),
            (_, Choice::Sample(_), _) => Styled::new(
                "ui.dim",
                "A sample opens as your own copy, so change whatever you like.",
            ),
            (.., Ok(here)) if self.path.is_some() => {
                Styled::new("ui.dim", format!("from {}", here.display()))
            }
            _ => Styled::default(),
        }
    }

    fn keys(&self) -> &[(&str, &str)] {
        match self.path {
            Some(_) => &[("enter", "open"), ("esc", "back")],
            None => &[("↑↓", "choose"), ("enter", "open"), ("q", "quit")],
        }
    }
}

/// No shell has seen the path, so `~` is still in it.
fn expand(typed: &str) -> PathBuf {
    let in_home = typed.strip_prefix("~/").zip(std::env::home_dir());
    in_home.map_or_else(|| typed.into(), |(rest, home)| home.join(rest))
}

#[cfg(test)]
mod tests {
    use ratatui::Terminal;
    use ratatui::backend::TestBackend;

    use super::*;

    fn screen(start: &mut StartScreen, width: u16, height: u16) -> String {
        let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
        terminal.draw(|frame| start.draw(frame, &Theme::default())).unwrap();
        terminal.backend().to_string()
    }

    fn press(start: &mut StartScreen, code: KeyCode) -> Step<PathBuf> {
        start.handle(&Event::Key(code.into()))
    }

    #[test]
    fn every_sample_is_offered_in_full_at_80_columns() {
        let screen = screen(&mut StartScreen::default(), 80, 24);
        assert!(SAMPLES.iter().all(|it| screen.contains(it.name) && screen.contains(it.summary)));
    }

    #[test]
    fn a_new_world_is_refused_a_full_folder_and_takes_an_empty_one() {
        let (mut start, folder) = (StartScreen::default(), tempfile::tempdir().unwrap());
        std::fs::write(folder.path().join("mine"), "").unwrap();
        for key in [KeyCode::End, KeyCode::Up, KeyCode::Enter] {
            press(&mut start, key);
        }
        start.handle(&Event::Paste(folder.path().display().to_string()));
        assert_eq!(press(&mut start, KeyCode::Enter), Step::Open);
        assert!(screen(&mut start, 80, 24).contains("already holds mine"));
        for (width, height) in
            (1..=20).flat_map(|width| (1..=20).map(move |height| (width, height)))
        {
            screen(&mut start, width, height);
        }
        start.handle(&Event::Paste("/new".into()));
        assert_eq!(press(&mut start, KeyCode::Enter), Step::Picked(folder.path().join("new")));
        assert!(crate::files::read(&folder.path().join("new")).is_ok());
    }
}
