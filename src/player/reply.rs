//! A reply: what is new, and where the story now is.

use std::sync::Arc;

use serde::Serialize;
use serde_json::{Value as Json, json};

use crate::engine::{Listing, ListingKind, Machine, Output, Refusal, Status, to_json};
use crate::locale::Locale;

/// The version of the protocol, which the first reply gives.
const PROTOCOL: u32 = 1;

#[derive(Debug, Serialize)]
pub struct Reply {
    #[serde(skip_serializing_if = "Option::is_none")]
    protocol: Option<u32>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    timed: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    locales: Vec<Arc<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    locale: Option<Arc<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<Json>,
    ok: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<&'static str>,
    output: Vec<Json>,
    status: Status,
    room: Option<&'static str>,
    options: Vec<Json>,
    wait: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub can_undo: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    prompt: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_timer: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<Json>,
}

/// A request's `value` if it has one, or why it was refused.
pub type Outcome = Result<Option<Json>, Refusal>;

impl Reply {
    pub fn new(
        machine: &Machine,
        wait: u64,
        options: &[Listing],
        output: &[Output],
        outcome: Outcome,
    ) -> Self {
        let status = machine.status();
        let at = machine.at().filter(|_| matches!(status, Status::Paused | Status::Fault));
        let at = at.map(|span| machine.world().sources.locate(span));
        let prompt = machine.question().map(|it| {
            json!({"type": it.kind, "min": to_json(&it.min), "max": to_json(&it.max), "text": it.text})
        });
        let (value, refusal) = outcome.map_or_else(|why| (None, Some(why)), |value| (value, None));
        Self {
            protocol: None,
            timed: false,
            locales: Vec::new(),
            locale: machine.world().translation.locale.clone(),
            id: None,
            ok: refusal.is_none(),
            code: refusal.as_ref().map(|refusal| refusal.code.as_str()),
            error: refusal.map(|refusal| refusal.message),
            output: output.iter().map(output_json).collect(),
            status,
            room: machine.room().map(|room| room.id.as_str()),
            options: options.iter().map(option_json).collect(),
            wait,
            can_undo: None,
            prompt,
            next_timer: machine.next_timer().map(|time| to_json(&time.to_value())),
            at: at.map(|at| json!({"file": at.file, "line": at.line})),
            value,
        }
    }

    /// Adds what only the first reply says.
    pub fn greet(&mut self, machine: &Machine) {
        (self.protocol, self.timed) = (Some(PROTOCOL), machine.world().uses_time());
        self.locales =
            Locale::all(&machine.world().sources).iter().map(|it| it.name().clone()).collect();
    }
}

/// The reply when there is no story to describe.
pub fn refusal_alone(refusal: &Refusal) -> String {
    json!({"ok": false, "error": refusal.message, "code": refusal.code.as_str()}).to_string()
}

/// One input of a transcript, and all that followed it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Turn {
    /// What the player typed or chose. The opening and a game's events have none.
    pub input: Option<String>,
    pub output: Vec<Output>,
}

pub fn transcript_json(turns: &[Turn]) -> Json {
    let turn = |Turn { input, output }: &Turn| json!({"input": input, "output": output.iter().map(output_json).collect::<Json>()});
    turns.iter().map(turn).collect()
}

fn object<const N: usize>(fields: [(&str, Option<Json>); N]) -> Json {
    fields.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
}

fn output_json(output: &Output) -> Json {
    match output {
        Output::Say { text, voice, event, flow, .. } => object([
            ("kind", Some("say".into())),
            ("text", Some((**text).into())),
            ("speaker", voice.as_ref().and_then(|voice| voice.speaker.clone())),
            ("id", voice.as_ref().and_then(|voice| voice.id.clone())),
            ("tags", voice.as_ref().and_then(|voice| voice.tags.clone())),
            ("event", event.as_deref().map(Json::from)),
            ("flow", flow.as_deref().map(Json::from)),
        ]),
        Output::Emit { name, args, flow } => object([
            ("kind", Some("emit".into())),
            ("name", Some((**name).into())),
            ("args", Some(args.iter().map(to_json).collect())),
            ("flow", flow.as_deref().map(Json::from)),
        ]),
        Output::Note(text) => json!({"kind": "note", "text": text}),
    }
}

fn option_json(listing: &Listing) -> Json {
    let (kind, scope) = match listing.kind {
        ListingKind::Choice => ("choice", None),
        ListingKind::Automatic => ("automatic", None),
        ListingKind::Command => ("command", None),
        ListingKind::DeclaredEvent => ("event", Some("declared")),
        ListingKind::WildEvent => ("event", Some("wild")),
        ListingKind::GlobalEvent => ("event", Some("global")),
    };
    let args = || listing.args.iter().map(|arg| arg.as_ref().map_or(Json::Null, to_json)).collect();
    object([
        ("kind", Some(kind.into())),
        ("label", Some(listing.label.as_str().into())),
        ("id", listing.id.as_deref().map(Json::from)),
        ("tags", listing.tags.as_deref().cloned()),
        ("flow", listing.flow.as_deref().map(Json::from)),
        ("scope", scope.map(Json::from)),
        ("params", (scope.is_some() || listing.needs_more).then(|| listing.params.clone().into())),
        ("args", scope.map(|_| args())),
    ])
}
