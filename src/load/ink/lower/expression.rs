//! Expressions and assignments.

use super::{Lowerer, Purpose};
use crate::ink::{self, ExprKind, Name, Node, Operator, Range};
use crate::load::Role;
use crate::load::ink::builtins::as_value;
use crate::world::{BinaryOp, Expr, InkFn, InkValue, Op, Translated, Value};

fn is_boolean(expr: &Expr) -> bool {
    use BinaryOp::{Add, Divide, Multiply, Remainder, Subtract};
    match expr {
        Expr::Ink(InkFn::Binary(op), _) => {
            !matches!(op, Add | Subtract | Multiply | Divide | Remainder)
        }
        Expr::Const(Value::Bool(_))
        | Expr::Not(_)
        | Expr::Binary(..)
        | Expr::Ink(InkFn::Truth, _) => true,
        _ => false,
    }
}

/// The machine's own tests take 0 for true, and ink's don't.
pub fn truth(expr: Expr) -> Expr {
    if is_boolean(&expr) { expr } else { InkFn::Truth.of([expr]) }
}

pub fn binary(operator: Operator, left: Expr, right: Expr) -> Expr {
    let op = match operator {
        Operator::And => return Expr::binary(BinaryOp::And, truth(left), truth(right)),
        Operator::Or => return Expr::binary(BinaryOp::Or, truth(left), truth(right)),
        Operator::Lacks => return Expr::Not(binary(Operator::Has, left, right).into()),
        Operator::Intersect => return InkFn::Intersect.of([left, right]),
        Operator::Equal => BinaryOp::Equal,
        Operator::NotEqual => BinaryOp::NotEqual,
        Operator::Less => BinaryOp::Less,
        Operator::LessOrEqual => BinaryOp::LessOrEqual,
        Operator::Greater => BinaryOp::Greater,
        Operator::GreaterOrEqual => BinaryOp::GreaterOrEqual,
        Operator::Has => BinaryOp::Has,
        Operator::Add => BinaryOp::Add,
        Operator::Subtract => BinaryOp::Subtract,
        Operator::Multiply => BinaryOp::Multiply,
        Operator::Divide => BinaryOp::Divide,
        Operator::Remainder => BinaryOp::Remainder,
    };
    InkFn::Binary(op).of([left, right])
}

impl Lowerer<'_> {
    pub(super) fn expression(&mut self, expr: &ink::Expr) -> Expr {
        match &expr.kind {
            ExprKind::Bool(_) | ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::Error => {
                Expr::Const(as_value(&expr.kind).unwrap_or_default())
            }
            ExprKind::String(parts) => self.string(parts.iter(), expr.range, Purpose::Value),
            ExprKind::Name(path) => self.path_value(path),
            ExprKind::Target(path) => self.target_value(path),
            // Brackets round one name are a list only if it is an item.
            ExprKind::List(paths) => match &paths[..] {
                [only] if !self.names().is_item(only) => self.path_value(only),
                _ => Expr::Const(self.names().list(paths).into()),
            },
            ExprKind::Call(name, args) => self.call_value(*name, args, expr.range),
            ExprKind::Translated(inner, template) => {
                let args = Box::new([InkFn::Text.of([self.expression(inner)])]);
                Expr::Translated(Box::new(Translated { args, template: template.clone() }))
            }
            ExprKind::Not(inner) => Expr::Not(self.test(inner).into()),
            ExprKind::Negate(inner) => InkFn::Negate.of([self.expression(inner)]),
            ExprKind::Binary(operator, pair) => {
                let left = self.expression(&pair[0]);
                let left = self.kept_across(left, pair[0].range, &pair[1..]);
                binary(*operator, left, self.expression(&pair[1]))
            }
        }
    }

    pub(super) fn test(&mut self, expr: &ink::Expr) -> Expr {
        truth(self.expression(expr))
    }

    pub(super) fn expressions(&mut self, exprs: &[ink::Expr]) -> Vec<Expr> {
        let last_change = exprs.iter().rposition(|expr| self.may_change(Node::Expr(expr)));
        let lower = |(index, expr): (usize, &ink::Expr)| match self.expression(expr) {
            value if Some(index) < last_change => self.stored(value, expr.range),
            value => value,
        };
        exprs.iter().enumerate().map(lower).collect()
    }

    /// A value as it is now, even if what is worked out after it changes a variable.
    pub(super) fn kept_across(&mut self, value: Expr, range: Range, later: &[ink::Expr]) -> Expr {
        let may_change = later.iter().any(|expr| self.may_change(Node::Expr(expr)));
        if may_change { self.stored(value, range) } else { value }
    }

    /// Works a value out now, for use later.
    pub(super) fn stored(&mut self, value: Expr, range: Range) -> Expr {
        let is_hidden = |id: crate::world::LocalId| {
            self.code.builder.routine().locals[id.index()].starts_with('#')
        };
        if matches!(value, Expr::Const(_)) || matches!(value, Expr::Local(id) if is_hidden(id)) {
            return value;
        }
        let target = self.temporary(range);
        self.code.quietly(Op::Set { target: target.clone(), value });
        target
    }

    /// A choice is worked out only when the story waits. That is exact for what it reads by name,
    /// since the machine keeps those values for it. Anything else is read where the choice stands.
    pub(super) fn read_now(&mut self, value: Expr, range: Range) -> Expr {
        if self.is_in_choice { self.stored(value, range) } else { value }
    }

    pub(super) fn dereference(&mut self, reference: Expr, range: Range) -> Expr {
        self.read_now(InkFn::Dereference.of([reference]), range)
    }

    fn target_value(&mut self, path: &ink::Path) -> Expr {
        if let Some(value) = path.single().and_then(|name| self.named_value(name)) {
            return value;
        }
        if matches!(&*path.text(), "END" | "DONE") {
            let message = "this cannot be a value: use a knot that goes there";
            return self.error("bad-value", path.range, message);
        }
        let Some(place) = self.names().place(path) else { return Expr::NIL };
        let path = self.story.outline.path(place);
        self.uses.targets.insert(path);
        Expr::Const(InkValue::Divert(path).into())
    }

    pub(super) fn assign(&mut self, name: Name, operator: Option<Operator>, value: &ink::Expr) {
        let Some((variable, is_ref)) = self.variable(name, Role::Write) else {
            self.unknown_variable(name);
            self.expression(value);
            return;
        };
        let target = if is_ref { InkFn::Dereference.of([variable]) } else { variable };
        let old = operator.map(|operator| {
            (operator, self.kept_across(target.clone(), name.range, std::slice::from_ref(value)))
        });
        let value = match (old, self.expression(value)) {
            (Some((operator, old)), change) => binary(operator, old, change),
            (None, value) => value,
        };
        let value = match self.may_empty_a_list(&target, &value) {
            true => InkFn::KeepOrigins.of([value, target.clone()]),
            false => value,
        };
        self.code.emit(Op::Set { target, value });
    }

    pub(super) fn declare_temporary(&mut self, name: Name, value: &ink::Expr) {
        let value = self.expression(value);
        if let Some((target, _)) = self.variable(name, Role::Write) {
            self.code.emit(Op::Set { target, value });
        }
    }

    fn may_empty_a_list(&self, target: &Expr, value: &Expr) -> bool {
        let may_be_empty = match value {
            Expr::Const(value) => value.as_ink_list().is_some_and(|list| list.items().is_empty()),
            other => !is_boolean(other),
        };
        let may_be_list = match target {
            Expr::Var(id) => self.world.variable(*id).initial.as_ink().is_some(),
            _ => !self.world.ink.lists.is_empty(),
        };
        may_be_empty && may_be_list
    }
}
