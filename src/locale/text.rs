//! A text that a player can see, as translators and actors get it.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::source::{Location, Sources, Span};

/// All of a world's texts in the order of its files, and then the built-in ones.
#[derive(Clone, Debug, Default)]
pub struct Texts {
    pub all: Vec<Text>,
    /// Those that the world declares.
    pub speakers: Vec<Arc<str>>,
}

impl Texts {
    /// One for each entry of a catalogue. Options that share an id and a label share an entry.
    pub fn entries(&self) -> Vec<&Text> {
        let mut seen = FxHashSet::default();
        self.all.iter().filter(|text| seen.insert((&text.id, &text.source))).collect()
    }
}

#[derive(Clone, Debug)]
pub struct Text {
    /// With the source, it picks out an entry of a catalogue.
    pub id: String,
    pub kind: TextKind,
    pub syntax: Syntax,
    /// As written, with its `{…}`.
    pub source: String,
    /// The action, knot, entity or file that it belongs to.
    pub scope: Arc<str>,
    pub span: Span,
    pub speaker: Option<String>,
    /// The speaker is a guess, from a line that starts like `Ann:`.
    pub is_speaker_guessed: bool,
    pub tags: Vec<String>,
    /// Where and what to write, so that the id no longer depends on the wording.
    pub pin: Option<(Pin, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextKind {
    Line,
    Option,
    Prompt,
    Description,
    /// The text of a failed `if`, or a reworded message.
    Reply,
    Name,
    /// One of the engine's own.
    Message,
    /// A string that is stored or passed on before it is shown.
    String,
}

impl TextKind {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Line => "line",
            Self::Option => "option",
            Self::Prompt => "prompt",
            Self::Description => "description",
            Self::Reply => "reply",
            Self::Name => "name",
            Self::Message => "built-in message",
            Self::String => "string",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// Braces are text like any other.
    Plain,
    /// `{EXPR}` is filled in.
    Template,
    Ink,
}

/// A place that takes an id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pin {
    /// A JSON object, or a block that is a JSON string, with its quotes.
    Json(Span),
    /// Where a tag can be added to a line of ink.
    Ink(Span),
}

impl Text {
    pub fn new(kind: TextKind, syntax: Syntax, scope: &str, source: &str, span: Span) -> Self {
        let (id, speaker, tags, pin) = Default::default();
        let (scope, source) = (scope.into(), source.into());
        Self {
            id,
            kind,
            syntax,
            source,
            scope,
            span,
            speaker,
            is_speaker_guessed: false,
            tags,
            pin,
        }
    }

    /// A text that is built in has none.
    pub fn location(&self, sources: &Sources) -> Option<Location> {
        sources
            .shared(self.span.file)
            .filter(|_| self.kind != TextKind::Message && !sources.is_builtin(self.span.file))
            .map(|it| it.locate(self.span.start))
    }

    /// Its kind and where it belongs, in words.
    pub fn context(&self) -> String {
        match &*self.scope {
            "" => self.kind.noun().into(),
            scope => format!("{} in {scope}", self.kind.noun()),
        }
    }

    /// The start of the text before it in the source, if both are parts of one scene.
    pub fn cue(&self, before: Option<&Self>) -> Option<String> {
        const LONGEST: usize = 80;
        let is_said = |text: &Self| matches!(text.kind, TextKind::Line | TextKind::Option);
        let cue =
            &before.filter(|it| it.scope == self.scope && is_said(it) && is_said(self))?.source;
        let end = cue.char_indices().nth(LONGEST);
        Some(end.map_or(cue.clone(), |(end, _)| format!("{}…", &cue[..end])))
    }

    /// The runs of letters between spaces, without the code that some hold.
    pub fn words(&self) -> usize {
        let is_code = |word: &str| {
            self.syntax != Syntax::Plain && word.starts_with('{') && word.contains('}')
        };
        let words = self.source.split_whitespace();
        words.filter(|word| word.contains(char::is_alphabetic) && !is_code(word)).count()
    }
}
