//! What the story waits for, and what it hides.

use super::{Item, Listed, NOT_LOADED, Source, Subject, Target, hint};
use crate::debug::StoryView;
use crate::engine::{Listing, ListingKind, Question, Status};
use crate::host::View;
use crate::studio::keymap::Keymap;
use crate::studio::widgets::{Row, Styled};
use crate::world::PromptKind;

pub struct OptionsPane;

impl Listed for OptionsPane {
    fn len(&self, view: &View) -> usize {
        let story = view.story.as_ref().filter(|story| story.status == Status::Waiting);
        story.map_or(0, |story| story.options.len() + usize::from(story.question.is_some()))
    }

    fn item(&self, view: &View, index: usize) -> Option<Item> {
        let story = view.story.as_ref()?;
        match (&story.question, index) {
            (Some(question), 0) => Some(question_item(question)),
            (question, _) => story.options.get(index - usize::from(question.is_some())).map(item),
        }
    }

    fn placeholder(&self, view: &View, keymap: &Keymap) -> Styled {
        let Some(story) = &view.story else { return hint(keymap, NOT_LOADED) };
        let again = "{undo} takes back an input\n{restart} starts again";
        let (mut text, advice) = match story.status {
            Status::Waiting => (Styled::new("ui.dim", "Nothing is on offer."), again),
            Status::Paused => (
                Styled::new("ui.text", "Paused before the marked line."),
                "{step} steps in, {next} over, {finish} out\n{back} steps back\n{continue} continues",
            ),
            Status::Fault => (
                Styled::new("diagnostic.error", story.fault.as_deref().unwrap_or("A fault.")),
                "Fix it and save, and the story plays on.\n{back} steps back, {undo} takes back the input",
            ),
            Status::Won => (Styled::new("ui.success", "The story is won."), again),
            Status::Lost => (Styled::new("ui.text", "The story is lost."), again),
            Status::Ended => (Styled::new("ui.text", "The story has ended."), again),
        };
        text.append(&hint(keymap, &format!("\n\n{advice}")));
        text
    }
}

/// The row of the command or event that has this target. A choice's number is no identity.
pub fn position(story: &StoryView, wanted: &Target) -> Option<usize> {
    let index = story.options.iter().position(|listing| target(listing) == *wanted)?;
    Some(index + usize::from(story.question.is_some()))
}

fn target(listing: &Listing) -> Target {
    match listing {
        Listing { hidden: Some(_), label, .. } => Target::Line(format!(":why {label}")),
        Listing { needs_more: true, line, .. } => Target::Prefill(format!("{} ", line.trim_end())),
        Listing { line, .. } => Target::Line(line.clone()),
    }
}

fn item(listing: &Listing) -> Item {
    let kind = match listing.kind {
        ListingKind::Choice | ListingKind::Command | ListingKind::Automatic => None,
        ListingKind::DeclaredEvent => Some("declared"),
        ListingKind::WildEvent => Some("wild"),
        ListingKind::GlobalEvent => Some("global"),
    };
    let row = match (&listing.hidden, kind, listing.number) {
        (Some(reason), ..) => {
            let label = format!("{}{}", if kind.is_some() { "!" } else { "" }, listing.label);
            Row::wrapping(Styled::new("ui.dim", "✗ "), Styled::new("ui.dim", label))
                .beside(Styled::new("story.note", reason))
        }
        (None, Some(kind), _) => {
            let name = Styled::new("ui.text", &listing.label).with("ui.dim", signature(listing));
            Row::wrapping(Styled::new("story.event", "! "), name)
                .beside(Styled::new("ui.dim", kind))
        }
        (None, None, number) => {
            let lead = number.map_or("› ".into(), |number| format!("{number} "));
            Row::wrapping(Styled::new("story.input", lead), Styled::new("ui.text", &listing.label))
        }
    };
    let (subject, source) =
        (Subject::Option(listing.label.clone()), listing.span.map(Source::Span));
    Item { row, target: target(listing), subject, source }
}

/// An event's arguments: the value that each must have, or else its parameter.
pub fn signature(listing: &Listing) -> String {
    let argument = |index: usize| match (listing.args.get(index), listing.params.get(index)) {
        (Some(Some(value)), _) => format!(" {}", value.literal()),
        (_, Some(param)) => format!(" <{param}>"),
        _ => " _".into(),
    };
    (0..listing.params.len().max(listing.args.len())).map(argument).collect()
}

fn question_item(question: &Question) -> Item {
    let Question { min, max, .. } = question;
    let bounds = match question.kind {
        PromptKind::Integer => format!("a whole number, {min} to {max}"),
        PromptKind::Float => format!("a number, {min} to {max}"),
        PromptKind::String | PromptKind::Command => format!("{min} to {max} characters"),
    };
    let row =
        Row::wrapping(Styled::new("story.input", "? "), Styled::new("ui.text", &question.text));
    Item {
        target: Target::Prefill(String::new()),
        ..row.beside(Styled::new("ui.dim", bounds)).into()
    }
}
