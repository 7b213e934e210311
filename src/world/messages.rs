//! The messages that the engine says to a player.

#[derive(Debug, Default, Hash)]
pub struct Messages {}
