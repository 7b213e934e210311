//! Builds a document from the scanner's tokens, and names the likely cause of each syntax error.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};
use rustc_hash::FxHashMap;

use super::causes::explain;
use super::{Document, Json, Kind, Node, text};
use crate::source::{Diagnostic, FileId, SourceFile, Span};

/// How deeply lists and objects may nest in a file.
pub const MAX_JSON_DEPTH: usize = 128;

/// The keys and values in all of a world's files. Each costs far more memory than its text.
pub const MAX_JSON_VALUES: usize = 5_000_000;

const OPTIONS: ScannerOptions = ScannerOptions {
    // chiventure reads these, so they are only a warning.
    allow_single_quoted_strings: true,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

const NOT_AN_OBJECT: &str = "a world is a JSON object, so it starts with `{`";

type Parsed<T> = Result<T, Box<Diagnostic>>;

impl Document {
    /// `capacity` is what earlier files have left of [`MAX_JSON_VALUES`].
    pub fn parse(file: FileId, source: &Arc<SourceFile>, capacity: usize) -> Self {
        let (mut parser, text) = (Parser::new(file, source, 0, capacity), source.text());
        let error = parser.whole().err();
        let mut document = parser.document;
        let last =
            document.nodes.last().map(|node| Span { file, start: node.start, end: node.end });
        let error = error.map(|error| explain(*error, text, last));
        let end = Span::new(file, text.len(), text.len());
        let flaw = source.flaw().map(|flaw| Diagnostic::error("unreadable-file", end, flaw));
        document.diagnostics.extend(flaw.or(error));
        document.nodes.shrink_to_fit();
        document
    }
}

/// Parses some items of a list that lies in `depth` containers, itself included, if they have no
/// problem. They must stop just where `bytes` does: at the next item, or else at the last bracket.
pub(super) fn parse_items(
    file: FileId,
    source: &Arc<SourceFile>,
    bytes: Range<usize>,
    is_last: bool,
    depth: usize,
    capacity: usize,
) -> Option<Document> {
    let mut parser = Parser::new(file, source, bytes.start, capacity);
    parser.max_depth -= depth;
    let mut token = parser.scan().ok()??;
    while (parser.here.start as usize) < bytes.end {
        parser.value(token).ok()?;
        token = parser.scan().ok()??;
        match token {
            Token::Comma => token = parser.scan().ok()??,
            _ if is_last && parser.here.start as usize == bytes.end => {}
            _ => return None,
        }
    }
    let is_sound =
        parser.here.start as usize == bytes.end && parser.document.diagnostics.is_empty();
    is_sound.then_some(parser.document)
}

struct Parser<'a> {
    document: Document,
    text: &'a str,
    scanner: Scanner<'a>,
    capacity: usize,
    /// Where in the text the scanner began.
    base: usize,
    /// The last token.
    here: Span,
    /// The containers that have not been closed yet.
    open: Vec<usize>,
    max_depth: usize,
}

impl<'a> Parser<'a> {
    fn new(file: FileId, source: &'a Arc<SourceFile>, base: usize, capacity: usize) -> Self {
        Self {
            document: Document::empty(file, source.clone()),
            text: source.text(),
            scanner: Scanner::new(&source.text()[base..], &OPTIONS),
            capacity,
            base,
            here: Span::new(file, base, base),
            open: Vec::new(),
            max_depth: MAX_JSON_DEPTH,
        }
    }

    fn whole(&mut self) -> Parsed<()> {
        let Some(first) = self.scan()? else { return Ok(()) };
        let outcome = self.value(first);
        while !self.open.is_empty() {
            self.close();
        }
        outcome?;
        let last = self.here;
        let junk = match self.scan() {
            Ok(None) => return Ok(()),
            Ok(Some(_)) => self.here,
            Err(error) => error.span,
        };
        if !self.document.root().is_some_and(|root| root.is_object() || root.is_list()) {
            return Err(syntax(last, NOT_AN_OBJECT));
        }
        let message = "this and all that follows is ignored, because the document has ended";
        let warning = Diagnostic::warning("trailing-junk", junk, message);
        self.document.diagnostics.push(
            warning.with_hint("look for one `}` too many").with_related(last, "it ends here"),
        );
        Ok(())
    }

    #[inline]
    fn scan(&mut self) -> Parsed<Option<Token<'a>>> {
        loop {
            match self.scanner.scan() {
                Ok(Some(Token::CommentLine(_) | Token::CommentBlock(_))) => {}
                Ok(token) => {
                    let (start, end) = (self.scanner.token_start(), self.scanner.token_end());
                    self.here = Span::new(self.here.file, self.base + start, self.base + end);
                    return Ok(token);
                }
                Err(error) => return self.rescue_word(&error).map(Some),
            }
        }
    }

    /// The scanner refuses a bare word that a comma or a bracket follows, so it starts again after it.
    #[cold]
    fn rescue_word(&mut self, error: &ParseError) -> Parsed<Token<'a>> {
        let start = self.text.floor_char_boundary(self.base + error.range().start);
        let rest = &self.text[start..];
        let word = &rest[..rest.find(|c: char| !c.is_alphanumeric()).unwrap_or(rest.len())];
        if matches!(error.kind(), ParseErrorKind::UnexpectedToken) && !word.is_empty() {
            self.base = start + word.len();
            self.here = Span::new(self.here.file, start, self.base);
            self.scanner = Scanner::new(&self.text[self.base..], &OPTIONS);
            return Ok(Token::Word(word));
        }
        let cause = error.kind().to_string().to_lowercase();
        let span = Span::new(self.here.file, start, self.text.ceil_char_boundary(start + 1));
        let error = syntax(span, format!("this is not JSON ({cause})"));
        if rest.starts_with('\\') {
            return Err(error
                .with_hint(r"write `\\` for a backslash")
                .with_fix(span, r"\\")
                .into());
        }
        Err(error)
    }

    /// The next token inside a container.
    fn token(&mut self) -> Parsed<Token<'a>> {
        self.scan()?.ok_or_else(|| {
            let (opening, closer) = self.innermost();
            Box::new(
                syntax(opening, "this is never closed")
                    .with_hint(format!("a `{closer}` is missing")),
            )
        })
    }

    fn innermost(&self) -> (Span, char) {
        let index = self.open.last().map_or(0, |&index| index as u32);
        let container = Json { document: &self.document, index };
        (container.opening(), if container.is_list() { ']' } else { '}' })
    }

    fn push(&mut self, kind: Kind, data: usize) {
        let Span { start, end, .. } = self.here;
        self.document.nodes.push(Node { kind, data: data as u32, start, end });
    }

    fn value(&mut self, token: Token<'a>) -> Parsed<()> {
        if self.document.value_count() >= self.capacity {
            let message = format!(
                "the world passes the limit of {MAX_JSON_VALUES} JSON keys and values here"
            );
            return Err(Diagnostic::error("unreadable-file", self.here, message).into());
        }
        match token {
            Token::OpenBrace => return self.container(Kind::Object, &Token::CloseBrace),
            Token::OpenBracket => return self.container(Kind::List, &Token::CloseBracket),
            Token::String(text) => self.string(text),
            Token::Number(_) => self.push(Kind::Number, 0),
            Token::Boolean(flag) => self.push(Kind::Bool(flag), 0),
            Token::Null => self.push(Kind::Null, 0),
            Token::Word(word) => {
                let kind = match word.to_ascii_lowercase().as_str() {
                    "null" => Kind::Null,
                    "true" => Kind::Bool(true),
                    "false" => Kind::Bool(false),
                    _ if self.open.is_empty() => return Err(syntax(self.here, NOT_AN_OBJECT)),
                    _ => return Err(syntax(self.here, "text goes between double quotes")),
                };
                let meant = word.to_ascii_lowercase();
                self.tolerate(format!("JSON spells this `{meant}`"), meant);
                self.push(kind, 0);
            }
            _ => return Err(syntax(self.here, "a value is missing before this")),
        }
        Ok(())
    }

    fn tolerate(&mut self, message: impl Into<String>, meant: String) {
        let warning = Diagnostic::warning("loose-json", self.here, message);
        self.document.diagnostics.push(warning.with_fix(self.here, meant));
    }

    fn string(&mut self, text: Cow<'a, str>) {
        let written = &self.text[self.here.start as usize..self.here.end as usize];
        if written.starts_with('\'') {
            let meant = format!("\"{}\"", text::escape(&text));
            self.tolerate("JSON puts text between double quotes", meant);
        }
        let Cow::Owned(text) = text else { return self.push(Kind::String, 0) };
        self.push(Kind::Decoded, self.document.decoded.len());
        let shifts = text::shifts(&text, &written[1..]);
        self.document.decoded.push((text.into(), shifts));
    }

    fn container(&mut self, kind: Kind, closer: &Token<'a>) -> Parsed<()> {
        if self.open.len() == self.max_depth {
            let message = format!("lists and objects may be nested {MAX_JSON_DEPTH} deep at most");
            return Err(Diagnostic::error("too-deep", self.here, message).into());
        }
        self.open.push(self.document.nodes.len());
        self.push(kind, 0);
        let mut token = self.token()?;
        while token != *closer {
            self.check_closer(&token)?;
            if kind == Kind::Object {
                token = self.key(token)?;
            }
            self.value(token)?;
            let end = self.here.end;
            token = self.token()?;
            if token == Token::Comma {
                token = self.token()?;
            } else if token != *closer {
                self.check_closer(&token)?;
                let last = Span { start: end - 1, end, ..self.here };
                return Err(Box::new(match token {
                    Token::Colon if kind == Kind::List => syntax(last, "a list has no keys")
                        .with_hint("a `]` or a `{` is missing before this"),
                    _ => syntax(last, "a comma is missing after this")
                        .with_fix(Span { start: end, ..last }, ","),
                }));
            }
        }
        self.close();
        Ok(())
    }

    fn check_closer(&self, token: &Token<'a>) -> Parsed<()> {
        if !matches!(token, Token::CloseBrace | Token::CloseBracket) {
            return Ok(());
        }
        let (opening, closer) = self.innermost();
        let message = format!("a `{closer}` is missing before this `{}`", token.as_str());
        Err(syntax(self.here, message).with_related(opening, "this is still open").into())
    }

    /// Reads a key and its colon, and returns the token that follows.
    fn key(&mut self, token: Token<'a>) -> Parsed<Token<'a>> {
        let key = self.here;
        match token {
            Token::String(text) => self.string(text),
            Token::OpenBrace => {
                let error = syntax(key, "a key or a `}` is missing before this");
                return Err(error.with_related(self.innermost().0, "this is still open").into());
            }
            _ => return Err(syntax(key, "a key in double quotes belongs here")),
        }
        if self.token()? != Token::Colon {
            return Err(syntax(key, "a colon is missing after this key"));
        }
        self.token()
    }

    fn close(&mut self) {
        let Some(index) = self.open.pop() else { return };
        let (count, end) = (self.document.nodes.len() - index - 1, self.here.end);
        let node = &mut self.document.nodes[index];
        (node.data, node.end) = (count as u32, end.max(node.end));
        if node.kind == Kind::Object {
            self.override_duplicates(index as u32);
        }
    }

    fn override_duplicates(&mut self, index: u32) {
        let object = Json { document: &self.document, index };
        if has_keys_of_distinct_shapes(object) {
            return;
        }
        let mut seen = FxHashMap::default();
        let mut repeats = Vec::new();
        for [key, _] in object.pairs() {
            let Some(name) = key.as_string() else { continue };
            if let Some(earlier) = seen.insert(name.as_str(), key) {
                let message = format!("{name} is given twice, and only this one counts");
                let warning = Diagnostic::warning("duplicate-key", key.span(), message);
                repeats.push((earlier.index, warning.with_related(earlier.span(), "ignored")));
            }
        }
        for (index, warning) in repeats {
            self.document.nodes[index as usize].kind = Kind::Overridden;
            self.document.diagnostics.push(warning);
        }
    }
}

/// A quick proof that most objects repeat no key, without a table.
fn has_keys_of_distinct_shapes(object: Json<'_>) -> bool {
    let mut seen = 0_u128;
    object.entries().all(|(key, _)| {
        let shape = key.len() * 29 + key.bytes().next().map_or(0, usize::from);
        let before = seen;
        seen |= 1 << (shape % 128);
        seen != before
    })
}

fn syntax(span: Span, message: impl Into<String>) -> Box<Diagnostic> {
    Diagnostic::error("json-syntax", span, message).into()
}
