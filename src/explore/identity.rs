//! What a state is known by: a hash of all that is needed of it.

use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashMap};
use xxhash_rust::xxh3::Xxh3Default;

use super::need::Need;
use super::needs::slot_of;
use super::search::Plan;
use super::uses::Slot;
use crate::engine::{Key, Local, Machine, Store};
use crate::world::Value;

/// 128 bits, so that two of a billion states share one with a chance below 1 in 10^20.
pub type Fingerprint = [u64; 2];

#[derive(Default)]
pub struct Identifier {
    /// What is needed of each key, with its first value.
    keys: FxHashMap<Key, Option<(Slot, Need, Value)>>,
    /// The latest state's numbers, strings and lists, by class, to tell which keep growing.
    pub gauges: Vec<(Slot, u64)>,
    /// The latest state waits in Lua that cannot be hashed, so it is known by how it came about.
    pub is_opaque: bool,
}

impl Identifier {
    pub fn identify(&mut self, plan: &Plan<'_>, machine: &Machine) -> Fingerprint {
        let mut hasher = Xxh3Default::new();
        self.gauges.clear();
        self.hash_store(plan, machine.store(), &mut hasher);
        self.is_opaque = !machine.hash_calls(&mut hasher, |hasher, local| {
            let Local { routine, pc, id, value } = local;
            let slot = Slot::Local(routine, id.0);
            if let Some(need) =
                plan.needs.of(slot).filter(|_| plan.liveness.is_live(routine, pc, id))
            {
                hash_value(slot, need, value, hasher, &mut self.gauges);
            }
        });
        if self.is_opaque {
            let before_lua = machine.checkpoint();
            self.hash_store(plan, before_lua.store(), &mut hasher);
            before_lua.hash_position(&mut hasher);
        }
        let digest = hasher.digest128();
        [digest as u64, (digest >> 64) as u64]
    }

    fn hash_store(&mut self, plan: &Plan<'_>, store: &Store, hasher: &mut Xxh3Default) {
        for (key, value) in store.iter() {
            let known = self.keys.entry(key).or_insert_with(|| {
                let slot = slot_of(key)?;
                Some((slot, plan.needs.of(slot)?, key.initial(plan.world)))
            });
            if let Some((slot, need, first)) = known
                && need.class(value) != need.class(first)
            {
                key.hash(hasher);
                hash_value(*slot, *need, value, hasher, &mut self.gauges);
            }
        }
        // No key starts like this, so what follows cannot be taken for one.
        u64::MAX.hash(hasher);
    }
}

fn hash_value(
    slot: Slot,
    need: Need,
    value: &Value,
    hasher: &mut Xxh3Default,
    gauges: &mut Vec<(Slot, u64)>,
) {
    let class = need.class(value);
    class.hash(hasher);
    if !matches!(value, Value::Nil | Value::Bool(_) | Value::Entity(_)) {
        gauges.push((slot, FxBuildHasher.hash_one(class)));
    }
}
