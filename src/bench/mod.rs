//! What the benchmarks reach inside the crate. It is no part of the API, and may change at any time.

#![allow(clippy::unwrap_used)]

mod session;

pub use crate::studio::bench::Screen;
pub use session::Driver;
