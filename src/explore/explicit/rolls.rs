//! The ways in which one input's rolls can fall. They are learnt by playing it: a run that makes a
//! roll which is not forced is given up, and made again for each outcome of that roll.

use std::collections::VecDeque;

use crate::world::Value;

const MOST_RUNS: usize = 4_096;
const MOST_FORCED: usize = 100;
const MOST_STEPS: u64 = 2_000_000;
/// Past those limits, this many of the runs that remain are finished by the seed.
const SAMPLED_RUNS: usize = 64;

pub struct Rolls {
    /// The rolls to force in each run to come, the fewest first.
    pending: VecDeque<Vec<Value>>,
    runs: usize,
    steps: u64,
    /// Whether a roll that is not forced still makes more runs.
    pub branches: bool,
}

impl Rolls {
    pub fn new() -> Self {
        Self { pending: VecDeque::from([Vec::new()]), runs: 0, steps: 0, branches: true }
    }

    pub fn next_run(&mut self) -> Option<Vec<Value>> {
        self.runs += 1;
        self.pending.pop_front()
    }

    pub fn spend(&mut self, steps: u64) {
        self.steps += steps;
    }

    /// Adds a run for each outcome of the roll after these. It is false once there are too many.
    pub fn branch(&mut self, forced: &[Value], outcomes: Vec<Value>) -> bool {
        self.pending.extend(outcomes.into_iter().map(|outcome| [forced, &[outcome]].concat()));
        self.branches = self.runs + self.pending.len() <= MOST_RUNS
            && forced.len() <= MOST_FORCED
            && self.steps <= MOST_STEPS;
        if !self.branches {
            let stride = self.pending.len().div_ceil(SAMPLED_RUNS).max(1);
            self.pending = self.pending.drain(..).step_by(stride).collect();
        }
        self.branches
    }

    /// Drops the runs that remain, and tells whether there were any.
    pub fn give_up(&mut self) -> bool {
        !std::mem::take(&mut self.pending).is_empty()
    }
}
