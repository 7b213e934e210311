//! The interpreter's state as one tree.

use super::tree::{Tree, frame_item, heading, padded, value_role};
use super::{Item, Listed, NOT_LOADED, Source, Subject, Target, hint};
use crate::debug::{FrameContents, PointKind, PointView, StateNode, StoryView};
use crate::engine::Status;
use crate::host::View;
use crate::studio::keymap::Keymap;
use crate::studio::picker::Field;
use crate::studio::widgets::{Row, Styled};

const MOST_MATCHES: usize = 500;
const MOST_CHANGES: usize = 100;

#[derive(Default)]
pub struct StatePane {
    pub tree: Tree,
    pub filter: Field,
}

impl StatePane {
    pub fn rebuild(&mut self, view: &View) {
        let tree = &mut self.tree;
        tree.clear();
        let Some(story) = &view.story else { return };
        let (frame, mut locals) = locals(story);
        let filter = self.filter.text().trim().to_lowercase();
        if !filter.is_empty() {
            locals.retain(|local| local.label.to_lowercase().contains(&filter));
            locals.into_iter().for_each(|local| tree.value(story, local, frame));
            let found = story.state.search(&filter, MOST_MATCHES);
            return found.into_iter().for_each(|node| tree.value(story, node, None));
        }
        let (breakpoints, watched): (Vec<_>, Vec<_>) =
            story.points.iter().partition(|point| point.kind == PointKind::Breakpoint);
        let add_point = |tree: &mut Tree, point: &&PointView| {
            tree.leaf(&point.number.to_string(), point_item(point));
        };
        section(tree, "watching", &watched, add_point);
        section(tree, "locals", &locals, |tree, node| tree.value(story, node.clone(), frame));
        // At the start, the only change is that the story has been set up.
        let is_at_start = story.timeline.cursor == 0 && story.status == Status::Waiting;
        let changes = story.state.changes(if is_at_start { 0 } else { MOST_CHANGES });
        section(tree, "changed", &changes, |tree, node| tree.value(story, node.clone(), None));
        story.state.roots().into_iter().for_each(|node| tree.value(story, node, None));
        if !story.frames.is_empty() {
            tree.group(heading("call stack", story.frames.len(), false), |tree, index| {
                tree.leaf(&index.to_string(), frame_item(story, index, &story.frames[index]));
            });
        }
        section(tree, "breakpoints", &breakpoints, add_point);
    }
}

impl Listed for StatePane {
    fn len(&self, _: &View) -> usize {
        self.tree.len()
    }

    fn item(&self, _: &View, index: usize) -> Option<Item> {
        self.tree.item(index)
    }

    fn placeholder(&self, view: &View, keymap: &Keymap) -> Styled {
        let sentence = match (&view.story, self.filter.text().trim()) {
            (None, _) => NOT_LOADED,
            (Some(_), "") => "This story has no variables or attributes yet.",
            (Some(_), _) => "No path holds that text. {escape} clears the filter.",
        };
        hint(keymap, sentence)
    }
}

/// An open group, unless it would be empty.
fn section<T>(tree: &mut Tree, name: &str, members: &[T], add: impl Fn(&mut Tree, &T)) {
    if !members.is_empty() {
        tree.group(heading(name, members.len(), true), |tree, index| add(tree, &members[index]));
    }
}

/// The locals of the selected frame, or of the nearest block below it when that is Lua's.
fn locals(story: &StoryView) -> (Option<usize>, Vec<StateNode>) {
    let mut frames = story.frames.iter().enumerate().skip(story.selected_frame);
    let found = frames.find_map(|(index, frame)| match &frame.contents {
        FrameContents::Block(locals) => Some((Some(index), locals.iter().map(local).collect())),
        FrameContents::Lua(..) => None,
    });
    found.unwrap_or_default()
}

pub fn local((name, value): &(String, crate::world::Value)) -> StateNode {
    StateNode::of_value(name, name.clone(), value)
}

fn point_item(point: &PointView) -> Item {
    let marker = match point.kind {
        PointKind::Breakpoint => Styled::new("debug.breakpoint", "● "),
        PointKind::Watch => Styled::new("debug.breakpoint", "◆ "),
        PointKind::Display => Styled::new("ui.dim", "◇ "),
    };
    let value = point.value.as_deref().unwrap_or_default();
    let body = Styled::new("state.name", padded(&point.text)).with(value_role(value), value);
    Item {
        row: Row::new(marker, body).beside(Styled::new("ui.dim", format!("#{}", point.number))),
        target: if point.location.is_some() { Target::Source } else { Target::Nothing },
        subject: Subject::Point(point.number),
        source: point.location.clone().map(Source::Location),
    }
}
