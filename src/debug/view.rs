//! A plain picture of a session, for a front end to draw from on another thread.

use std::sync::Arc;

use imbl::Vector;

use super::{StateTree, Transcript};
pub use crate::engine::{FrameContents, FrameView};
use crate::engine::{Listing, Question, Recorded, Status};
use crate::source::{Location, Span};
use crate::world::{Value, World};

/// Making and cloning one costs the same for any size of world or history.
#[derive(Clone, Debug)]
pub struct StoryView {
    /// Every span here is in this world's sources.
    pub world: Arc<World>,
    pub seed: u64,
    pub status: Status,
    /// The block or Lua line that is next to run, that faulted, or that waits.
    pub at: Option<Span>,
    pub fault: Option<String>,
    /// The next input will stop at its first block.
    pub is_stepping: bool,
    pub transcript: Transcript,
    /// What is on offer, then what is hidden.
    pub options: Vec<Listing>,
    pub question: Option<Question>,
    /// Blocks and Lua in one stack, innermost first.
    pub frames: Vec<FrameView>,
    pub selected_frame: usize,
    pub last_lua_call: Option<LuaCallView>,
    pub state: StateTree,
    /// Breakpoints, watches and displayed expressions.
    pub points: Vec<PointView>,
    pub timeline: TimelineView,
}

/// The latest Lua call that ran to its end.
#[derive(Clone, Debug)]
pub struct LuaCallView {
    /// The file, and the function if one was named.
    pub name: String,
    /// The block that made the call.
    pub span: Span,
    pub args: Vec<Value>,
    pub result: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PointView {
    /// What `delete` takes.
    pub number: usize,
    pub kind: PointKind,
    /// The place, action, event or expression, with any `if`.
    pub text: String,
    /// Where to mark a breakpoint in the gutter.
    pub location: Option<Location>,
    /// The value of a watch or display, or why it has none.
    pub value: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PointKind {
    Breakpoint,
    Watch,
    Display,
}

/// The tree of all that was played. Changes are numbered from 1, and 0 is the story's start.
#[derive(Clone, Debug, Default)]
pub struct TimelineView {
    /// The number of the timeline's root: 0, unless old history has been folded away.
    pub first: usize,
    /// The current branch. Item `i` is change `first + i + 1`, and displays as an input line.
    pub line: Vector<Recorded>,
    /// The number of the latest change that has been played. The rest can be redone.
    pub cursor: usize,
    pub branches: Vec<Branch>,
    /// Why replay stopped before the next change, if it did.
    pub diverged: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct BranchId(pub u32);

/// Changes that were played, then left for others.
#[derive(Clone, Debug, PartialEq)]
pub struct Branch {
    pub id: BranchId,
    /// The branch that it leaves. `None` is the current one.
    pub parent: Option<BranchId>,
    /// The number of the last change that it shares. Item `i` of `changes` is `fork + i + 1`.
    pub fork: usize,
    pub changes: Vector<Recorded>,
}

/// A point in time on the current branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Moment {
    /// The number of the latest change made.
    pub input: usize,
    /// The stop that it is paused before, from 1. `None` is where that change comes to rest.
    pub step: Option<u64>,
}

impl Ord for Moment {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        let order = |moment: &Self| (moment.input, moment.step.is_none(), moment.step);
        order(self).cmp(&order(other))
    }
}

impl PartialOrd for Moment {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

/// One line of an answer from `why`, `who`, `stack` or `help`, which may lead somewhere.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AnswerLine {
    pub text: String,
    pub location: Option<Location>,
    pub moment: Option<Moment>,
}
