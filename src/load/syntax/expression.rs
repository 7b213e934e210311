//! The grammar of expressions.

use super::parser::{Marker, Parser};
use super::{Kind, Referent, Token, Wanted, namespace};
use crate::world::BinaryOp;

/// How deeply brackets and prefix operators may nest.
pub const MAX_EXPRESSION_DEPTH: u32 = 32;
/// The operators in one block or expression, each of which can make it one level deeper.
pub const MAX_OPERATORS: u32 = 256;

/// The bytes in which an id without quotes is looked for, so that a long text is not read again and again.
const LONGEST_BARE_ID: usize = 256;

/// How tightly an operator binds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Lowest,
    Or,
    And,
    Compare,
    Sum,
    Product,
}

fn infix(word: &str) -> Option<(BinaryOp, Level)> {
    Some(match word {
        "or" => (BinaryOp::Or, Level::Or),
        "and" => (BinaryOp::And, Level::And),
        "==" => (BinaryOp::Equal, Level::Compare),
        "!=" => (BinaryOp::NotEqual, Level::Compare),
        "<" => (BinaryOp::Less, Level::Compare),
        "<=" => (BinaryOp::LessOrEqual, Level::Compare),
        ">" => (BinaryOp::Greater, Level::Compare),
        ">=" => (BinaryOp::GreaterOrEqual, Level::Compare),
        "has" => (BinaryOp::Has, Level::Compare),
        "+" => (BinaryOp::Add, Level::Sum),
        "-" => (BinaryOp::Subtract, Level::Sum),
        "*" => (BinaryOp::Multiply, Level::Product),
        "/" => (BinaryOp::Divide, Level::Product),
        "%" => (BinaryOp::Remainder, Level::Product),
        _ => return None,
    })
}

pub(super) fn arithmetic(word: &str) -> Option<BinaryOp> {
    infix(word).filter(|(_, level)| *level >= Level::Sum).map(|(op, _)| op)
}

fn prefix_comparison(word: &str) -> Option<BinaryOp> {
    Some(match word {
        "eq" => BinaryOp::Equal,
        "neq" => BinaryOp::NotEqual,
        "lt" => BinaryOp::Less,
        "lte" => BinaryOp::LessOrEqual,
        "gt" => BinaryOp::Greater,
        "gte" => BinaryOp::GreaterOrEqual,
        _ => return None,
    })
}

impl Parser<'_> {
    pub fn expression(&mut self) {
        self.expression_with(Self::operand);
    }

    /// An expression that starts with an entity.
    pub fn entity_expression(&mut self, wanted: Wanted) {
        self.expression_with(|parser| parser.entity(wanted));
    }

    fn expression_with(&mut self, first: impl FnOnce(&mut Self)) {
        let marker = self.mark();
        first(self);
        self.operators(marker, Level::Lowest);
        if !self.ends_argument() && self.eat("?") {
            self.nested(|parser| {
                parser.expression();
                parser.expect(":");
                parser.expression();
            });
            self.close(marker, Kind::Choose);
        }
    }

    /// An expression that ends at a space.
    pub fn argument(&mut self) {
        if infix(self.word()).is_some() && self.lexer.following().follows_space() {
            let error = self.fail("syntax", "an argument ends at a space");
            let hint = "put the whole of it in parentheses";
            error.into_iter().for_each(|error| error.hint = Some(hint.into()));
        }
        self.is_tight = true;
        self.expression();
        self.is_tight = false;
    }

    fn ends_argument(&self) -> bool {
        self.is_tight && self.lexer.follows_space()
    }

    /// An expression whose operators all bind more tightly than `floor`.
    fn above(&mut self, floor: Level) {
        let marker = self.mark();
        self.operand();
        self.operators(marker, floor);
    }

    fn operators(&mut self, left: Marker, floor: Level) {
        while let Some((op, level)) = infix(self.word()).filter(|(_, level)| *level > floor) {
            if self.ends_argument() || !self.count_operator() {
                break;
            }
            let is_carried = &self.lexer.text[left.start..self.lexer.last_end] == "inventory";
            self.leaf(Kind::Punctuation);
            let right = self.mark();
            match op {
                BinaryOp::Has if is_carried => self.entity(Wanted::Thing),
                BinaryOp::Has => self.term(Wanted::Thing),
                _ => self.operand(),
            }
            self.operators(right, level);
            self.close(left, Kind::Binary(op));
        }
    }

    fn operand(&mut self) {
        let marker = self.mark();
        if self.eat("not") {
            self.nested(|parser| parser.above(Level::And));
            self.close(marker, Kind::Not);
        } else if let Some(op) = prefix_comparison(self.word()) {
            self.leaf(Kind::Punctuation);
            self.nested(|parser| {
                parser.term(Wanted::Any);
                parser.above(Level::Compare);
            });
            self.close(marker, Kind::Binary(op));
        } else {
            self.term(Wanted::Any);
        }
    }

    /// A term that must come to an entity.
    pub fn entity(&mut self, wanted: Wanted) {
        let (marker, id) = (self.mark(), Kind::Id(Referent::Entity(wanted)));
        if let Some(length) = self.long_id(wanted) {
            return self.leaf_to(id, Token::Name, marker.start + length);
        }
        let is_id = match self.token() {
            Token::Quoted => self.word() != "'player'",
            Token::Name => infix(self.word()).is_none(),
            token => token == Token::Number,
        };
        if is_id && ![".", "[", "(", "+", "?"].contains(&self.lexer.following().word()) {
            return self.leaf(id);
        }
        self.term(wanted);
        if !matches!(self.word(), "?" | "+") {
            self.close(marker, Kind::Entity(wanted));
        }
    }

    /// The length of an id of several tokens, such as `rusty-key` or `great hall`.
    fn long_id(&self, wanted: Wanted) -> Option<usize> {
        let rest = Some(self.lexer.rest()).filter(|_| !self.is_at_end())?;
        let rest = rest[..rest.floor_char_boundary(LONGEST_BARE_ID)].trim_end();
        let enclosed = rest.split([',', ')', ']', '}']).next()?.trim_end();
        let ids = [rest, enclosed, enclosed.split(char::is_whitespace).next()?];
        let mut longer = ids.into_iter().filter(|id| id.len() > self.word().len());
        longer.find(|id| self.scope.has_id(Referent::Entity(wanted), id)).map(str::len)
    }

    /// A value with its attributes and elements.
    pub fn term(&mut self, wanted: Wanted) {
        let marker = self.mark();
        self.primary(wanted);
        while (self.touches(".") || self.touches("[")) && self.count_operator() {
            let base = &self.lexer.text[marker.start..self.lexer.last_end];
            if self.eat("[") {
                self.bracketed("]", Self::expression);
                self.close(marker, Kind::Index);
                continue;
            }
            self.eat(".");
            match (namespace(base), self.token()) {
                (Some(_), Token::Number) => self.leaf(Kind::Id(Referent::Attribute)),
                (Some(_), _) => self.id(Token::Name, Referent::Attribute, "an id"),
                _ => self.id(Token::Name, Referent::Attribute, "the name of an attribute"),
            }
            self.close(marker, Kind::Member);
        }
    }

    fn primary(&mut self, wanted: Wanted) {
        let marker = self.mark();
        let kind = match self.token() {
            Token::Number => return self.leaf(Kind::Number),
            Token::Quoted => return self.leaf(Kind::String),
            Token::Unclosed => return self.unclosed(Kind::String),
            Token::Name if infix(self.word()).is_none() => return self.name(wanted),
            _ if self.eat("(") => {
                self.bracketed(")", Self::expression);
                Kind::Group
            }
            _ if self.eat("[") => {
                self.separated("]", Self::expression);
                Kind::List
            }
            _ if self.eat("{") => {
                self.separated("}", Self::map_entry);
                Kind::Map
            }
            _ if self.word() == "-" => {
                let next = self.lexer.following();
                if next.token == Token::Number && !next.follows_space() {
                    return self.leaf_to(Kind::Number, Token::Number, next.end);
                }
                self.leaf(Kind::Punctuation);
                self.nested(|parser| parser.term(Wanted::Any));
                Kind::Negate
            }
            _ => return self.missing("a value"),
        };
        self.close(marker, kind);
    }

    fn name(&mut self, wanted: Wanted) {
        let (marker, name) = (self.mark(), self.word());
        if !self.lexer.text[self.lexer.end..].starts_with('(') {
            self.leaf(Kind::Name(wanted));
            if self.word() == "has" {
                let name = self.tree.nodes.last_mut();
                name.into_iter().for_each(|name| name.kind = Kind::Name(Wanted::Holder));
            }
            return;
        }
        self.leaf(if name == "lua" { Kind::Punctuation } else { Kind::Id(Referent::Function) });
        self.eat("(");
        match name {
            "lua" => return self.lua_function(marker),
            "visited" => self.separated(")", |parser| parser.entity_expression(Wanted::Room)),
            _ => self.separated(")", Self::expression),
        }
        self.close(marker, Kind::Call);
    }

    fn lua_function(&mut self, marker: Marker) {
        self.id(Token::Quoted, Referent::LuaFile, "a file's name in quotes");
        if !self.eat(",") {
            self.absent();
        } else if self.lua_function_name() && self.word() != ")" {
            self.expect(",");
        }
        let arguments = self.mark();
        self.separated(")", Self::expression);
        self.close(arguments, Kind::Arguments);
        self.close(marker, Kind::Lua);
    }

    /// Tells whether one is given.
    pub fn lua_function_name(&mut self) -> bool {
        let is_given = matches!(self.token(), Token::Quoted | Token::Unclosed);
        if is_given {
            self.id(Token::Quoted, Referent::LuaFunction, "")
        } else {
            self.absent()
        }
        is_given
    }

    fn map_entry(&mut self) {
        match self.token() {
            Token::Name | Token::Quoted | Token::Number => self.leaf(Kind::Id(Referent::Key)),
            _ => self.missing("a key"),
        }
        self.expect(":");
        self.expression();
    }

    /// Items with commas between them, then the bracket that closes them.
    fn separated(&mut self, closer: &str, item: impl Fn(&mut Self)) {
        self.bracketed(closer, |parser| {
            while parser.word() != closer {
                item(parser);
                if !parser.eat(",") {
                    break;
                }
            }
        });
    }

    fn bracketed(&mut self, closer: &str, inside: impl FnOnce(&mut Self)) {
        let was_tight = std::mem::replace(&mut self.is_tight, false);
        self.nested(inside);
        self.is_tight = was_tight;
        self.expect(closer);
    }

    fn nested(&mut self, inside: impl FnOnce(&mut Self)) {
        if self.depth == MAX_EXPRESSION_DEPTH {
            let message =
                format!("an expression may be nested {MAX_EXPRESSION_DEPTH} deep at most");
            self.fail("too-deep", message);
        }
        self.depth += 1;
        inside(self);
        self.depth -= 1;
    }

    /// False if that is one too many.
    fn count_operator(&mut self) -> bool {
        self.operators += 1;
        if self.operators > MAX_OPERATORS {
            let message = format!("an expression may have {MAX_OPERATORS} operators at most");
            let error = self.fail("too-deep", message);
            error.into_iter().for_each(|error| error.hint = Some("split it with `let`".into()));
        }
        !self.has_failed
    }
}
