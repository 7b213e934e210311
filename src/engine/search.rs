//! What a search through a story's states needs of the machine.

use std::hash::{Hash, Hasher};

use ustr::Ustr;

use super::state::{Frame, State};
use super::{Key, Listing, Machine};
use crate::world::{ATTR, EntityId, LocalId, Pc, RoutineId, Value};

/// A read that cannot be foreseen from the blocks: Lua made it, or its name was worked out in play.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Read {
    Value(Key),
    /// Which attributes an entity has.
    Attributes(EntityId),
    /// All that is in some place.
    Contents,
    /// A roll made by Lua that is only looking, which cannot be forced.
    Dice,
}

/// A local of a running call, with where that call has got to.
pub struct Local<'a> {
    pub routine: RoutineId,
    pub pc: Pc,
    pub id: LocalId,
    pub value: &'a Value,
}

impl Machine {
    /// Changes the limit on steps, from the next change on.
    pub fn limit_steps(&mut self, steps: u64) {
        self.settings.limits.steps = steps;
    }

    /// The reads since this was last asked. Until it first is, none are kept.
    pub fn take_reads(&mut self) -> Vec<Read> {
        self.reads.get_mut().replace(Vec::new()).unwrap_or_default()
    }

    pub(super) fn note_read(&self, glance: Read) {
        if let Some(reads) = &mut *self.reads.borrow_mut()
            && !reads.contains(&glance)
        {
            reads.push(glance);
        }
    }

    pub(super) fn note_read_of_attribute(&self, owner: EntityId, name: Ustr) {
        self.note_read(match name {
            _ if name == ATTR.location => Read::Value(Key::Location(owner)),
            _ if name == ATTR.contents => Read::Contents,
            _ => Read::Value(Key::Attr(owner, name)),
        });
    }

    pub(super) fn note_read_of_location(&self, thing: &Value) {
        let named = thing.as_str().map_or(&[][..], |id| self.world.entities_named(id));
        for thing in thing.as_entity().iter().chain(named) {
            self.note_read(Read::Value(Key::Location(thing.index)));
        }
    }

    /// The commands that are on offer, and those that are blocked but may still be typed.
    pub fn commands(&self) -> Vec<Listing> {
        let candidates =
            self.is_in_room_loop().then(|| self.command_candidates(&self.spare_meter()));
        candidates.into_iter().flatten().map(|candidate| candidate.listing).collect()
    }

    /// Hashes the running calls of a story that waits, leaving the blocks' locals to the caller.
    /// It is false if a Lua call holds something that cannot be hashed.
    pub fn hash_calls<H: Hasher>(
        &self,
        hasher: &mut H,
        hash_local: impl FnMut(&mut H, Local<'_>),
    ) -> bool {
        self.state.hash_frames(hasher, hash_local);
        self.calls.iter().all(|live| {
            live.context.hash(hasher);
            live.call.fingerprint(hasher)
        })
    }
}

impl State {
    pub(super) fn hash_frames<H: Hasher>(
        &self,
        hasher: &mut H,
        mut hash_local: impl FnMut(&mut H, Local<'_>),
    ) {
        self.frames.len().hash(hasher);
        for frame in &self.frames {
            std::mem::discriminant(frame).hash(hasher);
            match frame {
                Frame::Block(frame) => {
                    let (routine, pc) = (frame.routine.id, frame.pc);
                    (routine, pc, frame.progress, frame.context).hash(hasher);
                    for (id, value) in (0..).map(LocalId).zip(&frame.locals) {
                        hash_local(hasher, Local { routine, pc, id, value });
                    }
                }
                Frame::Task(task) => task.hash(hasher),
                Frame::Lua => {}
            }
        }
    }
}
