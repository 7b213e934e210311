//! Changes, recorded by what they mean so that they can be replayed on an edited world.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{event_line, text_line};
use crate::world::{OptionKey, Ticks, Value};

/// A game's values for story variables.
pub type Assignments = Vec<(Arc<str>, Value)>;

/// It displays as an input line. Entities in it may be those of an older world.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recorded {
    pub change: Change,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub set: Assignments,
    /// The player's own words, where they are not the change's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub typed: Option<Arc<str>>,
    /// Where the change before this one was paused, if it had not come to rest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub paused: Option<Pause>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pause {
    pub step: u64,
    /// A digest of the code that had run up to that step.
    pub trail: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Choice(Choice),
    /// With its things named by their ids.
    Command(Arc<str>),
    Answer(Arc<str>),
    Elapse(Ticks),
    Event {
        name: Arc<str>,
        args: Vec<Value>,
    },
    /// A block typed into the debugger, and the frame that was selected.
    Do {
        block: Arc<str>,
        frame: usize,
    },
    Roll(Value),
    /// The story goes on from this save. A timeline makes it, not the machine.
    Resume(Arc<str>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Choice {
    pub key: Arc<OptionKey>,
    /// The value of its `for`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub item: Option<Value>,
    /// As it was shown.
    pub label: Arc<str>,
    /// Its number, where typing the label would not pick it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub number: Option<usize>,
    /// The flow that offered it, with its arguments.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub flow: Option<Arc<str>>,
}

impl From<Change> for Recorded {
    fn from(change: Change) -> Self {
        Self { change, set: Vec::new(), typed: None, paused: None }
    }
}

impl Recorded {
    /// Makes one change of this passing of time and the next, if both are that, and tells whether it
    /// did. The story is the same only if [`super::Machine::was_idle`] held after each.
    pub fn absorb(&mut self, next: &Self) -> bool {
        let (Change::Elapse(time), Change::Elapse(more)) = (&mut self.change, &next.change) else {
            return false;
        };
        if time.0 + more.0 > Ticks::MAX.0 {
            return false;
        }
        time.0 += more.0;
        self.set.retain(|(name, _)| next.set.iter().all(|(other, _)| other != name));
        self.set.extend(next.set.iter().cloned());
        true
    }
}

impl Change {
    /// Whether a player or a game made it, and not the debugger.
    pub fn is_input(&self) -> bool {
        !matches!(self, Self::Do { .. } | Self::Roll(_) | Self::Resume(_))
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Choice(Choice { number: Some(number), .. }) => write!(f, "{number}"),
            Self::Choice(Choice { label: text, .. }) | Self::Command(text) | Self::Answer(text) => {
                f.write_str(&text_line(text))
            }
            Self::Event { name, args } => f.write_str(&event_line(name, args)),
            Self::Do { block, .. } => write!(f, ":do {block}"),
            Self::Resume(_) => f.write_str(":reload keep"),
            Self::Elapse(time) => write!(f, ":elapse {time}"),
            Self::Roll(value) => write!(f, ":roll {value}"),
        }
    }
}

impl fmt::Display for Recorded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.change.fmt(f)
    }
}
