//! Takes in what the session says, and brings forward what the author will want to see.

use std::sync::Arc;

use super::App;
use super::keyboard::verb_of;
use crate::debug::{AnswerLine, FrameContents, StoryView, Verb};
use crate::engine::Status;
use crate::host::{Outcome, ReloadState, Request, Update, View, drop_in_background};
use crate::source::Span;
use crate::studio::panes::{AnswerPane, Pane, Topic};
use crate::studio::widgets::Styled;

impl App {
    pub fn take(&mut self, update: Update) {
        match update {
            Update::View(view) => self.show_view(*view),
            Update::Done(outcome) => {
                let asked = self.connection.answered();
                let line = if let Some(Request::Line(line)) = &asked { line } else { "" };
                self.show_outcome(line, outcome);
            }
            Update::Notice(outcome) => self.show_outcome("", outcome),
            Update::Working(is_working) => self.connection.set_working(is_working),
        }
        self.handle_editor_outcomes();
    }

    /// Tells how to connect, when the studio opens and again whenever the game has gone.
    fn show_connection_details(&mut self, old: &View) {
        let is_waiting = |view: &View| view.game.as_ref().is_some_and(|game| !game.is_connected);
        if let Some(game) =
            self.view.game.as_ref().filter(|_| is_waiting(&self.view) && !is_waiting(old))
        {
            let text =
                format!("A game can connect to port {} with the token {}", game.port, game.token);
            self.show_answer(AnswerPane::of_texts(
                Topic::Listening,
                [Styled::new("ui.text", text)],
            ));
        } else if is_waiting(old) && !is_waiting(&self.view) {
            self.close_answer_of(Topic::Listening);
        }
    }

    fn show_outcome(&mut self, line: &str, mut outcome: Outcome) {
        // Story and Options both show a fault already.
        let fault = self.view.story.as_ref().and_then(|story| story.fault.as_deref());
        if let (Outcome::Answer(lines), Some(fault), "") = (&mut outcome, fault, line) {
            lines.retain(|it| !it.text.ends_with(fault));
        }
        match outcome {
            Outcome::Quiet => {}
            // The panes show the frame that was chosen.
            Outcome::Answer(_) if verb_of(line) == Some(Verb::Frame) => {}
            Outcome::Answer(lines) => match &lines[..] {
                [] => {}
                [AnswerLine { text, moment: None, .. }]
                    if self.fits_footer(&Styled::new("", text)) =>
                {
                    self.tell(text)
                }
                _ => self.show_answer(AnswerPane::of_lines(line, lines)),
            },
            // The errors are listed already.
            Outcome::Refused(_) if self.panes.answer.topic == Topic::Errors && line.is_empty() => {}
            Outcome::Refused(reason) => self.fail(&reason),
            Outcome::Quit => self.editor.request_quit(),
        }
    }

    fn show_view(&mut self, view: View) {
        let old = std::mem::replace(&mut self.view, view);
        let held = self.stage.focused_pane().filter(|_| is_game_playing(&old, &self.view));
        self.panes.update(&old, &self.view, held);
        if let Some(story) = &self.view.story {
            self.editor.set_builtin(&story.world.sources);
        }
        self.editor.set_world(&self.view.sources, &self.view.diagnostics);
        if old.story.as_ref().map(stop_position) != self.view.story.as_ref().map(stop_position)
            && held != Some(Pane::Source)
        {
            self.message.take_if(|_| !is_game_playing(&old, &self.view));
            self.follow_story(&old);
        }
        self.show_connection_details(&old);
        if let Some(reason) = self.view.unwatched.clone().filter(|_| old.unwatched.is_none()) {
            let key = self.config.keymap.spell(Verb::Reload.info().name);
            self.tell(format!("Saving may not reload the story: {reason}. Reload with {key}"));
        }
        if old.sources != self.view.sources || old.reload != self.view.reload {
            self.message.take_if(|_| self.view.reload != ReloadState::Untouched);
            self.show_errors(old.sources.iter().next().is_none());
            drop_in_background(old);
        }
    }

    fn follow_story(&mut self, old: &View) {
        let Some(story) = &self.view.story else { return };
        let frame = story.frames.get(story.selected_frame).filter(|_| self.is_stopped());
        let is_in_lua = |story: &StoryView| {
            matches!(story.frames.first().map(|it| &it.contents), Some(FrameContents::Lua(..)))
        };
        let before = old.story.as_ref().map(|story| (story.status, is_in_lua(story)));
        let is_reload =
            old.story.as_ref().is_some_and(|old| !Arc::ptr_eq(&old.world, &story.world));
        let is_new_phase = before != Some((story.status, is_in_lua(story)));
        // An author who saves wants to stay at the line that was edited.
        let place = frame.map(|frame| frame.span).or(story.at).or_else(|| room_span(story));
        if let Some(span) = place.filter(|_| !is_reload || is_new_phase) {
            self.editor.follow(&story.world.sources.locate(span));
        }
        let forward: &[Pane] = match story.status {
            _ if !is_new_phase => &[],
            Status::Paused if is_in_lua(story) => &[Pane::Stack, Pane::Source],
            Status::Paused => &[Pane::State, Pane::Source],
            Status::Fault => &[Pane::Source, Pane::Options],
            _ => &[Pane::Options, Pane::Story],
        };
        forward.iter().for_each(|&pane| self.stage.raise(pane));
        if forward.contains(&Pane::Source)
            && self.stage.focused_pane().is_some_and(Pane::leads_into_play)
        {
            self.stage.go_to(Pane::Source);
        }
    }

    fn show_errors(&mut self, is_first_view: bool) {
        let first = self.view.diagnostics.first().filter(|it| it.is_error());
        let Some(first) =
            first.filter(|_| self.view.reload == ReloadState::Failed || self.view.story.is_none())
        else {
            return self.close_answer_of(Topic::Errors);
        };
        let location = self.view.sources.locate(first.span);
        if is_first_view {
            self.focus_pane(Pane::Source);
        }
        self.stage.raise(Pane::Source);
        self.editor.follow(&location);
        self.show_answer(AnswerPane::of_errors(&self.view));
    }
}

/// A game's events come when they like, so they must not move what the author is reading.
fn is_game_playing(old: &View, new: &View) -> bool {
    let is_waiting =
        |view: &View| view.story.as_ref().is_some_and(|it| it.status == Status::Waiting);
    let served = |view: &View| view.game.as_ref().map(|game| game.served);
    is_waiting(old) && is_waiting(new) && served(old) != served(new)
}

/// What tells one stop or wait from the next.
fn stop_position(story: &StoryView) -> (Status, Option<Span>, usize, usize) {
    (story.status, story.at, story.selected_frame, story.timeline.cursor)
}

fn room_span(story: &StoryView) -> Option<Span> {
    story.state.room().map(|room| story.world.entity(room.index).span)
}
