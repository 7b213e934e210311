//! Tokens of Lua.

use super::{Class, Scanner, Within};

const KEYWORDS: [&str; 19] = [
    "and", "break", "do", "else", "elseif", "end", "for", "function", "goto", "if", "in", "local",
    "not", "or", "repeat", "return", "then", "until", "while",
];

#[derive(Clone, Debug, Default)]
pub struct LuaLexer {
    /// The long comment or string that is open, and how many `=` its brackets have.
    long: Option<(Class, usize)>,
}

impl LuaLexer {
    pub(super) fn line(&mut self, scanner: &mut Scanner) -> Within {
        while let Some(next) = scanner.peek() {
            let rest = scanner.rest();
            if let Some((class, level)) = self.long {
                if scanner.take_through(&format!("]{}]", "=".repeat(level)), class) {
                    self.long = None;
                }
            } else if let Some(level) = long_bracket(rest) {
                self.long = Some((Class::String, level));
            } else if let Some(comment) = rest.strip_prefix("--") {
                self.long = long_bracket(comment).map(|level| (Class::Comment, level));
                if self.long.is_none() {
                    scanner.take_rest(Class::Comment);
                    return Within::Comment;
                }
            } else if next == '"' || next == '\'' {
                let (start, (text, is_closed)) = (scanner.at + 1, scanner.quoted(next));
                scanner.take(text.len() + 2, Class::String);
                if !is_closed {
                    return Within::String(start);
                }
            } else {
                scanner.take_code(|word| match word {
                    "story" => Some(Class::Block),
                    _ => KEYWORDS.contains(&word).then_some(Class::Keyword),
                });
            }
        }
        if self.long.is_some() { Within::Comment } else { Within::Code }
    }
}

fn long_bracket(text: &str) -> Option<usize> {
    let inside = text.strip_prefix('[')?;
    let after = inside.trim_start_matches('=');
    after.starts_with('[').then_some(inside.len() - after.len())
}
