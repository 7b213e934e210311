//! The history in segments: a state to replay each from, and the code that it ran.

use super::edit::{Edit, is_description};
use crate::engine::{Checkpoint, Key, Machine, Observer, Place, Status};
use crate::script::{Dice, Flow};
use crate::world::{EntityId, RoutineId, Value, WaitOption, World};

/// A segment ends after this many changes or steps, which bounds the work of going back.
const MOST_CHANGES: usize = 32;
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

/// The code that a segment depends on.
#[derive(Clone, Debug, Default)]
pub(super) struct Usage {
    /// Those that it ran. They are sorted once it has ended.
    routines: Vec<RoutineId>,
    /// The entities whose descriptions it read or wrote, sorted likewise.
    described: Vec<EntityId>,
    has_lua: bool,
    /// It also depends on how the code is written, as a save and a change made while paused do.
    pub reads_source: bool,
}

impl Usage {
    fn add(&mut self, routine: RoutineId) {
        const MOST_UNSORTED: usize = 256;
        if self.routines.last() != Some(&routine) {
            if self.routines.len() >= MOST_UNSORTED.max(self.routines.capacity()) {
                self.sort();
                self.routines.reserve(self.routines.len());
            }
            self.routines.push(routine);
        }
    }

    fn sort(&mut self) {
        self.routines.sort_unstable();
        self.routines.dedup();
        self.described.sort_unstable();
        self.described.dedup();
    }

    fn merge(&mut self, other: Self) {
        self.routines.extend(other.routines);
        self.described.extend(other.described);
        self.has_lua |= other.has_lua;
        self.reads_source |= other.reads_source;
        self.sort();
    }

    pub fn is_affected_by(&self, edit: &Edit) -> bool {
        self.reads_source
            || self.has_lua && edit.changes_lua
            || overlap(&self.routines, &edit.routines)
            || overlap(&self.described, &edit.described)
    }
}

/// Both lists are sorted.
fn overlap<T: Ord>(a: &[T], b: &[T]) -> bool {
    let (few, many) = if a.len() < b.len() { (a, b) } else { (b, a) };
    few.iter().any(|item| many.binary_search(item).is_ok())
}

/// Notes the routines that run, for an observer that has other concerns.
pub(super) struct Tracked<'a, O: ?Sized>(pub &'a mut Usage, pub &'a mut O);

impl<O: Observer + ?Sized> Observer for Tracked<'_, O> {
    fn entered(&mut self, routine: RoutineId) {
        self.0.add(routine);
    }

    fn stop(&mut self, place: Place, step: u64) -> Flow {
        self.1.stop(place, step)
    }

    fn wrote(&mut self, place: Place, key: Key, old: &Value, new: &Value) {
        if let Key::Attr(owner, name) = key
            && is_description(name)
            && !self.0.described.contains(&owner)
        {
            self.0.described.push(owner);
        }
        self.1.wrote(place, key, old, new);
    }

    fn needs_old_values(&self) -> bool {
        self.1.needs_old_values()
    }

    fn took(&mut self, option: &WaitOption) {
        self.1.took(option);
    }

    fn rolled(&mut self, dice: Dice, value: &Value) {
        self.1.rolled(dice, value);
    }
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
        let ended = self.current();
        ended.has_lua |= has_lua;
        ended.described.extend(machine.take_described());
        ended.sort();
        let (checkpoint, usage) = (machine.checkpoint(), Usage::default());
        let bytes =
            checkpoint.weight_since(self.last().map(|last| &last.checkpoint), machine.world());
        self.push(Segment { after, checkpoint, usage, bytes });
        self.reopen(machine);
        if self.bytes > MOST_BYTES {
            self.thin(after, machine.world());
        }
        true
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
                    segment.bytes = segment
                        .checkpoint
                        .weight_since(self.last().map(|it| &it.checkpoint), world);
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
