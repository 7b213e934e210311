//! Matches a list of items with an edited version of it, using the best evidence first.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::item::{Item, Kind};

/// Past this many pairs, edited items are not compared with each other.
const MOST_COMPARED: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Match {
    /// In the new list.
    pub index: usize,
    /// False if it rests on position or likeness alone.
    pub is_certain: bool,
}

/// What each old item has become. No new item is matched twice.
pub fn align(old: &[Item], new: &[Item]) -> Vec<Option<Match>> {
    if old.len() == new.len() && old.iter().zip(new).all(|(a, b)| a.is_identical(b)) {
        return (0..old.len()).map(|index| Some(Match { index, is_certain: true })).collect();
    }
    let (matches, is_taken) = (vec![None; old.len()], vec![false; new.len()]);
    let mut alignment = Alignment { old, new, matches, is_taken };
    alignment.pair_unique(true, |item| item.id.as_deref());
    alignment.pair_unique(true, |item| Some((item.digest, item.body)));
    alignment.pair_unique(true, |item| Some(item.digest));
    alignment.pair_unique(true, |item| Some(item.body).filter(|&body| body != 0));
    let steps = [Alignment::pair_repeats, Alignment::pair_similar, Alignment::pair_in_order];
    for step in steps {
        alignment.gaps().iter().for_each(|gap| step(&mut alignment, gap));
    }
    alignment.pair_similar(&alignment.unmatched());
    // That two options both do nothing is the weakest evidence of all.
    alignment.pair_unique(false, |item| (item.kind == Kind::Option).then_some(item.body));
    alignment.doubt_moved_waits();
    alignment.matches
}

struct Alignment<'a> {
    old: &'a [Item],
    new: &'a [Item],
    matches: Vec<Option<Match>>,
    /// By new item.
    is_taken: Vec<bool>,
}

/// Items of each list that have no match yet, in order.
#[derive(Default)]
struct Gap {
    old: Vec<usize>,
    new: Vec<usize>,
}

impl<'a> Alignment<'a> {
    fn pair(&mut self, old: usize, index: usize, is_certain: bool) {
        if self.matches[old].is_none() && !std::mem::replace(&mut self.is_taken[index], true) {
            self.matches[old] = Some(Match { index, is_certain });
        }
    }

    fn unmatched(&self) -> Gap {
        self.unmatched_in(0..self.old.len(), 0..self.new.len())
    }

    fn unmatched_in(
        &self,
        old: impl Iterator<Item = usize>,
        new: impl Iterator<Item = usize>,
    ) -> Gap {
        Gap {
            old: old.filter(|&at| self.matches[at].is_none()).collect(),
            new: new.filter(|&at| !self.is_taken[at]).collect(),
        }
    }

    /// What is unmatched between the matches that have kept their order.
    fn gaps(&self) -> Vec<Gap> {
        let pairs: Vec<(usize, usize)> =
            (0..).zip(&self.matches).filter_map(|(old, it)| Some((old, (*it)?.index))).collect();
        let by_old: Vec<usize> = pairs.iter().map(|&(_, new)| new).collect();
        let by_new: Vec<usize> = (0..self.new.len()).filter(|&at| self.is_taken[at]).collect();
        let fixed = common(&by_old, &by_new).into_iter().map(|(at, _)| pairs[at]);
        let mut start = (0, 0);
        let gaps = fixed.chain([(self.old.len(), self.new.len())]).map(|end| {
            let (old, new) = std::mem::replace(&mut start, (end.0 + 1, end.1 + 1));
            self.unmatched_in(old..end.0, new..end.1)
        });
        gaps.filter(|gap| !gap.old.is_empty() && !gap.new.is_empty()).collect()
    }

    /// Sorts the items of a gap by their kind and a key, leaving out those that have no key.
    fn grouped<K: Hash + Eq>(
        &self,
        gap: &Gap,
        key: impl Fn(&'a Item) -> Option<K>,
    ) -> FxHashMap<(Kind, K), Gap> {
        let mut groups = FxHashMap::<_, Gap>::default();
        let key = |item: &'a Item| Some((item.kind, key(item)?));
        for (at, key) in gap.old.iter().filter_map(|&at| Some((at, key(&self.old[at])?))) {
            groups.entry(key).or_default().old.push(at);
        }
        for (at, key) in gap.new.iter().filter_map(|&at| Some((at, key(&self.new[at])?))) {
            groups.entry(key).or_default().new.push(at);
        }
        groups
    }

    /// Pairs the items that alone have their key on each side, wherever they have moved.
    fn pair_unique<K: Hash + Eq>(&mut self, is_certain: bool, key: impl Fn(&'a Item) -> Option<K>) {
        for group in self.grouped(&self.unmatched(), key).values() {
            if let ([old], [new]) = (&group.old[..], &group.new[..]) {
                self.pair(*old, *new, is_certain);
            }
        }
    }

    /// Pairs items that read the same. Which is which is certain if none has come or gone.
    fn pair_repeats(&mut self, gap: &Gap) {
        for group in self.grouped(gap, |item| Some(item.digest)).values() {
            let is_certain = group.old.len() == group.new.len();
            for (&old, &new) in group.old.iter().zip(&group.new) {
                self.pair(old, new, is_certain);
            }
        }
    }

    /// Pairs items that were edited, the most alike first.
    fn pair_similar(&mut self, gap: &Gap) {
        let mut scored = Vec::new();
        for group in self.grouped(gap, |item| (item.kind != Kind::Implied).then_some(())).values() {
            if group.old.len() * group.new.len() <= MOST_COMPARED {
                let pairs = group.old.iter().flat_map(|&a| group.new.iter().map(move |&b| (a, b)));
                let score =
                    |(a, b): (usize, usize)| Some((likeness(&self.old[a], &self.new[b])?, a, b));
                scored.extend(pairs.filter_map(score));
            }
        }
        scored.sort_by(|a, b| b.0.total_cmp(&a.0).then((a.1, a.2).cmp(&(b.1, b.2))));
        for &(_, old, new) in &scored {
            // A wait is known by its options, unless another wait has some of them too.
            let is_alone = || scored.iter().filter(|it| it.1 == old || it.2 == new).count() == 1;
            self.pair(old, new, self.old[old].kind == Kind::Wait && is_alone());
        }
    }

    /// Pairs what was rewritten in place. An option's position says nothing, as options are reordered.
    fn pair_in_order(&mut self, gap: &Gap) {
        for group in self.grouped(gap, |item| (item.kind != Kind::Option).then_some(())).values() {
            if group.old.len() == group.new.len() {
                group
                    .old
                    .iter()
                    .zip(&group.new)
                    .for_each(|(&old, &new)| self.pair(old, new, false));
            }
        }
    }

    /// A wait that seems to have left its neighbours may instead have been edited and copied.
    fn doubt_moved_waits(&mut self) {
        let added = self.unmatched().new;
        let added: Vec<_> =
            added.into_iter().filter(|&at| self.new[at].kind == Kind::Wait).collect();
        for (at, old) in self.old.iter().enumerate().filter(|(_, it)| it.id.is_none()) {
            let before = at.checked_sub(1).and_then(|at| self.matches[at]);
            let in_place =
                before.map(|it| it.index + 1).filter(|at| added.binary_search(at).is_ok());
            if let (Some(rival), Some(found)) = (in_place, &mut self.matches[at]) {
                found.is_certain &=
                    old.kind != Kind::Wait || likeness(old, &self.new[rival]).is_none();
            }
        }
    }
}

/// The positions of a longest run of elements that two lists have in the same order.
fn common(old: &[usize], new: &[usize]) -> Vec<(usize, usize)> {
    let edits = capture_diff_slices(Algorithm::Myers, old, new);
    let kept = edits.iter().map(|edit| edit.as_tag_tuple()).filter(|it| it.0 == DiffTag::Equal);
    kept.flat_map(|(_, old, new)| old.zip(new)).collect()
}

/// From 0 to 1, if the two are alike enough to be one item that was edited.
fn likeness(old: &Item, new: &Item) -> Option<f64> {
    if old.kind == Kind::Wait {
        let matches = align(&old.options, &new.options);
        let shared = matches.iter().flatten().filter(|it| it.is_certain).count();
        return (shared > 0)
            .then(|| 2.0 * shared as f64 / (matches.len() + new.options.len()) as f64);
    }
    // The options of one wait often share words: "Ask about the key", "Ask about the cook".
    let least = if old.kind == Kind::Option { 0.7 } else { 0.5 };
    Some(strsim::sorensen_dice(old.text.as_deref()?, new.text.as_deref()?))
        .filter(|&it| it >= least)
}
