//! The parser's position, and the smallest things that it reads.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::{Declaration, Name, Path, Range};
use crate::source::Diagnostic;

/// How deeply braces, brackets and weaves may nest.
pub const MAX_NESTING: usize = 48;

/// Stands for each byte of a comment, so that offsets stay as they are in the file.
pub(super) const COMMENT: u8 = 0;

pub fn is_name_char(c: char) -> bool {
    c == '_' || c.is_alphanumeric() || unicode_normalization::char::is_combining_mark(c)
}

/// A name may start with digits, as long as it has something else too.
pub fn is_name(text: &str) -> bool {
    text.chars().all(is_name_char) && !text.bytes().all(|byte| byte.is_ascii_digit())
}

pub fn is_reserved(word: &str) -> bool {
    matches!(
        word,
        "true"
            | "false"
            | "not"
            | "return"
            | "else"
            | "VAR"
            | "CONST"
            | "temp"
            | "LIST"
            | "function"
    )
}

pub(super) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | COMMENT)
}

/// Why the rest of a line cannot be read.
pub(super) struct Failure {
    pub range: Range,
    pub message: Cow<'static, str>,
    pub hint: Option<&'static str>,
}

impl Failure {
    pub fn hint(self, hint: &'static str) -> Self {
        Self { hint: Some(hint), ..self }
    }
}

pub(super) type Parsed<T> = Result<T, Failure>;

/// The characters that end text, beyond those that always do.
#[derive(Clone, Copy, Default)]
pub(super) struct Within {
    pub string: bool,
    pub choice: bool,
}

pub(super) struct Parser<'a> {
    pub text: &'a str,
    pub at: usize,
    pub problems: Vec<Diagnostic>,
    pub declarations: Vec<Declaration>,
    pub within: Within,
    pub depth: usize,
    /// The operators in the outermost expression so far.
    pub operators: usize,
    /// Where an expression was tried and text was found. No place is tried twice, or nested
    /// strings would take exponential time.
    pub not_expressions: FxHashSet<usize>,
    /// Once a limit is passed, the rest of the section is left unread.
    pub past_limit: Option<Diagnostic>,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            at: 0,
            problems: Vec::new(),
            declarations: Vec::new(),
            within: Within::default(),
            depth: 0,
            operators: 0,
            not_expressions: FxHashSet::default(),
            past_limit: None,
        }
    }

    pub fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    pub fn peek(&self) -> Option<u8> {
        self.rest().first().copied()
    }

    pub fn sees(&self, text: &str) -> bool {
        self.rest().starts_with(text.as_bytes())
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.sees(text);
        self.at += if found { text.len() } else { 0 };
        found
    }

    pub fn skip_spaces(&mut self) {
        self.at += self.rest().iter().take_while(|&&byte| is_space(byte)).count();
    }

    /// Skips spaces and line ends.
    pub fn skip_blank(&mut self) {
        self.at += self.rest().iter().take_while(|&&byte| is_space(byte) || byte == b'\n').count();
    }

    pub fn eat_spaced(&mut self, text: &str) -> bool {
        self.skip_spaces();
        self.eat(text)
    }

    pub fn expect(&mut self, text: &'static str) -> Parsed<()> {
        if self.eat_spaced(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    pub fn is_at_line_end(&mut self) -> bool {
        self.skip_spaces();
        matches!(self.peek(), None | Some(b'\n'))
    }

    pub fn line_end(&self) -> usize {
        self.at + self.rest().iter().take_while(|&&byte| byte != b'\n').count()
    }

    /// From `start` to here, without the blanks at its end.
    pub fn since(&self, start: usize) -> Range {
        let read = self.text.as_bytes().get(start..self.at).unwrap_or_default();
        let blanks = read.iter().rev().take_while(|&&byte| is_space(byte) || byte == b'\n').count();
        Range::new(start, start + read.len() - blanks)
    }

    pub fn rest_of_line(&mut self) -> Range {
        self.skip_spaces();
        let start = self.at;
        self.at = self.line_end();
        self.since(start)
    }

    /// The letters and digits that come next.
    pub fn word(&self) -> &'a str {
        let rest = self.text.get(self.at..).unwrap_or_default();
        let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        let plain = rest.bytes().take_while(is_plain).count();
        if rest.as_bytes().get(plain).is_none_or(u8::is_ascii) {
            return &rest[..plain];
        }
        &rest[..rest.find(|c| !is_name_char(c)).unwrap_or(rest.len())]
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.sees(word) && self.word() == word && self.eat(word)
    }

    pub fn name(&mut self) -> Option<Name> {
        self.skip_spaces();
        let (start, word) = (self.at, self.word());
        if word.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        self.at += word.len();
        Some(Name { text: word.into(), range: Range::new(start, self.at) })
    }

    pub fn expect_name(&mut self, what: &str) -> Parsed<Name> {
        self.name().ok_or_else(|| self.expected(what))
    }

    pub fn path(&mut self) -> Option<Path> {
        let first = self.name()?;
        let mut path = Path { names: vec![first], range: first.range };
        while let Some(name) = self.attempt(|it| it.eat_spaced(".").then(|| it.name())?) {
            path.range.end = name.range.end;
            path.names.push(name);
        }
        Some(path)
    }

    /// Reads something, or else goes back as if it had not tried.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let (at, problems, declarations) = (self.at, self.problems.len(), self.declarations.len());
        let found = read(self);
        if found.is_none() && self.past_limit.is_none() {
            self.at = at;
            self.problems.truncate(problems);
            self.declarations.truncate(declarations);
        }
        found
    }

    /// Reads something one level deeper.
    pub fn nested<T>(
        &mut self,
        within: Within,
        read: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        if self.depth == MAX_NESTING {
            return Err(self.give_up(format!("ink may be nested {MAX_NESTING} deep at most")));
        }
        let outer = std::mem::replace(&mut self.within, within);
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        self.within = outer;
        result
    }

    pub fn give_up(&mut self, message: String) -> Failure {
        let failure = self.failure(message.clone());
        let problem = Diagnostic::error("too-deep", failure.range.relative(), message);
        self.past_limit.get_or_insert(problem);
        self.at = self.text.len();
        failure
    }

    /// A failure at the next word or character.
    pub fn failure(&self, message: impl Into<Cow<'static, str>>) -> Failure {
        let range = Range::new(self.at, self.at + self.next_token().len());
        Failure { range, message: message.into(), hint: None }
    }

    pub fn expected(&self, what: &str) -> Failure {
        self.failure(match self.next_token() {
            "" => format!("expected {what} before the end of the line"),
            token if token.chars().all(|c| c.is_ascii_graphic() || c.is_alphanumeric()) => {
                format!("expected {what}, but found `{}`", &token[..token.floor_char_boundary(40)])
            }
            other => {
                let code = other.chars().next().map_or(0, u32::from);
                format!("expected {what}, but found the character U+{code:04X} (`{other}`)")
            }
        })
    }

    fn next_token(&self) -> &'a str {
        let rest = self.text.get(self.at..).unwrap_or_default();
        match (self.word(), rest.chars().next()) {
            ("", Some(c)) if c != '\n' => &rest[..c.len_utf8()],
            (word, _) => word,
        }
    }

    pub fn report(&mut self, failure: Failure) {
        if self.past_limit.is_none() {
            let mut problem =
                Diagnostic::error("ink-syntax", failure.range.relative(), failure.message);
            problem.hint = failure.hint.map(Into::into);
            self.problems.push(problem);
        }
    }

    pub fn warn(&mut self, range: Range, message: &str, hint: &str) {
        let problem = Diagnostic::warning("ink-syntax", range.relative(), message);
        self.problems.push(Diagnostic { hint: Some(hint.into()), ..problem });
    }
}

pub(super) fn failure_at(range: Range, message: &'static str) -> Failure {
    Failure { range, message: message.into(), hint: None }
}

/// Most lists in a tree have one item. Room for four, as `Vec` gives, would double a story's memory.
pub(super) fn push_tightly<T>(list: &mut Vec<T>, item: T) {
    if list.is_empty() {
        list.reserve_exact(1);
    }
    list.push(item);
}
