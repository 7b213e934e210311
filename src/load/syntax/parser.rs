//! The parser's state, and how it reports an error and goes on.

use std::ops::Range;

use super::lexer::Lexer;
use super::tree::{Entry, NONE};
use super::{BlockKind, Kind, Node, Param, Referent, SyntaxError, Token, Tree};
use crate::source::{Code, odd_character, quote};
use crate::world::{EntityKind, is_name_char};

/// What a text should be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Grammar {
    Expression,
    /// Text with `{expr}` in it.
    Template,
    /// What follows the name of a block.
    Block(BlockKind),
    Params(&'static [Param]),
}

/// What the grammar needs to know of a world.
pub trait Scope {
    /// Whether these words, which need not be one token, are an id.
    fn has_id(&self, referent: Referent, words: &str) -> bool;

    /// Whether a bare name means anything.
    fn is_known(&self, name: &str) -> bool;

    /// Whether a term is known to be an entity, so that a name after it is its attribute.
    fn is_entity(&self, term: Node<'_>, text: &str) -> bool;
}

/// The scope of text that is read without its world.
pub struct Unresolved;

impl Scope for Unresolved {
    fn has_id(&self, _: Referent, _: &str) -> bool {
        false
    }

    fn is_known(&self, _: &str) -> bool {
        true
    }

    fn is_entity(&self, term: Node<'_>, text: &str) -> bool {
        matches!(&text[term.range()], "self" | "target" | "room" | "player")
    }
}

/// The kind of entity that `items` or the like reaches.
pub fn namespace(word: &str) -> Option<EntityKind> {
    EntityKind::NAMED.into_iter().find(|kind| kind.namespace() == word)
}

/// Parses a text into a tree, whose memory is used again.
pub fn parse(tree: &mut Tree, text: &str, grammar: Grammar, scope: &dyn Scope) {
    tree.nodes.clear();
    tree.orphans.clear();
    tree.error = None;
    let lexer = Lexer::new(text);
    let mut parser =
        Parser { lexer, tree, scope, has_failed: false, is_tight: false, depth: 0, operators: 0 };
    match grammar {
        Grammar::Template => return parser.template(0..text.len(), Kind::Template),
        Grammar::Expression => {
            parser.lexer.seek(0);
            parser.expression();
        }
        Grammar::Block(kind) => parser.block(kind),
        Grammar::Params(params) => parser.params(params),
    }
    parser.end();
    parser.recover("");
}

impl Tree {
    /// Parses a text without its world.
    pub fn unresolved(text: &str, grammar: Grammar) -> Self {
        let mut tree = Self::default();
        parse(&mut tree, text, grammar, &Unresolved);
        tree
    }
}

/// A recursive descent parser.
///
/// Each rule adds exactly one node. After an error the text seems to end, so every open rule closes
/// with what it has, and then [`Parser::recover`] reads the rest for the editor's sake.
pub struct Parser<'a> {
    pub lexer: Lexer<'a>,
    pub tree: &'a mut Tree,
    pub scope: &'a dyn Scope,
    pub has_failed: bool,
    /// A space ends the expression, as it does between arguments.
    pub is_tight: bool,
    pub depth: u32,
    pub operators: u32,
}

/// Where a node starts.
#[derive(Clone, Copy)]
pub struct Marker {
    orphans: usize,
    pub start: usize,
}

impl<'a> Parser<'a> {
    pub fn token(&self) -> Token {
        if self.has_failed { Token::End } else { self.lexer.token }
    }

    pub fn word(&self) -> &'a str {
        if self.has_failed { "" } else { self.lexer.word() }
    }

    pub fn is_at_end(&self) -> bool {
        self.token() == Token::End
    }

    #[inline]
    pub fn touches(&self, word: &str) -> bool {
        !self.has_failed && self.lexer.touches(word)
    }

    /// The node that was added last.
    pub fn last(&self) -> Node<'_> {
        Node { tree: self.tree, index: self.tree.orphans.last().copied().unwrap_or_default() }
    }

    pub fn mark(&self) -> Marker {
        Marker { orphans: self.tree.orphans.len(), start: self.lexer.start }
    }

    pub fn add(&mut self, kind: Kind, token: Option<Token>, range: Range<usize>) {
        if kind != Kind::Punctuation {
            self.tree.orphans.push(self.tree.nodes.len() as u32);
        }
        let (start, end, is_whole) = (range.start as u32, range.end as u32, !self.has_failed);
        let (first_child, next_sibling) = (NONE, NONE);
        self.tree.nodes.push(Entry {
            kind,
            token,
            is_whole,
            start,
            end,
            first_child,
            next_sibling,
        });
    }

    /// Makes a leaf of the next token.
    pub fn leaf(&mut self, kind: Kind) {
        self.leaf_to(kind, self.lexer.token, self.lexer.end);
    }

    /// Makes one leaf of all up to an offset, whatever tokens that is.
    pub fn leaf_to(&mut self, kind: Kind, token: Token, end: usize) {
        self.add(kind, Some(token), self.lexer.start..end);
        self.lexer.seek(end);
    }

    /// Makes a node of all that was added since a marker.
    pub fn close(&mut self, marker: Marker, kind: Kind) {
        let mut first = NONE;
        for child in self.tree.orphans.drain(marker.orphans..).rev() {
            self.tree.nodes[child as usize].next_sibling = std::mem::replace(&mut first, child);
        }
        self.add(kind, None, marker.start..self.lexer.last_end.max(marker.start));
        self.tree.nodes.last_mut().into_iter().for_each(|node| node.first_child = first);
    }

    pub fn absent(&mut self) {
        self.close(self.mark(), Kind::Absent);
    }

    /// Puts a missing part in the place of the last node, so that nothing in it is compiled.
    pub fn discard(&mut self) {
        self.tree.orphans.pop();
        self.close(self.mark(), Kind::Missing);
    }

    pub fn missing(&mut self, wanted: &str) {
        self.unexpected(wanted);
        self.close(self.mark(), Kind::Missing);
    }

    #[inline]
    pub fn eat(&mut self, word: &str) -> bool {
        let is_next = !self.has_failed && self.lexer.is(word);
        if is_next {
            self.leaf(Kind::Punctuation);
        }
        is_next
    }

    pub fn expect(&mut self, word: &str) {
        if !self.eat(word) {
            self.unexpected(&format!("`{word}`"));
        }
    }

    /// A token of one kind. A string that is still open is kept, so that it can be completed.
    pub fn id(&mut self, token: Token, referent: Referent, wanted: &str) {
        match self.token() {
            found if found == token => self.leaf(Kind::Id(referent)),
            Token::Unclosed => self.unclosed(Kind::Id(referent)),
            _ => self.missing(wanted),
        }
    }

    pub fn unclosed(&mut self, kind: Kind) {
        self.unexpected("");
        self.leaf(kind);
    }

    pub fn end(&mut self) {
        if !self.is_at_end() {
            self.unexpected("nothing more");
        }
    }

    /// Reads what an error left, as far as a closer, into nodes that belong to no other.
    pub fn recover(&mut self, closer: &str) {
        let (orphans, has_failed) = (self.tree.orphans.len(), self.has_failed);
        while self.lexer.token != Token::End && self.lexer.word() != closer {
            (self.has_failed, self.is_tight, self.operators) = (false, false, 0);
            let start = self.lexer.start;
            self.expression();
            if self.lexer.start == start {
                self.leaf(Kind::Punctuation);
            }
            self.tree.orphans.truncate(orphans);
        }
        self.has_failed = has_failed;
    }

    /// Fails at the next token, and gives the error if it is the first.
    pub fn fail(&mut self, code: Code, message: impl Into<String>) -> Option<&mut SyntaxError> {
        self.has_failed = true;
        if self.tree.error.is_some() {
            return None;
        }
        let quotes = usize::from(self.lexer.token == Token::Quoted);
        let (range, message) = (self.lexer.start + quotes..self.lexer.end - quotes, message.into());
        let error = SyntaxError { code, range, message, hint: None, fix: None, is_generic: false };
        Some(self.tree.error.insert(error))
    }

    #[cold]
    pub fn unexpected(&mut self, wanted: &str) {
        let lexer = self.lexer;
        let Some(error) = self.fail("syntax", "") else { return };
        let found = &lexer.text[error.range.clone()];
        let odd = found.chars().next().filter(|_| lexer.token == Token::Sign);
        let foreign = FOREIGN_OPERATORS.iter().find(|(written, ..)| written.starts_with(found));
        error.message = match (lexer.token, found, foreign, odd.and_then(odd_character)) {
            (Token::Unclosed, ..) => "this text has no closing `'`".into(),
            (Token::Sign, "‘" | "’" | "“" | "”", ..) => {
                error.code = "curly-quotes";
                "this is a curly quote, and text goes between straight ones: `'`".into()
            }
            (Token::Sign, "\"", ..) => "text goes between single quotes here".into(),
            (Token::Sign, _, Some(&(written, meant, message)), _) => {
                let range = lexer.start..lexer.start + written.len();
                error.fix = lexer.rest().starts_with(written).then(|| spaced(lexer, range, meant));
                message.into()
            }
            (.., Some(odd)) => {
                error.hint = Some(odd.advice());
                error.fix = Some((error.range.clone(), odd.plain.into()));
                format!("this is {}", odd.name)
            }
            (Token::End, ..) => {
                error.is_generic = true;
                format!("{wanted} is missing at the end")
            }
            _ => {
                error.is_generic = true;
                format!("expected {wanted}, but found {}", quote(found))
            }
        };
    }
}

/// As other languages write an operator, as this one does, and what to say.
const FOREIGN_OPERATORS: [(&str, &str, &str); 5] = [
    ("=", "==", "to compare, write `==`"),
    ("&&", "and", "write `and` in place of `&&`"),
    ("||", "or", "write `or` in place of `||`"),
    ("!", "not", "write `not` in place of `!`"),
    ("~=", "!=", "write `!=` in place of `~=`"),
];

/// Replaces a range with a word, adding spaces where it would run into a name.
fn spaced(lexer: Lexer<'_>, range: Range<usize>, word: &str) -> (Range<usize>, String) {
    let gap = |is_joined| if is_joined && word.starts_with(is_name_char) { " " } else { "" };
    let before = gap(lexer.text[..range.start].ends_with(is_name_char));
    let after = gap(!lexer.text[range.end..].starts_with(' '));
    (range, format!("{before}{word}{after}"))
}
