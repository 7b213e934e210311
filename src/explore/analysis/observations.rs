//! What play has shown that the code does not.

use std::collections::BTreeSet;

use super::cell::Cell;
use crate::engine::{Key, Read};

#[derive(Clone, Default)]
pub struct Observations {
    /// Reads by Lua, by the engine itself, or of a name that was worked out in play.
    pub unforeseen: BTreeSet<Read>,
    pub written: BTreeSet<Key>,
    /// What was read where it seemed to be dead.
    pub live: BTreeSet<Cell>,
}

impl Observations {
    pub fn add(&mut self, other: &Self) {
        self.unforeseen.extend(&other.unforeseen);
        self.written.extend(&other.written);
        self.live.extend(&other.live);
    }

    pub fn len(&self) -> usize {
        self.unforeseen.len() + self.written.len() + self.live.len()
    }

    /// Whether a key has been read in a way that the code does not show.
    pub fn is_unforeseen(&self, key: Key) -> bool {
        let whole = match key {
            Key::Attr(owner, _) => Some(Read::Attributes(owner)),
            Key::Location(_) => Some(Read::Contents),
            _ => None,
        };
        whole.into_iter().chain([Read::Value(key)]).any(|read| self.unforeseen.contains(&read))
    }

    /// The keys that must be compared exactly, because of such a read.
    pub fn exact_keys(&self) -> impl Iterator<Item = Key> {
        let named = self.unforeseen.iter().filter_map(|read| match read {
            Read::Value(key) => Some(*key),
            _ => None,
        });
        named.chain(self.written.iter().copied().filter(|&key| self.is_unforeseen(key)))
    }
}
