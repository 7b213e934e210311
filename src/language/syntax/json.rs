//! Tokens of a world's JSON, and the place in the world's shape that each string has.

use std::sync::Arc;

use super::super::shape::{FILE, Holds};
use super::{Class, Scanner, Within, blocks};

/// Brackets deeper than this are only counted, which keeps dropping a state shallow.
const DEEPEST: usize = 200;

/// What a string in some place would be.
#[derive(Clone, Debug, PartialEq)]
pub enum Slot {
    /// A key of such an object.
    Key(Holds),
    Value(Holds),
    /// An element of a list, which holds such values.
    Element(Holds),
    /// The `params` of the block with this name.
    Params(Arc<str>),
}

#[derive(Clone, Debug, Default)]
pub struct State {
    open: Option<Arc<Bracket>>,
    pub(super) depth: usize,
    /// What the last key holds, until its value has been read.
    member: Option<Holds>,
    /// The `block` of the innermost object.
    block: Option<Arc<str>>,
    in_comment: bool,
}

#[derive(Debug)]
struct Bracket {
    holds: Holds,
    is_list: bool,
    outer: Option<Arc<Bracket>>,
}

impl State {
    pub(super) fn line(&mut self, scanner: &mut Scanner) -> (Within, Slot) {
        while let Some(next) = scanner.peek() {
            if self.in_comment {
                self.in_comment = !scanner.take_through("*/", Class::Comment);
            } else if scanner.rest().starts_with("//") {
                scanner.take_rest(Class::Comment);
                return (Within::Comment, self.slot());
            } else if scanner.rest().starts_with("/*") {
                scanner.take(2, Class::Comment);
                self.in_comment = true;
            } else if next == '"' {
                let (start, slot) = (scanner.at + 1, self.slot());
                if !self.string(scanner) {
                    return (Within::String(start), slot);
                }
            } else {
                let (is_being_typed, slot) = (scanner.word() == scanner.rest(), self.slot());
                self.symbol(scanner, next);
                if is_being_typed {
                    return (Within::Code, slot);
                }
            }
        }
        (if self.in_comment { Within::Comment } else { Within::Code }, self.slot())
    }

    fn slot(&self) -> Slot {
        match (&self.open, self.member, &self.block) {
            (None, ..) => Slot::Value(FILE),
            (Some(list), ..) if list.is_list => Slot::Element(list.holds.element()),
            (Some(object), None, _) => Slot::Key(object.holds),
            (_, Some(Holds::Params), Some(block)) => Slot::Params(block.clone()),
            (_, Some(holds), _) => Slot::Value(holds),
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
            let holds = match self.slot() {
                Slot::Value(holds) | Slot::Element(holds) => holds,
                Slot::Key(_) | Slot::Params(_) => Holds::Any,
            };
            let outer = self.open.take();
            self.open = Some(Arc::new(Bracket { holds, is_list: bracket == '[', outer }));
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
        let slot = self.slot();
        self.member = match slot {
            Slot::Key(object) => Some(object.member(text)),
            _ => None,
        };
        if slot == Slot::Value(Holds::Block) {
            self.block = Some(text.trim().into());
        }
        scanner.take(1, Class::Punctuation);
        scanner.within(text.len(), |inside| match slot {
            Slot::Key(_) => inside.take_rest(Class::Key),
            Slot::Params(block) => blocks::params(inside, &block),
            Slot::Value(holds) | Slot::Element(holds) => match holds {
                Holds::Block => blocks::block(inside),
                Holds::Expr | Holds::Params | Holds::Awaited => blocks::expression(inside),
                Holds::Prose => blocks::prose(inside),
                _ => inside.take_rest(Class::String),
            },
        });
        scanner.take(1, Class::Punctuation);
        is_closed
    }
}
