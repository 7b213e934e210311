//! Finds a wait, an option or a line again after an edit.
//!
//! Nothing is numbered at load, since any number shifts. What refers to code (a save, a breakpoint,
//! a recorded choice, a translation) keeps a list of [`Item`]s that describes that code as it was,
//! usually an [`Outline`]. [`align`] matches the list with the code as it is now, and tells of each
//! match whether it is certain or a guess.

mod align;
mod ids;
mod item;
mod options;
mod outline;
#[cfg(test)]
mod tests;

pub use align::align;
pub use ids::Ids;
pub use item::{Item, Kind};
pub use options::{find_option, is_guessed};
pub use outline::{Mapping, Outline, Position, marks_of};
