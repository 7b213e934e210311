//! What the story waits for, and what it hides.

use super::{Item, Listed, NOT_LOADED, Source, Subject, Target, count, hint};
use crate::debug::StoryView;
use crate::engine::{Listing, ListingKind, Question, Status};
use crate::host::View;
use crate::studio::keymap::Keymap;
use crate::studio::widgets::{Row, Styled};
use crate::world::PromptKind;

#[derive(Default)]
pub struct OptionsPane {
    rows: Vec<OptionRow>,
    shows_elsewhere: bool,
}

#[derive(Clone, Copy)]
enum OptionRow {
    Question,
    /// A position in the story's options.
    Listing(usize),
    /// Stands for this many commands that work only in other rooms.
    Elsewhere(usize),
}

impl OptionsPane {
    pub fn update(&mut self, view: &View) {
        self.rows.clear();
        let Some(story) = view.story.as_ref().filter(|it| it.status == Status::Waiting) else {
            return;
        };
        let (elsewhere, here): (Vec<_>, Vec<_>) =
            (0..story.options.len()).partition(|&at| story.options[at].is_elsewhere);
        self.rows.extend(story.question.as_ref().map(|_| OptionRow::Question));
        self.rows.extend(here.into_iter().map(OptionRow::Listing));
        self.rows.extend((!elsewhere.is_empty()).then_some(OptionRow::Elsewhere(elsewhere.len())));
        self.rows
            .extend(elsewhere.into_iter().filter(|_| self.shows_elsewhere).map(OptionRow::Listing));
    }

    pub fn toggle(&mut self, view: &View) {
        self.shows_elsewhere ^= true;
        self.update(view);
    }

    /// The row of the command or event that has this target. A choice's number is no identity.
    pub fn position(&self, story: &StoryView, wanted: &Target) -> Option<usize> {
        self.rows.iter().position(|row| match *row {
            OptionRow::Listing(at) => target(&story.options[at]) == *wanted,
            OptionRow::Elsewhere(_) => *wanted == Target::Fold,
            OptionRow::Question => false,
        })
    }

    fn fold_item(&self, commands: usize) -> Item {
        let marker = Styled::new("ui.dim", if self.shows_elsewhere { "▾ " } else { "▸ " });
        let body = Styled::new("ui.dim", format!("{} of other rooms", count(commands, "command")));
        Item { target: Target::Fold, ..Row::new(marker, body).into() }
    }
}

impl Listed for OptionsPane {
    fn len(&self, _: &View) -> usize {
        self.rows.len()
    }

    fn item(&self, view: &View, index: usize) -> Option<Item> {
        let story = view.story.as_ref()?;
        match *self.rows.get(index)? {
            OptionRow::Question => story.question.as_ref().map(question_item),
            OptionRow::Elsewhere(commands) => Some(self.fold_item(commands)),
            OptionRow::Listing(at) => {
                let listing = story.options.get(at)?;
                let mut item = option_item(listing);
                if let Some(flow) = listing.flow.as_ref().filter(|_| listing.hidden.is_none()) {
                    item.row.aside = Styled::new("ui.dim", flow);
                }
                Some(item)
            }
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

fn target(listing: &Listing) -> Target {
    match listing {
        Listing { hidden: Some(_), label, .. } => Target::Line(format!(":why {label}")),
        Listing { needs_more: true, line, .. } => Target::Prefill(format!("{} ", line.trim_end())),
        Listing { line, .. } => Target::Line(line.clone()),
    }
}

pub fn option_item(listing: &Listing) -> Item {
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
