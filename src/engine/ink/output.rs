//! Writes ink's text, and says each line as soon as it is certain.

use std::borrow::Cow;
use std::sync::Arc;

use super::frames::link;
use super::writer::{Piece, is_tidy};
use crate::engine::error::RunResult;
use crate::engine::executor::Executor;
use crate::engine::state::StoryState;
use crate::world::{
    DivertKind, Expr, InkFn, InkOp, Op, OptionKind, Pc, Routine, Target, Value, Voice, World,
};

pub(super) fn write(exec: &mut Executor, text: &Expr, ends_line: bool) -> RunResult<()> {
    let is_final = ends_line && is_last_word(exec.world, exec.state);
    match text {
        Expr::Const(Value::Str(words)) if words.is_empty() => {}
        Expr::Const(Value::Str(words))
            if is_final && exec.state.writer.is_blank() && is_tidy(words) =>
        {
            exec.state.writer.output().drop_blanks();
            return exec.say_as_written(words, None);
        }
        Expr::Const(Value::Str(words)) => {
            let address = exec.frame()?.address();
            exec.observer.joined(address);
            add(exec, Piece::Text(Cow::Borrowed(words)))?;
        }
        _ => {
            let mut pieces = Vec::with_capacity(8);
            exec.reader().eval().pieces(text, &mut pieces)?;
            pieces.into_iter().try_for_each(|piece| add(exec, piece))?;
        }
    }
    if ends_line {
        exec.state.writer.line().end();
    }
    if is_final { exec.flush_ink_line() } else { Ok(()) }
}

fn add(exec: &mut Executor, piece: Piece) -> RunResult<()> {
    if !exec.state.writer.is_in_string() && exec.state.writer.output().is_ended_by(&piece) {
        exec.flush_ink()?;
    }
    match &piece {
        Piece::Text(text) => exec.meter.handle_bytes(text.len())?,
        Piece::Tag(tag) => exec.meter.handle_bytes(tag.len())?,
        Piece::Glue => {}
    }
    exec.state.writer.line().add(piece);
    exec.meter.hold(exec.state.writer.weight())
}

impl Executor<'_> {
    /// Says what ink has written, if it has come to the end of a line.
    #[inline]
    pub fn flush_ink_line(&mut self) -> RunResult<()> {
        if self.state.writer.output().has_ended { self.flush_ink() } else { Ok(()) }
    }

    /// Says what ink has written. A line with neither words nor tags is not said.
    #[inline]
    pub fn flush_ink(&mut self) -> RunResult<()> {
        if self.state.writer.output().is_empty() { Ok(()) } else { self.say_written() }
    }

    fn say_written(&mut self) -> RunResult<()> {
        let (text, tags) = self.state.writer.output().take();
        if text.is_empty() && tags.is_empty() { Ok(()) } else { say(self, text, tags) }
    }
}

/// `# id: NAME` and `# speaker: NAME` are tags like any other, and fill those fields too.
fn say(exec: &mut Executor, text: Arc<str>, tags: Vec<Arc<str>>) -> RunResult<()> {
    let field = |key: &str| {
        let mut pairs = tags.iter().filter_map(|tag| tag.split_once(':'));
        pairs.find(|(name, _)| name.trim_end() == key).map(|(_, value)| value.trim().into())
    };
    let voice = (!tags.is_empty()).then(|| Voice {
        speaker: field("speaker"),
        id: field("id"),
        tags: Some(tags.iter().map(|tag| &**tag).collect()),
    });
    if voice.is_some() {
        exec.meter.write(tags.iter().map(|tag| tag.len()).sum())?;
    }
    let event = exec.state.top_block().and_then(|frame| frame.context.event);
    exec.say(text, voice.map(Arc::new), event)
}

/// Whether nothing can take back the line end that the running operation writes. This changes
/// only the step at which the line is said, so it may answer no when it cannot tell.
fn is_last_word(world: &World, state: &StoryState) -> bool {
    let Some(frame) = state.top_block().filter(|_| !state.writer.is_in_string()) else {
        return false;
    };
    let is_function = link(&state.frames, state.frames.len() - 1) == Some(DivertKind::Function);
    if !is_function && !world.ink.has_glue {
        return true;
    }
    let mut ahead = Lookahead { world, budget: 24, is_gathering: frame.ink.is_some() };
    !ahead.may_glue(&frame.routine, frame.pc + 1)
}

struct Lookahead<'a> {
    world: &'a World,
    /// How many more operations it may look at.
    budget: u32,
    is_gathering: bool,
}

impl Lookahead<'_> {
    fn may_glue(&mut self, routine: &Routine, pc: Pc) -> bool {
        let Some(instr) = routine.code.get(pc as usize).filter(|_| self.budget > 0) else {
            return true;
        };
        self.budget -= 1;
        match &instr.op {
            Op::Ink(InkOp::Write { text, .. }) => {
                opens_with_glue(text).unwrap_or_else(|| self.may_glue(routine, pc + 1))
            }
            Op::Ink(InkOp::Divert(divert)) => match (&divert.target, divert.kind) {
                (
                    Target::Place { path, .. },
                    DivertKind::Go | DivertKind::Tunnel | DivertKind::Function,
                ) => {
                    let world = self.world;
                    let place = world.ink.places.get(path);
                    place.is_none_or(|place| self.may_glue(world.routine(place.routine), place.pc))
                }
                _ => true,
            },
            Op::Wait(wait) => {
                let mut fallbacks =
                    wait.options.iter().filter(|it| matches!(it.kind, OptionKind::Fallback));
                self.is_gathering
                    || wait.ink.as_ref().is_none_or(|ink| ink.stop.is_none())
                    || fallbacks.any(|fallback| self.may_glue(routine, fallback.body))
            }
            Op::Ink(InkOp::Stop(_)) => self.is_gathering,
            Op::End(_) | Op::Emit { .. } => false,
            Op::Jump(to) => self.may_glue(routine, *to),
            Op::JumpUnless(_, to) => self.may_glue(routine, pc + 1) || self.may_glue(routine, *to),
            Op::Set { .. }
            | Op::Roll(_)
            | Op::Lua { .. }
            | Op::Ink(InkOp::Visit { .. } | InkOp::Advance(_)) => self.may_glue(routine, pc + 1),
            _ => true,
        }
    }
}

/// `None` if the text may have neither glue nor words.
fn opens_with_glue(text: &Expr) -> Option<bool> {
    match text {
        Expr::Const(Value::Str(words)) => {
            (!words.trim_matches([' ', '\t']).is_empty()).then_some(false)
        }
        Expr::Ink(InkFn::Text, parts) => parts.iter().find_map(opens_with_glue),
        other => other.any(|it| matches!(it, Expr::Ink(InkFn::Glue, _))).then_some(true),
    }
}
