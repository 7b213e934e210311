//! Everything that play has changed. Copies share structure, so a checkpoint costs almost nothing.

use imbl::ordmap::DiffItem;
use imbl::{OrdMap, OrdSet};

use super::key::{Key, SortKey};
use crate::source::Atom;
use crate::world::{EntityId, Value, World};

/// Changing one value copies about this many bytes: the node of the tree that holds it.
const NODE: usize = 1 << 10;

/// Holds only the values that differ from the world's.
#[derive(Clone, Debug, Default)]
pub struct Store {
    values: OrdMap<SortKey, Value>,
    /// Pairs of place and thing, for the things that are not where they started.
    arrivals: OrdSet<(EntityId, EntityId)>,
    weight: usize,
    /// Roughly the bytes that its writes would have copied, if each had followed a checkpoint. It wraps.
    written: usize,
}

impl PartialEq for Store {
    fn eq(&self, other: &Self) -> bool {
        self.values == other.values
    }
}

impl Store {
    #[inline]
    pub fn get(&self, world: &World, key: Key) -> Value {
        self.values.get(&SortKey::from(key)).cloned().unwrap_or_else(|| key.initial(world))
    }

    pub fn is_changed(&self, key: Key) -> bool {
        self.values.contains_key(&SortKey::from(key))
    }

    /// Returns the value that was there.
    pub fn set(&mut self, world: &World, key: Key, value: Value) -> Value {
        let (place, weight) = (value.as_entity(), value.weight());
        let differs = !key.starts_as(world, &value);
        let old = if differs {
            self.weight += key.weight() + weight;
            self.values.insert(key.into(), value)
        } else {
            self.values.remove(&SortKey::from(key))
        };
        self.weight -= old.as_ref().map_or(0, |old| key.weight() + old.weight());
        self.written = self.written.wrapping_add(NODE + weight);
        if let Key::Location(thing) = key
            && thing != EntityId::PLAYER
        {
            if let Some(left) = old.as_ref().and_then(Value::as_entity) {
                self.arrivals.remove(&(left.index, thing));
            }
            if let Some(place) = place.filter(|_| differs) {
                self.arrivals.insert((place.index, thing));
            }
        }
        old.unwrap_or_else(|| key.initial(world))
    }

    /// Adds one to a count that is above 0, with one search of the tree. Returns what it was.
    pub fn add_one(&mut self, key: Key) -> Option<i64> {
        let Value::Int(count @ 1..) = self.values.get_mut(&SortKey::from(key))? else {
            return None;
        };
        self.written = self.written.wrapping_add(NODE);
        Some(std::mem::replace(count, count.saturating_add(1)))
    }

    pub fn location(&self, world: &World, thing: EntityId) -> Option<EntityId> {
        match self.values.get(&SortKey::from(Key::Location(thing))) {
            Some(place) => place.as_entity().map(|place| place.index),
            None => world.entity(thing).location,
        }
    }

    /// The items and NPCs in a place. They are in entity order, so the order of arrival is no state.
    pub fn contents(&self, world: &World, place: EntityId) -> Vec<EntityId> {
        let started_here = world.entity(place).contents.iter().copied();
        let mut things: Vec<_> =
            started_here.filter(|&thing| !self.is_changed(Key::Location(thing))).collect();
        let arrived = self.arrivals.range((place, EntityId(0))..=(place, EntityId(u32::MAX)));
        things.extend(arrived.map(|&(_, thing)| thing));
        things.sort_unstable();
        things
    }

    /// The names of the attributes that an entity has or had, those from its file first.
    pub fn attribute_names(&self, world: &World, id: EntityId) -> Vec<Atom> {
        let entity = world.entity(id);
        let changed = self.values.range(SortKey::from(Key::Attr(id, Atom::default()))..);
        let added = changed.map_while(|(sorted, _)| match sorted.key {
            Key::Attr(owner, name) if owner == id => Some(name),
            _ => None,
        });
        let declared = entity.attributes.iter().map(|&(name, _)| name);
        declared.chain(added.filter(|&name| entity.attribute(name).is_none())).collect()
    }

    pub fn has_flows(&self) -> bool {
        matches!(self.values.get_max(), Some((SortKey { key: Key::Flow(_), .. }, _)))
    }

    /// In key order.
    pub fn iter(&self) -> impl Iterator<Item = (Key, &Value)> {
        self.values.iter().map(|(sorted, value)| (sorted.key, value))
    }

    /// The keys whose values differ between the two stores.
    pub fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Key> + 'a {
        self.values.diff(&other.values).map(|item| match item {
            DiffItem::Add(sorted, _)
            | DiffItem::Remove(sorted, _)
            | DiffItem::Update { new: (sorted, _), .. } => sorted.key,
        })
    }

    /// Roughly the bytes of the values held.
    pub fn weight(&self) -> usize {
        self.weight
    }

    /// About the most bytes that it may not share with an earlier copy. It takes no time.
    pub fn most_weight_since(&self, earlier: &Self) -> usize {
        self.weight.min(self.written.wrapping_sub(earlier.written))
    }

    /// Roughly the bytes that it does not share with an earlier copy.
    pub fn weight_since(&self, earlier: &Self, world: &World) -> usize {
        let changed = self.differences(earlier).map(|key| NODE + self.get(world, key).weight());
        self.weight.min(changed.sum())
    }
}
