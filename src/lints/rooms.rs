//! Rooms with no way in, and exits that go nowhere.

use rustc_hash::FxHashSet;

use super::scripts::Scripts;
use super::walk::{instructions, reachable};
use crate::source::Diagnostic;
use crate::world::{ATTR, Entity, EntityId, EntityKind, Exit, Expr, Transfer, Value, World, Write};

pub fn unreachable(world: &World, scripts: &Scripts) -> Vec<Diagnostic> {
    let Some(arrivals) = arrivals(world, scripts) else { return Vec::new() };
    let index = |id: EntityId| id.0 as usize;
    let ways_out = |room: usize| world.entities[room].exits.iter().map(|exit| index(exit.to));
    let is_reached = reachable(world.entities.len(), arrivals.into_iter().map(index), ways_out);

    let rooms = world.entities_of(EntityKind::Room);
    let leads_away = rooms.iter().flat_map(|room| room.exits.iter().filter(|it| !loops(room, it)));
    let entered: FxHashSet<EntityId> = leads_away.map(|exit| exit.to).collect();
    let filled = filled_by_moves(world);
    let lint = |room: &Entity| {
        let cause = match entered.contains(&room.this.index) {
            true => "the only exits to it are in rooms that cannot be reached either",
            false => "no exit or `teleport` leads to it",
        };
        let message = format!("the room `{}` cannot be reached: {cause}", room.this.id);
        Diagnostic::warning("unreachable-room", room.span, message)
    };
    let lost = rooms.iter().filter(|room| !is_reached[index(room.this.index)]);
    lost.filter(|room| !is_offstage(room, &filled)).map(lint).collect()
}

/// The rooms that are entered without an exit, or `None` if that could be any of them.
fn arrivals(world: &World, scripts: &Scripts) -> Option<Vec<EntityId>> {
    let mut rooms = Vec::from_iter(world.hooks.start_room);
    for instr in instructions(world).filter(|it| !world.sources.is_builtin(it.span.file)) {
        for transfer in instr.op.transfers() {
            if let Transfer::Enter(room) = transfer {
                add_destinations(world, room, &mut rooms)?;
            }
        }
    }
    let named = scripts.entered()?.into_iter();
    let found = named.filter_map(|id| world.find_entity(EntityKind::Room, id));
    rooms.extend(found.map(|room| room.index));
    Some(rooms)
}

fn add_destinations(world: &World, expr: &Expr, rooms: &mut Vec<EntityId>) -> Option<()> {
    match expr {
        Expr::Const(Value::Entity(room)) => rooms.push(room.index),
        Expr::Const(Value::Str(id)) => {
            rooms.extend(world.find_entity(EntityKind::Room, id).map(|room| room.index));
        }
        Expr::Choose(parts) => {
            parts[1..].iter().try_for_each(|part| add_destinations(world, part, rooms))?;
        }
        _ => return None,
    }
    Some(())
}

fn filled_by_moves(world: &World) -> FxHashSet<EntityId> {
    let places =
        instructions(world).flat_map(|it| it.op.writes()).filter_map(|write| match write {
            Write::Location { place: Expr::Const(Value::Entity(place)), .. } => Some(place.index),
            _ => None,
        });
    places.collect()
}

/// A room that only stores things is not meant to be entered.
fn is_offstage(room: &Entity, filled: &FxHashSet<EntityId>) -> bool {
    let is_described = room.attribute(ATTR.short_desc).or(room.attribute(ATTR.long_desc)).is_some();
    let is_store = filled.contains(&room.this.index) || !room.contents.is_empty() && !is_described;
    room.exits.is_empty() && is_store
}

pub fn exits_to_self(world: &World) -> impl Iterator<Item = Diagnostic> {
    world.entities_of(EntityKind::Room).iter().flat_map(|room| {
        room.exits.iter().filter(|exit| loops(room, exit) && !is_wall(exit)).map(|exit| {
            let message = format!(
                "the exit `{}` of `{}` leads back to the same room",
                exit.direction, room.this.id
            );
            Diagnostic::warning("exit-to-self", exit.span, message)
        })
    })
}

fn loops(room: &Entity, exit: &Exit) -> bool {
    exit.to == room.this.index
}

/// An exit with `"if": false` is there for its `text_fail`.
fn is_wall(exit: &Exit) -> bool {
    let mut clauses = exit.condition.iter().flat_map(|condition| &condition.clauses);
    clauses.any(|clause| matches!(&clause.expr, Expr::Const(value) if !value.is_truthy()))
}
