//! Moves in time: by steps, by inputs, and to any moment of any branch.

use super::answer::AnswerLine;
use super::runner::{Pace, Runner, is_worth_a_step};
use super::timeline::{BranchId, Moment, Timeline};
use super::transcript::Transcript;
use crate::engine::{Heard, Observer, Place, Refusal, RefusalCode};
use crate::script::Flow;

/// Notes the last step that is worth stopping at.
#[derive(Default)]
struct LastStep(Option<u64>);

impl Observer for LastStep {
    fn stop(&mut self, place: Place, step: u64) -> Flow {
        // The first step begins another change.
        self.0 = is_worth_a_step(place).then_some(step).or(self.0.filter(|_| step > 1));
        Flow::Run
    }
}

impl Runner {
    pub fn back(&mut self) -> Result<(), Refusal> {
        let (now, first) = (self.playback.moment(), self.playback.timeline.first);
        let step = now.step.map_or(self.playback.machine.step(), |step| step.saturating_sub(1));
        if step == 0 && now.input == first {
            return self.refuse_at_root();
        }
        self.keep_future();
        match self.last_step_up_to(Moment { step: Some(step), ..now }) {
            Some(last) => self.playback.seek(Moment { step: Some(last), ..now }),
            None if now.input > first => {
                self.playback.seek(self.playback.timeline.end_of(now.input - 1))
            }
            None => {}
        }
        self.arrive();
        Ok(())
    }

    /// The last step of the latest change, up to this one, that is worth stopping at.
    fn last_step_up_to(&mut self, to: Moment) -> Option<u64> {
        to.step.filter(|&step| step > 0)?;
        let mut last = LastStep::default();
        // The moment has been reached before, so this cannot fail.
        let _ = self.playback.try_seek(to, &mut last);
        if self.playback.machine.place().is_some_and(is_worth_a_step) {
            return to.step;
        }
        if last.0.is_none() {
            self.playback.rerun(to.step, &mut last);
        }
        last.0
    }

    pub fn rewind(&mut self) -> Result<(), Refusal> {
        let hit = self.previous_hit();
        if self.interrupt.is_set() {
            return RefusalCode::BadCommand.refuse("The rewind was interrupted.");
        }
        self.keep_future();
        let timeline = &self.playback.timeline;
        let (moment, remarks) = hit.unwrap_or_else(|| {
            let remark = "No breakpoint or watch was hit earlier, so this is the start. `continue` plays it all again.";
            (timeline.end_of(timeline.first), vec![remark.to_owned().into()])
        });
        self.playback.seek(moment);
        self.remarks.extend(remarks);
        self.arrive();
        Ok(())
    }

    /// Plays ever longer stretches of the past with the breakpoints on, until one has a hit.
    fn previous_hit(&self) -> Option<(Moment, Vec<AnswerLine>)> {
        let (mut end, mut length) = (self.playback.cursor(), 1);
        loop {
            let start =
                end.checked_sub(length).filter(|&start| start >= self.playback.timeline.first);
            match (self.last_hit_between(start, end), start) {
                (None, Some(start)) if !self.interrupt.is_set() => {
                    (end, length) = (start, length * 4)
                }
                (hit, _) => return hit,
            }
        }
    }

    /// From the end of one change, or else from the root, to the end of another.
    fn last_hit_between(
        &self,
        start: Option<usize>,
        end: usize,
    ) -> Option<(Moment, Vec<AnswerLine>)> {
        let (now, timeline) = (self.playback.moment(), &self.playback.timeline);
        let mut fork =
            Self::new(self.playback.fork_before(start.unwrap_or(0)), self.interrupt.clone());
        start.inspect(|&start| fork.playback.seek(timeline.end_of(start)));
        (fork.points, fork.horizon) = (self.points.clone(), end);
        fork.arrive();
        let is_earlier = |moment| moment < now && moment <= timeline.end_of(end);
        let mut hit = None;
        while (fork.redo_if_due() || fork.playback.is_paused())
            && fork.run(Pace::Run)
            && is_earlier(fork.playback.moment())
        {
            hit = Some((fork.playback.moment(), std::mem::take(&mut fork.remarks)));
            fork.outbox.pending.clear();
        }
        hit
    }

    /// Stepping forwards will make the changes up to here again.
    fn keep_future(&mut self) {
        (self.horizon, self.divergence) = (self.horizon.max(self.playback.cursor()), None);
    }

    fn refuse_at_root(&self) -> Result<(), Refusal> {
        RefusalCode::BadCommand.refuse(match &self.playback.timeline.root {
            Some(root) => format!(
                "This timeline starts here, at `{}`. `restart` begins the story again.",
                root.label
            ),
            None => "This is the start of the story.".into(),
        })
    }

    pub fn undo(&mut self) -> Result<(), Refusal> {
        let Some(undone) = self.playback.latest_change().map(ToString::to_string) else {
            return self.refuse_at_root();
        };
        self.jump(None, self.playback.timeline.end_of(self.playback.cursor() - 1))?;
        self.remark(format!("Took back `{undone}`."));
        Ok(())
    }

    pub fn redo(&mut self) -> Result<(), Refusal> {
        let input = self.playback.cursor() + 1;
        if input > self.playback.timeline.last() {
            return RefusalCode::BadCommand.refuse("There is nothing to redo.");
        }
        let earlier = self.divergence.take();
        self.jump(None, self.playback.timeline.end_of(input - 1))?;
        // The change is made as if the author had stepped back over it, so that it is heard.
        let (points, to) = (std::mem::take(&mut self.points), self.playback.timeline.end_of(input));
        self.horizon = input;
        if self.redo_if_due() {
            while self.playback.is_paused()
                && self.playback.moment() < to
                && !self.interrupt.is_set()
            {
                self.run(if to.step.is_some() { Pace::PastTyped } else { Pace::Run });
            }
        }
        (self.points, self.horizon) = (points, 0);
        self.arrive();
        let Some(divergence) = self.divergence.take() else { return Ok(()) };
        let refusal = RefusalCode::NotOffered.refuse(&divergence.message);
        self.divergence = earlier.or(Some(divergence));
        refusal
    }

    /// Breakpoints in the story's opening fire, since there is no other time at which they could.
    pub fn restart(&mut self, pace: Pace) {
        if self.playback.timeline.root.is_some() {
            self.playback.timeline = Timeline::default();
            self.playback.transcript = Transcript::default();
            self.outbox.begin(0, Heard::default());
        }
        self.forget_future();
        self.playback.go_to_root();
        self.arrive();
        self.run(pace);
    }

    /// Goes to a moment, on another branch if one is given.
    pub fn jump(&mut self, branch: Option<BranchId>, to: Moment) -> Result<(), Refusal> {
        let playback = &mut self.playback;
        if let Some(id) = branch {
            let Some(fork) = playback.timeline.switch_to(id) else {
                return RefusalCode::BadCommand.refuse("That branch is gone.");
            };
            playback.go_back_before(fork.min(playback.cursor()));
            playback.transcript.stop_comparing_at(fork + 1);
            self.outbox.mark_all_heard(playback.timeline.last());
        }
        let to = Moment {
            input: to.input.clamp(playback.timeline.first, playback.timeline.last()),
            step: to.step.map(|step| step.max(1)),
        };
        self.forget_future();
        if let Err(reason) = self.playback.try_seek(to, &mut self.interrupt) {
            self.diverge(to.into(), &reason);
        }
        self.arrive();
        Ok(())
    }
}
