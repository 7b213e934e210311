//! Starts and ends calls.

use std::sync::Arc;

use super::error::{RunResult, raise, runaway};
use super::executor::Executor;
use super::state::{BlockFrame, Context, Frame, Phase, Progress, Task};
use crate::world::{Ending, RoutineId, Value};

#[cold]
pub(super) fn no_frame<T>() -> RunResult<T> {
    raise("no action is running")
}

impl Executor<'_> {
    pub fn call(&mut self, id: RoutineId, args: Vec<Value>, context: Context) -> RunResult<()> {
        let frame = self.frame_for(id, args, context);
        self.push(Frame::Block(frame))
    }

    #[inline]
    pub fn frame_for(
        &self,
        id: RoutineId,
        mut args: Vec<Value>,
        mut context: Context,
    ) -> BlockFrame {
        if let Some(owner) = self.world.standard.as_ref().and_then(|library| library.owner(id)) {
            context.this = owner;
        }
        let routine = self.world.routine(id);
        args.truncate(routine.params);
        BlockFrame::new(Arc::clone(routine), args, context)
    }

    pub fn push(&mut self, frame: Frame) -> RunResult<()> {
        let most = self.env.settings.limits.depth;
        if self.state.frames.len() >= most {
            return runaway(format!(
                "runaway: calls passed the depth limit of {most} (`goto` loops without going deeper; `--max-depth` raises it)"
            ));
        }
        self.state.frames.push(frame);
        Ok(())
    }

    /// Ends the innermost block frame.
    pub fn leave(&mut self, result: Value) {
        if let Some(Frame::Block(frame)) = self.state.frames.pop()
            && let Some(Frame::Block(host)) =
                frame.host.and_then(|at| self.state.frames.get_mut(at))
        {
            host.locals.iter_mut().zip(frame.locals).for_each(|(local, value)| *local = value);
        }
        self.state.returned = result;
    }

    /// Drops the frames from this position on, and abandons their Lua calls.
    pub fn unwind_to(&mut self, length: usize) {
        self.state.frames.truncate(length);
        let live = self.state.frames.iter().filter(|frame| matches!(frame, Frame::Lua)).count();
        self.lua.truncate(live);
    }

    /// The turn still ends, and an event's other handlers still run, before the next action starts.
    pub fn interrupt(&mut self, then: Option<Task>) {
        let frames = std::mem::take(&mut self.state.frames);
        self.state.writer.abandon_calls();
        self.unwind_to(0);
        let ends_turn = frames.iter().any(|frame| matches!(frame, Frame::Task(Task::EndTurn)));
        let is_handler = |frame: &Frame| matches!(frame, Frame::Task(Task::Run(_, _, context)) if context.event.is_some());
        let first = ends_turn.then_some(Task::EndTurn).into_iter().chain(then).map(Frame::Task);
        self.state.frames = first.chain(frames.into_iter().filter(is_handler)).collect();
    }

    pub fn end(&mut self, ending: Ending) {
        self.lua.parked.clear();
        self.state.agenda = Default::default();
        self.unwind_to(0);
        self.state.ending = Some(ending);
        self.state.phase = Phase::Over(ending);
    }

    #[inline]
    pub fn frame(&mut self) -> RunResult<&mut BlockFrame> {
        self.state.top_block_mut().map_or_else(no_frame, Ok)
    }

    /// Pushes a frame that the running block has started.
    pub fn descend(&mut self, frame: Frame) -> RunResult<()> {
        let caller = self.state.frames.len().saturating_sub(1);
        self.push(frame)?;
        if let Some(Frame::Block(caller)) = self.state.frames.get_mut(caller) {
            caller.progress = Progress::Inside;
        }
        Ok(())
    }

    /// `do goto` and `do return` leave the call that they were typed in.
    pub fn act_as_host(&mut self) {
        if let Some(host) = self.state.top_block().and_then(|frame| frame.host) {
            self.unwind_to(host + 1);
            self.state.writer.abandon_calls();
        }
    }

    /// Makes a paused story tell the observer again of the stop that it is at.
    pub fn unannounce(&mut self) {
        match self.state.frames.last_mut() {
            Some(Frame::Block(frame)) if frame.progress == Progress::Announced => {
                frame.progress = Progress::Before;
            }
            Some(Frame::Lua) => {
                self.lua.live.iter_mut().rev().take(1).for_each(|live| live.unannounce())
            }
            _ => {}
        }
    }
}
