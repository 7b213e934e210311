//! A file's tokens, which a file has even when it does not parse.

use std::ops::Range;

use full_moon::LuaVersion;
use full_moon::tokenizer::{
    Lexer, LexerResult, StringLiteralQuoteType, TokenKind, TokenReference, TokenType,
};
use rustc_hash::FxHashSet;

/// Anything but space and comments.
#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub start: usize,
    /// The bytes of a string's quotes or brackets, at each end.
    quotes: usize,
}

impl Token<'_> {
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    pub fn is_name(&self) -> bool {
        self.kind == TokenKind::Identifier
    }

    /// Whether it starts something that a later token ends.
    pub fn opens(&self) -> bool {
        matches!(self.text, "(" | "[" | "{" | "function" | "do" | "if" | "repeat")
    }

    pub fn closes(&self) -> bool {
        matches!(self.text, ")" | "]" | "}" | "end" | "until")
    }
}

pub fn read(text: &str) -> Vec<Token<'_>> {
    let mut lexer = Lexer::new(text, LuaVersion::lua54());
    let token = |result: LexerResult<TokenReference>| {
        let (LexerResult::Ok(token) | LexerResult::Recovered(token, _)) = result else {
            return None;
        };
        let quotes = match token.token_type() {
            TokenType::StringLiteral {
                quote_type: StringLiteralQuoteType::Brackets,
                multi_line_depth,
                ..
            } => multi_line_depth + 2,
            TokenType::StringLiteral { .. } => 1,
            _ => 0,
        };
        let start = token.start_position().bytes();
        let text = text.get(start..token.end_position().bytes())?;
        Some(Token { kind: token.token_kind(), text, start, quotes })
    };
    let results = std::iter::from_fn(|| lexer.consume());
    results.filter_map(token).collect()
}

/// Whether the first use of a global is outside every block, and reads a field of it untested.
pub fn indexes_at_once(tokens: &[Token<'_>], global: &str) -> bool {
    let mut blocks = 0;
    for (at, token) in tokens.iter().enumerate() {
        let text =
            |offset| at.checked_add_signed(offset).and_then(|at| tokens.get(at)).map(|it| it.text);
        match token.text {
            "function" | "do" | "if" | "repeat" => blocks += 1,
            "end" | "until" => blocks -= 1,
            name if name == global && (text(-1) != Some(".") || text(-2) == Some("_G")) => {
                return blocks == 0
                    && text(1) == Some(".")
                    && !matches!(text(-1), Some("and" | "or"));
            }
            _ => {}
        }
    }
    false
}

/// The names and strings of a file.
pub struct Words {
    ranges: Vec<Range<u32>>,
    texts: FxHashSet<Box<str>>,
}

impl Words {
    pub(super) fn new(tokens: &[Token<'_>]) -> Self {
        let (mut ranges, mut texts) = (Vec::new(), FxHashSet::default());
        for token in tokens.iter().filter(|token| token.is_name() || token.quotes > 0) {
            let inside = token.quotes..token.text.len().saturating_sub(token.quotes);
            let Some(text) = token.text.get(inside) else { continue };
            let start = (token.start + token.quotes) as u32;
            ranges.push(start..start + text.len() as u32);
            texts.insert(text);
        }
        Self { ranges, texts: texts.into_iter().map(Into::into).collect() }
    }

    /// Each different word, in no order.
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.texts.iter().map(|word| &**word)
    }

    pub(super) fn at(&self, offset: u32) -> Option<Range<usize>> {
        let range = self.ranges.get(self.ranges.partition_point(|range| range.end < offset))?;
        (range.start <= offset).then_some(range.start as usize..range.end as usize)
    }
}

/// The text with every offset kept, and the valid Lua that the parser refuses replaced: a `;` that
/// ends no statement, and a `break` in the middle of a block. `None` if its tree may be so deep
/// that building, walking or dropping it would overflow the stack.
pub fn parsable(text: &str) -> Option<String> {
    let tokens = read(text);
    is_shallow(&tokens).then_some(())?;
    let mut text = text.to_owned();
    let mut previous = ";";
    for token in &tokens {
        match (previous, token.text) {
            (";" | "do" | "then" | "else" | "repeat", ";") => {
                text.replace_range(token.range(), " ")
            }
            (_, "break") => text.replace_range(token.range(), "::b::"),
            _ => {}
        }
        previous = token.text;
    }
    Some(text)
}

/// Bounds the height of the tree from above: each bracket, block and operator may add a level.
fn is_shallow(tokens: &[Token<'_>]) -> bool {
    /// Lua itself allows 200 nested levels.
    const MAX_HEIGHT: usize = 2400;
    const NESTED: usize = 10;

    /// An open bracket or block, and the expression that is being read in it.
    #[derive(Default)]
    struct Level {
        operators: usize,
        tallest_operand: usize,
        tallest_expression: usize,
    }
    let (mut level, mut outer) = (Level::default(), Vec::new());
    let mut enclosing = 0;
    for token in tokens {
        match token.text {
            _ if token.opens() => {
                enclosing += level.operators + NESTED;
                outer.push(std::mem::take(&mut level));
            }
            _ if token.closes()
                && let Some(parent) = outer.pop() =>
            {
                let height = std::mem::replace(&mut level, parent).tallest_expression + NESTED;
                enclosing -= level.operators + NESTED;
                level.tallest_operand = level.tallest_operand.max(height);
            }
            "," | ";" | "=" | "then" | "return" => {
                (level.operators, level.tallest_operand) = (0, 0)
            }
            // The parser recurses for these, and loops for the other operators.
            ".." | "^" | "not" | "#" | "-" | "~" => level.operators += NESTED,
            "+" | "*" | "/" | "//" | "%" | "&" | "|" | "<<" | ">>" | "and" | "or" | "<" | ">"
            | "<=" | ">=" | "==" | "~=" => level.operators += 1,
            _ => {}
        }
        level.tallest_expression =
            level.tallest_expression.max(level.operators + level.tallest_operand);
        if enclosing + level.tallest_expression > MAX_HEIGHT {
            return false;
        }
    }
    true
}
