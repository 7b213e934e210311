//! The ink language: text to a syntax tree that tolerates errors.
//!
//! A file is cut into [`Section`]s, one for each knot, stitch and function and one for what comes
//! before them. Each is parsed alone, with ranges that count from its own start, so an edit
//! elsewhere leaves its tree valid. A line that cannot be read becomes a problem and is skipped.

mod braces;
mod content;
mod cursor;
mod declarations;
mod expression;
mod sections;
mod statements;
#[cfg(test)]
mod tests;
mod tree;
mod visit;

pub use cursor::{MAX_NESTING, is_name, is_reserved};
pub use sections::{
    includes, is_code_before, is_header, order_length, parse_section, split, without_comments,
};
pub use tree::*;
pub use visit::Node;
