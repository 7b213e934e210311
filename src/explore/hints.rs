//! The values that are worth trying where not all can be: those that the code compares with.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::uses::{Slot, Use};
use crate::engine::Machine;
use crate::source::FileKind;
use crate::world::{BinaryOp, Expr, Function, RoutineId, Value, World};

const MOST_HINTS: usize = 32;

#[derive(Default)]
pub struct Hints {
    /// Expressions with no locals, so that a guess can be matched with the secret of the moment.
    own: FxHashMap<Slot, Vec<Expr>>,
    /// Where each slot's values go.
    copies: FxHashMap<Slot, Vec<Slot>>,
    /// The length that a list must have for the elements that are read of it.
    lengths: FxHashMap<Slot, usize>,
    /// The slots whose values have an attribute read that some entity declares.
    owners: FxHashSet<Slot>,
}

impl Hints {
    pub fn new(world: &World, uses: &[(RoutineId, Use<'_>)]) -> Self {
        let mut hints = Self::default();
        for &(routine, it) in uses {
            match it {
                Use::Copied(from, to) => hints.copy(Some(from), to),
                Use::Stored(expr, to) => hints.copy(subject(expr, routine), to),
                _ => {}
            }
            if let Use::Shown(expr) | Use::Tested(expr) | Use::Obeyed(expr) | Use::Stored(expr, _) =
                it
            {
                expr.walk(&mut |part| hints.learn(world, part, routine));
            }
        }
        compared_in_lua(world).for_each(|hint| hints.add(Some(Slot::Opaque), hint));
        hints
    }

    /// The values for a slot, as the story now stands.
    pub fn values(&self, slot: Slot, machine: &Machine) -> Vec<Value> {
        let hints = self.downstream(slot).into_iter().filter_map(|it| self.own.get(&it)).flatten();
        let mut values = Vec::new();
        for value in hints.filter_map(|hint| machine.value_of(hint).ok()) {
            if values.len() < MOST_HINTS && value != Value::Nil && !values.contains(&value) {
                values.push(value);
            }
        }
        values
    }

    pub fn length(&self, slot: Slot) -> Option<usize> {
        self.downstream(slot).iter().filter_map(|it| self.lengths.get(it)).max().copied()
    }

    pub fn has_attributes(&self, slot: Slot) -> bool {
        self.downstream(slot).iter().any(|it| self.owners.contains(it))
    }

    fn downstream(&self, slot: Slot) -> Vec<Slot> {
        let (mut slots, mut seen, mut next) = (vec![slot], FxHashSet::default(), 0);
        while let Some(&from) = slots.get(next).filter(|_| next < 4 * MOST_HINTS) {
            let copies = self.copies.get(&from).into_iter().flatten();
            slots.extend(copies.filter(|&&to| to != slot && seen.insert(to)));
            next += 1;
        }
        slots
    }

    fn copy(&mut self, from: Option<Slot>, to: Slot) {
        if let Some(from) = from {
            self.copies.entry(from).or_default().push(any_owner(to));
        }
    }

    fn add(&mut self, slot: Option<Slot>, hint: Expr) {
        let Some(slot) = slot else { return };
        let hints = self.own.entry(slot).or_default();
        let is_local = hint.any(|part| matches!(part, Expr::Local(_) | Expr::Lua(_)));
        if hints.len() < MOST_HINTS && !is_local && !hints.contains(&hint) {
            hints.push(hint);
        }
    }

    fn learn(&mut self, world: &World, expr: &Expr, routine: RoutineId) {
        let slot = |expr| subject(expr, routine);
        match expr {
            Expr::Binary(BinaryOp::Divide | BinaryOp::Remainder, pair) => {
                self.add(slot(&pair[1]), Expr::Const(0.into()));
            }
            Expr::Binary(BinaryOp::Has, pair) => {
                self.add(slot(&pair[0]), pair[1].clone());
                pair[0].children().for_each(|item| self.add(slot(&pair[1]), item.clone()));
                if let Expr::Const(Value::List(items)) = &pair[0] {
                    items.iter().for_each(|it| self.add(slot(&pair[1]), Expr::Const(it.clone())));
                }
            }
            Expr::Binary(op, pair) => {
                let Some(step) = step_across(*op) else { return };
                for (side, other, step) in [(&pair[0], &pair[1], step), (&pair[1], &pair[0], -step)]
                {
                    either_side(other, step).for_each(|hint| self.add(slot(side), hint));
                }
            }
            Expr::Attr(base, name) if matches!(**base, Expr::Local(_) | Expr::Index(_)) => {
                let owners = world.entities.iter().filter(|it| it.attribute(*name).is_some());
                for owner in owners.take(4) {
                    self.owners.extend(slot(base));
                    self.add(slot(base), Expr::Const(owner.this.into()));
                }
            }
            Expr::Index(pair) => {
                if let (Some(list), Expr::Const(Value::Int(index @ 0..16))) =
                    (slot(&pair[0]), &pair[1])
                {
                    let length = self.lengths.entry(list).or_default();
                    *length = (*length).max(*index as usize + 1);
                }
            }
            Expr::Lua(call) => call.args.iter().for_each(|arg| self.copy(slot(arg), Slot::Opaque)),
            _ => {}
        }
    }
}

/// The slot that an expression is, or is the length or an element of.
pub fn subject(expr: &Expr, routine: RoutineId) -> Option<Slot> {
    match expr {
        Expr::Index(pair) => subject(&pair[0], routine),
        Expr::Function(Function::Len, args) => subject(args.first()?, routine),
        _ => Slot::named_by(expr, routine).map(any_owner),
    }
}

fn any_owner(slot: Slot) -> Slot {
    if let Slot::Attr(_, name) = slot { Slot::Attr(None, name) } else { slot }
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

/// Lua has no code that can be searched, so this goes by how its text reads.
fn compared_in_lua(world: &World) -> impl Iterator<Item = Expr> {
    static COMPARISON: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r#"(==|~=|<=|>=|<|>)\s*(?:(-?[0-9]+(?:\.[0-9]+)?)|"([^"\n]*)"|'([^'\n]*)')"#)
            .ok()
    });
    let scripts = world.sources.iter().filter(|(_, file)| file.kind() == FileKind::Lua);
    let found = scripts
        .flat_map(|(_, file)| COMPARISON.iter().flat_map(|it| it.captures_iter(file.text())));
    found.flat_map(|comparison| {
        let (_, [op, literal]) = comparison.extract();
        let number = literal.parse().map(Value::Int).or(literal.parse().map(Value::Float));
        let number = number
            .ok()
            .filter(|it| comparison.get(2).is_some() && it.as_float().is_some_and(f64::is_finite));
        let step = i64::from([">", "<="].contains(&op)) - i64::from(["<", ">="].contains(&op));
        either_side(&Expr::Const(number.unwrap_or_else(|| literal.into())), step)
    })
}
