//! The states found so far, the moves between them, and a way to each thing of note.

use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::explore::gaps::Gap;
use crate::explore::identity::Fingerprint;
use crate::explore::outcome::{Mark, Path, Step};
use crate::source::Span;
use crate::world::EntityId;

pub type NodeId = u32;
pub type StepId = u32;

/// The story before it has started. Its one step has no input, and plays the opening.
pub const START: NodeId = 0;

/// A step from a state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Trail {
    pub from: NodeId,
    pub step: StepId,
}

/// How much of what follows a state in one move is in the graph.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Extent {
    #[default]
    Unknown,
    /// All but the values that a sample left out.
    Sampled,
    All,
}

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub parent: Trail,
    pub room: Option<EntityId>,
    pub extent: Extent,
    edges: Range<u32>,
}

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub ids: FxHashMap<Fingerprint, NodeId>,
    /// The edges of each node that has been searched, one node after another.
    edges: Vec<(NodeId, StepId)>,
    /// The steps of recorded routes, which a sample of moves may have missed.
    pub recorded: Vec<(Trail, NodeId)>,
    steps: Vec<Arc<Step>>,
    step_ids: FxHashMap<Arc<Step>, StepId>,
    pub marks: FxHashMap<Mark, Trail>,
    /// Every step that ends the story or faults, and every state that answers a question.
    pub finals: Vec<(Trail, Mark)>,
    /// How often the input written at each place has run away.
    pub runaways: FxHashMap<Span, u32>,
    pub gaps: BTreeSet<Gap>,
    /// After [`Self::shorten`]: the nodes, those with the fewest inputs first.
    pub by_depth: Vec<NodeId>,
}

impl Graph {
    pub fn new() -> Self {
        Self { nodes: vec![Node::default()], ..Self::default() }
    }

    pub fn states(&self) -> usize {
        self.nodes.len() - 1
    }

    /// Roughly the memory that it takes, with what finding softlocks will add.
    pub fn bytes(&self) -> usize {
        self.nodes.len() * 96
            + self.edges.len() * 16
            + self.finals.len() * 40
            + self.steps.len() * 256
    }

    pub fn add_node(
        &mut self,
        fingerprint: Fingerprint,
        parent: Trail,
        room: Option<EntityId>,
    ) -> NodeId {
        self.ids.insert(fingerprint, self.nodes.len() as NodeId);
        self.nodes.push(Node { parent, room, ..Node::default() });
        self.nodes.len() as NodeId - 1
    }

    /// A node's edges must be added one after another.
    pub fn add_edge(&mut self, Trail { from, step }: Trail, to: NodeId) {
        let (edges, end) = (&mut self.nodes[from as usize].edges, self.edges.len() as u32 + 1);
        *edges = if Range::is_empty(edges) { end - 1..end } else { edges.start..end };
        self.edges.push((to, step));
    }

    pub fn edges_from(&self, node: NodeId) -> &[(NodeId, StepId)] {
        let edges = &self.nodes[node as usize].edges;
        &self.edges[edges.start as usize..edges.end as usize]
    }

    pub fn step(&self, id: StepId) -> &Step {
        &self.steps[id as usize]
    }

    pub fn find_step(&self, step: &Step) -> Option<StepId> {
        self.step_ids.get(step).copied()
    }

    pub fn add_step(&mut self, step: Arc<Step>) -> StepId {
        *self.step_ids.entry(step.clone()).or_insert_with(|| {
            self.steps.push(step);
            self.steps.len() as StepId - 1
        })
    }

    /// For a search whose states have turned out to be too coarse.
    pub fn trust_nothing(&mut self) {
        self.nodes.iter_mut().for_each(|node| node.extent = Extent::Unknown);
    }

    /// Gives each state, ending and fault the route with the fewest inputs that the graph has.
    pub fn shorten(&mut self) {
        let mut recorded: FxHashMap<NodeId, Vec<_>> = FxHashMap::default();
        self.recorded
            .iter()
            .for_each(|&(it, to)| recorded.entry(it.from).or_default().push((to, it.step)));
        let (mut ranks, mut pending) =
            (vec![usize::MAX; self.nodes.len()], VecDeque::from([START]));
        ranks[START as usize] = 0;
        while let Some(from) = pending.pop_front() {
            self.by_depth.push(from);
            let edges =
                [self.edges_from(from), recorded.get(&from).map_or(&[], Vec::as_slice)].concat();
            for (to, step) in edges {
                if ranks[to as usize] == usize::MAX {
                    ranks[to as usize] = self.by_depth.len() + pending.len();
                    self.nodes[to as usize].parent = Trail { from, step };
                    pending.push_back(to);
                }
            }
        }
        for &(trail, mark) in &self.finals {
            let known = self.marks.entry(mark).or_insert(trail);
            if ranks[trail.from as usize] < ranks[known.from as usize] {
                *known = trail;
            }
        }
    }

    pub fn path(&self, mut trail: Trail) -> Path {
        let mut steps = vec![trail.step];
        while trail.from != START {
            trail = self.nodes[trail.from as usize].parent;
            steps.push(trail.step);
        }
        let steps = steps.iter().rev().map(|&step| self.step(step));
        steps.filter(|step| step.action.is_some()).cloned().collect()
    }
}
