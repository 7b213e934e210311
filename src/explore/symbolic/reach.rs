//! The states that play can reach, and the way to any of them.

use std::collections::{BTreeSet, VecDeque};

use super::limits::{Attempt, TooLarge};
use super::model::{Assignment, LocationId, Model, RuleId, Valuation, VariableId};
use super::relation::{EdgeId, Relation};
use super::schedule::{Kind, Link, Links};
use super::sets::{Encoding, Set};

/// A model with its rules encoded.
#[derive(Clone, Copy)]
pub struct System<'a> {
    pub model: &'a Model,
    pub encoding: &'a Encoding<'a>,
    pub relation: &'a Relation,
}

impl System<'_> {
    pub fn live_at(&self, at: LocationId) -> impl Iterator<Item = VariableId> {
        self.encoding.variables().filter(move |&it| self.model.is_live(it, at))
    }

    /// Each edge, with where it is from.
    pub fn edges(&self) -> impl DoubleEndedIterator<Item = (LocationId, Link)> {
        let waits = self.model.nearest_waits();
        let mut edges: Vec<_> = self.relation.edges.iter().enumerate().collect();
        // The edges of one input come together, so that it is applied whole before the next.
        edges.sort_by_key(|(_, edge)| edge.subtrees.first());
        edges.into_iter().map(move |(id, edge)| {
            let kind = match waits[edge.to] == Some(edge.from) {
                _ if !self.model.locations[edge.from].is_wait => Kind::Internal,
                true if edge.is_idle && self.encoding.has_timers => Kind::Idle,
                true => Kind::Staying,
                false => Kind::Leaving,
            };
            (edge.from, Link { edge: id, to: edge.to, kind })
        })
    }

    pub fn links(&self) -> Links {
        Links::new(self.model.locations.len(), self.edges())
    }
}

/// All that had been reached at one location by some time.
struct Ring {
    set: Set,
    /// The edge that made it, and the position of the ring that the edge was applied to.
    source: Option<(EdgeId, usize)>,
    /// The inputs that it takes at most, or in a search that is not by layers, its age.
    depth: usize,
}

/// The reached states of each location, with how they grew. Location 0 is the first wait.
///
/// Every state that is new in a ring follows by the ring's edge from one in the source ring, which
/// is older. So going back from ring to ring always ends at the first state.
pub struct Reach {
    rings: Vec<Vec<Ring>>,
    /// For each edge, its version and the number of its source's rings when it was last applied.
    applied: Vec<(usize, usize)>,
    depth: usize,
    empty: Set,
}

/// A state of a location, in the earliest ring that has it.
pub struct Found {
    pub at: LocationId,
    pub ring: usize,
    pub state: Valuation,
}

impl Reach {
    pub fn new(system: System<'_>, start: &Valuation) -> Attempt<Self> {
        let codes: Vec<_> = system.live_at(0).map(|it| (it, start.get(it))).collect();
        let first = Ring { set: system.encoding.cube(&codes)?, source: None, depth: 0 };
        let empty = system.encoding.empty.clone();
        Ok(Self { rings: vec![vec![first]], applied: Vec::new(), depth: 0, empty })
    }

    pub fn at(&self, location: LocationId) -> &Set {
        let latest = self.rings.get(location).and_then(|rings| rings.last());
        latest.map_or(&self.empty, |ring| &ring.set)
    }

    /// The states in which the story waits.
    pub fn count(&self, system: System<'_>) -> f64 {
        let waits = (0..self.rings.len()).filter(|&at| system.model.locations[at].is_wait);
        waits.map(|at| system.encoding.count(self.at(at), system.live_at(at))).sum()
    }

    /// Adds what an edge leads to, and tells whether that was anything new.
    pub fn extend(&mut self, system: System<'_>, edge: EdgeId) -> Attempt<bool> {
        self.make_room(system);
        self.depth += 1;
        self.apply(system, edge, self.rings[system.relation.edges[edge].from].len())
    }

    /// All that the known rules lead to, one input at a time, so that routes are as short as can
    /// be. That makes far larger diagrams, so it gives up after an amount of work.
    pub fn by_layers(system: System<'_>, start: &Valuation, work: u64) -> Attempt<Self> {
        let (mut reach, links) = (Self::new(system, start)?, system.links());
        let limit = system.encoding.diagrams.work() + work;
        reach.make_room(system);
        let mut waits = BTreeSet::from([0]);
        while !waits.is_empty() {
            reach.depth += 1;
            let layer: Vec<_> = waits.iter().map(|&at| (at, reach.rings[at].len())).collect();
            // A route has the first input that reaches its state, so those of last resort go last.
            waits = reach.apply_inputs(system, &links, &layer, false, limit)?;
            waits.extend(reach.apply_inputs(system, &links, &layer, true, limit)?);
        }
        Ok(reach)
    }

    /// Follows one kind of input from some waits, each as of so many rings, to the next waits. It
    /// gives those that grew.
    fn apply_inputs(
        &mut self,
        system: System<'_>,
        links: &Links,
        layer: &[(LocationId, usize)],
        is_last_resort: bool,
        most_work: u64,
    ) -> Attempt<BTreeSet<LocationId>> {
        let is_wait = |at: LocationId| system.model.locations[at].is_wait;
        let (mut pending, mut grown) = (VecDeque::from(layer.to_vec()), BTreeSet::new());
        while let Some((at, rings)) = pending.pop_front() {
            let rings = if is_wait(at) { rings } else { self.rings[at].len() };
            for &Link { edge, to, .. } in links.of(at) {
                if is_wait(at) && system.relation.edges[edge].is_last_resort != is_last_resort {
                    continue;
                }
                match self.apply(system, edge, rings)? {
                    true if is_wait(to) => _ = grown.insert(to),
                    true => pending.push_back((to, 0)),
                    false => {}
                }
                (system.encoding.diagrams.work() <= most_work).then_some(()).ok_or(TooLarge)?;
            }
        }
        Ok(grown)
    }

    fn make_room(&mut self, system: System<'_>) {
        self.rings.resize_with(system.model.locations.len(), Vec::new);
        self.applied.resize(system.relation.edges.len(), (0, 0));
    }

    /// Applies an edge to the last of so many rings, and tells whether its target grew.
    fn apply(&mut self, system: System<'_>, id: EdgeId, rings: usize) -> Attempt<bool> {
        // What applying an edge costs beyond the nodes that it makes.
        const OVERHEAD: u64 = 5;
        let (edge, encoding) = (&system.relation.edges[id], system.encoding);
        let now = (edge.version, rings);
        if rings == 0 || std::mem::replace(&mut self.applied[id], now) == now {
            return Ok(false);
        }
        encoding.diagrams.spend(OVERHEAD * edge.cases.len() as u64);
        encoding.diagrams.check()?;
        let image = edge.image(encoding, &self.rings[edge.from][rings - 1].set)?;
        let set = self.at(edge.to).or(&image)?;
        let has_grown = set != *self.at(edge.to);
        if has_grown {
            self.rings[edge.to].push(Ring {
                set,
                source: Some((id, rings - 1)),
                depth: self.depth,
            });
        }
        Ok(has_grown)
    }

    /// The first state that `pick` finds at a location, among those that are less deep than a bound.
    pub fn earliest(
        &self,
        at: LocationId,
        depth: usize,
        mut pick: impl FnMut(&Set) -> Option<Valuation>,
    ) -> Option<Found> {
        let rings = self.rings.get(at)?;
        let rings = &rings[..rings.partition_point(|ring| ring.depth < depth)];
        pick(&rings.last()?.set)?;
        let ring = rings.partition_point(|ring| pick(&ring.set).is_none());
        Some(Found { at, ring, state: pick(&rings[ring].set)? })
    }

    pub fn depth(&self, found: &Found) -> usize {
        self.rings[found.at][found.ring].depth
    }

    /// The rules that lead from the first state to one that has been found.
    pub fn rules_to(&self, system: System<'_>, mut found: Found) -> Option<Vec<RuleId>> {
        let mut rules = Vec::new();
        while let Some((edge, source)) = self.rings[found.at][found.ring].source {
            let from = system.relation.edges[edge].from;
            let (rule, state) = predecessor(system, edge, &self.rings[from][source].set, &found)?;
            let has_it = |ring: &Ring| system.encoding.contains(&ring.set, &state);
            let ring = self.rings[from][..source].partition_point(|ring| !has_it(ring));
            rules.push(rule);
            found = Found { at: from, ring, state };
        }
        rules.reverse();
        Some(rules)
    }
}

/// A rule of an edge, and a member of a set that it turns into the state that was found.
fn predecessor(
    system: System<'_>,
    edge: EdgeId,
    set: &Set,
    Found { at, state, .. }: &Found,
) -> Option<(RuleId, Valuation)> {
    let System { model, encoding, relation } = system;
    let effects = relation.edges[edge].cases.iter().map(|case| model.effect(case.effect));
    effects.filter(|effect| state.has(&effect.writes)).find_map(|effect| {
        let is_kept = |variable: VariableId| {
            model.varies(variable)
                && model.is_live(variable, *at)
                && effect.writes.iter().all(|it| it.0 != variable)
        };
        let kept: Vec<Assignment> =
            encoding.variables().filter(|&it| is_kept(it)).map(|it| (it, state.get(it))).collect();
        effect.rules.iter().find_map(|&rule| {
            let guard = &model.rule(rule).guard;
            guard.iter().all(|&(it, code)| !is_kept(it) || state.get(it) == code).then_some(())?;
            Some((rule, encoding.member(set, &[&kept[..], guard].concat())?))
        })
    })
}
