//! Translating a story, and listing its lines for actors.
//!
//! The loader shows each text that it compiles to a [`Translator`], which gives it an id, records it
//! as a [`Text`] and, if a language is chosen, puts the translation in its place. Everything else
//! here works on the recorded texts: catalogues, checks and pinning.

mod catalog;
mod check;
mod collector;
mod flow;
mod ink;
mod name;
#[cfg(feature = "studio")]
mod pin;
mod pseudo;
mod template;
#[cfg(test)]
#[cfg(feature = "studio")]
mod tests;
mod text;
mod translator;
#[cfg(feature = "studio")]
mod update;

pub use catalog::Catalog;
pub use check::{check, needs_check};
pub use name::Locale;
#[cfg(feature = "studio")]
pub use pin::pin;
pub use text::{Text, TextKind, Texts};
pub use translator::{Site, Translator};
#[cfg(feature = "studio")]
pub use update::{Count, Progress, Update};
