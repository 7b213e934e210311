//! Sandboxed, repeatable Lua. This is the only module that uses mlua or `unsafe`.
//!
//! Each [`Call`] runs on a native stack of its own, so it can stop anywhere (on a line, in a sort
//! comparator, at a wait) and hand control back to its caller with its frames alive. A call
//! that fails or passes a limit is never resumed, which is why no script can catch a limit.
//!
//! Each call starts from a saved image of a whole Lua state, so calls share nothing (`worker`).
//! `summary` is what can be told of a file without running it.

mod budget;
mod builtins;
mod bytecode;
mod call;
mod callbacks;
mod compile;
mod context;
mod convert;
mod entry;
mod failure;
mod fingerprint;
mod handle;
mod image;
mod inspect;
mod inspection;
mod instruction;
mod job;
mod journal;
mod library;
mod link;
mod order;
mod raw;
mod scripts;
mod story;
mod summary;
#[cfg(test)]
mod tests;
mod worker;

pub use call::{Call, Entry, Runtime, Snapshot};
pub use inspection::*;
pub use story::*;

pub use summary::{Effect, Name, Site, effects, summary, texts};
