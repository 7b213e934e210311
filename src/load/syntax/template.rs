//! Text with `{expr}` to fill in.

use std::ops::Range;

use super::parser::Parser;
use super::{Kind, Token};

impl Parser<'_> {
    /// A template in quotes, or else an expression. It takes the rest of the text, so that
    /// apostrophes in it need no escape.
    pub fn speech(&mut self, wanted: &str) {
        match self.token() {
            Token::End => self.missing(wanted),
            Token::Quoted | Token::Unclosed => {
                let (start, end) = (self.lexer.start, self.lexer.text.len());
                let is_closed = self.lexer.text[start + 1..].ends_with('\'');
                self.add(Kind::Punctuation, Some(Token::Sign), start..start + 1);
                if is_closed {
                    self.template(start + 1..end - 1, Kind::Template);
                    self.add(Kind::Punctuation, Some(Token::Sign), end - 1..end);
                } else {
                    self.template(start + 1..end, Kind::Unclosed);
                }
                self.lexer.seek(end);
            }
            _ => self.unquoted_speech(),
        }
    }

    fn unquoted_speech(&mut self) {
        let first = self.lexer;
        self.expression();
        self.end();
        let Some(error) = &mut self.tree.error else { return };
        error.is_generic = false;
        // A sentence that lost its quotes is one mistake, however many words it has.
        if first.word().starts_with(char::is_uppercase) && !self.scope.is_known(first.word()) {
            error.range = first.start..first.text.len();
            (error.code, error.message) = ("syntax", "text goes between single quotes".into());
            let quoted = format!("'{}'", first.rest().trim_end_matches('\''));
            (error.hint, error.fix) = (None, Some((error.range.clone(), quoted)));
            self.discard();
        }
    }

    pub fn template(&mut self, range: Range<usize>, kind: Kind) {
        let whole = self.lexer.text;
        let text = &whole[..range.end];
        (self.lexer.text, self.lexer.start) = (text, range.start);
        let (marker, mut start, mut at) = (self.mark(), range.start, range.start);
        while let Some(brace) = text[at..].find('{').map(|found| at + found) {
            if text[brace + 1..].starts_with('{') {
                at = brace + 2;
                continue;
            }
            self.prose(start..brace);
            start = self.placeholder(brace);
            at = start;
        }
        self.prose(start..range.end);
        self.lexer.last_end = range.end;
        self.close(marker, kind);
        self.lexer.text = whole;
    }

    fn prose(&mut self, range: Range<usize>) {
        if !range.is_empty() {
            self.add(Kind::Prose, Some(Token::Name), range);
        }
    }

    /// Gives the offset after its closing brace.
    fn placeholder(&mut self, brace: usize) -> usize {
        self.lexer.seek(brace);
        let is_closed = self.lexer.rest().contains('}');
        if !is_closed && let Some(error) = self.fail("syntax", "this `{` is never closed") {
            error.hint = Some("write `{{` to show a brace".into());
            error.fix = Some((error.range.clone(), "{{".into()));
        }
        self.leaf(Kind::Punctuation);
        (self.has_failed, self.operators) = (false, 0);
        self.expression();
        if !is_closed {
            self.discard();
        }
        if self.word() != "}" {
            self.unexpected("`}`");
            self.recover("}");
        }
        self.has_failed = self.tree.error.is_some();
        self.tree.error.iter_mut().for_each(|error| error.is_generic = false);
        if self.lexer.token != Token::End {
            self.add(Kind::Punctuation, Some(Token::Sign), self.lexer.start..self.lexer.end);
        }
        self.lexer.end
    }
}
