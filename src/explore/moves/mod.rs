//! The inputs to try at a wait.

mod list;
mod samples;
mod time;

pub use list::{Menu, Move, Part};
pub use samples::Sampler;
pub use time::{piecewise_step, time_step};
