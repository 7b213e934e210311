//! Moves through a pane's rows, and acts on the one that is selected.

use super::App;
use crate::engine::Status;
use crate::host::Request;
use crate::studio::commands::When;
use crate::studio::panes::{Item, Pane, Subject, Target, Topic};
use crate::studio::widgets::Motion;

impl App {
    pub(super) fn selected(&mut self) -> Option<Item> {
        self.panes.selected(self.stage.focused_pane()?, &self.view)
    }

    pub(super) fn go(&mut self, motion: Motion) {
        match (self.stage.pane, motion) {
            (Pane::Story, _) => self.panes.story.go(motion, &self.view),
            (Pane::Map, _) => self.panes.map.go(motion, &self.view),
            (Pane::Source, _) => self.move_in_source(motion),
            (pane, Motion::Left | Motion::Right) => self.fold(pane, motion),
            (pane, _) => {
                if let Some((rows, list)) = self.panes.listed(pane) {
                    list.go(motion, rows.len(&self.view));
                }
            }
        }
    }

    /// Right opens a row or enters it, and Left closes it or goes to its parent.
    fn fold(&mut self, pane: Pane, motion: Motion) {
        let at = self.panes.list(pane).selected();
        let is_on_fold = self.selected().is_some_and(|item| item.target == Target::Fold);
        let Some(tree) = self.panes.tree(pane) else {
            if is_on_fold {
                self.panes.toggle_fold(pane, &self.view);
            }
            return;
        };
        let next = match (motion, tree.is_open(at)) {
            (Motion::Right, true) => Some(at + 1),
            (Motion::Left, false) => tree.parent(at),
            _ => return self.panes.toggle_fold(pane, &self.view),
        };
        self.panes.list(pane).select(next.unwrap_or(at));
    }

    pub(super) fn activate(&mut self) {
        let (pane, target) = (self.stage.pane, self.selected().map(|item| item.target));
        match target {
            None if matches!(pane, Pane::Story | Pane::Options) => self.focus_input(),
            None | Some(Target::Nothing) => {}
            Some(Target::Source) => self.show_selected_source(),
            Some(Target::Line(line)) => self.play(line),
            Some(Target::Prefill(line)) => self.prefill(&line, ""),
            Some(Target::Moment(branch, moment)) => self.request(Request::Jump(branch, moment)),
            Some(Target::Play(route)) => self.request(Request::Play(route)),
            Some(Target::Fold) => self.panes.toggle_fold(pane, &self.view),
            Some(Target::Edit) => self.edit_value(),
        }
    }

    pub(super) fn show_selected_source(&mut self) {
        let source = self.selected().and_then(|item| item.source?.locate(&self.view));
        let Some(location) = source else {
            return self.tell("This row is not written in any file");
        };
        self.focus_pane(Pane::Source);
        self.close_answer_of(Topic::Errors);
        self.editor.show(&location);
    }

    pub(super) fn edit_value(&mut self) {
        let (frame, line) = match self.selected().map(|item| item.subject) {
            Some(Subject::Value(node, frame)) if node.is_editable => {
                let (literal, path) =
                    (node.literal().unwrap_or_default(), node.path.unwrap_or_default());
                (frame, (format!(":do set {path} "), literal))
            }
            Some(Subject::Lua { path, literal, frame }) => {
                (Some(frame), (format!(":do lua {path} = "), literal))
            }
            _ => {
                return self
                    .tell("Select a variable, an attribute or a local in State or Lua stack");
            }
        };
        self.select_frame(frame);
        self.prefill(&line.0, "");
        self.input.edit().suggest(&line.1);
    }

    /// A local is read and written in its own frame.
    pub(super) fn select_frame(&mut self, frame: Option<usize>) {
        let selected = self.view.story.as_ref().map(|story| story.selected_frame);
        if let Some(frame) = frame.filter(|_| frame != selected) {
            self.connection.send(Request::Line(format!(":frame {frame}")));
        }
    }

    /// The conditions under which the footer offers commands that now hold.
    pub(super) fn footer_conditions(&mut self) -> Vec<When> {
        let (pane, item) = (self.stage.pane, self.selected().unwrap_or_default());
        let at = self.panes.list(pane).selected();
        let is_closed = self.panes.tree(pane).is_some_and(|tree| tree.is_closed(at));
        let node = if let Subject::Value(node, _) = &item.subject { Some(node) } else { None };
        let is_lua = matches!(item.subject, Subject::Lua { .. });
        let all = [
            (When::Always, true),
            (When::Paused, self.status() == Some(Status::Paused)),
            (When::Stopped, self.is_stopped()),
            (When::NotStopped, !self.is_stopped()),
            (When::Within(pane), self.stage.focused_pane().is_some()),
            (When::OnOption, matches!(item.subject, Subject::Option(_))),
            (When::OnValue, node.is_some_and(|node| node.path.is_some())),
            (When::OnEditable, is_lua || node.is_some_and(|node| node.is_editable)),
            (When::OnPoint, matches!(item.subject, Subject::Point(_))),
            (When::OnLink, !matches!(item.target, Target::Nothing | Target::Fold | Target::Edit)),
            (When::OnFix, matches!(item.subject, Subject::Fix)),
            (When::OnFold, is_closed),
            (When::HasSource, item.source.is_some() && item.target != Target::Source),
        ];
        all.into_iter().filter_map(|(when, holds)| holds.then_some(when)).collect()
    }
}
