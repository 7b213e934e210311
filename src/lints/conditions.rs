//! Conditions that the tests before them have ruled out.
//!
//! One pass down a routine keeps what is known at each instruction. A fact is dropped where a jump
//! from before it comes in, and where a block might change what it is about.

use super::facts::Facts;
use crate::source::Diagnostic;
use crate::world::{Instr, Op, Pc, Routine, Write};

/// The first and the last of the instructions that jump to a place.
type Arrivals = Option<(usize, usize)>;

pub fn impossible(routine: &Routine) -> Vec<Diagnostic> {
    let code = &routine.code;
    let (mut facts, mut lints) = (Facts::default(), Vec::new());
    for ((pc, instr), arrivals) in code.iter().enumerate().zip(arrivals(code)) {
        if let Some(arrivals) = arrivals {
            arrive(&mut facts, code, pc, arrivals);
        }
        match &instr.op {
            Op::JumpUnless(test, _) => {
                let earlier = facts.assume(test, true, pc + 1, instr.span);
                lints.extend(earlier.filter(|_| instr.is_stop).map(|earlier| {
                    let lint = |cause| {
                        let message = format!("this condition can never hold: {cause}");
                        Diagnostic::warning("impossible-condition", instr.span, message)
                    };
                    if earlier == instr.span {
                        return lint("its parts rule each other out");
                    }
                    lint("an earlier test rules it out").with_related(earlier, "the earlier test")
                }));
            }
            op => forget_changes(&mut facts, op, pc),
        }
    }
    lints
}

fn forget_changes(facts: &mut Facts<'_>, op: &Op, pc: usize) {
    if !op.transfers().is_empty() && !op.successors(pc as Pc).is_empty() {
        *facts = Facts::default();
    }
    for write in op.writes() {
        match write {
            Write::Target(target) => facts.forget_about(target),
            Write::Said(_) | Write::Rolls(_) => {}
            _ => *facts = Facts::default(),
        }
    }
}

fn arrive<'a>(facts: &mut Facts<'a>, code: &'a [Instr], pc: usize, (first, last): (usize, usize)) {
    if last >= pc {
        return *facts = Facts::default();
    }
    facts.forget_since(first + 1);
    let is_only_way_in =
        first == last && !code[pc - 1].op.successors(pc as Pc - 1).contains(&(pc as Pc));
    if is_only_way_in && let Op::JumpUnless(test, _) = &code[first].op {
        facts.assume(test, false, pc, code[first].span);
    }
}

fn arrivals(code: &[Instr]) -> Vec<Arrivals> {
    let mut arrivals = vec![None; code.len() + 1];
    for (pc, instr) in code.iter().enumerate() {
        let mut targets = instr.op.successors(pc as Pc);
        if let Some(next) = targets.iter().position(|&target| target == pc as Pc + 1) {
            targets.swap_remove(next);
        }
        for target in targets {
            arrivals[target as usize].get_or_insert((pc, pc)).1 = pc;
        }
    }
    arrivals
}
