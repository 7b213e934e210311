//! A story's shape: its rooms laid out by the compass, or the flow between its actions.

mod component;
mod direction;
mod export;
mod flow;
mod graph;
mod grid;
mod mermaid;
mod packing;
mod picture;
mod rooms;
#[cfg(test)]
mod tests;
mod tree;

pub use graph::{Edge, Kind, Map, Node, Subject};
pub use picture::{Mark, MarkKind, NodeBox, Picture};

use crate::world::World;

impl Map {
    pub fn new(world: &World, kind: Kind) -> Self {
        match kind {
            Kind::Rooms => rooms::of(world),
            Kind::Flow => flow::of(world),
        }
    }

    pub fn picture(&self) -> Picture {
        match self.kind {
            Kind::Rooms => grid::draw(self, &packing::arrange(self)),
            Kind::Flow => tree::draw(self),
        }
    }
}
