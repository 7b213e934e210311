//! The session: a story with a timeline, stepping, breakpoints and reload.

mod bookmark;
mod breakpoints;
mod checkpoints;
mod commands;
mod dispatch;
mod ear;
mod memory;
mod points;
mod reload;
mod replay;
mod route;
mod session;
mod state_tree;
mod stepping;
#[cfg(test)]
mod tests;
mod timeline;
mod transcript;
mod travel;
mod view;
mod who;
mod why;

pub use breakpoints::place_named;
pub use commands::*;
pub use memory::StoredSession;
pub use route::Route;
pub use session::{Answer, Session};
pub use state_tree::*;
pub use transcript::*;
pub use view::*;
