//! What the parser remembers from one line to the next, and what it leaves on the stack.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// What the commands so far have left. It follows from the recorded commands alone, so replay
/// rebuilds it. No block can read it, so it is no part of a state that the explorer counts.
///
/// Things are kept by id, so that a save opens in an edited world.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) it: Option<Arc<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) him: Option<Arc<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) her: Option<Arc<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) them: Option<Arc<[Arc<str>]>>,
    /// The canonical text of the last command.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) last: Option<Arc<str>>,
    /// The commands of this line that have yet to be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) rest: Option<Arc<str>>,
    /// What is left of a line that stopped after its first command.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) pending: Option<Pending>,
}

/// A line that was not understood, and that the next line may mend.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pending {
    pub(super) line: Arc<str>,
    /// The bytes to replace.
    pub(super) range: Range<usize>,
    pub(super) wanted: Wanted,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Wanted {
    /// One of the things with these ids.
    OneOf(Vec<Arc<str>>),
    /// The words that the command lacks.
    More,
    /// Another word, given with `oops`.
    Correction,
}

impl Memory {
    /// Gives up what is left of the line.
    pub fn drop_rest(&mut self) {
        (self.rest, self.pending) = (None, None);
    }
}

/// What a command leaves to be done once the calls above it have returned.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    /// Gives up the rest of the line if the command returned `false`.
    Check,
    /// Runs the command for the next thing of a list.
    Each { parts: Arc<[Part]>, next: usize },
}

/// A list's command for one of its things. It is read again when its turn comes, since the earlier
/// ones may have changed what is in reach.
#[derive(Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Part {
    pub(super) text: String,
    /// The ids of what the command names or belongs to.
    pub(super) things: Vec<Arc<str>>,
    /// The thing's name, where the reply may not give it.
    pub(super) heading: Option<Arc<str>>,
}
