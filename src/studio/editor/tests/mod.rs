//! Drives the editor with keys, on a world in a temporary folder.

mod editing;
mod keeping;
mod language;
mod screens;

use std::fs;
use std::path::PathBuf;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers, MouseEvent, MouseEventKind};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use tempfile::TempDir;

use super::*;
use crate::studio::key::Key;
use crate::studio::theme::Theme;

struct Fixture {
    editor: Editor,
    folder: TempDir,
}

impl Fixture {
    /// Starts editing at the top of the first file.
    fn new(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut fixture = Self { editor: Editor::new(EditorOptions::default()), folder };
        files.iter().for_each(|(path, text)| fixture.write(path, text));
        fixture.reopen();
        fixture.editor.open(files[0].0);
        fixture.press("e");
        fixture
    }

    /// One file, with the cursor at its `|`.
    fn at(path: &str, marked: &str) -> Self {
        let mut fixture = Self::new(&[(path, &marked.replace('|', ""))]);
        let cursor = text::Pos::default().after(marked.split('|').next().unwrap());
        fixture.editor.with_document(|document| document.jump(cursor));
        fixture
    }

    fn options(&self) -> EditorOptions {
        let state_folder = Some(self.folder.path().join("state"));
        EditorOptions { root: Some(self.path("")), state_folder, fresh: false }
    }

    /// Starts another editor. The old one is given no chance to tidy up, as if it were killed.
    fn reopen(&mut self) {
        let stored = fs::read_dir(self.folder.path().join("state/unsaved")).into_iter().flatten();
        let paths = stored.map(|entry| entry.unwrap().path());
        let at_the_kill: Vec<_> = paths.map(|path| (fs::read(&path).unwrap(), path)).collect();
        self.editor.documents.clear();
        self.editor = Editor::new(EditorOptions::default());
        let locks = at_the_kill.iter().filter(|(_, path)| !path.exists());
        locks.for_each(|(bytes, path)| fs::write(path, bytes).unwrap());
        self.editor = Editor::new(self.options());
        self.reload();
    }

    fn reload(&mut self) {
        self.editor
            .set_world(&crate::files::read(&self.path("")).unwrap().sources, &Default::default());
    }

    fn path(&self, file: &str) -> PathBuf {
        self.folder.path().join("world").join(file)
    }

    fn write(&self, file: &str, text: &str) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), text).unwrap();
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    /// Characters stand for themselves, and `«ctrl-s»` for a key as the config spells it.
    fn press(&mut self, keys: &str) -> &mut Self {
        for (index, piece) in keys.split(['«', '»']).enumerate() {
            match index % 2 {
                0 => piece.chars().for_each(|typed| self.key(KeyCode::Char(typed).into())),
                _ => piece.split(' ').for_each(|key| self.key(key.parse::<Key>().unwrap().into())),
            }
        }
        self
    }

    fn key(&mut self, event: KeyEvent) {
        if self.editor.intercept(event) {
            return;
        }
        let is_bound = |info: &&super::actions::ActionInfo| {
            let keys = if self.editor.is_editing() { info.editing } else { info.viewing };
            keys.iter().any(|key| key.parse() == Ok(Key::from(event)))
        };
        match ACTIONS.iter().find(is_bound) {
            Some(info) => self.editor.perform(info.action),
            None => self.editor.type_key(event),
        }
    }

    fn mouse(&mut self, kind: MouseEventKind, column: u16, row: u16) {
        self.editor.mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE });
    }

    /// Puts the cursor at the first place where some text starts.
    fn go_to(&mut self, wanted: &str) -> &mut Self {
        let content = self.text();
        let cursor = text::Pos::default().after(&content[..content.find(wanted).unwrap()]);
        self.editor.with_document(|document| document.jump(cursor));
        self
    }

    fn text(&self) -> String {
        self.editor.document().unwrap().text.content()
    }

    /// The text, with `|` at the cursor.
    fn marked(&self) -> String {
        let Document { text, cursor, .. } = self.editor.document().unwrap();
        format!("{}|{}", text.slice(text::Pos::default()..*cursor), text.slice(*cursor..text.end()))
    }

    fn line(&self) -> String {
        let document = self.editor.document().unwrap();
        format!("{}|{}", document.before_cursor().trim_start(), document.after_cursor())
    }

    fn last_message(&mut self) -> String {
        let message = self.editor.take_outcomes().into_iter().rev().find_map(|it| match it {
            Outcome::Message(message) | Outcome::Error(message) => Some(message),
            _ => None,
        });
        message.unwrap_or_default()
    }

    fn draw(&mut self, width: u16, height: u16, marks: &Marks) -> Terminal<TestBackend> {
        let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
        let theme = Theme::default();
        let draw = |frame: &mut ratatui::Frame| {
            self.editor.draw(frame, frame.area(), &theme, marks, true);
            self.editor.draw_popups(frame, frame.area(), &theme);
        };
        terminal.draw(draw).unwrap();
        terminal
    }

    fn screen(&mut self, width: u16, height: u16) -> String {
        self.draw(width, height, &Marks::default()).backend().to_string()
    }
}

const WORLD: &str = r#"{
  "player": {"start_room": "shed", "start_action": "begin"},
  "variables": {"gold": 3},
  "rooms": [{"id": "shed", "long_desc": "A lamp hangs in the shed.", "items": ["lamp"]}],
  "items": [{"id": "lamp", "oil": 2, "portable": true}],
  "actions": [
    {"id": "begin", "sequence": [
      "say 'The lamp has {lamp.oil} drops of oil.'",
      "lua 'wick.lua' 'trim' gold",
      "give lamp"
    ]}
  ]
}
"#;

const WICK: &str =
    "-- Looks after the wick.\nfunction trim(gold)\n  story.items.lamp.oil = gold\nend\n";
