//! Passes what is needed of an expression on to the values that it reads.

use rustc_hash::FxHashSet;

use super::need::Need;
use super::needs::Needs;
use super::things;
use super::uses::{Slot, Use, entity, is_natural};
use crate::world::{BinaryOp, Builtin, Expr, Function, RoutineId, Value};

/// The slots that blocks may give a negative number or a fraction.
pub fn signed_slots(uses: &[(RoutineId, Use<'_>)]) -> FxHashSet<Slot> {
    let slots = uses.iter().filter_map(|&(_, it)| match it {
        Use::Stored(value, slot) if !is_natural(value) => Some(slot),
        Use::Copied(_, slot) | Use::Filled(slot) => Some(slot),
        _ => None,
    });
    slots.collect()
}

pub struct Flow<'a> {
    needs: &'a mut Needs,
    signed: &'a FxHashSet<Slot>,
    routine: RoutineId,
    is_stored: bool,
}

impl<'a> Flow<'a> {
    pub fn new(needs: &'a mut Needs, signed: &'a FxHashSet<Slot>, routine: RoutineId) -> Self {
        Self { needs, signed, routine, is_stored: false }
    }

    pub fn follow(mut self, it: Use<'_>) {
        match it {
            Use::Shown(expr) => self.demand(expr, None),
            Use::Tested(expr) => self.demand(expr, Some(Need::TYPE)),
            Use::Obeyed(expr) => self.demand(expr, Some(Need::WHOLE)),
            Use::Stored(expr, slot) => {
                self.is_stored = true;
                self.demand(expr, self.needs.of(slot));
            }
            Use::Copied(from, to) => self.raise(from, self.needs.of(to)),
            Use::Filled(_) => {}
        }
    }

    fn raise(&mut self, slot: Slot, need: Option<Need>) {
        need.into_iter().for_each(|need| self.needs.raise(slot, need));
    }

    fn demand_within(&mut self, expr: &Expr, need: Option<Need>) {
        expr.children().for_each(|child| self.demand(child, need));
    }

    /// With no need, what remains is whatever decides whether the expression faults.
    fn demand(&mut self, expr: &Expr, need: Option<Need>) {
        // The type of these results depends on no more than the types that go in.
        let in_full = need.filter(|&need| need != Need::TYPE).map(|_| Need::WHOLE);
        if let Some(slot) = Slot::named_by(expr, self.routine) {
            self.raise(slot, need);
        }
        match expr {
            Expr::Not(inner) => self.demand(inner, need.map(|_| Need::TYPE)),
            Expr::Binary(op, pair) => self.binary(*op, &pair[0], &pair[1], need),
            Expr::Choose(parts) => {
                let matters = need.is_some() || !parts[1..].iter().all(things::is_harmless);
                self.demand(&parts[0], matters.then_some(Need::TYPE));
                parts[1..].iter().for_each(|branch| self.demand(branch, need));
            }
            Expr::List(_) | Expr::Map(_) | Expr::Text(_) => self.demand_within(expr, in_full),
            Expr::Function(Function::Visited, args) => {
                self.raise(Slot::Visits(args.first().and_then(entity)), need);
                self.demand_within(expr, Some(Need::WHOLE));
            }
            Expr::Function(Function::Min | Function::Max, args) if args.len() == 1 => {
                self.demand_within(expr, Some(Need::WHOLE));
            }
            Expr::Negate(_) | Expr::Function(..) => {
                self.demand_within(expr, in_full.or(Some(Need::TYPE)));
            }
            _ => self.demand_within(expr, Some(Need::WHOLE)),
        }
    }

    /// A number that moves a count the same way as this expression does, if that is always one way.
    fn direction(&self, amount: &Expr) -> Option<f64> {
        match amount {
            Expr::Local(id) => {
                (!self.signed.contains(&Slot::Local(self.routine, id.0))).then_some(1.0)
            }
            _ => constant(amount)?.as_float(),
        }
    }

    fn binary(&mut self, op: BinaryOp, left: &Expr, right: &Expr, need: Option<Need>) {
        use BinaryOp::*;
        let (typed, whole) = (need.or(Some(Need::TYPE)), Some(Need::WHOLE));
        let is_loose = typed == Some(Need::TYPE);
        let against =
            |other: &Expr| constant(other).map_or(whole, |it| Some(Need::to_compare_with(&it)));
        let number = |side: &Expr| self.direction(side);
        let shifted =
            |amount: Option<f64>| typed.zip(amount).map(|(it, by)| it.before_adding(by)).or(whole);
        let needs = match op {
            And | Or if need.is_none() && things::is_harmless(right) => [None, None],
            And | Or => [typed, need],
            Equal | NotEqual if need.is_none() => [None, None],
            Less | LessOrEqual | Greater | GreaterOrEqual if need.is_none() => [typed, typed],
            Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual => {
                [against(right), against(left)]
            }
            Has => {
                // Where the thing is not a constant, the engine glances at its location.
                entity(right).into_iter().for_each(|it| self.raise(Slot::Location(Some(it)), need));
                [whole.filter(|_| *left != Expr::Builtin(Builtin::Inventory)), whole]
            }
            // Doubling overflows within a few dozen inputs.
            Multiply if self.is_stored => [whole, whole],
            Add if self.is_stored && left == right => [whole, whole],
            Add | Subtract | Multiply if is_loose => [typed, typed],
            Add => [shifted(number(right)), shifted(number(left))],
            Subtract => [shifted(number(right).map(|amount| -amount)), whole],
            Divide | Remainder if is_loose => [typed, Some(Need::to_compare_with(&0.into()))],
            Remainder => [
                constant(right).and_then(|it| it.as_int()).map(Need::to_divide_by).or(whole),
                whole,
            ],
            Multiply | Divide => [whole, whole],
        };
        self.demand(left, needs[0]);
        self.demand(right, needs[1]);
    }
}

fn constant(expr: &Expr) -> Option<Value> {
    match expr {
        Expr::Const(value) => Some(value.clone()),
        Expr::Negate(inner) => constant(inner)?.as_int()?.checked_neg().map(Value::Int),
        _ => None,
    }
}
