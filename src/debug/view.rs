//! A plain picture of a session, for a front end to draw from on another thread.

use std::sync::Arc;

use imbl::Vector;

use super::points::PointView;
use super::state_tree::StateTree;
use super::timeline::Branch;
use super::transcript::Transcript;
use crate::engine::{FlowView, Listing, Machine, Question, Recorded, Status};
pub use crate::engine::{FrameContents, FrameView};
use crate::source::Span;
use crate::world::{Callee, Ticks, Value, World};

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
    /// Every flow, with where it waits.
    pub flows: Vec<FlowView>,
    /// The time that has passed.
    pub clock: Ticks,
    /// The time until an `after` next runs out.
    pub next_timer: Option<Ticks>,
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

impl LuaCallView {
    pub(super) fn latest(machine: &Machine) -> Option<Self> {
        let (call, sources) = (machine.last_lua_call()?, &machine.world().sources);
        let name = match &call.callee {
            Callee::File(file) => sources.file(*file).path().into(),
            Callee::Function(file, name) => format!("{} {name}", sources.file(*file).path()),
            Callee::Snippet(_) => "do lua".into(),
        };
        Some(Self { name, span: call.span, args: call.args.clone(), result: call.result.clone() })
    }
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
