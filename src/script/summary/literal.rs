//! The values of numbers and strings as they are written.

use full_moon::tokenizer::{StringLiteralQuoteType, TokenReference, TokenType};

use super::symbolic::Symbolic;
use crate::world::Value;

pub fn literal(token: &TokenReference) -> Symbolic {
    use full_moon::tokenizer::Symbol::{False, Nil, True};
    let constant = match token.token_type() {
        TokenType::Number { text } => {
            return number(text).map_or(Symbolic::Number, Symbolic::Constant);
        }
        TokenType::StringLiteral {
            literal, quote_type: StringLiteralQuoteType::Brackets, ..
        } => Some(literal.strip_prefix('\n').unwrap_or(literal).into()),
        TokenType::StringLiteral { literal, .. } => unescape(literal).map(Into::into),
        TokenType::Symbol { symbol: True } => Some(Value::Bool(true)),
        TokenType::Symbol { symbol: False } => Some(Value::Bool(false)),
        TokenType::Symbol { symbol: Nil } => Some(Value::Nil),
        _ => None,
    };
    constant.map_or(Symbolic::Unknown, Symbolic::Constant)
}

fn number(text: &str) -> Option<Value> {
    if let Some(digits) = text.strip_prefix("0x").or(text.strip_prefix("0X")) {
        return i64::from_str_radix(digits, 16).ok().map(Value::Int);
    }
    let float = || text.parse().ok().filter(|it: &f64| it.is_finite()).map(Value::Float);
    text.parse().ok().map(Value::Int).or_else(float)
}

/// A string with a rarer escape is left unknown.
fn unescape(literal: &str) -> Option<String> {
    let mut characters = literal.chars();
    let mut text = String::new();
    while let Some(character) = characters.next() {
        text.push(match character {
            '\\' => match characters.next()? {
                'n' | '\n' => '\n',
                't' => '\t',
                quoted @ ('\\' | '"' | '\'') => quoted,
                _ => return None,
            },
            _ => character,
        });
    }
    Some(text)
}
