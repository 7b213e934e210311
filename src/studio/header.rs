//! The top line: what the story is doing, and how the world stands.

use std::time::Duration;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::commands::Command;
use super::panes::{Pane, count};
use super::text;
use super::theme::Theme;
use super::widgets::Styled;
use crate::engine::Status;
use crate::host::{GameView, ReloadState, View};
use crate::world::Ticks;

/// A fact about the world. Those of the highest rank are the first to go when space is short.
struct Chip {
    rank: u8,
    text: Styled,
    pane: Option<Pane>,
}

/// Returns what a click on each part does.
pub fn draw(
    buffer: &mut Buffer,
    area: Rect,
    theme: &Theme,
    view: &View,
    run: Option<Duration>,
) -> Vec<(Rect, Command)> {
    buffer.set_style(area, theme.style("ui.bar"));
    let name = text::truncate(&view.name, usize::from(area.width) / 5);
    let mut left = Styled::new("ui.logo", " clew ").with("ui.title", format!(" {name}  "));
    left.append(&status(view, run));
    let mut chips = chips(view);
    let place = Some(Chip { rank: 3, text: place(view), pane: Some(Pane::Source) });
    let mut place = place.filter(|_| run.is_none());
    let space = area.width.saturating_sub(left.width());
    for rank in (0..10).rev() {
        if chips.iter().chain(&place).map(|chip| usize::from(chip.text.width()) + 2).sum::<usize>()
            > space.into()
        {
            chips.retain(|chip| chip.rank < rank);
            place.take_if(|chip| chip.rank >= rank);
        }
    }
    let mut rest = left.draw(buffer, area, theme);
    if let Some(place) = place {
        rest = place.text.draw(buffer, rest, theme);
    }
    let mut buttons = Vec::new();
    for (index, chip) in chips.into_iter().rev().enumerate() {
        let text = chip.text.with("ui.dim", if index == 0 { " " } else { "  " });
        rest = text.draw_right(buffer, rest, theme);
        let area = Rect { x: rest.right(), width: text.width(), ..rest };
        buttons.extend(chip.pane.map(|pane| (area, Command::Focus(pane))));
    }
    buttons
}

fn status(view: &View, run: Option<Duration>) -> Styled {
    const SPINNER: [char; 10] = ['⠋', '⠙', '⠹', '⠸', '⠼', '⠴', '⠦', '⠧', '⠇', '⠏'];
    if let Some(time) = run {
        let spinner = SPINNER[(time.as_millis() / 100) as usize % SPINNER.len()];
        return Styled::new("status.running", format!(" {spinner} running {}s ", time.as_secs()));
    }
    let Some(story) = &view.story else { return Styled::new("status.fault", " ✗ not loaded ") };
    let (role, sign) = match story.status {
        Status::Waiting => ("status.waiting", '●'),
        Status::Paused => ("status.paused", '‖'),
        Status::Fault => ("status.fault", '✗'),
        Status::Won => ("status.ended", '★'),
        Status::Lost | Status::Ended => ("status.ended", '■'),
    };
    Styled::new(role, format!(" {sign} {} ", story.status.name()))
}

/// The line at which the story is stopped, or else the player's room.
fn place(view: &View) -> Styled {
    let Some(story) = &view.story else { return Styled::default() };
    let sources = &story.world.sources;
    match (story.status, story.at) {
        (Status::Paused | Status::Fault, Some(at)) => Styled::new(
            "ui.text",
            format!(" {}:{}", sources.file(at.file).path(), sources.line_of(at)),
        ),
        _ if story.is_stepping => Styled::new("debug.current.marker", " stops at the next input"),
        _ => Styled::new(
            "ui.dim",
            story.state.room().map_or(String::new(), |room| format!(" in {}", room.id)),
        ),
    }
}

fn chips(view: &View) -> Vec<Chip> {
    let mut chips = Vec::new();
    let mut add = |rank, pane, role, text: String| {
        chips.push(Chip { rank, text: Styled::new(role, text), pane })
    };
    if let Some(search) = view.search.as_ref().filter(|search| search.is_running) {
        add(
            1,
            Some(Pane::Problems),
            "ui.accent",
            format!("exploring {}", count(search.states as usize, "state")),
        );
    }
    if let Some(game) = &view.game {
        add(2, None, if game.is_connected { "ui.success" } else { "ui.accent" }, game_state(game));
    }
    if let Some(story) = &view.story {
        let timeline = &story.timeline;
        let place = format!("input {}/{}", timeline.cursor, timeline.first + timeline.line.len());
        match timeline.diverged {
            Some(_) => add(1, Some(Pane::Timeline), "diagnostic.warning", format!("▲ {place}")),
            None => add(4, Some(Pane::Timeline), "ui.dim", place),
        }
        if let Some(locale) = &story.world.translation.locale {
            add(2, None, "ui.accent", format!("in {locale}"));
        }
        if story.clock != Ticks(0) || story.next_timer.is_some() {
            add(4, Some(Pane::Flows), "ui.dim", format!("clock {}", story.clock));
        }
        add(7, None, "ui.dim", format!("seed {}", story.seed));
    }
    match view.tests.iter().filter(|test| test.failure.is_some()).count() {
        _ if view.tests.is_empty() => {}
        0 => add(
            6,
            Some(Pane::Tests),
            "ui.success",
            format!("✓ {}", count(view.tests.len(), "test")),
        ),
        failed => {
            add(4, Some(Pane::Tests), "diagnostic.error", format!("✗ {}", count(failed, "test")))
        }
    }
    if view.unwatched.is_some() {
        add(0, None, "diagnostic.warning", "▲ files not watched".into());
    }
    match view.reload {
        ReloadState::Untouched => {}
        ReloadState::Reloaded => add(5, None, "ui.success", "✓ reloaded".into()),
        ReloadState::Failed if view.story.is_none() => {}
        ReloadState::Failed => {
            add(0, Some(Pane::Problems), "diagnostic.error", "✗ reload failed".into())
        }
    }
    chips
}

fn game_state(game: &GameView) -> String {
    match game {
        GameView { is_connected: false, port, .. } => format!("no game on port {port}"),
        GameView { queued: 0, .. } => "game connected".into(),
        GameView { queued, .. } => format!("game waits with {}", count(*queued, "request")),
    }
}
