//! The blocks that assign.

use super::compiler::{Compiler, Syntax};
use crate::load::syntax::Kind;
use crate::load::{Role, SymbolKind};
use crate::world::{ATTR, Builtin, Expr, Op, Roll, Value};

impl Compiler<'_> {
    pub(super) fn set(&mut self, params: Syntax<'_>) -> Op {
        let ([target, value], early) = (params.parts(), self.early_uses.len());
        let Some(target) = self.target(target) else { return Op::Return(Expr::NIL) };
        let value = match value.kind() {
            Kind::Absent => Expr::Const(true.into()),
            _ => self.expression(value),
        };
        // In `set chiar flipped`, the second name is wrong only if the first is right.
        if let (Expr::Local(local), Expr::Local(_), [.., first, second]) =
            (&target, &value, &mut self.early_uses[early..])
        {
            second.excuse = Some(first.local).filter(|first| first == local);
        }
        Op::Set { target, value }
    }

    pub(super) fn let_local(&mut self, params: Syntax<'_>) -> Op {
        let [name, value] = params.parts();
        // The value comes first, so that in `let lamp lamp` the second is still the item.
        let value = self.expression(value);
        Op::Set {
            target: name.id().map_or(Expr::NIL, |name| Expr::Local(self.declare(name))),
            value,
        }
    }

    pub(super) fn stat(&mut self, params: Syntax<'_>) -> Op {
        let [target, change, operand] = params.parts();
        let Some(target) = self.target(target) else { return Op::Return(Expr::NIL) };
        let value = match (change.kind(), self.expression(operand)) {
            (Kind::Change(Some(op)), operand) => Expr::binary(op, target.clone(), operand),
            (_, value) => value,
        };
        Op::Set { target, value }
    }

    pub(super) fn roll(&mut self, params: Syntax<'_>) -> Op {
        let [into, low, high] = params.parts();
        let stream = format!("{}:{}", self.routine().key, &*into.written()).into();
        let (into, low, high) = (self.filled(into), self.expression(low), self.expression(high));
        Op::Roll(Box::new(Roll { into, low, high, stream }))
    }

    /// What a result goes into: the variable of that name if there is one, and otherwise a local.
    pub(super) fn filled(&mut self, syntax: Syntax<'_>) -> Expr {
        let (Kind::Id(_), Some(name)) = (syntax.kind(), syntax.id()) else {
            return self.target(syntax).unwrap_or(Expr::NIL);
        };
        let Some(variable) = self.variable(&name) else { return Expr::Local(self.declare(name)) };
        self.report.mention(SymbolKind::Variable, &name, name, Role::Write);
        Expr::Var(variable)
    }

    /// What is assigned to, unless it cannot be.
    fn target(&mut self, syntax: Syntax<'_>) -> Option<Expr> {
        let mentions = self.report.mentions.as_ref().map_or(0, Vec::len);
        let (target, text) = (self.expression(syntax), syntax.written());
        let mut whole = &target;
        while let Expr::Index(pair) = whole {
            whole = &pair[0];
        }
        let (problem, advice) = match whole {
            _ if !syntax.node.is_whole() => return None,
            Expr::Attr(base, name) if ATTR.is_read_only(*name) && is_entity(base) => {
                ("is read-only", "`move`, `give`, `remove` and `teleport` change where things are")
            }
            Expr::Attr(..) | Expr::Var(_) | Expr::Local(_) => {
                self.mark_written(whole, mentions);
                return Some(target);
            }
            _ if is_entity(whole) && matches!(target, Expr::Index(_)) => return Some(target),
            _ if is_entity(whole) => ("is an entity", "name one of its attributes"),
            // A name that was reported as wrong stands as nil.
            Expr::Const(Value::Nil) if *text != *"nil" => return Some(target),
            _ => ("cannot be changed", "only variables, locals, attributes and their elements can"),
        };
        self.report.error("read-only", text.span(), format!("{text} {problem}"));
        self.report.advise(advice);
        None
    }

    /// `from` is how many mentions there were before the target was read.
    fn mark_written(&mut self, whole: &Expr, from: usize) {
        let Some(mentions) = &mut self.report.mentions else { return };
        let (kind, name) = match whole {
            Expr::Attr(_, name) => (SymbolKind::Attribute, name.as_str()),
            Expr::Var(id) => (SymbolKind::Variable, self.world.variable(*id).name.as_str()),
            Expr::Local(id) => (SymbolKind::Local, &*self.builder.routine().locals[id.index()]),
            _ => return,
        };
        let written =
            mentions[from..].iter_mut().find(|m| m.symbol.kind == kind && *m.symbol.name == *name);
        if let Some(mention) = written {
            mention.role = Role::Write;
        }
    }
}

fn is_entity(expr: &Expr) -> bool {
    matches!(
        expr,
        Expr::Const(Value::Entity(_))
            | Expr::Lookup(..)
            | Expr::Builtin(Builtin::This | Builtin::Target | Builtin::Room)
    )
}
