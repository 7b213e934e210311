//! A walk over every node of a tree, in the order of the text.

use super::{Expr, ExprKind, Part, PartKind, Statement, StatementKind};

#[derive(Clone, Copy)]
pub enum Node<'a> {
    Statement(&'a Statement),
    Part(&'a Part),
    Expr(&'a Expr),
}

impl<'a> Node<'a> {
    /// Visits this node and then all that are inside it.
    pub fn walk(self, visit: &mut impl FnMut(Node<'a>)) {
        visit(self);
        self.children(&mut |child| child.walk(visit));
    }

    /// Whether this node, or any inside it, passes a test.
    pub fn any(self, mut test: impl FnMut(Node<'a>) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |node| found = found || test(node));
        found
    }

    fn children(self, visit: &mut dyn FnMut(Node<'a>)) {
        match self {
            Self::Statement(statement) => statement_children(&statement.kind, visit),
            Self::Part(part) => part_children(&part.kind, visit),
            Self::Expr(expr) => expr_children(&expr.kind, visit),
        }
    }
}

fn statement_children<'a>(kind: &'a StatementKind, visit: &mut dyn FnMut(Node<'a>)) {
    match kind {
        StatementKind::Line { parts, .. } => parts.iter().map(Node::Part).for_each(visit),
        StatementKind::Assign { value, .. }
        | StatementKind::Call(value)
        | StatementKind::Return(Some(value)) => visit(Node::Expr(value)),
        StatementKind::Choice(choice) => {
            let parts = choice.shared.iter().chain(&choice.offered).chain(&choice.chosen);
            choice.conditions.iter().map(Node::Expr).chain(parts.map(Node::Part)).for_each(visit);
        }
        StatementKind::Return(None)
        | StatementKind::Gather { .. }
        | StatementKind::Include(_)
        | StatementKind::Todo(_) => {}
    }
}

fn part_children<'a>(kind: &'a PartKind, visit: &mut dyn FnMut(Node<'a>)) {
    match kind {
        PartKind::Text(_) | PartKind::Glue => {}
        PartKind::Tag(parts) => parts.iter().map(Node::Part).for_each(visit),
        PartKind::Print(expr) => visit(Node::Expr(expr)),
        PartKind::Conditional { subject, branches } => {
            let branches = branches.iter().flat_map(|branch| {
                branch.test.iter().map(Node::Expr).chain(branch.body.iter().map(Node::Part))
            });
            subject.iter().map(Node::Expr).chain(branches).for_each(visit);
        }
        PartKind::Sequence { items, .. } => items.iter().flatten().map(Node::Part).for_each(visit),
        PartKind::Block(statements) => statements.iter().map(Node::Statement).for_each(visit),
        PartKind::Divert(divert) => divert.args.iter().map(Node::Expr).for_each(visit),
    }
}

fn expr_children<'a>(kind: &'a ExprKind, visit: &mut dyn FnMut(Node<'a>)) {
    match kind {
        ExprKind::String(parts) => parts.iter().map(Node::Part).for_each(visit),
        ExprKind::Call(_, args) => args.iter().map(Node::Expr).for_each(visit),
        ExprKind::Not(inner) | ExprKind::Negate(inner) | ExprKind::Translated(inner, _) => {
            visit(Node::Expr(inner))
        }
        ExprKind::Binary(_, pair) => pair.iter().map(Node::Expr).for_each(visit),
        ExprKind::Bool(_)
        | ExprKind::Int(_)
        | ExprKind::Float(_)
        | ExprKind::Name(_)
        | ExprKind::Target(_)
        | ExprKind::List(_)
        | ExprKind::Error => {}
    }
}
