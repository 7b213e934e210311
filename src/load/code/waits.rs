//! `event_input`, `player_choice` and their options.

use std::sync::Arc;

use super::Block;
use super::compiler::{Compiler, Syntax};
use crate::load::builder::{Label, OptionDraft};
use crate::load::code::Shown;
use crate::load::json::{Json, Text};
use crate::load::keys::{block, option, wait};
use crate::load::syntax::{BlockKind, Grammar, Kind, Param, Referent};
use crate::load::{Role, SymbolKind};
use crate::locale::TextKind;
use crate::source::Span;
use crate::world::{ArgPattern, Condition, Expr, LocalId, OptionKind};

impl Compiler<'_> {
    pub(super) fn wait_name(&mut self, block: &Block<'_>) -> Arc<str> {
        let id = block.get(block::ID).and_then(|id| self.report.id(id));
        self.builder.wait_name(id.as_deref())
    }

    pub(super) fn wait_block(&mut self, kind: BlockKind, block: &Block<'_>) {
        let Some(list) = block.get(wait::OPTIONS) else {
            self.report.error(
                "missing-key",
                block.span,
                format!("{} needs its options", block.name),
            );
            return self.report.advise(format!("write {}", kind.info().syntax));
        };
        if kind == BlockKind::Pick {
            return self.pick_block(block, list);
        }
        let name = self.wait_name(block);
        let (mut drafts, mut sequences) = (Vec::new(), Vec::new());
        for json in self.report.list(list) {
            let Some(json) = self.report.object(json) else { continue };
            let draft = self.option(json);
            if kind == BlockKind::PlayerChoice
                && matches!(draft.kind, OptionKind::Event { .. } | OptionKind::Wild { .. })
            {
                let message = "`player_choice` has only text options";
                self.report.error("conflicting-keys", draft.span, message);
                self.report.advise("make it an `event_input`");
            }
            sequences.push((json.get(option::SEQUENCE), draft.start, draft.span));
            drafts.push(draft);
        }
        self.builder.wait(name, block.span, drafts);
        let end = self.builder.label();
        self.option_sequences(sequences, end);
    }

    /// Adds each option's sequence, with the label that it starts at. They all lead to `end`.
    pub(super) fn option_sequences(
        &mut self,
        sequences: Vec<(Option<Json<'_>>, Label, Span)>,
        end: Label,
    ) {
        for (sequence, start, span) in sequences {
            self.builder.place(start);
            if let Some(sequence) = sequence {
                self.sequence(sequence);
            }
            self.builder.jump(end, span);
        }
        self.builder.place(end);
    }

    fn option<'a>(&mut self, json: Json<'a>) -> OptionDraft<'a> {
        self.report.check_keys(json, option::KEYS);
        let each = self.report.text_at(json, option::FOR);
        let each = each.and_then(|text| self.read(text, Grammar::Params(Param::EACH), Self::each));
        let mut draft = self.option_head(json);
        draft.each = each;
        draft.id = self.report.id_at(json, option::ID).map(Text::as_str);
        draft.digest = json.get(option::SEQUENCE).map_or(0, Json::digest);
        if let Some(test) = self.condition(json, option::IF) {
            draft.condition.get_or_insert_default().clauses.extend(test.clauses);
        }
        if let Some(condition) = &mut draft.condition {
            let bound = bound_locals(&draft.kind);
            condition.on_arrival = reads(condition, |local| bound.contains(&local));
        }
        if self.report.flag_at(json, option::ONCE) == Some(true) {
            draft.once = Some(self.option_mark(&draft));
        }
        draft
    }

    /// The name under which the story's state keeps what it knows of an option.
    pub(super) fn option_mark(&mut self, draft: &OptionDraft<'_>) -> crate::source::Atom {
        match draft.id {
            Some(id) => self.builder.shared_mark(id),
            None => self.builder.mark(&draft.label),
        }
    }

    fn option_head<'a>(&mut self, json: Json<'a>) -> OptionDraft<'a> {
        let is_head = |(key, value): &(Text<'_>, Json<'_>)| {
            let heads = [option::OPTION, option::EVENT, option::WILD, option::FALLBACK];
            heads.iter().any(|head| head.is(key)) && value.as_bool() != Some(false)
        };
        let (mut heads, start) = (json.fields().filter(is_head), self.builder.label());
        let fallback = |span| OptionDraft::new(OptionKind::Fallback, "fallback", span, start);
        let Some((key, value)) = heads.next() else {
            if let Some(draft) = self.triggered_option(json, start) {
                return draft;
            }
            let message = "this option needs one of `option`, `event`, `wild`, `when`, `after` and `fallback`";
            self.report.error("missing-key", json.opening(), message);
            return fallback(json.opening());
        };
        if let Some((other, _)) = heads.next() {
            let message = format!("an option cannot have both {key} and {other}");
            self.report.error("conflicting-keys", other.span(), message);
        }
        // Only a warning, since worlds that are older than these keys may have them as notes.
        for (other, _) in
            json.fields().filter(|(it, _)| option::WHEN.is(it) || option::AFTER.is(it))
        {
            self.report.warn(
                "unknown-key",
                other.span(),
                format!("{other} means nothing beside {key}"),
            );
            self.report.advise("give it an option of its own, or use `if`");
        }
        if option::FALLBACK.is(&key) {
            self.report.flag_at(json, option::FALLBACK);
            return fallback(key.span());
        }
        let Some(label) = self.report.text(value) else { return fallback(key.span()) };
        let kind = if option::OPTION.is(&key) {
            self.text_option(json, label)
        } else if option::WILD.is(&key) {
            let args = self.declare_implied("args", label.span());
            OptionKind::Wild { name: label.trim().into(), args }
        } else {
            let awaited = self.read(label, Grammar::Params(Param::AWAITED), Self::event_option);
            awaited.unwrap_or(OptionKind::Fallback)
        };
        OptionDraft::new(kind, label.as_str(), label.span(), start)
    }

    pub fn text_option(&mut self, json: Json<'_>, label: Text<'_>) -> OptionKind {
        OptionKind::Text {
            label: self.shown_prose(Shown::of_object(TextKind::Option, json), label),
            tags: json.get(option::TAGS).map(|tags| tags.to_serde().into()),
        }
    }

    fn event_option(&mut self, params: Syntax<'_>) -> Option<OptionKind> {
        let (world, [name, patterns]) = (self.world, params.parts());
        let name = name.id()?;
        let pattern: Vec<_> = patterns.children().map(|part| self.pattern(part)).collect();
        let Some(id) = world.find_event(&name.meaning()) else {
            let message = format!("the event {name} is not declared");
            self.report.error("unknown-event", name.span(), message);
            let advice = "add it to `events`, or make this a `wild` option";
            self.report.suggest_or(name, world.events.iter().map(|event| &*event.name), advice);
            return None;
        };
        let event = world.event(id);
        self.report.mention(SymbolKind::Event, &event.name, name, Role::Read);
        if let Some(params) = event.params.as_ref().filter(|params| params.len() < pattern.len()) {
            let params: String = params.iter().map(|param| format!(" <{param}>")).collect();
            let message =
                format!("this has more values than `{}{params}` has parameters", event.name);
            self.report.error("argument-count", name.span(), message);
        }
        let params =
            event.params.as_ref().or(event.handlers.first().map(|handler| &handler.params));
        let params = params
            .into_iter()
            .flatten()
            .map(|param| self.declare_implied(&param.name, name.span()));
        Some(OptionKind::Event { event: id, pattern, params: params.collect() })
    }

    fn pattern(&mut self, syntax: Syntax<'_>) -> ArgPattern {
        match (syntax.kind(), syntax.id()) {
            (Kind::Wildcard, _) => ArgPattern::Any,
            (Kind::Id(Referent::Local), Some(name)) => ArgPattern::Bind(self.declare(name)),
            _ => ArgPattern::Equal(self.expression(syntax)),
        }
    }

    /// The test under a key, or the list of tests that must all hold.
    pub fn condition(&mut self, object: Json<'_>, key: &str) -> Option<Condition> {
        let json = object.get(key)?;
        let mut condition = Condition::default();
        for test in json.items().chain((!json.is_list()).then_some(json)) {
            let text = match test.as_bool() {
                Some(_) => Some(test.as_written()),
                None => self.report.text(test),
            };
            if let Some(text) = text.filter(|text| !text.trim().is_empty()) {
                self.add_clauses(&mut condition, text);
            }
        }
        Some(condition).filter(|condition| !condition.clauses.is_empty())
    }
}

/// Whether a condition reads any local that passes a test.
pub fn reads(condition: &Condition, test: impl Fn(LocalId) -> bool) -> bool {
    let is_read = |expr: &Expr| matches!(expr, Expr::Local(local) if test(*local));
    condition.clauses.iter().any(|clause| clause.expr.any(is_read))
}

/// The locals that an event's arrival fills.
fn bound_locals(kind: &OptionKind) -> Vec<LocalId> {
    match kind {
        OptionKind::Event { pattern, params, .. } => {
            let bound = |part: &ArgPattern| {
                if let ArgPattern::Bind(local) = part { Some(*local) } else { None }
            };
            pattern.iter().filter_map(bound).chain(params.iter().copied()).collect()
        }
        OptionKind::Wild { args, .. } => vec![*args],
        OptionKind::Text { .. } | OptionKind::Fallback | OptionKind::Automatic(_) => Vec::new(),
    }
}
