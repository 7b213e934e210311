//! Where a story is, apart from its values.

use std::hash::{Hash, Hasher};

use crate::engine::flows::Instances;
use crate::engine::state::{Answer, BlockFrame, Frame, Phase, Progress, StoryState, Task, Waiting};
use crate::engine::{Machine, Store};
use crate::world::{DivertKind, Expr, InkFn, InkOp, LocalId, Op, Pc, RoutineId, Value};

/// A local of a running call, with where that call has got to.
pub struct Local<'a> {
    pub routine: RoutineId,
    pub pc: Pc,
    pub id: LocalId,
    pub value: &'a Value,
}

/// Code that one of the running calls has yet to run.
pub enum Resumption {
    /// This block, and all after it.
    At(RoutineId, Pc),
    /// What follows this block, which has called something.
    After(RoutineId, Pc),
    Lua,
}

/// A story that is not inside Lua, without its values or the options that it offers.
#[derive(Clone)]
pub struct Position(StoryState);

impl Position {
    /// Roughly the bytes that it holds.
    pub fn weight(&self) -> usize {
        let Self(state) = self;
        let frames = state.blocks().flat_map(|frame| frame.set_aside().chain([frame]));
        let frames = frames.map(|frame| size_of::<Frame>() + size_of_val(&frame.locals[..]));
        size_of::<Self>() + frames.sum::<usize>() + state.weight() + state.writer.weight()
    }
}

impl Machine {
    pub fn position(&mut self) -> Position {
        self.forget_offers();
        Position(StoryState { store: Store::default(), ..self.state.clone() })
    }

    pub fn go_to(&mut self, position: &Position) {
        self.reset_to(position.0.clone());
    }

    /// Nothing is worked out afresh, not even what the wait offers.
    pub fn set_store(&mut self, store: Store) {
        self.state.store = store;
    }

    /// Makes the state cheap to copy. The moves of a search work out the offers that they need.
    pub fn forget_offers(&mut self) {
        if let Phase::Waiting(Waiting::Options(offers)) = &mut self.state.phase {
            *offers = Vec::new();
        }
    }

    /// Hashes the running calls, leaving the blocks' locals to the caller. It is false if a Lua
    /// call holds something that cannot be hashed.
    pub fn hash_calls<H: Hasher>(
        &self,
        hasher: &mut H,
        hash_local: impl FnMut(&mut H, Local<'_>),
    ) -> bool {
        self.state.hash_frames(hasher, hash_local);
        self.state.agenda.unlisted.hash(hasher);
        self.lua.all().all(|live| {
            live.context.hash(hasher);
            live.call.fingerprint(hasher)
        })
    }

    /// Hashes what the latest input has done and has yet to do, which no later input depends on.
    pub fn hash_progress(&self, hasher: &mut impl Hasher, with_text: bool) {
        with_text.then_some(&self.state.writer).hash(hasher);
        let StoryState { fired, agenda, has_progressed, .. } = &self.state;
        (fired, agenda, *has_progressed && self.world.hooks.on_progress.is_some()).hash(hasher);
    }

    /// Hashes the value of a [`crate::engine::Key::Flow`], leaving the locals to the caller.
    pub fn hash_flows<H: Hasher>(
        flows: &Value,
        hasher: &mut H,
        mut hash_local: impl FnMut(&mut H, Local<'_>),
    ) {
        let flows = Instances::from_value(flows).0;
        flows.len().hash(hasher);
        for flow in &flows {
            (&flow.name, &flow.scripted).hash(hasher);
            hash_frames(&flow.frames, hasher, &mut hash_local);
        }
    }

    pub fn resumptions(&self) -> impl Iterator<Item = Resumption> {
        let of_block = |frame: &BlockFrame| match frame.progress {
            Progress::Inside => Resumption::After(frame.routine.id, frame.pc),
            Progress::Before | Progress::Announced => Resumption::At(frame.routine.id, frame.pc),
        };
        let set_aside = self.state.blocks().flat_map(BlockFrame::set_aside).map(of_block);
        let own = self.state.frames.iter().filter_map(move |frame| match frame {
            Frame::Block(frame) => Some(of_block(frame)),
            Frame::Task(Task::Run(routine, ..)) => Some(Resumption::At(*routine, 0)),
            Frame::Lua | Frame::Task(Task::Answer(Answer::Lua(_))) => Some(Resumption::Lua),
            Frame::Task(_) => None,
        });
        own.chain(set_aside)
    }
}

impl StoryState {
    pub(in crate::engine) fn hash_frames<H: Hasher>(
        &self,
        hasher: &mut H,
        mut hash_local: impl FnMut(&mut H, Local<'_>),
    ) {
        hash_frames(&self.frames, hasher, &mut hash_local);
    }
}

fn hash_frames<H: Hasher>(
    frames: &[Frame],
    hasher: &mut H,
    hash_local: &mut impl FnMut(&mut H, Local<'_>),
) {
    let mut tail_calls = Vec::new();
    for frame in frames {
        match frame.as_block().filter(|frame| is_at_tail_call(frame)) {
            Some(frame) if tail_calls.contains(&(frame.routine.id, frame.pc)) => continue,
            Some(frame) => tail_calls.push((frame.routine.id, frame.pc)),
            None => tail_calls.clear(),
        }
        std::mem::discriminant(frame).hash(hasher);
        match frame {
            Frame::Block(frame) => {
                frame.ink.is_some().hash(hasher);
                if let Some(gathering) = &frame.ink {
                    (gathering.stop, &gathering.pinned).hash(hasher);
                    gathering.threads.iter().for_each(|frames| (0, frames.len()).hash(hasher));
                    gathering
                        .passed
                        .iter()
                        .for_each(|it| (1, it.frames.len(), &it.pinned).hash(hasher));
                }
                for frame in frame.set_aside().chain([frame]) {
                    let (routine, pc) = (frame.routine.id, frame.pc);
                    (routine, pc, frame.progress, frame.context).hash(hasher);
                    for (id, value) in (0..).map(LocalId).zip(&frame.locals) {
                        hash_local(hasher, Local { routine, pc, id, value });
                    }
                }
            }
            Frame::Task(task) => task.hash(hasher),
            Frame::Lua => {}
        }
    }
    // No frame starts like this.
    u64::MAX.hash(hasher);
}

/// Whether it has called one of ink's functions, and will then only return. A function that rolls
/// again by calling itself leaves any number of such frames, which do no more than one does.
fn is_at_tail_call(frame: &BlockFrame) -> bool {
    let Some(Op::Ink(InkOp::Divert(call))) = frame.instr().map(|instr| &instr.op) else {
        return false;
    };
    let lends = |arg: &Expr| matches!(arg, Expr::Ink(InkFn::Reference, _));
    let is_call = call.kind == DivertKind::Function && frame.progress == Progress::Inside;
    if !is_call || call.args.iter().any(lends) || !matches!(call.into, None | Some(Expr::Local(_)))
    {
        return false;
    }
    let mut pc = frame.pc + 1;
    loop {
        pc = match frame.routine.code.get(pc as usize).map(|instr| &instr.op) {
            Some(&Op::Jump(to)) if to > pc => to,
            Some(Op::Ink(InkOp::Write { text: Expr::Const(text), .. }))
                if text.as_str() == Some("") =>
            {
                pc + 1
            }
            Some(Op::Return(value)) => {
                return *value == Expr::NIL || Some(value) == call.into.as_ref();
            }
            _ => return false,
        };
    }
}
