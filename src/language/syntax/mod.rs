//! Splits a line into coloured tokens. It accepts any text, so a half-typed story still highlights.

mod blocks;
mod json;
mod lua;
mod scanner;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use json::Slot;

use crate::source::FileKind;
use crate::world::is_name_char;
use scanner::Scanner;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Key,
    String,
    /// Text that the player reads.
    Prose,
    Number,
    Constant,
    Keyword,
    /// The name of a block.
    Block,
    Function,
    Variable,
    Operator,
    Comment,
    Punctuation,
    /// `{expr}` in prose.
    Interpolation,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    /// In the line.
    pub bytes: Range<usize>,
    pub class: Class,
}

/// What the lines so far mean for the next one. It is cheap to clone.
#[derive(Clone, Debug)]
pub enum Lexer {
    Json(json::State),
    Lua(lua::State),
    Plain,
}

/// What the last byte of a line is part of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Within {
    Code,
    Comment,
    /// A string that is still open, whose text starts at this byte.
    String(usize),
}

#[derive(Debug)]
pub struct Lexed {
    /// In order. Spaces between tokens belong to none.
    pub tokens: Vec<Token>,
    pub end: Within,
    /// In JSON, what the open string is for, or else what would come next.
    pub slot: Option<Slot>,
}

impl Lexer {
    /// The state at the top of a file.
    pub fn new(kind: Option<FileKind>) -> Self {
        match kind {
            Some(FileKind::Json) => Self::Json(json::State::default()),
            Some(FileKind::Lua) => Self::Lua(lua::State::default()),
            Some(FileKind::Ink | FileKind::Po) | None => Self::Plain,
        }
    }

    pub fn kind(&self) -> Option<FileKind> {
        match self {
            Self::Json(_) => Some(FileKind::Json),
            Self::Lua(_) => Some(FileKind::Lua),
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
        let (end, slot) = match self {
            Self::Json(state) => {
                let (end, slot) = state.line(&mut scanner);
                (end, Some(slot))
            }
            Self::Lua(state) => (state.line(&mut scanner), None),
            Self::Plain => (Within::Comment, None),
        };
        Lexed { tokens, end, slot }
    }
}

/// Whether a trimmed line starts something that a later `endif` or `end` closes.
pub fn opens_block(kind: FileKind, line: &str) -> bool {
    match kind {
        FileKind::Json => {
            let openers = ["\"if ", "\"elseif ", "\"else\"", "\"while ", "\"for "];
            openers.iter().any(|opener| line.starts_with(opener)) && !line.contains("\"end")
        }
        FileKind::Ink | FileKind::Po => false,
        FileKind::Lua => {
            let words = || line.split(|c| !is_name_char(c));
            let starts_function = line.ends_with(')') && words().any(|word| word == "function");
            let last = words().next_back().unwrap_or_default();
            let opens = starts_function || matches!(last, "then" | "do" | "else" | "repeat");
            opens && !line.starts_with("--") && words().all(|word| word != "end")
        }
    }
}
