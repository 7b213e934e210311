//! What tests have shown about a story's values, and whether another test contradicts it.

use crate::source::{Span, fold};
use crate::world::{BinaryOp, Expr, Value};

/// Only the latest facts are kept, so that a long chain of tests takes linear time.
const MOST_FACTS: usize = 32;

/// In the order in which they were learnt.
#[derive(Default)]
pub struct Facts<'a>(Vec<Fact<'a>>);

struct Fact<'a> {
    subject: &'a Expr,
    claim: Claim<'a>,
    /// The first instruction at which it is known.
    since: usize,
    test: Span,
}

#[derive(Clone, Copy)]
enum Claim<'a> {
    Holds(bool),
    /// Whether the subject equals a constant.
    Equals(&'a Value, bool),
    /// Whether comparing the subject with a number is true for one below, at and above it.
    Ordered(f64, [bool; 3]),
}

impl<'a> Facts<'a> {
    /// Learns that a test came out as `outcome`. If it cannot have, gives the test that shows so.
    pub fn assume(
        &mut self,
        test: &'a Expr,
        outcome: bool,
        since: usize,
        span: Span,
    ) -> Option<Span> {
        match test {
            Expr::Not(inner) => self.assume(inner, !outcome, since, span),
            Expr::Binary(op @ (BinaryOp::And | BinaryOp::Or), parts) => {
                if (*op == BinaryOp::And) != outcome {
                    return self.objection(test, outcome);
                }
                let [first, second] =
                    parts.each_ref().map(|part| self.assume(part, outcome, since, span));
                first.or(second)
            }
            _ => {
                let (objection, (subject, claim)) =
                    (self.objection(test, outcome), claim(test, outcome));
                if !matches!(subject, Expr::Const(_))
                    && !subject.any(|part| matches!(part, Expr::Lua(_)))
                {
                    self.0.drain(..self.0.len().saturating_sub(MOST_FACTS));
                    self.0.push(Fact { subject, claim, since, test: span });
                }
                objection
            }
        }
    }

    fn objection(&self, test: &Expr, outcome: bool) -> Option<Span> {
        match test {
            Expr::Not(inner) => self.objection(inner, !outcome),
            Expr::Binary(op @ (BinaryOp::And | BinaryOp::Or), parts) => {
                let [first, second] = parts.each_ref().map(|part| self.objection(part, outcome));
                if (*op == BinaryOp::And) == outcome { first.or(second) } else { second.and(first) }
            }
            _ => {
                let (subject, claim) = claim(test, outcome);
                let mut known = self.0.iter().filter(|fact| fact.subject == subject);
                known.find(|fact| exclude(fact.claim, claim)).map(|fact| fact.test)
            }
        }
    }

    pub fn forget_since(&mut self, pc: usize) {
        self.0.retain(|fact| fact.since < pc);
    }

    /// Drops whatever an assignment might make untrue.
    pub fn forget_about(&mut self, target: &Expr) {
        let may_change = |read: &Expr| {
            target.any(|written| match (written, read) {
                (Expr::Attr(_, written), Expr::Attr(_, read)) => written == read,
                // An index can stand for any attribute.
                (Expr::Index(_), _) | (Expr::Attr(..), Expr::Index(_)) => true,
                (Expr::Var(_) | Expr::Local(_), _) => written == read,
                _ => false,
            })
        };
        self.0.retain(|fact| !fact.subject.any(may_change));
    }
}

/// What a test that came out as `outcome` says, and of what.
fn claim(test: &Expr, outcome: bool) -> (&Expr, Claim<'_>) {
    let plain = (test, Claim::Holds(outcome));
    let Expr::Binary(op, sides) = test else { return plain };
    let (subject, value, is_mirrored) = match &**sides {
        [subject, Expr::Const(value)] => (subject, value, false),
        [Expr::Const(value), subject] => (subject, value, true),
        _ => return plain,
    };
    let mut order = match op {
        BinaryOp::Equal => return (subject, Claim::Equals(value, outcome)),
        BinaryOp::NotEqual => return (subject, Claim::Equals(value, !outcome)),
        BinaryOp::Less => [true, false, false],
        BinaryOp::LessOrEqual => [true, true, false],
        BinaryOp::Greater => [false, false, true],
        BinaryOp::GreaterOrEqual => [false, true, true],
        _ => return plain,
    };
    if is_mirrored {
        order.reverse();
    }
    let ordered = |bound| (subject, Claim::Ordered(bound, order.map(|side| side == outcome)));
    number(value).map_or(plain, ordered)
}

/// Whether no value could satisfy both.
fn exclude(one: Claim<'_>, other: Claim<'_>) -> bool {
    use Claim::{Equals, Holds, Ordered};
    match (one, other) {
        (Holds(one), Holds(other)) => one != other,
        (Holds(holds), Equals(value, true)) | (Equals(value, true), Holds(holds)) => {
            holds != value.is_truthy()
        }
        (Equals(one, true), Equals(other, true)) => differ(one, other),
        (Equals(one, is), Equals(other, is_other)) => is != is_other && one == other,
        (Equals(value, true), Ordered(bound, order))
        | (Ordered(bound, order), Equals(value, true)) => {
            number(value).is_some_and(|number| !admits(bound, order, number))
        }
        (Ordered(one, one_order), Ordered(other, other_order)) => {
            let trials = [f64::MIN, one, one.midpoint(other), other, f64::MAX];
            !trials.iter().any(|&it| admits(one, one_order, it) && admits(other, other_order, it))
        }
        _ => false,
    }
}

fn admits(bound: f64, [below, at, above]: [bool; 3], number: f64) -> bool {
    number < bound && below || number == bound && at || number > bound && above
}

/// Whether no value equals both. An entity equals its id, in any letter case.
fn differ(one: &Value, other: &Value) -> bool {
    let name = |value: &Value| match value {
        Value::Str(text) => Some(fold(text).into_owned()),
        Value::Entity(entity) => Some(fold(&entity.id).into_owned()),
        _ => None,
    };
    if let Some((one, other)) = name(one).zip(name(other)) {
        return one != other;
    }
    match number(one).zip(number(other)) {
        Some((one, other)) => one != other,
        None => one.is_truthy() != other.is_truthy(),
    }
}

/// Larger integers are left out, as a float would round them.
fn number(value: &Value) -> Option<f64> {
    match *value {
        Value::Int(int) => i32::try_from(int).ok().map(f64::from),
        Value::Float(float) => Some(float),
        _ => None,
    }
}
