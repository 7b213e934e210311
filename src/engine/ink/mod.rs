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
mod frames;
mod functions;
mod gathering;
mod lists;
mod operators;
mod output;
#[cfg(test)]
mod tests;
mod writer;

use super::error::RunResult;
use super::executor::Executor;
use super::{Key, Output, assign};
use crate::world::{DivertKind, InkOp, Value};

pub(super) use super::state::{Gathering, Passed};
pub(super) use choices::{nothing_to_offer, reach, resume_gathered};
pub(super) use counts::pass_turn;
pub(super) use explain::keys_behind;
pub(super) use functions::Referent;
pub(super) use writer::Writer;
pub use writer::is_tidy;

/// Tells whether the frame goes straight on to its next operation.
pub(super) fn start(exec: &mut Executor, op: &InkOp) -> RunResult<bool> {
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
        InkOp::Divert(divert) => return diverts::start(exec, divert).map(|()| false),
        InkOp::Stop(stop) => return choices::end_thread(exec, *stop).map(|()| false),
        InkOp::Seed(seed) => counts::set_seed(exec, seed)?,
        InkOp::Unbound(name) => note_unbound(exec, *name)?,
    }
    Ok(true)
}

/// The frames that the operation started have returned.
pub(super) fn resume(exec: &mut Executor, op: &InkOp) -> RunResult<()> {
    let InkOp::Divert(divert) = op else { return Ok(()) };
    let result = std::mem::take(&mut exec.state.returned);
    if divert.kind == DivertKind::Function {
        exec.state.writer.line().end_function();
    }
    divert.into.as_ref().map_or(Ok(()), |into| assign::assign(exec, into, result))
}

fn note_unbound(exec: &mut Executor, name: crate::source::Atom) -> RunResult<()> {
    if exec.reader().is_searching() || exec.state.store.is_changed(Key::Said(name)) {
        return Ok(());
    }
    let note = format!(
        "Nothing is bound to `EXTERNAL {name}` and no ink function has its name, so it is an `emit` that returns 0."
    );
    exec.put_out(Output::Note(note.into()));
    exec.write(Key::Said(name), Value::Int(1))
}
