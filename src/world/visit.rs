//! Visits every part of compiled code that depends on where things are, so that code which an edit
//! has only moved can be kept.

use super::{
    ArgPattern, Condition, EventId, Expr, Instr, Op, OptionKind, RoutineId, Speech, WaitOption,
};
use crate::source::Span;

pub enum PartMut<'a> {
    /// A whole expression. [`Expr::children_mut`] leads inside it.
    Expr(&'a mut Expr),
    Routine(&'a mut RoutineId),
    Event(&'a mut EventId),
    File(&'a mut crate::source::FileId),
}

impl Instr {
    pub fn visit_spans(&mut self, visit: &impl Fn(&mut Span)) {
        visit(&mut self.span);
        for option in self.op.options_mut() {
            visit(&mut option.span);
            option.condition.iter_mut().for_each(|condition| condition.visit_spans(visit));
        }
    }

    pub fn visit_mut(&mut self, visit: &mut impl FnMut(PartMut<'_>)) {
        let exprs: Vec<&mut Expr> = match &mut self.op {
            Op::Say(Speech::One(expr), _)
            | Op::JumpUnless(expr, _)
            | Op::Return(expr)
            | Op::Teleport(expr) => vec![expr],
            Op::Say(Speech::Cycle(_, args) | Speech::Shuffle(_, args), _)
            | Op::Emit { args, .. } => args.iter_mut().collect(),
            Op::Set { target: first, value: second } | Op::Move { thing: first, place: second } => {
                vec![first, second]
            }
            Op::Roll(roll) => vec![&mut roll.into, &mut roll.low, &mut roll.high],
            Op::For(head) => vec![&mut head.list],
            Op::Call { routine, args, into } => {
                visit(PartMut::Routine(routine));
                args.iter_mut().chain(into).collect()
            }
            Op::Goto { routine, args } | Op::Start { routine, args } => {
                visit(PartMut::Routine(routine));
                args.iter_mut().collect()
            }
            Op::Interrupt { then, args } => {
                then.iter_mut().for_each(|routine| visit(PartMut::Routine(routine)));
                args.iter_mut().collect()
            }
            Op::Lua { call, into } => {
                if let super::Callee::File(file) | super::Callee::Function(file, _) =
                    &mut call.callee
                {
                    visit(PartMut::File(file));
                }
                call.args.iter_mut().chain(into).collect()
            }
            Op::Prompt(prompt) => {
                vec![&mut prompt.into, &mut prompt.min, &mut prompt.max, &mut prompt.text]
            }
            Op::Wait(wait) => {
                wait.options.iter_mut().for_each(|it| it.visit_mut(visit));
                wait.ink.iter_mut().flat_map(|ink| &mut ink.tags).map(|(_, tags)| tags).collect()
            }
            Op::Ink(op) => op.exprs_mut(),
            Op::Stop(routine) => return visit(PartMut::Routine(routine)),
            Op::Pick(pick) => {
                pick.wait.options.iter_mut().for_each(|it| it.visit_mut(visit));
                pick.terms
                    .iter_mut()
                    .flat_map(|it| it.cooldown.iter_mut().chain([&mut it.priority]))
                    .collect()
            }
            Op::Jump(_) | Op::End(_) => vec![],
        };
        exprs.into_iter().for_each(|expr| visit(PartMut::Expr(expr)));
    }
}

impl Op {
    /// Those of a wait or of a `pick`.
    pub fn options_mut(&mut self) -> &mut [WaitOption] {
        match self {
            Self::Wait(wait) => &mut wait.options,
            Self::Pick(pick) => &mut pick.wait.options,
            _ => &mut [],
        }
    }
}

impl WaitOption {
    pub fn visit_mut(&mut self, visit: &mut impl FnMut(PartMut<'_>)) {
        self.condition.iter_mut().for_each(|condition| condition.visit_mut(visit));
        self.each.iter_mut().for_each(|(_, list)| visit(PartMut::Expr(list)));
        match &mut self.kind {
            OptionKind::Text { label, .. } => visit(PartMut::Expr(label)),
            OptionKind::Event { event, pattern, .. } => {
                visit(PartMut::Event(event));
                for part in pattern {
                    if let ArgPattern::Equal(value) = part {
                        visit(PartMut::Expr(value));
                    }
                }
            }
            OptionKind::Automatic(super::Trigger::After { duration, .. }) => {
                visit(PartMut::Expr(duration))
            }
            OptionKind::Automatic(_) | OptionKind::Wild { .. } | OptionKind::Fallback => {}
        }
    }
}

impl Condition {
    pub fn visit_mut(&mut self, visit: &mut impl FnMut(PartMut<'_>)) {
        self.clauses.iter_mut().for_each(|clause| visit(PartMut::Expr(&mut clause.expr)));
    }

    pub fn visit_spans(&mut self, visit: &impl Fn(&mut Span)) {
        self.clauses.iter_mut().for_each(|clause| visit(&mut clause.span));
    }
}

impl Expr {
    pub fn children_mut(&mut self) -> impl Iterator<Item = &mut Self> {
        let (items, entries): (&mut [Self], &mut [(_, Self)]) = match self {
            Self::Const(_) | Self::Local(_) | Self::Var(_) | Self::Builtin(_) | Self::Count(_) => {
                (&mut [], &mut [])
            }
            Self::Attr(inner, _)
            | Self::Lookup(_, inner)
            | Self::Not(inner)
            | Self::Negate(inner) => (std::slice::from_mut(inner), &mut []),
            Self::Index(pair) | Self::Binary(_, pair) => (&mut **pair, &mut []),
            Self::Choose(parts) => (&mut **parts, &mut []),
            Self::List(items)
            | Self::Text(items)
            | Self::Function(_, items)
            | Self::Ink(_, items)
            | Self::Standard(_, items) => (items, &mut []),
            Self::Translated(text) => (&mut text.args, &mut []),
            Self::Lua(call) => (&mut call.args, &mut []),
            Self::Map(entries) => (&mut [], entries),
        };
        items.iter_mut().chain(entries.iter_mut().map(|(_, value)| value))
    }
}
