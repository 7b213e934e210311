//! The debugger's last answer. Its lines lead to places and moments.

use super::problems::{diagnostic_item, placed};
use super::{Item, Listed, Target, count};
use crate::debug::AnswerLine;
use crate::host::View;
use crate::studio::keymap::Keymap;
use crate::studio::widgets::{Row, Styled};

#[derive(Default)]
pub struct AnswerPane {
    pub title: String,
    items: Vec<Item>,
    /// It lists the errors of a reload, and so goes when they do.
    pub is_errors: bool,
}

impl AnswerPane {
    pub fn of_lines(title: &str, lines: Vec<AnswerLine>) -> Self {
        Self {
            title: title.into(),
            items: lines.into_iter().map(line_item).collect(),
            is_errors: false,
        }
    }

    pub fn of_texts(title: &str, texts: impl IntoIterator<Item = Styled>) -> Self {
        let items = texts.into_iter().map(|text| Row::wrapping(Styled::default(), text).into());
        Self { title: title.into(), items: items.collect(), is_errors: false }
    }

    pub fn of_errors(view: &View) -> Self {
        let errors = &view.diagnostics[..view.diagnostics.partition_point(|it| it.is_error())];
        let outlook = if view.story.is_some() { "; the last good world still plays" } else { "" };
        Self {
            title: format!("{}{outlook}", count(errors.len(), "error")),
            items: errors.iter().take(100).map(|error| diagnostic_item(view, error)).collect(),
            is_errors: true,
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
