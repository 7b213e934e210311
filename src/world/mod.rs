//! The compiled, immutable model of a story, and its values.

mod address;
mod code;
mod command;
mod effects;
mod entity;
mod event;
mod expr;
mod flow_analysis;
mod flows;
mod ink;
mod messages;
mod opaque;
mod operator;
mod patch;
mod renumbering;
mod routine;
mod spelling;
mod standard;
mod time;
mod translation;
mod update;
mod value;
mod visit;
mod wait;
mod wording;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::source::{Atom, Sources, Span, fold};

pub use address::*;
pub use code::*;
pub use command::*;
pub use effects::*;
pub use entity::*;
pub use event::*;
pub use expr::*;
pub use flows::*;
pub use ink::*;
pub use messages::*;
pub use opaque::*;
pub use operator::*;
pub use renumbering::*;
pub use routine::*;
pub use spelling::*;
pub use standard::*;
pub use time::*;
pub use translation::*;
pub use update::*;
pub use value::*;
pub use visit::*;
pub use wait::*;
pub use wording::*;

#[derive(Debug, Default)]
pub struct World {
    pub sources: Sources,
    /// The player comes first.
    pub entities: Vec<Entity>,
    pub variables: Vec<Variable>,
    /// The actions come first.
    pub routines: Vec<Arc<Routine>>,
    /// The commands that no entity owns.
    pub commands: Vec<Command>,
    pub events: Vec<Event>,
    pub global_conditions: Vec<GlobalCondition>,
    pub ink: InkStory,
    pub leads: Vec<Lead>,
    pub hooks: Hooks,
    /// A world that was patched from another shares them.
    pub names: Arc<Names>,
    pub flow_index: std::sync::OnceLock<FlowIndex>,
    pub standard: Option<Library>,
    pub messages: Messages,
    pub translation: Translation,
    /// Those that the world declares.
    pub speakers: Vec<Arc<str>>,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Atom,
    pub initial: Value,
    pub span: Span,
}

#[derive(Clone, Debug, Hash)]
pub struct GlobalCondition {
    pub condition: Condition,
    /// Calls the condition's actions in order.
    pub routine: RoutineId,
    /// The mark that it leaves, if it fires only once.
    pub once: Option<Atom>,
}

/// What the engine does of its own accord.
#[derive(Clone, Debug, Default, Hash)]
pub struct Hooks {
    pub intro: Option<(Expr, Span)>,
    pub start_room: Option<EntityId>,
    pub start_action: Option<RoutineId>,
    pub each_turn: Option<RoutineId>,
    /// Runs after the player moves or gains an item, so that quests can advance.
    pub on_progress: Option<RoutineId>,
}

/// Finds things by name. Keys are folded, except those of variables.
#[derive(Clone, Debug, Default)]
pub struct Names {
    pub entities: FxHashMap<Box<str>, Vec<EntityRef>>,
    pub variables: FxHashMap<Box<str>, VarId>,
    /// The routines that can be called.
    pub actions: FxHashMap<Box<str>, RoutineId>,
    pub events: FxHashMap<Box<str>, EventId>,
}

impl World {
    /// Hashes all that is compiled, apart from the routines and the variables.
    pub fn hash_declarations(&self, hasher: &mut impl Hasher) {
        let Self {
            sources: _,
            routines: _,
            names: _,
            flow_index: _,
            variables: _,
            entities,
            commands,
            events,
            global_conditions,
            leads,
            hooks,
            standard,
            messages,
            translation,
            speakers,
            ink,
        } = self;
        (entities, commands, events, global_conditions, leads, hooks).hash(hasher);
        (standard, messages, translation, speakers, ink).hash(hasher);
    }

    pub fn names_mut(&mut self) -> &mut Names {
        Arc::make_mut(&mut self.names)
    }

    pub fn entity(&self, id: EntityId) -> &Entity {
        &self.entities[id.0 as usize]
    }

    pub fn variable(&self, id: VarId) -> &Variable {
        &self.variables[id.0 as usize]
    }

    pub fn routine(&self, id: RoutineId) -> &Arc<Routine> {
        &self.routines[id.0 as usize]
    }

    pub fn event(&self, id: EventId) -> &Event {
        &self.events[id.0 as usize]
    }

    pub fn player(&self) -> EntityRef {
        self.entity(EntityId::PLAYER).this
    }

    /// Entities are sorted by kind, so each kind is one run.
    pub fn entities_of(&self, kind: EntityKind) -> &[Entity] {
        let start = self.entities.partition_point(|entity| entity.this.kind < kind);
        let end = self.entities.partition_point(|entity| entity.this.kind <= kind);
        &self.entities[start..end]
    }

    /// Every entity with this id. There is at most one of each kind.
    pub fn entities_named(&self, id: &str) -> &[EntityRef] {
        self.names.entities.get(&*fold(id)).map_or(&[], Vec::as_slice)
    }

    pub fn find_entity(&self, kind: EntityKind, id: &str) -> Option<EntityRef> {
        match kind {
            EntityKind::Player => Some(self.player()),
            _ => self.entities_named(id).iter().copied().find(|entity| entity.kind == kind),
        }
    }

    pub fn find_variable(&self, name: &str) -> Option<VarId> {
        self.names.variables.get(name).copied()
    }

    pub fn find_action(&self, name: &str) -> Option<RoutineId> {
        self.names.actions.get(&*fold(name)).copied()
    }

    pub fn find_event(&self, name: &str) -> Option<EventId> {
        self.names.events.get(&*fold(name)).copied()
    }

    /// Finds any routine, callable or not, by the name that saves know it by.
    pub fn find_routine(&self, name: &str) -> Option<&Arc<Routine>> {
        let action = self.find_action(name).map(|id| self.routine(id));
        action.or_else(|| self.routines.iter().find(|routine| *routine.key == *fold(name)))
    }

    pub fn action_names(&self) -> impl Iterator<Item = &str> {
        self.routines.iter().take(self.names.actions.len()).map(|routine| &*routine.name)
    }

    pub fn entity_ids(&self, kind: EntityKind) -> impl Iterator<Item = &str> {
        self.entities_of(kind).iter().map(|entity| entity.this.id.as_str())
    }

    pub fn variable_names(&self) -> impl Iterator<Item = &str> {
        self.variables.iter().map(|variable| variable.name.as_str())
    }

    /// Every command, with the entity that owns it.
    pub fn all_commands(&self) -> impl Iterator<Item = (Option<&Entity>, &Command)> {
        let owned = self
            .entities
            .iter()
            .flat_map(|entity| entity.commands.iter().map(move |command| (Some(entity), command)));
        self.commands.iter().map(|command| (None, command)).chain(owned)
    }
}
