//! The record of what a run has read.

use std::cell::RefCell;

use ustr::Ustr;

use crate::engine::Key;
use crate::engine::reader::Reader;
use crate::world::{ATTR, EntityId, Value};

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

/// Each list is kept only once it has been asked for.
#[derive(Default)]
pub(in crate::engine) struct ReadLog {
    /// Every read, in order, with repeats.
    pub all: RefCell<Option<Vec<Read>>>,
    /// Those that cannot be foreseen from the blocks: Lua made them, or play worked out the name.
    pub unforeseen: RefCell<Option<Vec<Read>>>,
    /// The entities whose descriptions have been read, which a reload needs to know. It is always kept.
    pub described: RefCell<rustc_hash::FxHashSet<EntityId>>,
}

impl ReadLog {
    pub fn prechecked<T>(&self, work: impl FnOnce() -> T) -> T {
        work()
    }

    pub fn is_on(&self) -> bool {
        self.all.borrow().is_some() || self.unforeseen.borrow().is_some()
    }

    pub fn note(&self, read: Read) {
        if let Read::Value(Key::Attr(owner, name)) = read
            && ATTR.is_description(name)
        {
            self.described.borrow_mut().insert(owner);
        }
        if let Some(reads) = &mut *self.all.borrow_mut() {
            reads.push(read);
        }
    }
}

impl Reader<'_> {
    pub fn note_read(&self, read: Read) {
        if let Some(reads) = &mut *self.env.reads.unforeseen.borrow_mut()
            && !reads.contains(&read)
        {
            reads.push(read);
        }
    }

    pub fn note_read_of_attribute(&self, owner: EntityId, name: Ustr) {
        self.note_read(match name {
            _ if name == ATTR.location => Read::Value(Key::Location(owner)),
            _ if name == ATTR.contents => Read::Contents,
            _ => Read::Value(Key::Attr(owner, name)),
        });
    }

    pub fn note_read_of_location(&self, thing: &Value) {
        let named = thing.as_str().map_or(&[][..], |id| self.world.entities_named(id));
        for thing in thing.as_entity().iter().chain(named) {
            self.note_read(Read::Value(Key::Location(thing.index)));
        }
    }
}
