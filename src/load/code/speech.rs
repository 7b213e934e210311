//! Text that the player reads.

use std::sync::Arc;

use super::Block;
use super::compiler::{Compiler, Syntax};
use crate::load::json::{Json, Text};
use crate::load::keys::{block, say};
use crate::load::syntax::{Grammar, Kind};
use crate::source::Digest;
use crate::world::{Dialect, Expr, Op, Speech, Voice};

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

    /// A `say` with `cycle` or `shuffle`.
    pub(super) fn varied_say(&mut self, block: &Block<'_>) -> Option<Op> {
        let (cycle, shuffle) = (block.get(say::CYCLE), block.get(say::SHUFFLE));
        let list = cycle.or(shuffle)?;
        let nothing = Some(Op::Say(Speech::One(Expr::NIL), None));
        if cycle.and(shuffle).is_some() || !block.params.is_empty() {
            let message = "a `say` has only one of these: a text, `cycle` or `shuffle`";
            self.report.error("conflicting-keys", block.span, message);
            return nothing;
        }
        let texts: Vec<_> =
            self.report.list(list).filter_map(|text| self.report.text(text)).collect();
        let Some(first) = texts.first() else {
            self.report.error("missing-key", list.opening(), "this needs at least one text");
            return nothing;
        };
        // Not its order in the action, which would change as others are added.
        let id = block.get(block::ID).and_then(Json::as_string).unwrap_or(*first);
        let counter = self.builder.mark(&format!("{:x}", Digest::of(&id)));
        let texts = texts.into_iter().map(|text| self.variant(text)).collect();
        let speech = if cycle.is_some() { Speech::Cycle } else { Speech::Shuffle };
        Some(Op::Say(speech(counter, texts), block.voice()))
    }

    /// One text of a `cycle` or a `shuffle`, whose quotes are optional.
    fn variant(&mut self, text: Text<'_>) -> Expr {
        let is_quoted = text.len() > 1 && text.starts_with('\'') && text.ends_with('\'');
        let text = if is_quoted { text.slice(1..text.len() - 1) } else { text };
        self.read(text, Grammar::Template, Self::speech)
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
