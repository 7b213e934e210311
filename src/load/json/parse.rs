//! Builds a document from tokens.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::causes::explain;
use super::lexer::{Lexer, Parsed, Token};
use super::{Document, Json, Kind, Node, text};
use crate::source::{Diagnostic, FileId, SourceFile, Span};

/// How deeply lists and objects may nest in a file.
pub const MAX_JSON_DEPTH: usize = 128;

/// The keys and values in all of a world's files. Each costs far more memory than its text.
pub const MAX_JSON_VALUES: usize = 5_000_000;

const NOT_AN_OBJECT: &str = "a world is a JSON object, so it starts with `{`";

impl Document {
    /// `capacity` is what earlier files have left of [`MAX_JSON_VALUES`].
    pub fn parse(file: FileId, source: &Arc<SourceFile>, capacity: usize) -> Self {
        let (mut parser, text) = (Parser::new(file, source, 0, capacity), source.text());
        // Most worlds have a key or a value for every 10 to 20 bytes.
        parser.document.nodes.reserve(capacity.min(text.len() / 10));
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

    /// The one value that a part of a file holds, if it has no problem.
    pub fn parse_part(source: &Arc<SourceFile>, part: Span, capacity: usize) -> Option<Self> {
        /// No sequence lies deeper than this in its file.
        const DEPTH: usize = 16;
        let mut parser = Parser::new(part.file, source, part.start as usize, capacity);
        parser.max_depth -= DEPTH;
        let first = parser.lexer.scan().ok()?;
        parser.value(first).ok()?;
        let is_sound = parser.lexer.here.end == part.end && parser.document.diagnostics.is_empty();
        is_sound.then_some(parser.document)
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
    let mut token = parser.lexer.scan().ok()?;
    while (parser.lexer.here.start as usize) < bytes.end {
        parser.value(token).ok()?;
        token = parser.lexer.scan().ok()?;
        match token {
            Token::Comma => token = parser.lexer.scan().ok()?,
            _ if is_last && parser.lexer.here.start as usize == bytes.end => {}
            _ => return None,
        }
    }
    let is_sound =
        parser.lexer.here.start as usize == bytes.end && parser.document.diagnostics.is_empty();
    is_sound.then_some(parser.document)
}

struct Parser<'a> {
    document: Document,
    lexer: Lexer<'a>,
    capacity: usize,
    /// The containers that have not been closed yet.
    open: Vec<usize>,
    max_depth: usize,
}

impl<'a> Parser<'a> {
    fn new(file: FileId, source: &'a Arc<SourceFile>, base: usize, capacity: usize) -> Self {
        let (document, here) = (Document::empty(file, source.clone()), Span::new(file, base, base));
        let lexer = Lexer { text: source.text(), here, string: Cow::default() };
        Self { document, lexer, capacity, open: Vec::new(), max_depth: MAX_JSON_DEPTH }
    }

    fn whole(&mut self) -> Parsed<()> {
        let first = self.lexer.scan()?;
        if first == Token::End {
            return Ok(());
        }
        let outcome = self.value(first);
        while !self.open.is_empty() {
            self.close();
        }
        outcome?;
        let last = self.lexer.here;
        let junk = match self.lexer.scan() {
            Ok(Token::End) => return Ok(()),
            Ok(_) => self.lexer.here,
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

    /// The next token inside a container.
    #[inline(always)]
    fn token(&mut self) -> Parsed<Token> {
        match self.lexer.scan()? {
            Token::End => Err(self.never_closed()),
            token => Ok(token),
        }
    }

    #[cold]
    fn never_closed(&self) -> Box<Diagnostic> {
        let (opening, closer) = self.innermost();
        syntax(opening, "this is never closed").with_hint(format!("a `{closer}` is missing")).into()
    }

    fn innermost(&self) -> (Span, char) {
        let index = self.open.last().map_or(0, |&index| index as u32);
        let container = Json { document: &self.document, index };
        (container.opening(), if container.is_list() { ']' } else { '}' })
    }

    #[inline(always)]
    fn push(&mut self, kind: Kind, data: usize) {
        let Span { start, end, .. } = self.lexer.here;
        self.document.nodes.push(Node { kind, data: data as u32, start, end });
    }

    #[inline(always)]
    fn value(&mut self, token: Token) -> Parsed<()> {
        if self.document.value_count() >= self.capacity {
            return Err(self.too_many());
        }
        match token {
            Token::PlainString => self.push(Kind::String, 0),
            Token::OpenBrace => return self.container(Kind::Object, Token::CloseBrace),
            Token::OpenBracket => return self.container(Kind::List, Token::CloseBracket),
            Token::String => self.string(),
            Token::Number => self.push(Kind::Number, 0),
            Token::Word => return self.word(),
            _ => return Err(syntax(self.lexer.here, "a value is missing before this")),
        }
        Ok(())
    }

    #[cold]
    fn too_many(&self) -> Box<Diagnostic> {
        let message =
            format!("the world passes the limit of {MAX_JSON_VALUES} JSON keys and values here");
        Diagnostic::error("unreadable-file", self.lexer.here, message).into()
    }

    fn word(&mut self) -> Parsed<()> {
        const WORDS: [(&str, Kind); 3] =
            [("null", Kind::Null), ("true", Kind::Bool(true)), ("false", Kind::Bool(false))];
        let written = self.lexer.written();
        let Some(&(meant, kind)) = WORDS.iter().find(|word| word.0.eq_ignore_ascii_case(written))
        else {
            let message = if self.open.is_empty() {
                NOT_AN_OBJECT
            } else {
                "text goes between double quotes"
            };
            return Err(syntax(self.lexer.here, message));
        };
        if written != meant {
            self.tolerate(format!("JSON spells this `{meant}`"), meant.into());
        }
        self.push(kind, 0);
        Ok(())
    }

    fn tolerate(&mut self, message: impl Into<String>, meant: String) {
        let warning = Diagnostic::warning("loose-json", self.lexer.here, message);
        self.document.diagnostics.push(warning.with_fix(self.lexer.here, meant));
    }

    fn string(&mut self) {
        let (written, text) = (self.lexer.written(), std::mem::take(&mut self.lexer.string));
        if written.starts_with('\'') {
            let meant = format!("\"{}\"", text::escape(&text));
            self.tolerate("JSON puts text between double quotes", meant);
        }
        let Cow::Owned(text) = text else { return self.push(Kind::String, 0) };
        self.push(Kind::Decoded, self.document.decoded.len());
        let shifts = text::shifts(&text, &written[1..]);
        self.document.decoded.push((text.into(), shifts));
    }

    fn container(&mut self, kind: Kind, closer: Token) -> Parsed<()> {
        if self.open.len() == self.max_depth {
            let message = format!("lists and objects may be nested {MAX_JSON_DEPTH} deep at most");
            return Err(Diagnostic::error("too-deep", self.lexer.here, message).into());
        }
        let (index, mut keys) = (self.document.nodes.len(), KeyShapes::default());
        self.open.push(index);
        self.push(kind, 0);
        let mut token = self.token()?;
        while token != closer {
            self.check_closer(token)?;
            if kind == Kind::Object {
                keys.add(token, &self.lexer);
                token = self.key(token)?;
            }
            self.value(token)?;
            let end = self.lexer.here.end;
            token = self.token()?;
            if token == Token::Comma {
                token = self.token()?;
            } else if token != closer {
                self.check_closer(token)?;
                return Err(missing_comma(
                    Span { start: end - 1, end, ..self.lexer.here },
                    kind,
                    token,
                ));
            }
        }
        self.close();
        if keys.may_repeat {
            self.override_duplicates(index as u32);
        }
        Ok(())
    }

    #[inline(always)]
    fn check_closer(&self, token: Token) -> Parsed<()> {
        let is_closer = matches!(token, Token::CloseBrace | Token::CloseBracket);
        if is_closer { Err(self.wrong_closer()) } else { Ok(()) }
    }

    #[cold]
    fn wrong_closer(&self) -> Box<Diagnostic> {
        let (opening, closer) = self.innermost();
        let message = format!("a `{closer}` is missing before this `{}`", self.lexer.written());
        syntax(self.lexer.here, message).with_related(opening, "this is still open").into()
    }

    /// Reads a key and its colon, and returns the token that follows.
    #[inline(always)]
    fn key(&mut self, token: Token) -> Parsed<Token> {
        let key = self.lexer.here;
        match token {
            Token::PlainString => self.push(Kind::String, 0),
            Token::String => self.string(),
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
        let (count, end) = (self.document.nodes.len() - index - 1, self.lexer.here.end);
        let node = &mut self.document.nodes[index];
        (node.data, node.end) = (count as u32, end.max(node.end));
    }

    fn override_duplicates(&mut self, index: u32) {
        let object = Json { document: &self.document, index };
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
#[derive(Default)]
struct KeyShapes {
    seen: u128,
    may_repeat: bool,
}

impl KeyShapes {
    fn add(&mut self, token: Token, lexer: &Lexer<'_>) {
        let Span { start, end, .. } = lexer.here;
        let first = lexer.text.as_bytes().get(start as usize + 1).copied().unwrap_or_default();
        let shape = 1 << ((end - start).wrapping_mul(29).wrapping_add(first.into()) % 128);
        self.may_repeat |= token != Token::PlainString || self.seen & shape != 0;
        self.seen |= shape;
    }
}

/// `last` is the last character of a value, which `token` follows.
#[cold]
fn missing_comma(last: Span, container: Kind, token: Token) -> Box<Diagnostic> {
    Box::new(if (container, token) == (Kind::List, Token::Colon) {
        syntax(last, "a list has no keys").with_hint("a `]` or a `{` is missing before this")
    } else {
        syntax(last, "a comma is missing after this")
            .with_fix(Span { start: last.end, ..last }, ",")
    })
}

#[cold]
fn syntax(span: Span, message: impl Into<String>) -> Box<Diagnostic> {
    Diagnostic::error("json-syntax", span, message).into()
}
