//! Runs a story. It is a pure function of world, seed and inputs: no clock, disk or terminal.

mod output;
mod record;
mod store;

pub use output::*;
pub use record::*;
pub use store::{Key, Store};
