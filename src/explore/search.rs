//! The search itself. Scouts expand a batch of states on all cores, and their results are taken in
//! order on one, so the graph is the same however the work was shared out.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::catalogue::Catalogue;
use super::gaps::Gap;
use super::graph::{Graph, Mark, Node, NodeId, Trail};
use super::hints::Hints;
use super::liveness::Liveness;
use super::needs::Needs;
use super::packed::Packed;
use super::scout::{Arrival, Edge, End, Expansion, Patience, Scout};
use super::uses::{Slot, uses};
use super::{Explorer, Progress};
use crate::engine::{Read, Settings};
use crate::world::{Ending, World};

const BATCH: usize = 1_024;
/// Room for the deepest nesting that the limits allow.
const STACK_BYTES: usize = 32 << 20;
const MOST_STATES: u32 = 2_000_000;
const MOST_WAITING_BYTES: usize = 768 << 20;
/// With no limit given, a search that has run this many steps gives up on what seems endless.
const PATIENCE_STEPS: u64 = 10_000_000;
/// A value that has taken more forms than this seems endless.
const ENDLESS_FORMS: usize = 2_000;
/// Going back to a wait in Lua replays all since the call, so the inputs within one are limited.
const LONGEST_LUA_WAIT: usize = 300;
const MOST_OPAQUE_STATES: usize = 10_000;

/// What is worked out before a search, for all its scouts.
pub struct Plan<'a> {
    pub world: &'a Arc<World>,
    pub settings: Settings,
    pub drops: bool,
    pub needs: Needs,
    pub liveness: Liveness,
    pub hints: Hints,
    pub catalogue: Catalogue<'a>,
}

thread_local! {
    /// A machine cannot pass between threads, and is too costly to make for each batch.
    static SCOUT: RefCell<Option<Scout>> = const { RefCell::new(None) };
}

/// Searches, and starts again whenever play reads something that states were not compared on.
pub fn run(explorer: &Explorer<'_>, goal: Option<Mark>) -> anyhow::Result<(Graph, Needs)> {
    let Explorer { world, settings, drops, .. } = *explorer;
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build()?;
    let (uses, mut glances) = (uses(world), BTreeSet::new());
    let mut plan = Plan {
        world,
        settings,
        drops,
        needs: Needs::new(world, &uses, &glances),
        liveness: Liveness::new(world),
        hints: Hints::new(world, &uses),
        catalogue: Catalogue::new(world),
    };
    loop {
        let Round { mut graph, glances: learnt, .. } =
            pool.install(|| Round::run(explorer, &plan, goal));
        pool.broadcast(|_| drop(SCOUT.take()));
        let is_reached = goal.is_some_and(|goal| graph.marks.contains_key(&goal));
        if learnt.is_empty() || is_reached {
            return Ok((graph, plan.needs));
        }
        if explorer.cancel.load(Ordering::Relaxed) {
            graph.gaps.insert(Gap::Cancelled);
            graph.nodes.iter_mut().for_each(|node| node.is_exhausted = false);
            return Ok((graph, plan.needs));
        }
        glances.extend(learnt);
        plan.needs = Needs::new(world, &uses, &glances);
    }
}

struct Round {
    graph: Graph,
    /// The states that have yet to be searched, in order. The start has none.
    waiting: VecDeque<Option<Packed>>,
    waiting_bytes: usize,
    max_states: Option<u32>,
    /// Why no more states are taken on.
    cut: Option<Gap>,
    glances: BTreeSet<Read>,
    /// The classes that each value has been seen in, up to a point.
    forms: BTreeMap<Slot, FxHashSet<u64>>,
    work: u64,
    opaque_states: usize,
}

impl Round {
    fn run(explorer: &Explorer<'_>, plan: &Plan<'_>, goal: Option<Mark>) -> Self {
        let mut round = Self {
            graph: Graph::new(plan.settings.seed),
            waiting: VecDeque::from([None]),
            waiting_bytes: 0,
            max_states: explorer.max_states,
            cut: None,
            glances: BTreeSet::new(),
            forms: BTreeMap::new(),
            work: 0,
            opaque_states: 0,
        };
        // After a first glance it goes on a while, so that one new start can take in many.
        let mut restart_at = None;
        while !round.waiting.is_empty()
            && goal.is_none_or(|goal| !round.graph.marks.contains_key(&goal))
            && restart_at.is_none_or(|searched| round.graph.searched() < searched)
        {
            if round.search_batch(explorer, plan).is_none() {
                round.graph.gaps.insert(Gap::Cancelled);
                break;
            }
            let searched = round.graph.searched();
            restart_at = restart_at.or(round.glances.first().map(|_| searched * 2 + 500));
            (explorer.on_progress)(Progress {
                found: round.graph.states(),
                searched: searched as usize - 1,
            });
        }
        round
    }

    /// `None` if it is cancelled.
    fn search_batch(&mut self, explorer: &Explorer<'_>, plan: &Plan<'_>) -> Option<()> {
        const LEAST_SHARED: usize = 4;
        let batch: Vec<_> = self.waiting.drain(..BATCH.min(self.waiting.len())).collect();
        let expand = |graph: &Graph, state: &Option<Packed>, patience| {
            (!explorer.cancel.load(Ordering::Relaxed)).then_some(())?;
            SCOUT.with_borrow_mut(|scout| {
                let scout = scout.get_or_insert_with(|| Scout::new(plan));
                scout.expand(plan, graph, state.as_ref(), patience)
            })
        };
        let states = batch.par_iter().with_min_len(LEAST_SHARED);
        let expansions: Vec<_> =
            states.map(|it| expand(&self.graph, it, Patience::Hasty)).collect();
        for (state, expansion) in batch.iter().zip(expansions) {
            let expansion = expansion.or_else(|| expand(&self.graph, state, Patience::Full))?;
            self.waiting_bytes -= state.as_ref().map_or(0, |state| state.bytes);
            self.take(expansion);
        }
        let growing = self.is_overdue().then(|| self.most_varied(ENDLESS_FORMS)).flatten();
        self.cut = self.cut.or(growing.map(Gap::Growth));
        Some(())
    }

    fn take(&mut self, expansion: Expansion) {
        let from = self.graph.searched();
        self.graph.nodes[from as usize].is_exhausted = !expansion.is_partial;
        expansion.edges.into_iter().for_each(|edge| self.take_edge(from, edge));
        self.graph.finish_node();
        self.graph.gaps.extend(expansion.gaps);
        self.glances.extend(expansion.glances);
        self.work += expansion.work;
        for span in expansion.runaways {
            *self.graph.runaways.entry(span).or_default() += 1;
        }
    }

    fn take_edge(&mut self, from: NodeId, Edge { step, end, marks }: Edge) {
        let graph = &mut self.graph;
        let trail =
            Trail { from, step: step.unwrap_or_else(|new| graph.add_step(new)), stop: None };
        for (mark, stop) in marks {
            graph.marks.entry(mark).or_insert(Trail { stop, ..trail });
        }
        let to = match end {
            End::Known(node) => Ok(node),
            End::New(arrival) => self.admit(*arrival, trail),
            End::Fault(fault) => {
                graph.faults.entry(fault.span).or_insert((trail, fault.message));
                return;
            }
            End::Over(ending, span) => {
                let node = &mut graph.nodes[from as usize];
                (node.wins, node.ends) = (node.wins || ending == Ending::Won, true);
                graph.endings.entry((ending, span)).or_insert(trail);
                return;
            }
        };
        match to {
            Ok(to) if to == from => {}
            Ok(to) => self.graph.add_edge(to, trail.step),
            Err(gap) => {
                self.graph.gaps.insert(gap);
                self.graph.nodes[from as usize].is_exhausted = false;
            }
        }
    }

    fn admit(&mut self, arrival: Arrival, trail: Trail) -> Result<NodeId, Gap> {
        if let Some(&known) = self.graph.ids.get(&arrival.fingerprint) {
            return Ok(known);
        }
        self.make_room(&arrival)?;
        for (slot, form) in arrival.gauges {
            let forms = self.forms.entry(slot).or_default();
            if forms.len() <= ENDLESS_FORMS {
                forms.insert(form);
            }
        }
        let id = self.graph.nodes.len() as NodeId;
        self.graph.ids.insert(arrival.fingerprint, id);
        self.graph.nodes.push(Node {
            parent: trail.from,
            step: trail.step,
            room: arrival.room,
            ..Node::default()
        });
        self.waiting_bytes += arrival.packed.bytes;
        self.waiting.push_back(Some(arrival.packed));
        Ok(id)
    }

    fn make_room(&mut self, arrival: &Arrival) -> Result<(), Gap> {
        const MANY_FORMS: usize = 50;
        let is_full = self.graph.states() >= self.max_states.unwrap_or(MOST_STATES) as usize;
        if self.cut.is_none() && is_full {
            self.cut = Some(Gap::Limit(self.most_varied(MANY_FORMS)));
        }
        self.cut = self.cut.or((self.waiting_bytes > MOST_WAITING_BYTES).then_some(Gap::Memory));
        self.cut.map_or(Ok(()), Err)?;
        let Some((span, changes, is_opaque)) = arrival.lua else { return Ok(()) };
        self.opaque_states += usize::from(is_opaque);
        let longest = if self.is_overdue() { LONGEST_LUA_WAIT / 10 } else { LONGEST_LUA_WAIT };
        if changes > longest || (is_opaque && self.opaque_states > MOST_OPAQUE_STATES) {
            return Err(Gap::LuaLoop(span));
        }
        Ok(())
    }

    /// It has run long enough that what seems endless is no longer followed.
    fn is_overdue(&self) -> bool {
        self.max_states.is_none() && self.work > PATIENCE_STEPS
    }

    /// The value that has taken the most forms, if that is more than some number.
    fn most_varied(&self, few: usize) -> Option<Slot> {
        let varied = self.forms.iter().filter(|(_, forms)| forms.len() > few);
        varied.max_by_key(|(_, forms)| forms.len()).map(|(slot, _)| *slot)
    }
}
