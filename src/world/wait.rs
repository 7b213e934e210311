//! The blocks that wait: lists of options, and prompts.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Condition, EventId, Expr, InkWait, LocalId, Pc};
use crate::source::{Atom, Sources, Span};

#[derive(Clone, Debug, Hash)]
pub struct Wait {
    /// What a save knows it by within its routine: its `id`, or else `#` and its order there.
    pub name: Arc<str>,
    pub options: Vec<WaitOption>,
    /// The timers of those options, kept apart so that taking one need not look at the others.
    pub timers: Box<[LocalId]>,
    pub ink: Option<InkWait>,
}

impl Wait {
    pub fn new(name: Arc<str>, options: Vec<WaitOption>, ink: Option<InkWait>) -> Self {
        let timers = options.iter().filter_map(|option| Some(option.timer()?.0)).collect();
        Self { name, options, timers, ink }
    }
}

#[derive(Clone, Debug, Hash)]
pub struct WaitOption {
    pub kind: OptionKind,
    pub key: Arc<OptionKey>,
    pub condition: Option<Condition>,
    /// `for`: the option is offered once for each item of the list.
    pub each: Option<(LocalId, Expr)>,
    /// The mark that it leaves, if it can be taken only once.
    pub once: Option<Atom>,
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
    /// No input takes it.
    Automatic(Trigger),
}

#[derive(Clone, Debug, Hash)]
pub enum Trigger {
    /// As soon as its condition holds.
    When,
    /// As soon as its condition holds and its timer has run out. The timer is a local.
    After { duration: Expr, timer: Expr },
    /// When a `pick` chooses it.
    Pick,
}

#[derive(Clone, Debug, Hash)]
pub struct Pick {
    /// The name of its record of which options ran last.
    pub name: Atom,
    /// Its options, which it never waits at.
    pub wait: Wait,
    /// Where it goes on if no option may run.
    pub exit: Pc,
    /// One for each option.
    pub terms: Vec<PickOption>,
    /// Two options can have one priority and be as specific. Otherwise it keeps no record.
    pub may_tie: bool,
}

#[derive(Clone, Debug, Hash)]
pub struct PickOption {
    /// The name of its cooldown, and its name in the record.
    pub name: Atom,
    pub priority: Expr,
    pub cooldown: Option<Expr>,
}

impl Pick {
    pub fn new(name: Atom, wait: Wait, terms: Vec<PickOption>, exit: Pc) -> Self {
        let mut ranks = rustc_hash::FxHashSet::default();
        let may_tie = wait.options.iter().zip(&terms).any(|(option, terms)| {
            let Expr::Const(priority) = &terms.priority else { return true };
            let tests = option.condition.as_ref().map_or(0, |condition| condition.clauses.len());
            !ranks.insert((priority.as_float().map(|it| (it + 0.0).to_bits()), tests))
        });
        Self { name, wait, exit, terms, may_tie }
    }

    pub fn options(&self) -> impl Iterator<Item = (&WaitOption, &PickOption)> {
        self.wait.options.iter().zip(&self.terms)
    }
}

#[derive(Clone, Debug, Hash)]
pub enum ArgPattern {
    Equal(Expr),
    Bind(LocalId),
    Any,
}

impl WaitOption {
    /// The local that holds the time left at an `after`, and how long it runs.
    pub fn timer(&self) -> Option<(LocalId, &Expr)> {
        match &self.kind {
            OptionKind::Automatic(Trigger::After { duration, timer: Expr::Local(timer) }) => {
                Some((*timer, duration))
            }
            _ => None,
        }
    }

    /// False for the fallback that the loader adds to a dialogue, which the file does not spell.
    pub fn is_written(&self, sources: &Sources) -> bool {
        !matches!(self.kind, OptionKind::Fallback) || sources.text(self.span).contains("fallback")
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
