//! What a running story tells whoever drives it.

use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use crate::source::Span;
use crate::world::{Address, Ending, PromptKind, Value, Voice};

#[derive(Clone, Debug, PartialEq)]
pub enum Output {
    Say {
        text: Arc<str>,
        voice: Option<Arc<Voice>>,
        /// The global event whose handler said it.
        event: Option<Arc<str>>,
        /// The action of the flow that said it.
        flow: Option<Arc<str>>,
        /// The operation that holds the whole text, just as it was said.
        origin: Option<Address>,
    },
    Emit {
        name: Arc<str>,
        args: Vec<Value>,
        flow: Option<Arc<str>>,
    },
    /// For the author, not the player: Lua's `print`, a fault, the debugger's answers.
    Note(Arc<str>),
}

/// The text, or an emit's name and arguments.
impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Say { text, .. } | Self::Note(text) => f.write_str(text),
            Self::Emit { name, args, .. } => {
                f.write_str(name)?;
                args.iter().try_for_each(|arg| write!(f, " {}", arg.literal()))
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Waiting,
    /// Stopped before a block or a Lua line, with more to run.
    Paused,
    Fault,
    Won,
    Lost,
    Ended,
}

impl Status {
    pub fn name(self) -> &'static str {
        ["waiting", "paused", "fault", "won", "lost", "ended"][self as usize]
    }
}

impl From<Ending> for Status {
    fn from(ending: Ending) -> Self {
        match ending {
            Ending::Won => Self::Won,
            Ending::Lost => Self::Lost,
            Ending::Ended => Self::Ended,
        }
    }
}

/// Something that the story cannot do, and where it stopped.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub message: String,
    pub span: Span,
}

/// A prompt with its bounds and text worked out.
#[derive(Clone, Debug, PartialEq)]
pub struct Question {
    pub kind: PromptKind,
    pub min: Value,
    pub max: Value,
    pub text: Arc<str>,
}

/// One option of a wait, worked out for display.
#[derive(Clone, Debug, PartialEq)]
pub struct Listing {
    pub kind: ListingKind,
    /// A choice's text, a command, or an event's name.
    pub label: String,
    /// A choice's number, from 1.
    pub number: Option<usize>,
    /// An event's parameters or a command's open slots, each as `name` or `name:type`.
    pub params: Vec<String>,
    /// The values that an event's arguments must match. `None` matches anything.
    pub args: Vec<Option<Value>>,
    /// The `id` that the author gave it.
    pub id: Option<Arc<str>>,
    /// The action of the flow that offers it.
    pub flow: Option<Arc<str>>,
    pub tags: Option<Arc<serde_json::Value>>,
    /// The input line that takes it, or the start of one when it `needs_more`.
    pub line: String,
    /// It has arguments or slots that must be typed.
    pub needs_more: bool,
    /// It is hidden only because it belongs to other places.
    pub is_elsewhere: bool,
    /// Why it is not on offer, in a few words, if it isn't.
    pub hidden: Option<String>,
    pub span: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ListingKind {
    Choice,
    Command,
    DeclaredEvent,
    WildEvent,
    GlobalEvent,
    /// A `when`, an `after` or an option of a `pick`. It is listed only with the reason why it is not taken.
    Automatic,
}

/// What one input may use before it counts as a runaway.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Blocks and Lua lines. Work on large values counts as several.
    pub steps: u64,
    /// Calls that are running at once.
    pub depth: usize,
    /// Bytes said, emitted and printed.
    pub output: usize,
    /// Bytes, for the story's values and for each Lua call.
    pub memory: usize,
}

impl Limits {
    /// Each line costs this much more output than its text, or empty ones could be said without end.
    pub const PER_LINE: usize = 64;
}

impl Default for Limits {
    fn default() -> Self {
        Self { steps: 10_000_000, depth: 1_000, output: 4 << 20, memory: 64 << 20 }
    }
}

/// With the world and the inputs, these decide all that a story does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    pub seed: u64,
    pub limits: Limits,
}
