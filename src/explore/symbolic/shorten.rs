//! Takes the detours out of a route.
//!
//! A route through sets does whatever the search did on its way, such as shutting every door. Each
//! stretch that comes back to the wait where it began is left out, if the rest still does its job.

use std::cell::Cell;

use super::model::{LocationId, Model, Outcome, RuleId, Valuation};
use crate::explore::outcome::{Path, Step};

/// The rules that may be applied for all the routes of one search. It takes about a second.
const MOST_RULES: usize = 600_000;
/// The stretches that are tried from one input.
const MOST_STRETCHES: usize = 6;

pub type State = (LocationId, Valuation);

/// What one input did.
pub struct Played {
    pub before: State,
    pub rules: Vec<RuleId>,
    /// `None` if the story is over.
    pub after: Option<State>,
}

pub struct Shortener<'a> {
    model: &'a Model,
    start: &'a Valuation,
    budget: Cell<usize>,
}

impl<'a> Shortener<'a> {
    pub fn new(model: &'a Model, start: &'a Valuation) -> Self {
        Self { model, start, budget: Cell::new(MOST_RULES) }
    }

    /// `is_goal` tests the last input, which always stays.
    pub fn shorten(&self, mut path: Path, is_goal: impl Fn(&Played) -> bool) -> Path {
        // Later routes get their share.
        let floor = self.budget.get() / 3 * 2;
        let mut states = vec![(0, self.start.clone())];
        for step in &path[..path.len().saturating_sub(1)] {
            let next = self.play(states[states.len() - 1].clone(), step).and_then(|it| it.after);
            let Some(next) = next else { return path };
            states.push(next);
        }
        let mut waits: Vec<_> = states.iter().map(|(at, _)| *at).collect();
        for (from, state) in states.iter().enumerate().rev() {
            while self.budget.get() > floor {
                let returns = (from + 1..path.len()).filter(|&to| waits[to] == state.0);
                let works =
                    |&to: &usize| self.play_all(state, &path[to..]).is_some_and(|it| is_goal(&it));
                let Some(to) = returns.take(MOST_STRETCHES).find(works) else { break };
                path.drain(from..to);
                waits.drain(from..to);
            }
        }
        path
    }

    fn play_all(&self, from: &State, steps: &[Step]) -> Option<Played> {
        let (last, others) = steps.split_last()?;
        self.play(
            others.iter().try_fold(from.clone(), |it, step| self.play(it, step)?.after)?,
            last,
        )
    }

    fn play(&self, before: State, step: &Step) -> Option<Played> {
        let ((mut at, mut state), mut rules) = (before.clone(), Vec::new());
        let (mut action, mut rolls) = (step.action.as_ref(), &step.rolls[..]);
        loop {
            self.budget.set(self.budget.get().checked_sub(1)?);
            let fits = |&id: &RuleId| {
                let rule = self.model.rule(id);
                rule.step.action.as_ref() == action
                    && rolls.starts_with(&rule.step.rolls)
                    && rule.result != Outcome::Untried
            };
            let rule = self.model.rules_at(at, &state).into_iter().find(fits)?;
            (action, rolls) = (None, &rolls[self.model.rule(rule).step.rolls.len()..]);
            rules.push(rule);
            let effect = self.model.effect_of(rule);
            let after = effect.map(|effect| (effect.to, state.after(effect)));
            match after {
                Some(next) if !self.model.locations[next.0].is_wait => (at, state) = next,
                _ => return rolls.is_empty().then_some(Played { before, rules, after }),
            }
        }
    }
}
