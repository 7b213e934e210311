//! Leads from the places that a running story names back to what is written there.

use rustc_hash::{FxHashMap, FxHashSet};

use super::analysis::{Cell, Use, Uses, can_always_look, plain_holders};
use crate::script::Site;
use crate::source::Span;
use crate::world::{Command, Entity, EntityId, EntityKind, Expr, Op, RoutineId, WaitOption, World};

pub struct WorldIndex<'w> {
    /// By the place of its id, which is that of the built-in commands for it.
    pub entities: FxHashMap<Span, &'w Entity>,
    pub commands: FxHashMap<Span, (Option<EntityId>, &'w Command)>,
    /// The items and NPCs.
    pub things: Vec<EntityId>,
    pub can_always_look: bool,
    pub plain_holders: FxHashSet<EntityId>,
    /// The arguments of events that some option matches with a value that is not constant.
    pub matched_in_play: FxHashSet<Cell>,
    /// The duration of every `after` and `cooldown`, with its routine.
    pub durations: Vec<(RoutineId, &'w Expr)>,
}

impl<'w> WorldIndex<'w> {
    pub fn new(world: &'w World, uses: &Uses<'_>, scripts: &[Site]) -> Self {
        let commands = world
            .all_commands()
            .map(|(owner, it)| (it.span, (owner.map(|owner| owner.this.index), it)));
        let things = [EntityKind::Item, EntityKind::Npc].map(|kind| world.entities_of(kind));
        let matched = uses.all.iter().filter_map(|(routine, it)| match it {
            Use::Matched(cell, value) if uses.constants.of(value, *routine).is_none() => {
                Some(*cell)
            }
            _ => None,
        });
        let durations = world.routines.iter().flat_map(|routine| {
            routine.code.iter().flat_map(|instr| durations(&instr.op)).map(|it| (routine.id, it))
        });
        Self {
            entities: world.entities.iter().map(|entity| (entity.span, entity)).collect(),
            commands: commands.collect(),
            things: things.into_iter().flatten().map(|thing| thing.this.index).collect(),
            can_always_look: can_always_look(world),
            plain_holders: plain_holders(world, uses, scripts),
            matched_in_play: matched.collect(),
            durations: durations.collect(),
        }
    }
}

fn durations(op: &Op) -> Vec<&Expr> {
    match op {
        Op::Wait(wait) => {
            wait.options.iter().filter_map(WaitOption::timer).map(|it| it.1).collect()
        }
        Op::Pick(pick) => pick.terms.iter().filter_map(|terms| terms.cooldown.as_ref()).collect(),
        _ => Vec::new(),
    }
}
