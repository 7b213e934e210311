//! `event_input`, `player_choice` and their options.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use ustr::Ustr;

use super::cursor::{Cursor, Token};
use super::{Block, Coder, Parsed, UNKNOWN};
use crate::load::json::{Json, Text};
use crate::load::{Role, SymbolKind};
use crate::source::{Digest, Span};
use crate::world::{
    ArgPattern, Condition, Expr, LocalId, Op, OptionKey, OptionKind, Wait, WaitOption,
};

const OPTION_KEYS: &[&str] =
    &["option", "event", "wild", "fallback", "sequence", "if", "once", "for", "id", "tags"];

/// An option before its sequence is compiled.
pub struct Draft<'a> {
    pub kind: OptionKind,
    pub id: Option<Text<'a>>,
    pub label: &'a str,
    /// A digest of what taking it does.
    pub body: u64,
    pub condition: Option<Condition>,
    pub each: Option<(LocalId, Expr)>,
    pub once: Option<Ustr>,
    pub span: Span,
}

impl<'a> Draft<'a> {
    pub fn new(kind: OptionKind, label: &'a str, span: Span) -> Self {
        Self { kind, id: None, label, body: 0, condition: None, each: None, once: None, span }
    }
}

impl Coder<'_> {
    /// Adds a wait, then for each option the code that `body` adds, which must end with a jump.
    pub fn wait(
        &mut self,
        name: Arc<str>,
        span: Span,
        drafts: Vec<Draft<'_>>,
        mut body: impl FnMut(&mut Self, usize),
    ) {
        let at = self.stop(Op::Jump(UNKNOWN), span);
        let keys = option_keys(&self.routine.key, &drafts);
        let option = |(index, (draft, key)): (usize, (Draft<'_>, OptionKey))| {
            let (Draft { kind, condition, each, once, span, .. }, start) = (draft, self.next_pc());
            body(self, index);
            WaitOption { kind, key: key.into(), condition, each, once, body: start, span }
        };
        let options = drafts.into_iter().zip(keys).enumerate().map(option).collect();
        self.routine.code[at as usize].op = Op::Wait(Box::new(Wait { name, options }));
    }

    pub(super) fn wait_name(&mut self, block: &Block<'_>) -> Arc<str> {
        self.waits += 1;
        match block.get("id").and_then(|id| self.report.id(id)) {
            Some(id) => self.numbered(id.as_str().into()).into(),
            None => format!("#{}", self.waits).into(),
        }
    }

    pub(super) fn wait_block(&mut self, kind: &str, block: &Block<'_>) {
        self.no_params(block).ok();
        let name = self.wait_name(block);
        let Some(list) = block.get("options") else {
            let message = format!(
                r#"{} needs its options: write {{"block": "{kind}", "options": […]}}"#,
                block.name
            );
            return self.report.error("missing-key", block.span, message);
        };
        let (mut drafts, mut sequences) = (Vec::new(), Vec::new());
        for json in self.report.list(list) {
            let Some(json) = self.report.object(json) else { continue };
            let draft = self.option(json);
            if kind == "player_choice"
                && matches!(draft.kind, OptionKind::Event { .. } | OptionKind::Wild { .. })
            {
                let message = "`player_choice` has only text options: make it an `event_input`";
                self.report.error("conflicting-keys", draft.span, message);
            }
            sequences.push((json.get("sequence"), draft.span));
            drafts.push(draft);
        }
        let mut exits = Vec::with_capacity(drafts.len());
        self.wait(name, block.span, drafts, |coder, index| {
            let (sequence, span) = sequences[index];
            if let Some(sequence) = sequence {
                coder.sequence(sequence);
            }
            exits.push(coder.jump_ahead(span));
        });
        self.land(exits);
    }

    fn option<'a>(&mut self, json: Json<'a>) -> Draft<'a> {
        self.report.check_keys(json, OPTION_KEYS);
        let each = self.report.text_at(json, "for").and_then(|text| self.each(text).ok());
        let mut draft = self.option_head(json);
        draft.each = each;
        draft.id = self.report.id_at(json, "id");
        draft.body = json.get("sequence").map_or(0, Json::digest);
        draft.condition = self.condition(json, "if");
        if let Some(condition) = &mut draft.condition {
            let bound = bound_locals(&draft.kind);
            condition.on_arrival = reads(condition, |local| bound.contains(&local));
        }
        if self.report.flag_at(json, "once") == Some(true) {
            let name = draft.id.map_or(draft.label, Text::as_str);
            draft.once = Some(format!("{}: {name}", self.routine.key).into());
        }
        draft
    }

    fn option_head<'a>(&mut self, json: Json<'a>) -> Draft<'a> {
        let is_head = |(key, value): &(Text<'_>, Json<'_>)| {
            OPTION_KEYS[..4].contains(&key.as_str()) && value.as_bool() != Some(false)
        };
        let mut heads = json.fields().filter(is_head);
        let fallback = |span| Draft::new(OptionKind::Fallback, "fallback", span);
        let Some((key, value)) = heads.next() else {
            let message = "this option needs one of `option`, `event`, `wild` and `fallback`";
            self.report.error("missing-key", json.opening(), message);
            return fallback(json.opening());
        };
        if let Some((other, _)) = heads.next() {
            self.report.error(
                "conflicting-keys",
                other.span(),
                format!("an option cannot have both {key} and {other}"),
            );
        }
        if *key == *"fallback" {
            self.report.flag_at(json, "fallback");
            return fallback(key.span());
        }
        let Some(label) = self.report.text(value) else { return fallback(key.span()) };
        let kind = match key.as_str() {
            "option" => self.text_option(json, label),
            "wild" => OptionKind::Wild {
                name: label.trim().into(),
                args: self.declare_implied("args", label.span()),
            },
            _ => self.parse(label, Self::event_option).unwrap_or(OptionKind::Fallback),
        };
        Draft::new(kind, label.as_str(), label.span())
    }

    pub fn text_option(&mut self, json: Json<'_>, label: Text<'_>) -> OptionKind {
        OptionKind::Text {
            label: self.prose(label),
            tags: json.get("tags").map(|tags| tags.to_serde().into()),
        }
    }

    fn event_option(&mut self, cursor: &mut Cursor<'_>) -> Parsed<OptionKind> {
        let world = self.world;
        let name =
            self.id(cursor, "the name of an event", |name| world.find_event(name).is_some())?;
        let Some(id) = world.find_event(&name.meaning()) else {
            let events = world.events.iter().map(|event| &*event.name);
            let advice = "add it to `events`, or make this a `wild` option";
            let hint = self.report.suggest_or(&name, events, advice);
            self.report.error(
                "unknown-event",
                name.span(),
                format!("the event {name} is not declared{hint}"),
            );
            return self.pattern(cursor).map(|_| OptionKind::Fallback);
        };
        let event = world.event(id);
        self.report.mention(SymbolKind::Event, &event.name, name, Role::Read);
        let pattern = self.pattern(cursor)?;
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
        Ok(OptionKind::Event { event: id, pattern, params: params.collect() })
    }

    fn pattern(&mut self, cursor: &mut Cursor<'_>) -> Parsed<Vec<ArgPattern>> {
        let mut pattern = Vec::new();
        while !cursor.is_at_end() {
            pattern.push(if cursor.eat("_") {
                ArgPattern::Any
            } else if cursor.eat("?") {
                let name = self.expect_token(cursor, Token::Name, "a name")?;
                ArgPattern::Bind(self.declare(name))
            } else {
                ArgPattern::Equal(self.argument(cursor)?)
            });
        }
        Ok(pattern)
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
        OptionKind::Text { .. } | OptionKind::Fallback => Vec::new(),
    }
}

fn option_keys(action: &Arc<str>, drafts: &[Draft<'_>]) -> Vec<OptionKey> {
    /// More options than this with one sequence are told apart by their labels alone.
    const MAX_TWINS: usize = 32;
    let key = |draft: &Draft<'_>| OptionKey {
        action: action.clone(),
        id: draft.id.map(|id| id.as_str().into()),
        label: draft.label.into(),
        body: draft.body,
        twins: Vec::new(),
    };
    let mut keys: Vec<_> = drafts.iter().map(key).collect();
    let bits = drafts.iter().fold(0_u64, |bits, draft| bits | 1 << (draft.body % 64));
    if bits.count_ones() as usize == drafts.len() {
        return keys;
    }
    let mut by_body = FxHashMap::<u64, Vec<Arc<str>>>::default();
    for key in &keys {
        by_body.entry(key.body).or_default().push(key.label.clone());
    }
    for key in &mut keys {
        match &by_body[&key.body] {
            labels if labels.len() > MAX_TWINS => key.body = Digest(key.body).with(&key.label).0,
            labels => {
                key.twins = labels.iter().filter(|label| **label != key.label).cloned().collect()
            }
        }
    }
    keys
}
