//! Everything that play has changed. Copies share structure, so a checkpoint costs almost nothing.

use imbl::ordmap::DiffItem;
use imbl::{OrdMap, OrdSet};

use crate::source::Atom;
use crate::world::{EntityId, RoutineId, Value, VarId, World, member_path};

/// One changeable thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key {
    Var(VarId),
    Attr(EntityId, Atom),
    Location(EntityId),
    Visits(EntityId),
    Turns,
    LastChoiceIndex,
    /// The mark of a `once` option, handler or condition.
    Once(Atom),
    /// How often a `cycle` or `shuffle` has spoken.
    Said(Atom),
    /// How often a roll has been made.
    Rolls(Atom),
    /// A count that ink can read, such as the visits to a knot.
    Count(Atom),
    /// The ticks that have passed.
    Clock,
    /// The ticks until an option of a `pick` may run again.
    Cooldown(Atom),
    /// The options of a `pick` that have run, the latest last.
    Recent(Atom),
    /// The order in which the flows of one group started. The group is known by its first action.
    FlowOrder(RoutineId),
    /// The flows that started in an action. These keys sort last.
    Flow(RoutineId),
}

impl Key {
    /// The value before any play.
    pub fn initial(self, world: &World) -> Value {
        match self {
            Self::Var(id) => world.variable(id).initial.clone(),
            Self::Attr(id, name) => world.entity(id).attribute(name).cloned().unwrap_or_default(),
            Self::Location(id) => world.entity(id).location.map(|at| world.entity(at).this).into(),
            Self::Count(name) => crate::world::initial_count(name).into(),
            Self::Visits(_)
            | Self::Turns
            | Self::Clock
            | Self::Cooldown(_)
            | Self::Said(_)
            | Self::Rolls(_) => Value::Int(0),
            Self::LastChoiceIndex
            | Self::Once(_)
            | Self::Recent(_)
            | Self::FlowOrder(_)
            | Self::Flow(_) => Value::Nil,
        }
    }

    /// Roughly the bytes that an entry takes, apart from its value. A script can make up names.
    fn weight(self) -> usize {
        const ENTRY: usize = 128;
        match self {
            Self::Attr(_, name) | Self::Once(name) => ENTRY + name.len(),
            _ => ENTRY,
        }
    }

    /// The entity whose attribute or location this is.
    pub fn owner(self) -> Option<EntityId> {
        match self {
            Self::Attr(id, _) | Self::Location(id) => Some(id),
            _ => None,
        }
    }

    /// The expression that reads it, or a description where there is none.
    pub fn path(self, world: &World) -> String {
        let path_of = |id| world.path_of(world.entity(id).this);
        match self {
            Self::Var(id) => world.variable(id).name.to_string(),
            Self::Attr(id, name) => member_path(&path_of(id), &name),
            Self::Location(id) => format!("{}.location", path_of(id)),
            Self::Visits(id) => format!("visited({})", path_of(id)),
            Self::Turns => "turns".into(),
            Self::Clock => "clock()".into(),
            Self::Flow(action) => {
                format!("running({})", Value::Str(world.routine(action).name.clone()).literal())
            }
            Self::FlowOrder(_) => "the order of flows".into(),
            Self::Cooldown(name) | Self::Recent(name) => name.to_string(),
            Self::LastChoiceIndex => "last_choice_index".into(),
            Self::Once(name) | Self::Said(name) | Self::Rolls(name) | Self::Count(name) => {
                name.to_string()
            }
        }
    }
}

/// Holds only the values that differ from the world's.
#[derive(Clone, Debug, Default)]
pub struct Store {
    values: OrdMap<Key, Value>,
    /// Pairs of place and thing, for the things that are not where they started.
    arrivals: OrdSet<(EntityId, EntityId)>,
    weight: usize,
}

impl PartialEq for Store {
    fn eq(&self, other: &Self) -> bool {
        self.values == other.values
    }
}

impl Store {
    pub fn get(&self, world: &World, key: Key) -> Value {
        self.values.get(&key).cloned().unwrap_or_else(|| key.initial(world))
    }

    pub fn is_changed(&self, key: Key) -> bool {
        self.values.contains_key(&key)
    }

    /// Returns the value that was there.
    pub fn set(&mut self, world: &World, key: Key, value: Value) -> Value {
        let initial = key.initial(world);
        let place = value.as_entity();
        let differs = value != initial;
        let old = if differs {
            self.weight += key.weight() + value.weight();
            self.values.insert(key, value)
        } else {
            self.values.remove(&key)
        };
        self.weight -= old.as_ref().map_or(0, |old| key.weight() + old.weight());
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
        old.unwrap_or(initial)
    }

    pub fn location(&self, world: &World, thing: EntityId) -> Option<EntityId> {
        match self.values.get(&Key::Location(thing)) {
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
        let changed = self.values.range(Key::Attr(id, Atom::default())..);
        let added = changed.map_while(|(key, _)| match *key {
            Key::Attr(owner, name) if owner == id => Some(name),
            _ => None,
        });
        let declared = entity.attributes.iter().map(|&(name, _)| name);
        declared.chain(added.filter(|&name| entity.attribute(name).is_none())).collect()
    }

    pub fn has_flows(&self) -> bool {
        matches!(self.values.get_max(), Some((Key::Flow(_), _)))
    }

    /// In key order.
    pub fn iter(&self) -> impl Iterator<Item = (Key, &Value)> {
        self.values.iter().map(|(&key, value)| (key, value))
    }

    /// The keys whose values differ between the two stores.
    pub fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Key> + 'a {
        self.values.diff(&other.values).map(|item| match item {
            DiffItem::Add(key, _) | DiffItem::Remove(key, _) => *key,
            DiffItem::Update { new: (key, _), .. } => *key,
        })
    }

    /// Roughly the bytes of the values held.
    pub fn weight(&self) -> usize {
        self.weight
    }
}
