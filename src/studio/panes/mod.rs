//! The panes. Most are lists, and say only what their rows are and where each leads.

mod answer;
mod flows;
mod item;
mod map;
mod options;
mod pane;
mod phrases;
mod playthroughs;
mod problems;
mod stack;
mod state;
mod story;
mod timeline;
mod tree;

use std::sync::Arc;

pub use answer::{AnswerPane, Topic};
pub use item::{Item, Listed, Source, Subject, Target};
pub use map::MapPane;
pub use options::signature;
pub use pane::Pane;
pub use phrases::{NOT_LOADED, count, hint};
pub use story::StoryPane;
pub use tree::Tree;

use super::widgets::List;
use crate::host::View;

#[derive(Default)]
pub struct Panes {
    pub story: StoryPane,
    pub map: MapPane,
    pub answer: AnswerPane,
    pub state: state::StatePane,
    options: options::OptionsPane,
    flows: flows::FlowsPane,
    stack: stack::StackPane,
    timeline: timeline::TimelinePane,
    tests: playthroughs::TestsPane,
    lists: [List; Pane::TABS.len() + 1],
}

impl Panes {
    /// Takes in a new view. `old` is the one before it.
    /// The `held` pane stays where the author has put it.
    pub fn update(&mut self, old: &View, view: &View, held: Option<Pane>) {
        let place = |view: &View| {
            let story = view.story.as_ref()?;
            Some((
                story.timeline.cursor,
                story.timeline.line.len(),
                story.at,
                story.transcript.len(),
            ))
        };
        let present = self.timeline.update(view);
        if place(old) != place(view) {
            if held != Some(Pane::Story) {
                self.story.follow();
            }
            if held != Some(Pane::Map) {
                self.map.follow();
            }
            if held != Some(Pane::Timeline) {
                self.list(Pane::Timeline).select(present);
            }
        }
        if !Arc::ptr_eq(&old.tests, &view.tests) {
            self.tests.update(&view.tests);
        }
        if let Some(first) =
            problems::first_finding(view).filter(|_| problems::first_finding(old).is_none())
        {
            self.list(Pane::Problems).select(first);
        }
        let is_new_wait = old.story.as_ref().map(|it| it.at) != view.story.as_ref().map(|it| it.at);
        let selected = self.selected(Pane::Options, old).map(|item| item.target);
        self.options.update(view);
        let kept = view.story.as_ref().filter(|_| !is_new_wait).zip(selected);
        let kept = kept.and_then(|(story, target)| self.options.position(story, &target));
        self.list(Pane::Options).select(kept.unwrap_or(0));
        self.rebuild(Pane::State, view);
        self.rebuild(Pane::Stack, view);
        self.rebuild(Pane::Flows, view);
    }

    /// Works a tree's rows out again, keeping the selection on its row.
    pub fn rebuild(&mut self, pane: Pane, view: &View) {
        let selected = self.lists[pane as usize].selected();
        let key = self.tree(pane).and_then(|tree| tree.key(selected));
        match pane {
            Pane::State => self.state.rebuild(view),
            Pane::Stack => self.stack.rebuild(view),
            Pane::Flows => self.flows.rebuild(view),
            _ => return,
        }
        let index = self.tree(pane).zip(key).and_then(|(tree, key)| tree.position(&key));
        if let Some(index) = index.filter(|&index| index != selected && selected > 0) {
            self.list(pane).select(index);
        }
    }

    pub fn toggle_fold(&mut self, pane: Pane, view: &View) {
        let at = self.list(pane).selected();
        if let Some(tree) = self.tree(pane) {
            tree.toggle(at);
            self.rebuild(pane, view);
        } else if pane == Pane::Options {
            self.options.toggle(view);
        }
    }

    pub fn tree(&mut self, pane: Pane) -> Option<&mut Tree> {
        match pane {
            Pane::State => Some(&mut self.state.tree),
            Pane::Stack => Some(&mut self.stack.tree),
            Pane::Flows => Some(&mut self.flows.tree),
            _ => None,
        }
    }

    pub fn list(&mut self, pane: Pane) -> &mut List {
        &mut self.lists[pane as usize]
    }

    /// A list pane's rows and its scrolling. Story, Source and Map are not lists.
    pub fn listed(&mut self, pane: Pane) -> Option<(&dyn Listed, &mut List)> {
        let rows: &dyn Listed = match pane {
            Pane::Story | Pane::Source | Pane::Map => return None,
            Pane::Options => &self.options,
            Pane::Flows => &self.flows,
            Pane::State => &self.state,
            Pane::Stack => &self.stack,
            Pane::Problems => &problems::ProblemsPane,
            Pane::Timeline => &self.timeline,
            Pane::Tests => &self.tests,
            Pane::Answer => &self.answer,
        };
        Some((rows, &mut self.lists[pane as usize]))
    }

    pub fn selected(&mut self, pane: Pane, view: &View) -> Option<Item> {
        if pane == Pane::Map {
            return self.map.selected(view);
        }
        let (rows, list) = self.listed(pane)?;
        rows.item(view, list.selected().min(rows.len(view).checked_sub(1)?))
    }
}
