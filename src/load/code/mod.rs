//! Compiles WDL++: resolves the names in each syntax tree, and lowers it through the builder.

mod assignments;
mod blocks;
mod calls;
mod compiler;
mod expression;
mod flow;
mod lua_files;
mod names;
mod shown;
mod speech;
mod spelling;
mod triggers;
mod waits;

pub use compiler::{Compiler, LoneSequence};
pub use shown::Shown;
pub use speech::voice;
pub use spelling::Block;
pub use waits::reads;
