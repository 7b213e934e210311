//! The search's loop. Workers expand a batch of states on all cores, and their results are taken in
//! order on one, so the graph is the same however the work was shared out.

use rayon::prelude::*;

use super::frontier::{ENDLESS_VALUES, Frontier};
use super::graph::{Extent, Graph, NodeId, START, Trail};
use super::worker::{self, Arrival, Edge, End, Expansion, StepLimit};
use crate::explore::analysis::Observations;
use crate::explore::gaps::Gap;
use crate::explore::outcome::{Mark, Step};
use crate::explore::plan::Plan;
use crate::explore::request::{Explorer, Progress};

pub const FEW_STATES: usize = 5_000;
/// The steps after which a story no longer seems small, however few its states.
const FEW_STEPS: u64 = 5_000_000;
/// The states in a batch: breadth first, and guided, where each batch goes one input deeper.
const BATCH: [usize; 2] = [512, 32];
const MOST_STATES: u32 = 2_000_000;
const MOST_BYTES: usize = 1 << 30;
/// With no limit given, a search that has run this many steps gives up on what seems endless.
const LONG_SEARCH_STEPS: u64 = 10_000_000;
/// And it stops after this many, which take a minute or so.
const MOST_STEPS: u64 = 500_000_000;
/// Going back to a wait in Lua replays all since the call, so the inputs within one are limited.
const LONGEST_LUA_WAIT: usize = 300;
const MOST_OPAQUE_STATES: usize = 10_000;

pub struct Search<'a> {
    pub explorer: &'a Explorer<'a>,
    pub plan: &'a Plan<'a>,
    pub graph: Graph,
    pub observations: Observations,
    frontier: Frontier,
    /// Why no more states are taken on.
    cut: Option<Gap>,
    searched: usize,
    work: u64,
    opaque_states: usize,
}

impl<'a> Search<'a> {
    pub fn new(explorer: &'a Explorer<'a>, plan: &'a Plan<'a>) -> Self {
        Self {
            explorer,
            plan,
            graph: Graph::new(),
            observations: Observations::default(),
            frontier: Frontier::default(),
            cut: None,
            searched: 0,
            work: 0,
            opaque_states: 0,
        }
    }

    pub fn is_reached(&self) -> bool {
        self.plan.goal.is_some_and(|goal| self.graph.marks.contains_key(&goal))
    }

    /// It is false if it stopped because the states are no longer few.
    pub fn run(&mut self, only_if_few: bool) -> bool {
        let opening = worker::with(self.plan, |worker| worker.open(self.plan, &self.graph));
        self.take(START, opening);
        // After the plan is first refuted it goes on a while, so that one new start can take in much.
        let (mut restart_at, mut observed, mut has_followed) = (None, 0, false);
        while !self.is_reached() && restart_at.is_none_or(|searched| self.searched < searched) {
            let is_costly = only_if_few && self.work > FEW_STEPS;
            // A search with no state left to try is done, whatever it took.
            let is_large =
                self.frontier.len() > 0 && (self.graph.states() > self.few_states() || is_costly);
            if is_large && only_if_few {
                return false;
            }
            if is_large && !self.frontier.is_guided() {
                self.frontier.start_guiding();
            }
            // Where every move has been tried, recorded routes have nothing to add.
            let is_stuck = self.frontier.len() == 0 && !self.graph.gaps.is_empty();
            if (is_large || is_stuck) && !std::mem::replace(&mut has_followed, true) {
                self.follow_guides();
            }
            if self.frontier.len() == 0 || !self.search_batch() {
                break;
            }
            if std::mem::replace(&mut observed, self.observations.len()) != observed
                && self.plan.is_refuted_by(&self.observations)
            {
                restart_at = restart_at.or(Some(self.searched * 2 + 500));
            }
            let (found, searched) = (self.graph.states() as f64, self.searched as f64);
            (self.explorer.on_progress)(Progress { found, searched });
        }
        true
    }

    /// Searches on from the end of a path, which is known to replay, along some further steps first.
    /// It stops when `is_enough` says so, and tells whether it did.
    pub fn run_from(
        &mut self,
        path: &[Step],
        further: &[Step],
        is_enough: impl Fn(&Graph) -> bool,
    ) -> bool {
        self.frontier.start_guiding();
        self.follow(&[path, further].concat(), path.len());
        while !is_enough(&self.graph) {
            if self.cut.is_some() || self.frontier.len() == 0 || !self.search_batch() {
                return false;
            }
        }
        true
    }

    /// A limit of the author's leaves most of its states for going deep, unless it is tiny.
    fn few_states(&self) -> usize {
        const TINY: u32 = 1_000;
        let most = self.explorer.max_states.filter(|&most| most > TINY);
        most.map_or(FEW_STATES, |most| FEW_STATES.min(most as usize / 4))
    }

    fn follow_guides(&mut self) {
        for route in self.explorer.guides {
            let path = worker::with(self.plan, |worker| worker.path_of(self.plan, route));
            self.follow(&path, 0);
        }
    }

    /// Takes on the states that a path passes after its first few steps.
    fn follow(&mut self, path: &[Step], skipped: usize) {
        let run = worker::with(self.plan, |worker| worker.follow(self.plan, &self.graph, path));
        self.observations.add(&run.observations);
        let mut from = START;
        for edge in run.edges.into_iter().skip(skipped) {
            let Ok(Some((trail, to))) = self.take_edge(from, edge, true) else { break };
            self.graph.recorded.push((trail, to));
            from = to;
        }
    }

    /// It is false if the search is interrupted.
    fn search_batch(&mut self) -> bool {
        const LEAST_SHARED: usize = 4;
        // A small limit on states would be used up within a few inputs by full batches.
        let share = self.explorer.max_states.map_or(usize::MAX, |most| most as usize / 500);
        let size = if self.frontier.is_guided() { share.clamp(2, BATCH[1]) } else { BATCH[0] };
        let mut batch: Vec<_> = std::iter::from_fn(|| self.frontier.pop()).take(size).collect();
        // So what follows the newest state is the newest in its turn.
        batch.sort_by_key(|(id, _)| *id);
        let (explorer, plan) = (self.explorer, self.plan);
        let expand = |graph: &Graph, state, limit| {
            explorer.interruption().is_none().then_some(())?;
            worker::with(plan, |worker| worker.expand(plan, graph, state, limit))
        };
        let states = batch.par_iter().with_min_len(LEAST_SHARED);
        let expansions: Vec<_> =
            states.map(|(_, it)| expand(&self.graph, it, StepLimit::Short)).collect();
        for ((id, state), expansion) in batch.iter().zip(expansions) {
            let Some(expansion) = expansion.or_else(|| expand(&self.graph, state, StepLimit::Full))
            else {
                self.graph.gaps.extend(explorer.interruption());
                return false;
            };
            self.take(*id, expansion);
            self.searched += 1;
        }
        let growing = self.is_long().then(|| self.frontier.most_varied(ENDLESS_VALUES)).flatten();
        let is_spent = self.is_long() && self.work > MOST_STEPS;
        self.cut = self.cut.or(growing.map(Gap::Growth)).or(is_spent.then_some(Gap::Time));
        // What is left would only be searched for its last moves.
        let is_over = self.cut.is_some() && self.frontier.is_guided() && self.frontier.len() > 0;
        self.graph.gaps.extend(self.cut.filter(|_| is_over));
        !is_over
    }

    fn take(&mut self, from: NodeId, expansion: Expansion) {
        let mut extent = if expansion.is_partial { Extent::Sampled } else { Extent::All };
        for edge in expansion.edges {
            match self.take_edge(from, edge, false) {
                Ok(Some((trail, to))) if to != from => self.graph.add_edge(trail, to),
                Ok(_) => {}
                Err(gap) => {
                    self.graph.gaps.insert(gap);
                    extent = Extent::Unknown;
                }
            }
        }
        self.graph.nodes[from as usize].extent = extent;
        self.graph.gaps.extend(expansion.gaps);
        self.observations.add(&expansion.observations);
        self.work += expansion.work;
        for span in expansion.runaways {
            *self.graph.runaways.entry(span).or_default() += 1;
        }
    }

    /// Gives the state that it leads to, if any.
    fn take_edge(
        &mut self,
        from: NodeId,
        edge: Edge,
        mut is_new: bool,
    ) -> Result<Option<(Trail, NodeId)>, Gap> {
        let trail = Trail { from, step: edge.step.unwrap_or_else(|new| self.graph.add_step(new)) };
        for mark in edge.marks {
            is_new |= self.mark(mark, trail);
        }
        let to = match edge.end {
            End::Known(node) => node,
            End::New(arrival) => self.admit(&arrival, trail, is_new)?,
            End::Final(mark) => {
                self.mark(mark, trail);
                self.graph.finals.push((trail, mark));
                return Ok(None);
            }
        };
        Ok(Some((trail, to)))
    }

    fn mark(&mut self, mark: Mark, trail: Trail) -> bool {
        let is_new = !self.graph.marks.contains_key(&mark);
        if is_new {
            self.graph.marks.insert(mark, trail);
            mark.news().into_iter().for_each(|(name, span)| (self.explorer.on_found)(name, span));
        }
        is_new
    }

    fn admit(&mut self, arrival: &Arrival, trail: Trail, is_new: bool) -> Result<NodeId, Gap> {
        if let Some(&known) = self.graph.ids.get(&arrival.fingerprint) {
            return Ok(known);
        }
        self.check_limits(arrival)?;
        let id = self.graph.add_node(arrival.fingerprint, trail, arrival.room);
        self.frontier.push(id, arrival.packed.clone(), (arrival.position, &arrival.facts), is_new);
        Ok(id)
    }

    fn check_limits(&mut self, arrival: &Arrival) -> Result<(), Gap> {
        const MANY_VALUES: usize = 50;
        let most = self.explorer.max_states.unwrap_or(MOST_STATES);
        if self.cut.is_none() && self.graph.states() >= most as usize {
            self.cut = Some(Gap::Limit(self.frontier.most_varied(MANY_VALUES)));
        }
        let is_full = self.frontier.bytes + self.graph.bytes() > MOST_BYTES;
        self.cut = self.cut.or(is_full.then_some(Gap::Memory));
        self.cut.map_or(Ok(()), Err)?;
        let Some((span, changes, is_opaque)) = arrival.lua else { return Ok(()) };
        self.opaque_states += usize::from(is_opaque);
        let longest = if self.is_long() { LONGEST_LUA_WAIT / 10 } else { LONGEST_LUA_WAIT };
        if changes > longest || (is_opaque && self.opaque_states > MOST_OPAQUE_STATES) {
            return Err(Gap::LuaLoop(span));
        }
        Ok(())
    }

    /// It has run long enough that what seems endless is no longer followed.
    fn is_long(&self) -> bool {
        let Explorer { max_states, time, .. } = self.explorer;
        max_states.is_none() && time.is_none() && self.work > LONG_SEARCH_STEPS
    }
}
