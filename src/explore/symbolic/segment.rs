//! Runs the machine from one location to the next.
//!
//! An input that tests thirty flags one after another has a billion paths. Cut into segments of a
//! few tests each, it has a few hundred, since the paths meet again at every cut.

use crate::engine::{Change, Check, Halt, Machine, ReadLog, Status};
use crate::explore::analysis::option_can_fault;
use crate::explore::moves::{Move, piecewise_step};
use crate::explore::outcome::Action;
use crate::explore::plan::Plan;
use crate::explore::runner::{MANY_OPTIONS, Recorder};
use crate::world::{Ticks, Value};

/// What the machine does next at a location.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Stage {
    Wait,
    Run,
    /// The end of a turn, where all commands meet.
    Turn,
    Check(Check),
    /// A piece of the passing of this much time.
    Elapse(Ticks, usize),
}

pub struct Segment<'a, 'r> {
    pub plan: &'a Plan<'a>,
    pub machine: &'a mut Machine,
    pub log: &'a ReadLog,
    pub recorder: &'a mut Recorder<'r>,
}

impl Segment<'_, '_> {
    /// Forces rolls, and makes a move if there is one. It gives the stage to run from, unless the
    /// story refuses.
    pub fn start(&mut self, stage: Stage, rolls: &[Value], it: Option<&Move>) -> Option<Stage> {
        let is_time = it.is_some_and(|it| matches!(it.action, Action::Change(Change::Elapse(_))));
        let step = is_time.then(|| piecewise_step(self.plan)).flatten();
        let is_made =
            self.recorder.start(self.machine, (rolls, it.filter(|_| step.is_none())), false);
        is_made.then_some(step.map_or(stage, |step| Stage::Elapse(step, 0)))
    }

    /// Runs until the story rests or must branch on a roll, or `cuts` says so. That is told
    /// whether this is a place where many paths meet. It gives the stage that it stopped at.
    pub fn run(mut self, mut stage: Stage, mut cuts: impl FnMut(bool) -> bool) -> Stage {
        loop {
            let (next, is_junction) = self.step(stage);
            if next == Stage::Wait || self.recorder.must_branch() {
                return next;
            }
            if let Some(is_junction) = is_junction.filter(|_| self.recorder.forced == 0)
                && cuts(is_junction)
            {
                return next;
            }
            stage = next;
        }
    }

    /// The next stage, and unless it is no place to cut, whether it is a junction.
    fn step(&mut self, stage: Stage) -> (Stage, Option<bool>) {
        match stage {
            Stage::Wait | Stage::Run => match self.recorder.run_to_halt(self.machine) {
                Halt::Paused => (Stage::Run, Some(false)),
                Halt::Turn => (Stage::Turn, self.plan.do_turns_matter().then_some(true)),
                Halt::Arrived => {
                    let is_junction = self.are_checks_many() || self.do_checks_read();
                    (Stage::Check(Check::default()), Some(is_junction))
                }
                Halt::Rests => (Stage::Wait, None),
            },
            Stage::Elapse(time, piece) => {
                match self.machine.elapse_piece(time, piece, self.recorder) {
                    true => (Stage::Elapse(time, piece + 1), Some(false)),
                    false => (Stage::Run, None),
                }
            }
            Stage::Turn => {
                self.machine.pass_halt(self.recorder);
                (Stage::Run, None)
            }
            Stage::Check(check) => match self.check(check) {
                Some(next) => (Stage::Check(next), Some(false)),
                None => {
                    self.machine.pass_checked(self.recorder);
                    let has_settled = self.machine.status() != Status::Paused;
                    (if has_settled { Stage::Wait } else { Stage::Run }, None)
                }
            },
        }
    }

    fn check(&self, check: Check) -> Option<Check> {
        self.machine.check(check, |option| option_can_fault(self.plan.world, option))
    }

    /// Many checks are made once for each wait, and not again for each way there.
    fn are_checks_many(&self) -> bool {
        let options = self.machine.wait().map_or(0, |wait| wait.options.len());
        options + self.plan.world.global_conditions.len() > MANY_OPTIONS
    }

    /// Whether the checks on this arrival read anything.
    fn do_checks_read(&self) -> bool {
        self.log.would_read(|| {
            let next = |check: &Check| self.check(*check);
            std::iter::successors(Some(Check::default()), next).for_each(drop);
        })
    }
}
