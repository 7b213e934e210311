//! A scrolling list that asks only for the rows on screen.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};

use super::{Styled, draw_scrollbar};
use crate::studio::theme::Theme;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    Up,
    Down,
    Left,
    Right,
    PageUp,
    PageDown,
    First,
    Last,
}

impl Motion {
    /// How many rows it goes down, on a page of this height.
    pub fn rows(self, page: u16) -> isize {
        let page = page.saturating_sub(1).max(1) as isize;
        match self {
            Self::Up => -1,
            Self::Down => 1,
            Self::Left | Self::Right => 0,
            Self::PageUp => -page,
            Self::PageDown => page,
            Self::First => isize::MIN,
            Self::Last => isize::MAX,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Row {
    /// A marker or an indent. Wrapped lines hang after it.
    pub lead: Styled,
    pub body: Styled,
    /// At the right, if there is space. A row that wraps always makes space.
    pub aside: Styled,
    pub wraps: bool,
    is_whole: bool,
}

impl Row {
    pub fn new(lead: Styled, body: Styled) -> Self {
        Self { lead, body, ..Self::default() }
    }

    pub fn wrapping(lead: Styled, body: Styled) -> Self {
        Self { wraps: true, ..Self::new(lead, body) }
    }

    #[must_use]
    pub fn beside(self, aside: Styled) -> Self {
        Self { aside, ..self }
    }

    /// Wrapped rather than cut. A row that did not wrap makes no space for its aside.
    #[must_use]
    pub fn in_full(self) -> Self {
        Self { is_whole: true, ..self }
    }

    /// In a list whose text is this wide.
    pub fn height(&self, width: u16) -> usize {
        self.lines(width).0.len()
    }

    /// The body's lines, and whether the aside goes at the end of the last.
    fn lines(&self, width: u16) -> (Vec<Styled>, bool) {
        let space = width.saturating_sub(self.lead.width());
        let mut lines = if self.wraps || self.is_whole {
            self.body.wrap(space)
        } else {
            vec![self.body.clone()]
        };
        let last = lines.last().map_or(0, Styled::width);
        let fits = last.saturating_add(self.aside.width()).saturating_add(2) <= space;
        if !fits && self.wraps && !self.aside.text().is_empty() {
            lines.extend(self.aside.wrap(space));
        }
        (lines, fits)
    }
}

#[derive(Debug, Default)]
pub struct List {
    selected: usize,
    top: usize,
    /// The wheel has moved the view, which need not show the selection until that moves.
    is_scrolled_freely: bool,
    area: Rect,
    /// The row drawn on each line of `area`.
    drawn: Vec<usize>,
}

impl List {
    pub fn selected(&self) -> usize {
        self.selected
    }

    pub fn select(&mut self, index: usize) {
        (self.selected, self.is_scrolled_freely) = (index, false);
    }

    pub fn go(&mut self, motion: Motion, len: usize) {
        let index = self.selected.saturating_add_signed(motion.rows(self.area.height));
        self.select(index.min(len.saturating_sub(1)));
    }

    pub fn scroll(&mut self, rows: isize) {
        (self.top, self.is_scrolled_freely) = (self.top.saturating_add_signed(rows), true);
    }

    pub fn row_at(&self, position: Position) -> Option<usize> {
        let line = self.area.contains(position).then(|| position.y - self.area.y)?;
        self.drawn.get(usize::from(line)).copied()
    }

    /// `inside` is the inside of a border. The selection is marked in `selection`'s role, if given.
    pub fn draw(
        &mut self,
        buffer: &mut Buffer,
        inside: Rect,
        theme: &Theme,
        selection: Option<&str>,
        len: usize,
        row: impl Fn(usize) -> Row,
    ) {
        self.area = inside;
        self.drawn.clear();
        let text_area = inside.inner(ratatui::layout::Margin::new(1, 0));
        let Some(last) = len.checked_sub(1).filter(|_| !text_area.is_empty()) else { return };
        self.selected = self.selected.min(last);
        self.place(last, |index| row(index).height(text_area.width));
        let mut free = text_area.rows().peekable();
        for index in self.top..len {
            let Some(&first) = free.peek() else { break };
            let row = row(index);
            let (lines, has_aside) = row.lines(text_area.width);
            let body = row.lead.draw(buffer, first, theme);
            for (number, (line, area)) in lines.iter().zip(&mut free).enumerate() {
                let rest = line.draw(buffer, Rect { y: area.y, ..body }, theme);
                if has_aside && number + 1 == lines.len() {
                    row.aside.draw_right(buffer, rest, theme);
                }
                if let Some(role) = selection.filter(|_| index == self.selected) {
                    buffer.set_style(Rect { y: area.y, height: 1, ..inside }, theme.style(role));
                }
                self.drawn.push(index);
            }
        }
        let end = self.drawn.last().map_or(self.top, |index| index + 1);
        draw_scrollbar(buffer, inside, theme, self.top..end, len);
    }

    /// Scrolls so that the selection shows and no space is wasted below the last row.
    fn place(&mut self, last: usize, height_of: impl Fn(usize) -> usize) {
        let height = usize::from(self.area.height);
        let top_ending_at = |end: usize| {
            let mut used = 0;
            let fitting = (0..=end).rev().take_while(|&index| {
                used += height_of(index);
                used <= height
            });
            fitting.last().unwrap_or(end)
        };
        if !self.is_scrolled_freely {
            self.top = self.top.clamp(top_ending_at(self.selected), self.selected);
        }
        self.top = self.top.min(top_ending_at(last));
    }
}
