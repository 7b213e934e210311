//! Tests of a number or a text, which pass even for 0 and ''.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::scripts::Scripts;
use super::walk::{Use, each_expression, instructions, word_in};
use crate::source::{AtomSet, Diagnostic, Span};
use crate::world::{
    BinaryOp, Builtin, Expr, Function, Op, PromptKind, Routine, Value, VarId, World, Write,
};

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Number,
    Text,
    List,
}

/// The variables and attributes that can never become nil or false.
struct Steady<'a> {
    world: &'a World,
    variables: FxHashMap<VarId, Sort>,
    /// The attributes that may become nil or false. `None` if any may.
    attributes: Option<AtomSet>,
}

pub fn always_true(world: &World, scripts: &Scripts) -> Vec<Diagnostic> {
    let (steady, mut lints) = (Steady::new(world, scripts), Vec::new());
    each_expression(world, &mut |expr, span, usage| {
        each_tested(expr, usage, &mut |tested| {
            // `while 1` and `x or 0` mean what they say.
            let sort = steady.sort(tested).filter(|_| !matches!(tested, Expr::Const(_)));
            lints.extend(sort.map(|sort| lint(world, tested, &[], sort, span)));
        });
    });
    world.routines.iter().for_each(|routine| steady.check_locals(routine, &mut lints));
    lints
}

/// Visits each part of an expression that is tested for truth.
fn each_tested(expr: &Expr, usage: Use, visit: &mut impl FnMut(&Expr)) {
    let (first, others) = match expr {
        Expr::Not(_) | Expr::Choose(_) => (Use::Test, Use::Value),
        Expr::Binary(BinaryOp::And | BinaryOp::Or, _) => (Use::Test, usage),
        _ => (Use::Value, Use::Value),
    };
    if usage == Use::Test {
        visit(expr);
    }
    for (at, child) in expr.children().enumerate() {
        each_tested(child, if at == 0 { first } else { others }, visit);
    }
}

fn lint(world: &World, tested: &Expr, locals: &[Arc<str>], sort: Sort, span: Span) -> Diagnostic {
    let spelt = world.spell(tested, locals);
    let name = spelt.as_deref().unwrap_or("…");
    let (noun, empty, test) = match sort {
        Sort::Number => ("a number", "0", format!("{name} != 0")),
        Sort::Text => ("text", "''", format!("{name} != ''")),
        Sort::List => ("a list", "[]", format!("len({name}) > 0")),
    };
    let subject = spelt.as_ref().map_or("this".into(), |name| format!("`{name}`"));
    let message =
        format!("{subject} is {noun}, so it passes every test, even when it is `{empty}`");
    let word = word_in(world, span, name);
    let lint =
        Diagnostic::warning("always-true", word, message).with_hint(format!("write `{test}`"));
    // In `name or 'stranger'`, a comparison would change the value as well.
    let text = world.sources.text(span);
    let is_plain = text.matches(name).count() == 1 && !text.contains(" or ");
    if is_plain && world.sources.text(word) == name { lint.with_fix(word, test) } else { lint }
}

fn sort_of(value: &Value) -> Option<Sort> {
    match value {
        Value::Int(_) | Value::Float(_) => Some(Sort::Number),
        Value::Str(_) => Some(Sort::Text),
        Value::List(_) => Some(Sort::List),
        _ => None,
    }
}

impl<'a> Steady<'a> {
    fn new(world: &'a World, scripts: &Scripts) -> Self {
        let mut steady = Self { world, variables: FxHashMap::default(), attributes: None };
        let mut variables = FxHashMap::default();
        if let Some(written) = scripts.written_variables() {
            let all = (0..).map(VarId).zip(&world.variables);
            variables.extend(all.filter_map(|(id, it)| Some((id, sort_of(&it.initial)?))));
            let written = written.iter().filter_map(|name| world.find_variable(name));
            written.for_each(|id| _ = variables.remove(&id));
        }
        let mut attributes: Option<AtomSet> =
            (scripts.written_attributes()).map(|names| names.into_iter().map(Into::into).collect());
        // Nothing is steady yet, so a value that is copied from elsewhere counts as unknown.
        for op in instructions(world).map(|instr| &instr.op) {
            match op.target().filter(|_| steady.assigned(op).is_none()) {
                Some(Expr::Var(id)) => _ = variables.remove(id),
                Some(Expr::Attr(_, name)) => _ = attributes.as_mut().map(|it| it.insert(*name)),
                Some(Expr::Index(pair)) if !matches!(pair[0], Expr::Var(_)) => attributes = None,
                _ => {}
            }
        }
        (steady.variables, steady.attributes) = (variables, attributes);
        steady
    }

    /// What an operation assigns, if that is never nil or false.
    fn assigned(&self, op: &Op) -> Option<Sort> {
        match op {
            Op::Set { value, .. } => self.sort(value),
            Op::Roll(_) => Some(Sort::Number),
            Op::Prompt(prompt) => Some(match prompt.kind {
                PromptKind::Integer | PromptKind::Float => Sort::Number,
                PromptKind::String => Sort::Text,
                PromptKind::Command => Sort::List,
            }),
            _ => None,
        }
    }

    /// What an expression gives, if that is never nil or false.
    fn sort(&self, expr: &Expr) -> Option<Sort> {
        use BinaryOp::{Add, Divide, Multiply, Remainder, Subtract};
        use Function::{Abs, Ceil, Floor, Int, Len, Round, Visited};
        match expr {
            Expr::Const(value) => sort_of(value),
            Expr::Var(id) => self.variables.get(id).copied(),
            Expr::Attr(base, name) => {
                let Expr::Const(Value::Entity(owner)) = **base else { return None };
                let is_steady = !self.attributes.as_ref()?.contains(name);
                sort_of(self.world.entity(owner.index).attribute(*name).filter(|_| is_steady)?)
            }
            Expr::Binary(Add | Subtract, sides) => {
                sides.iter().find_map(|side| self.sort(side)).or(Some(Sort::Number))
            }
            Expr::Binary(Multiply | Divide | Remainder, _) | Expr::Negate(_) => Some(Sort::Number),
            Expr::Function(Len | Abs | Visited | Round | Floor | Ceil | Int, _) => {
                Some(Sort::Number)
            }
            Expr::Builtin(Builtin::Turns) => Some(Sort::Number),
            Expr::Builtin(Builtin::Inventory) | Expr::List(_) => Some(Sort::List),
            Expr::Text(_) => Some(Sort::Text),
            _ => None,
        }
    }

    /// A local is nil until it is assigned, so only one that is assigned before any branch counts.
    fn check_locals(&self, routine: &Routine, lints: &mut Vec<Diagnostic>) {
        let (mut sorts, mut is_straight) = (FxHashMap::default(), true);
        for (pc, instr) in (0..).zip(&routine.code) {
            for write in instr.op.writes() {
                let (Write::Target(&Expr::Local(local)) | Write::Local(local)) = write else {
                    continue;
                };
                let (sort, is_first) =
                    (self.assigned(&instr.op), is_straight && local.index() >= routine.params);
                let known = sorts.entry(local.index()).or_insert(sort.filter(|_| is_first));
                *known = sort.and(*known);
            }
            is_straight &= instr.op.successors(pc) == [pc + 1];
        }
        for (_, instr) in routine.stops() {
            let Op::JumpUnless(test, _) = &instr.op else { continue };
            each_tested(test, Use::Test, &mut |tested| {
                if let Expr::Local(local) = tested
                    && let Some(&Some(sort)) = sorts.get(&local.index())
                {
                    lints.push(lint(self.world, tested, &routine.locals, sort, instr.span));
                }
            });
        }
    }
}
