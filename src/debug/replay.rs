//! Reaches any moment of the timeline by silently making its changes again.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::session::Audience;
use super::{Entry, Moment, Session};
use crate::engine::{Change, Key, Observer, Pause, Place, Recorded, Refusal, Status, Unobserved};
use crate::script::Flow;
use crate::source::{Digest, Sources};
use crate::world::Value;

/// Pauses at a step, and lets another observer follow the way there.
struct Replayer<'a> {
    until: Option<u64>,
    follower: &'a mut dyn Observer,
    trail: Option<Trail>,
}

impl Observer for Replayer<'_> {
    fn stop(&mut self, place: Place, step: u64) -> Flow {
        let flow = self.follower.stop(place, step);
        if let Some(trail) = &mut self.trail {
            trail.stop(place, step);
        }
        if self.until == Some(step) { Flow::Pause } else { flow }
    }

    fn needs_old_values(&self) -> bool {
        self.follower.needs_old_values()
    }

    fn wrote(&mut self, place: Place, key: Key, old: &Value, new: &Value) {
        self.follower.wrote(place, key, old, new);
    }
}

/// A digest of the code that ran before the latest stop.
pub(super) struct Trail {
    sources: Sources,
    behind: Digest,
    next: Option<Place>,
}

impl Trail {
    pub fn new(sources: Sources) -> Self {
        Self { sources, behind: Digest::default(), next: None }
    }

    pub fn pause(&self, step: u64) -> Pause {
        Pause { step, trail: self.behind.0 }
    }
}

impl Observer for Trail {
    fn stop(&mut self, place: Place, _: u64) -> Flow {
        if let Some(ran) = self.next.replace(place) {
            self.behind = self
                .sources
                .text(ran.span(&self.sources))
                .split_whitespace()
                .fold(self.behind, Digest::with);
        }
        Flow::Run
    }
}

/// Pauses when the author asks.
pub(super) struct Interruptible(pub Arc<AtomicBool>);

impl Observer for Interruptible {
    fn stop(&mut self, _: Place, _: u64) -> Flow {
        if self.0.load(Ordering::Relaxed) { Flow::Pause } else { Flow::Run }
    }
}

impl Session {
    /// Makes the change after the cursor, and returns it as it now reads if it has been reworded.
    pub(super) fn enact(
        &mut self,
        recorded: &Recorded,
        observer: &mut dyn Observer,
    ) -> Result<Option<Change>, Refusal> {
        self.checkpoints.consider(self.cursor, &self.machine);
        let reworded = self.machine.apply(recorded, observer)?;
        self.cursor += 1;
        self.ear.count = 0;
        self.transcript
            .push(self.cursor, Entry::from(reworded.as_ref().unwrap_or(&recorded.change)));
        Ok(reworded)
    }

    pub(super) fn enact_again(
        &mut self,
        recorded: &Recorded,
        observer: &mut dyn Observer,
    ) -> Result<(), String> {
        if let Some(change) = self.enact(recorded, observer).map_err(|refusal| refusal.message)? {
            self.timeline.reword(self.cursor, change);
        }
        Ok(())
    }

    /// Leaves the story about to start, or about to take up the root's snapshot.
    pub(super) fn go_to_root(&mut self) {
        self.cursor = self.timeline.first;
        self.checkpoints.back_before(0);
        self.transcript.cut_from(self.cursor);
        self.ear.count = 0;
        match &self.timeline.root {
            Some(root) => {
                self.transcript.push(self.cursor, Entry::Debugger(root.label.clone()));
                self.machine.resume(&root.save);
            }
            None => self.machine.restart(self.seed),
        }
    }

    /// Goes back to where a change has not been made yet, by as little as the checkpoints allow.
    pub(super) fn retreat_before(&mut self, input: usize) {
        let Some((at, checkpoint)) = self.checkpoints.back_before(input) else {
            return self.go_to_root();
        };
        self.machine.restore(checkpoint);
        self.cursor = *at;
        self.transcript.cut_from(at + 1);
    }

    /// Goes to a moment that has been reached before in this world.
    pub(super) fn seek(&mut self, to: Moment) {
        // Such a moment can be reached again, since play is repeatable.
        let _ = self.seek_with(to, &mut Unobserved);
    }

    pub(super) fn seek_with(
        &mut self,
        to: Moment,
        follower: &mut dyn Observer,
    ) -> Result<(), String> {
        let may_be_past_next =
            to.input > self.cursor && self.timeline.end_of(self.cursor).step.is_some();
        if to < self.moment() || may_be_past_next {
            self.retreat_before(to.input.min(self.cursor));
        }
        self.replay_to(to, follower)
    }

    /// Makes the latest change again up to this point of it, so that an observer can follow.
    pub(super) fn rerun(&mut self, step: Option<u64>, follower: &mut dyn Observer) {
        let input = self.cursor;
        self.retreat_before(input);
        if input > self.timeline.first {
            self.seek(self.timeline.end_of(input - 1));
        }
        let _ = self.replay_to(Moment { input, step }, follower);
    }

    /// Goes forwards. It fails, with the reason, before a change that no longer applies.
    pub(super) fn replay_to(
        &mut self,
        to: Moment,
        follower: &mut dyn Observer,
    ) -> Result<(), String> {
        loop {
            let next =
                self.timeline.change(self.cursor + 1).filter(|_| self.cursor < to.input).cloned();
            let pause = next.as_ref().and_then(|next| next.paused);
            let until = if next.is_some() { pause.map(|pause| pause.step) } else { to.step };
            let is_checked = pause.is_some() && self.machine.step() == 0;
            let trail = is_checked.then(|| Trail::new(self.machine.world().sources.clone()));
            let mut replayer = Replayer { until, follower, trail };
            if until.is_none() || until != self.moment().step {
                self.machine.run(&mut replayer);
            }
            let trail = replayer.trail.map(|trail| trail.pause(self.machine.step()));
            self.collect(Audience::Transcript);
            let is_cut_short =
                self.machine.status() == Status::Paused && self.moment().step != until;
            let Some(next) = next.filter(|_| !is_cut_short) else { return Ok(()) };
            if self.moment().step != until || trail.is_some_and(|trail| Some(trail) != pause) {
                return Err(
                    "It was made while paused, and the code before that step has been edited."
                        .into(),
                );
            }
            self.enact_again(&next, follower)?;
        }
    }
}
