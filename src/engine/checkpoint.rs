//! Copies of a story's state. A checkpoint runs a live Lua call again, and an image holds its memory.

use std::hash::{Hash, Hasher};

use super::flows::{FlowName, Instances};
use super::lua::{CallSnapshot, LiveCall, LuaCalls};
use super::meter::Meter;
use super::state::{BlockFrame, Frame, Offer, OfferKind, Phase, StoryState, Task, Waiting};
use super::{Heard, Key, Machine, Observer, Place, Recorded, Refusal, Store, Unobserved};
use crate::script::Flow;
use crate::world::{EntityId, Renumbering, Routine, RoutineId, World};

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

    /// Roughly the bytes that it keeps alive, apart from its store's.
    pub fn own_weight(&self) -> usize {
        size_of::<Self>() + self.weight() - self.store().weight()
    }

    /// Whether a call or a flow is in the middle of one of these routines, which are in order.
    pub fn is_inside_any(&self, routines: &[RoutineId]) -> bool {
        let is_listed = |frame: &BlockFrame| routines.binary_search(&frame.routine.id).is_ok();
        let is_inside = |frame: &BlockFrame| is_listed(frame) || frame.set_aside().any(is_listed);
        let stored = self.store().iter().filter(|(key, _)| matches!(key, Key::Flow(_)));
        let mut flows = stored.flat_map(|(_, value)| Instances::from_value(value).0);
        self.state.blocks().any(is_inside)
            || self.store().has_flows()
                && flows.any(|flow| flow.frames.iter().filter_map(Frame::as_block).any(is_inside))
    }

    /// A copy for a world with the same declarations, and the same code in the routines that it is inside.
    pub fn in_world(&self, world: &World) -> Self {
        let mut copy = self.clone();
        let rebind =
            |frame: &mut BlockFrame| frame.routine = world.routine(frame.routine.id).clone();
        for frame in copy.state.blocks_mut().filter(|frame| frame.is_shown()) {
            rebind(frame);
            frame.set_aside_mut().for_each(rebind);
        }
        copy
    }

    /// Whether any flow has been started, by the world or from the debugger.
    pub fn has_flows(&self) -> bool {
        self.store().has_flows() || !self.state.agenda.unlisted.is_empty()
    }

    /// Gives its calls their ids in an edited world. It must have no flows.
    pub fn renumber(&mut self, renumbering: &Renumbering) {
        let renumber = |frame: &mut BlockFrame| {
            let Routine { id, span, .. } = *frame.routine;
            frame.routine = frame.routine.moved(renumbering.of(id), span).into();
        };
        for frame in &mut self.state.frames {
            match frame {
                Frame::Block(frame) => {
                    renumber(frame);
                    frame.set_aside_mut().for_each(renumber);
                }
                Frame::Task(Task::Run(id, ..)) => *id = renumbering.of(*id),
                Frame::Task(_) | Frame::Lua => {}
            }
        }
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

/// Whether two stories are over in the same way, or wait outside Lua with the same on offer.
fn is_same_rest(a: &Phase, b: &Phase) -> bool {
    let is_same = |(a, b): (&Offer, &Offer)| {
        (a.option, &a.item) == (b.option, &b.item)
            && match (&a.kind, &b.kind) {
                (OfferKind::Event(a), OfferKind::Event(b)) => a == b,
                _ => a.label() == b.label(),
            }
    };
    match (a, b) {
        (Phase::Over(a), Phase::Over(b)) => a == b,
        (Phase::Waiting(Waiting::Room), Phase::Waiting(Waiting::Room)) => true,
        (Phase::Waiting(Waiting::Prompt(a)), Phase::Waiting(Waiting::Prompt(b))) => a == b,
        (Phase::Waiting(Waiting::Options(a)), Phase::Waiting(Waiting::Options(b))) => {
            a.len() == b.len() && a.iter().zip(b).all(is_same)
        }
        _ => false,
    }
}

/// A story at any stop or wait, with its Lua calls. Only the machine that made it can restore it.
pub struct MachineImage {
    state: StoryState,
    seed: u64,
    meter: Meter,
    muted: Heard,
    live: Vec<CallSnapshot>,
    parked: Vec<(FlowName, Vec<CallSnapshot>)>,
    /// All but the calls themselves.
    lua: LuaCalls,
}

impl MachineImage {
    /// Roughly the bytes of its Lua calls and of its values.
    pub fn bytes(&self) -> usize {
        let calls = self.live.iter().chain(self.parked.iter().flat_map(|(_, calls)| calls));
        calls.map(CallSnapshot::bytes).sum::<usize>() + self.state.weight()
    }
}

impl Machine {
    /// `None` if a Lua call cannot be copied. The output must have been taken.
    pub fn image(&mut self) -> Option<MachineImage> {
        let copy = |calls: &mut Vec<LiveCall>| {
            calls.iter_mut().map(LiveCall::snapshot).collect::<Option<Vec<_>>>()
        };
        let LuaCalls { live, parked, log, last } = &mut self.lua;
        Some(MachineImage {
            live: copy(live)?,
            parked: parked
                .iter_mut()
                .map(|(name, calls)| Some((name.clone(), copy(calls)?)))
                .collect::<Option<_>>()?,
            lua: LuaCalls { log: log.clone(), last: last.clone(), ..LuaCalls::default() },
            state: self.state.clone(),
            seed: self.env.settings.seed,
            meter: self.meter.clone(),
            muted: self.outbox.muted.clone(),
        })
    }

    /// Tells whether it could. If not, the machine must be restored in some other way.
    pub fn restore_image(&mut self, image: &MachineImage) -> bool {
        // The live calls hold the memory that their copies go back into.
        self.reset_to(image.state.clone());
        let restore = |calls: &Vec<CallSnapshot>| {
            calls.iter().map(CallSnapshot::restore).collect::<Option<Vec<_>>>()
        };
        let parked = image.parked.iter().map(|(name, calls)| Some((name.clone(), restore(calls)?)));
        let (Some(live), Some(parked)) = (restore(&image.live), parked.collect()) else {
            return false;
        };
        self.lua =
            LuaCalls { live, parked, log: image.lua.log.clone(), last: image.lua.last.clone() };
        (self.meter, self.outbox.muted) = (image.meter.clone(), image.muted.clone());
        self.env.settings.seed = image.seed;
        true
    }

    /// The entities whose descriptions have been read since this was last asked.
    pub fn take_described(&self) -> impl Iterator<Item = EntityId> + use<> {
        self.env.reads.described.take().into_iter()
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

    /// Whether the story would go on from here just as from a checkpoint, made at rest outside Lua.
    pub fn is_at(&self, checkpoint: &Checkpoint) -> bool {
        let (now, then) = (&self.state, &checkpoint.state);
        // The other parts tell only of the latest change, and the next one resets them.
        fn lasting(it: &StoryState) -> impl PartialEq {
            let rest = (&it.forced_rolls, &it.fired, &it.parser, &it.writer, &it.agenda);
            (&it.frames, it.ending, it.has_progressed, rest)
        }
        !self.is_inside_lua()
            && lasting(now) == lasting(then)
            && is_same_rest(&now.phase, &then.phase)
            && now.store.differences(&then.store).next().is_none()
    }

    /// Makes one change of the last two in the record of a live Lua call, as [`Recorded::absorb`] does.
    pub fn merge_last_changes(&mut self) {
        if let Some(changes) =
            self.lua.log.as_mut().map(|log| &mut log.changes).filter(|it| it.len() > 1)
            && let Some(last) = changes.pop_back()
            && !changes.back_mut().is_some_and(|earlier| earlier.absorb(&last))
        {
            changes.push_back(last);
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
