//! The model's rules as operations on sets.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::limits::Attempt;
use super::model::{EffectId, LocationId, Model, Outcome, SubtreeId, VariableId};
use super::sets::{Encoding, Set};

pub type EdgeId = usize;

/// The effects between two locations that write the same variables. They are applied as one, since
/// a set that has had only some of them, such as a count's lower steps, makes a larger diagram.
pub struct Edge {
    pub from: LocationId,
    pub to: LocationId,
    pub cases: Vec<Case>,
    /// Where its rules are. Those that have yet to be learnt are likely to be there too.
    pub subtrees: BTreeSet<SubtreeId>,
    /// What is written, and what is no longer live.
    forgotten: Set,
    /// Some input that takes it only lets a turn or some time pass.
    pub is_idle: bool,
    /// Every input that takes it is one that a route should avoid.
    pub is_last_resort: bool,
    /// Counts its changes.
    pub version: usize,
}

pub struct Case {
    pub effect: EffectId,
    guard: Set,
    writes: Set,
}

#[derive(Default)]
pub struct Relation {
    pub edges: Vec<Edge>,
    ids: FxHashMap<(LocationId, LocationId, Vec<VariableId>), EdgeId>,
    /// For each effect, its edge and its position there.
    cases: Vec<(EdgeId, usize)>,
    /// How many of the model's rules it has.
    rules: usize,
}

impl Relation {
    /// Adds the rules that have been learnt since it was last called.
    pub fn update(&mut self, model: &Model, encoding: &Encoding<'_>) -> Attempt<()> {
        encoding.add_counts(model)?;
        for effect in self.cases.len()..model.effects.len() {
            self.add_case(model, encoding, effect as EffectId)?;
        }
        let first = std::mem::replace(&mut self.rules, model.rules.len());
        let mut rules: Vec<_> = model.rules[first..].iter().collect();
        // Short guards come first, since a command that always applies makes the rest needless.
        rules.sort_by_cached_key(|rule| rule.guard.iter().filter(|it| model.varies(it.0)).count());
        for rule in rules {
            let Outcome::Goes(id) = rule.result else { continue };
            let (effect, (edge, case)) = (model.effect(id), self.cases[id as usize]);
            let edge = &mut self.edges[edge];
            edge.is_idle |= rule.step.cause.is_idle;
            edge.is_last_resort &= rule.step.cause.is_last_resort();
            let all = &mut edge.cases[case].guard;
            if !all.is_everything() && (effect.from != effect.to || !effect.writes.is_empty()) {
                *all = all.or(&encoding.cube(&rule.guard)?)?;
                encoding.diagrams.check()?;
                edge.subtrees.insert(rule.subtree);
                edge.version += 1;
            }
        }
        Ok(())
    }

    fn add_case(&mut self, model: &Model, encoding: &Encoding<'_>, id: EffectId) -> Attempt<()> {
        let effect = model.effect(id);
        let (from, to) = (effect.from, effect.to);
        let written: Vec<_> = effect.writes.iter().map(|(variable, _)| *variable).collect();
        let edge = *self.ids.entry((from, to, written.clone())).or_insert(self.edges.len());
        if edge == self.edges.len() {
            let is_forgotten = |it: &VariableId| {
                model.is_live(*it, from) && (written.contains(it) || !model.is_live(*it, to))
            };
            let forgotten = encoding.names(encoding.variables().filter(is_forgotten))?;
            let (cases, subtrees) = Default::default();
            self.edges.push(Edge {
                from,
                to,
                cases,
                subtrees,
                forgotten,
                is_idle: false,
                is_last_resort: true,
                version: 0,
            });
        }
        let cases = &mut self.edges[edge].cases;
        self.cases.push((edge, cases.len()));
        let (guard, writes) = (encoding.empty.clone(), encoding.cube(&effect.writes)?);
        cases.push(Case { effect: id, guard, writes });
        Ok(())
    }
}

impl Edge {
    /// Where it leads from a set.
    pub fn image(&self, encoding: &Encoding<'_>, set: &Set) -> Attempt<Set> {
        self.cases.iter().try_fold(encoding.empty.clone(), |all, case| {
            all.or(&set.and_forget(&case.guard, &self.forgotten)?.and(&case.writes)?)
        })
    }

    /// The valuations from which it leads into a set.
    pub fn preimage(&self, encoding: &Encoding<'_>, set: &Set) -> Attempt<Set> {
        self.cases.iter().try_fold(encoding.empty.clone(), |all, case| all.or(&case.preimage(set)?))
    }
}

impl Case {
    pub fn preimage(&self, set: &Set) -> Attempt<Set> {
        set.before(&self.writes)?.and(&self.guard)
    }
}
