//! A state that waits its turn to be searched. It shares all that it can with the one before it.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3Default;

use crate::engine::{Checkpoint, Key, Store};
use crate::world::{Value, World};

#[derive(Clone)]
pub struct Packed {
    /// Without its values.
    position: Arc<Checkpoint>,
    /// In key order.
    values: Box<[Arc<(Key, Value)>]>,
    /// Roughly what it takes beyond what it shares.
    pub bytes: usize,
}

impl Packed {
    pub fn unpack(&self, world: &World) -> Checkpoint {
        let mut store = Store::default();
        for (key, value) in self.values.iter().map(|entry| &**entry) {
            store.set(world, *key, value.clone());
        }
        self.position.with_store(store)
    }
}

/// Remembers recent positions, since most states wait at one of a few.
#[derive(Default)]
pub struct Packer {
    positions: FxHashMap<u128, Arc<Checkpoint>>,
}

impl Packer {
    pub fn pack(&mut self, checkpoint: &Checkpoint, before: Option<&Packed>) -> Packed {
        const OVERHEAD: usize = 256;
        let (old, mut bytes) = (before.map_or(&[][..], |it| &it.values), OVERHEAD);
        let share = |(key, value): (Key, &Value)| {
            bytes += size_of::<usize>();
            match old.binary_search_by_key(&key, |entry| entry.0) {
                Ok(at) if old[at].1 == *value => old[at].clone(),
                _ => {
                    bytes += size_of::<(Key, Value)>() + value.weight();
                    Arc::new((key, value.clone()))
                }
            }
        };
        let values = checkpoint.store().iter().map(share).collect();
        let position = self.position(checkpoint);
        Packed { bytes: bytes + position.weight(), position, values }
    }

    fn position(&mut self, checkpoint: &Checkpoint) -> Arc<Checkpoint> {
        const MOST_KEPT: usize = 4096;
        if self.positions.len() == MOST_KEPT {
            self.positions.clear();
        }
        let mut hasher = Xxh3Default::new();
        checkpoint.hash_position(&mut hasher);
        let empty = || Arc::new(checkpoint.with_store(Store::default()));
        self.positions.entry(hasher.digest128()).or_insert_with(empty).clone()
    }
}
