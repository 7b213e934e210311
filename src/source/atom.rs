//! Interned names. Libraries for this either reserve megabytes at the first name, or hash by
//! address, which would make the order of a map differ from run to run.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{PoisonError, RwLock};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Digest;

/// A string that is kept once, for as long as the process runs. It is as cheap to copy, compare and
/// hash as a number, and it sorts as its text does.
#[derive(Clone, Copy)]
pub struct Atom(&'static Entry);

pub type AtomMap<T> = FxHashMap<Atom, T>;
pub type AtomSet = FxHashSet<Atom>;

struct Entry {
    /// The first bytes, which mostly decide the order.
    start: u64,
    digest: u64,
    text: Box<str>,
}

/// Every atom, with linear probing. A `HashSet` keeps no pointer to the start of its memory, so a
/// game's leak checker would report all atoms as lost.
struct Table {
    /// At most half are filled. Their number is a power of two.
    slots: Vec<Option<Atom>>,
    filled: usize,
}

static ATOMS: RwLock<Table> = RwLock::new(Table { slots: Vec::new(), filled: 0 });

impl Table {
    /// The slot that has this text, or else the one that would take it.
    fn position(&self, text: &str) -> Option<usize> {
        let (first, count) = (FxBuildHasher.hash_one(text) as usize, self.slots.len());
        let mut positions = (0..count).map(|step| first.wrapping_add(step) & (count - 1));
        positions.find(|&at| self.slots[at].is_none_or(|atom| atom.as_str() == text))
    }

    fn get(&self, text: &str) -> Option<Atom> {
        self.slots[self.position(text)?]
    }

    fn insert(&mut self, atom: Atom) {
        if self.filled * 2 >= self.slots.len() {
            let larger = Self { slots: vec![None; (self.slots.len() * 2).max(256)], filled: 0 };
            let old = std::mem::replace(self, larger);
            old.slots.into_iter().flatten().for_each(|atom| self.insert(atom));
        }
        if let Some(at) = self.position(&atom) {
            self.slots[at] = Some(atom);
            self.filled += 1;
        }
    }
}

impl Atom {
    /// Makes no new one, so text from a player cannot fill memory.
    pub fn from_existing(text: &str) -> Option<Self> {
        ATOMS.read().unwrap_or_else(PoisonError::into_inner).get(text)
    }

    pub fn as_str(&self) -> &'static str {
        &self.0.text
    }

    /// Its first bytes. Where those of two atoms differ, they give their order.
    pub fn prefix(self) -> u64 {
        self.0.start
    }

    pub fn digest(self) -> u64 {
        self.0.digest
    }

    fn add(text: &str) -> Self {
        let mut atoms = ATOMS.write().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = atoms.get(text) {
            return known;
        }
        let start =
            u64::from_be_bytes(std::array::from_fn(|at| *text.as_bytes().get(at).unwrap_or(&0)));
        let atom =
            Self(Box::leak(Entry { start, digest: Digest::of(text), text: text.into() }.into()));
        atoms.insert(atom);
        atom
    }
}

impl From<&str> for Atom {
    fn from(text: &str) -> Self {
        Self::from_existing(text).unwrap_or_else(|| Self::add(text))
    }
}

impl From<String> for Atom {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl Default for Atom {
    fn default() -> Self {
        "".into()
    }
}

impl std::ops::Deref for Atom {
    type Target = str;

    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl PartialEq for Atom {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Atom {}

impl PartialEq<&str> for Atom {
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == *other
    }
}

impl Ord for Atom {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        if self == other {
            return Ordering::Equal;
        }
        self.0.start.cmp(&other.0.start).then_with(|| self.as_str().cmp(other.as_str()))
    }
}

impl PartialOrd for Atom {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Atom {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.0.digest);
    }
}

impl fmt::Display for Atom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self.as_str(), f)
    }
}

impl fmt::Debug for Atom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), f)
    }
}

impl Serialize for Atom {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self)
    }
}

impl<'de> Deserialize<'de> for Atom {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(Self::from)
    }
}

#[cfg(test)]
mod tests {
    use super::Atom;

    #[test]
    fn a_text_has_one_atom_however_many_there_are() {
        let make = || (0..2_000).map(|n| Atom::from(format!("atom {n}"))).collect::<Vec<_>>();
        assert_eq!(make(), make());
        assert_eq!(Atom::from_existing("atom 2000"), None);
    }

    #[test]
    fn atoms_are_equal_and_ordered_as_their_texts_are() {
        let texts = ["", "\0", "a", "a\0", "ab", "garden.p", "garden.pot", "garden.pots", "é"];
        for (a, b) in texts.iter().flat_map(|a| texts.iter().map(move |b| (*a, *b))) {
            let (one, other) = (Atom::from(a), Atom::from(b));
            assert_eq!((one == other, one.cmp(&other)), (a == b, a.cmp(b)), "{a:?} and {b:?}");
        }
    }
}
