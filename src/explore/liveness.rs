//! Which locals may yet be read, at each point of each routine. The rest are no part of a state.

use crate::world::{
    ArgPattern, Expr, LocalId, Op, OptionKind, Pc, Routine, RoutineId, WaitOption, World,
};

/// A routine's first locals, one to a bit. Any later ones always count as live.
type Locals = u64;

pub struct Liveness(Vec<Vec<Locals>>);

impl Liveness {
    pub fn new(world: &World) -> Self {
        Self(world.routines.iter().map(|routine| live_locals(routine)).collect())
    }

    pub fn is_live(&self, routine: RoutineId, pc: Pc, local: LocalId) -> bool {
        let live = self.0.get(routine.0 as usize).and_then(|code| code.get(pc as usize));
        local.0 >= Locals::BITS || live.is_none_or(|live| live & bit(local) != 0)
    }
}

fn bit(local: LocalId) -> Locals {
    Locals::checked_shl(1, local.0).unwrap_or(0)
}

fn reads<'a>(exprs: impl IntoIterator<Item = &'a Expr>) -> Locals {
    let mut locals = 0;
    for expr in exprs {
        expr.walk(&mut |part| {
            if let Expr::Local(id) = part {
                locals |= bit(*id);
            }
        });
    }
    locals
}

fn live_locals(routine: &Routine) -> Vec<Locals> {
    let mut live = vec![0; routine.code.len() + 1];
    let mut has_grown = !routine.locals.is_empty();
    while std::mem::take(&mut has_grown) {
        for (pc, instr) in routine.code.iter().enumerate().rev() {
            let before = live_before(&instr.op, live[pc + 1], &|to| {
                live.get(to as usize).map_or(0, |it| *it)
            });
            has_grown |= std::mem::replace(&mut live[pc], before) != before;
        }
    }
    live
}

fn live_before(op: &Op, next: Locals, at: &dyn Fn(Pc) -> Locals) -> Locals {
    let after = match op {
        Op::Wait(wait) => {
            return wait.options.iter().fold(0, |all, it| all | live_for(it, at(it.body)));
        }
        Op::Jump(to) => at(*to),
        Op::JumpUnless(_, to) => next | at(*to),
        Op::For(head) => {
            next & !bit(head.item) | at(head.exit) | bit(head.held) | bit(head.position)
        }
        Op::Goto { .. } | Op::Return(_) | Op::Interrupt { .. } | Op::End(_) => 0,
        _ => match op.target() {
            Some(Expr::Local(id)) => next & !bit(*id),
            target => next | reads(target),
        },
    };
    after | reads(op.inputs())
}

fn live_for(option: &WaitOption, body: Locals) -> Locals {
    let (bound, matched) = match &option.kind {
        OptionKind::Event { pattern, params, .. } => {
            let declared = params.iter().fold(0, |all, local| all | bit(*local));
            pattern.iter().fold((declared, 0), |(bound, matched), part| match part {
                ArgPattern::Bind(local) => (bound | bit(*local), matched),
                ArgPattern::Equal(value) => (bound, matched | reads([value])),
                ArgPattern::Any => (bound, matched),
            })
        }
        OptionKind::Wild { args, .. } => (bit(*args), 0),
        OptionKind::Text { .. } | OptionKind::Fallback | OptionKind::Automatic(_) => (0, 0),
    };
    let (item, list) =
        option.each.as_ref().map_or((0, 0), |(item, list)| (bit(*item), reads([list])));
    ((body | reads(option.inputs())) & !bound | matched) & !item | list
}
