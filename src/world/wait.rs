//! The blocks that wait: lists of options, and prompts.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use ustr::Ustr;

use super::{Condition, EventId, Expr, LocalId, Pc, World};
use crate::source::Span;

#[derive(Clone, Debug, Hash)]
pub struct Wait {
    /// What a save knows it by within its routine: its `id`, or else `#` and its order there.
    pub name: Arc<str>,
    pub options: Vec<WaitOption>,
}

#[derive(Clone, Debug, Hash)]
pub struct WaitOption {
    pub kind: OptionKind,
    pub key: Arc<OptionKey>,
    pub condition: Option<Condition>,
    /// `for`: the option is offered once for each item of the list.
    pub each: Option<(LocalId, Expr)>,
    /// The mark that it leaves, if it can be taken only once.
    pub once: Option<Ustr>,
    /// Where its sequence starts.
    pub body: Pc,
    pub span: Span,
}

#[derive(Clone, Debug, Hash)]
pub enum OptionKind {
    Text {
        label: Expr,
        tags: Option<Arc<serde_json::Value>>,
    },
    /// `params` are the locals that the declared parameters fill.
    Event {
        event: EventId,
        pattern: Vec<ArgPattern>,
        params: Vec<LocalId>,
    },
    Wild {
        name: Arc<str>,
        args: LocalId,
    },
    Fallback,
}

#[derive(Clone, Debug, Hash)]
pub enum ArgPattern {
    Equal(Expr),
    Bind(LocalId),
    Any,
}

impl WaitOption {
    /// False for the fallback that the loader adds to a dialogue, which the file does not spell.
    pub fn is_written(&self, world: &World) -> bool {
        !matches!(self.kind, OptionKind::Fallback)
            || world.sources.text(self.span).contains("fallback")
    }
}

/// What a record knows an option by, so that it can be found again in an edited world.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct OptionKey {
    /// The key of its routine.
    pub action: Arc<str>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<Arc<str>>,
    /// As written.
    pub label: Arc<str>,
    /// A digest of its sequence, by which it is followed when only the label is reworded.
    pub body: u64,
    /// The labels of the wait's other options with the same sequence, which are not rewordings of it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub twins: Vec<Arc<str>>,
}

#[derive(Clone, Debug, Hash)]
pub struct Prompt {
    /// What a save knows it by, as for [`Wait::name`].
    pub name: Arc<str>,
    pub kind: PromptKind,
    pub into: Expr,
    pub min: Expr,
    pub max: Expr,
    pub text: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Hash)]
#[serde(rename_all = "lowercase")]
pub enum PromptKind {
    String,
    Integer,
    Float,
    Command,
}
