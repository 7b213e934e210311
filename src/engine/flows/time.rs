//! Lets time pass.
//!
//! A timer is the time that is left, not a deadline, so that two states that differ only in the
//! clock are alike. An `after` keeps it in a local of its frame, and a `cooldown` in the store.

use super::{Flow, control};
use crate::engine::Key;
use crate::engine::error::{Locate, RunResult, raise};
use crate::engine::eval::Eval;
use crate::engine::executor::Executor;
use crate::engine::reader::Reader;
use crate::engine::state::{BlockFrame, Frame};
use crate::world::{Expr, LocalId, Ticks, Value, Wait, WaitOption};

impl Eval<'_> {
    pub fn time(&self, expr: &Expr) -> RunResult<Ticks> {
        Ticks::from_value(&self.value(expr)?).or_else(raise)
    }
}

/// Sets the timers of the innermost frame's wait that are not running yet.
pub(in crate::engine) fn start_timers(exec: &mut Executor, wait: &Wait) -> RunResult<()> {
    for option in &wait.options {
        if let Some((timer, duration)) = option.timer()
            && exec.frame()?.locals[timer.index()] == Value::Nil
        {
            let time = exec.reader().eval().time(duration).at(option.span)?;
            exec.frame()?.locals[timer.index()] = Value::Int(time.0);
        }
    }
    Ok(())
}

/// The timers of a frame's wait, each with its option and the time that it has left.
pub(in crate::engine) fn timers(
    frame: &BlockFrame,
) -> impl Iterator<Item = (LocalId, &WaitOption, Ticks)> {
    frame.wait().into_iter().flat_map(|wait| &wait.options).filter_map(|option| {
        let (timer, _) = option.timer()?;
        Some((timer, option, Ticks(frame.locals.get(timer.index())?.as_int()?)))
    })
}

fn soonest(frames: &[Frame]) -> Option<Ticks> {
    let blocks = frames.iter().filter_map(Frame::as_block);
    blocks.flat_map(timers).map(|(.., left)| left).filter(|left| left.0 > 0).min()
}

/// The time until an `after` next runs out.
pub(in crate::engine) fn next_timer(reader: Reader) -> Option<Ticks> {
    let flows = reader.waiting_flows(&reader.world.flows().timed);
    flows.filter_map(|flow| soonest(&flow.frames)).chain(soonest(&reader.state.frames)).min()
}

/// Lets the time on the agenda pass, as far as the next deadline. Tells whether there was any.
pub(in crate::engine) fn advance(exec: &mut Executor) -> RunResult<bool> {
    let elapsing = exec.state.agenda.elapsing;
    if elapsing.0 == 0 {
        return Ok(false);
    }
    let deadline = next_timer(exec.reader()).filter(|next| *next <= elapsing);
    let time = deadline.unwrap_or(elapsing);
    exec.state.agenda.elapsing.0 -= time.0;
    exec.state.has_triggered |= deadline.is_some();
    let clock = exec.reader().get(Key::Clock).as_int().unwrap_or(0);
    exec.write(Key::Clock, Value::Int(clock.saturating_add(time.0).min(Ticks::MAX.0)))?;
    count_down(&mut exec.state.frames, time);
    let reader = exec.reader();
    let flows: Vec<_> = reader.waiting_flows(&exec.world.flows().timed).collect();
    exec.meter.spend(1 + flows.len() as u64)?;
    for flow in flows {
        let Some(left) = soonest(&flow.frames) else { continue };
        let mut flow = Flow::clone(&flow);
        count_down(&mut flow.frames, time);
        if left == time {
            exec.state.agenda.unchecked.insert(flow.name.action);
        }
        control::replace(exec, flow)?;
    }
    for key in exec.world.flows().cooldowns.iter().map(|&name| Key::Cooldown(name)) {
        if let Some(left) = exec.reader().get(key).as_int().filter(|&left| left > 0) {
            exec.write(key, Value::Int((left - time.0).max(0)))?;
        }
    }
    Ok(true)
}

fn count_down(frames: &mut [Frame], time: Ticks) {
    for frame in frames {
        let Frame::Block(frame) = frame else { continue };
        let running: Vec<_> = timers(frame).map(|(timer, _, left)| (timer, left)).collect();
        for (timer, left) in running {
            frame.locals[timer.index()] = Value::Int((left.0 - time.0).max(0));
        }
    }
}
