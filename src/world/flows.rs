//! What each flow can ever wait for, worked out from the code.
//!
//! An input looks only at the flows that this lists for it. So its cost does not grow with the
//! other flows, and neither does what it reads, which is what lets the explorer treat them apart.

use rustc_hash::FxHashMap;

use super::{RoutineId, Value, VarId};
use crate::source::{Atom, fold};

/// A flow is known by the action that it starts in. Each list is in load order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FlowIndex {
    /// Every action that some block starts.
    pub all: Vec<RoutineId>,
    /// Those that can wait at an `after`.
    pub timed: Vec<RoutineId>,
    /// Those with a `when` that can come to hold with no write that [`Self::watchers`] knows.
    pub polled: Vec<RoutineId>,
    /// The options of every `pick` that have a `cooldown`.
    pub cooldowns: Vec<Atom>,
    /// Those that run Lua, which can wait for anything.
    pub(super) unknown: Vec<RoutineId>,
    /// By folded name.
    pub(super) events: FxHashMap<String, Listeners>,
    pub(super) watchers: FxHashMap<Watched, Vec<RoutineId>>,
    /// Flows that can take one event share a group, which keeps the order in which they started.
    pub(super) groups: FxHashMap<RoutineId, RoutineId>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Listeners {
    /// By the constant that the first argument must match.
    pub(super) by_argument: FxHashMap<String, Vec<RoutineId>>,
    pub(super) others: Vec<RoutineId>,
}

/// Something that a `when` reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Watched {
    Var(VarId),
    /// Of any entity.
    Attribute(Atom),
    Flow(RoutineId),
}

/// Values that are equal have the same key.
pub(super) fn argument_key(value: &Value) -> Option<String> {
    match value {
        Value::Str(text) => Some(fold(text).into()),
        Value::Entity(entity) => Some(fold(&entity.id).into()),
        _ => value.as_float().map(|number| (number + 0.0).to_string()),
    }
}

impl FlowIndex {
    /// The flows that may await an event.
    pub fn listeners(&self, name: &str, args: &[Value]) -> Vec<RoutineId> {
        let mut flows = self.unknown.clone();
        if let Some(listeners) = self.events.get(&*fold(name)) {
            let key = args.first().and_then(argument_key);
            flows.extend(key.and_then(|key| listeners.by_argument.get(&key)).into_iter().flatten());
            flows.extend(&listeners.others);
        }
        flows.sort_unstable();
        flows.dedup();
        flows
    }

    pub fn watchers(&self, watched: Watched) -> &[RoutineId] {
        self.watchers.get(&watched).map_or(&[], Vec::as_slice)
    }

    /// The first flow of its group, unless no other can take an event that it can.
    pub fn group(&self, flow: RoutineId) -> Option<RoutineId> {
        self.groups.get(&flow).copied()
    }
}
