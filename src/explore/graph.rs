//! The states found so far, the moves between them, and the first way to each thing of note.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::gaps::Gap;
use super::identity::Fingerprint;
use super::moves::Cause;
use crate::debug::Route;
use crate::engine::{Change, Place};
use crate::source::{FileId, Span};
use crate::world::{Ending, EntityId};

pub type NodeId = u32;
pub type StepId = u32;

/// The story before it has started. Its one step has no changes, and plays the opening.
pub const START: NodeId = 0;

/// An input, after the rolls that are forced for it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    pub changes: Vec<Change>,
    pub cause: Cause,
}

/// Something that has run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mark {
    Block(Span),
    Line(FileId, u32),
    Option(Span),
    Room(EntityId),
}

impl Mark {
    pub fn at(place: Place) -> Self {
        match place {
            Place::Block(span) => Self::Block(span),
            Place::Line(line) => Self::Line(line.file, line.line),
        }
    }
}

/// A step from a state, as far as one of its stops or else to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Trail {
    pub from: NodeId,
    pub step: StepId,
    pub stop: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Node {
    pub parent: NodeId,
    pub step: StepId,
    pub room: Option<EntityId>,
    /// One move from here wins.
    pub wins: bool,
    pub ends: bool,
    /// All that can follow from it in one move is in the graph.
    pub is_exhausted: bool,
}

#[derive(Default)]
pub struct Graph {
    pub seed: u64,
    /// In the order found, which is that of the fewest inputs.
    pub nodes: Vec<Node>,
    pub ids: FxHashMap<Fingerprint, NodeId>,
    /// The edges of each node that has been searched, one node after another.
    edges: Vec<(NodeId, StepId)>,
    /// Where each of those nodes' edges end.
    edge_ends: Vec<usize>,
    steps: Vec<Arc<Step>>,
    step_ids: FxHashMap<Arc<Step>, StepId>,
    pub marks: FxHashMap<Mark, Trail>,
    pub endings: BTreeMap<(Ending, Option<Span>), Trail>,
    pub faults: BTreeMap<Span, (Trail, String)>,
    /// How often the input written at each place has run away.
    pub runaways: FxHashMap<Span, u32>,
    pub gaps: BTreeSet<Gap>,
}

impl Graph {
    pub fn new(seed: u64) -> Self {
        Self { seed, nodes: vec![Node::default()], ..Self::default() }
    }

    pub fn states(&self) -> usize {
        self.nodes.len() - 1
    }

    /// The next node to search.
    pub fn searched(&self) -> NodeId {
        self.edge_ends.len() as NodeId
    }

    pub fn add_edge(&mut self, to: NodeId, step: StepId) {
        self.edges.push((to, step));
    }

    pub fn finish_node(&mut self) {
        self.edge_ends.push(self.edges.len());
    }

    pub fn edges_from(&self, node: NodeId) -> &[(NodeId, StepId)] {
        let start = node.checked_sub(1).and_then(|before| self.edge_ends.get(before as usize));
        let end = self.edge_ends.get(node as usize);
        end.map_or(&[], |&end| &self.edges[start.map_or(0, |start| *start)..end])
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

    pub fn route(&self, Trail { mut from, step, stop }: Trail) -> Route {
        let mut steps = vec![step];
        while from != START {
            let node = self.nodes[from as usize];
            steps.push(node.step);
            from = node.parent;
        }
        let changes = steps.iter().rev().flat_map(|&step| &self.step(step).changes);
        Route { seed: self.seed, changes: changes.cloned().map(Into::into).collect(), step: stop }
    }
}
