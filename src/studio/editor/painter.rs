//! Draws one line: its gutter, and its text with highlighting, problems, matches and selection.

use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Modifier, Style};
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;

use super::document::Document;
use super::layout::Row;
use super::marks::{Marks, Stop};
use super::problems::{Problem, Problems};
use super::search::Search;
use super::text::Pos;
use crate::language::{Class, Token};
use crate::source::{Location, Severity};
use crate::studio::text::glyphs;
use crate::studio::theme::Theme;

/// All that decides how one line looks.
pub struct LinePainter<'a> {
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
    pub fn new(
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

    pub fn draw(&self, buffer: &mut Buffer, strip: Rect, gutter: u16, row: &Row, is_current: bool) {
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

pub fn severity_look(severity: Severity) -> (&'static str, &'static str) {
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
