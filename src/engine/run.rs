//! The loop that runs frames until the story waits, pauses, faults or ends.

use std::sync::Arc;

use super::error::{Locate, RunError, RunResult, raise, runaway};
use super::state::{Answer, BlockFrame, Context, Frame, Phase, Progress, Task, Waiting};
use super::{Fault, Key, Machine, Observer, Output, Place};
use crate::script::Flow;
use crate::world::{Ending, RoutineId, Value};

impl Machine {
    /// Runs on, if there is anything to run. The status is `Paused` if the observer stopped it.
    pub fn run(&mut self, observer: &mut dyn Observer) {
        while matches!(self.state.phase, Phase::Running) {
            match self.advance(observer) {
                Ok(Flow::Run) => {}
                Ok(Flow::Pause) => return self.flush_printed(),
                Err(error) => self.fail(*error),
            }
        }
        self.flush_printed();
        self.muted.clear();
    }

    fn advance(&mut self, observer: &mut dyn Observer) -> RunResult<Flow> {
        match self.state.frames.last() {
            Some(Frame::Block(frame)) => return self.run_blocks(&frame.routine.clone(), observer),
            Some(Frame::Lua) => return self.run_lua(observer),
            Some(Frame::Task(_)) => {
                if let Some(Frame::Task(task)) = self.state.frames.pop() {
                    self.perform(task, observer)?;
                }
            }
            None => self.run_out(observer)?,
        }
        Ok(Flow::Run)
    }

    pub(super) fn fail(&mut self, error: RunError) {
        let span = error.span.unwrap_or_else(|| self.here.span(&self.world.sources));
        let note = format!("Fault at {}: {}", self.world.sources.locate(span), error.message);
        self.muted.clear();
        self.flush_printed();
        self.output.push(Output::Note(note.into()));
        self.state.phase = Phase::Fault(Fault { message: error.message, span });
    }

    pub(super) fn announce(&mut self, place: Place, observer: &mut dyn Observer) -> Flow {
        self.state.step += 1;
        observer.stop(place, self.state.step)
    }

    fn perform(&mut self, task: Task, observer: &mut dyn Observer) -> RunResult<()> {
        match task {
            Task::Intro => {
                let Some((intro, span)) = &self.world.hooks.intro else { return Ok(()) };
                let text = self.eval_for(self.player_context()).text(intro).at(*span)?;
                self.reply(text)
            }
            Task::Enter(room, event) => self.enter(room, event, observer),
            Task::Run(routine, args, context) => self.call(routine, args, context),
            Task::Answer(Answer::Option(taken)) => self.take_option(taken, observer),
            Task::Answer(Answer::Lua(reply)) => {
                self.answer_lua(reply);
                Ok(())
            }
            Task::EndTurn => {
                self.count(Key::Turns, observer)?;
                let each_turn = self.world.hooks.each_turn;
                each_turn.map_or(Ok(()), |id| self.call(id, Vec::new(), self.player_context()))
            }
        }
    }

    pub(super) fn call(
        &mut self,
        id: RoutineId,
        args: Vec<Value>,
        context: Context,
    ) -> RunResult<()> {
        let frame = self.frame_for(id, args, context);
        self.push(Frame::Block(frame))
    }

    pub(super) fn frame_for(
        &self,
        id: RoutineId,
        mut args: Vec<Value>,
        context: Context,
    ) -> BlockFrame {
        let routine = self.world.routine(id);
        args.truncate(routine.params);
        BlockFrame::new(Arc::clone(routine), args, context)
    }

    pub(super) fn push(&mut self, frame: Frame) -> RunResult<()> {
        let most = self.settings.limits.depth;
        if self.state.frames.len() >= most {
            return runaway(format!(
                "runaway: calls passed the depth limit of {most} (`goto` loops without going deeper; `--max-depth` raises it)"
            ));
        }
        self.state.frames.push(frame);
        Ok(())
    }

    /// Ends the innermost block frame.
    pub(super) fn leave(&mut self, result: Value) {
        if let Some(Frame::Block(frame)) = self.state.frames.pop()
            && let Some(Frame::Block(host)) =
                frame.host.and_then(|at| self.state.frames.get_mut(at))
        {
            host.locals.iter_mut().zip(frame.locals).for_each(|(local, value)| *local = value);
        }
        self.returned = result;
    }

    /// Drops the frames from this position on, and abandons their Lua calls.
    pub(super) fn unwind_to(&mut self, length: usize) {
        self.state.frames.truncate(length);
        let live = self.state.frames.iter().filter(|frame| matches!(frame, Frame::Lua)).count();
        self.calls.truncate(live);
        if live == 0 {
            self.anchor = None;
        }
    }

    /// The turn still ends, and an event's other handlers still run, before the next action starts.
    pub(super) fn interrupt(&mut self, then: Option<Task>) {
        let frames = std::mem::take(&mut self.state.frames);
        self.unwind_to(0);
        let ends_turn = frames.iter().any(|frame| matches!(frame, Frame::Task(Task::EndTurn)));
        let is_handler = |frame: &Frame| matches!(frame, Frame::Task(Task::Run(_, _, context)) if context.event.is_some());
        let first = ends_turn.then_some(Task::EndTurn).into_iter().chain(then).map(Frame::Task);
        self.state.frames = first.chain(frames.into_iter().filter(is_handler)).collect();
    }

    pub(super) fn end(&mut self, ending: Ending) {
        self.unwind_to(0);
        self.state.ending = Some(ending);
        self.state.phase = Phase::Over(ending);
    }

    /// No sequence is running.
    fn run_out(&mut self, observer: &mut dyn Observer) -> RunResult<()> {
        if let Some(ending) = self.state.ending {
            self.state.phase = Phase::Over(ending);
        } else if !self.start_what_is_due(observer)? {
            let can_wait = self.room().is_some() || self.has_global_events();
            self.state.phase =
                if can_wait { Phase::Waiting(Waiting::Room) } else { Phase::Over(Ending::Ended) };
        }
        Ok(())
    }

    /// Starts whatever must run before the story may wait, and tells whether there was any.
    pub(super) fn start_what_is_due(&mut self, observer: &mut dyn Observer) -> RunResult<bool> {
        Ok(self.advance_quests()? || self.fire_global_condition(observer)?)
    }

    pub(super) fn advance_quests(&mut self) -> RunResult<bool> {
        let Some(hook) = self.world.hooks.on_progress.filter(|_| self.state.has_progressed) else {
            return Ok(false);
        };
        if self.state.blocks().any(|frame| frame.routine.id == hook) {
            return Ok(false);
        }
        self.state.has_progressed = false;
        self.call(hook, Vec::new(), self.player_context()).map(|()| true)
    }

    fn fire_global_condition(&mut self, observer: &mut dyn Observer) -> RunResult<bool> {
        let Some(index) = self.due_global_condition()? else { return Ok(false) };
        let due = &self.world.global_conditions[index];
        let (routine, once) = (due.routine, due.once);
        self.state.fired.get_or_insert_default().push(index);
        if let Some(mark) = once {
            self.write(Key::Once(mark), true.into(), observer)?;
        }
        self.call(routine, Vec::new(), self.player_context()).map(|()| true)
    }

    fn due_global_condition(&self) -> RunResult<Option<usize>> {
        let Some(fired) = &self.state.fired else { return Ok(None) };
        for (index, global) in self.world.global_conditions.iter().enumerate() {
            if !self.is_spent(global.once)
                && self.eval_for(self.player_context()).holds(Some(&global.condition))?
                && !fired.contains(&index)
            {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    /// Makes a paused story tell the observer again of the stop that it is at.
    pub(super) fn unannounce(&mut self) {
        match self.state.frames.last_mut() {
            Some(Frame::Block(frame)) if frame.progress == Progress::Announced => {
                frame.progress = Progress::Before;
            }
            Some(Frame::Lua) => {
                self.calls.iter_mut().rev().take(1).for_each(|live| live.unannounce())
            }
            _ => {}
        }
    }

    pub(super) fn no_frame<T>() -> RunResult<T> {
        raise("no action is running")
    }
}
