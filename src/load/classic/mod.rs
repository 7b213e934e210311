//! What only chiventure's upper-case sections have, lowered to the same model and code as the rest.

mod actions;
mod classes;
mod game;
mod leads;
mod progress;
mod quests;
mod store;
mod unchecked_take;

pub use actions::{add_conditions, node_actions, settle_verbs, succeed};
pub use progress::Progress;
pub use quests::Quests;
pub use store::{mount, mounts};
pub use unchecked_take::check_takes;
