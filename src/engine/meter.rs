//! Counts what one input uses, so that a runaway stops at the same place in every run.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Limits;
use super::error::{RunResult, raise, runaway};
use crate::source::Atom;

/// Copying or comparing this many bytes takes about as long as a block.
const BYTES_PER_STEP: usize = 256;

/// Expressions are worked out through a shared reference, so the counts are cells.
#[derive(Clone, Debug)]
pub(super) struct Meter {
    pub limits: Limits,
    steps: Cell<u64>,
    output: Cell<usize>,
    labels: Cell<usize>,
    copied: Cell<usize>,
    /// The names that this input has made up for attributes, and the bytes that they keep.
    names: RefCell<(FxHashSet<Atom>, usize)>,
    /// What Lua printed from inside an expression, where it cannot reach the story's output.
    pub printed: RefCell<Vec<Arc<str>>>,
}

impl Meter {
    pub fn new(limits: Limits) -> Self {
        let (steps, output, labels, copied, names, printed) = Default::default();
        Self { limits, steps, output, labels, copied, names, printed }
    }

    pub fn steps(&self) -> u64 {
        self.steps.get()
    }

    pub fn output(&self) -> usize {
        self.output.get()
    }

    #[inline]
    pub fn spend(&self, steps: u64) -> RunResult<()> {
        self.steps.set(self.steps.get().saturating_add(steps));
        if self.steps.get() <= self.limits.steps { Ok(()) } else { self.too_many_steps() }
    }

    /// Counts the copying of a list or map that was shared. A checkpoint can be what shares it, so
    /// this is kept apart from the steps, which must be the same in every run.
    pub fn copy(&self, bytes: usize) -> RunResult<()> {
        self.copied.set(self.copied.get().saturating_add(bytes));
        let most = self
            .limits
            .steps
            .saturating_mul(BYTES_PER_STEP as u64)
            .saturating_add(self.limits.memory as u64);
        if self.copied.get() as u64 <= most { Ok(()) } else { self.too_many_steps() }
    }

    /// Whoever looks at a paused story shares its values, which is no fault of the story's.
    pub fn forget_copies(&self) {
        self.copied.set(0);
    }

    #[cold]
    fn too_many_steps(&self) -> RunResult<()> {
        runaway(format!(
            "runaway: this input passed the limit of {} steps without waiting (`--max-steps` raises it)",
            self.limits.steps
        ))
    }

    #[inline]
    pub fn handle_bytes(&self, bytes: usize) -> RunResult<()> {
        self.spend((bytes / BYTES_PER_STEP) as u64)
    }

    #[inline]
    pub fn write(&self, bytes: usize) -> RunResult<()> {
        self.output.set(self.output.get().saturating_add(bytes + Limits::PER_LINE));
        self.check_output(self.output.get())
    }

    /// Counts the label of an option. A wait's labels together are held to the limit on output.
    #[inline]
    pub fn label(&self, bytes: usize) -> RunResult<()> {
        self.labels.set(self.labels.get().saturating_add(bytes));
        self.check_output(self.labels.get())
    }

    pub fn forget_labels(&self) {
        self.labels.set(0);
    }

    /// The name of an attribute that is to be written. It is kept for good, so it counts as memory
    /// even if the attribute is then removed.
    pub fn intern(&self, name: &str) -> RunResult<Atom> {
        const ENTRY: usize = 48;
        check_name(name)?;
        let (name, (names, bytes)) = (Atom::from(name), &mut *self.names.borrow_mut());
        *bytes += if names.insert(name) { ENTRY + name.len() } else { 0 };
        self.hold(*bytes).map(|()| name)
    }

    #[inline]
    fn check_output(&self, bytes: usize) -> RunResult<()> {
        if bytes <= self.limits.output { Ok(()) } else { self.too_much_output() }
    }

    #[cold]
    fn too_much_output(&self) -> RunResult<()> {
        runaway(format!(
            "runaway: this input passed the limit of {} bytes of output (`--max-output` raises it)",
            self.limits.output
        ))
    }

    #[inline]
    pub fn hold(&self, bytes: usize) -> RunResult<()> {
        if bytes <= self.limits.memory { Ok(()) } else { self.too_much_memory() }
    }

    #[cold]
    fn too_much_memory(&self) -> RunResult<()> {
        runaway(format!(
            "runaway: the story's values passed the memory limit of {} bytes (`--max-memory` raises it)",
            self.limits.memory
        ))
    }
}

pub(super) fn check_name(name: &str) -> RunResult<()> {
    const LONGEST: usize = 256;
    if name.len() > LONGEST {
        return raise(format!("an attribute's name may be {LONGEST} bytes long at most"));
    }
    Ok(())
}
