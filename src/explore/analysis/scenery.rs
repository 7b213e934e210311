//! Tells the things whose whereabouts can change play from those that are only scenery.
//!
//! Whatever is done to scenery passes a turn and no more, which `look` does too. So it is enough to
//! try its commands where it starts, and carrying it about makes no new state.

use super::cell::{Cell, entity};
use super::faults::is_harmless;
use super::uses::is_own_guard;
use crate::world::{
    Builtin, Command, Entity, EntityId, EntityKind, Expr, Op, PatternPart, RoutineId, Shape,
    SlotKind, World,
};

/// Beyond those whose location an expression reads.
pub fn whose_place_matters(world: &World, matters: &dyn Fn(Cell) -> bool) -> Vec<EntityId> {
    let commands = || world.all_commands().map(|(_, command)| command);
    let has_no_look = !can_always_look(world);
    let active = [EntityKind::Item, EntityKind::Npc].into_iter().flat_map(|kind| {
        let all_matter = has_no_look || commands().any(|command| takes_any(kind, command));
        world.entities_of(kind).iter().filter(move |thing| {
            let is_stock = thing.location.is_some_and(|it| matters(Cell::Stock(it)));
            all_matter || is_stock || !is_scenery(world, matters, thing)
        })
    });
    let targets = commands().filter_map(|command| match command.shape {
        Shape::OwnerWith(target) => Some(target),
        _ => None,
    });
    active.map(|thing| thing.this.index).chain(targets).collect()
}

/// Whether the built-in `look` is there in every room, to pass a turn with no fault and no change.
pub fn can_always_look(world: &World) -> bool {
    let rooms = world.entities_of(EntityKind::Room);
    !rooms.is_empty()
        && world.standard.is_none()
        && !world.all_commands().any(|(_, command)| is_bare_look(command))
        && rooms
            .iter()
            .flat_map(|room| &room.templates)
            .all(|(_, text, _)| is_harmless(world, text))
}

fn takes_any(kind: EntityKind, command: &Command) -> bool {
    let is_for_things = |part: &PatternPart| match part {
        PatternPart::Slot(_, SlotKind::Thing) => true,
        PatternPart::Slot(_, SlotKind::Item | SlotKind::Held) => kind == EntityKind::Item,
        PatternPart::Slot(_, SlotKind::Npc) => kind == EntityKind::Npc,
        _ => false,
    };
    match &command.shape {
        Shape::Target => true,
        Shape::Patterns(patterns) => patterns.iter().flatten().any(is_for_things),
        _ => false,
    }
}

/// A command that takes the place of the built-in `look`.
fn is_bare_look(command: &Command) -> bool {
    let is_look =
        |parts: &Vec<_>| matches!(&parts[..], [PatternPart::Word(word)] if &**word == "look");
    match &command.shape {
        Shape::Bare => command.synonyms.iter().chain([&command.verb]).any(|verb| &**verb == "look"),
        Shape::Patterns(patterns) => patterns.iter().any(is_look),
        _ => false,
    }
}

fn is_scenery(world: &World, matters: &dyn Fn(Cell) -> bool, thing: &Entity) -> bool {
    const DEEPEST_CALL: u32 = 3;
    let test = IdleTest { world, matters, owner: thing.this.index };
    let is_idle = |command: &Command| {
        matches!(command.shape, Shape::Owner)
            && command.condition.is_none()
            && command.environments.is_empty()
            && test.runs(command.routine, DEEPEST_CALL)
    };
    thing.on_talk.is_none()
        && thing.templates.iter().all(|(_, text, _)| is_harmless(world, text))
        && thing.commands.iter().all(is_idle)
}

/// Tells whether a thing's code runs alike in every state, and changes nothing that matters.
struct IdleTest<'a> {
    world: &'a World,
    matters: &'a dyn Fn(Cell) -> bool,
    owner: EntityId,
}

impl IdleTest<'_> {
    fn runs(&self, id: RoutineId, depth: u32) -> bool {
        let code = &self.world.routine(id).code;
        (0..code.len()).all(|pc| is_own_guard(code, pc) || self.does(&code[pc].op, id, depth))
    }

    fn does(&self, op: &Op, routine: RoutineId, depth: u32) -> bool {
        let is_idle = match op {
            Op::Say(..) | Op::Emit { .. } | Op::Return(_) => true,
            Op::Set { target, .. } => {
                let cell = Cell::named_by(target, routine);
                is_harmless(self.world, target) && cell.is_some_and(|cell| !(self.matters)(cell))
            }
            Op::Move { thing, .. } => {
                entity(thing) == Some(self.owner) || *thing == Expr::Builtin(Builtin::This)
            }
            Op::Call { routine, into: None, .. } | Op::Goto { routine, .. } => {
                depth > 0 && self.runs(*routine, depth - 1)
            }
            _ => false,
        };
        is_idle && op.inputs().into_iter().all(|it| is_harmless(self.world, it))
    }
}
