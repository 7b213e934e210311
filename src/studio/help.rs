//! Every key and command, narrowed as the author types.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers, MouseEvent, MouseEventKind};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Margin, Position, Rect};

use super::commands::Command;
use super::keymap::{Binding, Keymap};
use super::layout::centred;
use super::picker::{Field, Step, draw_box};
use super::text;
use super::theme::Theme;
use super::widgets::{List, Row, Styled};
use crate::debug::COMMANDS;

const GRAMMAR: [(&str, &str); 4] = [
    ("go north", "Play a command, an option's number or label, or a prompt's answer"),
    ("!storm 3", "Inject an event with its arguments"),
    (":print gold", "Run a command by the name that is shown after its description"),
    ("\\!really", "Play text that starts with !, : or \\"),
];
const KEYS_WIDTH: usize = 18;

pub struct Help {
    sections: Vec<(&'static str, Vec<Row>)>,
    query: Field,
    list: List,
    area: Rect,
}

impl Help {
    pub fn new(keymap: &Keymap) -> Self {
        let grammar = GRAMMAR.map(|(line, meaning)| {
            Row::wrapping(keys_column(line), Styled::new("ui.text", meaning))
        });
        let keys =
            keymap.sections().map(|it| (it[0].entry.section, it.iter().map(binding_row).collect()));
        let sections = std::iter::once(("What to type", grammar.into())).chain(keys).collect();
        Self { sections, query: Field::default(), list: List::default(), area: Rect::ZERO }
    }

    pub fn key(&mut self, key: KeyEvent) -> Step<()> {
        let page = self.area.height.saturating_sub(4).max(1) as isize;
        match (key.code, key.modifiers == KeyModifiers::CONTROL) {
            (KeyCode::Esc | KeyCode::Enter | KeyCode::F(1), _) | (KeyCode::Char('c'), true) => {
                return Step::Closed;
            }
            (KeyCode::Up, _) => self.list.scroll(-1),
            (KeyCode::Down, _) => self.list.scroll(1),
            (KeyCode::PageUp, _) => self.list.scroll(-page),
            (KeyCode::PageDown, _) => self.list.scroll(page),
            _ => self.edit().key(key),
        }
        Step::Open
    }

    pub fn edit(&mut self) -> &mut Field {
        self.list.select(0);
        &mut self.query
    }

    pub fn mouse(&mut self, mouse: MouseEvent) -> Step<()> {
        match mouse.kind {
            MouseEventKind::ScrollUp => self.list.scroll(-3),
            MouseEventKind::ScrollDown => self.list.scroll(3),
            MouseEventKind::Down(_)
                if !self.area.contains(Position::new(mouse.column, mouse.row)) =>
            {
                return Step::Closed;
            }
            _ => {}
        }
        Step::Open
    }

    pub fn draw(&mut self, frame: &mut Frame, screen: Rect, theme: &Theme) {
        self.area = centred(screen, 112, screen.height.saturating_sub(2).max(5));
        let inside =
            draw_box(frame, self.area, "Help", "type to search · ↑↓ scroll · esc closes", theme);
        let [top, _] = Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]).areas(inside);
        let query = Styled::new("ui.accent", "> ").draw(frame.buffer_mut(), top, theme);
        self.query.draw(frame, query, theme.style("ui.text"), theme.style("editor.selection"));
        let [_, body] = Layout::vertical([Constraint::Length(1), Constraint::Fill(1)])
            .areas(self.area.inner(Margin::new(1, 1)));
        let rows = self.rows();
        self.list
            .draw(frame.buffer_mut(), body, theme, None, rows.len(), |index| rows[index].clone());
    }

    /// The rows that hold every word of the query, under their headings.
    fn rows(&self) -> Vec<Row> {
        let query = self.query.text().to_lowercase();
        let plain = |role, text: &str| Row::new(Styled::default(), Styled::new(role, text));
        let mut rows = Vec::new();
        for (heading, members) in &self.sections {
            let is_match = |row: &&Row| {
                let text =
                    format!("{heading} {} {}", row.lead.text(), row.body.text()).to_lowercase();
                query.split_whitespace().all(|word| text.contains(word))
            };
            let mut matches = members.iter().filter(is_match).cloned().peekable();
            if matches.peek().is_some() {
                rows.extend((!rows.is_empty()).then(Row::default));
                rows.extend(std::iter::once(plain("ui.heading", heading)).chain(matches));
            }
        }
        rows.extend(rows.is_empty().then(|| plain("ui.dim", "Nothing matches")));
        rows
    }
}

fn binding_row(binding: &Binding) -> Row {
    let entry = &binding.entry;
    let info = COMMANDS.iter().find(|info| entry.command == Command::Debug(info.verb));
    let typed = format!("  :{} {}", entry.name, info.map_or("", |info| info.usage));
    let body = Styled::new("ui.text", entry.summary).with("ui.dim", typed);
    Row::wrapping(keys_column(&binding.spelt_keys().join(" ")), body)
}

fn keys_column(keys: &str) -> Styled {
    let padding = " ".repeat(KEYS_WIDTH.saturating_sub(text::width(keys)).max(1));
    Styled::new("ui.key", keys).with("ui.text", padding)
}
