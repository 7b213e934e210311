//! A position in a line, which hands out what it passes as tokens.

use super::{Class, Token};
use crate::world::is_name_char;

pub struct Scanner<'a, 't> {
    line: &'a str,
    pub at: usize,
    tokens: &'t mut Vec<Token>,
}

impl<'a, 't> Scanner<'a, 't> {
    pub fn new(line: &'a str, tokens: &'t mut Vec<Token>) -> Self {
        Self { line, at: 0, tokens }
    }

    pub fn rest(&self) -> &'a str {
        &self.line[self.at..]
    }

    /// Passes any spaces, and gives the character after them.
    pub fn peek(&mut self) -> Option<char> {
        self.at = self.line.len() - self.rest().trim_start().len();
        self.rest().chars().next()
    }

    /// Makes a token of the next `bytes`, or of all that is left.
    pub fn take(&mut self, bytes: usize, class: Class) {
        let end = self.line.ceil_char_boundary(self.at.saturating_add(bytes));
        if end > self.at {
            self.tokens.push(Token { bytes: self.at..end, class });
        }
        self.at = end;
    }

    pub fn take_rest(&mut self, class: Class) {
        self.take(usize::MAX, class);
    }

    /// Makes a token of everything through `closer`. Without one it takes the rest, and is false.
    pub fn take_through(&mut self, closer: &str, class: Class) -> bool {
        let found = self.rest().find(closer);
        self.take(found.map_or(usize::MAX, |start| start + closer.len()), class);
        found.is_some()
    }

    /// Lets `scan` see only the next `bytes`, and then passes them.
    pub fn within(&mut self, bytes: usize, scan: impl FnOnce(&mut Scanner<'a, '_>)) {
        let end = self.line.ceil_char_boundary(self.at.saturating_add(bytes));
        scan(&mut Scanner { line: &self.line[..end], at: self.at, tokens: self.tokens });
        self.at = end;
    }

    /// The name or number that comes next, which may be empty.
    pub fn word(&self) -> &'a str {
        let rest = self.rest();
        let is_number = rest.starts_with(|c: char| c.is_ascii_digit());
        let end = rest.find(|c| !(is_name_char(c) || is_number && c == '.'));
        &rest[..end.unwrap_or(rest.len())]
    }

    /// The text after the quote that comes next, up to the first of its kind with no backslash.
    pub fn quoted(&self, quote: char) -> (&'a str, bool) {
        let text = &self.rest()[1..];
        let mut is_escaped = false;
        let end = text.find(|c| {
            let is_end = c == quote && !is_escaped;
            is_escaped = c == '\\' && !is_escaped;
            is_end
        });
        (&text[..end.unwrap_or(text.len())], end.is_some())
    }

    /// Takes a number, a name or a symbol. `reserved` knows the language's own words.
    pub fn take_code(&mut self, reserved: impl Fn(&str) -> Option<Class>) {
        let (word, rest) = (self.word(), self.rest());
        let class = match rest.chars().next() {
            Some('0'..='9') => Class::Number,
            Some('(' | ')' | '[' | ']' | '{' | '}' | ',' | '.' | ':' | ';') => Class::Punctuation,
            _ if word.is_empty() => Class::Operator,
            _ if matches!(word, "true" | "false" | "nil") => Class::Constant,
            _ if rest[word.len()..].starts_with('(') => reserved(word).unwrap_or(Class::Function),
            _ => reserved(word).unwrap_or(Class::Variable),
        };
        self.take(word.len().max(1), class);
    }
}
