//! Saved games. Everything in one is known by name or by an outline, so it opens in an edited world.

mod flows;
mod format;
mod frames;
mod merge;
mod places;
mod portable;
mod resume;
mod values;
mod version1;

pub use format::Save;
