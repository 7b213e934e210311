//! Gathers choices until the last thread stops, and goes back to where the chosen one stood.

use std::sync::Arc;

use super::frames::{base, link, replace_frames, snapshot};
use super::{Gathering, Passed};
use crate::engine::Key;
use crate::engine::error::{RunResult, raise};
use crate::engine::executor::Executor;
use crate::engine::state::{BlockFrame, Frame, Progress};
use crate::world::{DivertKind, Expr, InkWait, Stop, Value};

/// The innermost frame has come to some choices. Tells whether it goes on past them.
pub(in crate::engine) fn reach(exec: &mut Executor, wait: &InkWait) -> RunResult<bool> {
    let frame = exec.frame()?;
    frame.progress = Progress::Inside;
    let has_threads = frame.ink.as_ref().is_some_and(|it| !it.threads.is_empty());
    if let Some(stop) = wait.stop.filter(|_| !has_threads) {
        if frame.ink.is_some() {
            frame.gathering().stop = Some(stop);
        }
        return Ok(false);
    }
    let frames = snapshot(exec)?;
    exec.frame()?.gathering().passed.push(Passed { frames, pinned: Vec::new() });
    match wait.stop {
        Some(stop) => end_thread(exec, stop).map(|()| false),
        None => Ok(true),
    }
}

pub(super) fn end_thread(exec: &mut Executor, stop: Stop) -> RunResult<()> {
    let mut gathering = exec.frame()?.ink.take().map(Arc::unwrap_or_clone).unwrap_or_default();
    let frames = if let Some(frames) = gathering.threads.pop() {
        frames
    } else if let Some(Passed { frames, pinned }) = gathering.passed.pop() {
        (gathering.stop, gathering.pinned) = (Some(stop), pinned);
        frames
    } else {
        return finish(exec, stop, "");
    };
    replace_frames(exec, frames);
    let frame = exec.frame()?;
    let is_plain = gathering.stop == own_stop(frame) && gathering.pinned.is_empty();
    if !(is_plain && gathering.threads.is_empty() && gathering.passed.is_empty()) {
        frame.ink = Some(Arc::new(gathering));
    }
    Ok(())
}

/// How the thread ends after the choices that a frame waits at.
fn own_stop(frame: &BlockFrame) -> Option<Stop> {
    frame
        .routine
        .wait_at(frame.pc)
        .filter(|_| frame.progress == Progress::Inside)?
        .ink
        .as_ref()?
        .stop
}

/// Every choice is hidden, and there is no fallback.
pub(in crate::engine) fn nothing_to_offer(exec: &mut Executor) -> RunResult<()> {
    let frame = exec.frame()?;
    let stop = frame.ink.as_ref().and_then(|gathering| gathering.stop).or(own_stop(frame));
    finish(exec, stop.unwrap_or(Stop::OutOfContent), "no choice is left here, so ")
}

fn finish(exec: &mut Executor, stop: Stop, cause: &str) -> RunResult<()> {
    exec.flush_ink()?;
    let frames = &exec.state.frames;
    if stop == Stop::Done {
        exec.unwind_to(base(frames));
        exec.state.returned = Value::Nil;
        return Ok(());
    }
    let cure = match link(frames, frames.len().saturating_sub(1)) {
        _ if !cause.is_empty() => "a fallback choice (`* -> …`), or one that stays (`+`)",
        Some(DivertKind::Tunnel) => "`->->` to leave the tunnel",
        _ => "a choice, a divert, `-> DONE` or `-> END`",
    };
    raise(format!("{cause}the story has run out of content: add {cure}"))
}

/// Makes the frames those that passed an option of the innermost frame's wait, and gives its
/// position in the wait that they are at.
pub(in crate::engine) fn resume_gathered(exec: &mut Executor, option: usize) -> RunResult<usize> {
    let frame = exec.frame()?;
    if frame.ink.is_none() {
        return Ok(option);
    }
    let found = frame.option_sources().nth(option).map(|(source, _, option)| (source, option));
    let (source, option) = found.unwrap_or((usize::MAX, option));
    let Gathering { passed, .. } = frame.ink.take().map(Arc::unwrap_or_clone).unwrap_or_default();
    if let Some(passed) = passed.into_iter().nth(source) {
        replace_frames(exec, passed.frames);
    }
    Ok(option)
}

impl Executor<'_> {
    /// Keeps a value that is about to change, for the choices that have been passed and read it.
    pub fn pin_for_choices(&mut self, key: Key) -> RunResult<()> {
        let read = match key {
            Key::Var(id) => Expr::Var(id),
            Key::Count(name) => Expr::Count(name),
            _ => return Ok(()),
        };
        let needs_it = |passed: &Passed| {
            let inputs = passed.frames.last().and_then(BlockFrame::instr).map(|it| it.op.inputs());
            inputs.into_iter().flatten().any(|input| input.any(|expr| *expr == read))
                && !passed.pinned.iter().any(|(pinned, _)| *pinned == key)
        };
        for at in 0..self.state.frames.len() {
            let gathering = self.state.frames[at].as_block().and_then(|frame| frame.ink.as_ref());
            let Some(gathering) = gathering.filter(|it| it.stop.is_none()) else { continue };
            self.meter.spend(gathering.passed.len() as u64)?;
            if gathering.passed.iter().any(needs_it) {
                let value = self.reader().get(key);
                let Frame::Block(frame) = &mut self.state.frames[at] else { continue };
                for passed in frame.gathering().passed.iter_mut().filter(|passed| needs_it(passed))
                {
                    passed.pinned.push((key, value.clone()));
                }
            }
        }
        Ok(())
    }
}
