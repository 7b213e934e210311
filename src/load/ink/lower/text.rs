//! Text, with its conditionals and sequences.

use super::code::joined;
use super::expression::{binary, truth};
use super::{Lowerer, Purpose};
use crate::ink::{self, Branch, ExprKind, Node, Operator, Order, Part, PartKind, Range};
use crate::load::builder::Label;
use crate::world::{Expr, InkFn, InkOp, Op, Repeat, Sequence, Value};

/// The place where the ways through a conditional or a sequence meet again.
struct Join {
    label: Label,
    /// What was known where they parted.
    had_ended_line: bool,
    all_end_line: bool,
    any_leaves: bool,
}

impl Lowerer<'_> {
    pub(super) fn parts(&mut self, parts: &[Part]) {
        parts.iter().for_each(|part| self.part(part));
    }

    pub(super) fn part(&mut self, part: &Part) {
        let text = match &part.kind {
            PartKind::Text(text) => Expr::Const(Value::Str(text.clone())),
            PartKind::Glue => InkFn::Glue.of([]),
            PartKind::Print(expr) => self.expression(expr),
            PartKind::Tag(parts) => {
                let purpose =
                    if self.purpose == Purpose::Output { Purpose::Caption } else { self.purpose };
                InkFn::Tag.of([self.string(parts.iter(), part.range, purpose)])
            }
            PartKind::Conditional { subject, branches } if self.is_inline(part) => {
                self.choose(subject.as_ref(), branches)
            }
            PartKind::Conditional { subject, branches } => {
                return self.conditional(subject.as_ref(), branches, part.range);
            }
            PartKind::Sequence { order, items, .. } => return self.sequence(*order, items, part),
            PartKind::Block(statements) => return self.block(statements),
            PartKind::Divert(divert) => return self.divert(divert, part.range),
        };
        self.code.text.push(text);
    }

    fn has_effects(&self, parts: &[Part]) -> bool {
        parts.iter().any(|part| Node::Part(part).any(|node| self.is_effect(node)))
    }

    /// Whether a part becomes an expression, after operations that always run.
    fn is_inline(&self, part: &Part) -> bool {
        match &part.kind {
            PartKind::Conditional { branches, .. } => {
                branches.len() <= 2 && !branches.iter().any(|branch| self.has_effects(&branch.body))
            }
            PartKind::Sequence { items, .. } => !items.iter().any(|item| self.has_effects(item)),
            PartKind::Block(_) | PartKind::Divert(_) => false,
            PartKind::Text(_) | PartKind::Glue | PartKind::Tag(_) | PartKind::Print(_) => true,
        }
    }

    /// Lowers parts that write nothing themselves.
    fn inline<'p>(&mut self, parts: impl Iterator<Item = &'p Part>) -> Expr {
        let outer = std::mem::take(&mut self.code.text);
        parts.for_each(|part| self.part(part));
        joined(std::mem::replace(&mut self.code.text, outer))
    }

    /// Text as a value. What a function writes while it is worked out is part of it.
    pub(super) fn string<'p>(
        &mut self,
        parts: impl Iterator<Item = &'p Part> + Clone,
        range: Range,
        purpose: Purpose,
    ) -> Expr {
        let needs_operations = |node: Node<'_>| match node {
            Node::Part(part) => !self.is_inline(part),
            Node::Expr(ink::Expr { kind: ExprKind::Call(name, _), .. }) => {
                self.is_effect(node) && !matches!(name.text.as_str(), "RANDOM" | "LIST_RANDOM")
            }
            _ => false,
        };
        if !parts.clone().any(|part| Node::Part(part).any(needs_operations)) {
            return self.with_purpose(purpose, |it| it.inline(parts));
        }
        let into = self.temporary(range);
        self.code.ink(InkOp::StartString);
        self.with_purpose(purpose, |it| parts.for_each(|part| it.part(part)));
        self.code
            .ink(InkOp::EndString { into: into.clone(), keeps_tags: purpose == Purpose::Caption });
        into
    }

    fn branch_test(&mut self, subject: Option<&Expr>, test: &ink::Expr) -> Expr {
        let value = self.expression(test);
        match subject {
            Some(subject) => binary(Operator::Equal, subject.clone(), value),
            None => truth(value),
        }
    }

    fn choose(&mut self, subject: Option<&ink::Expr>, branches: &[Branch]) -> Expr {
        let subject = subject.map(|subject| self.expression(subject));
        let lower = |branch: &Branch| {
            let test = branch.test.as_ref().map(|test| self.branch_test(subject.as_ref(), test));
            (test, self.inline(branch.body.iter()))
        };
        let branches: Vec<_> = branches.iter().map(lower).collect();
        branches.into_iter().rfold(joined(Vec::new()), |otherwise, (test, text)| match test {
            Some(test) => Expr::Choose(Box::new([test, text, otherwise])),
            None => text,
        })
    }

    fn conditional(&mut self, subject: Option<&ink::Expr>, branches: &[Branch], range: Range) {
        let subject = subject.map(|subject| {
            let tests: Vec<_> = branches.iter().filter_map(|it| it.test.as_ref()).collect();
            let is_stable = matches!(subject.kind, ExprKind::Name(_))
                && !tests.iter().any(|test| self.may_change(Node::Expr(test)));
            let value = self.expression(subject);
            if is_stable { value } else { self.stored(value, subject.range) }
        });
        let (line, head) = (self.code.span, self.first_line(range));
        let mut join = self.part_ways();
        for branch in branches {
            let next = self.code.builder.label();
            if let Some(test) = &branch.test {
                if self.span(test.range).start > head.end {
                    self.code.start_line(self.span(test.range));
                }
                let test = self.branch_test(subject.as_ref(), test);
                self.code.jump_unless(test, next);
                join.had_ended_line = self.code.has_ended_line;
            }
            self.parts(&branch.body);
            self.code.span = line;
            self.end_way(&mut join, next, std::ptr::eq(branch, &branches[branches.len() - 1]));
        }
        self.join_ways(join);
    }

    fn sequence(&mut self, order: Order, items: &[Vec<Part>], part: &Part) {
        let is_shown = self.purpose != Purpose::Value && !self.is_function();
        let into = self.temporary(part.range);
        let sequence = Sequence {
            counter: self.counter_at(part.range),
            length: items.len() as u32,
            repeat: match order.repeat {
                ink::Repeat::Last => Repeat::Last,
                ink::Repeat::All => Repeat::All,
                ink::Repeat::Nothing => Repeat::Nothing,
            },
            is_shuffled: order.is_shuffled,
            is_wording: is_shown && matches!(part.kind, PartKind::Sequence { is_words: true, .. }),
            into: into.clone(),
        };
        self.code.quietly(Op::Ink(InkOp::Advance(Box::new(sequence))));
        if self.is_inline(part) {
            let texts: Vec<_> = items.iter().map(|item| self.inline(item.iter())).collect();
            return self
                .code
                .text
                .push(Expr::Ink(InkFn::Pick, [into].into_iter().chain(texts).collect()));
        }
        let line = self.code.span;
        let mut join = self.part_ways();
        for (position, item) in items.iter().enumerate() {
            let (next, is_last) = (self.code.builder.label(), position + 1 == items.len());
            if !is_last || order.repeat == ink::Repeat::Nothing {
                self.code.jump_unless(Self::is_position(&into, position), next);
            }
            self.parts(item);
            self.code.span = line;
            self.end_way(&mut join, next, is_last);
        }
        self.join_ways(join);
    }

    fn part_ways(&mut self) -> Join {
        self.code.flush();
        let had_ended_line = self.code.has_ended_line;
        Join {
            label: self.code.builder.label(),
            had_ended_line,
            all_end_line: true,
            any_leaves: false,
        }
    }

    /// Ends one way, and goes on where its test leads if it fails.
    fn end_way(&mut self, join: &mut Join, next: Label, is_last: bool) {
        self.code.flush();
        join.all_end_line &= self.code.has_ended_line || !self.code.is_reachable;
        join.any_leaves |= self.code.may_have_left || !self.code.is_reachable;
        if is_last {
            self.code.leads_to(join.label);
            self.code.is_reachable = false;
        } else {
            self.code.go_on_at(join.label);
        }
        self.code.place(next);
        self.code.has_ended_line = join.had_ended_line;
    }

    fn join_ways(&mut self, join: Join) {
        let has_ended_line = join.all_end_line && (join.had_ended_line || !self.code.is_reachable);
        self.code.place(join.label);
        (self.code.has_ended_line, self.code.may_have_left) = (has_ended_line, join.any_leaves);
    }
}
