//! Splits JSON into tokens.

use std::borrow::Cow;

use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::{Scanner, ScannerOptions, tokens};

use crate::source::{Diagnostic, Span};

const OPTIONS: ScannerOptions = ScannerOptions {
    // chiventure reads these, so they are only a warning.
    allow_single_quoted_strings: true,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub type Parsed<T> = Result<T, Box<Diagnostic>>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Token {
    OpenBrace,
    CloseBrace,
    OpenBracket,
    CloseBracket,
    Comma,
    Colon,
    /// In double quotes, with no escape.
    PlainString,
    /// Any other string. Its text is [`Lexer::string`].
    String,
    Number,
    /// `true`, `false`, `null`, or any other bare word.
    Word,
    End,
}

pub struct Lexer<'a> {
    pub text: &'a str,
    /// The last token.
    pub here: Span,
    pub string: Cow<'a, str>,
}

impl<'a> Lexer<'a> {
    pub fn written(&self) -> &'a str {
        &self.text[self.here.start as usize..self.here.end as usize]
    }

    /// Punctuation and plain strings are nearly all of a world, and are read here because the
    /// general scanner made them a third of a load.
    #[inline(always)]
    pub fn scan(&mut self) -> Parsed<Token> {
        let (bytes, mut start) = (self.text.as_bytes(), self.here.end as usize);
        while let Some(b' ' | b'\n' | b'\t') = bytes.get(start) {
            start += 1;
        }
        let (token, length) = match bytes.get(start) {
            Some(b'"') => match plain_length(&bytes[start + 1..]) {
                Some(length) => (Token::PlainString, length + 2),
                None => return self.scan_any(start),
            },
            Some(b',') => (Token::Comma, 1),
            Some(b':') => (Token::Colon, 1),
            Some(b'{') => (Token::OpenBrace, 1),
            Some(b'}') => (Token::CloseBrace, 1),
            Some(b'[') => (Token::OpenBracket, 1),
            Some(b']') => (Token::CloseBracket, 1),
            _ => return self.scan_any(start),
        };
        (self.here.start, self.here.end) = (start as u32, (start + length) as u32);
        Ok(token)
    }

    #[inline(never)]
    fn scan_any(&mut self, from: usize) -> Parsed<Token> {
        use tokens::Token as Scanned;
        let mut scanner = Scanner::new(&self.text[from..], &OPTIONS);
        let token = loop {
            break match scanner.scan() {
                Ok(Some(Scanned::CommentLine(_) | Scanned::CommentBlock(_))) => continue,
                Ok(Some(Scanned::OpenBrace)) => Token::OpenBrace,
                Ok(Some(Scanned::CloseBrace)) => Token::CloseBrace,
                Ok(Some(Scanned::OpenBracket)) => Token::OpenBracket,
                Ok(Some(Scanned::CloseBracket)) => Token::CloseBracket,
                Ok(Some(Scanned::Comma)) => Token::Comma,
                Ok(Some(Scanned::Colon)) => Token::Colon,
                Ok(Some(Scanned::Number(_))) => Token::Number,
                Ok(Some(Scanned::Word(_) | Scanned::Boolean(_) | Scanned::Null)) => Token::Word,
                Ok(Some(Scanned::String(text))) => {
                    self.string = text;
                    Token::String
                }
                Ok(None) => Token::End,
                Err(error) => return self.refused(from, &error),
            };
        };
        self.here =
            Span::new(self.here.file, from + scanner.token_start(), from + scanner.token_end());
        Ok(token)
    }

    /// The scanner refuses a bare word that a comma or a bracket follows, but it is still a word.
    #[cold]
    fn refused(&mut self, from: usize, error: &ParseError) -> Parsed<Token> {
        let start = self.text.floor_char_boundary(from + error.range().start);
        let rest = &self.text[start..];
        let length = rest.find(|c: char| !c.is_alphanumeric()).unwrap_or(rest.len());
        if matches!(error.kind(), ParseErrorKind::UnexpectedToken) && length > 0 {
            self.here = Span::new(self.here.file, start, start + length);
            return Ok(Token::Word);
        }
        let cause = error.kind().to_string().to_lowercase();
        let span = Span::new(self.here.file, start, self.text.ceil_char_boundary(start + 1));
        let mut error =
            Diagnostic::error("json-syntax", span, format!("this is not JSON ({cause})"));
        if rest.starts_with('\\') {
            error = error.with_hint(r"write `\\` for a backslash").with_fix(span, r"\\");
        }
        Err(error.into())
    }
}

/// The bytes before a string's closing quote, unless an escape comes first.
#[inline(always)]
fn plain_length(bytes: &[u8]) -> Option<usize> {
    bytes.iter().position(|byte| matches!(byte, b'"' | b'\\')).filter(|&end| bytes[end] == b'"')
}
