//! The debugger: a story with a timeline, stepping, breakpoints and reload.
//!
//! Three types stand on each other. `Playback` reaches any moment of a `Timeline` in silence.
//! `Runner` moves it as an author asks, stopping at breakpoints and passing on what is said.
//! [`Session`] is what front ends hold: it carries out commands and makes views.

mod answer;
mod bookmark;
mod commands;
mod dispatch;
mod edit;
mod goal;
mod images;
mod inspect;
mod observers;
mod outbox;
mod playback;
mod points;
mod reload;
mod route;
mod runner;
mod segments;
mod session;
mod state_tree;
mod stored;
mod targets;
#[cfg(test)]
mod tests;
mod timeline;
mod transcript;
mod travel;
mod usage;
mod view;
mod who;
mod why;

pub use answer::{Answer, AnswerLine};
pub use commands::*;
pub use points::{PointKind, PointView};
pub use route::Route;
pub use session::Session;
pub use state_tree::*;
pub use stored::StoredSession;
pub use targets::place_named;
pub use timeline::{BranchId, Moment};
pub use transcript::*;
pub use view::*;
