//! The rooms and their exits.

use super::graph::{Edge, Kind, Map, Node, Subject, condition_text};
use crate::world::{EntityKind, Exit, World};

pub fn of(world: &World) -> Map {
    let rooms = world.entities_of(EntityKind::Room);
    let position = |id| rooms.binary_search_by_key(&id, |room| room.this.index).ok();
    let edge = |exit: &Exit| {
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
