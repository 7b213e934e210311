//! Playthroughs: inputs with all that the story said to them, kept as text and run as tests.

mod compare;
pub mod coverage;
mod format;
mod record;
mod run;
#[cfg(test)]
mod tests;

pub use record::record;
pub use run::{Failure, Trial, run};
