//! Decides whether a request that names an earlier `wait` is stale.

use std::collections::VecDeque;

use crate::engine::{Input, Listing, ListingKind, Machine, Question, Refusal, RefusalCode};
use crate::world::EntityRef;

/// How many different lists of options are remembered.
const MAX_ENTRIES: usize = 32;

/// What a game has been offered since its player last acted.
///
/// A game shows a menu, and goes on sending events while the player reads it. Those move the story
/// and so change `wait`. The player's answer is still good if its option is still on offer, even
/// at another position.
#[derive(Default)]
pub struct WaitLog {
    /// Oldest first, each with the first `wait` at which it was offered.
    entries: VecDeque<(u64, Offered)>,
    latest: u64,
}

#[derive(PartialEq)]
struct Offered {
    options: Vec<Listing>,
    question: Option<Question>,
    room: Option<EntityRef>,
}

impl WaitLog {
    /// Notes what a reply offers, and returns its options. `is_background` means that only the
    /// game has moved the story since the last reply.
    pub fn record(&mut self, wait: u64, machine: &Machine, is_background: bool) -> &[Listing] {
        if std::mem::replace(&mut self.latest, wait) != wait && !is_background {
            self.entries.clear();
        }
        let (question, room) = (machine.question().cloned(), machine.room());
        let offered = Offered { options: machine.options(), question, room };
        if self.entries.back().is_none_or(|(_, last)| *last != offered) {
            self.entries.drain(..self.entries.len().saturating_sub(MAX_ENTRIES - 1));
            self.entries.push_back((wait, offered));
        }
        self.entries.back().map_or(&[], |(_, offered)| &offered.options)
    }

    /// The input that means now what `input` meant at `wait`.
    pub fn resolve(&self, input: Input, wait: Option<u64>, now: u64) -> Result<Input, Refusal> {
        let Some(wait) = wait.filter(|wait| *wait != now) else { return Ok(input) };
        let then = self.entries.iter().rfind(|(first, _)| *first <= wait);
        let both = then.zip(self.entries.back()).filter(|_| wait < now && self.latest == now);
        both.and_then(|((_, then), (_, present))| then.translate(input, present)).ok_or_else(|| {
            RefusalCode::Stale
                .because(format!("That was for wait {wait}, and the story is at wait {now}."))
        })
    }
}

impl Offered {
    fn translate(&self, input: Input, now: &Self) -> Option<Input> {
        match input {
            Input::Choose(position) => {
                let chosen = self.options.get(position).filter(|it| is_for_player(it))?;
                let mut found =
                    now.options.iter().enumerate().filter(|(_, it)| is_same(it, chosen));
                let twins_before = self.options[..position].iter().filter(|it| is_same(it, chosen));
                found.nth(twins_before.count()).map(|(position, _)| Input::Choose(position))
            }
            Input::Text(_) => {
                let is_unchanged = (&self.question, self.room) == (&now.question, now.room)
                    && self.choices().eq(now.choices());
                is_unchanged.then_some(input)
            }
            _ => None,
        }
    }

    fn choices(&self) -> impl Iterator<Item = &Listing> {
        self.options.iter().filter(|option| option.kind == ListingKind::Choice)
    }
}

fn is_for_player(option: &Listing) -> bool {
    matches!(option.kind, ListingKind::Choice | ListingKind::Command)
}

fn is_same(a: &Listing, b: &Listing) -> bool {
    (a.kind, &a.label, a.span, &a.flow) == (b.kind, &b.label, b.span, &b.flow)
}
