//! The moves after which play goes on, but can no longer come to a win.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::Explorer;
use super::graph::{Graph, Node, NodeId, START, Trail};
use super::moves::Cause;
use super::needs::{Needs, slot_of};
use super::report::{Finding, Kind, listed};
use crate::debug::Route;
use crate::engine::{Key, Machine, Store, Unobserved};
use crate::world::{Ending, EntityId, Value, World};

/// One for each option or command that crosses the line, and one for all that only let time pass.
pub fn softlocks(explorer: &Explorer<'_>, graph: &Graph, needs: &Needs) -> Vec<Finding> {
    if graph.endings.is_empty() {
        return Vec::new();
    }
    let can_be_won = graph.endings.keys().any(|(ending, _)| *ending == Ending::Won);
    let has_hope = leading_to(graph, |node| {
        !node.is_exhausted || if can_be_won { node.wins } else { node.ends }
    });
    let mut machine = Machine::new(explorer.world.clone(), explorer.settings);
    let explain = |(trail, to): (Trail, NodeId)| {
        let (route, cause) = (graph.route(trail), &graph.step(trail.step).cause);
        let input = route.changes.last().map(ToString::to_string).unwrap_or_default();
        let goal = if can_be_won { "be won" } else { "end" };
        let (trap, changes) = (
            trap(explorer.world, graph, to).filter(|_| !cause.is_idle),
            changes(&mut machine, needs, &route),
        );
        let message = match cause.is_idle {
            true => format!(
                "Time runs out: after one more input, such as `{input}`, the story can no longer {goal}."
            ),
            false => format!("After `{input}` the story can no longer {goal}."),
        };
        let message =
            [Some(message), changes, trap].into_iter().flatten().collect::<Vec<_>>().join(" ");
        Finding { kind: Kind::Softlock, message, span: Some(cause.span), route: Some(route) }
    };
    crossings(graph, &has_hope).into_iter().map(explain).collect()
}

/// For each node, whether any that passes a test can be reached from it.
fn leading_to(graph: &Graph, is_goal: impl Fn(&Node) -> bool) -> Vec<bool> {
    let nodes = || 0..graph.nodes.len() as NodeId;
    let edges = || {
        nodes()
            .flat_map(|from| graph.edges_from(from).iter().map(move |&(to, _)| (from, to as usize)))
    };
    // A counting sort of the edges by where they lead. Each bound falls from its run's end to its start.
    let mut bounds = vec![0; graph.nodes.len() + 1];
    edges().for_each(|(_, to)| bounds[to] += 1);
    (1..bounds.len()).for_each(|at| bounds[at] += bounds[at - 1]);
    let mut sources = vec![START; bounds[graph.nodes.len()]];
    for (from, to) in edges() {
        bounds[to] -= 1;
        sources[bounds[to]] = from;
    }
    let mut leads: Vec<bool> = graph.nodes.iter().map(is_goal).collect();
    let mut pending: Vec<_> = nodes().filter(|&node| leads[node as usize]).collect();
    while let Some(node) = pending.pop() {
        let sources = &sources[bounds[node as usize]..bounds[node as usize + 1]];
        pending.extend(
            sources.iter().filter(|&&it| !std::mem::replace(&mut leads[it as usize], true)),
        );
    }
    leads
}

/// The first edge of each cause that leads from hope to none, with where it leads.
fn crossings(graph: &Graph, has_hope: &[bool]) -> Vec<(Trail, NodeId)> {
    let idle = Cause { is_idle: true, ..Cause::default() };
    let (mut causes, mut crossings) = (FxHashSet::default(), Vec::new());
    for from in (0..graph.searched()).filter(|&node| has_hope[node as usize]) {
        let edges = || graph.edges_from(from).iter().filter(|(to, _)| !has_hope[*to as usize]);
        // Where even waiting crosses the line, time is the cause, whatever else is done.
        let is_late = edges().any(|&(_, step)| graph.step(step).cause.is_idle);
        for &(to, step) in edges() {
            let cause = &graph.step(step).cause;
            if cause.is_idle == is_late && causes.insert(if is_late { &idle } else { cause }) {
                crossings.push((Trail { from, step, stop: None }, to));
            }
        }
    }
    crossings
}

/// What the route's last input does that matters.
fn changes(machine: &mut Machine, needs: &Needs, route: &Route) -> Option<String> {
    let mut store_after = |count: usize| -> Option<Store> {
        let part = Route { changes: route.changes[..count].to_vec(), ..*route };
        part.play(machine, &mut Unobserved).ok().map(|()| machine.store().clone())
    };
    let (before, after) =
        (store_after(route.changes.len().checked_sub(1)?)?, store_after(route.changes.len())?);
    let world = machine.world();
    let keys = before
        .differences(&after)
        .filter(|&key| slot_of(key).and_then(|it| needs.of(it)).is_some());
    let changes = keys.filter_map(|key| match (key, after.get(world, key)) {
        (Key::Location(EntityId::PLAYER), _) => None,
        (Key::Location(thing), place) => Some(whereabouts(world, thing, &place)),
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

/// Names the rooms that the player is held in from a state on, if they are few.
fn trap(world: &World, graph: &Graph, from: NodeId) -> Option<String> {
    const MOST_ROOMS: usize = 3;
    const MOST_STATES: usize = 100_000;
    let (mut seen, mut pending, mut rooms) =
        (FxHashSet::from_iter([from]), vec![from], BTreeSet::new());
    while let Some(node) = pending.pop() {
        rooms.insert(graph.nodes[node as usize].room?);
        (rooms.len() <= MOST_ROOMS && seen.len() <= MOST_STATES).then_some(())?;
        pending
            .extend(graph.edges_from(node).iter().map(|&(to, _)| to).filter(|&to| seen.insert(to)));
    }
    graph.nodes.iter().filter_map(|node| node.room).find(|room| !rooms.contains(room))?;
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
