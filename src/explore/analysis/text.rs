//! Tells the code that only decides what is shown.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::faults::is_harmless;
use crate::world::{Expr, InkOp, Op, Pc, PlaceKind, Routine, RoutineId, World};

#[derive(Default)]
pub struct Text {
    /// The blocks that only show what they read. A search goes past them, so those reads do not count.
    pub shown: FxHashSet<(RoutineId, Pc)>,
    /// The lines of ink that can become part of a string.
    pub captured: FxHashSet<(RoutineId, Pc)>,
}

impl Text {
    pub fn new(world: &World) -> Self {
        let places = world.ink.places.values().filter(|place| place.kind == PlaceKind::Function);
        let functions: FxHashSet<_> = places.map(|place| place.routine).collect();
        let mut text = Self::default();
        for routine in &world.routines {
            let mut strings = usize::from(functions.contains(&routine.id));
            for (pc, instr) in (0..).zip(&routine.code) {
                let inputs = match &instr.op {
                    Op::Ink(InkOp::Write { .. }) if strings > 0 => {
                        text.captured.insert((routine.id, pc));
                        continue;
                    }
                    Op::Say(..) | Op::Emit { .. } | Op::Ink(InkOp::Write { .. }) => {
                        instr.op.inputs()
                    }
                    op => {
                        strings += usize::from(matches!(op, Op::Ink(InkOp::StartString)));
                        strings = strings.saturating_sub(usize::from(matches!(
                            op,
                            Op::Ink(InkOp::EndString { .. })
                        )));
                        continue;
                    }
                };
                let reads = inputs.iter().any(|it| !matches!(it, Expr::Const(_)));
                if instr.is_stop && reads && inputs.iter().all(|it| is_harmless(world, it)) {
                    text.shown.insert((routine.id, pc));
                }
            }
        }
        text
    }
}

/// The code of each of ink's shuffles that only picks among lines. The seed decides which of those
/// a player sees, so none can be called unreached.
pub fn shuffled_lines(routine: &Routine) -> Vec<Range<Pc>> {
    let shuffles = (0..).zip(&routine.code).filter_map(|(pc, instr): (Pc, _)| {
        let Op::Ink(InkOp::Advance(it)) = &instr.op else { return None };
        let Op::JumpUnless(test, second) = &routine.code.get(pc as usize + 1)?.op else {
            return None;
        };
        (it.is_wording && it.is_shuffled && test.any(|part| *part == it.into)).then_some(())?;
        let is_end = |at: Pc| {
            if let Op::Jump(end) = routine.code[at as usize].op { Some(end) } else { None }
        };
        Some(pc..is_end(second - 1).unwrap_or(*second))
    });
    shuffles.collect()
}
