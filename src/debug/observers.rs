//! Small observers with which the debugger follows a replay.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::engine::{Key, Observer, Pause, Place};
use crate::script::{Dice, Flow};
use crate::source::{Digest, Sources};
use crate::world::{RoutineId, Value, WaitOption};

/// Pauses when the author asks.
#[derive(Clone)]
pub(super) struct Interrupt(pub Arc<AtomicBool>);

impl Interrupt {
    pub fn is_set(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

impl Observer for Interrupt {
    fn stop(&mut self, _: Place, _: u64) -> Flow {
        if self.is_set() { Flow::Pause } else { Flow::Run }
    }
}

/// Pauses at a step, and lets another observer follow the way there.
pub(super) struct Until<'a, O: ?Sized> {
    pub step: Option<u64>,
    pub follower: &'a mut O,
    pub trace: Option<Trace>,
}

impl<'a, O: ?Sized> Until<'a, O> {
    pub fn new(step: Option<u64>, follower: &'a mut O) -> Self {
        Self { step, follower, trace: None }
    }
}

impl<O: Observer + ?Sized> Observer for Until<'_, O> {
    fn stop(&mut self, place: Place, step: u64) -> Flow {
        let flow = self.follower.stop(place, step);
        if let Some(trace) = &mut self.trace {
            trace.stop(place, step);
        }
        if self.step == Some(step) { Flow::Pause } else { flow }
    }

    fn wrote(&mut self, place: Place, key: Key, old: &Value, new: &Value) {
        self.follower.wrote(place, key, old, new);
    }

    fn needs_old_values(&self) -> bool {
        self.follower.needs_old_values()
    }

    fn entered(&mut self, routine: RoutineId) {
        self.follower.entered(routine);
    }

    fn took(&mut self, option: &WaitOption) {
        self.follower.took(option);
    }

    fn rolled(&mut self, dice: Dice, value: &Value) {
        self.follower.rolled(dice, value);
    }
}

/// A digest of the code that ran before the latest stop.
pub(super) struct Trace {
    sources: Sources,
    digest: Digest,
    next: Option<Place>,
}

impl Trace {
    pub fn new(sources: Sources) -> Self {
        Self { sources, digest: Digest::default(), next: None }
    }

    pub fn pause(&self, step: u64) -> Pause {
        Pause { step, trail: self.digest.0 }
    }
}

impl Observer for Trace {
    fn stop(&mut self, place: Place, _: u64) -> Flow {
        if let Some(ran) = self.next.replace(place) {
            let words = self.sources.text(ran.span(&self.sources)).split_whitespace();
            self.digest = words.fold(self.digest, Digest::with);
        }
        Flow::Run
    }
}
