//! The two ways in which things go wrong: the story faults, or an input is turned away.

use crate::source::Span;

/// What becomes a fault once it reaches the running block. Boxed, so that results stay small.
pub(super) type RunResult<T> = Result<T, Box<RunError>>;

#[derive(Debug)]
pub(super) struct RunError {
    pub message: String,
    /// Set when the cause is somewhere more exact than the running block.
    pub span: Option<Span>,
    pub is_runaway: bool,
}

#[cold]
pub(super) fn raise<T>(message: impl Into<String>) -> RunResult<T> {
    Err(Box::new(RunError { message: message.into(), span: None, is_runaway: false }))
}

#[cold]
pub(super) fn runaway<T>(message: String) -> RunResult<T> {
    Err(Box::new(RunError { message, span: None, is_runaway: true }))
}

pub(super) trait Locate {
    /// Places error that has no place yet.
    fn at(self, span: Span) -> Self;
}

impl<T> Locate for RunResult<T> {
    fn at(mut self, span: Span) -> Self {
        if let Err(error) = &mut self {
            error.span.get_or_insert(span);
        }
        self
    }
}

/// Why an input or a request was turned away. Nothing has changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct Refusal {
    /// The kind of refusal, for programs.
    pub code: RefusalCode,
    /// A sentence for people.
    pub message: String,
    /// The whole reason, for the author, where `message` keeps something from the player.
    pub(crate) detail: Option<String>,
}

impl Refusal {
    pub(crate) fn reason(&self) -> &str {
        self.detail.as_ref().unwrap_or(&self.message)
    }
}

/// The stable kinds of [`Refusal`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RefusalCode {
    /// The story is paused, at a fault or over.
    NotWaiting,
    /// The text is no command or option here.
    NotUnderstood,
    /// The text fits more than one thing.
    Ambiguous,
    /// No such option is on offer.
    NotOffered,
    /// Nothing awaits the event.
    NotAwaited,
    /// An event's argument, or a value to set, is wrong.
    BadArgument,
    /// The answer does not fit the prompt.
    BadAnswer,
    /// The choice was for an earlier wait.
    Stale,
    /// The request or line is malformed.
    BadRequest,
    /// An expression or block does not compile, or cannot be worked out.
    BadCode,
    /// A debugger command is unknown, or does not apply now.
    BadCommand,
    /// A save or another file cannot be read or written.
    BadFile,
    /// The world has errors.
    BadWorld,
    /// The request is past a limit on size.
    TooLarge,
}

impl RefusalCode {
    /// As the JSON protocol spells it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::NotWaiting => "not_waiting",
            Self::NotUnderstood => "not_understood",
            Self::Ambiguous => "ambiguous",
            Self::NotOffered => "not_offered",
            Self::NotAwaited => "not_awaited",
            Self::BadArgument => "bad_argument",
            Self::BadAnswer => "bad_answer",
            Self::Stale => "stale",
            Self::BadRequest => "bad_request",
            Self::BadCode => "bad_code",
            Self::BadCommand => "bad_command",
            Self::BadFile => "bad_file",
            Self::BadWorld => "bad_world",
            Self::TooLarge => "too_large",
        }
    }

    pub(crate) fn because(self, message: impl Into<String>) -> Refusal {
        Refusal { code: self, message: message.into(), detail: None }
    }

    pub(crate) fn refuse<T>(self, message: impl Into<String>) -> Result<T, Refusal> {
        Err(self.because(message))
    }
}

/// An input is either refused or taken, and one that is taken may fault at once.
pub(super) enum Rejection {
    Refused(Refusal),
    Faulted(Box<RunError>),
}

impl From<Refusal> for Rejection {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl From<Box<RunError>> for Rejection {
    fn from(error: Box<RunError>) -> Self {
        Self::Faulted(error)
    }
}

/// Joins names for a message, leaving out all but the first few.
pub(super) fn some_of(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    const MOST: usize = 12;
    let mut names = names.into_iter();
    let shown: Vec<_> = names.by_ref().take(MOST).map(|name| quoted(name.as_ref())).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// Someone's text in backticks, cut short if it is long.
pub(super) fn quoted(text: &str) -> String {
    const LONGEST: usize = 80;
    let kept = text.floor_char_boundary(LONGEST);
    format!("`{}{}`", &text[..kept], if kept < text.len() { "…" } else { "" })
}
