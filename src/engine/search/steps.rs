//! Runs an input in pieces.

use crate::engine::options::is_listed;
use crate::engine::state::{Frame, Phase, Progress, Task};
use crate::engine::{Machine, Observer, Unobserved, run};
use crate::script::Flow;
use crate::world::{Op, Pc, RoutineId, Wait, WaitOption};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    /// The observer has paused it.
    Paused,
    /// A command's turn is about to end.
    Turn,
    /// It has come to a wait, or has nothing left to run. It has not looked at the options yet, or
    /// at what is due.
    Arrived,
    /// It waits, has faulted or is over.
    Rests,
}

/// How far a search has got with the checks that are made on arrival: each option, then each global
/// condition. Made all at once they would read so much that no two states shared a rule.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Check {
    next: usize,
    has_offer: bool,
}

impl Machine {
    pub fn run_to_halt(&mut self, observer: &mut dyn Observer) -> Halt {
        while matches!(self.state.phase, Phase::Running) {
            let halt = match self.state.frames.last() {
                None => Some(Halt::Arrived),
                Some(Frame::Block(frame)) if frame.progress == Progress::Inside => {
                    let waits = |op: &Op| matches!(op, Op::Prompt(_)) || frame.wait().is_some();
                    frame.instr().filter(|instr| waits(&instr.op)).map(|_| Halt::Arrived)
                }
                Some(Frame::Lua) if self.lua.live.last().is_some_and(|it| it.is_waiting()) => {
                    Some(Halt::Arrived)
                }
                Some(Frame::Task(Task::EndTurn)) => Some(Halt::Turn),
                Some(_) => None,
            };
            if let Some(halt) = halt.or_else(|| self.pass_halt(observer).then_some(Halt::Paused)) {
                return halt;
            }
        }
        Halt::Rests
    }

    /// Takes one step of the machine, and tells whether the observer paused it.
    pub fn pass_halt(&mut self, observer: &mut dyn Observer) -> bool {
        let exec = &mut self.executor(observer);
        run::advance(exec).map_err(|error| exec.fail(*error)) == Ok(Flow::Pause)
    }

    /// The same on arrival, once [`Self::check`] has given `None` for this state.
    pub fn pass_checked(&mut self, observer: &mut dyn Observer) {
        self.env.reads.set_prechecked(true);
        self.pass_halt(observer);
        self.env.reads.set_prechecked(false);
    }

    /// Goes past the block that it is paused before, if that only shows something.
    pub fn skip_line(&mut self, only_shows: impl Fn((RoutineId, Pc)) -> bool) {
        if !self.state.top_block().is_some_and(|frame| only_shows((frame.routine.id, frame.pc))) {
            return;
        }
        let mut observer = Unobserved;
        let exec = &mut self.executor(&mut observer);
        // It still counts against the limit on output.
        let skipped = exec.meter.write(0).and_then(|()| exec.frame().map(|it| it.jump(it.pc + 1)));
        skipped.unwrap_or_else(|error| exec.fail(*error));
    }

    /// The options of the innermost frame, if it is at any.
    pub fn wait(&self) -> Option<&Wait> {
        self.state.top_block()?.wait()
    }

    pub fn is_running_nothing(&self) -> bool {
        self.state.frames.is_empty()
    }

    pub fn has_only_a_turn_left(&self) -> bool {
        matches!(self.state.frames[..], [] | [Frame::Task(Task::EndTurn)])
    }

    /// Makes the next check. `None` means that no more are needed to decide what the story does.
    pub fn check(&self, check: Check, can_fault: impl Fn(&WaitOption) -> bool) -> Option<Check> {
        let options = self.wait().map_or(&[][..], |wait| &wait.options);
        let is_plain = |it: &WaitOption| {
            is_listed(it) && it.condition.is_none() && it.once.is_none() && it.each.is_none()
        };
        let mut has_offer = check.has_offer || (check.next == 0 && options.iter().any(is_plain));
        let (reader, next) = (self.reader(), check.next + 1);
        if let Some(option) = options.get(check.next) {
            if is_listed(option) && (!has_offer || can_fault(option)) {
                has_offer |= !super::moves::offers(reader, [check.next]).ok()?.is_empty();
            }
            return Some(Check { next, has_offer });
        }
        let index = check.next - options.len();
        let is_flow_at_options = !options.is_empty() && self.state.running_flow().is_some();
        let global = self.world.global_conditions.get(index).filter(|_| !is_flow_at_options)?;
        let holds = || reader.eval_for(reader.player_context()).holds(Some(&global.condition));
        let is_due = !self.state.fired.as_ref()?.contains(&index)
            && !reader.is_spent(global.once)
            && holds().unwrap_or(true);
        (!is_due).then_some(Check { next, has_offer })
    }
}
