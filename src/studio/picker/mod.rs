//! A popup list that narrows as the author types: commands, help, files, ids and references.

mod draw;
mod field;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Matcher, Utf32Str};
use ratatui::layout::{Position, Rect};

pub use draw::{draw_box, draw_items};
pub use field::Field;

#[derive(Clone, Debug, PartialEq)]
pub struct Item<T> {
    /// Matched fuzzily.
    pub label: String,
    /// Shown dimly after the label. Its words match too, but rank below any match of a label.
    pub detail: String,
    /// Shown at the right edge, as a key or a place is. It matches as the detail does.
    pub hint: String,
    pub value: T,
}

/// What a key or a click did to a picker.
#[derive(Clone, Debug, PartialEq)]
pub enum Step<T> {
    Open,
    Closed,
    Picked(T),
}

#[derive(Debug)]
pub struct Picker<T> {
    title: String,
    items: Vec<Item<T>>,
    query: Field,
    /// Positions in `items`, best first.
    matches: Vec<usize>,
    /// A position in `matches`, as is `first_shown`.
    selected: usize,
    first_shown: usize,
    /// Where the popup and its rows were last drawn.
    area: Rect,
    rows: Rect,
}

impl<T: Clone> Picker<T> {
    /// Items that match equally well stay in the order given.
    pub fn new(title: impl Into<String>, items: Vec<Item<T>>) -> Self {
        Self {
            title: title.into(),
            matches: (0..items.len()).collect(),
            items,
            query: Field::default(),
            selected: 0,
            first_shown: 0,
            area: Rect::ZERO,
            rows: Rect::ZERO,
        }
    }

    pub fn query(&self) -> &str {
        self.query.text()
    }

    pub fn selected(&self) -> Option<&Item<T>> {
        self.items.get(*self.matches.get(self.selected)?)
    }

    pub fn key(&mut self, key: KeyEvent) -> Step<T> {
        let page = self.rows.height.max(1) as isize;
        match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
            (KeyCode::Esc, _) | (KeyCode::Char('c'), true) => return Step::Closed,
            (KeyCode::Enter, _) => return self.pick(),
            (KeyCode::Down | KeyCode::Tab, _) | (KeyCode::Char('n'), true) => self.cycle(1),
            (KeyCode::Up | KeyCode::BackTab, _) | (KeyCode::Char('p'), true) => self.cycle(-1),
            (KeyCode::PageDown, _) => self.advance(page),
            (KeyCode::PageUp, _) => self.advance(-page),
            _ => self.edit_query(|query| query.key(key)),
        }
        Step::Open
    }

    pub fn paste(&mut self, text: &str) {
        self.edit_query(|query| query.paste(text));
    }

    /// A click on a row picks it, and one outside the popup closes it.
    pub fn mouse(&mut self, mouse: MouseEvent) -> Step<T> {
        let at = Position::new(mouse.column, mouse.row);
        match mouse.kind {
            MouseEventKind::ScrollDown => self.advance(1),
            MouseEventKind::ScrollUp => self.advance(-1),
            MouseEventKind::Down(_) if !self.area.contains(at) => return Step::Closed,
            MouseEventKind::Down(MouseButton::Left) if self.rows.contains(at) => {
                let clicked = self.first_shown + usize::from(at.y - self.rows.y);
                if clicked < self.matches.len() {
                    self.selected = clicked;
                    return self.pick();
                }
            }
            _ => {}
        }
        Step::Open
    }

    fn pick(&self) -> Step<T> {
        self.selected().map_or(Step::Open, |item| Step::Picked(item.value.clone()))
    }

    fn cycle(&mut self, by: isize) {
        let count = self.matches.len().max(1) as isize;
        self.selected = (self.selected as isize + by).rem_euclid(count) as usize;
    }

    fn advance(&mut self, by: isize) {
        let last = self.matches.len().saturating_sub(1);
        self.selected = self.selected.saturating_add_signed(by).min(last);
    }

    fn edit_query(&mut self, edit: impl FnOnce(&mut Field)) {
        let before = self.query().to_owned();
        edit(&mut self.query);
        if self.query() != before {
            self.matches = rank(self.query(), &self.items);
            (self.selected, self.first_shown) = (0, 0);
        }
    }
}

/// The positions of the items that match, best first.
pub fn rank<T>(query: &str, items: &[Item<T>]) -> Vec<usize> {
    let query = query.trim();
    if query.is_empty() {
        return (0..items.len()).collect();
    }
    let (fuzzy, words) = (pattern(query, AtomKind::Fuzzy), pattern(query, AtomKind::Substring));
    let (mut matcher, mut scratch) = (Matcher::default(), Vec::new());
    let mut score = |pattern: &Pattern, text: &str| {
        pattern.score(Utf32Str::new(text, &mut scratch), &mut matcher)
    };
    let mut ranked: Vec<_> = (items.iter().enumerate())
        .filter_map(|(index, Item { label, detail, hint, .. })| {
            let by_label = score(&fuzzy, label);
            by_label.or_else(|| score(&words, &format!("{label} {detail} {hint}")))?;
            Some((!label.eq_ignore_ascii_case(query), Reverse(by_label), index))
        })
        .collect();
    ranked.sort_unstable();
    ranked.into_iter().map(|(.., index)| index).collect()
}

fn pattern(query: &str, kind: AtomKind) -> Pattern {
    Pattern::new(query, CaseMatching::Ignore, Normalization::Smart, kind)
}
