//! Replays what a search has found, and puts it in an author's words.

mod assumptions;
mod content;
mod dead_code;
mod findings;
mod softlocks;
mod unreached;
mod words;

use std::sync::Arc;

use rustc_hash::FxHashSet;

use self::content::Content;
use self::dead_code::{DeadCode, amounts};
use self::words::counted;
use super::gaps::Gap;
use super::outcome::{Mark, Outcome, Path, Softlock};
use super::plan::Plan;
use super::replay::{Replay, replay};
use crate::debug::Route;
use crate::engine::{Machine, Status};
use crate::script::Effect;
use crate::world::{Ending, Routine, Transfer};
pub use findings::{Finding, Kind, Report};
pub use words::states;

/// The first gap of a search that was not complete, and came to no ending.
pub const NO_ENDING: &str = "No ending was found.";
/// Routes to more unreached places than this would take long, in a long story, to show little.
const MOST_ROUTES: usize = 200;

/// Asks a search for the paths that will be needed, while it can still give them.
pub fn find_paths(
    plan: &Plan<'_>,
    outcome: &mut Outcome,
    mut path_to: impl FnMut(Mark) -> Option<Path>,
) {
    let mut wanted: Vec<_> = outcome.marks.iter().copied().filter(|it| it.is_final()).collect();
    if let Some(goal) = plan.goal {
        wanted = vec![goal];
    } else {
        let most = if outcome.gaps.is_empty() { MOST_ROUTES } else { 1 };
        let dead = unreached::unreached(plan, &outcome.marks);
        wanted.extend(dead.iter().take(most).filter_map(|it| Some(it.guard?.mark(plan.world))));
    }
    outcome.paths.extend(wanted.into_iter().filter_map(|mark| Some((mark, path_to(mark)?))));
}

pub struct Reporter<'a> {
    plan: &'a Plan<'a>,
    outcome: &'a Outcome,
    machine: Machine,
    /// Something has not replayed.
    has_failed: bool,
}

impl<'a> Reporter<'a> {
    pub fn new(plan: &'a Plan<'a>, outcome: &'a Outcome) -> Self {
        Self {
            plan,
            outcome,
            machine: Machine::new(plan.world.clone(), plan.settings),
            has_failed: false,
        }
    }

    pub fn report(mut self) -> Report {
        let (plan, outcome) = (self.plan, self.outcome);
        let mut finals: Vec<_> = outcome.marks.iter().copied().filter(|it| it.is_final()).collect();
        finals.sort_by_key(|mark| (outcome.paths.get(mark).map(Vec::len), *mark));
        let mut places = Vec::new();
        let finals = finals.into_iter().filter_map(|mark| self.final_finding(mark));
        let is_new = |it: &Finding| {
            let place = (it.kind, it.span);
            (it.kind == Kind::Violation || !places.contains(&place))
                .then(|| places.push(place))
                .is_some()
        };
        let (endings, mut findings): (Vec<_>, Vec<_>) =
            finals.filter(is_new).partition(|it| matches!(it.kind, Kind::Ending(_)));
        findings.sort_by_key(|it| it.kind != Kind::Fault);
        let can_be_won = endings.iter().any(|it| it.kind == Kind::Ending(Ending::Won));
        let softlocks = self.softlocks(can_be_won);
        let unreached = self.unreached();
        let is_complete = outcome.gaps.is_empty() && !self.has_failed;
        findings.extend(self.unwinnable().filter(|_| is_complete && !can_be_won));
        let no_ending =
            (!is_complete && endings.is_empty() && !outcome.gaps.contains(&Gap::Cancelled))
                .then(|| NO_ENDING.to_owned());
        let gaps = outcome.gaps.iter().copied().chain(self.has_failed.then_some(Gap::Replay));
        let held = plan
            .questions
            .iter()
            .enumerate()
            .filter(|(at, _)| !outcome.marks.contains(&Mark::Answer(*at)));
        Report {
            states: outcome.states.max(1.0),
            endings,
            findings: [findings, softlocks, unreached].concat(),
            gaps: no_ending.into_iter().chain(gaps.map(|gap| gap.describe(plan.world))).collect(),
            assumptions: assumptions::assumptions(plan),
            proved: held.filter(|_| is_complete).map(|(_, it)| it.text.clone()).collect(),
        }
    }

    /// A route that has been seen to come to a mark. It ends just before a block or a Lua line.
    pub fn route_to(&mut self, mark: Mark) -> Option<Route> {
        let replay = self
            .outcome
            .paths
            .get(&mark)
            .and_then(|path| replay(self.plan, &mut self.machine, path));
        let route = replay.and_then(|Replay { route, marks, end, .. }| {
            let step = match (mark, end) {
                (Mark::Answer(at), None) => {
                    self.plan.questions[at].is_answered_by(&self.machine).then_some(None)
                }
                (Mark::Ending(wanted, _), Some(Mark::Ending(ending, _))) => {
                    (ending == wanted).then_some(None)
                }
                // Which limit a runaway meets first depends on text, which a search leaves out.
                (Mark::Fault(_), Some(Mark::Fault(_))) => Some(None),
                _ => marks.iter().find(|(it, _)| *it == mark).map(|(_, stop)| *stop),
            };
            Some(Route { step: step?, ..route })
        });
        self.has_failed |= route.is_none();
        route
    }

    fn final_finding(&mut self, mark: Mark) -> Option<Finding> {
        let (route, world) = (self.route_to(mark)?, self.plan.world);
        let inputs =
            counted(route.changes.iter().filter(|it| it.change.is_input()).count(), "input");
        let (kind, message, span) = match mark {
            Mark::Ending(ending, span) => {
                let has_it =
                    |it: &&Arc<Routine>| it.stops().any(|(_, block)| Some(block.span) == span);
                let message =
                    world.routines.iter().rfind(has_it).map_or(format!("After {inputs}."), |it| {
                        format!("In `{}`, after {inputs}.", it.name)
                    });
                (Kind::Ending(ending), message, span)
            }
            Mark::Answer(at) => (Kind::Violation, self.violation(at, &inputs), self.machine.at()),
            _ => self.machine.fault().map(|it| (Kind::Fault, it.message.clone(), Some(it.span)))?,
        };
        Some(Finding { kind, message, span, route: Some(route), is_proved: true })
    }

    /// The machine is at the wait where it fails.
    fn violation(&self, at: usize, inputs: &str) -> String {
        let question = &self.plan.questions[at];
        let why = match self.machine.value_of(&question.expr) {
            Ok(_) => {
                words::listed(self.machine.readings(&question.text).iter().map(ToString::to_string))
            }
            Err(refusal) => refusal.message,
        };
        let why = if why.is_empty() { why } else { format!(": {}", why.trim_end_matches('.')) };
        format!("`{}` does not hold after {inputs}{why}.", question.text)
    }

    fn softlocks(&mut self, can_be_won: bool) -> Vec<Finding> {
        let mut all: Vec<&Softlock> = self.outcome.softlocks.iter().collect();
        all.sort_by_key(|it| (!it.is_proved, it.path.len()));
        let mut causes = FxHashSet::default();
        all.retain(|it| it.path.last().is_some_and(|step| causes.insert(step.cause.grouped())));
        let finding = |it: &Softlock| {
            let replay = replay(self.plan, &mut self.machine, &it.path);
            let replay = replay.filter(|_| self.machine.status() == Status::Waiting);
            self.has_failed |= replay.is_none();
            let (replay, cause) = (replay?, &it.path.last()?.cause);
            let message = softlocks::message(self.plan, &self.machine, it, &replay, can_be_won);
            // Time that passes is written nowhere, so it is put down to the first thing that it ran.
            let ran = replay.marks.iter().find_map(|(mark, _)| match mark {
                Mark::Block(span) | Mark::Option(span) => Some(*span),
                _ => None,
            });
            let span = Some(cause.span).filter(|span| *span != Default::default()).or(ran);
            Some(Finding {
                kind: Kind::Softlock,
                message,
                span,
                route: Some(replay.route),
                is_proved: it.is_proved,
            })
        };
        all.into_iter().filter_map(finding).collect()
    }

    fn unreached(&mut self) -> Vec<Finding> {
        let (world, is_proved) = (self.plan.world, self.outcome.gaps.is_empty());
        let dead = unreached::unreached(self.plan, &self.outcome.marks);
        let in_part = |it: &DeadCode<'_>| {
            let others = dead.iter().flat_map(|it| it.behind.iter().chain([&it.first]));
            let others = amounts(others.filter(|&&other| other != it.first));
            let others = if others.is_empty() {
                others
            } else {
                format!(" The same goes for {others} more.")
            };
            format!(
                "{} was not reached in {}.{others}",
                it.subject().0,
                states(self.outcome.states)
            )
        };
        let messages: Vec<_> = match is_proved {
            true => dead.iter().map(DeadCode::message).collect(),
            false => dead.first().map(in_part).into_iter().collect(),
        };
        let finding = |(it, message): (&DeadCode<'_>, String)| {
            let guard = it
                .guard
                .map(|guard| guard.mark(world))
                .filter(|it| self.outcome.paths.contains_key(it));
            let mut route = guard.and_then(|guard| self.route_to(guard));
            if let (Some(route), Content::Option(..)) = (&mut route, it.first) {
                route.step = None;
            }
            Finding {
                kind: Kind::Unreached,
                message,
                span: Some(it.first.span(world)),
                route,
                is_proved,
            }
        };
        dead.iter().zip(messages).map(finding).collect()
    }

    /// The first win that is written.
    fn unwinnable(&self) -> Option<Finding> {
        let Plan { world, scripts, .. } = self.plan;
        let mut blocks = world.routines.iter().flat_map(|routine| &routine.code);
        let wins = |transfer: Transfer<'_>| matches!(transfer, Transfer::End(Ending::Won));
        let block = blocks.find(|it| {
            it.op.transfers().into_iter().any(wins) && !world.sources.is_builtin(it.span.file)
        });
        let line =
            scripts.iter().find(|site| site.is_explicit && site.effect == Effect::End(Ending::Won));
        let span = block.map(|instr| instr.span).or(line.map(|site| site.span))?;
        let message =
            "The story has a win written here, but no way of playing reaches any win.".into();
        Some(Finding {
            kind: Kind::Unwinnable,
            message,
            span: Some(span),
            route: None,
            is_proved: true,
        })
    }
}
