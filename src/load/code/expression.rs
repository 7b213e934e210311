//! The grammar of expressions.

use super::cursor::{Cursor, Token};
use super::names::THINGS;
use super::{Compiler, Parsed, Reported};
use crate::load::Role;
use crate::load::json::Text;
use crate::world::{BinaryOp, Builtin, Clause, Condition, EntityKind, Expr, Function, Value};

/// How deeply brackets and prefix operators may nest.
pub const MAX_EXPRESSION_DEPTH: u32 = 32;
/// The operators in one block or expression, each of which can make it one level deeper.
pub const MAX_OPERATORS: u32 = 256;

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

impl Compiler<'_> {
    /// A wrong expression is reported, and stands as nil.
    pub fn whole_expression(&mut self, text: Text<'_>) -> Expr {
        self.parse(text, Self::expression).unwrap_or(Expr::NIL)
    }

    /// Adds the parts of a test between its outermost `and`s.
    pub fn add_clauses(&mut self, condition: &mut Condition, text: Text<'_>) {
        let clause =
            |expr, text: Text<'_>| Clause { expr, text: text.as_str().into(), span: text.span() };
        let clauses = self.parse(text, |compiler, cursor| {
            let mut clauses = Vec::with_capacity(1);
            loop {
                let start = cursor.position();
                clauses.push(clause(compiler.above(Level::And, cursor)?, cursor.since(start)));
                if !cursor.eat("and") {
                    break;
                }
                compiler.count_operator(cursor)?;
            }
            if cursor.is_at_end() {
                return Ok(clauses);
            }
            // Something looser than `and` follows, so it is all one clause.
            let parts = clauses.into_iter().map(|clause| clause.expr);
            let left = parts.reduce(|left, right| Expr::binary(BinaryOp::And, left, right));
            Ok(vec![clause(
                compiler.expression_from(left.unwrap_or(Expr::NIL), cursor)?,
                text.trimmed(),
            )])
        });
        condition.clauses.extend(clauses.unwrap_or_default());
    }

    pub(super) fn expression(&mut self, cursor: &mut Cursor<'_>) -> Parsed<Expr> {
        let first = self.operand(cursor)?;
        self.expression_from(first, cursor)
    }

    /// The rest of an expression whose first operand has been read.
    pub(super) fn expression_from(&mut self, first: Expr, cursor: &mut Cursor<'_>) -> Parsed<Expr> {
        let test = self.operators(first, Level::Lowest, cursor)?;
        self.choice(test, cursor)
    }

    /// An expression that ends at a space.
    pub(super) fn argument(&mut self, cursor: &mut Cursor<'_>) -> Parsed<Expr> {
        let mut next = *cursor;
        if infix(&next.take()).is_some() && next.follows_space() && cursor.token != Token::Quoted {
            let message = "an argument ends at a space: put the whole of it in parentheses";
            self.report.error("syntax", cursor.peek().span(), message);
            return Err(Reported);
        }
        cursor.is_tight = true;
        let argument = self.expression(cursor);
        cursor.is_tight = false;
        argument
    }

    fn choice(&mut self, test: Expr, cursor: &mut Cursor<'_>) -> Parsed<Expr> {
        if cursor.is_tight && cursor.follows_space() || !cursor.eat("?") {
            return Ok(test);
        }
        self.nested(cursor, |compiler, cursor| {
            let then = compiler.expression(cursor)?;
            compiler.expect(cursor, ":")?;
            Ok(Expr::Choose(Box::new([test, then, compiler.expression(cursor)?])))
        })
    }

    /// An expression whose operators all bind more tightly than `floor`.
    fn above(&mut self, floor: Level, cursor: &mut Cursor<'_>) -> Parsed<Expr> {
        let left = self.operand(cursor)?;
        self.operators(left, floor, cursor)
    }

    fn operators(&mut self, mut left: Expr, floor: Level, cursor: &mut Cursor<'_>) -> Parsed<Expr> {
        while let Some((op, level)) = infix(cursor.word()).filter(|(_, level)| *level > floor) {
            if cursor.is_tight && cursor.follows_space() {
                break;
            }
            self.count_operator(cursor)?;
            cursor.take();
            let right = match op {
                BinaryOp::Has => {
                    let thing = match left {
                        Expr::Builtin(Builtin::Inventory) => self.entity_term(cursor, THINGS)?,
                        _ => self.term(cursor, THINGS)?,
                    };
                    self.operators(thing, level, cursor)?
                }
                _ => self.above(level, cursor)?,
            };
            left = Expr::binary(op, left, right);
        }
        Ok(left)
    }

    fn operand(&mut self, cursor: &mut Cursor<'_>) -> Parsed<Expr> {
        if cursor.eat("not") {
            let inner =
                self.nested(cursor, |compiler, cursor| compiler.above(Level::And, cursor))?;
            return Ok(Expr::Not(inner.into()));
        }
        let Some(op) = prefix_comparison(cursor.word()) else { return self.term(cursor, &[]) };
        cursor.take();
        self.nested(cursor, |compiler, cursor| {
            let left = compiler.term(cursor, &[])?;
            Ok(Expr::binary(op, left, compiler.above(Level::Compare, cursor)?))
        })
    }

    /// A value with its attributes and elements. `kinds` settle a name that several entities share.
    pub(super) fn term(&mut self, cursor: &mut Cursor<'_>, kinds: &[EntityKind]) -> Parsed<Expr> {
        let mut term = self.primary(cursor, kinds)?;
        while cursor.touches(".") || cursor.touches("[") {
            self.count_operator(cursor)?;
            term = if cursor.eat(".") {
                let name = self.expect_token(cursor, Token::Name, "the name of an attribute")?;
                self.attribute(term, name)
            } else {
                cursor.take();
                let first = cursor.peek();
                match self.enclosed(cursor, "]")? {
                    Expr::Const(Value::Str(name)) if *name == *first.meaning() => {
                        self.attribute(term, first)
                    }
                    index => Expr::Index(Box::new([term, index])),
                }
            };
        }
        Ok(term)
    }

    pub(super) fn attribute(&mut self, base: Expr, name: Text<'_>) -> Expr {
        let owner = if let Expr::Const(value) = &base { value.as_entity() } else { None };
        self.report.mention_attribute(owner, name, Role::Read);
        Expr::Attr(base.into(), name.meaning().as_ref().into())
    }

    fn primary(&mut self, cursor: &mut Cursor<'_>, kinds: &[EntityKind]) -> Parsed<Expr> {
        let (start, token) = (cursor.position(), cursor.token);
        match token {
            Token::Number => Ok(Expr::Const(self.report.number(cursor.take()))),
            Token::Quoted => Ok(Expr::Const(cursor.take().meaning().as_ref().into())),
            Token::Name if infix(cursor.word()).is_none() => self.name(cursor, kinds),
            _ if cursor.eat("(") => self.enclosed(cursor, ")"),
            _ if cursor.eat("[") => {
                Ok(Expr::List(self.separated(cursor, "]", Self::expression)?.into()))
            }
            _ if cursor.eat("{") => {
                Ok(Expr::Map(self.separated(cursor, "}", Self::map_entry)?.into()))
            }
            _ if cursor.eat("-") => {
                if !cursor.follows_space() && cursor.take_if(Token::Number).is_some() {
                    return Ok(Expr::Const(self.report.number(cursor.since(start))));
                }
                Ok(Expr::Negate(
                    self.nested(cursor, |compiler, cursor| compiler.term(cursor, &[]))?.into(),
                ))
            }
            _ => self.unexpected(cursor, "a value"),
        }
    }

    fn map_entry(&mut self, cursor: &mut Cursor<'_>) -> Parsed<(std::sync::Arc<str>, Expr)> {
        let key = match cursor.token {
            Token::Name | Token::Quoted | Token::Number => cursor.take(),
            _ => return self.unexpected(cursor, "a key"),
        };
        self.report.mention_attribute(None, key, Role::Define);
        self.expect(cursor, ":")?;
        Ok((key.meaning().into(), self.expression(cursor)?))
    }

    /// The cursor is after the opening parenthesis.
    pub(super) fn function(&mut self, name: Text<'_>, cursor: &mut Cursor<'_>) -> Parsed<Expr> {
        if *name == *"lua" {
            return self.lua_function(cursor);
        }
        let function =
            Function::NAMED.iter().find(|(other, _)| **other == *name).map(|named| named.1);
        let args = self.separated(cursor, ")", |compiler, cursor| match function {
            Some(Function::Visited) => {
                let room = compiler.entity_term(cursor, &[EntityKind::Room])?;
                compiler.expression_from(room, cursor)
            }
            _ => compiler.expression(cursor),
        })?;
        let Some(function) = function else {
            let hint = self
                .report
                .suggest(&name, Function::NAMED.iter().map(|named| named.0).chain(["lua"]));
            let message = format!("there is no function {name}{hint}");
            self.report.error("unknown-name", name.span(), message);
            return Ok(Expr::NIL);
        };
        if !function.arity().contains(&args.len()) {
            let wanted = match function.arity().end() {
                1 => "one argument",
                2 => "one or two arguments",
                _ => "at least one argument",
            };
            self.report.error("argument-count", name.span(), format!("{name} takes {wanted}"));
        }
        Ok(Expr::Function(function, args.into()))
    }

    /// An expression, then the bracket that closes it.
    pub(super) fn enclosed(&mut self, cursor: &mut Cursor<'_>, closer: &str) -> Parsed<Expr> {
        self.bracketed(cursor, closer, Self::expression)
    }

    /// Items with commas between them, then the bracket that closes them.
    pub(super) fn separated<'a, T>(
        &mut self,
        cursor: &mut Cursor<'a>,
        closer: &str,
        item: impl Fn(&mut Self, &mut Cursor<'a>) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        self.bracketed(cursor, closer, |compiler, cursor| {
            let mut items = Vec::new();
            while cursor.word() != closer {
                items.push(item(compiler, cursor)?);
                if !cursor.eat(",") {
                    break;
                }
            }
            Ok(items)
        })
    }

    fn bracketed<'a, T>(
        &mut self,
        cursor: &mut Cursor<'a>,
        closer: &str,
        read: impl FnOnce(&mut Self, &mut Cursor<'a>) -> Parsed<T>,
    ) -> Parsed<T> {
        let was_tight = std::mem::replace(&mut cursor.is_tight, false);
        let inside = self.nested(cursor, read)?;
        cursor.is_tight = was_tight;
        self.expect(cursor, closer).map(|()| inside)
    }

    fn nested<'a, T>(
        &mut self,
        cursor: &mut Cursor<'a>,
        read: impl FnOnce(&mut Self, &mut Cursor<'a>) -> Parsed<T>,
    ) -> Parsed<T> {
        if cursor.depth == MAX_EXPRESSION_DEPTH {
            let message =
                format!("an expression may be nested {MAX_EXPRESSION_DEPTH} deep at most");
            self.report.error("too-deep", cursor.peek().span(), message);
            return Err(Reported);
        }
        cursor.depth += 1;
        let inside = read(self, cursor);
        cursor.depth -= 1;
        inside
    }

    fn count_operator(&mut self, cursor: &mut Cursor<'_>) -> Parsed<()> {
        cursor.operators += 1;
        if cursor.operators <= MAX_OPERATORS {
            return Ok(());
        }
        let message = format!(
            "an expression may have {MAX_OPERATORS} operators at most: split it with `let`"
        );
        self.report.error("too-deep", cursor.peek().span(), message);
        Err(Reported)
    }
}
