//! The session: a story with a timeline, stepping, breakpoints and reload.

mod commands;
mod state_tree;
mod transcript;
mod view;

pub use commands::*;
pub use state_tree::*;
pub use transcript::*;
pub use view::*;
