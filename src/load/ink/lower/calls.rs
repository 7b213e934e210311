//! Calls of built-in functions, of the story's own, and of the world's.

use super::Lowerer;
use crate::ink::{self, ExprKind, Name, Node, Operator, PartKind, Range};
use crate::load::ink::builtins::{builtins, is_builtin, is_pure_builtin};
use crate::load::ink::notes::mention;
use crate::load::ink::story::{Binding, External};
use crate::load::{Role, SymbolKind};
use crate::source::Atom;
use crate::world::{
    DivertKind, Expr, InkFn, InkOp, InkValue, LuaCall, Op, Roll, Value, age_counter,
};

impl Lowerer<'_> {
    /// Whether working it out may change a variable, or depends on the choices so far.
    pub(super) fn may_change(&self, node: Node<'_>) -> bool {
        let is_pure = |name: Atom| match self.story.outline.function(name) {
            _ if self.story.externals.is_bound(name) => false,
            Some(function) => function.is_pure,
            None => is_pure_builtin(&name) || self.world.ink.lists.contains_key(&name),
        };
        node.any(|node| match node {
            Node::Expr(ink::Expr { kind: ExprKind::Call(name, _), .. }) => !is_pure(name.text),
            Node::Statement(_) => true,
            _ => false,
        })
    }

    /// Whether the node itself needs an operation of its own.
    pub(super) fn is_effect(&self, node: Node<'_>) -> bool {
        match node {
            Node::Expr(ink::Expr { kind: ExprKind::Call(name, _), .. }) => {
                let is_calculation = is_builtin(&name.text) && !name.text.ends_with("RANDOM");
                !is_calculation && !self.world.ink.lists.contains_key(&name.text)
            }
            Node::Part(part) => matches!(
                part.kind,
                PartKind::Sequence { .. } | PartKind::Block(_) | PartKind::Divert(_)
            ),
            Node::Expr(_) | Node::Statement(_) => false,
        }
    }

    pub(super) fn call_value(&mut self, name: Name, args: &[ink::Expr], range: Range) -> Expr {
        if let Some((_, params)) = builtins().find(|it| name.text == it.0) {
            return match self.has_arguments(&name.text, params, args.len(), range) {
                true => self.builtin(name.text.as_str(), args, range),
                false => Expr::NIL,
            };
        }
        if self.world.ink.lists.contains_key(&name.text) {
            return self.list_call(name, args, range);
        }
        let result = self.temporary(range);
        self.call(name, args, range, Some(result.clone()));
        result
    }

    /// A `~` line that only calls something.
    pub(super) fn call_statement(&mut self, expr: &ink::Expr) {
        match &expr.kind {
            ExprKind::Call(name, args)
                if !is_builtin(&name.text) && self.is_effect(Node::Expr(expr)) =>
            {
                self.call(*name, args, expr.range, None);
            }
            _ => _ = self.expression(expr),
        }
    }

    pub(super) fn has_arguments(
        &mut self,
        name: &str,
        wanted: usize,
        given: usize,
        range: Range,
    ) -> bool {
        if wanted != given {
            let plural = if wanted == 1 { "" } else { "s" };
            let message =
                format!("`{name}` takes {wanted} argument{plural}, but this gives {given}");
            self.error("argument-count", range, message);
        }
        wanted == given
    }

    fn builtin(&mut self, name: &'static str, args: &[ink::Expr], range: Range) -> Expr {
        if let ("READ_COUNT" | "TURNS_SINCE", [arg]) = (name, args) {
            return self.counter(name, arg, range);
        }
        let mut args = self.expressions(args);
        let mut next = || args.pop().unwrap_or(Expr::NIL);
        match name {
            "RANDOM" => {
                let high = next();
                self.roll(next(), high, range)
            }
            "LIST_RANDOM" => {
                let (list, one) = (self.stored(next(), range), Expr::Const(1.into()));
                let high = InkFn::Max.of([InkFn::ListCount.of([list.clone()]), one.clone()]);
                InkFn::ListNth.of([list, self.roll(one, high, range)])
            }
            "SEED_RANDOM" => {
                self.uses.sets_seed = true;
                self.code.ink(InkOp::Seed(next()));
                Expr::NIL
            }
            "TURNS" => Expr::Count(*self.uses.turns.insert("TURNS()".into())),
            "CHOICE_COUNT" => self.read_now(InkFn::ChoiceCount.of([]), range),
            _ => {
                let function = InkFn::NAMED.iter().find(|it| it.0 == name);
                function.map_or(Expr::NIL, |it| Expr::Ink(it.1, args.into()))
            }
        }
    }

    fn roll(&mut self, low: Expr, high: Expr, range: Range) -> Expr {
        let (into, stream) = (self.temporary(range), self.counter_at(range));
        self.code.quietly(Op::Roll(Box::new(Roll { into: into.clone(), low, high, stream })));
        into
    }

    /// The name under which the story keeps count for a sequence or a roll.
    pub(super) fn counter_at(&mut self, range: Range) -> Atom {
        let (span, text) = (self.span(range), self.quote(range));
        let name = || text.split_whitespace().take(12).collect::<Vec<_>>().join(" ");
        *self.counters.entry(span).or_insert_with(|| {
            let name = name();
            self.code.builder.mark(&name[..name.floor_char_boundary(80)])
        })
    }

    fn counter(&mut self, name: &str, arg: &ink::Expr, range: Range) -> Expr {
        let is_age = name == "TURNS_SINCE";
        // A target that is only counted here is never held by a variable.
        let held = std::mem::take(&mut self.uses.targets);
        let target = self.expression(arg);
        let mut named = std::mem::replace(&mut self.uses.targets, held);
        if let Expr::Const(value) = &target
            && let Some(&InkValue::Divert(path)) = value.as_ink()
        {
            let uses = if is_age { &mut self.uses.timed } else { &mut self.uses.counted };
            uses.insert(path);
            return Expr::Count(if is_age { age_counter(path) } else { path });
        }
        if let Expr::Count(path) = target {
            let message = format!("`{name}` needs a divert target: write `-> {path}`");
            return self.error("bad-value", arg.range, message);
        }
        self.uses.targets.extend(named.drain());
        self.uses.times_any_target |= is_age;
        self.uses.counts_any_target |= !is_age;
        let function = if is_age { InkFn::TurnsSince } else { InkFn::ReadCount };
        self.read_now(function.of([target]), range)
    }

    /// `colours(2)` is an item, and `colours()` is an empty list of them.
    fn list_call(&mut self, name: Name, args: &[ink::Expr], range: Range) -> Expr {
        let (all, span) = (&*self.world.ink.lists[&name.text], self.span(name.range));
        mention(self.report, SymbolKind::Variable, &name.text, span, Role::Read);
        match args {
            [] => Expr::Const(crate::world::InkList::default().or_origins_of(all).into()),
            [value] => {
                InkFn::ListItem.of([Expr::Const(all.clone().into()), self.expression(value)])
            }
            _ => {
                self.has_arguments(&name.text, 1, args.len(), range);
                Expr::NIL
            }
        }
    }

    fn call(&mut self, name: Name, args: &[ink::Expr], range: Range, into: Option<Expr>) {
        let has_fallback = self.story.outline.function(name.text).is_some();
        match self.story.externals.0.get(&name.text) {
            Some(external) if external.binding.is_some() || !has_fallback => {
                self.external(name, external, args, range, into);
            }
            _ => {
                let path = ink::Path { names: vec![name], range: name.range };
                self.transfer(DivertKind::Function, &path, args, range, into);
            }
        }
    }

    fn external(
        &mut self,
        name: Name,
        external: &External,
        args: &[ink::Expr],
        range: Range,
        into: Option<Expr>,
    ) {
        let span = self.span(name.range);
        mention(self.report, SymbolKind::Action, &name.text, span, Role::Read);
        self.has_arguments(&name.text, external.params, args.len(), range);
        let args = self.expressions(args);
        match &external.binding {
            Some(Binding::Lua(callee)) => {
                // With nowhere to go, a string that Lua returns would be said.
                let into = into.or_else(|| Some(self.temporary(range)));
                let call = Box::new(LuaCall { callee: callee.clone(), args });
                self.code.emit(Op::Lua { call, into });
            }
            Some(Binding::Action(routine)) => {
                self.code.emit(Op::Call { routine: *routine, args: args.into(), into });
            }
            None => {
                self.code.emit(Op::Emit { name: name.text.as_str().into(), args: args.into() });
                self.code.ink(InkOp::Unbound(name.text));
                if let Some(target) = into {
                    self.code.emit(Op::Set { target, value: Expr::Const(Value::Int(0)) });
                }
            }
        }
    }

    /// The test that a sequence has picked an item.
    pub(super) fn is_position(picked: &Expr, position: usize) -> Expr {
        super::expression::binary(
            Operator::Equal,
            picked.clone(),
            Expr::Const((position as i64).into()),
        )
    }
}
