//! Expressions.

use super::cursor::{Parsed, Parser, Within, failure_at, is_reserved, is_space};
use super::{Expr, ExprKind, Operator, Path, Range};

/// A chain of operators is as deep a tree as nested brackets, so it has a limit too.
const MAX_OPERATORS: usize = 256;

/// Each with its precedence. In ink no two arithmetic operators share one, so `a * b / c` is
/// `a * (b / c)`. A sign comes before any that it starts with.
static OPERATORS: [(&str, Operator, u8); 21] = [
    ("&&", Operator::And, 1),
    ("||", Operator::Or, 1),
    ("and", Operator::And, 1),
    ("or", Operator::Or, 1),
    ("==", Operator::Equal, 2),
    ("!=", Operator::NotEqual, 2),
    ("<=", Operator::LessOrEqual, 2),
    (">=", Operator::GreaterOrEqual, 2),
    ("<", Operator::Less, 2),
    (">", Operator::Greater, 2),
    ("?", Operator::Has, 3),
    ("!?", Operator::Lacks, 3),
    ("hasnt", Operator::Lacks, 3),
    ("has", Operator::Has, 3),
    ("^", Operator::Intersect, 3),
    ("+", Operator::Add, 4),
    ("-", Operator::Subtract, 5),
    ("*", Operator::Multiply, 6),
    ("/", Operator::Divide, 7),
    ("%", Operator::Remainder, 8),
    ("mod", Operator::Remainder, 8),
];

impl Parser<'_> {
    /// Reads the spaces after it too.
    pub fn expression(&mut self) -> Parsed<Expr> {
        self.binary(0)
    }

    fn binary(&mut self, floor: u8) -> Parsed<Expr> {
        let mut left = self.unary()?;
        loop {
            self.skip_spaces();
            let Some((sign, operator, precedence)) = self.operator().filter(|it| it.2 > floor)
            else {
                return Ok(left);
            };
            self.operators += 1;
            if self.operators > MAX_OPERATORS {
                let message = format!("a line may have {MAX_OPERATORS} operators at most");
                return Err(self.give_up(message));
            }
            self.eat(sign);
            let right = self.binary(precedence)?;
            let range = left.range.to(right.range);
            left = Expr { kind: ExprKind::Binary(operator, Box::new([left, right])), range };
        }
    }

    fn operator(&self) -> Option<(&'static str, Operator, u8)> {
        let first = self.peek()?;
        let is_spaced = |sign: &str| self.rest().get(sign.len()).is_some_and(|&it| is_space(it));
        let found = OPERATORS.iter().find(|(sign, ..)| {
            sign.as_bytes()[0] == first
                && self.sees(sign)
                && (!first.is_ascii_alphabetic() || is_spaced(sign))
        });
        found.copied()
    }

    fn unary(&mut self) -> Parsed<Expr> {
        self.skip_spaces();
        let start = self.at;
        let kind = if self.eat("->") {
            ExprKind::Target(self.path().ok_or_else(|| self.expected("a knot, stitch or label"))?)
        } else if self.eat("-") {
            self.negative()?
        } else if self.eat("!") || self.eat_word("not") {
            ExprKind::Not(self.nested(self.within, Self::unary)?.into())
        } else {
            self.primary()?
        };
        Ok(Expr { kind, range: self.since(start) })
    }

    fn negative(&mut self) -> Parsed<ExprKind> {
        self.skip_spaces();
        if self.sees_number() {
            return self.number("-");
        }
        Ok(ExprKind::Negate(self.nested(self.within, Self::unary)?.into()))
    }

    fn primary(&mut self) -> Parsed<ExprKind> {
        match self.peek() {
            Some(b'(') => self.brackets(),
            Some(b'"') => self.string(),
            _ if self.sees_number() => self.number(""),
            _ if self.eat_word("true") => Ok(ExprKind::Bool(true)),
            _ if self.eat_word("false") => Ok(ExprKind::Bool(false)),
            _ if is_reserved(self.word()) => Err(self.expected("a value")),
            _ => {
                let path = self.path().ok_or_else(|| self.expected("a value"))?;
                match path.single() {
                    Some(name) if self.eat_spaced("(") => {
                        Ok(ExprKind::Call(name, self.arguments()?))
                    }
                    _ => Ok(ExprKind::Name(path)),
                }
            }
        }
    }

    fn sees_number(&self) -> bool {
        let word = self.word();
        !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
    }

    fn number(&mut self, sign: &str) -> Parsed<ExprKind> {
        let start = self.at;
        self.at += self.word().len();
        let is_float = self.eat(".");
        self.at += self.rest().iter().take_while(|byte| byte.is_ascii_digit()).count();
        let text = [sign, &self.text[start..self.at]].concat();
        let number = match is_float {
            true => text.parse().ok().filter(|it: &f32| it.is_finite()).map(ExprKind::Float),
            false => text.parse().ok().map(ExprKind::Int),
        };
        let range = Range::new(start, self.at);
        number.ok_or_else(|| failure_at(range, "this number does not fit in ink's 32 bits"))
    }

    fn string(&mut self) -> Parsed<ExprKind> {
        self.eat("\"");
        let parts = self.nested(Within { string: true, choice: false }, Self::parts)?;
        if self.eat("\"") {
            return Ok(ExprKind::String(parts));
        }
        Err(self.expected("`\"`").hint("in a string, write `\\` before `|`, `}` and `->`"))
    }

    fn brackets(&mut self) -> Parsed<ExprKind> {
        self.eat("(");
        if let Some(items) = self.attempt(Self::list) {
            return Ok(ExprKind::List(items));
        }
        let inner = self.nested(self.within, Self::expression)?;
        self.expect(")").map(|()| inner.kind)
    }

    fn list(&mut self) -> Option<Vec<Path>> {
        let mut items = Vec::new();
        while !self.eat_spaced(")") {
            if !items.is_empty() && !self.eat(",") {
                return None;
            }
            items.push(self.path().filter(|path| !is_reserved(&path.names[0].text))?);
        }
        Some(items)
    }

    /// What follows the opening bracket.
    pub fn arguments(&mut self) -> Parsed<Vec<Expr>> {
        let mut args = Vec::new();
        while !self.eat_spaced(")") {
            args.push(self.nested(self.within, Self::expression)?);
            if !self.eat(",") {
                self.expect(")")?;
                break;
            }
        }
        Ok(args)
    }
}
