//! Where each pane goes. Panes that share a group are its tabs.

use ratatui::layout::Constraint::{Fill, Length, Percentage};
use ratatui::layout::{Layout, Rect};

use super::panes::Pane::{self, *};

#[derive(Clone, Copy, Debug)]
pub struct TabGroup {
    pub area: Rect,
    pub tabs: &'static [Pane],
}

const WORKBENCH: &[Pane] = &[Source, Problems, Timeline, Map, Tests, Flows];

/// Whether there is space for Story, Options, Source, State and Lua stack at once.
fn is_wide(screen: Rect) -> bool {
    screen.width >= 100 && screen.height >= 28
}

pub fn zoomed(body: Rect) -> Vec<TabGroup> {
    vec![TabGroup { area: body, tabs: &Pane::TABS }]
}

/// Source's group takes space from the others while it `is_in_use`.
pub fn arrange(screen: Rect, body: Rect, is_in_use: bool) -> Vec<TabGroup> {
    let group = |area, tabs| TabGroup { area, tabs };
    if is_wide(screen) {
        let [left, right] = Layout::horizontal([Percentage(37), Fill(1)]).areas(body);
        let lower = Length(body.height * 2 / 5);
        let [story, options] = Layout::vertical([Fill(1), lower]).areas(left);
        let lower = if is_in_use { Length(body.height / 4) } else { lower };
        let [source, below] = Layout::vertical([Fill(1), lower]).areas(right);
        let [state, stack] = Layout::horizontal([Percentage(46), Fill(1)]).areas(below);
        return vec![
            group(story, &[Story]),
            group(options, &[Options]),
            group(source, WORKBENCH),
            group(state, &[State]),
            group(stack, &[Stack]),
        ];
    }
    if screen.width < 60 || screen.height < 18 {
        return zoomed(body);
    }
    let [top, source] =
        Layout::vertical([Percentage(if is_in_use { 29 } else { 54 }), Fill(1)]).areas(body);
    let [story, side] = Layout::horizontal([Percentage(54), Fill(1)]).areas(top);
    vec![group(story, &[Story]), group(side, &[Options, State, Stack]), group(source, WORKBENCH)]
}

/// A rectangle of at most this size in the middle of the screen.
pub fn centred(screen: Rect, width: u16, height: u16) -> Rect {
    let (width, height) = (width.min(screen.width), height.min(screen.height));
    let (x, y) = (screen.x + (screen.width - width) / 2, screen.y + (screen.height - height) / 2);
    Rect { x, y, width, height }
}
