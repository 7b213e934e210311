//! The history in segments: a state to replay each from, and the code that it ran.

use super::usage::Usage;
use crate::engine::{Checkpoint, Machine, Status, Store};
use crate::world::{Renumbering, World};

/// A segment ends after this many changes or steps, which bounds the work of going back. Tests
/// have shorter ones, so that their short histories cross several.
const MOST_CHANGES: usize = if cfg!(test) { 32 } else { 128 };
const MOST_STEPS: u64 = 20_000;
/// Past this, segments far from the present are merged.
const MOST_BYTES: usize = 128 << 20;

#[derive(Clone, Debug)]
pub(super) struct Segment {
    /// The change after which it starts, with the story at rest.
    pub after: usize,
    pub checkpoint: Checkpoint,
    pub usage: Usage,
    /// Roughly what its checkpoint does not share with the one before.
    bytes: usize,
}

/// Covers the timeline from its root up to the present, with no gaps. The first segment starts at the
/// root and has no checkpoint. The last is still open, so what it has used is not yet known in full.
#[derive(Clone, Debug, Default)]
pub(super) struct Segments {
    first: Usage,
    /// In order.
    later: Vec<Segment>,
    bytes: usize,
    changes_since: usize,
    steps_since: u64,
    /// The machine's count of Lua calls when the open segment began.
    lua_calls: u64,
}

impl Segments {
    pub fn current(&mut self) -> &mut Usage {
        self.later.last_mut().map_or(&mut self.first, |segment| &mut segment.usage)
    }

    /// Counts the latest change, and tells whether the open segment is long enough.
    pub fn is_due(&mut self, machine: &Machine) -> bool {
        self.current().note_output(machine);
        self.changes_since += 1;
        self.steps_since += machine.effort();
        self.changes_since >= MOST_CHANGES || self.steps_since >= MOST_STEPS
    }

    /// Starts the count again.
    pub fn postpone(&mut self) {
        (self.changes_since, self.steps_since) = (0, 0);
    }

    /// Ends the open segment and starts another, if the story can be copied here. Tells whether it did.
    pub fn begin(&mut self, after: usize, machine: &Machine) -> bool {
        let is_new = self.later.last().is_none_or(|last| last.after < after);
        if !is_new
            || matches!(machine.status(), Status::Paused | Status::Fault)
            || machine.is_inside_lua()
        {
            return false;
        }
        let has_lua = machine.lua_calls() != self.lua_calls;
        self.current().note_output(machine);
        self.current().finish(machine, has_lua);
        let (checkpoint, usage) = (machine.checkpoint(), Usage::default());
        let bytes = self.weight_after_last(&checkpoint, Store::most_weight_since);
        self.push(Segment { after, checkpoint, usage, bytes });
        self.reopen(machine);
        if self.bytes > MOST_BYTES {
            self.thin(after, machine.world());
        }
        true
    }

    fn weight_after_last(
        &self,
        checkpoint: &Checkpoint,
        unshared: impl Fn(&Store, &Store) -> usize,
    ) -> usize {
        let (store, last) = (checkpoint.store(), self.last().map(|it| it.checkpoint.store()));
        checkpoint.own_weight() + last.map_or(store.weight(), |last| unshared(store, last))
    }

    pub fn push(&mut self, segment: Segment) {
        self.bytes += segment.bytes;
        self.later.push(segment);
    }

    /// The machine is at the start of the last segment.
    pub fn reopen(&mut self, machine: &Machine) {
        self.postpone();
        self.lua_calls = machine.lua_calls();
        drop(machine.take_described());
    }

    /// Drops the segments that start after this change or later.
    pub fn cut_from(&mut self, input: usize) {
        let kept = self.later.partition_point(|segment| segment.after < input);
        self.bytes -= self.later.drain(kept..).map(|segment| segment.bytes).sum::<usize>();
    }

    /// Gives routines their ids in an edited world. Segments from the first that has a flow are dropped.
    pub fn renumber(&mut self, renumbering: &Renumbering) {
        if let Some(segment) = self.later.iter().find(|it| it.checkpoint.has_flows()) {
            self.cut_from(segment.after);
        }
        self.first.renumber(renumbering);
        for segment in &mut self.later {
            segment.usage.renumber(renumbering);
            segment.checkpoint.renumber(renumbering);
        }
    }

    /// The change after this one has become a part of it.
    pub fn merge_at(&mut self, input: usize) {
        if let Some(segment) = self.later.pop_if(|segment| segment.after >= input) {
            self.bytes -= segment.bytes;
            self.current().merge(segment.usage);
        }
    }

    /// A copy that has only the latest checkpoint from before a change.
    pub fn only_before(&self, input: usize) -> Self {
        let mut copy = Self::default();
        let earlier = &self.later[..self.later.partition_point(|segment| segment.after < input)];
        earlier.last().into_iter().for_each(|segment| copy.push(segment.clone()));
        copy
    }

    pub fn last(&self) -> Option<&Segment> {
        self.later.last()
    }

    /// Leaves only the first segment, and gives the others.
    pub fn take_later(&mut self) -> Vec<Segment> {
        self.bytes = 0;
        let room = Vec::with_capacity(self.later.len());
        std::mem::replace(&mut self.later, room)
    }

    /// The timeline's root has moved up to a save made after this change.
    pub fn fold(&mut self, first: usize) {
        self.later.retain(|segment| segment.after > first);
        self.bytes = self.later.iter().map(|segment| segment.bytes).sum();
        self.first.reads_source = true;
    }

    /// Each pass lets segments grow to a larger share of their distance from the present.
    fn thin(&mut self, now: usize, world: &World) {
        for share in [32, 8, 2, 1, 0] {
            let mut previous = 0;
            for mut segment in self.take_later() {
                if (segment.after - previous) * share >= now - segment.after {
                    previous = segment.after;
                    let exactly = |store: &Store, last: &Store| store.weight_since(last, world);
                    segment.bytes = self.weight_after_last(&segment.checkpoint, exactly);
                    self.push(segment);
                } else {
                    self.current().merge(segment.usage);
                }
            }
            if self.bytes <= MOST_BYTES / 2 {
                return;
            }
        }
    }
}
