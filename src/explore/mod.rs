//! The explorer: searches every way to play a story.
//!
//! [`analysis`] works out which states count as one. A story with few states is searched by listing
//! them ([`explicit`]). One with more is searched as sets ([`symbolic`]). If that is too much as
//! well, the listing goes as deep as its limits let it. Every route is replayed on the real machine
//! before it is reported.

mod analysis;
mod explicit;
mod gaps;
mod identity;
mod moves;
mod outcome;
mod plan;
mod replay;
mod report;
mod request;
mod runner;
mod symbolic;
#[cfg(test)]
mod tests;
mod world_index;

use anyhow::{Context, bail};

use self::outcome::{Mark, Outcome};
use self::plan::Plan;
use self::report::Reporter;
use self::request::Question;
use crate::debug::Route;
use crate::engine::Place;
pub use report::{Finding, Kind, NO_ENDING, Report};
pub use request::{Explorer, Progress};

impl Explorer<'_> {
    /// It fails if a condition does not compile, or its threads cannot be started.
    pub fn explore(&self) -> anyhow::Result<Report> {
        let question = |text: &String| {
            Question::new(self.world, text, false).with_context(|| format!("`{text}`"))
        };
        let questions: Vec<_> = self.always.iter().map(question).collect::<anyhow::Result<_>>()?;
        let mut plan = Plan::new(self, &questions, None);
        let outcome = self.search(&mut plan)?;
        Ok(Reporter::new(&plan, &outcome).report())
    }

    /// A route that ends just before a block or a Lua line.
    pub fn reach(&self, place: Place) -> anyhow::Result<Route> {
        let sources = &self.world.sources;
        self.route_to(Mark::at(place), &[], &sources.locate(place.span(sources)).to_string())
    }

    /// A route to a wait at which a condition holds.
    pub fn reach_if(&self, condition: &str) -> anyhow::Result<Route> {
        let question = Question::new(self.world, condition, true)?;
        let goal = format!("a wait where `{}` holds", question.text);
        self.route_to(Mark::Answer(0), &[question], &goal)
    }

    fn route_to(&self, goal: Mark, questions: &[Question], name: &str) -> anyhow::Result<Route> {
        let mut plan = Plan::new(self, questions, Some(goal));
        let outcome = self.search(&mut plan)?;
        let states = report::states(outcome.states);
        match (outcome.marks.contains(&goal), outcome.gaps.first()) {
            (true, _) => Reporter::new(&plan, &outcome)
                .route_to(goal)
                .with_context(|| gaps::Gap::Replay.describe(self.world)),
            (false, None) => bail!("No way of playing reaches {name}: the story has {states}."),
            (false, Some(gap)) => {
                bail!("The search did not reach {name} in {states}. {}", gap.describe(self.world))
            }
        }
    }

    fn search(&self, plan: &mut Plan<'_>) -> anyhow::Result<Outcome> {
        let mut first = Outcome::default();
        if !self.forces_sets {
            let has_ended;
            let may_be_many =
                self.max_states.is_none_or(|most| most as usize > explicit::FEW_STATES);
            (first, has_ended) = explicit::search(self, plan, may_be_many)?;
            if has_ended {
                return Ok(first);
            }
        }
        let Some(mut outcome) = symbolic::search(self, plan) else {
            let (outcome, _) = explicit::search(self, plan, false)?;
            // An interruption can leave the last search with less than the first had.
            first.gaps.extend(self.interruption());
            return Ok(if outcome.states < first.states && !first.gaps.is_empty() {
                first
            } else {
                outcome
            });
        };
        // What lies near the start was found breadth first, by the shortest route.
        for (mark, path) in first.paths {
            if let Some(other) = outcome.paths.get_mut(&mark).filter(|it| it.len() > path.len()) {
                *other = path;
            }
        }
        Ok(outcome)
    }
}
