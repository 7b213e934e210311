//! Comes to a list of options, and takes one.

use std::sync::Arc;

use super::error::{RunResult, raise};
use super::executor::Executor;
use super::flows::{control, due, time};
use super::options::is_listed;
use super::state::{Offer, Phase, Taken, Waiting};
use super::{Key, Place, events, ink, triggers};
use crate::world::{OptionKind, Value, Wait, WaitOption};

/// The innermost frame is at this wait.
pub(super) fn offer(exec: &mut Executor, wait: &Wait) -> RunResult<()> {
    if !wait.timers.is_empty() {
        time::start_timers(exec, wait)?;
    }
    if exec.frame()?.ink.is_none() {
        return offer_all(exec, wait);
    }
    let with_gathered = exec.frame()?.clone();
    offer_all(exec, with_gathered.wait().unwrap_or(wait))
}

fn offer_all(exec: &mut Executor, wait: &Wait) -> RunResult<()> {
    let offers = exec.env.reads.prechecked(|| exec.reader().eval().offers(wait, is_listed))?;
    let is_armed = |option: &WaitOption| {
        matches!(option.kind, OptionKind::Automatic(_)) && !exec.reader().is_spent(option.once)
    };
    let is_empty = offers.is_empty() && !wait.options.iter().any(is_armed);
    if is_empty {
        let fallbacks = exec
            .reader()
            .eval()
            .offers(wait, |option| matches!(option.kind, OptionKind::Fallback))?;
        if let Some(Offer { option, item, .. }) = fallbacks.into_iter().next() {
            return take_option(exec, Taken { option, item, position: 0, args: Vec::new() });
        }
    }
    if is_empty && wait.ink.is_some() {
        return ink::nothing_to_offer(exec);
    }
    exec.flush_ink()?;
    if exec.state.running_flow().is_some() {
        // Its options can come on offer while the rest of the story goes on.
        return if due::take_own(exec)? { Ok(()) } else { control::suspend(exec, None).map(drop) };
    }
    if triggers::start_what_is_due(exec)? {
        return Ok(());
    }
    if is_empty && !events::has_global_events(exec.reader()) && !exec.reader().has_flows() {
        return raise(
            "this wait has nothing to offer: add a `fallback` option, or one that is always there",
        );
    }
    exec.state.phase = Phase::Waiting(Waiting::Options(offers));
    Ok(())
}

pub(super) fn take_option(exec: &mut Executor, taken: Taken) -> RunResult<()> {
    let index = ink::resume_gathered(exec, taken.option)?;
    let frame = exec.frame()?;
    let routine = Arc::clone(&frame.routine);
    let Some(wait) = routine.wait_at(frame.pc) else { return Ok(()) };
    let Some(option) = wait.options.get(index) else { return Ok(()) };
    if let (Some((local, _)), Some(item)) = (&option.each, &taken.item) {
        frame.locals[local.index()] = item.clone();
    }
    option.bind(&mut frame.locals, &taken.args);
    for timer in &wait.timers {
        frame.locals[timer.index()] = Value::Nil;
    }
    frame.jump(option.body);
    exec.state.here = Place::Block(option.span);
    exec.state.has_triggered |= matches!(option.kind, OptionKind::Automatic(_));
    exec.observer.took(option);
    if let Some(mark) = option.mark(taken.item.as_ref()) {
        exec.write(Key::Once(mark), true.into())?;
    }
    if is_listed(option) {
        exec.write(Key::LastChoiceIndex, Value::Int(taken.position as i64))?;
        if wait.ink.is_some() {
            ink::pass_turn(exec)?;
        }
    }
    Ok(())
}
