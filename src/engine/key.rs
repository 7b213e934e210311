//! The names of the things that play can change.

use std::cmp::Ordering;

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

    /// Whether this is the value before any play.
    pub(super) fn starts_as(self, world: &World, value: &Value) -> bool {
        match (self, value) {
            (Self::Var(id), _) => world.variable(id).initial == *value,
            (Self::Count(_), Value::Int(1..)) => false,
            _ => self.initial(world) == *value,
        }
    }

    /// Roughly the bytes that an entry takes, apart from its value. A script can make up names.
    pub(super) fn weight(self) -> usize {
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

/// A key that sorts as it does alone, but mostly by one number. Comparing names would fetch each
/// from memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct SortKey {
    rank: u64,
    pub key: Key,
}

impl From<Key> for SortKey {
    #[inline]
    fn from(key: Key) -> Self {
        let number = |id: u32| u64::from(id) << 32;
        let (variant, contents): (u64, u64) = match key {
            Key::Var(id) => (0, number(id.0)),
            Key::Attr(id, name) => (1, number(id.0) | name.prefix() >> 32),
            Key::Location(id) => (2, number(id.0)),
            Key::Visits(id) => (3, number(id.0)),
            Key::Turns => (4, 0),
            Key::LastChoiceIndex => (5, 0),
            Key::Once(name) => (6, name.prefix()),
            Key::Said(name) => (7, name.prefix()),
            Key::Rolls(name) => (8, name.prefix()),
            Key::Count(name) => (9, name.prefix()),
            Key::Clock => (10, 0),
            Key::Cooldown(name) => (11, name.prefix()),
            Key::Recent(name) => (12, name.prefix()),
            Key::FlowOrder(id) => (13, number(id.0)),
            Key::Flow(id) => (14, number(id.0)),
        };
        Self { rank: variant << 60 | contents >> 4, key }
    }
}

impl Ord for SortKey {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        #[inline(never)]
        fn in_full(one: &Key, other: &Key) -> Ordering {
            one.cmp(other)
        }
        self.rank.cmp(&other.rank).then_with(|| in_full(&self.key, &other.key))
    }
}

impl PartialOrd for SortKey {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sort_keys_are_in_the_order_of_their_keys() {
        let mut keys = vec![Key::Turns, Key::LastChoiceIndex, Key::Clock];
        for id in [0, 1, u32::MAX] {
            let (entity, routine) = (EntityId(id), RoutineId(id));
            keys.extend([Key::Var(VarId(id)), Key::Location(entity), Key::Visits(entity)]);
            keys.extend([Key::FlowOrder(routine), Key::Flow(routine)]);
            for name in ["", "a", "garden.p", "garden.pot", "garden.q", "é"].map(Atom::from) {
                let named = [Key::Once, Key::Said, Key::Rolls, Key::Count, Key::Cooldown];
                keys.extend(named.map(|key| key(name)));
                keys.extend([Key::Recent(name), Key::Attr(entity, name)]);
            }
        }
        for (&a, &b) in keys.iter().flat_map(|a| keys.iter().map(move |b| (a, b))) {
            assert_eq!(SortKey::from(a).cmp(&b.into()), a.cmp(&b), "{a:?} and {b:?}");
        }
    }
}
