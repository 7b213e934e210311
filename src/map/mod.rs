//! A story's shape: its rooms laid out by the compass, or the flow between its actions.

mod atlas;
mod direction;
mod export;
mod flow;
mod island;
mod picture;
mod plan;
#[cfg(test)]
mod tests;
mod tree;

pub use picture::{Ink, Mark, Picture, Spot};

use crate::source::Span;
use crate::world::{EntityId, EntityKind, RoutineId, World};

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
    pub fn new(world: &World, kind: Kind) -> Self {
        match kind {
            Kind::Rooms => rooms(world),
            Kind::Flow => flow::of(world),
        }
    }

    pub fn picture(&self) -> Picture {
        match self.kind {
            Kind::Rooms => plan::draw(self, &atlas::arrange(self)),
            Kind::Flow => tree::draw(self),
        }
    }

    /// Every node, the start first.
    fn starting_points(&self) -> impl Iterator<Item = usize> {
        self.start.into_iter().chain(0..self.nodes.len())
    }
}

fn rooms(world: &World) -> Map {
    let rooms = world.entities_of(EntityKind::Room);
    let position = |id| rooms.binary_search_by_key(&id, |room| room.this.index).ok();
    let edge = |exit: &crate::world::Exit| {
        Some(Edge {
            to: position(exit.to)?,
            label: exit.direction.to_string(),
            condition: exit.condition.as_ref().map(condition_text),
            span: exit.span,
        })
    };
    let nodes = rooms.iter().map(|room| Node {
        name: room.this.id.to_string(),
        subject: Subject::Room(room.this.index),
        span: room.span,
        edges: room.exits.iter().filter_map(edge).collect(),
    });
    Map {
        kind: Kind::Rooms,
        nodes: nodes.collect(),
        start: world.hooks.start_room.and_then(position),
    }
}

fn condition_text(condition: &crate::world::Condition) -> String {
    condition.clauses.iter().map(|clause| &*clause.text).collect::<Vec<_>>().join(" and ")
}
