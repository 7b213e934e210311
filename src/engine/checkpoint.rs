//! Copies of a story's state. A live Lua call cannot be copied, so it is run again instead.

use std::hash::{Hash, Hasher};

use super::state::{Phase, StoryState};
use super::{Machine, Observer, Place, Recorded, Refusal, Store, Unobserved};
use crate::script::Flow;

/// A story at rest, or about to start. It can be restored on any machine of the same world.
#[derive(Clone, Debug)]
pub struct Checkpoint {
    state: StoryState,
    /// At a wait inside Lua: what to replay from the state.
    since: Option<imbl::Vector<Recorded>>,
}

impl Checkpoint {
    /// Roughly the bytes that it keeps alive, if it shares none.
    pub fn weight(&self) -> usize {
        self.state.weight()
    }

    /// The values that restoring starts from.
    pub fn store(&self) -> &Store {
        &self.state.store
    }

    /// The changes that restoring replays, if the story waits inside Lua.
    pub fn replayed(&self) -> impl Iterator<Item = &Recorded> {
        self.since.iter().flatten()
    }

    /// A copy with other values. Its wait is worked out afresh when it is restored and run.
    pub fn with_store(&self, store: Store) -> Self {
        let state = StoryState { store, phase: Phase::Running, ..self.state.clone() };
        Self { state, since: self.since.clone() }
    }

    /// Hashes everything but the store.
    pub fn hash_position(&self, hasher: &mut impl Hasher) {
        self.state.hash_frames(hasher, |hasher, local| local.value.hash(hasher));
        (&self.state.forced_rolls, &self.state.fired).hash(hasher);
        self.replayed().for_each(|recorded| recorded.change.hash(hasher));
    }
}

/// Pauses before one step.
struct Until(Option<u64>);

impl Observer for Until {
    fn stop(&mut self, _: Place, step: u64) -> Flow {
        if self.0 == Some(step) { Flow::Pause } else { Flow::Run }
    }
}

impl Machine {
    /// Whether a checkpoint made now would have to be replayed.
    pub fn is_inside_lua(&self) -> bool {
        self.lua.log.is_some()
    }

    pub fn checkpoint(&self) -> Checkpoint {
        match &self.lua.log {
            Some(log) => Checkpoint { state: log.state.clone(), since: Some(log.changes.clone()) },
            None => Checkpoint { state: self.state.clone(), since: None },
        }
    }

    pub fn restore(&mut self, checkpoint: &Checkpoint) {
        self.reset_to(checkpoint.state.clone());
        if let Some(changes) = &checkpoint.since {
            // The same changes on the same world cannot be refused.
            let _ = self.replay(changes.iter());
            self.run(&mut Unobserved);
            self.outbox.pending.clear();
        }
    }

    pub(super) fn reset_to(&mut self, state: StoryState) {
        (self.lua, self.pending) = Default::default();
        self.state = state;
        self.meter = self.reader().spare_meter();
        self.outbox.pending.clear();
        self.outbox.muted.0.clear();
    }

    /// Runs up to each change and applies it. The last is left to run.
    pub(super) fn replay<'a>(
        &mut self,
        changes: impl Iterator<Item = &'a Recorded>,
    ) -> Result<(), Refusal> {
        for recorded in changes {
            self.run(&mut Until(recorded.paused.map(|pause| pause.step)));
            self.apply(recorded, &mut Unobserved)?;
        }
        Ok(())
    }
}
