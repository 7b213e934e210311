//! Counts what one input uses, so that a runaway stops at the same place in every run.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use super::Limits;
use super::error::{RunResult, runaway};

/// Copying or comparing this many bytes takes about as long as a block.
const BYTES_PER_STEP: usize = 256;

/// Expressions are worked out through a shared reference, so the counts are cells.
#[derive(Debug)]
pub(super) struct Meter {
    pub limits: Limits,
    steps: Cell<u64>,
    output: Cell<usize>,
    /// What Lua printed from inside an expression, where it cannot reach the story's output.
    pub printed: RefCell<Vec<Arc<str>>>,
}

impl Meter {
    pub fn new(limits: Limits) -> Self {
        Self { limits, steps: Cell::new(0), output: Cell::new(0), printed: RefCell::default() }
    }

    pub fn steps(&self) -> u64 {
        self.steps.get()
    }

    pub fn spend(&self, steps: u64) -> RunResult<()> {
        self.steps.set(self.steps.get().saturating_add(steps));
        if self.steps.get() <= self.limits.steps {
            return Ok(());
        }
        runaway(format!(
            "runaway: this input passed the limit of {} steps without waiting (`--max-steps` raises it)",
            self.limits.steps
        ))
    }

    pub fn handle_bytes(&self, bytes: usize) -> RunResult<()> {
        self.spend((bytes / BYTES_PER_STEP) as u64)
    }

    pub fn write(&self, bytes: usize) -> RunResult<()> {
        // Each line costs something, or empty ones could be said without end.
        const LINE: usize = 64;
        self.output.set(self.output.get().saturating_add(bytes + LINE));
        if self.output.get() <= self.limits.output {
            return Ok(());
        }
        runaway(format!(
            "runaway: this input passed the limit of {} bytes of output (`--max-output` raises it)",
            self.limits.output
        ))
    }

    pub fn hold(&self, bytes: usize) -> RunResult<()> {
        if bytes <= self.limits.memory {
            return Ok(());
        }
        runaway(format!(
            "runaway: the story's values passed the memory limit of {} bytes (`--max-memory` raises it)",
            self.limits.memory
        ))
    }
}
