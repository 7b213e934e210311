//! The panes. Most are lists, and say only what their rows are and where each leads.

mod answer;
mod map;
mod options;
mod playthroughs;
mod problems;
mod stack;
mod state;
mod story;
mod timeline;
mod tree;

use std::sync::Arc;

pub use answer::AnswerPane;
pub use map::MapPane;
pub use options::signature;
pub use story::StoryPane;
pub use tree::Tree;

use super::keymap::Keymap;
use super::widgets::{List, Row, Styled};
use crate::debug::{BranchId, Moment, Route, StateNode};
use crate::host::View;
use crate::source::{Location, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pane {
    Story,
    Options,
    State,
    Stack,
    Source,
    Problems,
    Timeline,
    Map,
    Tests,
    /// The debugger's last answer. It opens above the input line.
    Answer,
}

impl Pane {
    pub const TABS: [Self; 9] = [
        Self::Story,
        Self::Options,
        Self::State,
        Self::Stack,
        Self::Source,
        Self::Problems,
        Self::Timeline,
        Self::Map,
        Self::Tests,
    ];

    /// Whether its rows start the story off, after which a stop is better seen in the source.
    pub fn leads_into_play(self) -> bool {
        matches!(self, Self::Options | Self::Problems | Self::Tests | Self::Map)
    }

    /// Whether it takes room from the other panes while it has the keyboard.
    pub fn likes_room(self) -> bool {
        matches!(self, Self::Problems | Self::Map | Self::Tests)
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Story => "Story",
            Self::Options => "Options",
            Self::State => "State",
            Self::Stack => "Lua stack",
            Self::Source => "Source",
            Self::Problems => "Problems",
            Self::Timeline => "Timeline",
            Self::Map => "Map",
            Self::Tests => "Tests",
            Self::Answer => "Answer",
        }
    }
}

/// A row, with what the keys do to it.
#[derive(Clone, Debug, Default)]
pub struct Item {
    pub row: Row,
    pub target: Target,
    pub subject: Subject,
    pub source: Option<Source>,
}

impl From<Row> for Item {
    fn from(row: Row) -> Self {
        Self { row, ..Self::default() }
    }
}

/// Where a row is written.
#[derive(Clone, Debug)]
pub enum Source {
    /// In the running story's files. Its column is worked out only when it is wanted.
    Span(Span),
    Location(Location),
}

impl Source {
    pub fn locate(self, view: &View) -> Option<Location> {
        match self {
            Self::Span(span) => Some(view.story.as_ref()?.world.sources.locate(span)),
            Self::Location(location) => Some(location),
        }
    }
}

/// What Enter does.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Target {
    #[default]
    Nothing,
    Source,
    /// Play this input line.
    Line(String),
    /// Put this in the input line, for the author to finish.
    Draft(String),
    Moment(Option<BranchId>, Moment),
    /// Play these lines from the start.
    Play(Route),
    Fold,
    Edit,
}

/// What `why`, `watch` and the other inspecting commands are about.
#[derive(Clone, Debug, Default)]
pub enum Subject {
    #[default]
    Nothing,
    Option(String),
    /// With its frame, if it is a local.
    Value(Box<StateNode>, Option<usize>),
    Lua {
        path: String,
        literal: String,
        frame: usize,
    },
    Point(usize),
}

pub trait Listed {
    fn len(&self, view: &View) -> usize;
    fn item(&self, view: &View, index: usize) -> Option<Item>;
    /// What to show when there are no rows.
    fn placeholder(&self, view: &View, keymap: &Keymap) -> Styled;
}

#[derive(Default)]
pub struct Panes {
    pub story: StoryPane,
    pub map: MapPane,
    pub answer: AnswerPane,
    pub state: state::StatePane,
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
        let kept = view.story.as_ref().filter(|_| !is_new_wait).zip(selected);
        let kept = kept.and_then(|(story, target)| options::position(story, &target));
        self.list(Pane::Options).select(kept.unwrap_or(0));
        self.rebuild(Pane::State, view);
        self.rebuild(Pane::Stack, view);
    }

    /// Works a tree's rows out again, keeping the selection on its row.
    pub fn rebuild(&mut self, pane: Pane, view: &View) {
        let selected = self.lists[pane as usize].selected();
        let key = self.tree(pane).and_then(|tree| tree.key(selected));
        match pane {
            Pane::State => self.state.rebuild(view),
            Pane::Stack => self.stack.rebuild(view),
            _ => return,
        }
        let index = self.tree(pane).zip(key).and_then(|(tree, key)| tree.position(&key));
        if let Some(index) = index.filter(|&index| index != selected && selected > 0) {
            self.list(pane).select(index);
        }
    }

    pub fn tree(&mut self, pane: Pane) -> Option<&mut Tree> {
        match pane {
            Pane::State => Some(&mut self.state.tree),
            Pane::Stack => Some(&mut self.stack.tree),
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
            Pane::Options => &options::OptionsPane,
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

/// A sentence in which the text between braces names a command, and is shown as its key.
pub fn hint(keymap: &Keymap, sentence: &str) -> Styled {
    let pieces = sentence.split(['{', '}']).enumerate();
    pieces.fold(Styled::default(), |line, (index, piece)| match index % 2 {
        0 => line.with("ui.dim", piece),
        _ => line.with("ui.key", keymap.spell(piece)),
    })
}

/// `1 error`, `12,000 states`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", indicatif::HumanCount(number as u64), if number == 1 { "" } else { "s" })
}

const NOT_LOADED: &str = "The story starts once its errors are fixed.";
