//! What lies around a session: the disk, the watcher, the protocol and the session's thread.

pub mod atomic;
mod folders;
mod game;
mod jobs;
pub mod lines;
mod messages;
mod playthroughs;
pub mod protocol;
pub mod samples;
pub mod saves;
mod session_file;
#[cfg(test)]
mod tests;
mod threads;
mod watcher;
mod worker;
mod workspace;

pub use folders::state_folder;
pub use messages::*;
pub use playthroughs::{bless, write_playthrough};
pub use threads::drop_in_background;
pub use worker::{Worker, WorkerOptions};
pub use workspace::Workspace;
