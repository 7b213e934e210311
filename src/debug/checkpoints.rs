//! States to replay from: dense near the present, and sparser further back.

use crate::engine::{Checkpoint, Machine, Status};

/// One is kept after this many changes or steps, which bounds the work of going back.
const CHANGES_APART: usize = 32;
const STEPS_APART: u64 = 20_000;
const MOST: usize = 256;
const MOST_BYTES: usize = 128 << 20;

/// In order, each with the number of the change after which the story was at rest there.
#[derive(Clone, Debug, Default)]
pub(super) struct Checkpoints {
    kept: Vec<(usize, Checkpoint)>,
    changes_since: usize,
    steps_since: u64,
}

impl Checkpoints {
    /// Called before the change after `input` is made.
    pub fn consider(&mut self, input: usize, machine: &Machine) {
        self.changes_since += 1;
        self.steps_since += machine.effort();
        let is_due = self.changes_since >= CHANGES_APART || self.steps_since >= STEPS_APART;
        let is_new = self.kept.last().is_none_or(|(last, _)| *last < input);
        if is_due && is_new && machine.status() != Status::Paused && !machine.is_inside_lua() {
            self.kept.push((input, machine.checkpoint()));
            (self.changes_since, self.steps_since) = (0, 0);
            self.thin(input);
        }
    }

    /// Drops those that are not from before this change, and gives the latest that is.
    pub fn back_before(&mut self, input: usize) -> Option<&(usize, Checkpoint)> {
        self.kept.truncate(self.kept.partition_point(|(at, _)| *at < input));
        (self.changes_since, self.steps_since) = (0, 0);
        self.kept.last()
    }

    pub fn drop_before(&mut self, input: usize) {
        self.kept.retain(|(at, _)| *at >= input);
    }

    fn thin(&mut self, now: usize) {
        let latest = self.kept.last().map_or(0, |(_, checkpoint)| checkpoint.weight());
        let most = (MOST_BYTES / latest.max(1)).clamp(2, MOST);
        // Each pass lets the gaps grow to a larger share of their distance from the present.
        for share in [8, 2, 1] {
            if self.kept.len() <= most {
                return;
            }
            let mut previous = 0;
            self.kept.retain(|&(at, _)| {
                let is_kept = (at - previous) * share >= now - at;
                previous = if is_kept { at } else { previous };
                is_kept
            });
        }
        self.kept.drain(..self.kept.len().saturating_sub(most));
    }
}
