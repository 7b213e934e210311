//! Works out expressions. Nothing here changes the story.

use std::fmt::Write;
use std::sync::Arc;

use ustr::Ustr;

use super::error::{Locate, RunResult, quoted, raise};
use super::meter::Meter;
use super::operators::{self, described};
use super::state::{BlockFrame, Context};
use super::{Key, Machine};
use crate::source::did_you_mean;
use crate::world::{
    ATTR, BinaryOp, Builtin, Clause, Condition, EntityId, EntityKind, EntityRef, Expr, Function,
    MAX_VALUE_DEPTH, Value,
};

/// A place from which expressions can be worked out.
#[derive(Clone, Copy)]
pub(super) struct Eval<'a> {
    pub machine: &'a Machine,
    pub meter: &'a Meter,
    pub context: Context,
    pub locals: &'a [Value],
    pub names: &'a [Arc<str>],
}

impl Machine {
    /// In the innermost frame.
    pub(super) fn eval(&self) -> Eval<'_> {
        match self.state.top_block() {
            Some(frame) => self.eval_in(frame),
            None => self.eval_for(self.player_context()),
        }
    }

    pub(super) fn eval_in<'a>(&'a self, frame: &'a BlockFrame) -> Eval<'a> {
        self.eval_for(frame.context).with_locals(&frame.locals, &frame.routine.locals)
    }

    pub(super) fn eval_for(&self, context: Context) -> Eval<'_> {
        Eval { machine: self, meter: &self.meter, context, locals: &[], names: &[] }
    }

    /// A meter for work that is only for show, which must not count against the story.
    pub(super) fn spare_meter(&self) -> Meter {
        Meter::new(self.settings.limits)
    }

    pub(super) fn attribute(&self, entity: EntityRef, name: Ustr) -> Value {
        match name {
            _ if name == ATTR.id => entity.id.as_str().into(),
            _ if name == ATTR.location => self.get(Key::Location(entity.index)),
            _ if name == ATTR.contents => self.contents_value(entity.index),
            _ => self.get(Key::Attr(entity.index, name)),
        }
    }

    fn contents_value(&self, place: EntityId) -> Value {
        let things = self.state.store.contents(&self.world, place);
        Value::list(things.into_iter().map(|thing| self.entity_ref(thing).into()).collect())
    }

    /// An entity of one of these kinds, given as itself or by its id. Earlier kinds win.
    pub(super) fn as_entity(&self, value: &Value, kinds: &[EntityKind]) -> RunResult<EntityRef> {
        let nouns = || kinds.iter().map(|kind| kind.noun()).collect::<Vec<_>>().join(" or ");
        match value {
            Value::Entity(entity) if kinds.contains(&entity.kind) => Ok(*entity),
            Value::Str(id) => self.find_among(id, kinds).map_or_else(
                || {
                    let ids = kinds.iter().flat_map(|&kind| self.world.entity_ids(kind));
                    raise(format!(
                        "there is no {} {}{}",
                        nouns(),
                        quoted(id),
                        did_you_mean(id, ids)
                    ))
                },
                Ok,
            ),
            other => raise(format!("this needs a {}, but has {}", nouns(), described(other))),
        }
    }

    pub(super) fn find_among(&self, id: &str, kinds: &[EntityKind]) -> Option<EntityRef> {
        let is_player = || crate::source::fold(id) == "player";
        let possible = kinds.iter().filter(|&&kind| kind != EntityKind::Player || is_player());
        possible.into_iter().find_map(|&kind| self.world.find_entity(kind, id))
    }

    /// What a value stands for where any entity will do.
    pub(super) fn any_entity(&self, value: &Value) -> Option<EntityRef> {
        use EntityKind::{Item, Npc, Player, Quest, Room, Task};
        match value {
            Value::Str(id) => self.find_among(id, &[Player, Npc, Item, Room, Quest, Task]),
            other => other.as_entity(),
        }
    }

    pub(super) fn is_in(&self, thing: &Value, place: EntityId) -> bool {
        let is_here =
            |thing: &EntityRef| self.state.store.location(&self.world, thing.index) == Some(place);
        match thing {
            Value::Entity(thing) => is_here(thing),
            Value::Str(id) => self.world.entities_named(id).iter().any(is_here),
            _ => false,
        }
    }
}

impl<'a> Eval<'a> {
    pub fn with_locals(self, locals: &'a [Value], names: &'a [Arc<str>]) -> Self {
        Self { locals, names, ..self }
    }

    pub fn with_meter(self, meter: &'a Meter) -> Self {
        Self { meter, ..self }
    }

    pub fn value(&self, expr: &Expr) -> RunResult<Value> {
        match expr {
            Expr::Const(value) => Ok(value.clone()),
            Expr::Local(id) => Ok(self.locals.get(id.index()).cloned().unwrap_or_default()),
            Expr::Var(id) => Ok(self.machine.get(Key::Var(*id))),
            Expr::Builtin(builtin) => Ok(self.builtin(*builtin)),
            Expr::Attr(base, name) => self.member(base, &self.value(base)?, *name),
            Expr::Index(pair) => self.element(&pair[0], &self.value(&pair[1])?),
            Expr::Lookup(kind, id) => {
                Ok(self.machine.as_entity(&self.value(id)?, &[*kind])?.into())
            }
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
            Expr::Lua(call) => self.built(self.lua(&call.callee, self.values(&call.args)?)?),
        }
    }

    pub fn values(&self, exprs: &[Expr]) -> RunResult<Vec<Value>> {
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
            self.meter.hold(value.weight().saturating_add(self.machine.state.weight()))?;
        }
        self.meter.handle_bytes(value.weight()).map(|()| value)
    }

    /// "`lamp.oil` is nil", or "it is nil" for an expression with no short spelling.
    pub fn is(&self, expr: &Expr, value: &Value) -> String {
        let name =
            self.machine.world.spell(expr, self.names).filter(|_| !matches!(expr, Expr::Const(_)));
        format!("{} is {}", name.map_or("it".into(), |name| quoted(&name)), described(value))
    }

    fn builtin(&self, builtin: Builtin) -> Value {
        match builtin {
            Builtin::This => self.context.this.into(),
            Builtin::Target => self.context.target.into(),
            Builtin::Room => self.machine.room().into(),
            Builtin::Inventory => self.machine.contents_value(EntityId::PLAYER),
            Builtin::Turns => self.machine.get(Key::Turns),
            Builtin::LastChoiceIndex => self.machine.get(Key::LastChoiceIndex),
        }
    }

    fn member(&self, base: &Expr, owner: &Value, name: Ustr) -> RunResult<Value> {
        if let Value::Map(map) = owner {
            return Ok(map.get(name.as_str()).cloned().unwrap_or_default());
        }
        match self.machine.any_entity(owner) {
            Some(entity) => Ok(self.machine.attribute(entity, name)),
            None => raise(format!("cannot read `{name}`, because {}", self.is(base, owner))),
        }
    }

    fn element(&self, base: &Expr, index: &Value) -> RunResult<Value> {
        match (self.value(base)?, operators::as_name(index)) {
            (Value::List(items), _) => Ok(items[operators::position(index, items.len())?].clone()),
            (Value::Map(map), Some(key)) => Ok(map.get(key).cloned().unwrap_or_default()),
            (owner, Some(name)) => {
                let name = attribute_name(name)?;
                if let Some(entity) = self.machine.any_entity(&owner) {
                    self.machine.note_read_of_attribute(entity.index, name);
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
        if let (BinaryOp::Has, Value::Entity(place)) = (op, &a) {
            return Ok(self.holds_thing(place.index, right, &b));
        }
        match operators::apply(op, &a, &b, self.meter)? {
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
            self.machine.note_read_of_location(thing);
        }
        self.machine.is_in(thing, place).into()
    }

    fn join(&self, parts: &[Expr]) -> RunResult<Value> {
        let mut text = String::with_capacity(128);
        for part in parts {
            match part {
                Expr::Const(Value::Str(words)) => text.push_str(words),
                // Writing to a string cannot fail.
                _ => drop(write!(text, "{}", self.value(part)?)),
            }
            self.meter.hold(text.len())?;
        }
        self.built(text.into())
    }

    fn function(&self, function: Function, args: &[Value]) -> RunResult<Value> {
        if let (Function::Visited, [room]) = (function, args) {
            let room = self.machine.as_entity(room, &[EntityKind::Room])?;
            return Ok(self.machine.get(Key::Visits(room.index)));
        }
        self.meter.handle_bytes(args.first().map_or(0, Value::weight))?;
        operators::function(function, args)
    }
}

/// Names are interned for good, so one that a story makes up must be short.
pub(super) fn attribute_name(name: &str) -> RunResult<Ustr> {
    const LONGEST: usize = 256;
    if name.len() > LONGEST {
        return raise(format!("an attribute's name may be {LONGEST} bytes long at most"));
    }
    Ok(name.into())
}
