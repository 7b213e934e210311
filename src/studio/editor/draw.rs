//! Draws the rows that show: the gutter, the highlighted text, and a note about the cursor's line.

use std::ops::Range;

use ratatui::Frame;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::Editor;
use super::layout::CHUNK;
use super::marks::Marks;
use super::painter::{LinePainter, severity_look};
use crate::language::hint;
use crate::studio::text;
use crate::studio::theme::Theme;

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
        let most_rows = usize::from(area.height / 3).min(4);
        let Some(document) = self.documents.get_mut(self.current).filter(|_| most_rows > 0) else {
            return Vec::new();
        };
        let columns = usize::from(area.width);
        // A word that is being completed is not wrong yet.
        let problems = self.problems.on_row(document, document.cursor.row);
        if let Some(problem) = problems.first().filter(|_| self.completion.is_none()) {
            let (sign, role) = severity_look(problem.severity);
            let advice = match (&problem.hint, problem.fix.as_ref().and(self.fix_keys.as_ref())) {
                (hint, Some(keys)) => {
                    let key = keys[usize::from(self.is_editing)].as_str();
                    Some(format!(
                        "{} · {key} fixes it",
                        hint.as_deref().unwrap_or("this can be fixed")
                    ))
                }
                (hint, None) => hint.clone(),
            };
            let advice = advice.map_or(Vec::new(), |advice| {
                wrapped(&format!("→ {advice}"), columns, most_rows / 2, theme.style("ui.text"))
            });
            let message = format!("{sign} {}", problem.message);
            let rows = wrapped(&message, columns, most_rows - advice.len(), theme.style(role));
            return [rows, advice].concat();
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

/// The last row ends in `…` if there are too few.
fn wrapped(text: &str, columns: usize, most_rows: usize, style: Style) -> Vec<Line<'static>> {
    let to_line = |(index, row): (usize, Range<usize>)| {
        let end = if index + 1 == most_rows { text.len() } else { row.end };
        Line::styled(text::truncate(text[row.start..end].trim_end(), columns), style)
    };
    text::wrap(text, columns).into_iter().take(most_rows).enumerate().map(to_line).collect()
}
