//! Shows each text that a player can see to the translator, if the load has one.

use super::Block;
use super::compiler::{Compiler, Syntax};
use crate::load::json::{Json, Text};
use crate::load::keys::{block, say};
use crate::load::syntax::{Grammar, Kind};
use crate::locale::{Site, TextKind};
use crate::source::{Digest, Span};
use crate::world::{Dialect, Expr, Op, Speech};

/// What a text is, and what it belongs to.
#[derive(Clone, Copy)]
pub struct Shown<'a> {
    kind: TextKind,
    /// With none, it is the routine's.
    scope: Option<&'a str>,
    key: Option<&'a str>,
    /// What gives its `speaker` and `tags` and, unless it has a key, its `id`.
    object: Option<Json<'a>>,
    holder: Option<Span>,
    variant: Option<usize>,
}

impl<'a> Shown<'a> {
    pub fn new(kind: TextKind) -> Self {
        Self { kind, scope: None, key: None, object: None, holder: None, variant: None }
    }

    pub fn of_block(kind: TextKind, block: &Block<'a>) -> Self {
        Self { object: block.object, holder: block.whole, ..Self::new(kind) }
    }

    pub fn of_object(kind: TextKind, object: Json<'a>) -> Self {
        Self { object: Some(object), holder: Some(object.span()), ..Self::new(kind) }
    }

    pub fn within(self, scope: &'a str) -> Self {
        Self { scope: Some(scope), ..self }
    }

    /// It is known by this key, and not by its wording.
    pub fn at(self, key: &'a str) -> Self {
        Self { key: Some(key), ..self }
    }

    pub fn variant(self, position: usize) -> Self {
        Self { variant: Some(position), ..self }
    }
}

impl Compiler<'_> {
    pub fn shown_prose(&mut self, shown: Shown<'_>, text: Text<'_>) -> Expr {
        let compiled = self.prose(text);
        let is_template = self.report.dialect == Dialect::Modern;
        self.translated(shown, text, is_template, compiled)
    }

    pub(super) fn shown_speech(&mut self, shown: Shown<'_>, syntax: Syntax<'_>) -> Expr {
        let (compiled, written) = (self.speech(syntax), syntax.written());
        let is_quoted = matches!(syntax.kind(), Kind::Template | Kind::Unclosed);
        self.translated(shown, if is_quoted { written } else { written.before(0) }, true, compiled)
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
        let shown = Shown::of_block(TextKind::Line, block);
        let texts =
            (0..).zip(texts).map(|(at, text)| self.variant(shown.variant(at), text)).collect();
        let speech = if cycle.is_some() { Speech::Cycle } else { Speech::Shuffle };
        Some(Op::Say(speech(counter, texts), block.voice()))
    }

    /// One text of a `cycle` or a `shuffle`, whose quotes are optional.
    fn variant(&mut self, shown: Shown<'_>, text: Text<'_>) -> Expr {
        let is_quoted = text.len() > 1 && text.starts_with('\'') && text.ends_with('\'');
        let text = if is_quoted { text.slice(1..text.len() - 1) } else { text };
        let compiled = self.read(text, Grammar::Template, Self::speech);
        self.translated(shown, text, true, compiled)
    }

    fn translated(
        &mut self,
        shown: Shown<'_>,
        text: Text<'_>,
        is_template: bool,
        compiled: Expr,
    ) -> Expr {
        let Some(translator) = &mut self.report.translator else { return compiled };
        let field = |key: &str| shown.object?.get(key);
        let id = field(block::ID).filter(|_| shown.key.is_none());
        let id = id.and_then(|id| id.as_string().or(id.as_number()));
        let (speaker, tags) = (field(say::SPEAKER), field(say::TAGS));
        let (speaker, tags) = (speaker.map(Json::to_serde), tags.map(Json::to_serde));
        let scope = shown.scope.unwrap_or(&self.builder.routine().key);
        let site = Site {
            is_template,
            key: shown.key,
            id: id.map(Text::as_str),
            variant: shown.variant,
            speaker: speaker.as_ref(),
            tags: tags.as_ref(),
            holder: shown.holder,
            ..Site::new(shown.kind, scope, text.as_str(), text.span())
        };
        translator.translate(site, compiled)
    }
}
