//! The loop that runs frames until the story waits, pauses, faults or ends.

use super::error::{Locate, RunResult};
use super::executor::Executor;
use super::flows::control;
use super::state::{Answer, Frame, Phase, Retry, Task, Waiting};
use super::{Key, blocks, events, lua, parser, rooms, triggers, waits};
use crate::script::Flow;
use crate::world::Ending;

/// Runs on, if there is anything to run. The status is `Paused` if the observer stopped it.
pub(super) fn run(exec: &mut Executor) {
    exec.meter.forget_copies();
    while matches!(exec.state.phase, Phase::Running) {
        match advance(exec) {
            Ok(Flow::Run) => {}
            Ok(Flow::Pause) => return exec.flush_printed(),
            Err(error) => exec.fail(*error),
        }
    }
    if let Err(error) = exec.flush_ink() {
        exec.fail(*error);
    }
    exec.flush_printed();
    exec.outbox.muted.0.clear();
}

pub(super) fn advance(exec: &mut Executor) -> RunResult<Flow> {
    match exec.state.frames.last() {
        Some(Frame::Block(frame)) => return blocks::run_blocks(exec, &frame.routine.clone()),
        Some(Frame::Lua) => return lua::run_lua(exec),
        Some(Frame::Task(task)) => {
            let has_text = matches!(task, Task::Intro | Task::Enter(..) | Task::Command(_));
            let before = (has_text && !exec.reader().is_searching()).then(|| exec.state.clone());
            if let Some(Frame::Task(task)) = exec.state.frames.pop() {
                perform(exec, task).inspect_err(|_| {
                    exec.state.retry = before.map(|state| Retry { state, change: None }.into())
                })?;
            }
        }
        None => run_out(exec)?,
    }
    Ok(Flow::Run)
}

fn perform(exec: &mut Executor, task: Task) -> RunResult<()> {
    match task {
        Task::Intro => {
            let Some((intro, span)) = &exec.world.hooks.intro else { return Ok(()) };
            let text =
                exec.reader().eval_for(exec.reader().player_context()).text(intro).at(*span)?;
            exec.reply(text)
        }
        Task::Enter(room, event) => rooms::enter(exec, room, event),
        Task::Run(routine, args, context) => exec.call(routine, args, context),
        Task::Answer(Answer::Option(taken)) => waits::take_option(exec, taken),
        Task::Answer(Answer::Lua(reply)) => {
            exec.lua.answer(reply);
            Ok(())
        }
        Task::Command(step) => parser::command_step(exec, step),
        Task::EndFlow(name) => control::end(exec, &name),
        Task::EndTurn => {
            exec.count(Key::Turns)?;
            let each_turn = exec.world.hooks.each_turn;
            each_turn.map_or(Ok(()), |id| exec.call(id, Vec::new(), exec.reader().player_context()))
        }
    }
}

/// No sequence is running.
fn run_out(exec: &mut Executor) -> RunResult<()> {
    if let Some(ending) = exec.state.ending {
        exec.state.phase = Phase::Over(ending);
    } else if !triggers::start_what_is_due(exec)? && !parser::continue_line(exec)? {
        let can_wait = exec.reader().room().is_some()
            || events::has_global_events(exec.reader())
            || exec.reader().has_flows();
        exec.state.phase =
            if can_wait { Phase::Waiting(Waiting::Room) } else { Phase::Over(Ending::Ended) };
    }
    Ok(())
}
