//! A way through a story from its start, which a test or a search can hand to the debugger.

use super::{Moment, Session};
use crate::engine::{Machine, Observer, Place, Recorded, Refusal};
use crate::script::Flow;
use crate::world::WaitOption;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Route {
    pub seed: u64,
    pub changes: Vec<Recorded>,
    /// The stop within the last change that it ends before, unless it runs until the story rests.
    pub step: Option<u64>,
}

impl Route {
    /// Plays it from the start, for an observer that never pauses. The machine is left with the
    /// output of the last change.
    pub fn play(&self, machine: &mut Machine, follower: &mut dyn Observer) -> Result<(), Refusal> {
        machine.restart(self.seed);
        for recorded in &self.changes {
            let mut until = Until { step: recorded.paused.map(|pause| pause.step), follower };
            machine.run(&mut until);
            machine.take_output();
            machine.apply(recorded, &mut until)?;
        }
        machine.run(&mut Until { step: self.step, follower });
        Ok(())
    }

    /// Each change as an input line.
    pub fn lines(&self) -> Vec<String> {
        self.changes.iter().map(ToString::to_string).collect()
    }
}

struct Until<'a> {
    step: Option<u64>,
    follower: &'a mut dyn Observer,
}

impl Observer for Until<'_> {
    fn stop(&mut self, place: Place, step: u64) -> Flow {
        self.follower.stop(place, step);
        if self.step == Some(step) { Flow::Pause } else { Flow::Run }
    }

    fn took(&mut self, option: &WaitOption) {
        self.follower.took(option);
    }
}

impl Session {
    /// The way here from the story's start, unless the timeline's root is a snapshot.
    pub fn route(&self) -> Option<Route> {
        self.timeline.root.is_none().then(|| Route {
            seed: self.seed,
            changes: self.timeline.line.iter().take(self.cursor).cloned().collect(),
            step: self.moment().step,
        })
    }

    /// Plays a route as a branch. Breakpoints do not fire on the way.
    pub fn follow(&mut self, route: &Route) -> Result<(), Refusal> {
        if std::mem::replace(&mut self.seed, route.seed) != route.seed {
            self.remark(format!("The seed is now {}.", route.seed));
        }
        let points = std::mem::take(&mut self.points);
        self.is_armed = false;
        self.restart();
        // The way there is played in silence, and its opening alone would mislead.
        self.take_output();
        self.points = points;
        for (after, recorded) in route.changes.iter().enumerate() {
            self.timeline.record(after, recorded.clone());
        }
        self.timeline.drop_oldest_branches();
        self.transcript.stop_comparing_at(0);
        self.jump(None, Moment { input: route.changes.len(), step: route.step })
    }
}
