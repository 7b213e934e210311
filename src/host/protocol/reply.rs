//! What the debugger adds to a reply.

use serde::Serialize;
use serde_json::{Map, Value as Json, json};

use crate::debug::{FrameContents, FrameView, Session};
use crate::engine::{Change, to_json};
use crate::player::Reply;
use crate::script::{BindingKind, Shown, Stack};
use crate::source::Sources;

#[derive(Debug, Serialize)]
pub struct DebugReply {
    #[serde(flatten)]
    pub(super) common: Reply,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    push: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<Cause>,
    #[serde(skip_serializing_if = "Option::is_none")]
    frames: Option<Vec<Json>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    diverged: Option<String>,
    /// A refusal's whole reason, where `error` keeps something from the player.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) detail: Option<String>,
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

impl DebugReply {
    pub(super) fn new(common: Reply, session: &Session, frames: Option<Vec<FrameView>>) -> Self {
        let sources = &session.machine().world().sources;
        let frames = frames.map(|frames| frames.iter().map(|it| frame_json(it, sources)).collect());
        let diverged = session.diverged().map(|recorded| match &recorded.change {
            Change::Choice(choice) => choice.label.to_string(),
            change => change.to_string(),
        });
        Self { common, push: false, cause: None, frames, diverged, detail: None }
    }

    pub(super) fn pushed(self, cause: Cause) -> Self {
        Self { push: true, cause: Some(cause), ..self }
    }

    /// With its line end.
    pub fn line(&self) -> String {
        // Every map in a reply has strings for keys, so this cannot fail.
        serde_json::to_string(self).unwrap_or_default() + "\n"
    }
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
