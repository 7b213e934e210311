//! What lies around a session: the disk, the watcher, the protocol and the session's thread.

pub mod atomic;
mod folders;
mod worker;

pub use folders::{state_folder, state_home};
pub use worker::*;
