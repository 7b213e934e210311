//! What can be learnt about a world without the terminal.

pub mod language;
pub mod lints;
pub mod map;
