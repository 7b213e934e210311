//! Plays the model one state at a time, to learn many rules before any set is worked out.

use super::learner::Learner;
use super::limits::Attempt;
use super::model::{LocationId, Outcome, Valuation};

#[derive(Default)]
pub struct Walker {
    /// How often each effect has been taken.
    uses: Vec<u32>,
    steps: u64,
}

impl Walker {
    /// Takes the least used effect again and again, until so many steps in a row teach nothing. At
    /// a dead end it goes on from a state that did.
    pub fn walk(
        &mut self,
        learner: &mut Learner<'_>,
        from: (LocationId, Valuation),
        most_idle: usize,
    ) -> Attempt<()> {
        const MOST_KEPT: usize = 512;
        const STALE_STEPS: usize = 1_000;
        let (mut kept, (mut at, mut state), mut idle) = (vec![from.clone()], from, 0);
        while idle <= most_idle {
            let known = learner.model.rules.len();
            let rules = learner.rules_at(at, &state)?;
            let model = &learner.model;
            idle += 1;
            if model.rules.len() > known {
                idle = 0;
                kept.push((at, state.clone()));
                if kept.len() > MOST_KEPT {
                    kept.swap_remove(self.random() % MOST_KEPT);
                }
            }
            self.uses.resize(model.effects.len(), 0);
            let effects = rules.iter().filter_map(|&rule| match model.rule(rule).result {
                Outcome::Goes(effect) => Some((effect as usize, model.effect(effect))),
                Outcome::Stops | Outcome::Untried => None,
            });
            let changes = effects.filter(|(_, it)| it.to != at || !state.has(&it.writes));
            let least = changes.min_by_key(|(id, _)| (self.uses[*id], self.random()));
            // Many dead ends still have moves.
            (at, state) = match least.filter(|_| idle % STALE_STEPS != STALE_STEPS - 1) {
                Some((id, effect)) => {
                    self.uses[id] += 1;
                    (effect.to, state.after(effect))
                }
                None => kept[self.random() % kept.len()].clone(),
            };
        }
        Ok(())
    }

    /// The same sequence in every run.
    fn random(&mut self) -> usize {
        self.steps += 1;
        xxhash_rust::xxh3::xxh3_64(&self.steps.to_le_bytes()) as usize
    }
}
