//! The states that have yet to be searched, and which comes next.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};
use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::graph::NodeId;
use super::packed::Packed;
use crate::explore::analysis::Cell;
use crate::explore::identity::Fact;

/// A cell's further values are no news, so that a count cannot draw the whole search after it.
const NEW_VALUES: usize = 32;
/// A value that has taken more forms than this seems endless.
pub const ENDLESS_VALUES: usize = 2_000;
const MOST_PAIRS: usize = 4 << 20;

/// The more novel come first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Novelty {
    /// It is on a recorded route, or the first to run something or to have some value.
    New,
    /// It is the first to have some value at its position.
    NewHere,
    Stale,
}

/// Among states that are as novel, those that differ the most from the start come first.
type Rank = (Novelty, Reverse<usize>, NodeId);

#[derive(Default)]
pub struct Frontier {
    /// In the order found, until the search is guided.
    queue: VecDeque<(Rank, Packed)>,
    ranked: BTreeMap<Rank, Packed>,
    is_guided: bool,
    /// Of the states that rank first, the oldest and the newest take turns, to go both wide and deep.
    takes_newest: bool,
    pub bytes: usize,
    /// The classes that each cell has been seen in, up to a point, and whether it could have any number.
    values: FxHashMap<Cell, (FxHashSet<u64>, bool)>,
    /// Hashes of the values that each position has been seen with.
    pairs: FxHashSet<u64>,
}

impl Frontier {
    pub fn len(&self) -> usize {
        self.queue.len() + self.ranked.len()
    }

    pub fn start_guiding(&mut self) {
        self.is_guided = true;
        self.ranked.extend(self.queue.drain(..));
    }

    pub fn is_guided(&self) -> bool {
        self.is_guided
    }

    pub fn push(
        &mut self,
        id: NodeId,
        packed: Packed,
        (position, facts): (u64, &[Fact]),
        is_new: bool,
    ) {
        let mut novelty = if is_new { Novelty::New } else { Novelty::Stale };
        if self.is_new_pair((position, facts.len())) {
            novelty = novelty.min(Novelty::NewHere);
        }
        for fact in facts {
            let (classes, is_unbounded) = self.values.entry(fact.cell).or_default();
            *is_unbounded |= fact.is_unbounded;
            let is_new = classes.len() <= ENDLESS_VALUES && classes.insert(fact.class);
            if classes.len() <= NEW_VALUES && self.is_new_pair((position, fact.cell, fact.class)) {
                novelty = novelty.min(if is_new { Novelty::New } else { Novelty::NewHere });
            }
        }
        let rank = (novelty, Reverse(facts.len()), id);
        self.bytes += packed.bytes;
        match self.is_guided {
            true => _ = self.ranked.insert(rank, packed),
            false => self.queue.push_back((rank, packed)),
        }
    }

    fn is_new_pair(&mut self, pair: impl Hash) -> bool {
        self.pairs.len() < MOST_PAIRS && self.pairs.insert(FxBuildHasher.hash_one(pair))
    }

    pub fn pop(&mut self) -> Option<(NodeId, Packed)> {
        let ((.., id), packed) = self.queue.pop_front().or_else(|| self.pop_ranked())?;
        self.bytes -= packed.bytes;
        Some((id, packed))
    }

    fn pop_ranked(&mut self) -> Option<(Rank, Packed)> {
        let (&oldest, _) = self.ranked.first_key_value()?;
        let (&newest, _) = self.ranked.range(..=(oldest.0, oldest.1, NodeId::MAX)).next_back()?;
        let next = if self.takes_newest { newest } else { oldest };
        self.takes_newest = !self.takes_newest;
        self.ranked.remove_entry(&next)
    }

    /// The number, string or list that has taken the most values, if that is more than a few.
    pub fn most_varied(&self, few: usize) -> Option<Cell> {
        let varied = self.values.iter().filter(|(_, it)| it.1 && it.0.len() > few);
        varied.max_by_key(|(cell, it)| (it.0.len(), **cell)).map(|(cell, _)| *cell)
    }
}
