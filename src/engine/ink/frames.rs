//! Which of the machine's frames belong to the running ink.

use crate::engine::error::RunResult;
use crate::engine::executor::Executor;
use crate::engine::state::{BlockFrame, Frame, Progress};
use crate::world::{DivertKind, InkOp, Op};

/// How ink started the frame at this position, if it did.
pub(super) fn link(frames: &[Frame], at: usize) -> Option<DivertKind> {
    let caller = frames.get(at.checked_sub(1)?)?.as_block()?;
    match &caller.instr()?.op {
        Op::Ink(InkOp::Divert(divert)) if caller.progress == Progress::Inside => Some(divert.kind),
        _ => None,
    }
}

/// The position of the frame by which the running ink was entered.
pub(super) fn base(frames: &[Frame]) -> usize {
    (0..frames.len()).rev().find(|&at| link(frames, at).is_none()).unwrap_or(0)
}

/// A copy of the running ink's frames, without what they have set aside.
pub(super) fn snapshot(exec: &Executor) -> RunResult<Vec<BlockFrame>> {
    let own = exec.state.frames[base(&exec.state.frames)..].iter().filter_map(Frame::as_block);
    let frames: Vec<_> = own.map(|frame| BlockFrame { ink: None, ..frame.clone() }).collect();
    let each: usize =
        frames.iter().map(|it| size_of::<BlockFrame>() + size_of_val(&it.locals[..])).sum();
    let gathering = exec.state.top_block().and_then(|frame| frame.ink.as_ref());
    let copies = gathering.map_or(0, |it| it.threads.len() + it.passed.len());
    exec.meter.handle_bytes(each)?;
    exec.meter.hold(each.saturating_mul(copies + 1)).map(|()| frames)
}

pub(super) fn replace_frames(exec: &mut Executor, frames: Vec<BlockFrame>) {
    exec.state.frames.truncate(base(&exec.state.frames));
    exec.state.frames.extend(frames.into_iter().map(Frame::Block));
}
