//! What can be learnt about a world without the terminal.

pub mod coverage;
pub mod explore;
pub mod language;
pub mod lints;
pub mod map;
pub mod playthrough;
