//! Runs the operations that only ink has.
//!
//! Ink's knots are the machine's frames, its choices are the machine's waits, and all that it
//! counts is in the store. It needs two things more:
//!
//! - the [`Writer`], which holds a line back until it is known that no glue follows;
//! - a [`Gathering`], for the threads that are set aside and the choices that have been passed.
//!   That is kept in a frame, so it goes wherever the frames go.

mod choices;
mod counts;
mod diverts;
mod explain;
mod functions;
mod gathering;
mod lists;
mod operators;
mod output;
#[cfg(test)]
mod tests;
mod writer;

use super::blocks::Then;
use super::error::RunResult;
use super::executor::Executor;
use super::state::Frame;
use super::{Key, Output, assign};
use crate::world::{Expr, InkOp, Value};
use functions::Referent;

pub(super) use choices::{nothing_to_offer, pin, reach, resume_gathered};
pub(super) use counts::{pass_turn, seeded_roll};
pub(super) use explain::keys_behind;
pub(super) use gathering::{Gathering, Passed};
pub(super) use output::{flush, flush_whole_line};
pub(super) use writer::Writer;

pub(super) fn start(exec: &mut Executor, op: &InkOp) -> RunResult<Then> {
    match op {
        InkOp::Write { text, ends_line } => output::write(exec, text, *ends_line)?,
        InkOp::StartString => exec.state.writer.start_string(),
        InkOp::EndString { into, keeps_tags } => {
            let value = exec.state.writer.end_string().into_value(*keeps_tags);
            assign::assign(exec, into, exec.reader().eval().built(value)?)?;
        }
        InkOp::Visit { paths, once } => {
            paths.iter().try_for_each(|&path| counts::visit(exec, path))?;
            if let Some(mark) = *once {
                exec.write(Key::Once(mark), true.into())?;
            }
        }
        InkOp::Advance(sequence) => counts::advance(exec, sequence)?,
        InkOp::Divert(divert) => return diverts::start(exec, divert).map(|()| Then::Elsewhere),
        InkOp::Stop(stop) => return choices::end_thread(exec, *stop).map(|()| Then::Elsewhere),
        InkOp::Seed(seed) => counts::set_seed(exec, seed)?,
        InkOp::Unbound(name) => note_unbound(exec, *name)?,
    }
    Ok(Then::Next)
}

/// The frames that the operation started have returned.
pub(super) fn resume(exec: &mut Executor, op: &InkOp) -> RunResult<()> {
    let InkOp::Divert(divert) = op else { return Ok(()) };
    let result = std::mem::take(&mut exec.state.returned);
    if divert.kind == crate::world::DivertKind::Function {
        exec.state.writer.line().end_function();
    }
    divert.into.as_ref().map_or(Ok(()), |into| assign::assign(exec, into, result))
}

/// Sets what a `ref` parameter stands for.
pub(super) fn assign_through(exec: &mut Executor, param: &Expr, value: Value) -> RunResult<()> {
    match exec.reader().eval().referent(param) {
        Some(Referent::Variable(id)) => exec.write(Key::Var(id), value),
        Some(Referent::Local(frame, local)) => {
            if let Frame::Block(frame) = &mut exec.state.frames[frame] {
                frame.locals[local] = value;
            }
            Ok(())
        }
        None => assign::assign(exec, param, value),
    }
}

fn note_unbound(exec: &mut Executor, name: ustr::Ustr) -> RunResult<()> {
    if exec.reader().is_searching() || exec.state.store.is_changed(Key::Said(name)) {
        return Ok(());
    }
    let note = format!(
        "Nothing is bound to `EXTERNAL {name}` and no ink function has its name, so it is an `emit` that returns 0."
    );
    exec.put_out(Output::Note(note.into()));
    exec.write(Key::Said(name), Value::Int(1))
}
