//! The search of sets of states, for stories with too many to list.
//!
//! The [`learner`] runs the real machine and notes what it read and wrote, which gives a [`model`]
//! of rules. The states that those rules reach are worked out as decision diagrams. Any of those
//! states that no rule covers is run in its turn, until there is none. Then the model is the story.

mod backward;
mod forward;
mod learner;
mod limits;
mod model;
mod order;
mod reach;
mod relation;
mod schedule;
mod segment;
mod sets;
mod shorten;
mod variables;
mod walk;

use rustc_hash::FxHashSet;

use self::backward::Backward;
use self::forward::Forward;
use self::learner::Learner;
use self::limits::{Attempt, TooLarge};
use self::model::{Model, Valuation};
use self::reach::{Reach, System};
use self::sets::{Diagrams, Encoding};
use self::shorten::{Played, Shortener};
use self::variables::Splits;
use self::walk::Walker;
use super::outcome::{Mark, Outcome, Path};
use super::plan::Plan;
use super::report::find_paths;
use super::request::{Explorer, Progress};

/// The steps after which the first walk ends, if it learns nothing.
const IDLE_STEPS: usize = 10_000;
/// The work that is spent on making routes as short as can be.
const LAYERS_WORK: u64 = 4_000_000;
/// With more states than this, that work is seldom enough.
const MOST_LAYERED_STATES: f64 = 2e6;

/// Searches, and starts again whenever play shows the plan to be wrong. `None` if the story is too
/// much for this search.
pub fn search(explorer: &Explorer<'_>, plan: &mut Plan<'_>) -> Option<Outcome> {
    let outcome = Diagrams::with(explorer, |diagrams| {
        let mut splits = Splits::default();
        loop {
            let mut learner = Learner::new(explorer, plan, diagrams, splits);
            let outcome = pass(explorer, &mut learner);
            let is_outdated = learner.variables.is_outdated();
            splits = learner.variables.next_splits();
            let observations = learner.into_observations();
            if !plan.refine(&observations) && !is_outdated {
                return outcome?.ok_or(TooLarge);
            }
        }
    });
    outcome.ok()
}

/// `None` if the plan has turned out wrong.
fn pass(explorer: &Explorer<'_>, learner: &mut Learner<'_>) -> Attempt<Option<Outcome>> {
    let (start, opening) = learner.open()?;
    let mut walker = Walker::default();
    walker.walk(learner, (0, start.clone()), IDLE_STEPS)?;
    while !learner.is_refuted() {
        let encoding = &Encoding::new(learner.diagrams, &learner.model);
        let mut forward = Forward::new(learner, &mut walker, encoding, &start)?;
        while encoding.fits(&forward.learner.model) && !forward.learner.is_refuted() {
            let is_whole = forward.round()?;
            let (system, reach) = (forward.system(), &forward.reach);
            let states = reach.count(system);
            (explorer.on_progress)(Progress { found: states, searched: states });
            if explorer.max_states.is_some_and(|most| states > f64::from(most)) {
                return Err(TooLarge);
            }
            let goal = forward.learner.plan.goal;
            if is_whole || goal.is_some_and(|it| path_to(system, reach, it).is_some()) {
                return finish(&forward, &start, &opening).map(Some);
            }
        }
    }
    Ok(None)
}

fn finish(
    forward: &Forward<'_, '_>,
    start: &Valuation,
    opening: &FxHashSet<Mark>,
) -> Attempt<Outcome> {
    let (learner, system) = (&forward.learner, forward.system());
    let (plan, states) = (learner.plan, forward.reach.count(system));
    let layers =
        (states <= MOST_LAYERED_STATES).then(|| Reach::by_layers(system, start, LAYERS_WORK));
    let layers = layers.and_then(Result::ok);
    let reach = layers.as_ref().unwrap_or(&forward.reach);
    let shortener = &Shortener::new(system.model, start);
    let backward = Backward { system, reach, shortener };
    let is_reached = plan.goal.is_some_and(|goal| system.model.marks.contains_key(&goal));
    if !is_reached && backward.can_run_for_ever()? {
        return Err(TooLarge);
    }
    let softlocks = if plan.goal.is_some() { Vec::new() } else { backward.softlocks()? };
    let marks = system.model.marks.keys().chain(opening).copied().collect();
    let mut outcome =
        Outcome { states, marks, softlocks, gaps: learner.gaps.clone(), ..Outcome::default() };
    find_paths(plan, &mut outcome, |mark| match opening.contains(&mark) {
        true => Some(Path::new()),
        false if layers.is_some() => path_to(system, reach, mark),
        false => path_to(system, reach, mark)
            .map(|path| shortener.shorten(path, |last| comes_to(system.model, last, mark))),
    });
    Ok(outcome)
}

/// The way to the earliest state in which a rule with a mark applies, and that rule. Among ways that
/// are as short, it prefers one with no input of last resort.
fn path_to(system: System<'_>, reach: &Reach, mark: Mark) -> Option<Path> {
    const MOST_TIES: usize = 16;
    let System { model, encoding, .. } = system;
    let (mut nearest, mut least) = (Vec::new(), usize::MAX);
    for &id in model.marks.get(&mark)? {
        let rule = model.rule(id);
        let own = usize::from(rule.step.action.is_some());
        let bound = least.saturating_add(usize::from(nearest.len() < MOST_TIES));
        let pick = |set: &_| encoding.member(set, &rule.guard);
        if let Some(found) = reach.earliest(rule.from, bound.saturating_sub(own), pick) {
            let depth = reach.depth(&found) + own;
            if std::mem::replace(&mut least, depth) > depth {
                nearest.clear();
            }
            nearest.push((found, id));
        }
    }
    let mut paths = nearest.into_iter().filter_map(|(found, last)| {
        Some(model.path_of(&[reach.rules_to(system, found)?, vec![last]].concat()))
    });
    let is_preferred = |path: &Path| !path.iter().any(|step| step.cause.is_last_resort());
    let first = paths.next()?;
    Some(if is_preferred(&first) { first } else { paths.find(is_preferred).unwrap_or(first) })
}

/// An author's condition is tested at the wait after an input.
fn comes_to(model: &Model, input: &Played, mark: Mark) -> bool {
    let rules = match (mark, &input.after) {
        (Mark::Answer(_), Some((at, state))) => &model.rules_at(*at, state),
        _ => &input.rules,
    };
    model
        .marks
        .get(&mark)
        .is_some_and(|marked| rules.iter().any(|it| marked.binary_search(it).is_ok()))
}
