//! Playthroughs: inputs with all that the story said to them, kept as text and run as tests.

mod compare;
pub mod coverage;
mod format;
mod lookalike;
mod record;
mod run;
mod runner;
#[cfg(test)]
mod tests;

pub use record::record;
pub use run::{Failure, TestResult, blessed, run};
pub use runner::route_of;
