//! Joins the editor to the rest of the studio.

use ratatui::Frame;
use ratatui::layout::Rect;

use super::{App, Effect};
use crate::debug::StoryView;
use crate::engine::Status;
use crate::host::Request;
use crate::source::Location;
use crate::studio::editor::{self, Action, Marks, Outcome, Stop};
use crate::studio::panes::{Pane, Subject};
use crate::studio::widgets::Motion;
use crate::world::EntityKind;

/// Frames further out than this are not marked, so that deep recursion costs nothing to draw.
const MOST_FRAMES: usize = 32;

impl App {
    pub fn poll_editor(&mut self) {
        self.editor.poll();
        self.handle_editor_outcomes();
    }

    #[cfg(feature = "bench")]
    pub fn catch_up_editor(&mut self) {
        self.editor.catch_up();
    }

    /// For when another program may have changed the files.
    pub fn check_files(&mut self) {
        self.connection.send(Request::FilesChanged);
    }

    pub(super) fn edit(&mut self, action: Action) {
        if action != Action::Save {
            self.focus_pane(Pane::Source);
        }
        self.editor.perform(action);
    }

    /// From a list of problems, it goes to the selected one first.
    pub(super) fn fix(&mut self) {
        match self.selected().map(|item| item.subject) {
            Some(Subject::Fix) => self.show_selected_source(),
            Some(_) => return self.tell("This row has no fix"),
            None => {}
        }
        self.edit(Action::Fix);
    }

    pub(super) fn handle_editor_outcomes(&mut self) {
        for outcome in self.editor.take_outcomes() {
            match outcome {
                Outcome::Saved => self.check_files(),
                Outcome::ToggleBreakpoint { file, line } => {
                    self.request(Request::ToggleBreakpoint { file, line })
                }
                Outcome::OpenOutside { path, line } => {
                    self.effects.push(Effect::EditOutside { path, line })
                }
                Outcome::Copied(text) => self.effects.push(Effect::Copy(text)),
                Outcome::Message(text) => self.tell(text),
                Outcome::Error(reason) => self.fail(&reason),
                Outcome::Quit => self.effects.push(Effect::Quit),
            }
        }
        // A picker that was opened from elsewhere may have started an edit.
        if self.editor.is_editing() {
            self.stage.go_to(Pane::Source);
        }
    }

    pub(super) fn move_in_source(&mut self, motion: Motion) {
        self.editor.go(match motion {
            Motion::Up => editor::Motion::Rows(-1),
            Motion::Down => editor::Motion::Rows(1),
            Motion::Left => editor::Motion::Left,
            Motion::Right => editor::Motion::Right,
            Motion::PageUp => editor::Motion::Pages(-1),
            Motion::PageDown => editor::Motion::Pages(1),
            Motion::First => editor::Motion::Top,
            Motion::Last => editor::Motion::Bottom,
        });
    }

    pub(super) fn toggle_breakpoint(&mut self) {
        if let Some(Location { file, line, .. }) = self.cursor_in_saved_file() {
            self.request(Request::ToggleBreakpoint { file, line });
        }
    }

    /// The cursor's line as `FILE:LINE`.
    pub(super) fn source_line(&mut self) -> Option<String> {
        self.cursor_in_saved_file().map(|place| format!("{}:{}", place.file, place.line))
    }

    /// What `reach` needs in order to show the text that the PO entry at the cursor translates.
    pub(super) fn translated_goal(&mut self) -> Option<String> {
        let (text, place) = self.editor.translated_text()?;
        let world = &self.view.story.as_ref()?.world;
        let (namespace, id) = text.scope.split_once('.').unwrap_or_default();
        let kind = EntityKind::NAMED.into_iter().find(|kind| kind.namespace() == namespace);
        // No block shows a name or a description, so the goal is to stand where it can be seen.
        Some(match kind.and_then(|kind| world.find_entity(kind, id)) {
            Some(room) if room.kind == EntityKind::Room => {
                format!("if room == {}", world.path_of(room))
            }
            Some(thing) => format!("if room has {0} or inventory has {0}", world.path_of(thing)),
            None => place.to_string(),
        })
    }

    /// A line that cannot be seen is shown first, and not acted on.
    fn cursor_in_saved_file(&mut self) -> Option<Location> {
        if !self.stage.is_showing(Pane::Source) && self.stage.focused_pane() != Some(Pane::Source) {
            self.focus_pane(Pane::Source);
            return None;
        }
        let location = self.editor.saved_location();
        if location.is_none() {
            self.tell("Save first: the story does not have this line yet");
        }
        location
    }

    pub(super) fn draw_source(&mut self, frame: &mut Frame, inside: Rect) {
        let view = &self.view;
        let points = view.story.iter().flat_map(|story| &story.points);
        let marks = Marks {
            breakpoints: points.filter_map(|point| point.location.clone()).collect(),
            stops: view.story.as_ref().map(stops).unwrap_or_default(),
            coverage: Some(&view.coverage),
        };
        let has_focus = self.stage.focused_pane() == Some(Pane::Source) && self.overlay.is_none();
        self.editor.draw(frame, inside, &self.config.theme, &marks, has_focus);
    }
}

fn stops(story: &StoryView) -> Vec<(Location, Stop)> {
    let (here, outer) = match story.status {
        Status::Paused => (Stop::Paused, MOST_FRAMES),
        Status::Fault => (Stop::Fault, MOST_FRAMES),
        Status::Waiting => (Stop::Waiting, 0),
        _ => return Vec::new(),
    };
    let frames = story.frames.iter().take(outer).map(|frame| (frame.span, Stop::Frame));
    let spans = story.at.map(|at| (at, here)).into_iter().chain(frames);
    spans.map(|(span, stop)| (story.world.sources.locate(span), stop)).collect()
}
