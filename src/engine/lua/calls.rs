//! The Lua calls that are live, which no copy of the state can hold.

use crate::engine::flows::FlowName;
use crate::engine::outbox::Heard;
use crate::engine::state::{Context, Frame, Phase, StoryState, Waiting};
use crate::engine::{Place, Recorded};
use crate::script::{self, Call};
use crate::source::Span;
use crate::world::{Callee, Value};

/// There is one live call for each [`Frame::Lua`], in the same order, and a log while there is any.
#[derive(Default)]
pub(in crate::engine) struct LuaCalls {
    pub live: Vec<LiveCall>,
    /// The calls of the flows that wait inside Lua.
    pub parked: Vec<(FlowName, Vec<LiveCall>)>,
    pub log: Option<CallLog>,
    pub last: Option<FinishedCall>,
}

/// How to make the live calls again: the state before the outermost, and all that happened since.
#[derive(Clone, Debug)]
pub(in crate::engine) struct CallLog {
    pub state: StoryState,
    pub changes: imbl::Vector<Recorded>,
    /// The outputs since the last change.
    pub heard: Heard,
}

impl LuaCalls {
    /// The innermost frame of this state is about to start Lua.
    pub fn start_log(&mut self, state: &StoryState) {
        self.log.get_or_insert_with(|| CallLog {
            state: StoryState { phase: Phase::Running, ..state.clone() },
            changes: imbl::Vector::new(),
            heard: Heard::default(),
        });
    }

    /// Abandons all but the outermost `live` calls.
    pub fn truncate(&mut self, live: usize) {
        self.remove(live.min(self.live.len())..self.live.len());
    }

    pub fn remove(&mut self, calls: std::ops::Range<usize>) {
        self.live.drain(calls);
        if self.live.is_empty() && self.parked.is_empty() {
            self.log = None;
        }
    }

    /// Sets the innermost `count` calls aside, while their flow waits.
    pub fn park(&mut self, flow: &FlowName, count: usize) {
        if count > 0 {
            self.parked.push((flow.clone(), self.live.split_off(self.live.len() - count)));
        }
    }

    pub fn unpark(&mut self, flow: &FlowName) {
        let own = self.parked.extract_if(.., |(name, _)| name == flow);
        self.live.extend(own.flat_map(|(_, calls)| calls));
    }

    pub fn drop_parked(&mut self, flow: &FlowName) {
        self.parked.retain(|(name, _)| name != flow);
        self.remove(0..0);
    }

    /// The live calls, then those that are parked.
    pub fn all(&self) -> impl Iterator<Item = &LiveCall> {
        self.live.iter().chain(self.parked.iter().flat_map(|(_, calls)| calls))
    }

    /// Gives the innermost call the results of its wait.
    pub fn answer(&mut self, reply: Vec<Value>) {
        if let Some(live) = self.live.last_mut() {
            live.next = Next::Resume(reply);
        }
    }

    /// Where the innermost call is, of blocks or of Lua.
    pub fn place(&self, state: &StoryState) -> Option<Place> {
        match state.frames.last()? {
            Frame::Block(frame) => frame.instr().map(|instr| Place::Block(instr.span)),
            Frame::Lua => self.live.last()?.line.map(Place::Line),
            Frame::Task(_) => None,
        }
    }
}

pub(in crate::engine) struct LiveCall {
    pub call: Call,
    pub context: Context,
    /// The line that it is stopped at.
    pub line: Option<script::Line>,
    pub(super) next: Next,
    /// All but the result.
    pub(super) report: FinishedCall,
}

/// A [`LiveCall`] as it was. Cloning it is cheap.
#[derive(Clone)]
pub(in crate::engine) struct CallSnapshot {
    call: script::Snapshot,
    context: Context,
    line: Option<script::Line>,
    next: Next,
    report: FinishedCall,
}

impl CallSnapshot {
    /// `None` until the call that it was taken of, or that was last restored from it, is dropped.
    pub fn restore(&self) -> Option<LiveCall> {
        let Self { call, context, line, next, report } = self.clone();
        Some(LiveCall { call: call.restore()?, context, line, next, report })
    }

    pub fn bytes(&self) -> usize {
        self.call.bytes()
    }
}

#[derive(Clone)]
pub(super) enum Next {
    Resume(Vec<Value>),
    /// Tell the observer of the line, then resume.
    Announce,
    /// Paused before a line that the observer knows of.
    Announced,
    /// Resume with the result of the action that it called.
    Collect,
    /// Resume once the frames above have returned.
    Continue,
    Wait(Waiting),
}

/// A Lua call that ran to its end.
#[derive(Clone, Debug)]
pub struct FinishedCall {
    pub callee: Callee,
    /// The block that made the call.
    pub span: Span,
    pub args: Vec<Value>,
    pub result: Value,
}

/// A Lua frame: which live call it is in, and how far from that call's innermost frame.
#[derive(Clone, Copy, Debug)]
pub(in crate::engine) struct LuaFrame {
    pub call: usize,
    pub level: usize,
}

impl LiveCall {
    pub fn is_waiting(&self) -> bool {
        matches!(self.next, Next::Wait(_))
    }

    /// `None` unless the call has begun, and is paused or waiting.
    pub fn snapshot(&mut self) -> Option<CallSnapshot> {
        let (context, line, next, report) =
            (self.context, self.line, self.next.clone(), self.report.clone());
        Some(CallSnapshot { call: self.call.snapshot()?, context, line, next, report })
    }

    pub fn unannounce(&mut self) {
        if matches!(self.next, Next::Announced) {
            self.next = Next::Announce;
        }
    }
}
