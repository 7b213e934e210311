//! Text in theme roles. All that the panes draw goes through it, so nothing reaches the terminal raw.

use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::studio::text;
use crate::studio::theme::Theme;

/// A piece is cut here, so that one enormous string cannot slow every frame.
const LONGEST_PIECE: usize = 16 << 10;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Styled {
    text: String,
    /// Where each piece ends, and its role.
    pieces: Vec<(usize, &'static str)>,
}

impl Styled {
    pub fn new(role: &'static str, text: impl AsRef<str>) -> Self {
        Self::default().with(role, text)
    }

    #[must_use]
    pub fn with(mut self, role: &'static str, text: impl AsRef<str>) -> Self {
        self.push(role, text);
        self
    }

    pub fn push(&mut self, role: &'static str, text: impl AsRef<str>) {
        let text = text.as_ref();
        self.text.push_str(&text[..text.floor_char_boundary(LONGEST_PIECE)]);
        self.text.extend((text.len() > LONGEST_PIECE).then_some('…'));
        self.pieces.push((self.text.len(), role));
    }

    pub fn append(&mut self, other: &Self) {
        other.parts().for_each(|(range, role)| self.push(role, &other.text[range]));
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn width(&self) -> u16 {
        text::width(&self.text).try_into().unwrap_or(u16::MAX)
    }

    pub fn wrap(&self, columns: u16) -> Vec<Self> {
        let row =
            |row: Range<usize>| self.slice(row.start..row.start + self.text[row].trim_end().len());
        text::wrap(&self.text, columns.into()).into_iter().map(row).collect()
    }

    /// Draws on the area's first row, ending in `…` if it does not fit. Returns what is left of it.
    pub fn draw(&self, buffer: &mut Buffer, area: Rect, theme: &Theme) -> Rect {
        let area = area.intersection(buffer.area);
        if area.is_empty() {
            return Rect { width: 0, ..area };
        }
        let (mut x, mut space) = (area.x, usize::from(area.width));
        let is_cut = self.width() > area.width;
        for (range, role) in self.parts() {
            // The extra character makes a piece that only just fits give way to the ellipsis.
            let piece = &self.text[range];
            let is_last = is_cut && text::width(piece) >= space;
            let piece = if is_last {
                text::truncate(&format!("{piece} "), space)
            } else {
                text::one_line(piece)
            };
            x = buffer.set_stringn(x, area.y, piece, space, theme.style(role)).0;
            space = usize::from(area.right() - x);
            if is_last {
                break;
            }
        }
        Rect { x, width: area.right() - x, ..area }
    }

    /// Draws at the right of the area's first row. Returns what is left of it.
    pub fn draw_right(&self, buffer: &mut Buffer, area: Rect, theme: &Theme) -> Rect {
        let width = self.width().min(area.width);
        self.draw(buffer, Rect { x: area.right() - width, width, ..area }, theme);
        Rect { width: area.width - width, ..area }
    }

    pub fn draw_wrapped(&self, buffer: &mut Buffer, area: Rect, theme: &Theme) {
        for (line, row) in self.wrap(area.width).iter().zip(area.rows()) {
            line.draw(buffer, row, theme);
        }
    }

    fn parts(&self) -> impl Iterator<Item = (Range<usize>, &'static str)> {
        self.pieces
            .iter()
            .scan(0, |start, &(end, role)| Some((std::mem::replace(start, end)..end, role)))
    }

    fn slice(&self, wanted: Range<usize>) -> Self {
        self.parts().fold(Self::default(), |slice, (range, role)| {
            let shared = range.start.max(wanted.start)..range.end.min(wanted.end);
            if shared.is_empty() { slice } else { slice.with(role, &self.text[shared]) }
        })
    }
}
