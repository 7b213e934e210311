//! Leads from the places that a running story names back to what is written there.

use regex::Regex;
use rustc_hash::FxHashMap;

use super::hints::subject;
use super::things::{is_bare_look, is_harmless};
use super::uses::Slot;
use crate::source::Span;
use crate::world::{ATTR, Command, Entity, EntityId, Expr, Op, World};

pub struct Catalogue<'w> {
    /// By the place of its id, which is that of the built-in commands for it.
    pub entities: FxHashMap<Span, &'w Entity>,
    pub commands: FxHashMap<Span, (Option<EntityId>, &'w Command)>,
    /// What each roll and prompt fills.
    pub fills: FxHashMap<Span, Slot>,
    /// The built-in `look` is always there to pass a turn with.
    pub can_look: bool,
    /// What is said of some blocked exit or command could fault.
    pub has_risky_refusals: bool,
    pub has_global_events: bool,
    lua_wait: Option<Regex>,
}

impl<'w> Catalogue<'w> {
    pub fn new(world: &'w World) -> Self {
        let commands = world
            .all_commands()
            .map(|(owner, it)| (it.span, (owner.map(|owner| owner.this.index), it)));
        let fills = world.routines.iter().flat_map(|routine| {
            let blocks =
                routine.code.iter().filter(|it| matches!(it.op, Op::Roll(_) | Op::Prompt(_)));
            blocks.map(|instr| {
                let slot = instr.op.target().and_then(|target| subject(target, routine.id));
                (instr.span, slot.unwrap_or(Slot::Opaque))
            })
        });
        Self {
            entities: world.entities.iter().map(|entity| (entity.span, entity)).collect(),
            commands: commands.collect(),
            fills: fills.collect(),
            can_look: !world.all_commands().any(|(_, command)| is_bare_look(command)),
            has_risky_refusals: !refusals(world).all(is_harmless),
            has_global_events: world.events.iter().any(|event| !event.handlers.is_empty()),
            lua_wait: Regex::new(r"((?:,\s*\w+\s*)+)=\s*story\.wait").ok(),
        }
    }

    /// How many of an event's arguments a line such as `local name, a, b = story.wait(…)` keeps.
    pub fn arguments_kept_by(&self, line: &str) -> usize {
        let names = self.lua_wait.as_ref().and_then(|pattern| pattern.captures(line));
        names.map_or(0, |names| names[1].matches(',').count())
    }
}

fn refusals(world: &World) -> impl Iterator<Item = &Expr> {
    let commands = world.all_commands().flat_map(|(_, command)| &command.refusal);
    let exits = world.entities.iter().flat_map(|room| &room.exits).flat_map(|exit| &exit.refusal);
    let templates = world.entities.iter().flat_map(|room| &room.templates);
    let entries =
        templates.filter(|(name, ..)| *name == ATTR.text_no_entry).map(|(_, text, _)| text);
    commands.chain(exits).chain(entries)
}
