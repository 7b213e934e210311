//! Passes the precision that is needed of an expression on to the values that it reads.

use rustc_hash::FxHashSet;

use super::cell::{Cell, entity};
use super::constants::{Constants, constant};
use super::faults::{is_harmless, is_harmless_in_ink};
use super::precision::Precision;
use super::uses::{Use, Uses, is_natural};
use crate::world::{
    BinaryOp, Builtin, Expr, Function, InkFn, Repeat, RoutineId, Sequence, StandardFunction, Value,
    World,
};

/// `None` means that the value does not matter.
type Needed = Option<Precision>;

/// What a comparison with one constant needs.
type Comparison = fn(&Value) -> Precision;

const TYPE: Needed = Some(Precision::TYPE);
const EXACT: Needed = Some(Precision::EXACT);

/// The cells that blocks may give a negative number or a fraction.
pub fn signed_cells(uses: &Uses<'_>) -> FxHashSet<Cell> {
    let cells = uses.all.iter().filter_map(|&(_, it)| match it {
        Use::Stored(value, cell) if !is_natural(value) => Some(cell),
        Use::Copied(_, cell) | Use::Filled(cell) | Use::Advanced(_, cell) => Some(cell),
        _ => None,
    });
    cells.collect()
}

/// What one use needs of each cell, given what is needed of the cell that it fills.
pub fn demands(
    world: &World,
    (routine, it): (RoutineId, Use<'_>),
    (constants, signed): (&Constants, &FxHashSet<Cell>),
    needed_of: impl Fn(Cell) -> Needed,
) -> Vec<(Cell, Precision)> {
    let is_stored = matches!(it, Use::Stored(..));
    let mut flow = Flow { world, constants, signed, routine, is_stored, demands: Vec::new() };
    match it {
        Use::Shown(expr) => flow.demand(expr, None),
        Use::Tested(expr) => flow.demand(expr, TYPE),
        Use::Exact(expr) => flow.demand(expr, EXACT),
        Use::Stored(expr, cell) => flow.demand(expr, needed_of(cell)),
        Use::Copied(from, to) => flow.raise(from, needed_of(to)),
        Use::Matched(cell, value) => flow.raise(cell, flow.against(value, Precision::to_equal)),
        Use::Written(expr) => flow
            .demand(expr, needed_of(Cell::Written).filter(|it| *it != Precision::TYPE).and(EXACT)),
        Use::Advanced(sequence, cell) => flow.advance(sequence, needed_of(cell)),
        Use::Filled(_) => {}
    }
    flow.demands
}

struct Flow<'a> {
    world: &'a World,
    constants: &'a Constants,
    signed: &'a FxHashSet<Cell>,
    routine: RoutineId,
    is_stored: bool,
    demands: Vec<(Cell, Precision)>,
}

impl Flow<'_> {
    fn raise(&mut self, cell: Cell, needed: Needed) {
        self.demands.extend(needed.map(|precision| (cell, precision)));
    }

    fn demand_within(&mut self, expr: &Expr, needed: Needed) {
        expr.children().for_each(|child| self.demand(child, needed.clone()));
    }

    /// If the value does not matter, what remains is whatever decides whether the expression faults.
    fn demand(&mut self, expr: &Expr, needed: Needed) {
        // The type of these results depends on no more than the types that go in.
        let in_full = needed.as_ref().filter(|it| !it.is_by_type() || it.is_for_ink()).and(EXACT);
        if let Some(cell) = Cell::named_by(expr, self.routine) {
            self.raise(cell, needed.clone());
        }
        match expr {
            Expr::Not(inner) => self.demand(inner, needed.and(TYPE)),
            Expr::Binary(op, pair) => self.binary(*op, &pair[0], &pair[1], needed),
            Expr::Choose(parts) => {
                let matters =
                    needed.is_some() || !parts[1..].iter().all(|it| is_harmless(self.world, it));
                self.demand(&parts[0], TYPE.filter(|_| matters));
                parts[1..].iter().for_each(|branch| self.demand(branch, needed.clone()));
            }
            Expr::List(_) | Expr::Map(_) | Expr::Text(_) | Expr::Translated(_) => {
                self.demand_within(expr, in_full);
            }
            Expr::Function(Function::Visited, args) => {
                self.raise(Cell::Visits(args.first().and_then(entity)), needed);
                self.demand_within(expr, EXACT);
            }
            Expr::Ink(function, args) => self.ink(*function, args, needed),
            Expr::Standard(StandardFunction::Message, args) if self.are_messages_harmless() => {
                args.iter().take(1).for_each(|id| self.demand(id, EXACT));
                args.iter().skip(1).for_each(|arg| self.demand(arg, in_full.clone()));
            }
            Expr::Function(Function::Clock, _) => self.raise(Cell::Clock, needed),
            Expr::Function(Function::Min | Function::Max, args) if args.len() == 1 => {
                self.demand_within(expr, EXACT);
            }
            Expr::Negate(_)
            | Expr::Function(Function::Len | Function::Abs | Function::Min | Function::Max, _) => {
                self.demand_within(expr, in_full.or(Some(Precision::TYPE.typed())));
            }
            _ => self.demand_within(expr, EXACT),
        }
    }

    /// What a comparison with an expression needs, if all that it can be is known.
    fn against(&self, other: &Expr, comparison: Comparison) -> Needed {
        let values = self.constants.of(other, self.routine)?;
        values.iter().map(comparison).reduce(|all, it| all.join(&it))
    }

    fn are_messages_harmless(&self) -> bool {
        self.world.messages.reworded.values().all(|text| is_harmless(self.world, text))
    }

    fn advance(&mut self, sequence: &Sequence, needed: Needed) {
        let length = i64::from(sequence.length);
        let counted = match sequence.repeat {
            Repeat::All => Precision::to_divide_by(length),
            Repeat::Last | Repeat::Nothing => {
                Precision::to_order(&(length - 1).into()).before_adding(1.0)
            }
        };
        match sequence {
            Sequence { is_wording: false, .. } => self.raise(Cell::Count(sequence.counter), EXACT),
            Sequence { is_shuffled: true, .. } => {}
            _ => self.raise(Cell::Said(sequence.counter), needed.and(Some(counted))),
        }
    }

    fn ink(&mut self, function: InkFn, args: &[Expr], needed: Needed) {
        use BinaryOp::*;
        // Ink counts true as 1, and a string that spells a number equals it.
        let number = |it: &Expr| match constant(it)? {
            Value::Bool(truth) => Some(f64::from(u8::from(truth))),
            other => other.as_float(),
        };
        let compared = |with: Option<f64>| {
            with.map(|it| Precision::to_order(&Value::Float(it)).in_ink()).or(EXACT)
        };
        let by_type = Some(Precision::TYPE.in_ink());
        let shifted = |by: Option<f64>| {
            let result = needed.clone().unwrap_or(Precision::TYPE).in_ink();
            if result.is_by_type() {
                Some(result)
            } else {
                by.map(|by| result.before_adding(by)).or(EXACT)
            }
        };
        let each = match (function, args) {
            (InkFn::Pick, [position, texts @ ..]) if needed.is_none() => {
                let is_risky = !texts.iter().all(|it| is_harmless(self.world, it));
                self.demand(position, EXACT.filter(|_| is_risky));
                return texts.iter().for_each(|text| self.demand(text, None));
            }
            _ if needed.is_none() && is_harmless_in_ink(self.world, function, args) => [None, None],
            (InkFn::Truth, _) if needed.is_none() => [Some(Precision::TYPE), None],
            (InkFn::Truth, _) => [compared(Some(0.0)), None],
            (
                InkFn::Binary(Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual),
                [left, right],
            ) => [right, left].map(|other| {
                if needed.is_none() { by_type.clone() } else { compared(number(other)) }
            }),
            (InkFn::Binary(Add), [left, right]) => [shifted(number(right)), shifted(number(left))],
            (InkFn::Binary(Subtract), [_, right]) => {
                [shifted(number(right).map(|by| -by)), shifted(None)]
            }
            (InkFn::Binary(Remainder), [_, Expr::Const(Value::Int(by))]) => {
                // Its sign is that of the number divided.
                let sign = Precision::to_order(&0.into()).in_ink();
                [Some(Precision::to_divide_by(*by).join(&sign)), None]
            }
            (InkFn::KeepOrigins, _) => [needed.clone(), needed.and(Some(Precision::TYPE))],
            (InkFn::ReadCount, _) => {
                self.world
                    .ink
                    .targets
                    .iter()
                    .for_each(|&it| self.raise(Cell::Count(it), needed.clone()));
                [EXACT, EXACT]
            }
            (InkFn::TurnsSince, _) => {
                self.world
                    .ink
                    .ages
                    .iter()
                    .for_each(|&it| self.raise(Cell::Count(it), needed.clone()));
                [EXACT, EXACT]
            }
            _ => [EXACT, EXACT],
        };
        for (at, arg) in args.iter().enumerate() {
            self.demand(arg, each[at.min(1)].clone());
        }
    }

    /// A number that moves a count the same way as this expression does, if that is always one way.
    fn direction(&self, amount: &Expr) -> Option<f64> {
        match amount {
            Expr::Local(id) => {
                (!self.signed.contains(&Cell::Local(self.routine, id.0))).then_some(1.0)
            }
            _ => constant(amount)?.as_float(),
        }
    }

    fn binary(&mut self, op: BinaryOp, left: &Expr, right: &Expr, needed: Needed) {
        use BinaryOp::*;
        let operand = needed.clone().unwrap_or(Precision::TYPE).typed();
        let (is_loose, typed) =
            (operand.is_by_type() && !operand.is_for_ink(), || Some(operand.clone()));
        let against = |other: &Expr, to: Comparison| self.against(other, to).or(EXACT);
        let shifted = |by: Option<f64>| by.map(|by| operand.clone().before_adding(by)).or(EXACT);
        let [of_left, of_right] = match op {
            And | Or if needed.is_none() && is_harmless(self.world, right) => [None, None],
            And | Or => [needed.clone().or(TYPE), needed],
            Equal | NotEqual if needed.is_none() => [None, None],
            Equal | NotEqual => [right, left].map(|it| against(it, Precision::to_equal)),
            Less | LessOrEqual | Greater | GreaterOrEqual if needed.is_none() => [typed(), typed()],
            Less | LessOrEqual | Greater | GreaterOrEqual => {
                [right, left].map(|it| against(it, Precision::to_order))
            }
            Has => {
                // Where the thing is not a constant, the engine reports the read of its location.
                if let Some(thing) = entity(right) {
                    self.raise(Cell::Location(Some(thing)), needed);
                }
                let among = constant_items(left).map(|items| {
                    items.iter().fold(Precision::TYPE, |all, it| all.join(&Precision::to_equal(it)))
                });
                [EXACT.filter(|_| *left != Expr::Builtin(Builtin::Inventory)), among.or(EXACT)]
            }
            // Doubling overflows within a few dozen inputs.
            Multiply if self.is_stored => [EXACT, EXACT],
            Add if self.is_stored && left == right => [EXACT, EXACT],
            Add | Subtract | Multiply if is_loose => [typed(), typed()],
            Add => [shifted(self.direction(right)), shifted(self.direction(left))],
            Subtract => [shifted(self.direction(right).map(|amount| -amount)), EXACT],
            Divide | Remainder if is_loose => [typed(), Some(Precision::to_order(&0.into()))],
            Remainder => [
                constant(right).and_then(|it| it.as_int()).map(Precision::to_divide_by).or(EXACT),
                EXACT,
            ],
            Multiply | Divide => [EXACT, EXACT],
        };
        self.demand(left, of_left);
        self.demand(right, of_right);
    }
}

fn constant_items(list: &Expr) -> Option<Vec<Value>> {
    match list {
        Expr::Const(value) => value.as_list().map(<[Value]>::to_vec),
        Expr::List(items) => items.iter().map(constant).collect(),
        _ => None,
    }
}
