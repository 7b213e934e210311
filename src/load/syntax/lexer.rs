//! Splits the text of a block or an expression into tokens, one at a time.

use crate::world::is_name_char;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    Name,
    Number,
    Quoted,
    /// A quote with no other to close it.
    Unclosed,
    /// An operator, a bracket or any other character.
    Sign,
    End,
}

/// A text, and the token that comes next in it. A copy looks ahead.
#[derive(Clone, Copy)]
pub struct Lexer<'a> {
    pub text: &'a str,
    pub token: Token,
    pub start: usize,
    pub end: usize,
    /// Where the token before this one ended.
    pub last_end: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, token: Token::End, start: 0, end: 0, last_end: 0 }
    }

    /// Goes to the first token at or after an offset.
    pub fn seek(&mut self, offset: usize) {
        let rest = self.text[offset..].trim_ascii_start();
        let is_plain = rest.bytes().next().is_none_or(|byte| byte.is_ascii_graphic());
        let rest = if is_plain { rest } else { rest.trim_start() };
        (self.last_end, self.start) = (offset, self.text.len() - rest.len());
        let (token, length) = match (rest.as_bytes(), rest.chars().next()) {
            (_, None) => (Token::End, 0),
            ([b'0'..=b'9', ..], _) => number(rest),
            ([b'\'', ..], _) => quoted(rest),
            ([b'=' | b'!' | b'<' | b'>', b'=', ..] | [b'-', b'>', ..], _) => (Token::Sign, 2),
            (_, Some(c)) if is_name_char(c) => (Token::Name, name_length(rest)),
            (_, Some(c)) => (Token::Sign, c.len_utf8()),
        };
        (self.token, self.end) = (token, self.start + length);
    }

    pub fn following(mut self) -> Self {
        self.seek(self.end);
        self
    }

    #[inline]
    pub fn is(&self, word: &str) -> bool {
        self.end - self.start == word.len()
            && self.text.as_bytes()[self.start..].starts_with(word.as_bytes())
    }

    #[inline]
    pub fn word(&self) -> &'a str {
        &self.text[self.start..self.end]
    }

    /// This token and all that follows.
    pub fn rest(&self) -> &'a str {
        &self.text[self.start..]
    }

    pub fn follows_space(&self) -> bool {
        self.start > self.last_end
    }

    /// Whether this is the token, with no space before it.
    #[inline]
    pub fn touches(&self, word: &str) -> bool {
        !self.follows_space() && self.is(word)
    }
}

fn name_length(text: &str) -> usize {
    let plain =
        text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
    match text.as_bytes().get(plain) {
        Some(byte) if !byte.is_ascii() => plain + run(&text[plain..], is_name_char),
        _ => plain,
    }
}

fn run(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    text.find(|c| !belongs(c)).unwrap_or(text.len())
}

/// An id may start with digits, as `2nd_floor` does.
fn number(text: &str) -> (Token, usize) {
    let digits = |from: usize| from + run(&text[from..], |c| c.is_ascii_digit());
    let mut end = digits(0);
    if let [b'.', b'0'..=b'9', ..] = text.as_bytes()[end..] {
        end = digits(end + 1);
    }
    match text.as_bytes()[end..] {
        [b'e' | b'E', b'0'..=b'9', ..] => end = digits(end + 1),
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => end = digits(end + 2),
        _ => {}
    }
    if text[end..].starts_with(is_name_char) {
        return (Token::Name, end + name_length(&text[end..]));
    }
    (Token::Number, end)
}

fn quoted(text: &str) -> (Token, usize) {
    let mut end = 1;
    while let Some(quote) = text[end..].find('\'') {
        end += quote + 1;
        if !text[end..].starts_with('\'') {
            return (Token::Quoted, end);
        }
        end += 1;
    }
    (Token::Unclosed, text.len())
}
