//! Makes a save of a story, and takes one up.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::format::{Contents, InsideLua, Save, VERSION};
use super::places::{Finder, Outliner};
use super::values::{Fidelity, SavedValues};
use super::{flows, frames};
use crate::engine::error::quoted;
use crate::engine::reader::Reader;
use crate::engine::state::Agenda;
use crate::engine::state::{Context, Frame, StoryState, Task};
use crate::engine::{Key, Machine, Output, Recorded, Status, Unobserved};
use crate::world::{EntityId, Ticks, World};

impl Contents {
    fn of(reader: Reader) -> Self {
        let Reader { world, state, .. } = reader;
        let mut outliner = Outliner::new(world, &state.store);
        let key =
            |&index: &usize| world.routine(world.global_conditions[index].routine).key.clone();
        Self {
            clew_save: VERSION,
            seed: reader.env.settings.seed,
            values: SavedValues::of(&state.store, world),
            calls: frames::save(&state.frames, &mut outliner),
            flows: flows::save(reader, &mut outliner),
            elapsing: state.agenda.elapsing.0,
            ending: state.ending,
            forced_rolls: state.forced_rolls.iter().cloned().collect(),
            fired: state.fired.as_ref().map(|fired| fired.iter().map(key).collect()),
            has_progressed: state.has_progressed,
            parser: state.parser.clone(),
            writer: state.writer.clone(),
            lua: None,
            retry: None,
            outlines: outliner.finish(),
            has_only_floats: false,
        }
    }

    /// The state in this world but for its flows, and the finder that fitted it.
    fn state<'a>(&'a self, world: &'a World) -> (StoryState, Finder<'a>) {
        let (mut finder, fidelity) = match (self.clew_save, self.has_only_floats) {
            (1, true) => (Finder::of_version_1(world), Fidelity::NoFloats),
            (1, false) => (Finder::of_version_1(world), Fidelity::NoInitialValues),
            _ => (Finder::new(world, &self.outlines), Fidelity::Whole),
        };
        let mut store = self.values.restore(&mut finder, fidelity);
        let frames = frames::restore(&self.calls, &mut finder)
            .unwrap_or_else(|action| start_over(action, &mut finder));
        let is_entering = frames.iter().any(|frame| matches!(frame, Frame::Task(Task::Enter(..))));
        if let (None, Some(start), false) =
            (store.location(world, EntityId::PLAYER), world.hooks.start_room, is_entering)
        {
            store.set(world, Key::Location(EntityId::PLAYER), world.entity(start).this.into());
        }
        let fired = |keys: &Vec<Arc<str>>| {
            let keys: BTreeSet<_> = keys.iter().collect();
            let is_fired = |&at: &usize| {
                keys.contains(&world.routine(world.global_conditions[at].routine).key)
            };
            (0..world.global_conditions.len()).filter(is_fired).collect()
        };
        let state = StoryState {
            store,
            frames,
            ending: self.ending,
            forced_rolls: self.forced_rolls.iter().cloned().collect(),
            fired: self.fired.as_ref().map(fired),
            has_progressed: self.has_progressed,
            parser: self.parser.clone(),
            writer: self.writer.clone(),
            agenda: Agenda {
                elapsing: Ticks(self.elapsing.clamp(0, Ticks::MAX.0)),
                ..Agenda::default()
            },
            ..StoryState::default()
        };
        (state, finder)
    }
}

/// The calls of a story whose place in an action is gone.
fn start_over(action: &str, finder: &mut Finder) -> Vec<Frame> {
    let world = finder.world;
    let restart = world.hooks.start_action.filter(|_| world.hooks.start_room.is_none());
    let now = if restart.is_some() { "runs its `start_action`" } else { "waits in the room loop" };
    let action = quoted(action);
    finder.notes.push(format!("The place in {action} where the story was is gone, so it {now}."));
    let start = |routine| Frame::Task(Task::Run(routine, Vec::new(), Context::of(world.player())));
    restart.map(start).into_iter().collect()
}

impl Machine {
    pub fn save(&self) -> Save {
        let of = |state| Contents::of(Reader { state, ..self.reader() });
        Save(match (&self.lua.log, &self.state.retry) {
            (Some(log), _) => {
                let lua = InsideLua {
                    step: log.state.step.saturating_sub(1),
                    since: log.changes.iter().cloned().collect(),
                    heard: (self.status() != Status::Waiting).then(|| log.heard.clone()),
                };
                Contents { lua: Some(lua), ..of(&log.state) }
            }
            (None, Some(retry)) => Contents { retry: retry.change.clone(), ..of(&retry.state) },
            (None, None) => of(&self.state),
        })
    }

    /// Takes up a save, with its seed, ready for [`Self::run`].
    pub fn resume(&mut self, Save(save): &Save) {
        let world = self.world.clone();
        let (state, mut finder) = save.state(&world);
        self.reset_to(state);
        flows::restore(&save.flows, &mut self.executor(&mut Unobserved), &mut finder);
        let (state, mut notes) = (std::mem::take(&mut self.state), finder.notes);
        self.env.settings.seed = save.seed;
        let inside = save.lua.as_ref().filter(|_| state.top_block().is_some());
        if !inside.is_some_and(|inside| self.catch_up(state.clone(), inside)) {
            self.reset_to(state);
            if let Some(at) = inside.and(self.at()) {
                let at = self.world.sources.locate(at);
                notes.push(format!(
                    "The inputs since the `lua` block at {at} no longer replay, so it starts again."
                ));
            }
        }
        notes.extend(save.retry.as_ref().and_then(|input| self.retry(input)));
        self.outbox.pending.splice(..0, notes.into_iter().map(|note| Output::Note(note.into())));
    }

    /// Makes again the input that faulted, or tells why not.
    fn retry(&mut self, input: &Recorded) -> Option<String> {
        self.run(&mut Unobserved);
        let refusal = self.apply(input, &mut Unobserved).err();
        // Nothing from before the save can be stepped back to.
        self.state.step = 0;
        Some(format!(
            "The input that faulted, {}, no longer applies. {}",
            quoted(&input.to_string()),
            refusal?
        ))
    }

    fn catch_up(&mut self, state: StoryState, inside: &InsideLua) -> bool {
        let step = if inside.since.is_empty() { 0 } else { inside.step };
        self.reset_to(StoryState { step: step.min(self.env.settings.limits.steps), ..state });
        let mut has_caught_up = self.replay(inside.since.iter()).is_ok();
        match &inside.heard {
            Some(heard) => self.outbox.muted.clone_from(heard),
            None => {
                self.run(&mut Unobserved);
                has_caught_up &= self.is_inside_lua() && self.status() == Status::Waiting;
                // Nothing from before the save can be stepped back to.
                self.state.step = 0;
            }
        }
        // A fault in making the last change has been told already, and running on will not tell it again.
        let is_at_fault = self.status() == Status::Fault;
        let pending = &mut self.outbox.pending;
        pending.drain(..pending.len().saturating_sub(usize::from(is_at_fault)));
        has_caught_up
    }

    /// The step of the latest change from which a save made now would run again.
    pub fn step_saved_from(&self) -> u64 {
        match &self.lua.log {
            Some(log) if log.changes.is_empty() => log.state.step,
            Some(_) => 0,
            None => self.state.step,
        }
    }
}
