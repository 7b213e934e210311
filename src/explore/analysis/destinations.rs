//! Where control can go from one routine to another.

use crate::world::{Pc, RoutineId, Transfer, World};

/// The places that a transfer names.
pub fn destinations(world: &World, transfer: Transfer<'_>) -> Vec<(RoutineId, Pc)> {
    match transfer {
        Transfer::Divert(divert) => {
            world.ink.destinations(divert).map(|it| (it.routine, it.pc)).collect()
        }
        other => other.routine().map(|(routine, _)| (routine, 0)).into_iter().collect(),
    }
}
