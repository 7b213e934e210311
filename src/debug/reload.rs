//! Takes up an edited world: by replaying the record, or from a snapshot.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::bookmark::{Bookmark, is_same};
use super::replay::Interruptible;
use super::session::Audience;
use super::stepping::Pace;
use super::timeline::{Snapshot, Timeline};
use super::{Entry, Moment, Session};
use crate::engine::{Machine, Observer, Output, Place, Save, Status};
use crate::script::Flow;
use crate::world::World;

/// A moment, described so that it can be found in an edited world.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Goal {
    input: usize,
    /// Paused at this code, when the change came to it for the nth time.
    pause: Option<(Bookmark, u64)>,
}

impl From<Moment> for Goal {
    fn from(moment: Moment) -> Self {
        Self { input: moment.input, pause: None }
    }
}

/// Counts the stops at one place from a step on, and pauses at one of them.
struct Visits {
    place: Place,
    from: u64,
    pause_at: Option<u64>,
    count: u64,
    last_step: Option<u64>,
}

impl Visits {
    fn new(place: Place, from: u64, pause_at: Option<u64>) -> Self {
        Self { place, from, pause_at, count: 0, last_step: None }
    }
}

impl Observer for Visits {
    fn stop(&mut self, place: Place, step: u64) -> Flow {
        if step < self.from || !is_same(place, self.place) {
            return Flow::Run;
        }
        (self.count, self.last_step) = (self.count + 1, Some(step));
        if self.pause_at == Some(self.count) { Flow::Pause } else { Flow::Run }
    }
}

impl Session {
    /// Where the author wants to be: here, unless a replay has stopped short.
    pub(super) fn goal(&mut self) -> Goal {
        match &self.stalled {
            Some((goal, _)) => goal.clone(),
            None => Goal { input: self.cursor, pause: self.describe_pause(0) },
        }
    }

    fn describe_pause(&mut self, from: u64) -> Option<(Bookmark, u64)> {
        let (step, place) = (self.moment().step?, self.machine.place()?);
        let mut visits = Visits::new(place, from, None);
        self.rerun(Some(step), &mut visits);
        Some((Bookmark::new(self.machine.world(), place)?, visits.count))
    }

    fn adopt(&mut self, world: Arc<World>) {
        self.set_out();
        self.points.bind(&world);
        self.machine = Machine::new(world, self.machine.settings());
    }

    /// Replays the record on this world, up to the present.
    pub fn reload(&mut self, world: Arc<World>) {
        let (goal, frame) = (self.goal(), self.frame);
        self.adopt(world);
        self.transcript.start_comparing();
        // A change made while paused is checked against the code before it, which only replay does.
        let made_paused = |&input: &usize| self.timeline.end_of(input).step.is_some();
        self.horizon = (goal.input..self.horizon).find(made_paused).unwrap_or(self.horizon);
        self.pursue(&goal);
        self.frame = frame.min(self.machine.stack().len().saturating_sub(1));
        if self.stalled.is_some() {
            return;
        }
        let count = self.cursor - self.timeline.first;
        let plural = if count == 1 { "" } else { "s" };
        self.remark(format!("Reloaded, and replayed {count} input{plural}."));
        if let Some(fault) = self.machine.fault() {
            let at = self.machine.world().sources.locate(fault.span);
            self.remark(format!("Fault at {at}: {}", fault.message));
        }
    }

    /// What the latest change said that it did not say before the last reload.
    pub fn changed_output(&self) -> Vec<Output> {
        let lines = (0..self.transcript.len()).rev().map_while(|index| {
            Some((index, self.transcript.get(index).filter(|line| line.input == self.cursor)?))
        });
        let changed = lines.filter_map(|(index, line)| match &line.entry {
            Entry::Output(output @ Output::Say { .. }) if self.transcript.is_changed(index) => {
                Some(output.clone())
            }
            _ => None,
        });
        let mut changed: Vec<_> = changed.take(20).collect();
        changed.reverse();
        changed
    }

    /// Replays from the root.
    pub(super) fn pursue(&mut self, goal: &Goal) {
        self.stalled = None;
        self.go_to_root();
        let to = Moment {
            input: goal.input.clamp(self.timeline.first, self.timeline.last()),
            step: None,
        };
        let replayed = self.replay_to(to, &mut Interruptible(self.interrupt.clone()));
        match (replayed, &goal.pause) {
            (Err(reason), _) => self.stall(goal.clone(), &reason),
            _ if self.cursor < to.input => self.stall(goal.clone(), "The replay was interrupted."),
            (Ok(()), Some((bookmark, visit))) => {
                let is_found = bookmark
                    .follow(self.machine.world())
                    .is_some_and(|place| self.pause_at(place, *visit));
                if !is_found {
                    self.remark("The story no longer comes to the place where it was paused, so it has run on.");
                }
            }
            (Ok(()), None) => {}
        }
        self.before = self.machine.store().clone();
        self.points.reset_watches(&mut self.machine);
    }

    /// Goes back into the latest change, to its nth visit to a place or else its last. Tells whether there is one.
    pub fn pause_at(&mut self, place: Place, visit: u64) -> bool {
        let mut visits = Visits::new(place, 0, Some(visit));
        self.rerun(None, &mut visits);
        self.seek(Moment { input: self.cursor, step: visits.last_step });
        visits.last_step.is_some()
    }

    pub(super) fn stall(&mut self, goal: Goal, reason: &str) {
        let next =
            self.timeline.change(self.cursor + 1).map(ToString::to_string).unwrap_or_default();
        let message =
            format!("Replay stopped before input {}, `{next}`. {reason}", self.cursor + 1);
        self.remark(&message);
        (self.horizon, self.stalled) = (0, Some((goal, message)));
    }

    /// Takes up this world with the values that play has changed, and replays nothing.
    pub fn reload_keeping_state(&mut self, world: Arc<World>) {
        let is_paused = self.machine.status() == Status::Paused;
        let is_inside_lua = self.machine.is_inside_lua();
        let pause =
            is_inside_lua.then(|| self.describe_pause(self.machine.step_saved_from())).flatten();
        let (save, heard_ahead) = (self.machine.save(), self.heard_ahead());
        self.adopt(world);
        self.begin_timeline(save, "reload keep");
        self.ear.begin(self.cursor, heard_ahead);
        match pause
            .and_then(|(bookmark, visit)| Some((bookmark.follow(self.machine.world())?, visit)))
        {
            Some((place, visit)) => {
                self.machine.run(&mut Visits::new(place, 0, Some(visit)));
                self.collect(Audience::Everyone);
            }
            None => drop(self.run(if is_paused { Pace::PastTyped } else { Pace::Run })),
        }
        self.before = self.machine.store().clone();
        self.remarks.clear();
        self.remark("Reloaded, keeping the story's state.");
    }

    /// `label` says where the save came from.
    pub fn load(&mut self, save: Save, label: &str) {
        self.set_out();
        self.begin_timeline(save, label);
        self.run(Pace::Run);
    }

    fn begin_timeline(&mut self, save: Save, label: &str) {
        let root = Arc::new(Snapshot { label: label.into(), save });
        self.timeline = Timeline::new(Some(root), self.cursor + 1, imbl::Vector::new(), Vec::new());
        (self.horizon, self.stalled) = (0, None);
        self.transcript.stop_comparing_at(0);
        self.go_to_root();
        self.ear.begin(self.cursor, Default::default());
        self.points.reset_watches(&mut self.machine);
    }
}
