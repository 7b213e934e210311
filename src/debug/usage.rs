//! What a stretch of history has used of its world, which tells whether an edit can affect it.

use super::edit::{Edit, MOST_GROWTH, is_description};
use crate::engine::{Key, Machine, Observer, Place};
use crate::script::{Dice, Flow};
use crate::world::{Address, EntityId, Renumbering, RoutineId, Value, WaitOption};

/// It can be asked about an edit once it has been finished.
#[derive(Clone, Debug, Default)]
pub(super) struct Usage {
    /// Those that it ran.
    routines: Seen<RoutineId>,
    /// The lines whose words it made part of another text.
    joined: Seen<Address>,
    /// The entities whose descriptions it read or wrote.
    described: Seen<EntityId>,
    /// It ran Lua or a typed block, which look names up as they run.
    pub has_lookups: bool,
    /// Longer lines could take one of its inputs past the limit on output.
    says_much: bool,
    /// It also depends on how the code is written, as a save and a change made while paused do.
    pub reads_source: bool,
}

impl Usage {
    /// The latest change has run as far as it will.
    pub fn note_output(&mut self, machine: &Machine) {
        self.says_much |= machine.bytes_said() > machine.settings().limits.output / MOST_GROWTH;
    }

    pub fn finish(&mut self, machine: &Machine, has_lua: bool) {
        let described = Seen(machine.take_described().collect());
        self.merge(Self { has_lookups: has_lua, described, ..Self::default() });
    }

    pub fn merge(&mut self, other: Self) {
        self.routines.merge(other.routines);
        self.joined.merge(other.joined);
        self.described.merge(other.described);
        self.has_lookups |= other.has_lookups;
        self.says_much |= other.says_much;
        self.reads_source |= other.reads_source;
    }

    pub fn renumber(&mut self, renumbering: &Renumbering) {
        self.routines.0.iter_mut().for_each(|id| *id = renumbering.of(*id));
        self.joined.0.iter_mut().for_each(|line| line.routine = renumbering.of(line.routine));
        self.merge(Self::default());
    }

    /// Whether it must be replayed.
    pub fn is_affected_by(&self, edit: &Edit) -> bool {
        let is_reworded = |line: &Address| edit.words_at(*line).is_some();
        self.reads_source
            || self.has_lookups && edit.affects_lookups
            || self.routines.has_any(&edit.routines)
            || self.described.has_any(&edit.described)
            || self.is_reworded_by(edit)
                && (self.says_much || self.joined.0.iter().any(is_reworded))
    }

    pub fn is_reworded_by(&self, edit: &Edit) -> bool {
        self.routines.has_any(&edit.reworded)
    }
}

/// A set that is quick to add to. It may have repeats, and no order, until it is merged.
#[derive(Clone, Debug)]
struct Seen<T>(Vec<T>);

impl<T> Default for Seen<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Ord> Seen<T> {
    #[inline]
    fn add(&mut self, item: T) {
        const MOST_UNSORTED: usize = 256;
        if self.0.last() != Some(&item) {
            if self.0.len() >= MOST_UNSORTED.max(self.0.capacity()) {
                self.merge(Self::default());
                self.0.reserve(self.0.len());
            }
            self.0.push(item);
        }
    }

    fn merge(&mut self, other: Self) {
        self.0.extend(other.0);
        self.0.sort_unstable();
        self.0.dedup();
    }

    /// The list is sorted.
    fn has_any(&self, list: &[T]) -> bool {
        let (few, many) =
            if self.0.len() < list.len() { (&*self.0, list) } else { (list, &*self.0) };
        few.iter().any(|item| many.binary_search(item).is_ok())
    }
}

/// Notes the routines that run, for an observer that has other concerns.
pub(super) struct Tracked<'a, O: ?Sized>(pub &'a mut Usage, pub &'a mut O);

impl<O: Observer + ?Sized> Observer for Tracked<'_, O> {
    fn entered(&mut self, routine: RoutineId) {
        self.0.routines.add(routine);
    }

    fn joined(&mut self, words: Address) {
        self.0.joined.add(words);
    }

    #[inline]
    fn stop(&mut self, place: Place, step: u64) -> Flow {
        self.1.stop(place, step)
    }

    fn wrote(&mut self, place: Place, key: Key, old: &Value, new: &Value) {
        if let Key::Attr(owner, name) = key
            && is_description(name)
        {
            self.0.described.add(owner);
        }
        self.1.wrote(place, key, old, new);
    }

    fn needs_old_values(&self) -> bool {
        self.1.needs_old_values()
    }

    fn took(&mut self, option: &WaitOption) {
        self.1.took(option);
    }

    fn rolled(&mut self, dice: Dice, value: &Value) {
        self.1.rolled(dice, value);
    }
}
