//! Runs forwards, until a step is done, a breakpoint or watch is hit, or the story rests.

use std::sync::atomic::{AtomicBool, Ordering};

use super::points::Points;
use super::replay::Trail;
use super::session::Audience;
use super::{Moment, Session};
use crate::engine::{
    Change, Key, Observer, Place, Recorded, Refusal, RefusalCode, Status, Unobserved,
};
use crate::script::Flow;
use crate::world::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pace {
    Run,
    Into,
    /// Until the story is no deeper than this.
    Over((usize, usize)),
    /// Until it is less deep.
    Out((usize, usize)),
    /// Until a block that was typed into the debugger has run.
    PastTyped,
}

/// Pauses wherever the session might want to stop. The session, which can see the story, decides.
struct Sentry<'a> {
    points: &'a Points,
    interrupt: &'a AtomicBool,
    pauses_everywhere: bool,
    /// The step at which the next recorded change is due.
    due: Option<u64>,
    /// A breakpoint is on this event, or a watch has to be looked at.
    is_alert: bool,
    has_watches: bool,
}

impl Observer for Sentry<'_> {
    fn stop(&mut self, place: Place, step: u64) -> Flow {
        let might_stop = self.pauses_everywhere
            || self.is_alert
            || self.due == Some(step)
            || self.points.all.iter().any(|point| point.is_at(place))
            || self.interrupt.load(Ordering::Relaxed);
        if might_stop { Flow::Pause } else { Flow::Run }
    }

    fn wrote(&mut self, _: Place, _: Key, _: &Value, _: &Value) {
        self.is_alert |= self.has_watches;
    }
}

/// A file's top level, running only to define the function that was called, is not worth a step.
pub(super) fn is_worth_a_step(place: Place) -> bool {
    !matches!(place, Place::Line(line) if line.is_setup)
}

impl Session {
    /// Runs on, and tells whether it was a breakpoint or a watch that stopped it.
    pub(super) fn run(&mut self, pace: Pace) -> bool {
        loop {
            let has_watches = self.points.has_watches();
            let is_starting = self.machine.step() == 0;
            let mut sentry = Sentry {
                pauses_everywhere: pace != Pace::Run || self.points.watches_locals(),
                due: self.retraced().and_then(|next| Some(next.paused?.step)),
                is_alert: is_starting
                    && (has_watches
                        || self.points.all.iter().any(|point| self.breaks_on_event(point))),
                has_watches,
                points: &self.points,
                interrupt: &self.interrupt,
            };
            self.machine.run(&mut sentry);
            self.collect(Audience::Everyone);
            let place = self.machine.place().filter(|_| self.machine.status() == Status::Paused);
            let mut hits = self.points.changed_watches(&mut self.machine);
            hits.extend(place.map(|place| self.hit_breakpoints(place)).unwrap_or_default());
            let is_hit = !hits.is_empty();
            hits.into_iter().for_each(|hit| self.remark(hit));
            let has_arrived = place.map_or(pace != Pace::Run, |place| self.completes(pace, place));
            if is_hit || has_arrived || self.interrupt.load(Ordering::Relaxed) {
                return is_hit;
            }
            if !self.retrace() && self.machine.status() != Status::Paused {
                return false;
            }
        }
    }

    fn completes(&mut self, pace: Pace, place: Place) -> bool {
        match pace {
            Pace::Run => false,
            Pace::PastTyped => !self.machine.is_running_typed(),
            _ if !is_worth_a_step(place) => false,
            Pace::Into => true,
            Pace::Over(depth) => self.machine.depth() <= depth,
            Pace::Out(depth) => self.machine.depth() < depth,
        }
    }

    /// The next change, if it is one that the author stepped back over.
    fn retraced(&self) -> Option<&Recorded> {
        self.timeline.change(self.cursor + 1).filter(|_| self.cursor < self.horizon)
    }

    /// Makes that change if this is where it was made, and tells whether it did.
    pub(super) fn retrace(&mut self) -> bool {
        let is_due = |_: &&Recorded| self.moment() == self.timeline.end_of(self.cursor);
        let Some(next) = self.retraced().filter(is_due).cloned() else { return false };
        let made = self.enact_again(&next, &mut Unobserved);
        if let Err(reason) = &made {
            self.stall(Moment { input: self.horizon, step: None }.into(), reason);
        }
        made.is_ok()
    }

    /// `step`, `next`, `finish` and `continue`.
    pub(super) fn advance(&mut self, pace: Pace) -> Result<(), Refusal> {
        let status = self.machine.status();
        if status == Status::Paused || self.retraced().is_some() {
            self.set_out();
            self.retrace();
            let is_new_input = status != Status::Paused && pace != Pace::Run;
            self.run(if is_new_input { Pace::Into } else { pace });
            return Ok(());
        }
        match (status, pace) {
            (Status::Waiting, Pace::Run | Pace::Out(_)) => self.is_armed = false,
            (Status::Waiting, _) => {
                self.is_armed = true;
                self.remark("The next input will stop at its first block.");
            }
            (Status::Fault, _) => {
                return RefusalCode::BadCommand
                    .refuse("The story cannot run past a fault. Fix it and reload, or go `back`.");
            }
            _ => {
                return RefusalCode::BadCommand
                    .refuse("The story is over. `back`, `undo` and `restart` go back into it.");
            }
        }
        Ok(())
    }

    /// `do` and `roll`. A story that is paused stays so.
    pub(super) fn intervene(&mut self, change: Change) -> Result<(), Refusal> {
        let paused = self.moment().step.map(|step| {
            let mut trail = Trail::new(self.machine.world().sources.clone());
            self.rerun(Some(step), &mut trail);
            trail.pause(step)
        });
        let (pace, frame) =
            (if paused.is_some() { Pace::PastTyped } else { Pace::Run }, self.frame);
        let (at, remarks) = (self.machine.place(), self.remarks.len());
        self.commit(Recorded { paused, ..change.into() }, pace)?;
        if self.machine.place() == at {
            // The breakpoint that the story was already at is no news.
            self.remarks.truncate(remarks);
            self.frame = frame.min(self.machine.stack().len().saturating_sub(1));
        }
        Ok(())
    }
}
