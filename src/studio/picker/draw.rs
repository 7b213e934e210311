//! Draws a picker, and the box and rows that other popups share with it.

use nucleo_matcher::pattern::AtomKind;
use nucleo_matcher::{Matcher, Utf32Str};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Modifier, Style};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Clear, Padding, Widget};

use super::{Item, Picker, pattern};
use crate::studio::text;
use crate::studio::theme::Theme;

const WIDEST: u16 = 100;
const MOST_ROWS: usize = 20;

impl<T: Clone> Picker<T> {
    /// Draws the popup over the middle of `screen`.
    pub fn draw(&mut self, frame: &mut Frame, screen: Rect, theme: &Theme) {
        let width = screen.width.saturating_sub(4).clamp(20, WIDEST).min(screen.width);
        let height = (self.items.len().clamp(1, MOST_ROWS) as u16 + 3).min(screen.height);
        let (x, y) = ((screen.width - width) / 2, (screen.height - height) / 3);
        self.area = Rect::new(screen.x + x, screen.y + y, width, height);
        let count = format!("{}/{}", self.matches.len(), self.items.len());
        let inside = draw_box(frame, self.area, &self.title, &count, theme);

        let [top, rows] =
            Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]).areas(inside);
        let [prompt, query] =
            Layout::horizontal([Constraint::Length(2), Constraint::Fill(1)]).areas(top);
        frame.render_widget(Span::styled(">", theme.style("ui.accent")), prompt);
        self.query.draw(frame, query, theme.style("ui.text"), theme.style("editor.selection"));
        self.rows = rows;
        self.draw_rows(frame, theme);
    }

    fn draw_rows(&mut self, frame: &mut Frame, theme: &Theme) {
        if self.matches.is_empty() {
            let notice = Span::styled("  Nothing matches", theme.style("ui.dim"));
            return frame.render_widget(notice, self.rows);
        }
        let height = usize::from(self.rows.height).max(1);
        let earliest = (self.selected + 1).saturating_sub(height);
        self.first_shown = self.first_shown.clamp(earliest, self.selected);
        let shown = self.matches.iter().skip(self.first_shown).take(height);
        let shown: Vec<_> = shown.map(|&index| &self.items[index]).collect();
        let selected = Some(self.selected - self.first_shown);
        draw_items(frame, self.rows, &shown, selected, self.query(), theme);
    }
}

/// Clears `area`, frames it as a popup, and gives the room inside.
pub fn draw_box(frame: &mut Frame, area: Rect, title: &str, footer: &str, theme: &Theme) -> Rect {
    let area = area.intersection(frame.area());
    let caption = |words: &str, role| {
        let words = text::truncate(words, usize::from(area.width).saturating_sub(4));
        let padded = if words.is_empty() { words } else { format!(" {words} ") };
        Line::styled(padded, theme.style(role))
    };
    let block = Block::bordered()
        .border_type(BorderType::Rounded)
        .border_style(theme.style("ui.border.focused"))
        .style(theme.style("ui.text").patch(theme.style("ui.popup")))
        .padding(Padding::horizontal(1))
        .title(caption(title, "ui.title"))
        .title_bottom(caption(footer, "ui.dim").right_aligned());
    let inside = block.inner(area).intersection(area);
    // A wide character that starts just left of the popup would cover its border.
    for y in (area.top()..area.bottom()).filter(|_| area.x > 0) {
        let neighbour = frame.buffer_mut().cell_mut((area.x - 1, y));
        if let Some(cell) = neighbour.filter(|cell| text::width(cell.symbol()) > 1) {
            cell.set_symbol(" ");
        }
    }
    frame.render_widget(Clear, area);
    frame.render_widget(block, area);
    inside
}

/// Draws one item a row, in columns, and stresses the letters that `query` matches.
pub fn draw_items<T>(
    frame: &mut Frame,
    area: Rect,
    items: &[&Item<T>],
    selected: Option<usize>,
    query: &str,
    theme: &Theme,
) {
    let room = usize::from(area.width).saturating_sub(2);
    let widest = |part: fn(&Item<T>) -> &str, most: usize| {
        let widths = items.iter().map(|item| text::width(&text::truncate(part(item), most)));
        widths.max().unwrap_or(0)
    };
    let hint_width = widest(|item| &item.hint, room / 3);
    let room = room.saturating_sub(hint_width + usize::from(hint_width > 0));
    let detail_width = widest(|item| &item.detail, room * 2 / 5);
    let kept = if detail_width > 0 { (detail_width + 2).min(room * 2 / 5) } else { 0 };
    let label_width = widest(|item| &item.label, room - kept);
    let mut matcher = Matcher::default();

    for (index, (item, row)) in items.iter().zip(area.rows()).enumerate() {
        let is_selected = selected == Some(index);
        let label = text::truncate(&item.label, label_width);
        let gap = " ".repeat(label_width.saturating_sub(text::width(&label)) + 2);
        let detail = text::truncate(&item.detail, room.saturating_sub(label_width + 2));
        let marker = Span::styled(if is_selected { "▸ " } else { "  " }, theme.style("ui.accent"));
        let mut line = Line::from(marker);
        line.extend(stressed(&label, query, &mut matcher, theme));
        line.push_span(Span::styled(gap + &detail, theme.style("ui.dim")));
        line.render(row, frame.buffer_mut());
        let hint = Span::styled(text::truncate(&item.hint, hint_width), theme.style("ui.accent"));
        hint.into_right_aligned_line().render(row, frame.buffer_mut());
        if is_selected {
            frame.buffer_mut().set_style(row, theme.style("ui.selected"));
        }
    }
}

fn stressed(label: &str, query: &str, matcher: &mut Matcher, theme: &Theme) -> Vec<Span<'static>> {
    let (mut scratch, mut hits) = (Vec::new(), Vec::new());
    pattern(query, AtomKind::Fuzzy).indices(Utf32Str::new(label, &mut scratch), matcher, &mut hits);
    let style = |index| match hits.contains(&index) {
        true => theme.style("ui.accent").add_modifier(Modifier::BOLD),
        false => Style::new(),
    };
    let glyphs = (0..).zip(text::glyphs(label));
    glyphs.map(|(index, glyph)| Span::styled(glyph.text.into_owned(), style(index))).collect()
}
