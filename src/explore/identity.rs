//! What a state is known by, and the check that nothing else decided a run.

use std::hash::{BuildHasher, Hash, Hasher};

use fixedbitset::FixedBitSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use xxhash_rust::xxh3::Xxh3Default;

use super::analysis::{Cell, Observations, Precision};
use super::plan::{Plan, Tracking};
use crate::engine::{Access, Key, Local, Machine, Read, Store};
use crate::world::Value;

/// 128 bits, so that two of a billion states share one with a chance below 1 in 10^20.
pub type Fingerprint = [u64; 2];

pub fn fingerprint(hasher: &Xxh3Default) -> Fingerprint {
    let digest = hasher.digest128();
    [digest as u64, (digest >> 64) as u64]
}

/// One value of a state, by its class.
#[derive(Clone, Copy)]
pub struct Fact {
    pub cell: Cell,
    pub class: u64,
    /// It is a number, a string or a list, and so could take new values for ever.
    pub is_unbounded: bool,
}

pub struct Identity {
    pub fingerprint: Fingerprint,
    /// The running calls and the room.
    pub position: u64,
    pub live: FixedBitSet,
    /// It waits in Lua that cannot be hashed, so it is known by how it came about.
    pub is_opaque: bool,
}

struct KeyInfo {
    /// With the class of its first value.
    tracking: Option<(Tracking, u64)>,
    /// Its first read has yet to be reported as unforeseen.
    is_suspect: bool,
    was_written: bool,
}

#[derive(Default)]
pub struct Identifier {
    keys: FxHashMap<Key, KeyInfo>,
    locals: FxHashMap<Cell, Option<Precision>>,
    /// Those of the latest state that differ from the story's first values.
    pub facts: Vec<Fact>,
    pub observations: Observations,
}

impl Identifier {
    pub fn identify(&mut self, plan: &Plan<'_>, machine: &Machine) -> Identity {
        let (mut hasher, live) = (Xxh3Default::new(), plan.liveness.at(machine));
        self.facts.clear();
        let is_opaque = !self.hash_calls(plan, machine, &mut hasher);
        let position = hasher.finish();
        self.hash_store(plan, machine.store(), Some(&live), &mut hasher);
        if is_opaque {
            let before_lua = machine.checkpoint();
            self.hash_store(plan, before_lua.store(), None, &mut hasher);
            before_lua.hash_position(&mut hasher);
        }
        Identity { fingerprint: fingerprint(&hasher), position, live, is_opaque }
    }

    /// It is false if a Lua call holds something that cannot be hashed.
    pub fn hash_calls(
        &mut self,
        plan: &Plan<'_>,
        machine: &Machine,
        hasher: &mut Xxh3Default,
    ) -> bool {
        machine.store().location(plan.world, crate::world::EntityId::PLAYER).hash(hasher);
        machine.hash_calls(hasher, |hasher, local| self.hash_local(plan, local, hasher))
    }

    fn hash_local(&mut self, plan: &Plan<'_>, local: Local<'_>, hasher: &mut Xxh3Default) {
        let cell = Cell::Local(local.routine, local.id.0);
        if plan.liveness.is_local_live(local.routine, local.pc, local.id)
            && let Some(precision) =
                self.locals.entry(cell).or_insert_with(|| plan.relevance.of(cell))
        {
            let class = precision.class(local.value);
            class.hash(hasher);
            self.facts.push(fact(cell, FxBuildHasher.hash_one(class), local.value));
        }
    }

    /// Hashes the class of a value, which may be that of a key.
    pub fn hash_value(
        &mut self,
        plan: &Plan<'_>,
        (key, precision): (Option<Key>, &Precision),
        value: &Value,
        hasher: &mut Xxh3Default,
    ) {
        match key {
            Some(Key::Flow(_)) => {
                Machine::hash_flows(value, hasher, |hasher, it| self.hash_local(plan, it, hasher))
            }
            _ => precision.class(value).hash(hasher),
        }
    }

    fn hash_store(
        &mut self,
        plan: &Plan<'_>,
        store: &Store,
        live: Option<&FixedBitSet>,
        hasher: &mut Xxh3Default,
    ) {
        for (key, value) in store.iter() {
            let Some((tracking, first)) = &self.info(plan, key).tracking else { continue };
            if live.is_some_and(|live| !tracking.is_live(live)) {
                continue;
            }
            let (cell, class) = (tracking.cell, tracking.precision.class(value));
            let digest = FxBuildHasher.hash_one(&class);
            if digest == *first && class == tracking.precision.class(&key.initial(plan.world)) {
                continue;
            }
            key.hash(hasher);
            match key {
                Key::Flow(_) => {
                    self.hash_value(plan, (Some(key), &Precision::EXACT), value, hasher)
                }
                _ => class.hash(hasher),
            }
            self.facts.push(fact(cell, digest, value));
        }
        // No key starts like this, so what follows cannot be taken for one.
        u64::MAX.hash(hasher);
    }

    fn info(&mut self, plan: &Plan<'_>, key: Key) -> &mut KeyInfo {
        self.keys.entry(key).or_insert_with(|| KeyInfo {
            tracking: plan.tracking(key).map(|tracking| {
                let first =
                    FxBuildHasher.hash_one(tracking.precision.class(&key.initial(plan.world)));
                (tracking, first)
            }),
            is_suspect: plan.may_be_read_natively(key),
            was_written: false,
        })
    }

    /// Notes what the plan did not foresee of a run that started with these values live. It tells
    /// whether Lua rolled where no roll can be forced.
    pub fn audit(&mut self, plan: &Plan<'_>, accesses: &[Access], live: &FixedBitSet) -> bool {
        let is_set_before =
            |key, at| !matches!(key, Key::Count(_)) && accesses[..at].contains(&Access::Write(key));
        for (at, access) in accesses.iter().enumerate() {
            match *access {
                Access::Read(read)
                    if let Some(key) = read.key().filter(|_| !plan.is_visit(accesses, at)) =>
                {
                    let info = self.info(plan, key);
                    let tracking = info.tracking.as_ref().filter(|(it, _)| !it.is_live(live));
                    let dead = tracking.and_then(|(it, _)| it.bits);
                    if std::mem::take(&mut info.is_suspect) {
                        self.observations.unforeseen.insert(Read::Value(key));
                    }
                    if let Some([bit, _]) = dead.filter(|_| !is_set_before(key, at)) {
                        self.observations.live.insert(plan.liveness.cell(bit));
                    }
                }
                Access::Read(_) => {}
                Access::Unforeseen(read) => _ = self.observations.unforeseen.insert(read),
                Access::Write(key) => {
                    if !std::mem::replace(&mut self.info(plan, key).was_written, true) {
                        self.observations.written.insert(key);
                    }
                }
            }
        }
        accesses
            .iter()
            .any(|it| matches!(it, Access::Read(Read::Dice) | Access::Unforeseen(Read::Dice)))
    }

    /// Notes what has come alive in a run without being written.
    pub fn audit_arrival(
        &mut self,
        plan: &Plan<'_>,
        accesses: &[Access],
        [before, after]: [&FixedBitSet; 2],
    ) {
        for cell in after.difference(before).map(|bit| plan.liveness.cell(bit)) {
            let key = match cell {
                Cell::Var(id) => Some(Key::Var(id)),
                Cell::LastChoiceIndex => Some(Key::LastChoiceIndex),
                _ => None,
            };
            if key.is_none_or(|key| !accesses.contains(&Access::Write(key))) {
                self.observations.live.insert(cell);
            }
        }
    }
}

fn fact(cell: Cell, class: u64, value: &Value) -> Fact {
    let is_unbounded = !matches!(value, Value::Nil | Value::Bool(_) | Value::Entity(_));
    Fact { cell, class, is_unbounded }
}
