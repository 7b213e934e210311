//! Works out from a world's code which states must be told apart.
//!
//! [`Relevance`] says how finely each value matters, and [`Liveness`] says where. What the code
//! does not show is learnt from play, as [`Observations`].

mod cell;
mod constants;
mod destinations;
mod faults;
mod flow;
mod hints;
mod holders;
mod liveness;
mod observations;
mod precision;
mod relevance;
mod scenery;
mod text;
mod uses;

pub use cell::{Cell, entity};
pub use destinations::destinations;
pub use faults::{is_harmless, option_can_fault};
pub use hints::{Hints, subject};
pub use holders::plain_holders;
pub use liveness::Liveness;
pub use observations::Observations;
pub use precision::{Precision, greatest_common_divisor};
pub use relevance::Relevance;
pub use scenery::can_always_look;
pub use text::shuffled_lines;
pub use uses::{Use, Uses};
