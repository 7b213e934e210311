//! Text with `{expr}` to fill in.

use super::cursor::Cursor;
use super::{Compiler, Reported};
use crate::load::json::Text;
use crate::world::{Dialect, Expr};

impl Compiler<'_> {
    /// A description, a label or a line of dialogue. Classic sections fill nothing in.
    pub fn prose(&mut self, text: Text<'_>) -> Expr {
        match self.report.dialect {
            Dialect::Modern => self.template(text),
            Dialect::Classic => Expr::Const(text.as_str().into()),
        }
    }

    /// What follows `say`: a template in quotes, or else an expression.
    pub(super) fn speech(&mut self, params: Text<'_>) -> Expr {
        if !params.starts_with('\'') {
            return self.unquoted_speech(params);
        }
        let text = params.after(1);
        if text.ends_with('\'') {
            return self.template(text.before(text.len() - 1));
        }
        self.report.warn("unclosed-quote", params.span(), "this text has no closing `'`");
        self.template(text)
    }

    fn unquoted_speech(&mut self, params: Text<'_>) -> Expr {
        let (problems, early_uses) = (self.report.diagnostics.len(), self.early_uses.len());
        self.parse(params, Self::expression).unwrap_or_else(|Reported| {
            // A sentence that lost its quotes is one mistake, however many words it has.
            if self.early_uses.len() > early_uses && params.starts_with(char::is_uppercase) {
                self.early_uses.truncate(early_uses);
                self.report.diagnostics.truncate(problems);
                self.report.error("syntax", params.span(), "text goes between single quotes");
            }
            Expr::NIL
        })
    }

    pub(super) fn template(&mut self, text: Text<'_>) -> Expr {
        let is_brace = |byte| matches!(byte, b'{' | b'}');
        let (mut parts, mut literal, mut rest) = (Vec::new(), String::new(), text);
        while let Some(at) = rest.bytes().position(is_brace) {
            literal += &rest[..at];
            let (brace, after) = (rest.slice(at..at + 1), rest.after(at + 1));
            if after.starts_with(brace.as_str()) || *brace == *"}" {
                literal += &brace;
                rest = after.after(usize::from(after.starts_with(brace.as_str())));
                continue;
            }
            if !after.contains('}') {
                let message = "this `{` is never closed: write `{{` to show a brace";
                self.report.error("syntax", brace.span(), message);
                return Expr::NIL;
            }
            let mut cursor = Cursor::new(after);
            let Ok(expr) = self.expression(&mut cursor) else { return Expr::NIL };
            if cursor.word() != "}" {
                return self.unexpected(&cursor, "`}`").unwrap_or(Expr::NIL);
            }
            flush(&mut literal, &mut parts);
            parts.push(expr);
            rest = cursor.rest().after(1);
        }
        if parts.is_empty() && literal.is_empty() {
            return Expr::Const(rest.as_str().into());
        }
        literal += &rest;
        if parts.is_empty() {
            return Expr::Const(literal.into());
        }
        flush(&mut literal, &mut parts);
        Expr::Text(parts.into())
    }
}

fn flush(literal: &mut String, parts: &mut Vec<Expr>) {
    if !literal.is_empty() {
        parts.push(Expr::Const(literal.as_str().into()));
        literal.clear();
    }
}
