//! What an editor needs to know about the language, with no knowledge of any editor.

mod analysis;
mod completion;
mod edit;
mod ink;
mod navigation;
mod rename;
mod schema;
mod story_api;
mod syntax;
#[cfg(test)]
mod tests;
mod vocabulary;

pub use analysis::{Analyser, Analysis};
pub use completion::{Completion, Completions, Cursor, hint};
pub use edit::Edit;
pub use navigation::Definition;
pub use schema::schema;
pub use syntax::{Class, Lexed, Lexer, Place, Token, Within, opens_block};
pub use vocabulary::noun;
