//! The editor's services for ink.

mod completion;
mod detail;
mod lexer;
mod rename;
#[cfg(test)]
mod tests;

pub use detail::detail;
pub use lexer::{InkLexer, opens_block};
pub use rename::respell;
