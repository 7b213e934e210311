//! What a search through a story's states needs of the machine.

mod reads;

use std::hash::{Hash, Hasher};

use super::state::{Frame, StoryState};
use super::{Listing, Machine, parser};
use crate::world::{LocalId, Pc, RoutineId, Value};

pub use reads::Read;
pub(super) use reads::ReadLog;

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
        self.env.settings.limits.steps = steps;
    }

    /// The unforeseen reads since this was last asked. Until it first is, none are kept.
    pub fn take_reads(&mut self) -> Vec<Read> {
        self.env.reads.unforeseen.get_mut().replace(Vec::new()).unwrap_or_default()
    }

    /// The commands that are on offer, and those that are blocked but may still be typed.
    pub fn commands(&self) -> Vec<Listing> {
        let meter = self.reader().spare_meter();
        let candidates =
            self.is_in_room_loop().then(|| parser::candidates(self.reader().with_meter(&meter)));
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
        self.lua.all().all(|live| {
            live.context.hash(hasher);
            live.call.fingerprint(hasher)
        })
    }
}

impl StoryState {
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
