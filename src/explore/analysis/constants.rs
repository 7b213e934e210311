//! The variables and locals that only ever hold constants, such as the `beast` of `start bounty wolf`.
//!
//! A comparison with one of them needs no more precision than comparisons with all its constants.

use rustc_hash::{FxHashMap, FxHashSet};

use super::cell::Cell;
use crate::script::{Effect, Site};
use crate::source::FileKind;
use crate::world::{Expr, Op, Routine, RoutineId, Transfer, Value, VarId, World, Write};

/// The assignments that are followed back from one cell.
const MOST_ASSIGNMENTS: usize = 256;

#[derive(Default)]
pub struct Constants(FxHashMap<Cell, Vec<Value>>);

impl Constants {
    pub fn new(world: &World, scripts: &[Site]) -> Self {
        let assignments = Assignments::new(world, scripts);
        let variables = (0..world.variables.len() as u32).map(|id| Cell::Var(VarId(id)));
        let cells = variables.chain(assignments.known.keys().copied());
        Self(cells.filter_map(|cell| Some((cell, assignments.values(world, cell)?))).collect())
    }

    /// All that an expression can be, if that is known. A local can also be nil.
    pub fn of(&self, expr: &Expr, routine: RoutineId) -> Option<Vec<Value>> {
        let stored = || self.0.get(&holder(expr, routine)?).cloned();
        constant(expr).map(|value| vec![value]).or_else(stored)
    }
}

pub fn constant(expr: &Expr) -> Option<Value> {
    match expr {
        Expr::Const(value) => Some(value.clone()),
        Expr::Negate(inner) => constant(inner)?.as_int()?.checked_neg().map(Value::Int),
        _ => None,
    }
}

fn holder(expr: &Expr, routine: RoutineId) -> Option<Cell> {
    Cell::named_by(expr, routine).filter(|cell| matches!(cell, Cell::Var(_) | Cell::Local(..)))
}

#[derive(Default)]
struct Assignments<'w> {
    /// The expressions that each cell is given, with the routine whose locals they see.
    known: FxHashMap<Cell, Vec<(RoutineId, &'w Expr)>>,
    /// The cells that are also given values which no expression spells.
    unknown: FxHashSet<Cell>,
}

impl<'w> Assignments<'w> {
    fn new(world: &'w World, scripts: &[Site]) -> Self {
        let mut all = Self::default();
        world.routines.iter().for_each(|routine| all.add_code(routine));
        let commands = world.all_commands().map(|(_, command)| command.routine);
        let handlers = world.events.iter().flat_map(|it| &it.handlers).map(|it| it.routine);
        commands.chain(handlers).for_each(|id| all.forget_locals(world.routine(id)));
        // Ink fills locals by diverts and by `ref`, and the engine calls the standard library.
        for routine in &world.routines {
            let file = routine.span.file;
            if world.sources.is_builtin(file) || world.sources.file(file).kind() == FileKind::Ink {
                all.forget_locals(routine);
            }
        }
        all.unknown.extend(world.ink.referenced.iter().copied().map(Cell::Var));
        scripts.iter().for_each(|site| all.add_script(world, &site.effect));
        all
    }

    fn add_code(&mut self, routine: &'w Routine) {
        for op in routine.code.ops() {
            for write in op.writes() {
                match (write, op) {
                    (Write::Target(target), Op::Set { value, .. }) => {
                        self.add(holder(target, routine.id), routine.id, value);
                    }
                    (Write::Target(target), _) => self.unknown.extend(holder(target, routine.id)),
                    (Write::Local(id), _) => _ = self.unknown.insert(Cell::Local(routine.id, id.0)),
                    _ => {}
                }
            }
            for (callee, args) in op.transfers().into_iter().filter_map(Transfer::routine) {
                for (at, arg) in (0..).zip(args) {
                    self.add(Some(Cell::Local(callee, at)), routine.id, arg);
                }
            }
        }
    }

    fn add(&mut self, cell: Option<Cell>, routine: RoutineId, value: &'w Expr) {
        if let Some(cell) = cell {
            self.known.entry(cell).or_default().push((routine, value));
        }
    }

    fn add_script(&mut self, world: &World, effect: &Effect) {
        match effect {
            Effect::WriteVariable(name) => {
                let all = (0..).zip(&world.variables);
                let named = all.filter(|(_, variable)| name.may_be(&variable.name));
                self.unknown.extend(named.map(|(id, _)| Cell::Var(VarId(id))));
            }
            Effect::Call(name) => {
                let named = world.routines.iter().filter(|routine| name.may_be(&routine.name));
                named.for_each(|routine| self.forget_locals(routine));
            }
            _ => {}
        }
    }

    fn forget_locals(&mut self, routine: &Routine) {
        self.unknown.extend((0..routine.locals.len() as u32).map(|at| Cell::Local(routine.id, at)));
    }

    /// Lists and maps can be changed in place, so a cell that holds one is not constant.
    fn values(&self, world: &World, cell: Cell) -> Option<Vec<Value>> {
        let (mut cells, mut values, mut left) = (vec![cell], Vec::new(), MOST_ASSIGNMENTS);
        let mut next = 0;
        while let Some(&cell) = cells.get(next) {
            (!self.unknown.contains(&cell)).then_some(())?;
            if let Cell::Var(id) = cell {
                values.push(world.variable(id).initial.clone());
            }
            for &(routine, expr) in self.known.get(&cell).into_iter().flatten() {
                left = left.checked_sub(1)?;
                match (constant(expr), holder(expr, routine)) {
                    (Some(value), _) => values.extend((!values.contains(&value)).then_some(value)),
                    (_, from) => cells.extend(Some(from?).filter(|it| !cells.contains(it))),
                }
            }
            next += 1;
        }
        values.iter().all(|value| value.depth() == 0).then_some(values)
    }
}
