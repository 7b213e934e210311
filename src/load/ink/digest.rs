//! Hashes that are compared only within one process.

use std::hash::{BuildHasher, Hash, RandomState};
use std::sync::LazyLock;

pub fn hash(value: impl Hash) -> u64 {
    static STATE: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    STATE.hash_one(value)
}

/// For a tree that does not follow from its text alone, so that its code is never kept.
pub fn unique_digest() -> u64 {
    RandomState::new().hash_one(0)
}
