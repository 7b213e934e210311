//! Tokens inside JSON strings: blocks, expressions and prose.

use super::{Class, Scanner};
use crate::world::is_reserved;

pub fn block(scanner: &mut Scanner) {
    scanner.peek();
    let name = scanner.word();
    scanner.take(name.len(), Class::Block);
    params(scanner, name);
}

pub fn params(scanner: &mut Scanner, block: &str) {
    let next = scanner.peek();
    match block.to_ascii_lowercase().as_str() {
        // Apostrophes in what is said are text, so only the last one can close it.
        "say" if next == Some('\'') => {
            scanner.take(1, Class::Punctuation);
            let rest = scanner.rest();
            scanner.within(rest.trim_end().strip_suffix('\'').unwrap_or(rest).len(), prose);
            scanner.take_rest(Class::Punctuation);
        }
        "call" | "goto" | "interrupt" | "emit" => {
            scanner.take(scanner.word().len(), Class::Function);
        }
        _ => {}
    }
    expression(scanner);
}

pub fn expression(scanner: &mut Scanner) {
    while let Some(next) = scanner.peek() {
        if next == '\'' {
            let length = scanner.rest()[1..].find('\'').map_or(usize::MAX, |end| end + 2);
            scanner.take(length, Class::String);
        } else {
            scanner.take_code(|word| (is_reserved(word) || word == "in").then_some(Class::Keyword));
        }
    }
}

pub fn prose(scanner: &mut Scanner) {
    while let Some(brace) = scanner.rest().find('{') {
        if scanner.rest()[brace..].starts_with("{{") {
            scanner.take(brace + 2, Class::Prose);
        } else {
            scanner.take(brace, Class::Prose);
            scanner.take_through("}", Class::Interpolation);
        }
    }
    scanner.take_rest(Class::Prose);
}
