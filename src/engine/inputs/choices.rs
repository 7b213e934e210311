//! Text options: finding the one that was typed, and the one that a record means.

use std::sync::Arc;

use crate::engine::error::{Rejection, quoted, some_of};
use crate::engine::executor::Executor;
use crate::engine::menu::Menu;
use crate::engine::state::{Offer, Taken, Waiting};
use crate::engine::{Choice, Refusal, RefusalCode, waits};
use crate::source::fold;
use crate::world::{OptionKey, OptionKind, Value, Wait, WaitOption};

/// Takes a recorded option, and returns it as it now reads if that is different.
pub(super) fn choose(exec: &mut Executor, choice: &Choice) -> Result<Option<Choice>, Rejection> {
    let position = Menu::of(exec).position_of(choice)?;
    let now = Menu::of(exec).choice_at(position).filter(|now| now != choice);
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
        let listed = offers
            .iter()
            .enumerate()
            .filter_map(|(position, offer)| Some((position, offer.label()?)));
        listed.chain(scripted.iter().enumerate())
    }

    pub(in crate::engine) fn choice_at(&self, position: usize) -> Option<Choice> {
        let (index, (_, label)) = self.labels().enumerate().find(|(_, (at, _))| *at == position)?;
        let is_typable = !label.is_empty()
            && label.trim().len() == label.len()
            && !label.contains(['\n', '\r'])
            && label.parse::<usize>().is_err()
            && self.labels().filter(|(_, other)| *other == label).count() == 1;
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
            number: (!is_typable).then_some(index + 1),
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
        let tests: [&dyn Fn(&str) -> bool; 3] =
            [&|label| label == text, &|label| fold(label) == folded, &|label| {
                !folded.is_empty() && fold(label).starts_with(&*folded)
            }];
        for test in tests {
            let found: Vec<_> = self.labels().filter(|(_, label)| test(label)).collect();
            if let [_, _, ..] = found[..] {
                let labels = some_of(found.iter().map(|(_, label)| label));
                return RefusalCode::Ambiguous.refuse(format!(
                    "{} could be {labels}. Type more, or its number.",
                    quoted(text)
                ));
            }
            if let Some(choice) = found.first().and_then(|&(position, _)| self.choice_at(position))
            {
                return Ok(choice);
            }
        }
        RefusalCode::NotUnderstood.refuse(format!(
            "{} is not an option. {}",
            quoted(text),
            self.what_is_wanted()
        ))
    }

    /// What the story waits for, in a sentence.
    pub(in crate::engine) fn what_is_wanted(&self) -> String {
        let in_flows =
            self.flow_options(&[]).into_iter().filter_map(|(_, choice)| Some(choice?.label));
        let choices = some_of(self.labels().map(|(_, label)| label.clone()).chain(in_flows));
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

    pub(super) fn position_of(&self, choice: &Choice) -> Result<usize, Refusal> {
        let item = choice.item.as_ref().map(|item| item.rebound(self.reader.world));
        let meant = self
            .reader
            .listed()
            .map(|(wait, offers)| (wait, offers, self.meant_by(wait, &choice.key)));
        let is_meant = |position: usize, label: &Arc<str>| match &meant {
            Some((wait, offers, meant)) => {
                offers[position].item == item
                    && meant.is(&wait.options[offers[position].option].key, &choice.key)
            }
            None => *label == choice.label,
        };
        let mut found =
            (1..).zip(self.labels()).filter(|(_, (position, label))| is_meant(*position, label));
        let Some(first) = found.next() else { return Err(self.not_offered(choice)) };
        // Options that look alike are told apart by their sequences, and then by their order.
        let has_body = |position: usize| {
            meant.as_ref().is_none_or(|(wait, offers, _)| {
                wait.options[offers[position].option].key.body == choice.key.body
            })
        };
        let rank = |(number, (position, _)): &(usize, (usize, _))| {
            (!has_body(*position), Some(*number) != choice.number)
        };
        Ok(found
            .fold(first, |best, other| if rank(&other) < rank(&best) { other } else { best })
            .1
            .0)
    }

    fn meant_by(&self, wait: &Wait, key: &OptionKey) -> Likeness {
        let keys =
            || wait.options.iter().filter(|option| is_text(option)).map(|option| &*option.key);
        let count = |likeness: Likeness| keys().filter(|other| likeness.is(other, key)).count();
        let is_elsewhere = keys().next().is_some_and(|other| other.action != key.action)
            && self.reader.world.find_routine(&key.action).is_some();
        match () {
            () if is_elsewhere => Likeness::None,
            () if key.id.is_some() && count(Likeness::Id) > 0 => Likeness::Id,
            () if count(Likeness::Label) > 0 => Likeness::Label,
            () if count(Likeness::Body) == 1 => Likeness::Body,
            () => Likeness::None,
        }
    }

    fn not_offered(&self, choice: &Choice) -> Refusal {
        let hidden = self.reader.listed().and_then(|(wait, _)| {
            let meant = self.meant_by(wait, &choice.key);
            let option = wait
                .options
                .iter()
                .find(|option| is_text(option) && meant.is(&option.key, &choice.key))?;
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

/// What tells a recorded option from the others at its wait.
#[derive(Clone, Copy)]
enum Likeness {
    Id,
    Label,
    /// Only its label has been reworded.
    Body,
    None,
}

impl Likeness {
    fn is(self, option: &OptionKey, recorded: &OptionKey) -> bool {
        match self {
            Self::Id => option.id == recorded.id,
            Self::Label => option.label == recorded.label,
            Self::Body => option.body == recorded.body && !recorded.twins.contains(&option.label),
            Self::None => false,
        }
    }
}

fn is_text(option: &WaitOption) -> bool {
    matches!(option.kind, OptionKind::Text { .. })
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
