//! Orders the variables, which decides how large the diagrams grow.
//!
//! The variables of one part of a story must lie together, and those that all parts share, such as
//! a score, must lie above them. Parts are found from what the rules read and write together.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use super::model::{LocationId, Model, Rule, RuleId, VariableId};

/// A group of more variables than this, as in a test that all quests are done, ties none together.
const LARGEST_GROUP: usize = 10;
/// A weight that all group sizes up to the largest divide.
const UNIT: u64 = 2_520;

type Group = Vec<VariableId>;
/// For each variable, how strongly it is tied to each other.
type Ties = BTreeMap<VariableId, BTreeMap<VariableId, u64>>;

/// The variables that vary, from the top down.
pub fn order(model: &Model, timers: &[VariableId]) -> Vec<VariableId> {
    let changing = || (0..model.rules.len() as RuleId).filter(|&it| has_writes(model, it));
    let plain: BTreeSet<Group> =
        changing().map(|it| support(model, it, &BTreeSet::new())).collect();
    let mut shared = shared(&ties(&plain));
    shared.retain(|it| !timers.contains(it));
    let shared = [timers, &shared].concat();
    let excluded = shared.iter().copied().collect();
    let gates = gates(model, &excluded);
    let gated = changing().map(|rule| {
        let mut group = support(model, rule, &excluded);
        if !group.is_empty() {
            group.extend(&gates[model.rule(rule).from]);
            group.sort_unstable();
            group.dedup();
        }
        group
    });
    let mut ties = ties(&gated.collect());
    let varying = (0..model.variables.len() as VariableId).filter(|&it| model.varies(it));
    varying.filter(|it| !excluded.contains(it)).for_each(|it| _ = ties.entry(it).or_default());
    [shared, cluster(&ties)].concat()
}

fn has_writes(model: &Model, rule: RuleId) -> bool {
    model.effect_of(rule).is_some_and(|effect| !effect.writes.is_empty())
}

/// The variables that a rule tests or writes.
fn support(model: &Model, rule: RuleId, excluded: &BTreeSet<VariableId>) -> Group {
    let Rule { guard, .. } = model.rule(rule);
    let writes = model.effect_of(rule).into_iter().flat_map(|effect| &effect.writes);
    let variables = guard.iter().chain(writes).map(|(variable, _)| *variable);
    let variables = variables.filter(|it| model.varies(*it) && !excluded.contains(it));
    variables.collect::<BTreeSet<_>>().into_iter().collect()
}

fn ties(groups: &BTreeSet<Group>) -> Ties {
    let mut ties = Ties::new();
    for group in groups.iter().filter(|group| group.len() <= LARGEST_GROUP) {
        for (&a, &b) in group.iter().flat_map(|a| group.iter().map(move |b| (a, b))) {
            if a != b {
                *ties.entry(a).or_default().entry(b).or_default() +=
                    UNIT / (group.len() as u64 - 1);
            }
        }
    }
    ties
}

/// The variables that are tied to far more others than is usual, the most tied first.
fn shared(ties: &Ties) -> Vec<VariableId> {
    let mut degrees: Vec<_> =
        ties.iter().map(|(id, others)| (Reverse(others.len()), *id)).collect();
    degrees.sort_unstable();
    let usual = degrees.get(degrees.len() / 2).map_or(0, |(degree, _)| degree.0);
    let least = (usual * 3).max(LARGEST_GROUP);
    degrees.into_iter().take_while(|(degree, _)| degree.0 >= least).map(|(_, id)| id).collect()
}

/// The variables that change as turns or time pass, those with the most values first. If there are
/// many, each belongs with a part of its own, and none is given.
pub fn timers(model: &Model) -> Vec<VariableId> {
    const MOST: usize = 8;
    let mut internal = vec![Vec::new(); model.locations.len()];
    let (mut pending, mut timers) = (Vec::new(), BTreeSet::new());
    for effect in &model.effects {
        if !model.locations[effect.from].is_wait {
            internal[effect.from].push(effect);
        } else if effect.rules.iter().any(|&rule| model.rule(rule).step.cause.is_idle) {
            pending.push(effect);
        }
    }
    while let Some(effect) = pending.pop() {
        timers.extend(effect.writes.iter().map(|it| it.0).filter(|&it| model.varies(it)));
        pending.append(&mut internal[effect.to]);
    }
    let mut timers = if timers.len() <= MOST { Vec::from_iter(timers) } else { Vec::new() };
    timers.sort_by_key(|&it| Reverse(model.variable(it).values.len()));
    timers
}

/// For each location, the variables of the last obstacle on the easiest way to it. What happens in
/// a vault belongs with the vault's door, although no rule there reads the door.
fn gates(model: &Model, excluded: &BTreeSet<VariableId>) -> Vec<Group> {
    let mut exits: Vec<Vec<(LocationId, Group)>> = vec![Vec::new(); model.locations.len()];
    for effect in model.effects.iter().filter(|effect| effect.from != effect.to) {
        let supports = effect.rules.iter().map(|&rule| support(model, rule, excluded));
        // The checks before a wait lead to it whatever they find.
        let is_check = effect.writes.is_empty() && !model.locations[effect.from].is_wait;
        let least = supports.min_by_key(Vec::len).filter(|_| !is_check);
        exits[effect.from].push((effect.to, least.unwrap_or_default()));
    }
    let mut gates: Vec<Option<Group>> = vec![None; model.locations.len()];
    let mut pending = BinaryHeap::from([Reverse((0, 0, Group::new()))]);
    while let Some(Reverse((obstacles, at, gate))) = pending.pop() {
        if gates[at].is_none() {
            for (to, own) in &exits[at] {
                let (more, gate) = if own.is_empty() { (0, &gate) } else { (1, own) };
                pending.push(Reverse((obstacles + more, *to, gate.clone())));
            }
            gates[at] = Some(gate);
        }
    }
    gates.into_iter().map(Option::unwrap_or_default).collect()
}

/// Joins the two runs of variables that are most strongly tied for their sizes, until none are.
fn cluster(ties: &Ties) -> Vec<VariableId> {
    let mut runs: BTreeMap<VariableId, Group> = ties.keys().map(|&id| (id, vec![id])).collect();
    let mut between = ties.clone();
    let strength = |runs: &BTreeMap<_, Group>, between: &Ties, a, b| {
        Some(between.get(&a)?.get(&b)? * UNIT / (runs[&a].len() * runs[&b].len()) as u64)
    };
    let pairs = ties.iter().flat_map(|(&a, others)| others.keys().map(move |&b| (a, b)));
    let mut pending: BinaryHeap<_> = pairs
        .filter(|(a, b)| a < b)
        .map(|(a, b)| (strength(&runs, &between, a, b), Reverse((a, b))))
        .collect();
    while let Some((then, Reverse((a, b)))) = pending.pop() {
        if then != strength(&runs, &between, a, b) {
            continue;
        }
        let (Some(first), Some(second)) = (runs.remove(&a), runs.remove(&b)) else { continue };
        runs.insert(a, joined(ties, first, second));
        for (other, weight) in between.remove(&b).unwrap_or_default() {
            between.entry(other).or_default().remove(&b);
            if other != a {
                *between.entry(other).or_default().entry(a).or_default() += weight;
                *between.entry(a).or_default().entry(other).or_default() += weight;
            }
        }
        for &other in between[&a].keys() {
            let pair = (a.min(other), a.max(other));
            pending.push((strength(&runs, &between, a, other), Reverse(pair)));
        }
    }
    runs.into_values().flatten().collect()
}

/// Puts two runs end to end, each turned so that its ties to the other are short.
fn joined(ties: &Ties, mut first: Group, mut second: Group) -> Group {
    let leans_to_start = |run: &Group, other: &Group| {
        let other: BTreeSet<_> = other.iter().collect();
        let pull = |(at, id): (usize, &VariableId)| {
            let tied = ties[id].iter().filter(|(it, _)| other.contains(it));
            tied.map(|(_, weight)| *weight as i64).sum::<i64>()
                * (2 * at as i64 + 1 - run.len() as i64)
        };
        run.iter().enumerate().map(pull).sum::<i64>() < 0
    };
    if leans_to_start(&first, &second) {
        first.reverse();
    }
    if !leans_to_start(&second, &first) {
        second.reverse();
    }
    [first, second].concat()
}
