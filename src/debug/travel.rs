//! Moves in time: by steps, by inputs, and to any moment of any branch.

use std::sync::atomic::Ordering;

use super::replay::Interruptible;
use super::stepping::{Pace, is_worth_a_step};
use super::timeline::Timeline;
use super::{BranchId, Moment, Session};
use crate::engine::{Observer, Place, Refusal, RefusalCode, Status};
use crate::script::Flow;

/// Notes the last step that is worth stopping at.
#[derive(Default)]
struct LastStep(Option<u64>);

impl Observer for LastStep {
    fn stop(&mut self, place: Place, step: u64) -> Flow {
        self.0 = is_worth_a_step(place).then_some(step).or(self.0);
        Flow::Run
    }
}

impl Session {
    pub(super) fn back(&mut self) -> Result<(), Refusal> {
        let now = self.moment();
        let step = now.step.map_or(self.machine.step(), |step| step.saturating_sub(1));
        if step == 0 && now.input == self.timeline.first {
            return self.refuse_at_root();
        }
        self.set_out_backwards();
        let mut last = LastStep::default();
        if step > 0 {
            self.rerun(Some(step), &mut last);
        }
        match last.0 {
            Some(last) if last != step => self.seek(Moment { step: Some(last), ..now }),
            None if now.input > self.timeline.first => {
                self.seek(self.timeline.end_of(now.input - 1))
            }
            _ => {}
        }
        self.points.reset_watches(&mut self.machine);
        Ok(())
    }

    pub(super) fn rewind(&mut self) -> Result<(), Refusal> {
        let hit = self.previous_hit();
        if self.interrupt.load(Ordering::Relaxed) {
            return RefusalCode::BadCommand.refuse("The rewind was interrupted.");
        }
        self.set_out_backwards();
        match hit {
            Some((moment, remarks)) => {
                self.seek(moment);
                self.remarks.extend(remarks);
            }
            None => {
                self.seek(self.timeline.end_of(self.timeline.first));
                self.remark("No breakpoint or watch was hit earlier, so this is the start. `continue` plays it all again.");
            }
        }
        self.points.reset_watches(&mut self.machine);
        Ok(())
    }

    /// Plays ever longer stretches of the past with the breakpoints on, until one has a hit.
    fn previous_hit(&self) -> Option<(Moment, Vec<super::AnswerLine>)> {
        let (now, first) = (self.moment(), self.timeline.first);
        let mut scout = self.scout();
        (scout.points, scout.checkpoints) = (self.points.clone(), self.checkpoints.clone());
        let (mut end, mut length) = (now.input, 1);
        loop {
            let start = end.checked_sub(length).filter(|&start| start >= first);
            scout.retreat_before(start.unwrap_or(0));
            start.inspect(|&start| scout.seek(self.timeline.end_of(start)));
            scout.points.reset_watches(&mut scout.machine);
            scout.horizon = end;
            let is_earlier = |moment| moment < now && moment <= self.timeline.end_of(end);
            let mut hit = None;
            while (scout.retrace() || scout.machine.status() == Status::Paused)
                && scout.run(Pace::Run)
                && is_earlier(scout.moment())
            {
                hit = Some((scout.moment(), std::mem::take(&mut scout.remarks)));
                scout.take_output();
            }
            scout.take_output();
            scout.remarks.clear();
            match start {
                Some(start) if hit.is_none() && !self.interrupt.load(Ordering::Relaxed) => {
                    (end, length) = (start, length * 4)
                }
                _ => return hit,
            }
        }
    }

    fn set_out_backwards(&mut self) {
        self.set_out();
        (self.horizon, self.stalled) = (self.horizon.max(self.cursor), None);
    }

    fn refuse_at_root(&self) -> Result<(), Refusal> {
        RefusalCode::BadCommand.refuse(match &self.timeline.root {
            Some(root) => format!(
                "This timeline starts here, at `{}`. `restart` begins the story again.",
                root.label
            ),
            None => "This is the start of the story.".into(),
        })
    }

    pub(super) fn undo(&mut self) -> Result<(), Refusal> {
        let Some(undone) = self.timeline.change(self.cursor).map(ToString::to_string) else {
            return self.refuse_at_root();
        };
        self.jump(None, self.timeline.end_of(self.cursor - 1))?;
        self.remark(format!("Took back `{undone}`."));
        Ok(())
    }

    pub(super) fn redo(&mut self) -> Result<(), Refusal> {
        if self.cursor == self.timeline.last() {
            return RefusalCode::BadCommand.refuse("There is nothing to redo.");
        }
        let (input, stalled) = (self.cursor + 1, self.stalled.take());
        self.jump(None, self.timeline.end_of(input - 1))?;
        // The change is made as if the author had stepped back over it, so that it is heard.
        let points = std::mem::take(&mut self.points);
        let to = self.timeline.end_of(input);
        self.horizon = input;
        if self.retrace() {
            let is_paused = |session: &Self| session.machine.status() == Status::Paused;
            while is_paused(self) && self.moment() < to && !self.interrupt.load(Ordering::Relaxed) {
                self.run(if to.step.is_some() { Pace::PastTyped } else { Pace::Run });
            }
        }
        (self.points, self.horizon) = (points, 0);
        self.points.reset_watches(&mut self.machine);
        match self.stalled.as_ref().map(|(_, reason)| reason.clone()) {
            Some(reason) => {
                self.stalled = stalled.or(self.stalled.take());
                self.remarks.clear();
                RefusalCode::NotOffered.refuse(reason)
            }
            None => Ok(()),
        }
    }

    /// Breakpoints in the story's opening fire, since there is no other time at which they could.
    pub(super) fn restart(&mut self) {
        self.set_out();
        if self.timeline.root.is_some() {
            (self.timeline, self.transcript) = (Timeline::default(), super::Transcript::default());
            self.ear.begin(0, Default::default());
        }
        (self.horizon, self.stalled) = (0, None);
        self.go_to_root();
        self.points.reset_watches(&mut self.machine);
        let pace = if std::mem::take(&mut self.is_armed) { Pace::Into } else { Pace::Run };
        self.run(pace);
    }

    /// Goes to a moment, on another branch if one is given.
    pub fn jump(&mut self, branch: Option<BranchId>, to: Moment) -> Result<(), Refusal> {
        self.set_out();
        if let Some(id) = branch {
            let fork = self
                .timeline
                .switch_to(id)
                .ok_or_else(|| RefusalCode::BadCommand.because("That branch is gone."))?;
            self.retreat_before(fork.min(self.cursor));
            self.transcript.stop_comparing_at(fork + 1);
            self.ear.has_heard_all_of(self.timeline.last());
        }
        (self.horizon, self.stalled) = (0, None);
        let to = Moment {
            input: to.input.clamp(self.timeline.first, self.timeline.last()),
            step: to.step.map(|step| step.max(1)),
        };
        if let Err(reason) = self.seek_with(to, &mut Interruptible(self.interrupt.clone())) {
            self.stall(to.into(), &reason);
        }
        self.points.reset_watches(&mut self.machine);
        Ok(())
    }
}
