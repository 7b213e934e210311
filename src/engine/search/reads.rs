//! The record of what a run has read and written.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::engine::Key;
use crate::world::{ATTR, EntityId};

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
}

impl ReadLog {
    pub(super) fn turn_on(&self) {
        self.shared.is_on.set(true);
    }

    pub fn is_on(&self) -> bool {
        self.shared.is_on.get()
    }

    pub fn push(&self, access: Access) {
        // A long loop repeats a few accesses, which would otherwise fill memory.
        const LONG: usize = 1_024;
        if self.is_on() && !self.shared.is_muted.get() {
            let mut accesses = self.shared.accesses.borrow_mut();
            if accesses.len() < LONG || !accesses[accesses.len() - LONG / 16..].contains(&access) {
                accesses.push(access);
            }
        }
    }

    pub fn note(&self, read: Read) {
        if let Read::Value(Key::Attr(owner, name)) = read
            && ATTR.is_description(name)
        {
            self.described.borrow_mut().insert(owner);
        }
        self.push(Access::Read(read));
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
