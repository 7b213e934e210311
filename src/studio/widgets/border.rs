//! Borders, with the tabs and scrollbars that sit on them.

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::widgets::{Block, BorderType, Widget};

use super::Styled;
use crate::studio::theme::Theme;

/// Returns the inside.
pub fn draw_border(buffer: &mut Buffer, area: Rect, theme: &Theme, role: &str) -> Rect {
    let block = Block::bordered().border_type(BorderType::Rounded).border_style(theme.style(role));
    block.render(area, buffer);
    area.inner(Margin::new(1, 1))
}

pub struct Tab {
    pub full: Styled,
    /// For when the full titles do not fit.
    pub short: Styled,
    pub is_active: bool,
}

/// Draws tabs along a top border, and returns where each went.
pub fn draw_tabs(buffer: &mut Buffer, area: Rect, theme: &Theme, tabs: &[Tab]) -> Vec<Rect> {
    let mut rest = Rect { height: area.height.min(1), ..area.inner(Margin::new(1, 0)) };
    let mut titles: Vec<&Styled> = tabs.iter().map(|tab| &tab.full).collect();
    for (index, tab) in tabs.iter().enumerate().rev().filter(|(_, tab)| !tab.is_active) {
        if titles.iter().map(|title| usize::from(title.width())).sum::<usize>() > rest.width.into()
        {
            titles[index] = &tab.short;
        }
    }
    let place = |title: &&Styled| {
        let start = rest;
        rest = title.draw(buffer, start, theme);
        Rect { width: start.width - rest.width, ..start }
    };
    titles.iter().map(place).collect()
}

/// Marks on the right border of `inside` which of `total` items are on show.
pub fn draw_scrollbar(
    buffer: &mut Buffer,
    inside: Rect,
    theme: &Theme,
    shown: std::ops::Range<usize>,
    total: usize,
) {
    let height = usize::from(inside.height);
    if shown.len() >= total || height == 0 {
        return;
    }
    let length = (height * shown.len() / total).max(1);
    let start = (height - length) * shown.start / (total - shown.len());
    for row in inside.rows().skip(start).take(length) {
        if let Some(cell) = buffer.cell_mut((row.right(), row.y)) {
            cell.set_symbol("┃").set_style(theme.style("ui.dim"));
        }
    }
}
