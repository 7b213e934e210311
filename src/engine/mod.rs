//! Runs a story. It is a pure function of world, seed and inputs: no clock, disk or terminal.

mod assign;
mod blocks;
mod chance;
mod checkpoint;
mod error;
mod eval;
mod events;
mod inputs;
mod inspect;
mod json;
mod line;
mod listing;
mod lua;
mod machine;
mod meter;
mod observer;
mod obstacle;
mod operators;
mod output;
mod parser;
mod prompts;
mod record;
mod rooms;
mod run;
mod save;
mod search;
mod state;
mod store;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
mod waits;

pub use checkpoint::Checkpoint;
pub use error::{Refusal, RefusalCode};
pub use inspect::{FrameContents, FrameView, Look};
pub use json::{from_json, to_json, too_deep};
pub use line::{Line, event_line, text_line};
pub use listing::Candidate;
pub use machine::Machine;
pub use observer::{Observer, Place, Unobserved};
pub use obstacle::{Obstacle, Reading};
pub use output::*;
pub use parser::MOST_WAYS;
pub use record::*;
pub use save::Save;
pub use search::{Local, Read};
pub use store::{Key, Store};
