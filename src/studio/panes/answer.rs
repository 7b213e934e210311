//! The debugger's last answer. Its lines lead to places and moments.

use super::problems::{diagnostic_item, placed};
use super::{Item, Listed, Target, count};
use crate::debug::AnswerLine;
use crate::host::View;
use crate::studio::keymap::Keymap;
use crate::studio::widgets::{Row, Styled};

/// What an answer is about, which decides when it closes by itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Topic {
    /// A command that was typed.
    #[default]
    Command,
    Note,
    Config,
    Listening,
    /// The errors of a reload.
    Errors,
}

#[derive(Default)]
pub struct AnswerPane {
    pub topic: Topic,
    pub title: String,
    items: Vec<Item>,
}

impl AnswerPane {
    /// `command` is empty if nobody asked.
    pub fn of_lines(command: &str, lines: Vec<AnswerLine>) -> Self {
        let items = lines.into_iter().map(line_item).collect();
        match command {
            "" => Self { items, ..Self::of_texts(Topic::Note, []) },
            _ => Self { topic: Topic::Command, title: command.into(), items },
        }
    }

    pub fn of_texts(topic: Topic, texts: impl IntoIterator<Item = Styled>) -> Self {
        let title = match topic {
            Topic::Config => "Your config",
            Topic::Listening => "Listening",
            Topic::Command | Topic::Note | Topic::Errors => "Note",
        };
        let items = texts.into_iter().map(|text| Row::wrapping(Styled::default(), text).into());
        Self { topic, title: title.into(), items: items.collect() }
    }

    pub fn of_errors(view: &View) -> Self {
        let errors = &view.diagnostics[..view.diagnostics.partition_point(|it| it.is_error())];
        let outlook = if view.story.is_some() { "; the last good world still plays" } else { "" };
        Self {
            title: format!("{}{outlook}", count(errors.len(), "error")),
            items: errors.iter().take(100).map(|error| diagnostic_item(view, error)).collect(),
            topic: Topic::Errors,
        }
    }

    pub fn is_open(&self) -> bool {
        !self.items.is_empty()
    }

    pub fn first_link(&self) -> Option<usize> {
        self.items.iter().position(|item| item.target != Target::Nothing)
    }

    /// The rows that it needs at this width, up to `most`.
    pub fn height(&self, width: u16, most: u16) -> u16 {
        let rows = self.items.iter().take(most.into()).map(|item| item.row.height(width));
        rows.sum::<usize>().min(most.into()) as u16
    }
}

impl Listed for AnswerPane {
    fn len(&self, _: &View) -> usize {
        self.items.len()
    }

    fn item(&self, _: &View, index: usize) -> Option<Item> {
        self.items.get(index).cloned()
    }

    fn placeholder(&self, _: &View, _: &Keymap) -> Styled {
        Styled::default()
    }
}

fn line_item(line: AnswerLine) -> Item {
    let text = line.text.trim_start();
    let indent = Styled::new("ui.text", &line.text[..line.text.len() - text.len()]);
    let place = line.location.as_ref().map(ToString::to_string);
    let mut item = placed(Row::wrapping(indent, Styled::new("ui.text", text)), line.location);
    if let Some((place, (before, after))) =
        place.as_ref().and_then(|it| Some((it, text.split_once(it)?)))
    {
        item.row.body =
            Styled::new("ui.text", before).with("ui.accent", place).with("ui.text", after);
        item.row.aside = Styled::default();
    }
    Item { target: line.moment.map_or(item.target, |moment| Target::Moment(None, moment)), ..item }
}
