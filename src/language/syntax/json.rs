//! Tokens of a world's JSON, and the place in the world's shape that each string has.

use std::sync::Arc;

use super::{Class, Place, Scanner, Within, blocks};
use crate::load::keys::{Type, file};
use crate::load::syntax::{BlockKind, Grammar};

/// Brackets deeper than this are only counted, which keeps dropping a state shallow.
const DEEPEST: usize = 200;

#[derive(Clone, Debug, Default)]
pub struct JsonLexer {
    open: Option<Arc<Bracket>>,
    pub(super) depth: usize,
    /// What the last key value, until its value has been read.
    member: Option<Type>,
    /// The `block` of the innermost object.
    block: Option<BlockKind>,
    in_comment: bool,
}

#[derive(Debug)]
struct Bracket {
    value: Type,
    is_list: bool,
    outer: Option<Arc<Bracket>>,
}

impl JsonLexer {
    pub(super) fn line(&mut self, scanner: &mut Scanner) -> (Within, Place) {
        while let Some(next) = scanner.peek() {
            if self.in_comment {
                self.in_comment = !scanner.take_through("*/", Class::Comment);
            } else if scanner.rest().starts_with("//") {
                scanner.take_rest(Class::Comment);
                return (Within::Comment, self.place());
            } else if scanner.rest().starts_with("/*") {
                scanner.take(2, Class::Comment);
                self.in_comment = true;
            } else if next == '"' {
                let (start, place) = (scanner.at + 1, self.place());
                if !self.string(scanner) {
                    return (Within::String(start), place);
                }
            } else {
                let (is_being_typed, place) = (scanner.word() == scanner.rest(), self.place());
                self.symbol(scanner, next);
                if is_being_typed {
                    return (Within::Code, place);
                }
            }
        }
        (if self.in_comment { Within::Comment } else { Within::Code }, self.place())
    }

    fn place(&self) -> Place {
        match (&self.open, self.member, &self.block) {
            (None, ..) => Place::Value(Type::Object(file::KEYS)),
            (Some(list), ..) if list.is_list => Place::Element(list.value.element()),
            (Some(object), None, _) => Place::Key(object.value),
            (_, Some(Type::Params), Some(block)) => Place::Params(*block),
            (_, Some(value), _) => Place::Value(value),
        }
    }

    fn symbol(&mut self, scanner: &mut Scanner, symbol: char) {
        match symbol {
            '{' | '[' => self.enter(symbol),
            '}' | ']' => self.leave(),
            ',' => self.member = None,
            ':' => {}
            _ => {
                let (word, is_number) = (scanner.word(), symbol == '-' || symbol.is_ascii_digit());
                let class = match word {
                    "true" | "false" | "null" => Class::Constant,
                    _ if is_number => Class::Number,
                    _ => Class::Variable,
                };
                self.member = None;
                return scanner.take(word.len().max(1), class);
            }
        }
        scanner.take(1, Class::Punctuation);
    }

    fn enter(&mut self, bracket: char) {
        self.depth += 1;
        if self.depth <= DEEPEST {
            let value = match self.place() {
                Place::Value(value) | Place::Element(value) => value,
                Place::Key(_) | Place::Params(_) => Type::Any,
            };
            let outer = self.open.take();
            self.open = Some(Arc::new(Bracket { value, is_list: bracket == '[', outer }));
        }
        (self.member, self.block) = (None, None);
    }

    fn leave(&mut self) {
        if self.depth <= DEEPEST {
            self.open = self.open.take().and_then(|bracket| bracket.outer.clone());
        }
        self.depth = self.depth.saturating_sub(1);
        self.member = None;
    }

    /// False if the line ends before the string does.
    fn string(&mut self, scanner: &mut Scanner) -> bool {
        let (text, is_closed) = scanner.quoted('"');
        let place = self.place();
        self.member = match place {
            Place::Key(object) => Some(object.member(text)),
            _ => None,
        };
        if matches!(place, Place::Value(Type::Block)) {
            self.block = BlockKind::find(text);
        }
        scanner.take(1, Class::Punctuation);
        scanner.within(text.len(), |inside| match place {
            Place::Key(_) => inside.take_rest(Class::Key),
            Place::Params(block) => blocks::code(inside, Grammar::Block(block)),
            Place::Value(value) | Place::Element(value) => match (value, value.grammar()) {
                (Type::Block, _) => blocks::block(inside),
                (_, Some(grammar)) => blocks::code(inside, grammar),
                _ => inside.take_rest(Class::String),
            },
        });
        scanner.take(1, Class::Punctuation);
        is_closed
    }
}
