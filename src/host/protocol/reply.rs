//! A reply: what is new, and where the story now is.

use serde::Serialize;
use serde_json::{Map, Value as Json, json};

use crate::debug::{Answer, FrameContents, FrameView, Session};
use crate::engine::{Change, Listing, ListingKind, Output, Refusal, Status, to_json};
use crate::script::{BindingKind, Shown, Stack};
use crate::source::Sources;

#[derive(Debug, Serialize)]
pub struct Reply {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub protocol: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<Json>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub push: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<Cause>,
    pub ok: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<&'static str>,
    pub output: Vec<Json>,
    pub status: Status,
    pub room: Option<&'static str>,
    pub options: Vec<Json>,
    pub wait: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prompt: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frames: Option<Vec<Json>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diverged: Option<String>,
}

/// What the author did to bring about a push.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Cause {
    Input,
    Event,
    Pause,
    Continue,
    Edit,
    Reload,
    Travel,
    Load,
}

impl Reply {
    /// A reply to no request.
    pub fn push(session: &Session, output: &[Output], cause: Cause) -> Self {
        Self { push: true, cause: Some(cause), ..Self::new(session, output, Ok(Answer::default())) }
    }

    /// With its line end.
    pub fn line(&self) -> String {
        // Every map in a reply has strings for keys, so this cannot fail.
        serde_json::to_string(self).unwrap_or_default() + "\n"
    }

    pub fn new(session: &Session, output: &[Output], answer: Result<Answer, Refusal>) -> Self {
        let (answer, refusal) = answer
            .map_or_else(|refusal| (Answer::default(), Some(refusal)), |answer| (answer, None));
        let mut output: Vec<_> = output.iter().map(output_json).collect();
        output.extend(
            answer.lines.iter().map(|line| output_json(&Output::Note(line.text.as_str().into()))),
        );
        let machine = session.machine();
        let (sources, status) = (&machine.world().sources, machine.status());
        let at = machine
            .at()
            .filter(|_| matches!(status, Status::Paused | Status::Fault))
            .map(|span| sources.locate(span));
        Self {
            protocol: None,
            id: None,
            push: false,
            cause: None,
            ok: refusal.is_none(),
            code: refusal.as_ref().map(|refusal| refusal.code.as_str()),
            error: refusal.map(|refusal| refusal.message),
            output,
            status,
            room: machine.room().map(|room| room.id.as_str()),
            options: machine.options().iter().map(option_json).collect(),
            wait: session.wait_serial(),
            prompt: machine.question().map(|it| json!({"type": it.kind, "min": to_json(&it.min), "max": to_json(&it.max), "text": it.text})),
            at: at.map(|at| json!({"file": at.file, "line": at.line})),
            value: answer.value.as_ref().map(to_json),
            frames: answer.frames.map(|frames| frames.iter().map(|frame| frame_json(frame, sources)).collect()),
            diverged: session.diverged().map(|recorded| match &recorded.change {
                Change::Choice(choice) => choice.label.to_string(),
                change => change.to_string(),
            }),
        }
    }
}

fn object<const N: usize>(fields: [(&str, Option<Json>); N]) -> Json {
    fields.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
}

fn output_json(output: &Output) -> Json {
    match output {
        Output::Say { text, voice, event } => object([
            ("kind", Some("say".into())),
            ("text", Some((**text).into())),
            ("speaker", voice.as_ref().and_then(|voice| voice.speaker.clone())),
            ("id", voice.as_ref().and_then(|voice| voice.id.clone())),
            ("tags", voice.as_ref().and_then(|voice| voice.tags.clone())),
            ("event", event.as_deref().map(Json::from)),
        ]),
        Output::Emit { name, args } => {
            json!({"kind": "emit", "name": name, "args": args.iter().map(to_json).collect::<Json>()})
        }
        Output::Note(text) => json!({"kind": "note", "text": text}),
    }
}

fn option_json(listing: &Listing) -> Json {
    let (kind, scope) = match listing.kind {
        ListingKind::Choice => ("choice", None),
        ListingKind::Command => ("command", None),
        ListingKind::DeclaredEvent => ("event", Some("declared")),
        ListingKind::WildEvent => ("event", Some("wild")),
        ListingKind::GlobalEvent => ("event", Some("global")),
    };
    let args = || listing.args.iter().map(|arg| arg.as_ref().map_or(Json::Null, to_json)).collect();
    object([
        ("kind", Some(kind.into())),
        ("label", Some(listing.label.as_str().into())),
        ("tags", listing.tags.as_deref().cloned()),
        ("scope", scope.map(Json::from)),
        ("params", (scope.is_some() || listing.needs_more).then(|| listing.params.clone().into())),
        ("args", scope.map(|_| args())),
    ])
}

fn frame_json(frame: &FrameView, sources: &Sources) -> Json {
    let (kind, locals): (_, Map<_, _>) = match &frame.contents {
        FrameContents::Block(locals) => {
            ("block", locals.iter().map(|(name, value)| (name.clone(), to_json(value))).collect())
        }
        FrameContents::Lua(stack, at) => {
            let bindings = stack.frames[*at].bindings.iter().filter(|binding| {
                matches!(binding.kind, BindingKind::Argument | BindingKind::Local)
            });
            // Tables can hold each other, so only so many are spelt out for one local.
            (
                "lua",
                bindings
                    .map(|binding| (binding.name.clone(), lua_json(&binding.value, stack, &mut 50)))
                    .collect(),
            )
        }
    };
    let at = sources.locate(frame.span);
    json!({"kind": kind, "name": frame.name, "file": at.file, "line": at.line, "locals": locals})
}

fn lua_json(shown: &Shown, stack: &Stack, tables_left: &mut usize) -> Json {
    let Some(table) =
        shown.table.and_then(|index| stack.tables.get(index)).filter(|_| *tables_left > 0)
    else {
        return shown.value.as_ref().map_or_else(|| shown.text.as_str().into(), to_json);
    };
    *tables_left -= 1;
    let entries = table
        .entries
        .iter()
        .map(|(key, value)| (key.as_str(), lua_json(value, stack, tables_left)));
    let is_list = (1..).zip(&table.entries).all(|(index, (key, _))| *key == format!("[{index}]"));
    if is_list { entries.map(|(_, value)| value).collect() } else { entries.collect() }
}
