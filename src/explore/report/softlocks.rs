//! Puts into words an input after which play goes on, but can no longer come to a win.

use std::collections::BTreeSet;

use super::words::listed;
use crate::engine::{Key, Machine};
use crate::explore::outcome::Softlock;
use crate::explore::plan::Plan;
use crate::explore::replay::Replay;
use crate::world::{EntityId, Value, World};

/// The machine has just played the softlock's route.
pub fn message(
    plan: &Plan<'_>,
    machine: &Machine,
    it: &Softlock,
    replay: &Replay,
    can_be_won: bool,
) -> String {
    let input = replay.route.changes.last().map(ToString::to_string).unwrap_or_default();
    let is_idle = it.path.last().is_some_and(|step| step.cause.is_idle);
    let goal = if can_be_won { "be won" } else { "end" };
    let verdict = match it.is_proved {
        true => format!("the story can no longer {goal}."),
        false => format!(
            "the story can probably no longer {goal}: no way was found, but not all were tried."
        ),
    };
    let opening = match is_idle {
        true => format!("Time runs out: after one more input, such as `{input}`, {verdict}"),
        false => format!("After `{input}` {verdict}"),
    };
    let rooms = it.rooms.as_ref().filter(|_| it.is_proved && !is_idle);
    let sentences =
        [Some(opening), changes(plan, machine, replay), rooms.and_then(|it| trap(plan.world, it))];
    sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

/// What the route's last input does that matters.
fn changes(plan: &Plan<'_>, machine: &Machine, replay: &Replay) -> Option<String> {
    let (world, after) = (plan.world, machine.store());
    let keys = replay.before.differences(after).filter(|&key| plan.tracking(key).is_some());
    let changes = keys.filter_map(|key| match (key, after.get(world, key)) {
        (Key::Location(EntityId::PLAYER), _) => None,
        (Key::Location(thing), place) => Some(whereabouts(world, thing, &place)),
        (Key::Flow(action), Value::Nil) => {
            Some(format!("the flow `{}` has ended", world.routine(action).name))
        }
        (Key::Var(_) | Key::Attr(..) | Key::Turns, value) => {
            Some(format!("`{}` is {}", key.path(world), value.brief()))
        }
        _ => None,
    });
    let changes = listed(changes);
    (!changes.is_empty()).then(|| format!("Now {changes}."))
}

fn whereabouts(world: &World, thing: EntityId, place: &Value) -> String {
    let id = world.entity(thing).this.id;
    match place.as_entity() {
        None => format!("`{id}` is out of play"),
        Some(place) if place.index == EntityId::PLAYER => format!("`{id}` is carried"),
        Some(place) => format!("`{id}` is in `{}`", place.id),
    }
}

/// Names the rooms that the player is held in, if they are few.
fn trap(world: &World, rooms: &BTreeSet<EntityId>) -> Option<String> {
    const MOST_ROOMS: usize = 3;
    (rooms.len() <= MOST_ROOMS).then_some(())?;
    let names = listed(rooms.iter().map(|&room| format!("`{}`", world.entity(room).this.id)));
    let room = world.entity(*rooms.first()?);
    let why = match &room.exits[..] {
        _ if rooms.len() > 1 => String::new(),
        [] => ", which has no exits".into(),
        [exit] if exit.to == room.this.index => {
            let at = world.sources.locate(exit.span);
            format!(": its only exit, `{}` ({at}), leads back into it", exit.direction)
        }
        _ => String::new(),
    };
    Some(format!("The player can never leave {names}{why}."))
}
