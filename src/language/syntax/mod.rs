//! Splits a line into coloured tokens. It accepts any text, so a half-typed story still highlights.

mod blocks;
mod json;
mod lua;
mod scanner;
#[cfg(test)]
mod tests;
mod token;

pub use scanner::Scanner;
pub use token::{Class, Lexed, Place, Token, Within};

use crate::load::syntax::{BlockKind, split_block};
use crate::source::FileKind;
use crate::world::is_name_char;

/// What the lines so far mean for the next one. It is cheap to clone.
#[derive(Clone, Debug)]
pub enum Lexer {
    Json(json::JsonLexer),
    Lua(lua::LuaLexer),
    Ink(super::ink::InkLexer),
    Plain,
}

impl Lexer {
    /// The state at the top of a file.
    pub fn new(kind: Option<FileKind>) -> Self {
        match kind {
            Some(FileKind::Json) => Self::Json(json::JsonLexer::default()),
            Some(FileKind::Lua) => Self::Lua(lua::LuaLexer::default()),
            Some(FileKind::Ink) => Self::Ink(Default::default()),
            Some(FileKind::Po) | None => Self::Plain,
        }
    }

    pub fn kind(&self) -> Option<FileKind> {
        match self {
            Self::Json(_) => Some(FileKind::Json),
            Self::Lua(_) => Some(FileKind::Lua),
            Self::Ink(_) => Some(FileKind::Ink),
            Self::Plain => None,
        }
    }

    /// How many of JSON's brackets are open.
    pub fn depth(&self) -> usize {
        if let Self::Json(state) = self { state.depth } else { 0 }
    }

    /// Reads the next line. Given the text before a cursor, it tells where the cursor stands.
    pub fn line(&mut self, line: &str) -> Lexed {
        let mut tokens = Vec::new();
        let mut scanner = Scanner::new(line, &mut tokens);
        let (end, place) = match self {
            Self::Json(state) => {
                let (end, place) = state.line(&mut scanner);
                (end, Some(place))
            }
            Self::Lua(state) => (state.line(&mut scanner), None),
            Self::Ink(state) => (state.line(&mut scanner), None),
            Self::Plain => (Within::Comment, None),
        };
        Lexed { tokens, end, place }
    }
}

/// Whether a trimmed line starts something that a later `endif` or `end` closes.
pub fn opens_block(kind: FileKind, line: &str) -> bool {
    match kind {
        FileKind::Json => {
            use BlockKind::{Else, ElseIf, For, If, While};
            let block =
                line.split('"').nth(1).filter(|_| line.starts_with('"')).unwrap_or_default();
            let kind = BlockKind::find(&block[..split_block(block)]);
            matches!(kind, Some(If | ElseIf | Else | While | For)) && !line.contains("\"end")
        }
        FileKind::Ink => super::ink::opens_block(line),
        FileKind::Po => false,
        FileKind::Lua => {
            let words = || line.split(|c| !is_name_char(c));
            let starts_function = line.ends_with(')') && words().any(|word| word == "function");
            let last = words().next_back().unwrap_or_default();
            let opens = starts_function || matches!(last, "then" | "do" | "else" | "repeat");
            opens && !line.starts_with("--") && words().all(|word| word != "end")
        }
    }
}
