//! Tries every move from one state. Scouts work side by side, and only read the graph.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::gaps::Gap;
use super::graph::{Graph, Mark, NodeId, Step, StepId};
use super::identity::{Fingerprint, Identifier};
use super::moves::{Move, Moves};
use super::packed::{Packed, Packer};
use super::rolls::Rolls;
use super::samples::Sampler;
use super::search::Plan;
use super::uses::Slot;
use super::watch::{Seen, Watch};
use crate::engine::{Change, Checkpoint, Fault, Machine, Place, Read, Status, Unobserved};
use crate::script::Dice;
use crate::source::Span;
use crate::world::{Ending, EntityId, Value};

/// An input that takes more steps than this is left to one scout, so that a runaway is met a few
/// times and not in every state.
const HASTY_STEPS: u64 = 50_000;
const MOST_RUNAWAYS: u32 = 2;
/// What starting a run costs, in steps.
const RUN_STEPS: u64 = 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Patience {
    Hasty,
    Full,
}

/// All that follows from a state in one move.
#[derive(Default)]
pub struct Expansion {
    pub edges: Vec<Edge>,
    pub gaps: Vec<Gap>,
    pub is_partial: bool,
    /// Reads of what states are not yet compared on.
    pub glances: Vec<Read>,
    pub runaways: Vec<Span>,
    /// In steps.
    pub work: u64,
}

pub struct Edge {
    pub step: Result<StepId, Arc<Step>>,
    pub end: End,
    /// What it is the first to run, each with its stop.
    pub marks: Vec<(Mark, Option<u64>)>,
}

pub enum End {
    Known(NodeId),
    New(Box<Arrival>),
    Over(Ending, Option<Span>),
    Fault(Fault),
}

pub struct Arrival {
    pub fingerprint: Fingerprint,
    pub packed: Packed,
    pub room: Option<EntityId>,
    pub gauges: Vec<(Slot, u64)>,
    /// If it waits in Lua: where, the changes made since that was called, and whether it is opaque.
    pub lua: Option<(Span, usize, bool)>,
}

pub struct Scout {
    machine: Machine,
    identifier: Identifier,
    packer: Packer,
}

/// What stays the same while one state is searched.
#[derive(Clone, Copy)]
struct Errand<'a> {
    plan: &'a Plan<'a>,
    graph: &'a Graph,
    packed: Option<&'a Packed>,
    from: &'a Checkpoint,
    patience: Patience,
}

impl Scout {
    pub fn new(plan: &Plan<'_>) -> Self {
        let mut machine = Machine::new(plan.world.clone(), plan.settings);
        machine.take_reads();
        Self { machine, identifier: Identifier::default(), packer: Packer::default() }
    }

    /// With no state, it plays the opening. A hasty scout gives up on a long input.
    pub fn expand(
        &mut self,
        plan: &Plan<'_>,
        graph: &Graph,
        packed: Option<&Packed>,
        patience: Patience,
    ) -> Option<Expansion> {
        self.machine.limit_steps(plan.settings.limits.steps);
        let Moves { all, gaps, is_partial } = match packed {
            Some(packed) => {
                self.machine.restore(&packed.unpack(plan.world));
                self.machine.run(&mut Unobserved);
                Moves::at(plan, &mut self.machine)
            }
            None => {
                self.machine.restart(plan.settings.seed);
                Moves { all: vec![Move::default()], ..Moves::default() }
            }
        };
        let errand = Errand { plan, graph, packed, from: &self.machine.checkpoint(), patience };
        let mut expansion = Expansion { gaps, is_partial, ..Expansion::default() };
        for it in &all {
            self.try_outcomes(errand, it, &mut expansion)?;
        }
        expansion.glances.extend(self.machine.take_reads());
        if expansion.glances.contains(&Read::Dice) {
            expansion.leave(Gap::LookingRoll);
        }
        expansion.glances.retain(|&glance| !plan.needs.cover(glance));
        Some(expansion)
    }

    /// Makes a move once for each way that its rolls can fall.
    fn try_outcomes(
        &mut self,
        errand: Errand<'_>,
        it: &Move,
        expansion: &mut Expansion,
    ) -> Option<()> {
        let (span, full) = (it.cause.span, errand.plan.settings.limits.steps);
        let is_runaway =
            errand.graph.runaways.get(&span).is_some_and(|&count| count >= MOST_RUNAWAYS);
        let is_patient = errand.patience == Patience::Full && !is_runaway;
        let limit = if is_patient { full } else { full.min(HASTY_STEPS) };
        let (mut rolls, mut reached) = (Rolls::new(it.input.is_some()), FxHashSet::default());
        while let Some(forced) = rolls.next_run() {
            let Some(seen) = self.play(errand, it, &forced, rolls.branches, limit) else { break };
            rolls.spend(self.machine.effort());
            expansion.work += self.cost(errand);
            match seen.free_roll {
                Some(roll) if rolls.branches => {
                    self.branch(errand.plan, roll, &forced, &mut rolls, expansion);
                    continue;
                }
                Some(_) if it.input.is_none() => expansion.gaps.push(Gap::OpeningRolls),
                _ => {}
            }
            if self.machine.fault().is_some() && self.machine.effort() > limit {
                if limit < full {
                    return is_runaway.then(|| expansion.leave(Gap::Runaway(span)));
                }
                expansion.runaways.push(span);
                rolls.give_up().then(|| expansion.leave(Gap::Runaway(span)));
            }
            expansion.glances.extend(seen.glances);
            let (end, fingerprint) = self.end(errand, seen.place);
            let is_new = forced.is_empty() || fingerprint.is_none_or(|it| reached.insert(it));
            if is_new || !seen.marks.is_empty() {
                let step = step(errand.graph, it, forced);
                expansion.edges.push(Edge { step, end, marks: seen.marks });
            }
        }
        Some(())
    }

    /// Roughly what the latest run took, in steps.
    fn cost(&self, errand: Errand<'_>) -> u64 {
        const BYTES_PER_STEP: usize = 64;
        let hashing = (self.machine.store().weight() / BYTES_PER_STEP) as u64;
        self.machine.effort() + hashing + RUN_STEPS * (1 + errand.from.replayed().count() as u64)
    }

    fn branch(
        &self,
        plan: &Plan<'_>,
        (dice, span): (Dice, Span),
        forced: &[Value],
        rolls: &mut Rolls,
        expansion: &mut Expansion,
    ) {
        let slot = plan.catalogue.fills.get(&span).copied().unwrap_or(Slot::Opaque);
        let (outcomes, is_all) = Sampler { plan, machine: &self.machine }.outcomes(dice, slot);
        if !is_all {
            expansion.leave(Gap::WideRoll(span));
        }
        if !rolls.branch(forced, outcomes) {
            expansion.leave(Gap::ManyRolls(span));
        }
    }

    /// `None` if the input is refused. If it `branches`, it pauses after a roll that is not forced.
    fn play(
        &mut self,
        errand: Errand<'_>,
        it: &Move,
        forced: &[Value],
        branches: bool,
        limit: u64,
    ) -> Option<Seen> {
        let Errand { plan, graph, from, .. } = errand;
        self.machine.limit_steps(plan.settings.limits.steps);
        self.machine.restore(from);
        self.machine.limit_steps(limit);
        let (owner, seen) = (it.owner, Seen::default());
        let mut watch = Watch { plan, graph, owner, forced: forced.len(), branches, seen };
        for change in forced.iter().cloned().map(Change::Roll).chain(it.input.clone()) {
            self.machine.apply(&change.into(), &mut watch).ok()?;
        }
        self.machine.run(&mut watch);
        Some(watch.seen)
    }

    fn end(&mut self, errand: Errand<'_>, last: Option<Place>) -> (End, Option<Fingerprint>) {
        let (machine, Errand { plan, graph, packed, .. }) = (&self.machine, errand);
        let over = |ending| (End::Over(ending, last.map(|it| it.span(&plan.world.sources))), None);
        match (machine.status(), machine.fault()) {
            (_, Some(fault)) => return (End::Fault(fault.clone()), None),
            (Status::Won, _) => return over(Ending::Won),
            (Status::Lost, _) => return over(Ending::Lost),
            (Status::Ended, _) => return over(Ending::Ended),
            _ => {}
        }
        let fingerprint = self.identifier.identify(plan, machine);
        let end = graph.ids.get(&fingerprint).copied().map(End::Known).unwrap_or_else(|| {
            let checkpoint = machine.checkpoint();
            let in_lua = machine.at().filter(|_| machine.is_inside_lua());
            End::New(Box::new(Arrival {
                fingerprint,
                packed: self.packer.pack(&checkpoint, packed),
                room: machine.room().map(|room| room.index),
                gauges: self.identifier.gauges.clone(),
                lua: in_lua
                    .map(|at| (at, checkpoint.replayed().count(), self.identifier.is_opaque)),
            }))
        });
        (end, Some(fingerprint))
    }
}

/// Its number, if the graph has it already.
fn step(graph: &Graph, it: &Move, forced: Vec<Value>) -> Result<StepId, Arc<Step>> {
    let changes = forced.into_iter().map(Change::Roll).chain(it.input.clone()).collect();
    let step = Step { changes, cause: it.cause.clone() };
    graph.find_step(&step).ok_or_else(|| Arc::new(step))
}

impl Expansion {
    fn leave(&mut self, gap: Gap) {
        self.gaps.push(gap);
        self.is_partial = true;
    }
}
