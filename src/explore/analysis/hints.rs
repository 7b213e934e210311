//! The values that are worth trying where not all can be: those that the code compares with.

use rustc_hash::{FxHashMap, FxHashSet};

use super::cell::Cell;
use super::uses::{Use, Uses};
use crate::engine::Machine;
use crate::script::{Effect, Site};
use crate::world::{BinaryOp, Expr, Function, RoutineId, Value, World};

const MOST_HINTS: usize = 32;

#[derive(Default)]
pub struct Hints {
    /// Expressions with no locals, so that a guess can be matched with the secret of the moment.
    own: FxHashMap<Cell, Vec<Expr>>,
    /// Where each cell's values go.
    copies: FxHashMap<Cell, Vec<Cell>>,
    /// The length that a list must have for the elements that are read of it.
    lengths: FxHashMap<Cell, usize>,
    /// The cells whose values have an attribute read that some entity declares.
    owners: FxHashSet<Cell>,
}

impl Hints {
    pub fn new(world: &World, uses: &Uses<'_>, scripts: &[Site]) -> Self {
        let mut hints = Self::default();
        for &(routine, it) in &uses.all {
            match it {
                Use::Copied(from, to) => hints.copy(Some(from), to),
                Use::Stored(expr, to) => hints.copy(subject(expr, routine), to),
                Use::Matched(cell, value) => {
                    let values = without_locals(value, uses, routine);
                    values.into_iter().for_each(|it| hints.add(Some(cell), it));
                }
                _ => {}
            }
            if let Use::Shown(expr) | Use::Tested(expr) | Use::Exact(expr) | Use::Stored(expr, _) =
                it
            {
                expr.walk(&mut |part| hints.learn(world, uses, part, routine));
            }
        }
        for site in scripts {
            if let Effect::Compare(op, Some(constant)) = &site.effect {
                let (bound, step) = (Expr::Const(constant.clone()), step_across(*op).unwrap_or(0));
                either_side(&bound, step).for_each(|hint| hints.add(Some(Cell::Opaque), hint));
            }
        }
        hints
    }

    /// The values for a cell, as the story now stands.
    pub fn values(&self, cell: Cell, machine: &Machine) -> Vec<Value> {
        let hints = self.downstream(cell).into_iter().filter_map(|it| self.own.get(&it)).flatten();
        let mut values = Vec::new();
        for value in hints.filter_map(|hint| machine.value_of(hint).ok()) {
            if values.len() < MOST_HINTS && value != Value::Nil && !values.contains(&value) {
                values.push(value);
            }
        }
        values
    }

    pub fn length(&self, cell: Cell) -> Option<usize> {
        self.downstream(cell).iter().filter_map(|it| self.lengths.get(it)).max().copied()
    }

    pub fn has_attributes(&self, cell: Cell) -> bool {
        self.downstream(cell).iter().any(|it| self.owners.contains(it))
    }

    fn downstream(&self, cell: Cell) -> Vec<Cell> {
        let (mut cells, mut seen, mut next) = (vec![cell], FxHashSet::default(), 0);
        while let Some(&from) = cells.get(next).filter(|_| next < 4 * MOST_HINTS) {
            let copies = self.copies.get(&from).into_iter().flatten();
            cells.extend(copies.filter(|&&to| to != cell && seen.insert(to)));
            next += 1;
        }
        cells
    }

    fn copy(&mut self, from: Option<Cell>, to: Cell) {
        if let Some(from) = from {
            self.copies.entry(from).or_default().push(to.of_any_owner());
        }
    }

    fn add(&mut self, cell: Option<Cell>, hint: Expr) {
        let Some(cell) = cell else { return };
        let hints = self.own.entry(cell).or_default();
        let is_local = hint.any(|part| matches!(part, Expr::Local(_) | Expr::Lua(_)));
        if hints.len() < MOST_HINTS && !is_local && !hints.contains(&hint) {
            hints.push(hint);
        }
    }

    fn learn(&mut self, world: &World, uses: &Uses<'_>, expr: &Expr, routine: RoutineId) {
        let cell = |expr| subject(expr, routine);
        match expr {
            Expr::Binary(BinaryOp::Divide | BinaryOp::Remainder, pair) => {
                self.add(cell(&pair[1]), Expr::Const(0.into()));
            }
            Expr::Binary(BinaryOp::Has, pair) => {
                self.add(cell(&pair[0]), pair[1].clone());
                pair[0].children().for_each(|item| self.add(cell(&pair[1]), item.clone()));
                if let Expr::Const(Value::List(items)) = &pair[0] {
                    items.iter().for_each(|it| self.add(cell(&pair[1]), Expr::Const(it.clone())));
                }
            }
            Expr::Binary(op, pair) => {
                let Some(step) = step_across(*op) else { return };
                for (side, other, step) in [(&pair[0], &pair[1], step), (&pair[1], &pair[0], -step)]
                {
                    for bound in without_locals(other, uses, routine) {
                        either_side(&bound, step).for_each(|hint| self.add(cell(side), hint));
                    }
                }
            }
            Expr::Attr(base, name) if matches!(**base, Expr::Local(_) | Expr::Index(_)) => {
                let owners = world.entities.iter().filter(|it| it.attribute(*name).is_some());
                for owner in owners.take(4) {
                    self.owners.extend(cell(base));
                    self.add(cell(base), Expr::Const(owner.this.into()));
                }
            }
            Expr::Index(pair) => {
                if let (Some(list), Expr::Const(Value::Int(index @ 0..16))) =
                    (cell(&pair[0]), &pair[1])
                {
                    let length = self.lengths.entry(list).or_default();
                    *length = (*length).max(*index as usize + 1);
                }
            }
            Expr::Lua(call) => call.args.iter().for_each(|arg| self.copy(cell(arg), Cell::Opaque)),
            _ => {}
        }
    }
}

/// The cell that an expression is, or is the length or an element of.
pub fn subject(expr: &Expr, routine: RoutineId) -> Option<Cell> {
    match expr {
        Expr::Index(pair) => subject(&pair[0], routine),
        Expr::Function(Function::Len, args) => subject(args.first()?, routine),
        _ => Cell::named_by(expr, routine).map(Cell::of_any_owner),
    }
}

/// A local cannot be read from outside its call, so its constants stand for it.
fn without_locals(expr: &Expr, uses: &Uses<'_>, routine: RoutineId) -> Vec<Expr> {
    match expr {
        Expr::Local(_) => {
            uses.constants.of(expr, routine).into_iter().flatten().map(Expr::Const).collect()
        }
        _ => vec![expr.clone()],
    }
}

/// What to add to the right side of a comparison, to get a left side with the other result.
fn step_across(op: BinaryOp) -> Option<i64> {
    match op {
        BinaryOp::Equal | BinaryOp::NotEqual => Some(0),
        BinaryOp::Greater | BinaryOp::LessOrEqual => Some(1),
        BinaryOp::Less | BinaryOp::GreaterOrEqual => Some(-1),
        _ => None,
    }
}

fn either_side(bound: &Expr, step: i64) -> impl Iterator<Item = Expr> + use<> {
    let across = || Expr::binary(BinaryOp::Add, bound.clone(), Expr::Const(step.into()));
    [Some(bound.clone()), (step != 0).then(across)].into_iter().flatten()
}
