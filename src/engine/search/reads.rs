//! The record of what a run has read and written.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::engine::Key;
use crate::source::Atom;
use crate::world::{ATTR, EntityId, InkItem, VarId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Read {
    Value(Key),
    /// Which attributes an entity has.
    Attributes(EntityId),
    /// All that is in this place.
    ContentsOf(EntityId),
    /// All that is in some place.
    Contents,
    /// A roll made by Lua that is only looking, which cannot be forced.
    Dice,
    /// How many things are in this place. This and the next two need [`ReadLog::split`].
    SizeOfContents(EntityId),
    /// How many elements a variable's map or ink list has.
    Size(VarId),
    Element(VarId, Element),
}

impl Read {
    /// The one key that it reads, wholly or in part.
    pub fn key(self) -> Option<Key> {
        match self {
            Self::Value(key) => Some(key),
            Self::Size(id) | Self::Element(id, _) => Some(Key::Var(id)),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Element {
    /// Of a map.
    Entry(Atom),
    /// Of an ink list.
    Item(InkItem),
}

/// Work that fetches a whole value, but depends on only these parts of it and changes no others.
pub(in crate::engine) struct PartialUse {
    pub whole: Read,
    pub parts: Vec<Read>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read(Read),
    /// Says of a read that the blocks do not show it: Lua made it, or play worked out the name.
    Unforeseen(Read),
    Write(Key),
}

/// The accesses in order, with repeats. Copies share one record, so that an observer can add to it.
#[derive(Clone, Default)]
pub struct ReadLog {
    shared: Rc<Shared>,
    /// The entities whose descriptions have been read, which a reload needs to know. It is always kept.
    pub(in crate::engine) described: Rc<RefCell<FxHashSet<EntityId>>>,
}

#[derive(Default)]
struct Shared {
    is_on: Cell<bool>,
    is_muted: Cell<bool>,
    /// The search has made the checks before a wait one by one, and has their reads already.
    is_prechecked: Cell<bool>,
    accesses: RefCell<Vec<Access>>,
    /// Partial uses are logged as such. It is off during one.
    is_splitting: Cell<bool>,
    split_variables: RefCell<FxHashSet<VarId>>,
    /// What the partial use that is under way fetches.
    hidden: Cell<Option<Read>>,
}

impl ReadLog {
    pub(super) fn turn_on(&self) {
        self.shared.is_on.set(true);
    }

    pub fn is_on(&self) -> bool {
        self.shared.is_on.get()
    }

    /// From now on, logs only the parts that are used of these variables and of a place's contents.
    pub fn split(&self, variables: impl Iterator<Item = VarId>) {
        self.shared.is_splitting.set(true);
        self.shared.split_variables.replace(variables.collect());
    }

    pub(in crate::engine) fn is_splitting(&self) -> bool {
        self.shared.is_splitting.get() && !self.shared.is_muted.get()
    }

    pub(super) fn is_split(&self, variable: VarId) -> bool {
        self.shared.split_variables.borrow().contains(&variable)
    }

    /// Logs the parts in place of the whole. A change to them shows only in the store.
    pub(in crate::engine) fn in_part<T>(&self, partial: PartialUse, work: impl FnOnce() -> T) -> T {
        partial.parts.into_iter().for_each(|part| self.note(part));
        self.shared.is_splitting.set(false);
        self.shared.hidden.set(Some(partial.whole));
        let result = work();
        self.shared.hidden.set(None);
        self.shared.is_splitting.set(true);
        result
    }

    fn is_hidden(&self, access: Access) -> bool {
        self.shared.hidden.get().is_some_and(|hidden| match access {
            Access::Read(read) => read == hidden,
            Access::Write(key) => Read::Value(key) == hidden,
            Access::Unforeseen(_) => false,
        })
    }

    pub fn push(&self, access: Access) {
        // A long loop repeats a few accesses, which would otherwise fill memory.
        const LONG: usize = 1_024;
        if self.is_on() && !self.shared.is_muted.get() && !self.is_hidden(access) {
            let mut accesses = self.shared.accesses.borrow_mut();
            if accesses.len() < LONG || !accesses[accesses.len() - LONG / 16..].contains(&access) {
                accesses.push(access);
            }
        }
    }

    #[inline]
    pub fn note(&self, read: Read) {
        if let Read::Value(Key::Attr(owner, name)) = read
            && ATTR.is_description(name)
        {
            self.described.borrow_mut().insert(owner);
        }
        if self.is_on() {
            self.push(Access::Read(read));
        }
    }

    /// Moves what has been logged to the end of a list.
    pub fn drain_into(&self, accesses: &mut Vec<Access>) {
        accesses.append(&mut self.shared.accesses.borrow_mut());
    }

    pub fn clear(&self) {
        self.shared.accesses.borrow_mut().clear();
    }

    /// For work whose reads cannot change the course of play.
    pub fn unlogged<T>(&self, work: impl FnOnce() -> T) -> T {
        let was_muted = self.shared.is_muted.replace(true);
        let result = work();
        self.shared.is_muted.set(was_muted);
        result
    }

    /// Whether some work reads anything. It is left out of the record.
    pub fn would_read(&self, work: impl FnOnce()) -> bool {
        let before = self.shared.accesses.take();
        work();
        !self.shared.accesses.replace(before).is_empty()
    }

    /// For the checks that [`super::Check`] makes one by one.
    pub fn prechecked<T>(&self, work: impl FnOnce() -> T) -> T {
        if self.shared.is_prechecked.get() { self.unlogged(work) } else { work() }
    }

    pub(super) fn set_prechecked(&self, is_prechecked: bool) {
        self.shared.is_prechecked.set(is_prechecked);
    }
}
