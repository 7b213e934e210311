//! Text that the player reads.

use std::sync::Arc;

use super::Block;
use super::compiler::{Compiler, Syntax};
use crate::load::json::{Json, Text};
use crate::load::keys::{block, say};
use crate::load::syntax::{Grammar, Kind};
use crate::world::{Dialect, Expr, Voice};

impl Compiler<'_> {
    /// A description, a label or a line of dialogue. Classic sections fill nothing in.
    pub fn prose(&mut self, text: Text<'_>) -> Expr {
        if self.report.dialect == Dialect::Classic || !text.contains(['{', '}']) {
            return Expr::Const(text.as_str().into());
        }
        self.read(text, Grammar::Template, Self::speech)
    }

    /// A template, or else an expression.
    pub(super) fn speech(&mut self, syntax: Syntax<'_>) -> Expr {
        if syntax.kind() == Kind::Unclosed {
            let text = syntax.source.after(syntax.node.range().start - 1);
            self.report.warn("unclosed-quote", text.span(), "this text has no closing `'`");
            self.report.fix(text.after(text.len()).span(), "'");
        }
        self.expression(syntax)
    }

    pub(super) fn template(&mut self, syntax: Syntax<'_>) -> Expr {
        let mut parts = syntax.children();
        match (parts.next(), parts.next()) {
            (None, _) => Expr::Const("".into()),
            (Some(only), None) if only.kind() == Kind::Prose => self.expression(only),
            _ => Expr::Text(self.expressions(syntax)),
        }
    }
}

impl Block<'_> {
    pub(super) fn voice(&self) -> Option<Arc<Voice>> {
        voice(self.object?, self.get(block::ID))
    }
}

/// What an object gives a line for the game to use.
pub fn voice(object: Json<'_>, id: Option<Json<'_>>) -> Option<Arc<Voice>> {
    let get = |key: &str| object.get(key).map(Json::to_serde);
    let (speaker, tags) = (get(say::SPEAKER), get(say::TAGS));
    let voice = Voice { speaker, id: id.map(Json::to_serde), tags };
    (voice != Voice::default()).then(|| voice.into())
}
