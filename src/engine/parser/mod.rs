//! Commands in the room loop: what a line means, what it does, and which commands apply now.
//!
//! A typed line is read loosely, with parts of names, pronouns, lists and chains, and is turned into
//! *canonical* text that names each thing by its id. That text is what is recorded, and it is read
//! strictly whenever it is applied. So a record means the same after any edit, or is refused.
//!
//! | Module | Job |
//! |---|---|
//! | `line` | Splits a chain, and handles `again`, `oops` and answers |
//! | `sentence` | Picks one meaning, or one for each thing of a list |
//! | `grammar`, `builtins` | Find every meaning of some words |
//! | `phrase`, `pronouns`, `words` | Find the things that some words name |
//! | `refusal` | Says what went wrong, to the player and to the author |
//! | `perform` | Runs a meaning |
//! | `offers`, `moves`, `explain` | Serve the options, the explorer and `why` |

mod builtins;
mod explain;
mod grammar;
mod line;
mod meaning;
mod memory;
mod moves;
mod offers;
mod perform;
mod phrase;
mod pronouns;
mod reach;
mod refusal;
mod sentence;
mod spelling;
mod verbs;
mod words;

pub(super) use self::line::read_command;
pub(super) use self::memory::{Memory, Pending, Step};
pub use self::moves::CommandMove;
pub(super) use self::perform::{command, command_step, continue_line};
