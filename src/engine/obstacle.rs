//! Why something is not on offer, worked out only when someone asks.

use super::Key;
use super::eval::Eval;
use super::operators::as_name;
use super::reader::Reader;
use super::state::Context;
use crate::source::Span;
use crate::world::{
    ATTR, BinaryOp, Builtin, Clause, Condition, EntityId, EntityKind, EntityRef, Expr, Function,
    Value,
};

#[derive(Clone, Debug, Default)]
pub struct Obstacle {
    /// A clause as written, or a few words.
    pub cause: String,
    /// Where the clause is, if the cause is one.
    pub clause: Option<Span>,
    pub readings: Vec<Reading>,
}

/// A value that has a part in an obstacle.
#[derive(Clone, Debug, PartialEq)]
pub struct Reading {
    pub path: String,
    pub value: Value,
    /// What holds it. A local has none.
    pub key: Option<Key>,
}

impl std::fmt::Display for Reading {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} is {}", self.path, self.value.brief())
    }
}

impl Obstacle {
    pub(super) fn new(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), ..Self::default() }
    }

    /// In a few words.
    pub fn summary(&self) -> String {
        let values = self.readings.iter().map(Reading::to_string).collect::<Vec<_>>().join(", ");
        match &self.readings[..] {
            _ if self.clause.is_none() => self.cause.clone(),
            [only] if self.cause.trim_start_matches("not ") == only.path => values,
            [] => format!("needs {}", self.cause),
            _ => format!("needs {} ({values})", self.cause),
        }
    }
}

impl Reader<'_> {
    /// An obstacle that is one stored value.
    pub fn obstacle_at(&self, cause: impl Into<String>, key: Key) -> Obstacle {
        Obstacle { readings: vec![self.reading(key)], ..Obstacle::new(cause) }
    }

    /// What stands in the way of a condition that belongs to an entity, if anything does.
    pub fn obstacle_of(&self, owner: EntityRef, condition: &Condition) -> Option<Obstacle> {
        self.eval_for(Context::of(owner)).with_meter(&self.spare_meter()).obstacle(Some(condition))
    }

    fn reading(&self, key: Key) -> Reading {
        Reading { path: key.path(self.world), value: self.get(key), key: Some(key) }
    }
}

impl Eval<'_> {
    /// A condition that faults is no obstacle: the option is offered, and faults when it is taken.
    pub fn obstacle(&self, condition: Option<&Condition>) -> Option<Obstacle> {
        let Clause { expr, text, span } = self.failing_clause(condition).ok()??;
        let mut readings = Vec::new();
        self.gather(expr, &mut readings);
        Some(Obstacle { cause: text.to_string(), clause: Some(*span), readings })
    }

    pub fn gather(&self, expr: &Expr, readings: &mut Vec<Reading>) {
        let mut add = |reading: Reading| {
            if !readings.contains(&reading) {
                readings.push(reading);
            }
        };
        if let Some(thing) = self.thing_sought(expr) {
            return add(self.reader.reading(Key::Location(thing.index)));
        }
        let is_name = match expr {
            Expr::Function(function, _) => {
                matches!(function, Function::Visited | Function::Running | Function::Clock)
            }
            _ => !matches!(expr, Expr::Const(_)),
        };
        let path = self.reader.world.spell(expr, self.names).filter(|_| is_name);
        let path = path.or_else(|| matches!(expr, Expr::Lua(_)).then(|| "lua(…)".into()));
        match (path, self.value(expr)) {
            (Some(path), Ok(value)) if self.is_kept_by_ink(expr) => {
                self.kept_readings(path, value).into_iter().for_each(add)
            }
            (Some(path), Ok(value)) => add(Reading { path, value, key: self.key_of(expr) }),
            _ => expr.children().for_each(|child| self.gather(child, readings)),
        }
    }

    /// Whether it is a hidden local, in which ink keeps what it worked out when it passed a choice.
    fn is_kept_by_ink(&self, expr: &Expr) -> bool {
        let Expr::Local(id) = expr else { return false };
        self.names.get(id.index()).is_some_and(|name| name.contains('='))
    }

    /// That value, and the present values of what it came from.
    fn kept_readings(&self, path: String, value: Value) -> Vec<Reading> {
        let keys = super::ink::keys_behind(self.reader.world, &path);
        let mut readings: Vec<_> = keys.into_iter().map(|key| self.reader.reading(key)).collect();
        let path = match readings.iter().find(|now| now.path == path) {
            Some(now) if now.value == value => return readings,
            Some(_) => format!("{path}, as ink read it for this choice,"),
            None => path,
        };
        readings.insert(0, Reading { path, value, key: None });
        readings
    }

    /// The thing in `inventory has THING` or `PLACE has THING`.
    fn thing_sought(&self, expr: &Expr) -> Option<EntityRef> {
        let Expr::Binary(BinaryOp::Has, pair) = expr else { return None };
        if pair[0] != Expr::Builtin(Builtin::Inventory) {
            self.value(&pair[0]).ok()?.as_entity()?;
        }
        self.reader
            .as_entity(&self.value(&pair[1]).ok()?, &[EntityKind::Item, EntityKind::Npc])
            .ok()
    }

    /// The stored thing that an expression names or is a part of.
    pub fn key_of(&self, expr: &Expr) -> Option<Key> {
        let entity =
            |expr| self.reader.any_entity(&self.value(expr).ok()?).map(|entity| entity.index);
        let attribute = |base, name| match entity(base) {
            Some(owner) if name == ATTR.location => Some(Key::Location(owner)),
            Some(owner) => Some(Key::Attr(owner, name)),
            None => self.key_of(base),
        };
        match expr {
            Expr::Var(id) => Some(Key::Var(*id)),
            Expr::Count(name) => Some(Key::Count(*name)),
            Expr::Attr(base, name) => attribute(base, *name),
            Expr::Index(pair) => match as_name(&self.value(&pair[1]).ok()?) {
                Some(name) => attribute(&pair[0], name.into()),
                None => self.key_of(&pair[0]),
            },
            Expr::Const(Value::Entity(thing)) => Some(Key::Location(thing.index)),
            Expr::Function(Function::Visited, args) => entity(args.first()?).map(Key::Visits),
            Expr::Function(Function::Running, args) => self
                .reader
                .world
                .find_action(self.value(args.first()?).ok()?.as_str()?)
                .map(Key::Flow),
            Expr::Builtin(Builtin::Room) => Some(Key::Location(EntityId::PLAYER)),
            Expr::Builtin(Builtin::Turns) => Some(Key::Turns),
            Expr::Builtin(Builtin::LastChoiceIndex) => Some(Key::LastChoiceIndex),
            _ => None,
        }
    }
}
