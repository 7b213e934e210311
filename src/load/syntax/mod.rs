//! The one grammar of blocks, expressions and templates.
//!
//! Any text parses to a [`Tree`]. The compiler lowers it, and the editor reads it to highlight and
//! to complete.

mod blocks;
mod expression;
mod lexer;
mod parser;
mod table;
mod template;
#[cfg(test)]
mod tests;
mod tree;

pub use blocks::split_block;
#[cfg(test)]
pub use expression::{MAX_EXPRESSION_DEPTH, MAX_OPERATORS};
pub use lexer::Token;
pub use parser::{Grammar, Scope, Unresolved, namespace, parse};
pub use table::{BLOCKS, BlockInfo, BlockKind, Param};
pub use tree::{Kind, Node, Referent, SyntaxError, Tree, Wanted};
