//! Tries every move from one state. Workers run side by side, and only read the graph.

use std::cell::RefCell;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::Xxh3Default;

use super::graph::{Graph, NodeId, StepId};
use super::packed::{Packed, Packer};
use super::rolls::Rolls;
use crate::debug::Route;
use crate::engine::{Access, Checkpoint, Halt, Machine, ReadLog, Status, Unobserved};
use crate::explore::analysis::Observations;
use crate::explore::gaps::Gap;
use crate::explore::identity::{Fact, Fingerprint, Identifier, Identity, fingerprint};
use crate::explore::moves::{Menu, Move, Sampler};
use crate::explore::outcome::{Mark, Path, Step};
use crate::explore::plan::Plan;
use crate::explore::replay;
use crate::explore::runner::{MANY_OPTIONS, Recorder};
use crate::source::Span;
use crate::world::EntityId;

/// An input that takes more steps than this is left to one worker, so that a runaway is met a few
/// times and not in every state.
const SHORT_STEPS: u64 = 50_000;
const MOST_RUNAWAYS: u32 = 2;
/// What starting a run costs, in steps.
const RUN_STEPS: u64 = 20;
const MOST_REMEMBERED: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StepLimit {
    Short,
    Full,
}

/// All that follows from a state in one move.
#[derive(Default)]
pub struct Expansion {
    pub edges: Vec<Edge>,
    pub gaps: Vec<Gap>,
    pub is_partial: bool,
    pub observations: Observations,
    pub runaways: Vec<Span>,
    /// In steps.
    pub work: u64,
}

impl Expansion {
    fn leave(&mut self, gap: Gap) {
        self.gaps.push(gap);
        self.is_partial = true;
    }
}

pub struct Edge {
    /// Its number, if the graph has it already.
    pub step: Result<StepId, Arc<Step>>,
    pub end: End,
    /// What it is the first to run.
    pub marks: Vec<Mark>,
}

#[derive(Clone)]
pub enum End {
    Known(NodeId),
    New(Arc<Arrival>),
    Final(Mark),
}

pub struct Arrival {
    pub fingerprint: Fingerprint,
    pub packed: Packed,
    pub room: Option<EntityId>,
    pub position: u64,
    pub facts: Vec<Fact>,
    /// If it waits in Lua: where, the changes made since that was called, and whether it is opaque.
    pub lua: Option<(Span, usize, bool)>,
}

pub struct Worker {
    machine: Machine,
    log: ReadLog,
    accesses: Vec<Access>,
    identifier: Identifier,
    packer: Packer,
    /// The states in which long waits were come to, and which just waited there.
    settled: FxHashMap<[Fingerprint; 2], Arc<Arrival>>,
}

/// What stays the same while one state is searched.
#[derive(Clone, Copy)]
struct Source<'a> {
    plan: &'a Plan<'a>,
    graph: &'a Graph,
    packed: Option<&'a Packed>,
    live: &'a FixedBitSet,
}

thread_local! {
    /// A machine cannot pass between threads, and is too costly to make for each batch.
    static WORKER: RefCell<Option<Worker>> = const { RefCell::new(None) };
}

pub fn with<T>(plan: &Plan<'_>, work: impl FnOnce(&mut Worker) -> T) -> T {
    WORKER.with_borrow_mut(|worker| work(worker.get_or_insert_with(|| Worker::new(plan))))
}

/// Drops this thread's worker, which knows an old plan.
pub fn forget() {
    WORKER.take();
}

impl Worker {
    fn new(plan: &Plan<'_>) -> Self {
        let mut machine = Machine::new(plan.world.clone(), plan.settings);
        let (log, (accesses, identifier, packer, settled)) =
            (machine.start_searching(), Default::default());
        Self { machine, log, accesses, identifier, packer, settled }
    }

    pub fn open(&mut self, plan: &Plan<'_>, graph: &Graph) -> Expansion {
        self.follow(plan, graph, &[])
    }

    pub fn path_of(&mut self, plan: &Plan<'_>, route: &Route) -> Path {
        self.machine.limit_steps(plan.settings.limits.steps);
        replay::path_of(plan, &mut self.machine, route)
    }

    /// Plays the opening and then as much of a path as it can, with an edge for each.
    pub fn follow(&mut self, plan: &Plan<'_>, graph: &Graph, path: &[Step]) -> Expansion {
        let (mut expansion, live) = (Expansion::default(), &plan.liveness.everything());
        let (source, is_known) =
            (Source { plan, graph, packed: None, live }, |it| graph.marks.contains_key(&it));
        self.machine.limit_steps(plan.settings.limits.steps);
        self.machine.restart(plan.settings.seed);
        for step in [&Step::default()].into_iter().chain(path) {
            let mut recorder = Recorder::new(plan, self.log.clone(), &is_known);
            recorder.forced = step.rolls.len();
            let is_opening = step.action.is_none();
            if !is_opening && replay::apply(&mut self.machine, step, &mut recorder).is_none() {
                break;
            }
            // Parsing reads the names of all that is in reach.
            self.log.clear();
            recorder.run(&mut self.machine);
            match recorder.free_roll {
                Some(_) if is_opening => expansion.gaps.push(Gap::OpeningRolls),
                None if recorder.forced == 0 => {}
                _ => break,
            }
            self.audit(source, &mut expansion);
            let end = self.end(source, &recorder);
            expansion.edges.push(edge(graph, step.clone(), end, &recorder));
        }
        expansion.observations = std::mem::take(&mut self.identifier.observations);
        expansion
    }

    /// With a short limit it gives up on a long input.
    pub fn expand(
        &mut self,
        plan: &Plan<'_>,
        graph: &Graph,
        packed: &Packed,
        limit: StepLimit,
    ) -> Option<Expansion> {
        self.machine.limit_steps(plan.settings.limits.steps);
        self.machine.restore(&packed.unpack(plan.world));
        self.machine.run(&mut Unobserved);
        self.machine.forget_offers();
        self.log.clear();
        let source =
            Source { plan, graph, packed: Some(packed), live: &plan.liveness.at(&self.machine) };
        let (mut expansion, from) = (Expansion::default(), self.machine.checkpoint());
        for it in self.moves(source, &mut expansion) {
            self.try_outcomes(source, (&from, &it), limit, &mut expansion)?;
        }
        expansion.observations = std::mem::take(&mut self.identifier.observations);
        Some(expansion)
    }

    fn moves(&mut self, source: Source<'_>, expansion: &mut Expansion) -> Vec<Move> {
        let (mut moves, mut pending) =
            (Vec::new(), Menu::of_wait(source.plan, &self.machine, true).parts);
        pending.reverse();
        while let Some(part) = pending.pop() {
            let menu = Menu::of_part(source.plan, &mut self.machine, &part, true);
            moves.extend(menu.moves);
            pending.extend(menu.parts.into_iter().rev());
            menu.gaps.into_iter().for_each(|gap| expansion.leave(gap));
            expansion.edges.extend(menu.answer.map(|mark| Edge {
                step: Err(Arc::default()),
                end: End::Final(mark),
                marks: Vec::new(),
            }));
        }
        self.audit(source, expansion);
        moves
    }

    /// Makes a move once for each way that its rolls can fall.
    fn try_outcomes(
        &mut self,
        source: Source<'_>,
        (from, it): (&Checkpoint, &Move),
        limit: StepLimit,
        expansion: &mut Expansion,
    ) -> Option<()> {
        let Source { plan, graph, .. } = source;
        let (span, full) = (it.cause.span, plan.settings.limits.steps);
        let is_runaway = graph.runaways.get(&span).is_some_and(|&count| count >= MOST_RUNAWAYS);
        let limit =
            if limit == StepLimit::Full && !is_runaway { full } else { full.min(SHORT_STEPS) };
        let (mut rolls, mut reached) = (Rolls::new(), FxHashSet::default());
        let is_known = |mark| graph.marks.contains_key(&mark);
        while let Some(forced) = rolls.next_run() {
            self.machine.limit_steps(full);
            self.machine.restore(from);
            self.machine.limit_steps(limit);
            self.log.clear();
            let mut recorder = Recorder::new(plan, self.log.clone(), &is_known);
            recorder.branches = rolls.branches;
            let is_made = recorder.start(&mut self.machine, (&forced, Some(it)), true);
            let known = is_made.then(|| self.run(source, &mut recorder));
            self.audit(source, expansion);
            let Some(known) = known else { break };
            rolls.spend(self.machine.effort());
            expansion.work += self.cost(from);
            if let Some((dice, span)) = recorder.free_roll.filter(|_| rolls.branches) {
                let (outcomes, is_all) =
                    Sampler { plan, machine: &self.machine }.outcomes(dice, span);
                (!is_all).then(|| expansion.leave(Gap::WideRoll(span)));
                (!rolls.branch(&forced, outcomes)).then(|| expansion.leave(Gap::ManyRolls(span)));
                continue;
            }
            if self.machine.fault().is_some() && self.machine.effort() > limit {
                if limit < full {
                    return is_runaway.then(|| expansion.leave(Gap::Runaway(span)));
                }
                expansion.runaways.push(span);
                rolls.give_up().then(|| expansion.leave(Gap::Runaway(span)));
            }
            let end = known.unwrap_or_else(|| self.end(source, &recorder));
            let is_new = match &end {
                End::Known(node) => reached.insert([u64::from(*node); 2]),
                End::New(arrival) => reached.insert(arrival.fingerprint),
                End::Final(_) => true,
            };
            if is_new || !recorder.marks.is_empty() {
                let rolls = [forced, recorder.free_rolls.clone()].concat();
                expansion.edges.push(edge(
                    graph,
                    Step { rolls, ..it.step(recorder.is_idle) },
                    end,
                    &recorder,
                ));
            }
        }
        Some(())
    }

    /// Runs a move that has been made. It gives where it ends, if it has had to work that out.
    fn run(&mut self, source: Source<'_>, recorder: &mut Recorder<'_>) -> Option<End> {
        loop {
            let halt = recorder.run_to_halt(&mut self.machine);
            if halt == Halt::Rests || recorder.must_branch() {
                return None;
            }
            let is_long = self.machine.wait().is_some_and(|wait| wait.options.len() > MANY_OPTIONS);
            if halt != Halt::Arrived || !is_long || self.machine.is_inside_lua() {
                self.machine.pass_halt(recorder);
                continue;
            }
            let (identity, mut progress) =
                (self.identifier.identify(source.plan, &self.machine), Xxh3Default::new());
            self.machine.hash_progress(&mut progress, source.plan.do_strings_matter());
            let key = [identity.fingerprint, fingerprint(&progress)];
            if let Some(arrival) = self.settled.get(&key) {
                self.log.drain_into(&mut self.accesses);
                self.identifier.audit_arrival(
                    source.plan,
                    &self.accesses,
                    [source.live, &identity.live],
                );
                let known = source.graph.ids.get(&arrival.fingerprint).copied();
                return Some(known.map_or_else(|| End::New(arrival.clone()), End::Known));
            }
            self.machine.pass_halt(recorder);
            if self.machine.status() == Status::Waiting {
                if self.settled.len() == MOST_REMEMBERED {
                    self.settled.clear();
                }
                let identity = self.identifier.identify(source.plan, &self.machine);
                let arrival = self.arrival(source, &identity);
                self.settled.insert(key, arrival);
            }
        }
    }

    /// Checks the plan against all that has been logged since this was last done.
    fn audit(&mut self, source: Source<'_>, expansion: &mut Expansion) {
        self.log.drain_into(&mut self.accesses);
        if self.identifier.audit(source.plan, &self.accesses, source.live) {
            expansion.leave(Gap::LookingRoll);
        }
        if self.machine.status() == Status::Waiting {
            let live = source.plan.liveness.at(&self.machine);
            self.identifier.audit_arrival(source.plan, &self.accesses, [source.live, &live]);
        }
        self.accesses.clear();
    }

    /// Roughly what the latest run took, in steps.
    fn cost(&self, from: &Checkpoint) -> u64 {
        const BYTES_PER_STEP: usize = 64;
        let hashing = (self.machine.store().weight() / BYTES_PER_STEP) as u64;
        self.machine.effort() + hashing + RUN_STEPS * (1 + from.replayed().count() as u64)
    }

    fn end(&mut self, source: Source<'_>, recorder: &Recorder<'_>) -> End {
        if let Some(mark) = recorder.end(&self.machine) {
            return End::Final(mark);
        }
        let identity = self.identifier.identify(source.plan, &self.machine);
        let known = source.graph.ids.get(&identity.fingerprint).copied();
        known.map_or_else(|| End::New(self.arrival(source, &identity)), End::Known)
    }

    fn arrival(&mut self, source: Source<'_>, identity: &Identity) -> Arc<Arrival> {
        let (machine, checkpoint) = (&self.machine, self.machine.checkpoint());
        let in_lua = machine.is_inside_lua().then(|| machine.at().unwrap_or_default());
        Arc::new(Arrival {
            fingerprint: identity.fingerprint,
            packed: self.packer.pack(&checkpoint, source.packed),
            room: machine.store().location(source.plan.world, EntityId::PLAYER),
            position: identity.position,
            facts: self.identifier.facts.clone(),
            lua: in_lua.map(|at| (at, checkpoint.replayed().count(), identity.is_opaque)),
        })
    }
}

fn edge(graph: &Graph, step: Step, end: End, recorder: &Recorder<'_>) -> Edge {
    let marks = recorder.marks.iter().map(|(mark, _)| *mark).collect();
    Edge { step: graph.find_step(&step).ok_or_else(|| Arc::new(step)), end, marks }
}
