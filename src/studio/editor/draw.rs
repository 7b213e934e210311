//! Draws the rows that show: the gutter, the highlighted text, and a note about the cursor's line.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Instant;

use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::{Modifier, Style};
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;

use super::Editor;
use super::document::Document;
use super::layout::{CHUNK, Row};
use super::problems::{Problem, Problems};
use super::search::Search;
use super::text::Pos;
use crate::language::{Class, Token, hint};
use crate::source::{Location, Severity};
use crate::studio::text::{self, glyphs};
use crate::studio::theme::Theme;

/// What the story and its tests say about lines. All are lines of the saved files.
#[derive(Default)]
pub struct Marks<'a> {
    pub breakpoints: Vec<Location>,
    /// Where the story stands. Of two on one line, the first shows.
    pub stops: Vec<(Location, Stop)>,
    /// As [`crate::host::View::coverage`].
    pub coverage: Option<&'a BTreeMap<String, Vec<(u32, bool)>>>,
}

impl Marks<'_> {
    fn is_covered(&self, file: &str, line: u32) -> Option<bool> {
        let lines = self.coverage?.get(file)?;
        lines.binary_search_by_key(&line, |&(line, _)| line).ok().map(|found| lines[found].1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The block or Lua line that runs next.
    Paused,
    Waiting,
    /// The place of a frame further out.
    Frame,
    Fault,
}

impl Stop {
    /// Its sign, the sign's role, and the role of its line.
    fn look(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Paused => ("▶", "debug.current.marker", "debug.current"),
            Self::Waiting => ("▷", "debug.frame.marker", ""),
            Self::Frame => ("▷", "debug.frame.marker", "debug.frame"),
            Self::Fault => ("▶", "diagnostic.error", "debug.fault"),
        }
    }
}

/// What was last drawn, for the mouse and the popups.
#[derive(Debug, Default)]
pub struct Screen {
    pub pane: Rect,
    pub text: Rect,
    pub rows: Vec<Row>,
    pub cursor: Option<Position>,
    pub last_click: Option<(Instant, Pos)>,
    pub is_dragging: bool,
}

impl Editor {
    /// Draws inside the pane's border. [`Self::draw_popups`] follows, after every other pane.
    pub fn draw(
        &mut self,
        frame: &mut Frame,
        area: Rect,
        theme: &Theme,
        marks: &Marks,
        has_focus: bool,
    ) {
        let area = area.intersection(frame.area());
        let note = self.note(area, theme);
        let prompt_rows = u16::from(self.popup.as_ref().is_some_and(|popup| popup.is_prompt()));
        let (screen, problems) = (&mut self.screen, &self.problems);
        (screen.pane, screen.cursor) = (area, None);
        let Some(document) = self.documents.get_mut(self.current).filter(|_| !area.is_empty())
        else {
            let notice = "There are no files yet. Type :source.new_file to start one.";
            frame.render_widget(Span::styled(notice, theme.style("ui.dim")), area);
            return screen.rows.clear();
        };
        let digits = document.text.lines().len().max(100).ilog10() as u16 + 1;
        let gutter = Some(digits + 3).filter(|gutter| area.width > gutter + 8).unwrap_or(0);
        let height = area.height.saturating_sub(prompt_rows.max(note.len() as u16));
        screen.text = Rect::new(area.x + gutter, area.y, area.width - gutter, height);
        let (cursor, width) = (document.cursor, screen.text.width.into());
        screen.rows = document.viewport.show(&document.text, cursor, width, height.into());

        let mut y = area.y;
        for rows in screen.rows.chunk_by(|a, b| a.line == b.line) {
            let line = rows[0].line;
            let tokens = document.lex_to(document.text.line_end(line)).tokens;
            let search = self.search.as_ref();
            let painter = LinePainter::new(document, line, tokens, problems, search, marks, theme);
            for row in rows {
                let strip = Rect { y, height: 1, ..area };
                let is_current = has_focus && line == cursor.row;
                painter.draw(frame.buffer_mut(), strip, gutter, row, is_current);
                if row.holds(cursor) {
                    let column = row.column_of(&document.text, cursor).min(width - 1) as u16;
                    screen.cursor = Some(Position::new(screen.text.x + column, y));
                }
                y += 1;
            }
        }
        let below = Rect { y: area.y + height, height: area.height - height, ..area };
        frame.buffer_mut().set_style(below, theme.style("ui.bar"));
        if prompt_rows == 0 {
            frame.render_widget(ratatui::text::Text::from(note), below);
        }
        match screen.cursor.filter(|_| has_focus && self.popup.is_none()) {
            Some(at) if self.is_editing => frame.set_cursor_position(at),
            Some(at) => drop(frame.buffer_mut()[at].set_style(theme.style("editor.cursor"))),
            None => {}
        }
    }

    /// The problem on the cursor's line, or else how the block that is being typed is written.
    fn note(&mut self, area: Rect, theme: &Theme) -> Vec<Line<'static>> {
        let most_rows = usize::from(area.height / 4).min(3);
        let Some(document) = self.documents.get_mut(self.current).filter(|_| most_rows > 0) else {
            return Vec::new();
        };
        let columns = usize::from(area.width);
        // A word that is being completed is not wrong yet.
        let problems = self.problems.on_row(document, document.cursor.row);
        if let Some(problem) = problems.first().filter(|_| self.completion.is_none()) {
            let (sign, role) = severity_look(problem.severity);
            let message = format!("{sign} {}", problem.message);
            let rows = text::wrap(&message, columns).into_iter().take(most_rows);
            let to_line = |(index, row): (usize, Range<usize>)| {
                let end = if index + 1 == most_rows { message.len() } else { row.end };
                Line::styled(
                    text::truncate(message[row.start..end].trim_end(), columns),
                    theme.style(role),
                )
            };
            return rows.enumerate().map(to_line).collect();
        }
        if !self.is_editing {
            return Vec::new();
        }
        let lexed = document.lex_to(document.cursor);
        let is_lexed = document.cursor.byte <= CHUNK;
        let hint = is_lexed.then(|| hint(&lexed, document.before_cursor())).flatten();
        vec![Line::styled(
            text::truncate(&hint.unwrap_or_default(), columns),
            theme.style("ui.dim"),
        )]
    }
}

/// All that decides how one line looks.
struct LinePainter<'a> {
    document: &'a Document,
    tokens: Vec<Token>,
    problems: &'a [Problem],
    search: Option<&'a Search>,
    has_breakpoint: bool,
    stop: Option<Stop>,
    is_covered: Option<bool>,
    theme: &'a Theme,
}

impl<'a> LinePainter<'a> {
    fn new(
        document: &'a Document,
        row: usize,
        tokens: Vec<Token>,
        problems: &'a Problems,
        search: Option<&'a Search>,
        marks: &Marks,
        theme: &'a Theme,
    ) -> Self {
        let saved = document.saved_line(row);
        let is_here = |place: &Location| Some(place.line) == saved && place.file == document.path();
        Self {
            document,
            tokens,
            problems: problems.on_row(document, row),
            search,
            has_breakpoint: marks.breakpoints.iter().any(is_here),
            stop: marks.stops.iter().find(|(place, _)| is_here(place)).map(|&(_, stop)| stop),
            is_covered: saved.and_then(|line| marks.is_covered(document.path(), line)),
            theme,
        }
    }

    fn draw(&self, buffer: &mut Buffer, strip: Rect, gutter: u16, row: &Row, is_current: bool) {
        if is_current {
            buffer.set_style(strip, self.theme.style("editor.current_line"));
        }
        if let Some(stop) = self.stop {
            buffer.set_style(strip, self.theme.style(stop.look().2));
        }
        if gutter > 0 && row.bytes.start == 0 {
            self.gutter(row.line, usize::from(gutter) - 3, is_current).render(strip, buffer);
        }
        self.draw_text(
            buffer,
            Rect { x: strip.x + gutter, width: strip.width - gutter, ..strip },
            row,
        );
    }

    fn gutter(&self, row: usize, digits: usize, is_current: bool) -> Line<'static> {
        let breakpoint = self.has_breakpoint.then_some(("●", "debug.breakpoint"));
        let stop = self.stop.map(Stop::look).map(|(sign, role, _)| (sign, role));
        let problem = self.problems.first().map(|problem| severity_look(problem.severity));
        let coverage = self.is_covered.map(|ran| match ran {
            true => ("▏", "coverage.hit"),
            false => ("╎", "coverage.miss"),
        });
        let sign = |look: Option<(&'static str, &str)>| {
            look.map_or(Span::raw(" "), |(sign, role)| Span::styled(sign, self.theme.style(role)))
        };
        let role = if is_current { "editor.line_number.current" } else { "editor.line_number" };
        let number = Span::styled(format!("{:>digits$}", row + 1), self.theme.style(role));
        Line::from(vec![sign(breakpoint), sign(stop.or(problem)), number, sign(coverage)])
    }

    fn draw_text(&self, buffer: &mut Buffer, area: Rect, row: &Row) {
        let line = self.document.text.line(row.line);
        let matches = self.search.map_or(Vec::new(), |search| search.near(line, &row.bytes));
        let mut x = usize::from(area.x) + row.indent;
        let line_end = row.ends_line.then_some((line.len(), " ".into(), 1));
        let shown = glyphs(&line[row.bytes.clone()]);
        let shown =
            shown.map(|glyph| (row.bytes.start + glyph.bytes.start, glyph.text, glyph.width));
        for (byte, symbol, width) in shown.chain(line_end) {
            if x + width > usize::from(area.right()) {
                break;
            }
            let style = self.style_at(Pos::new(row.line, byte), &matches);
            buffer.set_stringn(x as u16, area.y, symbol, width, style);
            x += width;
        }
    }

    fn style_at(&self, pos: Pos, matches: &[Range<usize>]) -> Style {
        let next = self.tokens.partition_point(|token| token.bytes.end <= pos.byte);
        let token = self.tokens.get(next).filter(|token| token.bytes.contains(&pos.byte));
        let mut style = self.theme.style(token.map_or("ui.text", |token| role_of(token.class)));
        if let Some(problem) = self.problems.iter().find(|it| it.bytes.contains(&pos.byte)) {
            let colour = self.theme.style(severity_look(problem.severity).1);
            style = style.patch(colour).add_modifier(Modifier::UNDERLINED);
        }
        if self.document.selection().is_some_and(|selection| selection.contains(&pos)) {
            style.patch(self.theme.style("editor.selection"))
        } else if matches.iter().any(|found| found.contains(&pos.byte)) {
            style.patch(self.theme.style("editor.match"))
        } else {
            style
        }
    }
}

fn severity_look(severity: Severity) -> (&'static str, &'static str) {
    match severity {
        Severity::Error => ("✗", "diagnostic.error"),
        Severity::Warning => ("▲", "diagnostic.warning"),
    }
}

fn role_of(class: Class) -> &'static str {
    match class {
        Class::Key => "syntax.key",
        Class::String => "syntax.string",
        Class::Prose => "syntax.prose",
        Class::Number => "syntax.number",
        Class::Constant => "syntax.constant",
        Class::Keyword => "syntax.keyword",
        Class::Block => "syntax.block",
        Class::Function => "syntax.function",
        Class::Variable => "syntax.variable",
        Class::Operator => "syntax.operator",
        Class::Comment => "syntax.comment",
        Class::Punctuation => "syntax.punctuation",
        Class::Interpolation => "syntax.interpolation",
    }
}
