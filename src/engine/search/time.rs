//! Lets time pass for one timer after another. All at once, the timers of thirty flows would be read
//! in one rule, which would then have a case for each of their combinations.

use std::sync::Arc;

use crate::engine::error::RunResult;
use crate::engine::executor::Executor;
use crate::engine::flows::{Flow, time};
use crate::engine::state::Frame;
use crate::engine::{Key, Machine, Observer};
use crate::world::{Ticks, Value};

impl Machine {
    /// Does one piece, counted from 0, of what [`crate::engine::Change::Elapse`] does. No timer may
    /// have less than this time left. It tells whether there is another piece.
    pub fn elapse_piece(&mut self, time: Ticks, piece: usize, observer: &mut dyn Observer) -> bool {
        if piece == 0 {
            self.begin_input();
        }
        let exec = &mut self.executor(observer);
        elapse_piece(exec, time, piece).unwrap_or_else(|error| {
            exec.fail(*error);
            false
        })
    }
}

fn elapse_piece(exec: &mut Executor, time: Ticks, piece: usize) -> RunResult<bool> {
    let index = exec.world.flows();
    if let Some(&action) = index.timed.get(piece) {
        let mut flows = exec.reader().flows_of(action);
        for flow in flows.0.iter_mut() {
            let Flow { frames, .. } = Arc::make_mut(flow);
            count_down(frames, time);
        }
        return exec.write(Key::Flow(action), flows.into_value()).map(|()| true);
    }
    if let Some(key) = index.cooldowns.get(piece - index.timed.len()).map(|&it| Key::Cooldown(it)) {
        let left = exec.reader().get(key).as_int().unwrap_or(0);
        return exec.write(key, Value::Int((left - time.0).max(0))).map(|()| true);
    }
    count_down(&mut exec.state.frames, time);
    // Checking a flow that is not due does nothing, and which ones are would be a state of its own.
    exec.state.agenda.unchecked.extend(&index.timed);
    let clock = exec.reader().get(Key::Clock).as_int().unwrap_or(0);
    exec.write(Key::Clock, Value::Int(clock.saturating_add(time.0))).map(|()| false)
}

fn count_down(frames: &mut [Frame], time: Ticks) {
    for frame in frames {
        let Frame::Block(frame) = frame else { continue };
        let running: Vec<_> = time::timers(frame).map(|(timer, _, left)| (timer, left)).collect();
        for (timer, left) in running {
            frame.locals[timer.index()] = Value::Int((left.0 - time.0).max(0));
        }
    }
}
