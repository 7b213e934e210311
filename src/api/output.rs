//! What a story tells a game.

use serde_json::Value as Json;

use super::{Problem, Value};
use crate::engine::{self, Listing, ListingKind, Question};
use crate::world;

/// One thing that a story has put out.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Output {
    /// Text for the player.
    Say(Line),
    /// Something for the game to do.
    #[non_exhaustive]
    Emit {
        /// As the `emit` block spells it.
        name: String,
        /// Its arguments.
        args: Vec<Value>,
        /// The flow that emitted it.
        flow: Option<String>,
    },
    /// For the author's log: Lua's `print`, a fault, or how a save was fitted to an edited world.
    Note(String),
}

/// What a `say` block said.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Line {
    /// With its expressions filled in.
    pub text: String,
    /// The block's `speaker`, unchanged, or nil.
    pub speaker: Value,
    /// The block's `id`, unchanged, or nil.
    pub id: Value,
    /// The block's `tags`, unchanged, or nil.
    pub tags: Value,
    /// The global event whose handler said it.
    pub event: Option<String>,
    /// The flow that said it.
    pub flow: Option<String>,
}

/// Where a story has come to rest.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// It takes input.
    Waiting,
    /// It has run into a mistake or a limit, and takes no more input. A save can still be restored.
    Fault(Problem),
    /// It is over, by `wingame`.
    Won,
    /// It is over, by `losegame`.
    Lost,
    /// It is over in any other way.
    Ended,
}

/// One option of a story that waits.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Offer {
    /// Who it is for.
    pub kind: OfferKind,
    /// A choice's text, a command, or an event's name.
    pub label: String,
    /// A choice's `id`, if the author gave it one.
    pub id: Option<String>,
    /// A choice's `tags`, unchanged, or nil.
    pub tags: Value,
    /// An event's parameters or a command's open slots, each as `name` or `name:type`.
    pub params: Vec<String>,
    /// The values that an event's arguments must match. `None` matches anything.
    pub args: Vec<Option<Value>>,
    /// The flow that offers it.
    pub flow: Option<String>,
}

/// The kinds of [`Offer`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OfferKind {
    /// Text to show to the player.
    Choice,
    /// Something that the player can type.
    Command,
    /// An event that the game can send.
    Event,
}

/// A question, which is answered with [`Input::text`](super::Input::text).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prompt {
    /// What the answer must be.
    pub kind: PromptKind,
    /// The question.
    pub text: String,
    /// The least value of a number, or the fewest characters of text.
    pub min: Value,
    /// The greatest value of a number, or the most characters of text.
    pub max: Value,
}

/// The kinds of [`Prompt`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PromptKind {
    /// Any text.
    String,
    /// A whole number.
    Integer,
    /// Any number.
    Float,
    /// Text, which the story gets as a list of words.
    Command,
}

fn or_nil(json: Option<&Json>) -> Value {
    json.map(Value::of_json).unwrap_or_default()
}

impl Output {
    pub(super) fn new(output: engine::Output) -> Self {
        match output {
            engine::Output::Say { text, voice, event, flow, .. } => Self::Say(Line {
                text: text.to_string(),
                speaker: or_nil(voice.as_ref().and_then(|voice| voice.speaker.as_ref())),
                id: or_nil(voice.as_ref().and_then(|voice| voice.id.as_ref())),
                tags: or_nil(voice.as_ref().and_then(|voice| voice.tags.as_ref())),
                event: event.as_deref().map(String::from),
                flow: flow.as_deref().map(String::from),
            }),
            engine::Output::Emit { name, args, flow } => Self::Emit {
                name: name.to_string(),
                args: args.iter().map(Value::of_story).collect(),
                flow: flow.as_deref().map(String::from),
            },
            engine::Output::Note(text) => Self::Note(text.to_string()),
        }
    }
}

impl Offer {
    pub(super) fn new(Listing { kind, label, params, args, id, tags, flow, .. }: Listing) -> Self {
        let kind = match kind {
            ListingKind::Choice | ListingKind::Automatic => OfferKind::Choice,
            ListingKind::Command => OfferKind::Command,
            ListingKind::DeclaredEvent | ListingKind::WildEvent | ListingKind::GlobalEvent => {
                OfferKind::Event
            }
        };
        let args = args.iter().map(|arg| arg.as_ref().map(Value::of_story)).collect();
        let [id, flow] = [id, flow].map(|name| name.as_deref().map(String::from));
        Self { kind, label, id, tags: or_nil(tags.as_deref()), params, args, flow }
    }
}

impl Prompt {
    pub(super) fn new(Question { kind, min, max, text }: &Question) -> Self {
        let kind = match kind {
            world::PromptKind::String => PromptKind::String,
            world::PromptKind::Integer => PromptKind::Integer,
            world::PromptKind::Float => PromptKind::Float,
            world::PromptKind::Command => PromptKind::Command,
        };
        Self { kind, text: text.to_string(), min: Value::of_story(min), max: Value::of_story(max) }
    }
}
