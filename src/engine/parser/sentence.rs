//! Reads one command: picks its meaning, or one meaning for each thing of a list.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::builtins::all_meanings;
use super::meaning::{Meaning, Noun, Precedence};
use super::phrase::{Leniency, Phrase, PhraseKind};
use super::reach::Reach;
use super::verbs;
use super::words::{Word, split, split_at_commas};
use crate::source::fold;
use crate::world::{ATTR, EntityId, EntityKind, SlotKind};

/// One command. It takes one turn, however many things it acts on.
#[derive(Debug)]
pub(super) struct Sentence {
    /// Canonical.
    pub text: String,
    /// There is at least one.
    pub meanings: Vec<Meaning>,
}

/// Why some words are not one command.
#[derive(Debug)]
pub(super) enum Problem {
    NoMeaning,
    /// These bytes could name any of these things.
    Ambiguous(Range<usize>, Vec<EntityId>),
    NothingForAll,
}

/// How sensible a meaning is. Earlier ones win.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likelihood {
    Likely,
    NeedsTaking,
    Unlikely,
}

impl Reach<'_> {
    /// Reads what a player typed. A world without the library gets an exact reading first, so that
    /// no habit takes a command from it.
    pub fn read_typed(&self, text: &str) -> Result<Sentence, Problem> {
        let exact = match self.has_library() {
            true => Err(Problem::NoMeaning),
            false => self.read(&split(text), Leniency::Exact),
        };
        let Err(Problem::NoMeaning) = exact else { return exact };
        let mut words = split_at_commas(text);
        loop {
            let loose = self.read(&words, Leniency::Loose);
            let longhand = words.first().and_then(|first| verbs::longhand(&first.folded));
            let (Err(Problem::NoMeaning), Some(longhand)) = (&loose, longhand) else {
                return loose;
            };
            (words[0].typed, words[0].folded) = (longhand, longhand.into());
        }
    }

    /// Reads canonical text.
    pub fn read_recorded(&self, text: &str) -> Result<Sentence, Problem> {
        match self.read(&split(text), Leniency::Exact) {
            Err(Problem::NoMeaning) if text.contains(',') => {
                self.read(&split_at_commas(text), Leniency::Lists)
            }
            exact => exact,
        }
    }

    pub fn read(&self, words: &[Word], leniency: Leniency) -> Result<Sentence, Problem> {
        let (mut lists, single): (Vec<_>, Vec<_>) =
            all_meanings(self, words, leniency).into_iter().partition(|it| it.listed().is_some());
        lists.sort_by_key(|meaning| meaning.precedence);
        let list = lists.first().and_then(|lead| lead.listed()?.list.clone());
        let meanings = match list {
            Some(list) if single.is_empty() => self.choose_for_list(&list, lists, leniency)?,
            _ => vec![self.choose(single, leniency)?],
        };
        let text = match &meanings[..] {
            [] => return Err(Problem::NothingForAll),
            [only] => only.text.clone(),
            several => self.list_text(words, several),
        };
        Ok(Sentence { text, meanings })
    }

    fn choose(&self, mut meanings: Vec<Meaning>, leniency: Leniency) -> Result<Meaning, Problem> {
        meanings.sort_by_key(|meaning| meaning.precedence);
        let lead = meanings.first().ok_or(Problem::NoMeaning)?;
        let (count, is_needless) = (lead.nouns.len(), lead.precedence == Precedence::Needless);
        meanings.retain(|it| {
            it.nouns.len() == count && is_needless == (it.precedence == Precedence::Needless)
        });
        if self.has_library() && leniency >= Leniency::Loose && count > 0 {
            keep_least(&mut meanings, |meaning| meaning.looseness > 0);
            keep_least(&mut meanings, |meaning| self.likelihood(meaning));
        }
        keep_least(&mut meanings, |meaning| meaning.looseness);
        if let Some(ambiguity) =
            self.ambiguity(&meanings).filter(|_| leniency != Leniency::Hypothetical)
        {
            return Err(ambiguity);
        }
        // Of the world's own commands that read alike, the first whose `if` holds runs.
        let is_own = |meaning: &Meaning| meaning.precedence < Precedence::Standard;
        let applies = |meaning: &Meaning| {
            is_own(meaning)
                && meaning.invocation().is_some_and(|it| it.passes_condition(self.reader))
        };
        let has_rivals = meanings[0].invocation().is_some() && meanings.iter().skip(1).any(is_own);
        let chosen = has_rivals.then(|| meanings.iter().position(applies)).flatten();
        Ok(meanings.swap_remove(chosen.unwrap_or(0)))
    }

    fn likelihood(&self, meaning: &Meaning) -> Likelihood {
        let Some(invocation) = meaning.invocation() else {
            let is_needless = meaning.precedence == Precedence::Needless;
            return if is_needless { Likelihood::Unlikely } else { Likelihood::Likely };
        };
        let (world, command) = (self.reader.world, invocation.command(self.reader.world));
        let attempt = self.standard(command).zip(self.attempt(&command.verb, &invocation.locals));
        if attempt.is_some_and(|(wrapper, attempt)| !attempt.is_promising(wrapper.is_inert)) {
            return Likelihood::Unlikely;
        }
        let held = invocation.slots(world).filter(|(kind, _)| matches!(kind, SlotKind::Held));
        let mut held = held.filter_map(|(_, value)| value.as_entity());
        match held.find(|thing| !self.reader.is_carried(thing.index)) {
            None => Likelihood::Likely,
            Some(thing) if self.reader.is_portable(thing.index) => Likelihood::NeedsTaking,
            Some(_) => Likelihood::Unlikely,
        }
    }

    /// An item and an NPC that share an id cannot be told apart, so they are not rivals.
    fn ambiguity(&self, meanings: &[Meaning]) -> Option<Problem> {
        let (lead, others) = meanings.split_first()?;
        lead.nouns.iter().enumerate().find_map(|(at, noun)| {
            let id = fold(self.id(noun.thing));
            let things = others.iter().map(|other| other.nouns[at].thing);
            let mut rivals: Vec<_> = things.filter(|&thing| fold(self.id(thing)) != id).collect();
            rivals.first()?;
            rivals.push(noun.thing);
            rivals.sort_unstable();
            rivals.dedup();
            Some(Problem::Ambiguous(noun.range.clone(), rivals))
        })
    }

    fn choose_for_list(
        &self,
        list: &Rc<Phrase>,
        meanings: Vec<Meaning>,
        leniency: Leniency,
    ) -> Result<Vec<Meaning>, Problem> {
        let mut by_thing: FxHashMap<EntityId, Vec<Meaning>> = FxHashMap::default();
        for meaning in meanings {
            if let Some(noun) = meaning.listed().filter(|noun| noun.range == list.range) {
                by_thing.entry(noun.thing).or_default().push(meaning);
            }
        }
        let PhraseKind::Each(phrases) = &list.kind else {
            return self.choose_for_all(by_thing, leniency);
        };
        let (mut chosen, mut seen) = (Vec::new(), FxHashSet::default());
        for phrase in phrases {
            let mut things: Vec<_> = phrase.things.iter().collect();
            things.sort_unstable();
            let meanings = things.into_iter().flat_map(|(thing, looseness)| {
                let meanings = by_thing.get(thing).into_iter().flatten().cloned();
                meanings.map(move |it| Meaning { looseness: it.looseness + looseness, ..it })
            });
            let meaning =
                self.choose(meanings.collect(), leniency).map_err(|problem| match problem {
                    Problem::Ambiguous(range, rivals) if range == list.range => {
                        Problem::Ambiguous(phrase.range.clone(), rivals)
                    }
                    other => other,
                })?;
            chosen.extend(seen.insert(meaning.listed().map(|it| it.thing)).then_some(meaning));
        }
        Ok(chosen)
    }

    /// `all` leaves out what the command would fail on, and what goes along inside something else.
    fn choose_for_all(
        &self,
        by_thing: FxHashMap<EntityId, Vec<Meaning>>,
        leniency: Leniency,
    ) -> Result<Vec<Meaning>, Problem> {
        let mut groups: Vec<_> = by_thing.into_iter().collect();
        groups.sort_unstable_by_key(|(thing, _)| *thing);
        for (thing, meanings) in &mut groups {
            keep_least(meanings, |meaning| meaning.precedence >= Precedence::Standard);
            meanings.retain(|meaning| self.suits_all(meaning, *thing));
        }
        groups.retain(|(_, meanings)| !meanings.is_empty());
        keep_least(&mut groups, |(thing, _)| self.kind(*thing) == EntityKind::Npc);
        let things: FxHashSet<_> = groups.iter().map(|(thing, _)| *thing).collect();
        let is_inside_another = |thing| {
            self.has_library() && self.reader.location(thing).is_some_and(|it| things.contains(&it))
        };
        let outer = groups.into_iter().filter(|(thing, _)| !is_inside_another(*thing));
        outer.map(|(_, meanings)| self.choose(meanings, leniency)).collect()
    }

    fn suits_all(&self, meaning: &Meaning, thing: EntityId) -> bool {
        let reader = self.reader;
        let is_left_alone = |verb: &str| match verb {
            _ if reader.has(thing, ATTR.scenery) => true,
            "take" => meaning.nouns.len() == 1 && reader.encloses(EntityId::PLAYER, thing),
            "drop" | "put in" | "put on" => {
                reader.has(thing, ATTR.worn) || !reader.is_carried(thing)
            }
            _ => false,
        };
        self.likelihood(meaning) == Likelihood::Likely
            && meaning.invocation().is_none_or(|invocation| {
                invocation.passes_condition(reader)
                    && !(self.has_library()
                        && is_left_alone(&invocation.command(reader.world).verb))
            })
    }

    /// The words as they were typed, with ids for the nouns and commas between those of the list.
    fn list_text(&self, words: &[Word], meanings: &[Meaning]) -> String {
        let ids = |noun: &Noun| match noun.list {
            None => self.id(noun.thing).to_owned(),
            Some(_) => {
                let things = meanings.iter().filter_map(Meaning::listed);
                things.map(|noun| self.id(noun.thing)).collect::<Vec<_>>().join(", ")
            }
        };
        let parts = words.iter().filter_map(|word| {
            match meanings[0].nouns.iter().find(|noun| noun.range.contains(&word.range.start)) {
                Some(noun) => (noun.range.start == word.range.start).then(|| ids(noun)),
                None => Some(word.typed.to_owned()),
            }
        });
        parts.collect::<Vec<_>>().join(" ")
    }
}

fn keep_least<T, K: Ord + Copy>(items: &mut Vec<T>, key: impl Fn(&T) -> K) {
    if items.len() > 1 {
        let keys: Vec<_> = items.iter().map(key).collect();
        let (least, mut keys) = (keys.iter().min().copied(), keys.into_iter());
        items.retain(|_| keys.next() == least);
    }
}
