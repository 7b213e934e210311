//! Sandboxed, repeatable Lua. This is the only module that uses mlua or `unsafe`.
//!
//! Each [`Call`] runs on a native stack of its own, so it can stop anywhere (on a line, in a sort
//! comparator, at a wait) and hand control back to its caller with its frames alive. A call
//! that fails or passes a limit is never resumed, which is why no script can catch a limit.

mod budget;
mod bytecode;
mod call;
mod compile;
mod context;
mod convert;
mod entry;
mod failure;
mod fingerprint;
mod handle;
mod inspect;
mod inspection;
mod library;
mod order;
mod outline;
mod raw;
mod scripts;
mod story;
mod summary;
#[cfg(test)]
mod tests;
mod worker;

pub use call::{Call, Entry, Runtime};
pub use compile::SyntaxError;
pub use inspection::*;
pub use outline::{check, outline};
pub use story::*;

pub use summary::{Effect, Name, Site, effects, snippet_effects, summary, texts};
