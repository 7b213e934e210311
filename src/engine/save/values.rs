//! The store, keyed by names.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::engine::error::some_of;
use crate::engine::{Key, Store};
use crate::world::{ATTR, EntityId, EntityKind, Value, World};

type Named<T> = BTreeMap<String, T>;

/// Only what play has changed, so that the rest follows the world's files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct SavedValues {
    variables: Named<Value>,
    entities: BTreeMap<EntityKind, Named<SavedEntity>>,
    turns: i64,
    last_choice_index: Value,
    once: Vec<String>,
    said: Named<i64>,
    rolls: Named<i64>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    counts: Named<i64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct SavedEntity {
    /// With `location` among them, if it has moved.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    attributes: Named<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    visits: Option<i64>,
}

impl SavedValues {
    pub fn of(store: &Store, world: &World) -> Self {
        let mut saved = Self::default();
        for (key, value) in store.iter() {
            let (count, value) = (value.as_int().unwrap_or(0), value.clone());
            match key {
                Key::Var(id) => {
                    drop(saved.variables.insert(world.variable(id).name.to_string(), value))
                }
                Key::Attr(id, name) => {
                    drop(saved.entity(id, world).attributes.insert(name.to_string(), value))
                }
                Key::Location(id) => drop(
                    saved.entity(id, world).attributes.insert(ATTR.location.to_string(), value),
                ),
                Key::Visits(id) => saved.entity(id, world).visits = Some(count),
                Key::Clock
                | Key::Cooldown(_)
                | Key::Recent(_)
                | Key::FlowOrder(_)
                | Key::Flow(_) => {}
                Key::Turns => saved.turns = count,
                Key::LastChoiceIndex => saved.last_choice_index = value,
                Key::Once(mark) => saved.once.push(mark.to_string()),
                Key::Said(name) => saved.said.extend([(name.to_string(), count)]),
                Key::Count(name) => saved.counts.extend([(name.to_string(), count)]),
                Key::Rolls(name) => saved.rolls.extend([(name.to_string(), count)]),
            }
        }
        saved
    }

    fn entity(&mut self, id: EntityId, world: &World) -> &mut SavedEntity {
        let this = world.entity(id).this;
        self.entities.entry(this.kind).or_default().entry(this.id.to_string()).or_default()
    }

    pub fn restore(&self, world: &World, notes: &mut Vec<String>) -> Store {
        let mut entries = vec![
            (Key::Turns, self.turns.into()),
            (Key::LastChoiceIndex, self.last_choice_index.clone()),
        ];
        entries.extend(self.once.iter().map(|mark| (Key::Once(mark.as_str().into()), true.into())));
        entries.extend(
            self.said.iter().map(|(name, &count)| (Key::Said(name.as_str().into()), count.into())),
        );
        entries.extend(
            self.rolls
                .iter()
                .map(|(name, &count)| (Key::Rolls(name.as_str().into()), count.into())),
        );
        entries.extend(
            self.counts
                .iter()
                .map(|(name, &count)| (Key::Count(name.as_str().into()), count.into())),
        );
        let mut gone = Vec::new();
        for (name, value) in &self.variables {
            match world.find_variable(name) {
                Some(id) => entries.push((Key::Var(id), value.clone())),
                None => gone.push(name.clone()),
            }
        }
        for (&kind, entities) in &self.entities {
            for (id, saved) in entities {
                match world.find_entity(kind, id) {
                    Some(entity) => saved.restore(entity.index, world, &mut entries, &mut gone),
                    None => gone.push(id.clone()),
                }
            }
        }
        gone.sort();
        gone.dedup();
        if !gone.is_empty() {
            notes.push(format!(
                "The world no longer has {}, so what was saved of that is dropped.",
                some_of(gone)
            ));
        }
        let mut store = Store::default();
        for (key, value) in entries {
            store.set(world, key, value.rebound(world));
        }
        store
    }
}

impl SavedEntity {
    fn restore(
        &self,
        id: EntityId,
        world: &World,
        entries: &mut Vec<(Key, Value)>,
        gone: &mut Vec<String>,
    ) {
        entries.extend(self.visits.map(|count| (Key::Visits(id), count.into())));
        for (name, value) in &self.attributes {
            match value.rebound(world) {
                _ if **name != *ATTR.location => {
                    entries.push((Key::Attr(id, name.as_str().into()), value.clone()))
                }
                Value::Entity(place)
                    if id != EntityId::PLAYER || place.kind == EntityKind::Room =>
                {
                    entries.push((Key::Location(id), place.into()));
                }
                Value::Nil => entries.push((Key::Location(id), Value::Nil)),
                place => gone.push(place.to_string()),
            }
        }
    }
}
