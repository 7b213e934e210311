//! The search that lists states one by one.
//!
//! It goes breadth first while the story seems small. After that it prefers what is new, so that a
//! story too large to finish is still played deep. The result is the same in every run.

mod frontier;
mod graph;
mod packed;
mod rolls;
mod search;
mod softlocks;
mod worker;

use self::search::Search;
use super::gaps::Gap;
use super::outcome::Outcome;
use super::plan::Plan;
use super::report::find_paths;
use super::request::Explorer;

/// Room for the deepest nesting that the limits allow.
const STACK_BYTES: usize = 32 << 20;
/// A story with no more states than this is searched breadth first.
pub const FEW_STATES: usize = search::FEW_STATES;

/// Searches, and starts again whenever play shows the plan to be wrong. With `only_if_few`, it
/// stops once the states are no longer few. It also tells whether it came to its end.
pub fn search(
    explorer: &Explorer<'_>,
    plan: &mut Plan<'_>,
    only_if_few: bool,
) -> anyhow::Result<(Outcome, bool)> {
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build()?;
    loop {
        let mut search = Search::new(explorer, plan);
        let has_ended = pool.install(|| search.run(only_if_few));
        let (is_reached, is_refuted) =
            (search.is_reached(), plan.is_refuted_by(&search.observations));
        if !is_refuted || is_reached || explorer.interruption().is_some() {
            let outcome = pool.install(|| finish(search, has_ended, is_refuted));
            return Ok((outcome, has_ended || is_reached || explorer.interruption().is_some()));
        }
        let observations = search.observations;
        pool.broadcast(|_| worker::forget());
        plan.refine(&observations);
    }
}

fn finish(mut search: Search<'_>, has_ended: bool, is_refuted: bool) -> Outcome {
    if is_refuted {
        search.graph.gaps.insert(search.explorer.interruption().unwrap_or(Gap::Cancelled));
        search.graph.trust_nothing();
    }
    search.graph.shorten();
    let wants_softlocks = has_ended && search.plan.goal.is_none();
    let softlocks = if wants_softlocks { softlocks::softlocks(&search) } else { Vec::new() };
    let graph = &search.graph;
    let (states, marks) = (graph.states() as f64, graph.marks.keys().copied().collect());
    let mut outcome =
        Outcome { states, marks, softlocks, gaps: graph.gaps.clone(), ..Outcome::default() };
    find_paths(search.plan, &mut outcome, |mark| Some(graph.path(*graph.marks.get(&mark)?)));
    outcome
}
