//! A map before it is laid out: nodes, and the edges that leave each.

use crate::source::Span;
use crate::world::{Condition, EntityId, EntityKind, RoutineId, World};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Rooms,
    Flow,
}

impl Kind {
    /// The rooms, if the story has any.
    pub fn of(world: &World) -> Self {
        if world.entities_of(EntityKind::Room).is_empty() { Self::Flow } else { Self::Rooms }
    }
}

#[derive(Debug)]
pub struct Map {
    pub kind: Kind,
    pub nodes: Vec<Node>,
    /// The node at which play begins.
    pub start: Option<usize>,
}

#[derive(Debug)]
pub struct Node {
    pub name: String,
    pub subject: Subject,
    pub span: Span,
    pub edges: Vec<Edge>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    Room(EntityId),
    Routine(RoutineId),
    Ending,
    /// Wherever a variable of ink may divert to.
    StoredTarget,
}

#[derive(Debug)]
pub struct Edge {
    pub to: usize,
    /// A direction, an option, or the block that leads there.
    pub label: String,
    /// As written.
    pub condition: Option<String>,
    pub span: Span,
}

impl Edge {
    /// The label, with any condition.
    pub fn caption(&self) -> String {
        match &self.condition {
            Some(condition) => format!("{} (if {condition})", self.label),
            None => self.label.clone(),
        }
    }
}

impl Map {
    /// Every node, the start first.
    pub(super) fn starting_points(&self) -> impl Iterator<Item = usize> {
        self.start.into_iter().chain(0..self.nodes.len())
    }
}

pub fn condition_text(condition: &Condition) -> String {
    condition.clauses.iter().map(|clause| &*clause.text).collect::<Vec<_>>().join(" and ")
}
