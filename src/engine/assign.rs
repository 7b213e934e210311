//! Changes to values. Every write to the store passes through [`Machine::write`].

use ustr::Ustr;

use super::error::{RunResult, raise};
use super::eval::attribute_name;
use super::operators::{as_name, described, position};
use super::{Key, Machine, Observer};
use crate::world::{ATTR, EntityId, EntityKind, EntityRef, Expr, Value};

impl Machine {
    pub(super) fn write(
        &mut self,
        key: Key,
        value: Value,
        observer: &mut dyn Observer,
    ) -> RunResult<()> {
        let old = self.state.store.set(&self.world, key, value.clone());
        observer.wrote(self.here, key, &old, &value);
        self.meter.hold(self.state.store.weight())
    }

    /// Adds one to a counter, and returns what it was.
    pub(super) fn count(&mut self, key: Key, observer: &mut dyn Observer) -> RunResult<u64> {
        let count = self.get(key).as_int().unwrap_or(0);
        self.write(key, count.saturating_add(1).into(), observer).map(|()| count.unsigned_abs())
    }

    pub(super) fn is_spent(&self, mark: Option<Ustr>) -> bool {
        mark.is_some_and(|mark| self.state.store.is_changed(Key::Once(mark)))
    }

    pub(super) fn assign(
        &mut self,
        target: &Expr,
        value: Value,
        observer: &mut dyn Observer,
    ) -> RunResult<()> {
        match target {
            Expr::Local(id) => {
                self.frame()?.locals[id.index()] = value;
                Ok(())
            }
            Expr::Var(id) => self.write(Key::Var(*id), value, observer),
            Expr::Attr(base, name) => match self.eval().value(base)? {
                Value::Entity(entity) => self.set_attribute(entity, *name, value, observer),
                _ => self.assign_within(base, &name.as_str().into(), value, observer),
            },
            Expr::Index(pair) => {
                self.assign_within(&pair[0], &self.eval().value(&pair[1])?, value, observer)
            }
            _ => raise(
                "this cannot be changed: only variables, locals, attributes and their elements can",
            ),
        }
    }

    /// Lists and maps are never shared, so a changed copy takes the place of the whole.
    fn assign_within(
        &mut self,
        base: &Expr,
        index: &Value,
        value: Value,
        observer: &mut dyn Observer,
    ) -> RunResult<()> {
        let owner = self.eval().value(base)?;
        let changed = match (&owner, as_name(index), self.any_entity(&owner)) {
            (Value::List(items), ..) => {
                let mut items = items.to_vec();
                let position = position(index, items.len())?;
                items[position] = value;
                Value::list(items)
            }
            (Value::Map(map), Some(key), _) => {
                let mut map = std::collections::BTreeMap::clone(map);
                map.insert(key.into(), value);
                Value::map(map)
            }
            (_, Some(name), Some(entity)) => {
                return self.set_attribute(entity, attribute_name(name)?, value, observer);
            }
            _ => {
                let cause = self.eval().is(base, &owner);
                let part =
                    as_name(index).map_or_else(|| described(index), |name| format!("`{name}`"));
                return raise(format!("cannot set {part}, because {cause}"));
            }
        };
        self.assign(base, self.eval().built(changed)?, observer)
    }

    pub(super) fn set_attribute(
        &mut self,
        entity: EntityRef,
        name: Ustr,
        value: Value,
        observer: &mut dyn Observer,
    ) -> RunResult<()> {
        if ATTR.is_read_only(name) {
            let hint = if name == ATTR.id { "" } else { ": use `move`, `give` or `teleport`" };
            return raise(format!("`{name}` is read-only{hint}"));
        }
        self.write(Key::Attr(entity.index, name), value, observer)
    }

    /// Moves a thing to a place, or out of play when the place is nil.
    pub(super) fn put(
        &mut self,
        thing: &Value,
        place: &Value,
        observer: &mut dyn Observer,
    ) -> RunResult<()> {
        use EntityKind::{Item, Npc, Player, Room};
        if thing.as_entity().is_some_and(|thing| thing.kind == Player) {
            return raise("the player cannot be moved like a thing: use `teleport`");
        }
        let thing = self.as_entity(thing, &[Item, Npc])?;
        let places: &[_] = if thing.kind == Item { &[Room, Npc, Player] } else { &[Room] };
        let place = (*place != Value::Nil).then(|| self.as_entity(place, places)).transpose()?;
        self.state.has_progressed |= place.is_some_and(|place| place.index == EntityId::PLAYER);
        self.write(Key::Location(thing.index), place.into(), observer)
    }
}
