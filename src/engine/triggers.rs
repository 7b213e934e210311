//! What runs by itself before a story may wait: flows, quests, global conditions and timers.

use super::Key;
use super::error::RunResult;
use super::executor::Executor;
use super::flows::{due, time};
use crate::world::RoutineId;

/// Starts whatever must run before the story may wait, and tells whether there was any.
pub(super) fn start_what_is_due(exec: &mut Executor) -> RunResult<bool> {
    Ok(due::deliver_event(exec)?
        || advance_quests(exec)?
        || fire_global_condition(exec)?
        || due::take_own(exec)?
        || check_flows(exec)?
        || time::advance(exec)?)
}

/// Tells whether a flow has gone on. A search checks one at a time, so that each check is a rule.
fn check_flows(exec: &mut Executor) -> RunResult<bool> {
    let depth = exec.state.frames.len();
    while due::check_next(exec)? {
        if exec.state.frames.len() != depth || exec.reader().is_searching() {
            return Ok(true);
        }
    }
    Ok(false)
}

#[inline]
pub(super) fn advance_quests(exec: &mut Executor) -> RunResult<bool> {
    let hook = exec.world.hooks.on_progress.filter(|_| exec.state.has_progressed);
    hook.map_or(Ok(false), |hook| start_quests(exec, hook))
}

#[cold]
fn start_quests(exec: &mut Executor, hook: RoutineId) -> RunResult<bool> {
    if exec.state.blocks().any(|frame| frame.routine.id == hook) {
        return Ok(false);
    }
    exec.state.has_progressed = false;
    exec.call(hook, Vec::new(), exec.reader().player_context()).map(|()| true)
}

fn fire_global_condition(exec: &mut Executor) -> RunResult<bool> {
    let Some(index) = exec.env.reads.prechecked(|| due_global_condition(exec))? else {
        return Ok(false);
    };
    let due = &exec.world.global_conditions[index];
    let (routine, once) = (due.routine, due.once);
    let fired = exec.state.fired.get_or_insert_default();
    fired.insert(fired.partition_point(|&other| other < index), index);
    if let Some(mark) = once {
        exec.write(Key::Once(mark), true.into())?;
    }
    exec.call(routine, Vec::new(), exec.reader().player_context()).map(|()| true)
}

/// The first that holds and has not fired. What one fires can make an earlier one hold.
fn due_global_condition(exec: &Executor) -> RunResult<Option<usize>> {
    let Some(fired) = &exec.state.fired else { return Ok(None) };
    let (reader, mut fired) = (exec.reader(), fired.iter().peekable());
    let eval = reader.eval_for(reader.player_context());
    for (index, global) in exec.world.global_conditions.iter().enumerate() {
        if fired.next_if_eq(&&index).is_none()
            && !reader.is_spent(global.once)
            && eval.holds(Some(&global.condition))?
        {
            return Ok(Some(index));
        }
    }
    Ok(None)
}
