//! The compiled, immutable model of a story, and its values.

mod value;

pub use value::*;
