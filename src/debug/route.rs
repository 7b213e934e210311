//! A way through a story, which a test or a search can hand to the debugger.

use std::sync::Arc;

use super::observers::Until;
use super::playback::Playback;
use super::runner::{Pace, Runner};
use super::timeline::Moment;
use crate::engine::{Change, Heard, Machine, Observer, Recorded, Refusal, Save};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Route {
    pub seed: u64,
    pub changes: Vec<Recorded>,
    /// The stop within the last change that it ends before, unless it runs until the story rests.
    pub step: Option<u64>,
}

impl Route {
    /// Plays it from the story's start, for an observer that never pauses. The machine is left with
    /// the output of the last change.
    pub fn play(&self, machine: &mut Machine, follower: &mut dyn Observer) -> Result<(), Refusal> {
        machine.restart(self.seed);
        for recorded in &self.changes {
            let mut until = Until::new(recorded.paused.map(|pause| pause.step), follower);
            machine.run(&mut until);
            machine.take_output();
            match &recorded.change {
                Change::Resume(save) => machine.resume(&Save::parse(save)?),
                _ => drop(machine.apply(recorded, &mut until)?),
            }
        }
        machine.run(&mut Until::new(self.step, follower));
        Ok(())
    }

    /// Each change as an input line.
    pub fn lines(&self) -> Vec<String> {
        self.changes.iter().map(ToString::to_string).collect()
    }

    /// The way to the present, and the save that it starts from if that is not the story's start.
    pub(super) fn to_present(playback: &Playback) -> (Option<Arc<Save>>, Self) {
        let timeline = &playback.timeline;
        let (first, start) = match timeline.last_resume(timeline.first, playback.cursor()) {
            Some((number, save)) => (number, Some(Arc::new(save))),
            None => {
                (timeline.first, timeline.root.as_ref().map(|root| Arc::new(root.save.clone())))
            }
        };
        let changes =
            (first + 1..=playback.cursor()).filter_map(|it| timeline.change(it)).cloned().collect();
        (start, Self { seed: playback.seed, changes, step: playback.moment().step })
    }
}

impl Runner {
    /// Plays a route as a branch, or from a save as a new timeline. Breakpoints do not fire on the way.
    pub fn follow(&mut self, start: Option<&Save>, route: &Route) -> Result<(), Refusal> {
        let points = std::mem::take(&mut self.points);
        match start {
            Some(save) => self.begin_timeline(save.clone(), "load", Heard::default()),
            None => {
                if std::mem::replace(&mut self.playback.seed, route.seed) != route.seed {
                    self.remark(format!("The seed is now {}.", route.seed));
                }
                self.restart(Pace::Run);
            }
        }
        // The way there is played in silence, and its opening alone would mislead.
        self.outbox.pending.clear();
        self.points = points;
        let timeline = &mut self.playback.timeline;
        let end = Moment { input: timeline.first + route.changes.len(), step: route.step };
        for (after, recorded) in (timeline.first..).zip(&route.changes) {
            timeline.record(after, recorded.clone());
        }
        timeline.drop_oldest_branches();
        self.playback.transcript.stop_comparing_at(0);
        self.jump(None, end)
    }
}
