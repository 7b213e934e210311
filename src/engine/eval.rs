//! Works out expressions. Nothing here changes the story.

use std::fmt::Write;
use std::sync::Arc;

use super::Key;
use super::error::{Locate, RunResult, quoted, raise};
use super::meter::Meter;
use super::operators::{self, described};
use super::reader::Reader;
use super::state::{BlockFrame, Context};
use crate::source::{Atom, did_you_mean};
use crate::world::{
    BinaryOp, Builtin, Clause, Condition, EntityId, EntityKind, Expr, Function, InkFn, InkValue,
    MAX_VALUE_DEPTH, Ticks, Value,
};

/// A place from which expressions can be worked out.
#[derive(Clone, Copy)]
pub(super) struct Eval<'a> {
    pub reader: Reader<'a>,
    pub context: Context,
    pub locals: &'a [Value],
    pub names: &'a [Arc<str>],
    /// Values that are read in place of the store's, for one of ink's choices.
    pub pinned: &'a [(Key, Value)],
}

impl<'a> Reader<'a> {
    /// In the innermost frame.
    #[inline]
    pub fn eval(self) -> Eval<'a> {
        match self.state.top_block() {
            Some(frame) => self.eval_in(frame),
            None => self.eval_for(self.player_context()),
        }
    }

    pub fn eval_in(self, frame: &'a BlockFrame) -> Eval<'a> {
        self.eval_for(frame.context).with_locals(&frame.locals, &frame.routine.locals)
    }

    pub fn eval_for(self, context: Context) -> Eval<'a> {
        Eval { reader: self, context, locals: &[], names: &[], pinned: &[] }
    }
}

impl<'a> Eval<'a> {
    pub fn with_locals(self, locals: &'a [Value], names: &'a [Arc<str>]) -> Self {
        Self { locals, names, ..self }
    }

    pub fn with_meter(self, meter: &'a Meter) -> Self {
        Self { reader: self.reader.with_meter(meter), ..self }
    }

    #[inline]
    pub fn value(&self, expr: &Expr) -> RunResult<Value> {
        match expr {
            Expr::Const(Value::Int(number)) => Ok(Value::Int(*number)),
            Expr::Var(id) => Ok(self.stored(Key::Var(*id))),
            Expr::Binary(op, pair) if *op != BinaryOp::Has => self.binary(*op, &pair[0], &pair[1]),
            Expr::Ink(InkFn::Binary(op), pair) if *op != BinaryOp::Has => {
                self.ink_binary(*op, pair)
            }
            _ => self.any_value(expr),
        }
    }

    /// [`Self::value`] has only the commonest cases, so that it can be inlined.
    fn any_value(&self, expr: &Expr) -> RunResult<Value> {
        match expr {
            Expr::Const(value) => Ok(value.clone()),
            Expr::Local(id) => Ok(self.locals.get(id.index()).cloned().unwrap_or_default()),
            Expr::Var(id) => Ok(self.stored(Key::Var(*id))),
            Expr::Builtin(builtin) => Ok(self.builtin(*builtin)),
            _ if self.reader.env.reads.is_splitting()
                && let Some(partial) = self.partial_read(expr) =>
            {
                self.reader.env.reads.in_part(partial, || self.value(expr))
            }
            Expr::Attr(base, name) => self.member(base, &self.value(base)?, *name),
            Expr::Index(pair) => self.element(&pair[0], &self.value(&pair[1])?),
            Expr::Lookup(kind, id) => Ok(self.reader.as_entity(&self.value(id)?, &[*kind])?.into()),
            Expr::Not(inner) => Ok((!self.value(inner)?.is_truthy()).into()),
            Expr::Negate(inner) => operators::negate(&self.value(inner)?),
            Expr::Binary(op, pair) => self.binary(*op, &pair[0], &pair[1]),
            Expr::Choose(parts) => {
                self.value(&parts[if self.value(&parts[0])?.is_truthy() { 1 } else { 2 }])
            }
            Expr::List(items) => self.built(Value::list(self.values(items)?)),
            Expr::Map(entries) => {
                let entry = |(key, value): &(Arc<str>, Expr)| Ok((key.clone(), self.value(value)?));
                self.built(Value::map(entries.iter().map(entry).collect::<RunResult<_>>()?))
            }
            Expr::Text(parts) => self.join(parts),
            Expr::Function(function, args) => self.function(*function, &self.values(args)?),
            Expr::Standard(function, args) => {
                self.built(super::standard::call(self.reader, *function, &self.values(args)?)?)
            }
            Expr::Translated(text) => self.built(
                text.template
                    .render(&self.values(&text.args)?, &self.reader.world.translation)
                    .into(),
            ),
            Expr::Count(name) => Ok(self.stored(Key::Count(*name))),
            Expr::Ink(function, args) => self.ink(*function, args),
            Expr::Lua(call) => self.built(self.lua(&call.callee, self.values(&call.args)?)?),
        }
    }

    fn stored(&self, key: Key) -> Value {
        let pinned = self.pinned.iter().find(|(pinned, _)| *pinned == key);
        pinned.map_or_else(|| self.reader.get(key), |(_, value)| value.clone())
    }

    #[inline]
    pub fn values(&self, exprs: &[Expr]) -> RunResult<Vec<Value>> {
        if exprs.is_empty() {
            return Ok(Vec::new());
        }
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    pub fn text(&self, expr: &Expr) -> RunResult<Arc<str>> {
        Ok(match self.value(expr)? {
            Value::Str(text) => text,
            other => other.to_string().into(),
        })
    }

    /// The list that a `for` goes through. A map gives its keys.
    pub fn list(&self, expr: &Expr) -> RunResult<Value> {
        match self.value(expr)? {
            list @ Value::List(_) => Ok(list),
            Value::Ink(list) if matches!(*list, InkValue::List(_)) => Ok(list.plain()),
            Value::Map(map) => {
                self.built(Value::list(map.keys().cloned().map(Value::Str).collect()))
            }
            other => raise(format!("`for` needs a list, but {}", self.is(expr, &other))),
        }
    }

    pub fn holds(&self, condition: Option<&Condition>) -> RunResult<bool> {
        Ok(self.failing_clause(condition)?.is_none())
    }

    pub fn failing_clause<'c>(
        &self,
        condition: Option<&'c Condition>,
    ) -> RunResult<Option<&'c Clause>> {
        for clause in condition.iter().flat_map(|condition| &condition.clauses) {
            if !self.value(&clause.expr).at(clause.span)?.is_truthy() {
                return Ok(Some(clause));
            }
        }
        Ok(None)
    }

    /// Checks a value that has just been made against the limits, and counts the work.
    pub fn built(&self, value: Value) -> RunResult<Value> {
        // Below this, a value cannot matter to the total, which is slow to add up.
        const LARGE: usize = 16 << 10;
        if value.depth() > MAX_VALUE_DEPTH {
            return raise(format!("lists and maps may be nested {MAX_VALUE_DEPTH} deep at most"));
        }
        if value.weight() > LARGE {
            self.reader.meter.hold(value.weight().saturating_add(self.reader.state.weight()))?;
        }
        self.reader.meter.handle_bytes(value.weight()).map(|()| value)
    }

    /// "`lamp.oil` is nil", or "it is nil" for an expression with no short spelling.
    pub fn is(&self, expr: &Expr, value: &Value) -> String {
        let name =
            self.reader.world.spell(expr, self.names).filter(|_| !matches!(expr, Expr::Const(_)));
        format!("{} is {}", name.map_or("it".into(), |name| quoted(&name)), described(value))
    }

    fn builtin(&self, builtin: Builtin) -> Value {
        match builtin {
            Builtin::This => self.context.this.into(),
            Builtin::Target => self.context.target.into(),
            Builtin::Room => self.reader.room().into(),
            Builtin::Inventory => self.reader.contents_value(EntityId::PLAYER),
            Builtin::Turns => self.reader.get(Key::Turns),
            Builtin::LastChoiceIndex => self.reader.get(Key::LastChoiceIndex),
        }
    }

    fn member(&self, base: &Expr, owner: &Value, name: Atom) -> RunResult<Value> {
        if let Value::Map(map) = owner {
            return Ok(map.get(name.as_str()).cloned().unwrap_or_default());
        }
        match self.reader.any_entity(owner) {
            Some(entity) => Ok(self.reader.attribute(entity, name)),
            None => self.no_member(base, owner, &name),
        }
    }

    fn no_member(&self, base: &Expr, owner: &Value, name: &str) -> RunResult<Value> {
        raise(format!("cannot read `{name}`, because {}", self.is(base, owner)))
    }

    fn element(&self, base: &Expr, index: &Value) -> RunResult<Value> {
        match (self.value(base)?, operators::as_name(index)) {
            (Value::List(items), _) => Ok(items[operators::position(index, items.len())?].clone()),
            (Value::Map(map), Some(key)) => Ok(map.get(key).cloned().unwrap_or_default()),
            (owner, Some(name)) => {
                let Some(name) = self.reader.known_name(name)? else {
                    return self
                        .reader
                        .any_entity(&owner)
                        .map_or_else(|| self.no_member(base, &owner, name), |_| Ok(Value::Nil));
                };
                if let Some(entity) = self.reader.any_entity(&owner) {
                    self.reader.note_read_of_attribute(entity.index, name);
                }
                self.member(base, &owner, name)
            }
            (owner, None) => raise(format!(
                "cannot look up {}, because {}",
                described(index),
                self.is(base, &owner)
            )),
        }
    }

    fn binary(&self, op: BinaryOp, left: &Expr, right: &Expr) -> RunResult<Value> {
        if op == BinaryOp::Has && matches!(left, Expr::Builtin(Builtin::Inventory)) {
            return Ok(self.holds_thing(EntityId::PLAYER, right, &self.value(right)?));
        }
        let a = self.value(left)?;
        match op {
            BinaryOp::And if !a.is_truthy() => return Ok(a),
            BinaryOp::Or if a.is_truthy() => return Ok(a),
            BinaryOp::And | BinaryOp::Or => return self.value(right),
            _ => {}
        }
        let b = self.value(right)?;
        if let (Value::Int(a), Value::Int(b)) = (&a, &b)
            && op != BinaryOp::Has
        {
            return operators::integers(op, *a, *b);
        }
        self.operate(op, [left, right], a, b)
    }

    #[inline(never)]
    fn operate(
        &self,
        op: BinaryOp,
        [left, right]: [&Expr; 2],
        a: Value,
        b: Value,
    ) -> RunResult<Value> {
        if let (BinaryOp::Has, Value::Entity(place)) = (op, &a) {
            return Ok(self.holds_thing(place.index, right, &b));
        }
        if [&a, &b].iter().any(|value| value.as_ink_list().is_some())
            && a != Value::Nil
            && b != Value::Nil
        {
            return self.calculate(InkFn::Binary(op), [left, right], &mut [a, b]);
        }
        match operators::apply(op, &a, &b, self.reader.meter)? {
            Some(made @ (Value::Str(_) | Value::List(_))) => self.built(made),
            Some(result) => Ok(result),
            None => raise(format!(
                "`{}` cannot be used here: on its left {}, and on its right {}",
                op.symbol(),
                self.is(left, &a),
                self.is(right, &b)
            )),
        }
    }

    fn holds_thing(&self, place: EntityId, expr: &Expr, thing: &Value) -> Value {
        if !matches!(expr, Expr::Const(Value::Entity(_))) {
            self.reader.note_read_of_location(thing);
        }
        self.reader.is_in(thing, place).into()
    }

    fn join(&self, parts: &[Expr]) -> RunResult<Value> {
        let mut text = String::with_capacity(128);
        for part in parts {
            match part {
                Expr::Const(Value::Str(words)) => text.push_str(words),
                // Writing to a string cannot fail.
                _ => drop(write!(text, "{}", self.value(part)?)),
            }
            self.reader.meter.hold(text.len())?;
        }
        self.built(text.as_str().into())
    }

    fn function(&self, function: Function, args: &[Value]) -> RunResult<Value> {
        let reader = self.reader;
        match (function, args) {
            (Function::Visited, [room]) => {
                Ok(reader.get(Key::Visits(reader.as_entity(room, &[EntityKind::Room])?.index)))
            }
            (Function::Len, [value]) if let Some(list) = value.as_ink_list() => {
                Ok((list.items().len() as i64).into())
            }
            (Function::Clock, _) => {
                Ok(Ticks(reader.get(Key::Clock).as_int().unwrap_or(0)).to_value())
            }
            (Function::Running, [Value::Str(name)]) => match reader.world.find_action(name) {
                Some(action) => Ok(reader.is_changed(Key::Flow(action)).into()),
                None => raise(format!(
                    "there is no action {}{}",
                    quoted(name),
                    did_you_mean(name, reader.world.action_names())
                )),
            },
            _ => {
                // A length is known without a look at the items.
                let is_counted = function == Function::Len && !matches!(args, [Value::Str(_)]);
                reader
                    .meter
                    .handle_bytes(args.first().filter(|_| !is_counted).map_or(0, Value::weight))?;
                operators::function(function, args)
            }
        }
    }
}
