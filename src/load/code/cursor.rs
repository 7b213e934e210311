//! Splits the text of a block or an expression into tokens, one at a time.

use crate::load::Setting;
use crate::load::json::Text;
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

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    source: Text<'a>,
    pub token: Token,
    start: usize,
    end: usize,
    /// Where the token before this one ended.
    last_end: usize,
    /// A space ends the expression, as it does between arguments.
    pub is_tight: bool,
    pub depth: u32,
    pub operators: u32,
}

impl<'a> Cursor<'a> {
    pub fn new(source: Text<'a>) -> Self {
        let (token, is_tight) = (Token::End, false);
        let mut cursor =
            Self { source, token, start: 0, end: 0, last_end: 0, is_tight, depth: 0, operators: 0 };
        cursor.scan();
        cursor
    }

    fn scan(&mut self) {
        let rest = self.source.as_str()[self.end..].trim_start();
        self.last_end = self.end;
        self.start = self.source.len() - rest.len();
        let (token, length) = match (rest.as_bytes(), rest.chars().next()) {
            (_, None) => (Token::End, 0),
            ([b'0'..=b'9', ..], _) => number(rest),
            ([b'\'', ..], _) => quoted(rest),
            ([b'=' | b'!' | b'<' | b'>', b'=', ..] | [b'-', b'>', ..], _) => (Token::Sign, 2),
            (_, Some(c)) if is_name_char(c) => (Token::Name, run(rest, is_name_char)),
            (_, Some(c)) => (Token::Sign, c.len_utf8()),
        };
        (self.token, self.end) = (token, self.start + length);
    }

    /// The token as it is written.
    pub fn word(&self) -> &'a str {
        &self.source.as_str()[self.start..self.end]
    }

    /// The token, without its quotes if it has a pair.
    pub fn peek(&self) -> Text<'a> {
        match self.token {
            Token::Quoted => {
                self.source.slice(self.start + 1..self.end - 1).within(Setting::Quoted)
            }
            _ => self.source.slice(self.start..self.end),
        }
    }

    pub fn take(&mut self) -> Text<'a> {
        let text = self.peek();
        self.scan();
        text
    }

    pub fn take_if(&mut self, token: Token) -> Option<Text<'a>> {
        (self.token == token).then(|| self.take())
    }

    pub fn eat(&mut self, word: &str) -> bool {
        let is_next = self.word() == word;
        if is_next {
            self.scan();
        }
        is_next
    }

    /// Whether this comes next, with no space before it.
    pub fn touches(&self, word: &str) -> bool {
        !self.follows_space() && self.word() == word
    }

    pub fn follows_space(&self) -> bool {
        self.start > self.last_end
    }

    pub fn is_at_end(&self) -> bool {
        self.token == Token::End
    }

    pub fn position(&self) -> usize {
        self.start
    }

    /// All that has been taken since a position.
    pub fn since(&self, position: usize) -> Text<'a> {
        self.source.slice(position..self.last_end.max(position))
    }

    /// This token and all that follows.
    pub fn rest(&self) -> Text<'a> {
        self.source.after(self.start)
    }

    /// Takes this many bytes, whatever tokens they make.
    pub fn take_bytes(&mut self, length: usize) -> Text<'a> {
        let text = self.rest().before(length);
        self.end = self.start + length;
        self.scan();
        text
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
        return (Token::Name, end + run(&text[end..], is_name_char));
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
