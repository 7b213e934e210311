//! Searches backwards: for the states that can still be won, and for the inputs that leave them.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::limits::{Attempt, TooLarge};
use super::model::{LocationId, Model, Outcome, RuleId, Valuation};
use super::reach::{Found, Reach, System};
use super::relation::Edge;
use super::schedule::{Link, Links};
use super::sets::Set;
use super::shorten::{Played, Shortener};
use crate::explore::outcome::{Cause, Mark, Softlock, goal_test};
use crate::world::EntityId;

pub struct Backward<'a> {
    pub system: System<'a>,
    pub reach: &'a Reach,
    pub shortener: &'a Shortener<'a>,
}

impl Backward<'_> {
    /// Whether some input can go round a loop for ever, with no way to a wait or an ending.
    pub fn can_run_for_ever(&self) -> Attempt<bool> {
        let model = self.system.model;
        let is_within_input = |edge: &Edge| !model.locations[edge.from].is_wait;
        if !self.links(is_within_input).has_loop() {
            return Ok(false);
        }
        let stops =
            (0..).zip(&model.rules).filter(|(_, it)| !matches!(it.result, Outcome::Goes(_)));
        let mut sets = self.enabling(stops.map(|(id, _)| id))?;
        self.waits().for_each(|at| sets[at] = self.reach.at(at).clone());
        let sets = self.leading_to(sets, is_within_input)?;
        Ok(sets.iter().enumerate().any(|(at, set)| set != self.reach.at(at)))
    }

    /// The nearest for each option or command that crosses the line, and one for all idle ones.
    pub fn softlocks(&self) -> Attempt<Vec<Softlock>> {
        let model = self.system.model;
        let Some(is_goal) = goal_test(model.marks.keys()) else { return Ok(Vec::new()) };
        let ends = model.marks.iter().filter(|(mark, _)| is_goal(mark));
        let mut goals: Vec<RuleId> = ends.flat_map(|(_, rules)| rules).copied().collect();
        goals.sort_unstable();
        let untried = (0..).zip(&model.rules).filter(|(_, it)| it.result == Outcome::Untried);
        let untried: Vec<RuleId> = untried.map(|(id, _)| id).collect();
        let mut softlocks = self.crossings(&[&goals[..], &untried].concat(), true)?;
        if !untried.is_empty() {
            softlocks.extend(self.crossings(&goals, false)?);
        }
        Ok(softlocks)
    }

    fn crossings(&self, goals: &[RuleId], is_proved: bool) -> Attempt<Vec<Softlock>> {
        let System { model, encoding, .. } = self.system;
        let hopeful = self.leading_to(self.enabling(goals.iter().copied())?, |_| true)?;
        let mut doomed = vec![encoding.empty.clone(); model.locations.len()];
        for at in self.waits() {
            doomed[at] = self.reach.at(at).without(&hopeful[at])?;
        }
        let doomed = self.leading_to(doomed, |edge| !model.locations[edge.from].is_wait)?;
        let mut nearest: BTreeMap<Cause, Found> = BTreeMap::new();
        for ((at, cause), set) in self.sources_by_cause(&hopeful, &doomed)? {
            let bound = nearest.get(&cause).map_or(usize::MAX, |found| self.reach.depth(found));
            let pick = |ring: &Set| encoding.member(&ring.and(&set).ok()?, &[]);
            nearest.extend(self.reach.earliest(at, bound, pick).map(|found| (cause, found)));
        }
        let softlock = |(cause, found): (Cause, Found)| {
            let (last, to) = self.doom(&found, &cause, &doomed)?;
            let rules = [self.reach.rules_to(self.system, found)?, last].concat();
            let crosses = |Played { before: (from, before), after, .. }: &Played| {
                encoding.contains(&hopeful[*from], before)
                    && matches!(after, Some((at, it)) if *at == to && encoding.contains(&doomed[to], it))
            };
            let path = self.shortener.shorten(model.path_of(&rules), crosses);
            Some(Softlock { path, rooms: rooms_from(model, to), is_proved })
        };
        nearest.into_iter().map(|it| softlock(it).ok_or(TooLarge)).collect()
    }

    /// The hopeful states from which each cause can lead to a doomed wait. Where even waiting does,
    /// time is the cause, whatever else is done.
    fn sources_by_cause(
        &self,
        hopeful: &[Set],
        doomed: &[Set],
    ) -> Attempt<BTreeMap<(LocationId, Cause), Set>> {
        let System { model, encoding, relation } = self.system;
        let mut sources = BTreeMap::new();
        let inputs = relation.edges.iter().filter(|edge| model.locations[edge.from].is_wait);
        for edge in inputs.filter(|edge| !doomed[edge.to].is_empty()) {
            for case in &edge.cases {
                encoding.diagrams.check()?;
                let crossing = case.preimage(&doomed[edge.to])?.and(&hopeful[edge.from])?;
                let rules = model.effect(case.effect).rules.iter().map(|&it| model.rule(it));
                for rule in rules.filter(|it| encoding.member(&crossing, &it.guard).is_some()) {
                    let key = (edge.from, rule.step.cause.grouped());
                    let set = sources.entry(key).or_insert_with(|| encoding.empty.clone());
                    *set = set.or(&crossing.and(&encoding.cube(&rule.guard)?)?)?;
                }
            }
        }
        let late = sources.iter().filter(|((_, cause), _)| cause.is_idle);
        let late: BTreeMap<_, Set> = late.map(|((at, _), set)| (*at, set.clone())).collect();
        for ((at, _), set) in sources.iter_mut().filter(|((_, cause), _)| !cause.is_idle) {
            *set = set.without(late.get(at).unwrap_or(&encoding.empty))?;
        }
        Ok(sources)
    }

    /// The rules of one input that lead from a state to a doomed wait, and that wait.
    fn doom(
        &self,
        from: &Found,
        cause: &Cause,
        doomed: &[Set],
    ) -> Option<(Vec<RuleId>, LocationId)> {
        let System { model, encoding, .. } = self.system;
        let mut pending = vec![(from.at, from.state.clone(), Vec::new())];
        let mut seen: FxHashSet<(LocationId, Valuation)> = FxHashSet::default();
        while let Some((at, state, rules)) = pending.pop() {
            if !rules.is_empty() && model.locations[at].is_wait {
                return Some((rules, at));
            }
            let is_meant =
                |it: &RuleId| !rules.is_empty() || model.rule(*it).step.cause.grouped() == *cause;
            for rule in model.rules_at(at, &state).into_iter().filter(is_meant).rev() {
                let Some(effect) = model.effect_of(rule) else { continue };
                let next = state.after(effect);
                if encoding.contains(&doomed[effect.to], &next)
                    && seen.insert((effect.to, next.clone()))
                {
                    pending.push((effect.to, next, [&rules[..], &[rule]].concat()));
                }
            }
        }
        None
    }

    fn waits(&self) -> impl Iterator<Item = LocationId> {
        let locations = self.system.model.locations.iter().enumerate();
        locations.filter(|(_, location)| location.is_wait).map(|(at, _)| at)
    }

    /// For each location, the reached states in which one of some rules applies.
    fn enabling(&self, rules: impl Iterator<Item = RuleId>) -> Attempt<Vec<Set>> {
        let System { model, encoding, .. } = self.system;
        let mut sets = vec![encoding.empty.clone(); model.locations.len()];
        for rule in rules.map(|id| model.rule(id)) {
            encoding.diagrams.check()?;
            sets[rule.from] = sets[rule.from].or(&encoding.cube(&rule.guard)?)?;
        }
        sets.iter().enumerate().map(|(at, set)| set.and(self.reach.at(at))).collect()
    }

    fn links(&self, is_used: impl Fn(&Edge) -> bool) -> Links {
        let edges = self.system.edges().rev();
        let used = edges.filter(|(_, link)| is_used(&self.system.relation.edges[link.edge]));
        let reversed = used.map(|(from, link)| (link.to, Link { to: from, ..link }));
        Links::new(self.system.model.locations.len(), reversed)
    }

    /// Adds the reached states that lead into these sets by some edges.
    fn leading_to(&self, mut sets: Vec<Set>, is_used: impl Fn(&Edge) -> bool) -> Attempt<Vec<Set>> {
        let System { encoding, relation, .. } = self.system;
        let mut applied = vec![encoding.empty.clone(); relation.edges.len()];
        self.links(is_used).saturate(0, |id| {
            let edge = &relation.edges[id];
            if applied[id] == sets[edge.to] || sets[edge.from] == *self.reach.at(edge.from) {
                return Ok(false);
            }
            applied[id] = sets[edge.to].clone();
            encoding.diagrams.check()?;
            let sources = edge.preimage(encoding, &sets[edge.to])?.and(self.reach.at(edge.from))?;
            let grown = sets[edge.from].or(&sources)?;
            Ok(std::mem::replace(&mut sets[edge.from], grown) != sets[edge.from])
        })?;
        Ok(sets)
    }
}

/// The rooms that any rules lead to from a location, unless they are all the rooms of the story.
fn rooms_from(model: &Model, from: LocationId) -> Option<BTreeSet<EntityId>> {
    let mut targets = vec![Vec::new(); model.locations.len()];
    model.effects.iter().for_each(|effect| targets[effect.from].push(effect.to));
    let (mut seen, mut pending) = (FxHashSet::from_iter([from]), vec![from]);
    while let Some(at) = pending.pop() {
        pending.extend(targets[at].iter().filter(|&&to| seen.insert(to)));
    }
    let rooms: BTreeSet<_> =
        seen.iter().map(|&at| model.locations[at].room).collect::<Option<_>>()?;
    let is_elsewhere = |mark: &Mark| matches!(mark, Mark::Room(room) if !rooms.contains(room));
    let first = model.locations[0].room.map(Mark::Room);
    model.marks.keys().chain(&first).any(is_elsewhere).then_some(rooms)
}
