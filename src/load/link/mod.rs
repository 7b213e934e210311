//! Builds the world from its sections: first every name, then all that uses the names.

mod actions;
mod commands;
mod dialogue;
mod entities;
mod events;
mod graph;
mod linker;
mod patterns;
mod places;
mod player;
mod reuse;

use super::classic::{Progress, Quests};
use super::report::Report;
use super::sections::Sections;
use super::{ink, standard};
use crate::source::Sources;
use crate::world::World;

pub use graph::Node;
pub use linker::{Linker, compile_alone};
use reuse::Compiled;
pub use reuse::{Earlier, new_stamp};

/// Gives the world, and its [`Earlier::entries`].
pub fn link(
    sources: &Sources,
    sections: &Sections<'_>,
    earlier: Option<&Earlier>,
    ink: &mut ink::Ink,
    report: &mut Report,
) -> (World, Vec<Option<Compiled>>) {
    let world = World { sources: sources.clone(), ..World::default() };
    let mut linker = Linker::new(world, std::mem::take(ink), report);

    let entities = linker.declare_entities(sections);
    let mut quests = Quests::declare(&mut linker, &sections.quests);
    linker.declare_variables(&sections.variables);
    linker.declare_events(&sections.events);
    let actions = linker.declare_actions(&sections.actions);
    ink::declare(&mut linker, sections);
    standard::declare(&mut linker, sections);
    let handlers = linker.declare_handlers(&sections.global_events);

    linker.reusable = earlier.and_then(|earlier| earlier.reusable_in(&linker.world));
    linker.define_actions(actions);
    linker.define_handlers(handlers);
    linker.define_global_conditions(&sections.global_conditions);
    linker.place_entities(sections, &entities);
    let has_start = linker.define_player(sections);
    linker.define_speakers(&sections.speakers);
    quests.define(&mut linker);
    let progress = Progress::write(&mut linker, quests);
    for (id, definition) in entities {
        linker.define_entity(id, definition, &progress);
    }
    ink::define(&mut linker, sections);
    standard::define(&mut linker, sections);
    linker.define_end(&sections.games);
    if !has_start && linker.world.hooks.start_action.is_none() {
        linker.report_no_start(sections);
    }
    *ink = linker.ink;
    (linker.world, linker.entries)
}
