//! The moves after which play goes on, but can no longer come to a win.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use rustc_hash::FxHashSet;

use super::graph::{Extent, Graph, NodeId, START, StepId, Trail};
use super::search::Search;
use crate::explore::outcome::{Cause, Mark, Path, Softlock, goal_test};
use crate::explore::request::Explorer;
use crate::world::EntityId;

/// In a search that was cut off, this many causes are put to the test, each with this many states.
const MOST_SUSPECTS: usize = 12;
const TRIAL_STATES: u32 = 3_000;

/// For each node that leads to a goal: the inputs that takes, and the first of them if there is any.
type Ways = Vec<Option<(u32, Option<(StepId, NodeId)>)>>;

pub fn softlocks(search: &Search<'_>) -> Vec<Softlock> {
    let graph = &search.graph;
    let Some(is_goal) = goal_test(graph.marks.keys()) else { return Vec::new() };
    let goals: Vec<_> = graph.finals.iter().filter(|it| is_goal(&it.1)).map(|it| it.0).collect();
    let sources = Sources::new(graph);
    let hope = |unsure: &[Extent]| {
        let open = (0..).zip(&graph.nodes).filter(|(_, node)| unsure.contains(&node.extent));
        sources.ways_to(goals.iter().map(|trail| trail.from).chain(open.map(|(id, _)| id)))
    };
    let found = |ways: &Ways, is_proved| {
        crossings(graph, ways).into_iter().map(move |(trail, to)| {
            let (path, rooms) = (graph.path(trail), rooms_from(graph, to));
            (trail.from, Softlock { path, rooms, is_proved })
        })
    };
    let mut crossed: Vec<_> = found(&hope(&[Extent::Unknown, Extent::Sampled]), true).collect();
    let has = |extent| graph.nodes.iter().any(|node| node.extent == extent);
    if has(Extent::Sampled) {
        crossed.extend(found(&hope(&[Extent::Unknown]), false));
    }
    if !has(Extent::Unknown) {
        return crossed.into_iter().map(|(_, softlock)| softlock).collect();
    }
    // Where no win is known before an input, an earlier one may be to blame.
    let ways = hope(&[]);
    let (sure, unsure): (Vec<_>, Vec<_>) =
        crossed.into_iter().partition(|(from, _)| ways[*from as usize].is_some());
    let sure = sure.into_iter().map(|(_, softlock)| softlock);
    let mut softlocks: Vec<_> = sure.chain(suspects(search, &ways, &goals, is_goal)).collect();
    if softlocks.is_empty() {
        softlocks.extend(unsure.into_iter().next().map(|(_, softlock)| softlock));
    }
    softlocks
}

/// The edges into each node.
struct Sources {
    bounds: Vec<usize>,
    edges: Vec<Trail>,
}

impl Sources {
    fn new(graph: &Graph) -> Self {
        let edges = || {
            let own = (0..graph.nodes.len() as NodeId).flat_map(|from| {
                graph.edges_from(from).iter().map(move |&(to, step)| (Trail { from, step }, to))
            });
            own.chain(graph.recorded.iter().copied())
        };
        // A counting sort of the edges by where they lead. Each bound falls from its run's end to its start.
        let mut bounds = vec![0; graph.nodes.len() + 1];
        edges().for_each(|(_, to)| bounds[to as usize] += 1);
        (1..bounds.len()).for_each(|at| bounds[at] += bounds[at - 1]);
        let mut sorted = vec![Trail::default(); bounds[graph.nodes.len()]];
        for (trail, to) in edges() {
            bounds[to as usize] -= 1;
            sorted[bounds[to as usize]] = trail;
        }
        Self { bounds, edges: sorted }
    }

    fn ways_to(&self, goals: impl Iterator<Item = NodeId>) -> Ways {
        let mut ways: Ways = vec![None; self.bounds.len() - 1];
        let goals = goals.filter(|&goal| ways[goal as usize].replace((0, None)).is_none());
        let mut pending: VecDeque<_> = goals.map(|goal| (goal, 0)).collect();
        while let Some((to, inputs)) = pending.pop_front() {
            for trail in &self.edges[self.bounds[to as usize]..self.bounds[to as usize + 1]] {
                if ways[trail.from as usize].is_none() {
                    ways[trail.from as usize] = Some((inputs + 1, Some((trail.step, to))));
                    pending.push_back((trail.from, inputs + 1));
                }
            }
        }
        ways
    }
}

/// The nearest edge of each cause that leads from hope to none, with where it leads.
fn crossings(graph: &Graph, hope: &Ways) -> Vec<(Trail, NodeId)> {
    let (mut causes, mut crossings) = (FxHashSet::default(), Vec::new());
    for &from in graph.by_depth.iter().filter(|&&node| hope[node as usize].is_some()) {
        let edges = || graph.edges_from(from).iter().filter(|(to, _)| hope[*to as usize].is_none());
        // Where even waiting crosses the line, time is the cause, whatever else is done.
        let is_late = edges().any(|&(_, step)| graph.step(step).cause.is_idle);
        for &(to, step) in edges() {
            let cause = &graph.step(step).cause;
            if cause.is_idle == is_late && causes.insert(cause.grouped()) {
                crossings.push((Trail { from, step }, to));
            }
        }
    }
    crossings
}

/// Finds the causes that were never seen on a way to a goal. Each is tried as near to a goal as
/// can be, and is a likely softlock if neither the rest of that way nor a search gets there.
fn suspects(
    search: &Search<'_>,
    ways: &Ways,
    goals: &[Trail],
    is_goal: fn(&Mark) -> bool,
) -> Vec<Softlock> {
    let graph = &search.graph;
    let mut nearest: BTreeMap<&Cause, (u32, Trail)> = BTreeMap::new();
    let mut harmless: FxHashSet<_> =
        goals.iter().map(|goal| &graph.step(goal.step).cause).collect();
    for from in graph.by_depth.iter().copied().filter(|&node| node != START) {
        let Some((inputs, _)) = ways[from as usize] else { continue };
        for &(to, step) in graph.edges_from(from) {
            let (cause, it) = (&graph.step(step).cause, (inputs, Trail { from, step }));
            if ways[to as usize].is_some() || cause.is_idle {
                harmless.insert(cause);
            } else if nearest.get(cause).is_none_or(|known| inputs < known.0) {
                nearest.insert(cause, it);
            }
        }
    }
    let mut suspects: Vec<_> =
        nearest.into_iter().filter(|it| !harmless.contains(it.0)).map(|it| it.1).collect();
    suspects.sort_by_key(|(inputs, _)| *inputs);
    let explorer = Explorer {
        max_states: Some(TRIAL_STATES),
        time: None,
        on_found: &|_, _| {},
        ..*search.explorer
    };
    let can_win = |trial: &Graph| {
        let known = trial.ids.keys().filter_map(|it| graph.ids.get(it));
        trial.marks.keys().any(is_goal)
            || known.into_iter().any(|&node| ways[node as usize].is_some())
    };
    let fails = |&(_, trail): &(u32, Trail)| {
        let (path, rest) = (graph.path(trail), rest_of_way(graph, ways, goals, trail.from));
        let has_won = Search::new(&explorer, search.plan).run_from(&path, &rest, can_win);
        (!has_won && explorer.interruption().is_none()).then_some(Softlock {
            path,
            rooms: None,
            is_proved: false,
        })
    };
    suspects.iter().take(MOST_SUSPECTS).filter_map(fails).collect()
}

fn rest_of_way(graph: &Graph, ways: &Ways, goals: &[Trail], mut from: NodeId) -> Path {
    let mut path = Path::new();
    while let Some((_, Some((step, to)))) = ways[from as usize] {
        path.push(graph.step(step).clone());
        from = to;
    }
    path.extend(
        goals.iter().find(|goal| goal.from == from).map(|goal| graph.step(goal.step).clone()),
    );
    path
}

/// The rooms that the player is held in from a state on, if they are few and there are others.
fn rooms_from(graph: &Graph, from: NodeId) -> Option<BTreeSet<EntityId>> {
    const MOST_ROOMS: usize = 8;
    const MOST_STATES: usize = 100_000;
    let (mut seen, mut pending, mut rooms) =
        (FxHashSet::from_iter([from]), vec![from], BTreeSet::new());
    while let Some(node) = pending.pop() {
        rooms.insert(graph.nodes[node as usize].room?);
        (rooms.len() <= MOST_ROOMS && seen.len() <= MOST_STATES).then_some(())?;
        pending
            .extend(graph.edges_from(node).iter().map(|&(to, _)| to).filter(|&to| seen.insert(to)));
    }
    graph
        .nodes
        .iter()
        .filter_map(|node| node.room)
        .any(|room| !rooms.contains(&room))
        .then_some(rooms)
}
