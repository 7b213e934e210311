//! Saved games. Everything in one is known by name, so it opens in an edited world.

mod frames;
mod place;
mod values;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use self::frames::SavedFrame;
use self::values::SavedValues;
use super::error::quoted;
use super::state::{Frame, StoryState, Task};
use super::{Key, Machine, Output, Recorded, Refusal, RefusalCode, Status, Unobserved};
use crate::world::{Ending, EntityId, Value, World};

const VERSION: u64 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Save {
    clew_save: u64,
    seed: u64,
    values: SavedValues,
    /// Outermost first.
    calls: Vec<SavedFrame>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    ending: Option<Ending>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    forced_rolls: Vec<Value>,
    /// The global conditions that the last input fired.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    fired: Option<Vec<Arc<str>>>,
    has_progressed: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    lua: Option<InsideLua>,
}

/// The rest of the save is from before the `lua` block, and this leads from there to the present.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct InsideLua {
    /// The stops that had been passed before the block.
    step: u64,
    since: Vec<Recorded>,
    /// If the call was not waiting: digests of what it had put out since the last change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    heard: Option<Vec<u64>>,
}

impl Save {
    pub fn parse(text: &str) -> Result<Self, Refusal> {
        let json = serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|cause| {
            RefusalCode::BadFile.because(format!("This is not a save, or it is damaged: {cause}."))
        })?;
        Self::from_json(&json)
    }

    pub fn from_json(json: &serde_json::Value) -> Result<Self, Refusal> {
        match json.get("clew_save").and_then(serde_json::Value::as_u64) {
            None => RefusalCode::BadFile.refuse("This is not a Clew save: it has no `clew_save` version."),
            Some(VERSION) => Self::deserialize(json)
                .map_err(|cause| RefusalCode::BadFile.because(format!("This save is damaged: {cause}."))),
            Some(version) => RefusalCode::BadFile.refuse(format!(
                "This save is of version {version}, and this Clew reads version {VERSION}. A newer Clew may open it."
            )),
        }
    }

    pub fn to_json(&self) -> serde_json::Value {
        // Every map in a save has strings for keys, so this cannot fail.
        serde_json::to_value(self).unwrap_or_default()
    }

    /// The state in this world, and what the author should know of how it was fitted.
    fn state(&self, world: &World) -> (StoryState, Vec<String>) {
        let mut notes = Vec::new();
        let mut store = self.values.restore(world, &mut notes);
        let frames = frames::restore(&self.calls, world).unwrap_or_else(|action| {
            let restart = world.hooks.start_action.filter(|_| world.hooks.start_room.is_none());
            let now = if restart.is_some() {
                "runs its `start_action`"
            } else {
                "waits in the room loop"
            };
            notes.push(format!(
                "The place in {} where the story was is gone, so it {now}.",
                quoted(action)
            ));
            let start = |routine| {
                Frame::Task(Task::Run(
                    routine,
                    Vec::new(),
                    super::state::Context::of(world.player()),
                ))
            };
            restart.map(start).into_iter().collect()
        });
        let is_entering = frames.iter().any(|frame| matches!(frame, Frame::Task(Task::Enter(..))));
        if let (None, Some(start), false) =
            (store.location(world, EntityId::PLAYER), world.hooks.start_room, is_entering)
        {
            store.set(world, Key::Location(EntityId::PLAYER), world.entity(start).this.into());
        }
        let position = |key: &Arc<str>| {
            world.global_conditions.iter().position(|it| world.routine(it.routine).key == *key)
        };
        let state = StoryState {
            store,
            frames,
            ending: self.ending,
            forced_rolls: self.forced_rolls.iter().cloned().collect(),
            fired: self.fired.as_ref().map(|keys| {
                keys.iter()
                    .filter_map(position)
                    .collect::<std::collections::BTreeSet<_>>()
                    .into_iter()
                    .collect()
            }),
            has_progressed: self.has_progressed,
            ..StoryState::default()
        };
        (state, notes)
    }
}

impl Machine {
    pub fn save(&self) -> Save {
        let world = &*self.world;
        let state = self.lua.log.as_ref().map_or(&self.state, |log| &log.state);
        let key =
            |&index: &usize| world.routine(world.global_conditions[index].routine).key.clone();
        Save {
            clew_save: VERSION,
            seed: self.env.settings.seed,
            values: SavedValues::of(&state.store, world),
            calls: frames::save(&state.frames, world),
            ending: state.ending,
            forced_rolls: state.forced_rolls.iter().cloned().collect(),
            fired: state.fired.as_ref().map(|fired| fired.iter().map(key).collect()),
            has_progressed: state.has_progressed,
            lua: self.lua.log.as_ref().map(|log| InsideLua {
                step: log.state.step.saturating_sub(1),
                since: log.changes.iter().cloned().collect(),
                heard: (self.status() != Status::Waiting).then(|| log.heard.0.clone()),
            }),
        }
    }

    /// Takes up a save, with its seed, ready for [`Self::run`].
    pub fn resume(&mut self, save: &Save) {
        let (state, mut notes) = save.state(&self.world);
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
        self.outbox.pending.extend(notes.into_iter().map(|note| Output::Note(note.into())));
    }

    fn catch_up(&mut self, state: StoryState, inside: &InsideLua) -> bool {
        let step = if inside.since.is_empty() {
            0
        } else {
            inside.step.min(self.env.settings.limits.steps)
        };
        self.reset_to(StoryState { step, ..state });
        let mut has_caught_up = self.replay(inside.since.iter()).is_ok();
        match &inside.heard {
            Some(heard) => self.outbox.muted.0.clone_from(heard),
            None => {
                self.run(&mut Unobserved);
                has_caught_up &= self.is_inside_lua() && self.status() == Status::Waiting;
            }
        }
        self.outbox.pending.clear();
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
