//! A question with a few answers, in a popup.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Position, Rect};
use ratatui::text::{Line, Text};

use crate::studio::picker::{Item, Step, draw_box, draw_items};
use crate::studio::text;
use crate::studio::theme::Theme;

const WIDEST: u16 = 76;

#[derive(Debug)]
pub struct Dialog<T> {
    title: String,
    question: String,
    /// Lines under the question, each with its role in the theme. They give way when space is short.
    details: Vec<(String, &'static str)>,
    answers: Vec<Item<T>>,
    selected: usize,
    /// Where the answers were last drawn.
    rows: Rect,
}

impl<T: Clone> Dialog<T> {
    /// Each answer has a label and says what it will do.
    pub fn new(title: &str, question: String, answers: Vec<(&str, &str, T)>) -> Self {
        let item = |(number, (label, detail, value)): (u8, (&str, &str, T))| Item {
            label: format!("{number} {label}"),
            detail: detail.into(),
            hint: String::new(),
            value,
        };
        let answers = (1..).zip(answers).map(item).collect();
        Self {
            title: title.into(),
            question,
            details: vec![],
            answers,
            selected: 0,
            rows: Rect::ZERO,
        }
    }

    pub fn with_details(self, details: Vec<(String, &'static str)>) -> Self {
        Self { details, ..self }
    }

    pub fn key(&mut self, key: KeyEvent) -> Step<T> {
        let count = self.answers.len();
        match key.code {
            KeyCode::Esc => return Step::Closed,
            KeyCode::Char('c') if key.modifiers == KeyModifiers::CONTROL => return Step::Closed,
            KeyCode::Enter => return self.answer(self.selected),
            KeyCode::Char(digit @ '1'..='9') => return self.answer(digit as usize - '1' as usize),
            KeyCode::Down | KeyCode::Tab => self.selected = (self.selected + 1) % count,
            KeyCode::Up | KeyCode::BackTab => self.selected = (self.selected + count - 1) % count,
            _ => {}
        }
        Step::Open
    }

    pub fn mouse(&self, mouse: MouseEvent) -> Step<T> {
        let is_click = mouse.kind == MouseEventKind::Down(MouseButton::Left);
        if is_click && self.rows.contains(Position::new(mouse.column, mouse.row)) {
            return self.answer(usize::from(mouse.row - self.rows.y));
        }
        Step::Open
    }

    fn answer(&self, index: usize) -> Step<T> {
        self.answers.get(index).map_or(Step::Open, |item| Step::Picked(item.value.clone()))
    }

    pub fn draw(&mut self, frame: &mut Frame, screen: Rect, theme: &Theme) {
        let width = screen.width.min(WIDEST);
        let columns = usize::from(width).saturating_sub(4);
        let rows = text::wrap(&self.question, columns).into_iter();
        let mut lines: Vec<Line> =
            rows.map(|row| text::one_line(&self.question[row]).into()).collect();
        lines.extend((!self.details.is_empty()).then(Line::default));
        let detail = |(line, role): &(String, &str)| {
            Line::styled(text::truncate(line, columns), theme.style(role))
        };
        lines.extend(self.details.iter().map(detail));

        let height = (lines.len() + self.answers.len() + 3).min(screen.height.into()) as u16;
        let (x, y) = ((screen.width - width) / 2, (screen.height - height) / 2);
        let area = Rect::new(screen.x + x, screen.y + y, width, height);
        let inside = draw_box(frame, area, &self.title, "enter chooses · esc cancels", theme);
        let parts = [Constraint::Fill(1), Constraint::Length(self.answers.len() as u16)];
        let [body, rows] = Layout::vertical(parts).areas(inside);
        frame.render_widget(Text::from(lines), body);
        self.rows = rows;
        let answers: Vec<_> = self.answers.iter().collect();
        draw_items(frame, rows, &answers, Some(self.selected), "", theme);
    }
}
