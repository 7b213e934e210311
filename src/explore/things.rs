//! Tells the things whose whereabouts can change play from those that are only scenery.
//!
//! Whatever is done to scenery passes a turn and no more, which `look` does too. So it is enough to
//! try its commands where it starts, and carrying it about makes no new state.

use super::needs::Needs;
use super::uses::{Slot, entity, is_own_guard};
use crate::world::{
    BinaryOp, Builtin, Command, Entity, EntityId, EntityKind, Expr, Op, PatternPart, RoutineId,
    Shape, SlotKind, World,
};

/// Beyond those whose location an expression reads.
pub fn whose_place_matters(world: &World, needs: &Needs) -> Vec<EntityId> {
    let commands = || world.all_commands().map(|(_, command)| command);
    let has_no_look =
        world.entities_of(EntityKind::Room).is_empty() || commands().any(is_bare_look);
    let active = [EntityKind::Item, EntityKind::Npc].into_iter().flat_map(|kind| {
        let all_matter = has_no_look || commands().any(|command| takes_any(kind, command));
        world.entities_of(kind).iter().filter(move |thing| {
            let is_stock = thing.location.is_some_and(|it| needs.of(Slot::Stock(it)).is_some());
            all_matter || is_stock || !is_scenery(world, needs, thing)
        })
    });
    let targets = commands().filter_map(|command| match command.shape {
        Shape::OwnerWith(target) => Some(target),
        _ => None,
    });
    active.map(|thing| thing.this.index).chain(targets).collect()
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
pub fn is_bare_look(command: &Command) -> bool {
    let is_look =
        |parts: &Vec<_>| matches!(&parts[..], [PatternPart::Word(word)] if &**word == "look");
    match &command.shape {
        Shape::Bare => command.synonyms.iter().chain([&command.verb]).any(|verb| &**verb == "look"),
        Shape::Patterns(patterns) => patterns.iter().any(is_look),
        _ => false,
    }
}

fn is_scenery(world: &World, needs: &Needs, thing: &Entity) -> bool {
    const DEEPEST_CALL: u32 = 3;
    let idler = Idler { world, needs, owner: thing.this.index };
    let is_idle = |command: &Command| {
        matches!(command.shape, Shape::Owner)
            && command.condition.is_none()
            && command.environments.is_empty()
            && idler.runs(command.routine, DEEPEST_CALL)
    };
    thing.on_talk.is_none()
        && thing.templates.iter().all(|(_, text, _)| is_harmless(text))
        && thing.commands.iter().all(is_idle)
}

/// Tells whether a thing's code runs alike in every state, and changes nothing that is needed.
struct Idler<'a> {
    world: &'a World,
    needs: &'a Needs,
    owner: EntityId,
}

impl Idler<'_> {
    fn runs(&self, id: RoutineId, depth: u32) -> bool {
        let code = &self.world.routine(id).code;
        (0..code.len()).all(|pc| is_own_guard(code, pc) || self.does(&code[pc].op, id, depth))
    }

    fn does(&self, op: &Op, routine: RoutineId, depth: u32) -> bool {
        let is_idle = match op {
            Op::Say(..) | Op::Emit { .. } | Op::Return(_) => true,
            Op::Set { target, .. } => {
                let slot = Slot::named_by(target, routine);
                is_harmless(target) && slot.is_some_and(|slot| self.needs.of(slot).is_none())
            }
            Op::Move { thing, .. } => {
                entity(thing) == Some(self.owner) || *thing == Expr::Builtin(Builtin::This)
            }
            Op::Call { routine, into: None, .. } | Op::Goto { routine, .. } => {
                depth > 0 && self.runs(*routine, depth - 1)
            }
            _ => false,
        };
        is_idle && op.inputs().into_iter().all(is_harmless)
    }
}

/// Whether an expression can be worked out in any state, with no fault.
pub fn is_harmless(expr: &Expr) -> bool {
    use BinaryOp::{And, Equal, NotEqual, Or};
    !expr.any(|part| match part {
        Expr::Attr(base, _) => entity(base).is_none() && **base != Expr::Builtin(Builtin::This),
        Expr::Binary(op, _) => !matches!(op, And | Or | Equal | NotEqual),
        Expr::Index(_) | Expr::Lookup(..) | Expr::Negate(_) | Expr::Function(..) | Expr::Lua(_) => {
            true
        }
        _ => false,
    })
}
