//! The options that are taken with no input of their own: `when`, `after`, and those of flows that
//! an event has matched.

use super::{Flow, control};
use crate::engine::error::{Locate, RunResult};
use crate::engine::eval::Eval;
use crate::engine::executor::Executor;
use crate::engine::state::{Answer, BlockFrame, Frame, Progress, Taken, Task};
use crate::world::{OptionKind, Trigger, Value, Wait, WaitOption};

/// Gives the next flow the event that it matched, and tells whether there was one.
pub(in crate::engine) fn deliver_event(exec: &mut Executor) -> RunResult<bool> {
    let Some((name, answer)) = exec.state.agenda.answers.pop_front() else { return Ok(false) };
    if let Some(flow) = exec.reader().flow(&name) {
        answer_flow(exec, &flow, answer)?;
    }
    Ok(true)
}

fn answer_flow(exec: &mut Executor, flow: &Flow, answer: Answer) -> RunResult<()> {
    control::resume(exec, flow)?;
    exec.state.frames.push(Frame::Task(Task::Answer(answer)));
    Ok(())
}

/// Takes the option that is due at the innermost frame's wait, and tells whether there was one.
pub(in crate::engine) fn take_own(exec: &mut Executor) -> RunResult<bool> {
    let Some(frame) = exec.state.top_block() else { return Ok(false) };
    let Some(taken) = due_at(exec.reader().eval_in(frame), frame)? else { return Ok(false) };
    exec.state.frames.push(Frame::Task(Task::Answer(Answer::Option(taken))));
    Ok(true)
}

/// Checks one of the flows that may have an option due, and tells whether there was one to check.
pub(in crate::engine) fn check_next(exec: &mut Executor) -> RunResult<bool> {
    let agenda = &mut exec.state.agenda;
    if agenda.unchecked.is_empty() && !std::mem::replace(&mut agenda.has_polled, true) {
        agenda.unchecked.extend(exec.world.flows().polled.iter().chain(&agenda.unlisted));
    }
    let Some(&action) = agenda.unchecked.first() else { return Ok(false) };
    for flow in exec.reader().flows_of(action).0 {
        exec.meter.spend(1)?;
        let frames = flow.frames_in(exec.world);
        let Some(Frame::Block(frame)) = frames.last() else { continue };
        if let Some(taken) = due_at(exec.reader().eval_in(frame), frame)? {
            return answer_flow(exec, &flow, Answer::Option(taken)).map(|()| true);
        }
    }
    exec.state.agenda.unchecked.remove(&action);
    Ok(true)
}

#[inline]
fn due_at(eval: Eval, frame: &BlockFrame) -> RunResult<Option<Taken>> {
    let is_automatic = |option: &WaitOption| matches!(option.kind, OptionKind::Automatic(_));
    let wait = frame.wait().filter(|_| frame.progress == Progress::Inside);
    let wait = wait.filter(|wait| wait.options.iter().any(is_automatic));
    wait.map_or(Ok(None), |wait| first_due(eval, wait))
}

fn first_due(eval: Eval, wait: &Wait) -> RunResult<Option<Taken>> {
    for (index, option) in wait.options.iter().enumerate() {
        match &option.kind {
            OptionKind::Automatic(Trigger::When) => {}
            OptionKind::Automatic(Trigger::After { timer, .. })
                if eval.value(timer)? == Value::Int(0) => {}
            _ => continue,
        }
        let mut taken = None;
        eval.each_case(option, |eval, item| {
            if taken.is_none() && eval.is_on_offer(option, item)? {
                taken = Some(Taken {
                    option: index,
                    item: item.cloned(),
                    position: 0,
                    args: Vec::new(),
                });
            }
            Ok(())
        })
        .at(option.span)?;
        if taken.is_some() {
            return Ok(taken);
        }
    }
    Ok(None)
}
