//! What the lexers make of a line.

use std::ops::Range;

use crate::load::keys::Type;
use crate::load::syntax::BlockKind;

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
    pub place: Option<Place>,
}

/// What a string in some place would be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    /// A key of such an object.
    Key(Type),
    Value(Type),
    /// An element of a list, which holds such values.
    Element(Type),
    /// The `params` of this block.
    Params(BlockKind),
}
