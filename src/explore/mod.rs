//! The explorer: a breadth-first search over a story's states, with the same result in every run.
//!
//! Each state that is kept is one that a player can really be in, so every route replays. States
//! that differ only in what cannot change play count as one: [`needs`] works out what that is.

mod catalogue;
mod content;
mod flow;
mod gaps;
mod graph;
mod hints;
mod identity;
mod liveness;
mod moves;
mod need;
mod needs;
mod packed;
mod report;
mod rolls;
mod samples;
mod scout;
mod search;
mod softlocks;
mod stretch;
#[cfg(test)]
mod tests;
mod things;
mod unreached;
mod uses;
mod watch;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use self::graph::Mark;
use crate::debug::Route;
use crate::engine::{Place, Settings};
use crate::world::World;
pub use report::{Finding, Kind, Report};

pub struct Explorer<'a> {
    pub world: &'a Arc<World>,
    pub settings: Settings,
    /// With none, there is a limit all the same, and it falls if a value seems to grow without end.
    pub max_states: Option<u32>,
    /// Whether to try the built-in `drop`.
    pub drops: bool,
    /// Setting it ends the search, with what has been found so far.
    pub cancel: &'a AtomicBool,
    pub on_progress: &'a (dyn Fn(Progress) + Sync),
}

#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub found: usize,
    /// The states whose every move has been tried.
    pub searched: usize,
}

impl<'a> Explorer<'a> {
    pub fn new(world: &'a Arc<World>, settings: Settings, cancel: &'a AtomicBool) -> Self {
        Self { world, settings, max_states: None, drops: false, cancel, on_progress: &|_| {} }
    }

    /// It fails only if its threads cannot be started.
    pub fn explore(&self) -> anyhow::Result<Report> {
        let (graph, needs) = search::run(self, None)?;
        Ok(Report::new(self, &graph, &needs))
    }

    /// The route with the fewest inputs that ends just before a block or a Lua line.
    pub fn reach(&self, place: Place) -> anyhow::Result<Route> {
        let goal = Mark::at(place);
        let (graph, _) = search::run(self, Some(goal))?;
        let sources = &self.world.sources;
        let (at, states) = (sources.locate(place.span(sources)), report::states(&graph));
        match (graph.marks.get(&goal), graph.gaps.first()) {
            (Some(&trail), _) => Ok(graph.route(trail)),
            (None, None) => {
                anyhow::bail!("No way of playing reaches {at}: the story has {states}.")
            }
            (None, Some(gap)) => {
                anyhow::bail!("{at} was not reached in {states}. {}", gap.describe(self.world))
            }
        }
    }
}
