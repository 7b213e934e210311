//! Text options: finding the one that was typed, and the one that a record means.

use std::sync::Arc;

use crate::engine::error::{Rejection, quoted, some_of};
use crate::engine::executor::Executor;
use crate::engine::menu::Menu;
use crate::engine::state::{Offer, Taken, Waiting};
use crate::engine::{Choice, Refusal, RefusalCode, waits};
use crate::identity::find_option;
use crate::source::fold;
use crate::world::{Message, OptionKey, Value};

/// Takes a recorded option, and returns it as it now reads if that is different.
pub(super) fn choose(exec: &mut Executor, choice: &Choice) -> Result<Option<Choice>, Rejection> {
    let menu = Menu::of(exec);
    let (position, now) = match menu.position_if_unchanged(choice) {
        Some(position) => (position, None),
        None => {
            let position = menu.position_of(choice)?;
            (position, menu.choice_at(position).filter(|now| now != choice))
        }
    };
    match exec.reader().listed().map(|(_, offers)| &offers[position]) {
        Some(Offer { option, item, .. }) => {
            let taken = Taken { option: *option, item: item.clone(), position, args: Vec::new() };
            waits::take_option(exec, taken)?;
        }
        None => exec.lua.answer(vec![Value::Int(position as i64 + 1)]),
    }
    Ok(now)
}

impl Menu<'_> {
    /// The labels of the text options, each with its position among all that is listed.
    fn labels(&self) -> impl Iterator<Item = (usize, &Arc<str>)> + Clone {
        let (offers, scripted): (&[Offer], &[Arc<str>]) = match self.reader.waiting() {
            Some(Waiting::Options(offers)) => (offers, &[]),
            Some(Waiting::LuaChoice(labels)) => (&[], labels),
            _ => (&[], &[]),
        };
        let label = |at| offers.get(at).map_or_else(|| scripted.get(at), Offer::label);
        (0..offers.len() + scripted.len()).filter_map(move |at| Some((at, label(at)?)))
    }

    /// `None` unless just one option has this label.
    fn only_position_of(&self, label: &str) -> Option<usize> {
        let mut same = self.labels().filter(|(_, other)| ***other == *label);
        same.next().filter(|_| same.next().is_none()).map(|(position, _)| position)
    }

    /// The usual case of [`Self::position_of`]: one option has the label, and is just as recorded.
    fn position_if_unchanged(&self, choice: &Choice) -> Option<usize> {
        let (wait, offers) = self.reader.listed().filter(|_| choice.number.is_none())?;
        let position = self.only_position_of(&choice.label)?;
        let Offer { option, item: None, .. } = offers[position] else { return None };
        (choice.item.is_none() && wait.options[option].key == choice.key).then_some(position)
    }

    /// Whether typing an option's label would take it.
    pub(in crate::engine) fn is_typable(&self, label: &str) -> bool {
        can_be_typed(label) && self.only_position_of(label).is_some()
    }

    pub(in crate::engine) fn choice_at(&self, position: usize) -> Option<Choice> {
        let (index, (_, label)) = self.labels().enumerate().find(|(_, (at, _))| *at == position)?;
        let (key, item) = match self.reader.listed() {
            Some((wait, offers)) => {
                (wait.options[offers[position].option].key.clone(), offers[position].item.clone())
            }
            None => (scripted_key(label), None),
        };
        Some(Choice {
            key,
            item,
            label: label.clone(),
            number: (!self.is_typable(label)).then_some(index + 1),
            flow: None,
        })
    }

    pub(super) fn choice_by_text(&self, text: &str) -> Result<Choice, Refusal> {
        let numbered =
            text.parse::<usize>().ok().and_then(|number| self.labels().nth(number.checked_sub(1)?));
        if let Some(choice) = numbered.and_then(|(position, _)| self.choice_at(position)) {
            return Ok(choice);
        }
        let folded = fold(text);
        let starts = |label: &str| !folded.is_empty() && fold(label).starts_with(&*folded);
        // Nobody types the quotation mark that a line of dialogue opens with.
        let words_start =
            |label: &str| starts(label.trim_start_matches(|c| !char::is_alphanumeric(c)));
        let tests: [&dyn Fn(&str) -> bool; 4] =
            [&|label| label == text, &|label| fold(label) == folded, &starts, &words_start];
        for test in tests {
            let found: Vec<_> = self.labels().filter(|(_, label)| test(label)).collect();
            if let [_, _, ..] = found[..] {
                let labels = some_of(found.iter().map(|(_, label)| label));
                let args = [quoted(text).into(), labels.into()];
                return RefusalCode::Ambiguous
                    .refuse(self.reader.refusal_text(Message::WhichOption, &args));
            }
            if let Some(choice) = found.first().and_then(|&(position, _)| self.choice_at(position))
            {
                return Ok(choice);
            }
        }
        let message = match self.all_labels() {
            none if none.is_empty() => self.reader.refusal_text(Message::NoOptions, &[]),
            labels => self
                .reader
                .refusal_text(Message::NotAnOption, &[quoted(text).into(), labels.into()]),
        };
        let detail = format!("{} is not an option. {}", quoted(text), self.what_is_wanted());
        Err(Refusal {
            detail: (detail != message).then_some(detail),
            ..RefusalCode::NotUnderstood.because(message)
        })
    }

    /// The labels of the story's own wait and of its flows, for a message.
    fn all_labels(&self) -> String {
        let in_flows =
            self.flow_options(&[]).into_iter().filter_map(|(_, choice)| Some(choice?.label));
        some_of(self.labels().map(|(_, label)| label.clone()).chain(in_flows))
    }

    /// What the story waits for, in a sentence.
    pub(in crate::engine) fn what_is_wanted(&self) -> String {
        let choices = self.all_labels();
        match self.reader.waiting() {
            Some(Waiting::Prompt(question)) => {
                format!("The story asks {}.", quoted(&question.text))
            }
            Some(Waiting::Room) if self.reader.room().is_some() => {
                "The story waits for a command.".into()
            }
            _ if !choices.is_empty() => format!("The options are {choices}."),
            _ => format!(
                "The story waits for an event: {}.",
                some_of(self.options().iter().map(|event| &event.line))
            ),
        }
    }

    /// The position of the option on offer that a record means.
    pub(super) fn position_of(&self, choice: &Choice) -> Result<usize, Refusal> {
        let numbered = (1..).zip(self.labels());
        let found = match self.reader.listed() {
            Some((wait, offers)) => {
                let item = choice.item.as_ref().map(|item| item.rebound(self.reader.world));
                let meant = find_option(&choice.key, wait, self.reader.world);
                let key = |position: usize| &wait.options[offers[position].option].key;
                let is_meant = |at: usize| {
                    offers[at].item == item && meant.is_some_and(|it| is_alike(key(at), it))
                };
                // Options that look alike are told apart by their sequences, and then by their order.
                let alike = numbered.filter(|&(_, (at, _))| is_meant(at));
                alike.min_by_key(|&(number, (at, _))| {
                    (key(at).body != choice.key.body, Some(number) != choice.number)
                })
            }
            None => {
                let alike = numbered.filter(|(_, (_, label))| **label == choice.label);
                alike.min_by_key(|&(number, _)| Some(number) != choice.number)
            }
        };
        found.map(|(_, (position, _))| position).ok_or_else(|| self.not_offered(choice))
    }

    fn not_offered(&self, choice: &Choice) -> Refusal {
        let hidden = self.reader.listed().and_then(|(wait, _)| {
            let meant = find_option(&choice.key, wait, self.reader.world)?;
            let option = wait.options.iter().find(|option| Arc::ptr_eq(&option.key, meant))?;
            let candidates = self.candidates().into_iter();
            candidates
                .filter(|candidate| candidate.listing.span == Some(option.span))
                .find_map(|candidate| candidate.listing.hidden)
        });
        let label = quoted(&choice.label);
        RefusalCode::NotOffered.because(match hidden {
            Some(reason) => format!("{label} is hidden: {reason}."),
            None => format!("{label} is not on offer. {}", self.what_is_wanted()),
        })
    }
}

/// Whether an input line can hold this label, and would not be read as a number.
fn can_be_typed(label: &str) -> bool {
    label.starts_with(|c: char| !c.is_whitespace())
        && !label.ends_with(char::is_whitespace)
        && !label.bytes().any(|byte| matches!(byte, b'\n' | b'\r'))
        && label.parse::<usize>().is_err()
}

/// Whether a record would take the one option for the other.
fn is_alike(option: &Arc<OptionKey>, meant: &Arc<OptionKey>) -> bool {
    Arc::ptr_eq(option, meant)
        || option.id == meant.id && (meant.id.is_some() || option.label == meant.label)
}

/// An option of `story.choose` has only its label.
fn scripted_key(label: &Arc<str>) -> Arc<OptionKey> {
    Arc::new(OptionKey {
        action: "".into(),
        id: None,
        label: label.clone(),
        body: 0,
        twins: Vec::new(),
    })
}
