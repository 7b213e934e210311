//! Builds the world from its sections: first every name, then all that uses the names.

mod actions;
mod commands;
mod dialogue;
mod entities;
mod events;
mod patterns;
mod places;
mod player;
mod reuse;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::classic::Quests;
use super::code::{Coder, blank_routine};
use super::report::Report;
use super::sections::Sections;
use super::{ink, standard};
use crate::source::{Sources, Span, fold};
use crate::world::{Entity, EntityId, Routine, RoutineId, World};

pub use dialogue::Node;
pub use reuse::Earlier;

pub struct Linker<'a> {
    pub world: World,
    pub report: &'a mut Report,
    /// How many routines have asked for each key.
    keys: FxHashMap<Arc<str>, u32>,
}

/// Gives the world, and its [`Earlier::plain_actions`].
pub fn link(
    sources: &Sources,
    sections: &Sections<'_>,
    earlier: Option<&Earlier>,
    report: &mut Report,
) -> (World, Vec<RoutineId>) {
    let world = World { sources: sources.clone(), ..World::default() };
    let mut linker = Linker { world, report, keys: FxHashMap::default() };

    let entities = linker.declare_entities(sections);
    let mut quests = Quests::declare(&mut linker, &sections.quests);
    linker.declare_variables(&sections.variables);
    linker.declare_events(&sections.events);
    let actions = linker.declare_actions(&sections.actions);
    let handlers = linker.declare_handlers(&sections.global_events);

    ink::declare(&mut linker, sections);
    standard::declare(&mut linker, sections);

    let reusable = earlier.and_then(|earlier| earlier.reusable_in(&linker.world));
    let plain_actions = linker.define_actions(actions, reusable.as_ref());
    linker.define_handlers(handlers);
    linker.define_global_conditions(&sections.global_conditions);
    linker.place_entities(sections, &entities);
    linker.define_player(sections);
    quests.define(&mut linker);
    for (id, definition) in entities {
        linker.define_entity(id, definition, &quests);
    }
    ink::define(&mut linker, sections);
    standard::define(&mut linker, sections);
    linker.define_end(&sections.games);
    (linker.world, plain_actions)
}

impl Linker<'_> {
    pub fn entity_mut(&mut self, id: EntityId) -> &mut Entity {
        &mut self.world.entities[id.0 as usize]
    }

    /// Adds an empty routine. If its name is taken, its key gets a number.
    pub fn reserve(&mut self, name: &str, span: Span) -> RoutineId {
        let id = RoutineId(self.world.routines.len() as u32);
        let name = Arc::<str>::from(name);
        let folded = fold(&name);
        let mut key = if *folded == *name { name.clone() } else { folded.into() };
        while let Some(count) = self.keys.get_mut(&key) {
            *count += 1;
            key = format!("{key} #{count}").into();
        }
        self.keys.insert(key.clone(), 1);
        self.world.routines.push(blank_routine(id, name, key, span).into());
        id
    }

    /// Gives a reserved routine its parameters or, later, its code.
    pub fn compile<T>(&mut self, id: RoutineId, read: impl FnOnce(&mut Coder<'_>) -> T) -> T {
        // The world keeps the parameters meanwhile, since the routine may call itself.
        let so_far = self.world.routine(id);
        let blank = blank_routine(id, so_far.name.clone(), so_far.key.clone(), so_far.span);
        let routine = Routine {
            params: so_far.params,
            required: so_far.required,
            locals: so_far.locals.clone(),
            ..blank
        };
        let mut coder = Coder::new(&self.world, self.report, routine);
        let result = read(&mut coder);
        let routine = coder.finish();
        if let Some(slot) = Arc::get_mut(&mut self.world.routines[id.0 as usize]) {
            *slot = routine;
        }
        result
    }

    pub fn routine(
        &mut self,
        name: &str,
        span: Span,
        write: impl FnOnce(&mut Coder<'_>),
    ) -> RoutineId {
        let id = self.reserve(name, span);
        self.compile(id, write);
        id
    }

    /// Compiles expressions that are in no routine, and so have no locals.
    pub fn outside<T>(&mut self, read: impl FnOnce(&mut Coder<'_>) -> T) -> T {
        let blank =
            blank_routine(RoutineId::TYPED, Arc::default(), Arc::default(), Span::default());
        let mut coder = Coder::new(&self.world, self.report, blank);
        let result = read(&mut coder);
        coder.settle_names();
        result
    }
}
