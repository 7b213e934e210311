//! The model's rules as operations on sets.

use rustc_hash::FxHashMap;

use super::limits::Attempt;
use super::model::{EffectId, LocationId, Model, VariableId};
use super::sets::{Encoding, Set};

pub type EdgeId = usize;

/// The effects between two locations that write the same variables. They are applied as one, since
/// a set that has had only some of them, such as a count's lower steps, makes a larger diagram.
pub struct Edge {
    pub from: LocationId,
    pub to: LocationId,
    pub cases: Vec<Case>,
    /// What is written, and what is no longer live.
    forgotten: Set,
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
    /// For each effect: its edge, its position there, and how many of its rules have been added.
    added: Vec<(EdgeId, usize, usize)>,
}

impl Relation {
    /// Adds the rules that have been learnt since it was last called.
    pub fn update(&mut self, model: &Model, encoding: &Encoding<'_>) -> Attempt<()> {
        for (id, effect) in model.effects.iter().enumerate() {
            if id == self.added.len() {
                self.add_case(model, encoding, id as EffectId)?;
            }
            let (edge, case, added) = &mut self.added[id];
            let rules = &effect.rules[std::mem::replace(added, effect.rules.len())..];
            if rules.is_empty() || (effect.from == effect.to && effect.writes.is_empty()) {
                continue;
            }
            // Short guards come first, since a command that always applies makes the rest needless.
            let mut guards: Vec<_> = rules.iter().map(|&rule| &model.rule(rule).guard).collect();
            guards.sort_by_cached_key(|guard| guard.iter().filter(|it| model.varies(it.0)).count());
            let edge = &mut self.edges[*edge];
            let all = &mut edge.cases[*case].guard;
            for guard in guards {
                if !all.is_everything() {
                    *all = all.or(&encoding.cube(guard)?)?;
                    encoding.diagrams.check()?;
                }
            }
            edge.version += 1;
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
            self.edges.push(Edge { from, to, cases: Vec::new(), forgotten, version: 0 });
        }
        let cases = &mut self.edges[edge].cases;
        self.added.push((edge, cases.len(), 0));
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
