//! The library's public face. Its types are its own, so that the engine is free to change.

mod input;
mod output;
mod story;
#[cfg(test)]
mod tests;
mod value;
mod world;

pub use self::input::{Input, Settings};
pub use self::output::{Line, Offer, OfferKind, Output, Prompt, PromptKind, Status};
pub use self::story::Story;
pub use self::value::Value;
pub use self::world::{LoadError, Problem, World};
pub use crate::engine::{Refusal, RefusalCode};
