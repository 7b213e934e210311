//! The blocks that a routine can never come to.

use super::walk::reachable;
use crate::source::Diagnostic;
use crate::world::{Ending, Instr, Op, Pc, Routine};

/// One lint for each stretch of such blocks.
pub fn unreachable_code(routine: &Routine) -> Vec<Diagnostic> {
    let code = &routine.code;
    let next = |pc: usize| code[pc].op.successors(pc as Pc).into_iter().map(|pc| pc as usize);
    let is_reached = reachable(code.len(), [0], next);
    let (mut lints, mut start) = (Vec::new(), 0);
    for stretch in is_reached.chunk_by(|one, other| one == other) {
        let (before, rest) = code.split_at(start);
        if !stretch[0]
            && let Some(skipped) = rest[..stretch.len()].iter().position(|instr| instr.is_stop)
        {
            lints.push(lint(&rest[skipped], before.last().filter(|_| skipped == 0)));
        }
        start += stretch.len();
    }
    lints
}

fn lint(block: &Instr, before: Option<&Instr>) -> Diagnostic {
    let warn = |cause: &str| {
        Diagnostic::warning("unreachable-code", block.span, format!("this never runs: {cause}"))
    };
    match before.and_then(|before| Some((before.span, leaving_block(&before.op)?))) {
        Some((span, name)) => {
            warn(&format!("it comes after `{name}`")).with_related(span, "nothing follows this")
        }
        None => warn("nothing leads to it"),
    }
}

/// The name of a block that never goes on to the next.
fn leaving_block(op: &Op) -> Option<&'static str> {
    Some(match op {
        Op::End(Ending::Won) => "wingame",
        Op::End(Ending::Lost) => "losegame",
        Op::End(Ending::Ended) => "end",
        Op::Goto { .. } => "goto",
        Op::Return(_) => "return",
        Op::Interrupt { .. } => "interrupt",
        _ => return None,
    })
}
