//! What a search through a story's states needs of the machine.
//!
//! It adds no meaning of its own. It runs the machine's steps in smaller pieces than play does, so
//! that each piece reads little, and logs what they read.

mod moves;
mod partial;
mod position;
mod reads;
mod steps;
mod time;

use super::Machine;

pub use super::parser::CommandMove;
pub use moves::{Listener, Offered, OptionRef};
pub use position::{Local, Position, Resumption};
pub use reads::{Access, Element, Read, ReadLog};
pub use steps::{Check, Halt};

impl Machine {
    /// Starts to log reads. From then on the story leaves out work that is only for show.
    pub fn start_searching(&mut self) -> ReadLog {
        self.env.reads.turn_on();
        self.env.reads.clone()
    }

    /// Changes the limit on steps, from the next change on.
    pub fn limit_steps(&mut self, steps: u64) {
        self.env.settings.limits.steps = steps;
    }
}
