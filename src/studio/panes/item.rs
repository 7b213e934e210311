//! The rows of a list pane, and where each leads.

use crate::debug::{BranchId, Moment, Route, StateNode};
use crate::host::View;
use crate::source::{Location, Span};
use crate::studio::keymap::Keymap;
use crate::studio::widgets::{Row, Styled};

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
    Prefill(String),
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
    /// A problem that has a fix.
    Fix,
}

pub trait Listed {
    fn len(&self, view: &View) -> usize;
    fn item(&self, view: &View, index: usize) -> Option<Item>;
    /// What to show when there are no rows.
    fn placeholder(&self, view: &View, keymap: &Keymap) -> Styled;
}
