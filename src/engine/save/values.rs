//! The store, keyed by names.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::frames::is_nil;
use super::merge::{holds_map, lacks_keys, merge};
use super::places::Finder;
use crate::engine::error::some_of;
use crate::engine::{Key, Store};
use crate::source::Atom;
use crate::world::{ATTR, EntityId, EntityKind, Value, World};

type Named<T> = BTreeMap<String, T>;

/// Only what play has changed, so that the rest follows the world's files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct SavedValues {
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    variables: Named<Value>,
    /// What the files gave to those of the variables that hold maps.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    initial: Named<Value>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    entities: BTreeMap<EntityKind, Named<SavedEntity>>,
    turns: i64,
    #[serde(default, skip_serializing_if = "is_nil")]
    last_choice_index: Value,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    once: Vec<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    said: Named<i64>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    rolls: Named<i64>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    counts: Named<Value>,
    /// In ticks, as the cooldowns are.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    clock: Option<i64>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    cooldowns: Named<i64>,
    /// For each `pick`, the options that have run, the latest last.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    recent: Named<Vec<String>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct SavedEntity {
    /// With `location` among them, if it has moved.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    attributes: Named<Value>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    initial: Named<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    visits: Option<i64>,
}

/// What a save tells of its values beyond the values themselves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fidelity {
    Whole,
    /// Version 1 does not tell what the files gave to a map.
    NoInitialValues,
    /// Nor, after some JSON libraries, which numbers were floats.
    NoFloats,
}

impl SavedValues {
    pub fn of(store: &Store, world: &World) -> Self {
        let mut saved = Self::default();
        for (key, value) in store.iter() {
            let (count, value) = (value.as_int().unwrap_or(0), value.clone());
            let initial = holds_map(&value).then(|| key.initial(world)).filter(holds_map);
            match key {
                Key::Var(id) => {
                    let name = world.variable(id).name.to_string();
                    saved.initial.extend(initial.map(|initial| (name.clone(), initial)));
                    saved.variables.insert(name, value);
                }
                Key::Attr(id, name) => {
                    let entity = saved.entity(id, world);
                    entity.initial.extend(initial.map(|initial| (name.to_string(), initial)));
                    entity.attributes.insert(name.to_string(), value);
                }
                Key::Location(id) => {
                    saved.entity(id, world).attributes.insert(ATTR.location.to_string(), value);
                }
                Key::Visits(id) => saved.entity(id, world).visits = Some(count),
                Key::Clock => saved.clock = Some(count),
                Key::Cooldown(name) => saved.cooldowns.extend([(name.to_string(), count)]),
                Key::Recent(name) => {
                    let options = value.as_list().unwrap_or_default().iter().map(Value::to_string);
                    saved.recent.insert(name.to_string(), options.collect());
                }
                // Flows hold calls, and are saved as calls are.
                Key::FlowOrder(_) | Key::Flow(_) => {}
                Key::Turns => saved.turns = count,
                Key::LastChoiceIndex => saved.last_choice_index = value,
                Key::Once(mark) => saved.once.push(mark.to_string()),
                Key::Said(name) => saved.said.extend([(name.to_string(), count)]),
                Key::Count(name) => saved.counts.extend([(name.to_string(), value)]),
                Key::Rolls(name) => saved.rolls.extend([(name.to_string(), count)]),
            }
        }
        saved.once.sort();
        saved
    }

    fn entity(&mut self, id: EntityId, world: &World) -> &mut SavedEntity {
        let this = world.entity(id).this;
        self.entities.entry(this.kind).or_default().entry(this.id.to_string()).or_default()
    }

    pub fn restore(&self, finder: &mut Finder, fidelity: Fidelity) -> Store {
        let world = finder.world;
        let (store, gone, incomplete) = Default::default();
        let mut filler = StoreFiller { world, fidelity, store, gone, incomplete };
        filler.set(Key::Turns, self.turns.into());
        filler.set(Key::LastChoiceIndex, self.last_choice_index.rebound(world));
        for mark in self.once.iter().flat_map(|mark| finder.rename(mark)) {
            filler.set(Key::Once(mark.into()), true.into());
        }
        for (counts, key) in
            [(&self.said, Key::Said as fn(Atom) -> Key), (&self.cooldowns, Key::Cooldown)]
        {
            for (name, &count) in counts {
                finder
                    .rename(name)
                    .into_iter()
                    .for_each(|name| filler.set(key(name.into()), count.into()));
            }
        }
        for (name, value) in &self.counts {
            for name in finder.rename(name) {
                filler.set(Key::Count(name.into()), value.rebound(world));
            }
        }
        filler.set(Key::Clock, self.clock.unwrap_or(0).into());
        for (pick, options) in &self.recent {
            let options = options.iter().flat_map(|option| finder.rename(option));
            let options = Value::list(options.map(Value::from).collect());
            finder
                .rename(pick)
                .into_iter()
                .for_each(|pick| filler.set(Key::Recent(pick.into()), options.clone()));
        }
        for (stream, &count) in &self.rolls {
            filler.set(Key::Rolls(stream.as_str().into()), count.into());
        }
        for (name, value) in &self.variables {
            match world.find_variable(name) {
                Some(id) => filler.fit(Key::Var(id), value, self.initial.get(name)),
                None => filler.gone.push(name.clone()),
            }
        }
        for (&kind, entities) in &self.entities {
            for (id, saved) in entities {
                match world.find_entity(kind, id) {
                    Some(entity) => filler.entity(entity.index, saved),
                    None => filler.gone.push(id.clone()),
                }
            }
        }
        filler.finish(&mut finder.notes)
    }
}

struct StoreFiller<'a> {
    world: &'a World,
    fidelity: Fidelity,
    store: Store,
    /// The names that the world no longer has.
    gone: Vec<String>,
    /// The maps that lack keys which the files have.
    incomplete: Vec<String>,
}

impl StoreFiller<'_> {
    fn set(&mut self, key: Key, value: Value) {
        self.store.set(self.world, key, value);
    }

    /// Sets a variable or an attribute, given what the files gave it when the save was made.
    fn fit(&mut self, key: Key, saved: &Value, was: Option<&Value>) {
        let (saved, is) = (saved.rebound(self.world), key.initial(self.world));
        if self.fidelity != Fidelity::Whole && lacks_keys(&saved, &is) {
            self.incomplete.push(key.path(self.world));
        }
        let value = match (was, self.fidelity) {
            (Some(was), _) => merge(&saved, &was.rebound(self.world), &is),
            (None, Fidelity::NoFloats) => saved.with_floats_of(&is),
            (None, _) => saved,
        };
        self.set(key, value);
    }

    fn entity(&mut self, id: EntityId, saved: &SavedEntity) {
        saved.visits.inspect(|&count| self.set(Key::Visits(id), count.into()));
        for (name, value) in &saved.attributes {
            if **name != *ATTR.location {
                self.fit(Key::Attr(id, name.as_str().into()), value, saved.initial.get(name));
                continue;
            }
            match value.rebound(self.world) {
                Value::Entity(place)
                    if id != EntityId::PLAYER || place.kind == EntityKind::Room =>
                {
                    self.set(Key::Location(id), place.into());
                }
                Value::Nil => self.set(Key::Location(id), Value::Nil),
                place => self.gone.push(place.to_string()),
            }
        }
    }

    fn finish(mut self, notes: &mut Vec<String>) -> Store {
        self.gone.sort();
        self.gone.dedup();
        if !self.gone.is_empty() {
            let gone = some_of(self.gone);
            notes.push(format!(
                "The world no longer has {gone}, so what was saved of that is dropped."
            ));
        }
        if !self.incomplete.is_empty() {
            notes.push(format!(
                "The files give {} keys that this save lacks. They are left out, as a save of version 1 does not tell whether play removed them.",
                some_of(self.incomplete)
            ));
        }
        if self.fidelity == Fidelity::NoFloats {
            notes.push("This save's numbers have all become floats. Clew guessed that each whole one is an integer, unless the files give a float there.".into());
        }
        self.store
    }
}
