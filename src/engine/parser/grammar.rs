//! Fits words to the commands that a world declares.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::meaning::{Action, Invocation, Meaning, Noun, Precedence, slots_of, spelt, value_text};
use super::phrase::{Leniency, Namer, Phrase, PhraseKind};
use super::reach::Reach;
use super::verbs::{PREPOSITIONS, synonyms_of};
use super::words::{
    Looseness, Word, after, is_article, joined, likeness, mentions, range_of, split,
    without_articles,
};
use crate::world::{Command, EntityId, Expr, LocalId, PatternPart, Shape, SlotKind, Value};

/// Bounds the ways in which slots are tried, which a long command could make very many.
const MOST_TRIES: usize = 5_000;

/// Collects every meaning of one command's words.
pub(super) struct Matcher<'r, 'a> {
    pub reach: &'r Reach<'a>,
    pub leniency: Leniency,
    pub meanings: Vec<Meaning>,
    /// Many commands ask about the same words.
    phrases: FxHashMap<Range<usize>, Rc<Phrase>>,
    tries: usize,
}

/// A meaning that is still being put together.
#[derive(Clone)]
struct PartialMatch {
    invocation: Invocation,
    precedence: Precedence,
    text: String,
    nouns: Vec<Noun>,
    looseness: Looseness,
}

impl PartialMatch {
    fn new(invocation: &Invocation, precedence: Precedence) -> Self {
        let (invocation, text, nouns) = (invocation.clone(), String::new(), Vec::new());
        Self { invocation, precedence, text, nouns, looseness: 0 }
    }

    fn with_word(mut self, word: &str) -> Self {
        self.text.extend((!self.text.is_empty()).then_some(' '));
        self.text.push_str(word);
        self
    }

    /// Only one slot of a command may take a list.
    fn with_thing(&self, reach: &Reach, phrase: &Rc<Phrase>, thing: EntityId) -> Option<Self> {
        let (noun, looseness) = noun(phrase, thing)?;
        if noun.list.is_some() && self.nouns.iter().any(|other| other.list.is_some()) {
            return None;
        }
        let mut longer = self.clone().with_word(reach.id(thing));
        longer.nouns.push(noun);
        longer.looseness += looseness;
        Some(longer)
    }

    fn aimed_at(mut self, target: EntityId) -> Self {
        self.invocation.target = Some(target);
        self
    }

    fn filling(mut self, local: LocalId, value: Value) -> Self {
        self.invocation.fill(local, value);
        self
    }

    fn finish(self) -> Meaning {
        let Self { invocation, precedence, text, nouns, looseness } = self;
        Meaning { text, action: Action::Declared(invocation), precedence, nouns, looseness }
    }
}

/// The thing as a noun, if the phrase can stand for it.
pub(super) fn noun(phrase: &Rc<Phrase>, thing: EntityId) -> Option<(Noun, Looseness)> {
    let looseness = *phrase.things.get(&thing)?;
    let list = (!matches!(phrase.kind, PhraseKind::One)).then(|| phrase.clone());
    Some((Noun { thing, range: phrase.range.clone(), list }, looseness))
}

impl<'r, 'a> Matcher<'r, 'a> {
    pub fn new(reach: &'r Reach<'a>, leniency: Leniency) -> Self {
        let tries = MOST_TRIES + 8 * reach.things.len();
        Self { reach, leniency, meanings: Vec::new(), phrases: FxHashMap::default(), tries }
    }

    pub fn fit_declared(&mut self, words: &[Word]) {
        let reach = self.reach;
        for (invocation, command) in reach.commands_of(&reach.things) {
            self.fit_command(&invocation, command, words);
        }
    }

    pub fn phrase(&mut self, words: &[Word]) -> Rc<Phrase> {
        let (reader, things) = (self.reach.reader, &self.reach.things[..]);
        let namer = Namer { reader, things, leniency: self.leniency };
        self.phrases.entry(range_of(words)).or_insert_with(|| namer.phrase(words).into()).clone()
    }

    /// What a phrase can stand for, in the order of reach.
    pub fn named(&self, phrase: &Phrase) -> Vec<EntityId> {
        if phrase.things.len() <= 1 {
            return phrase.things.keys().copied().collect();
        }
        let things = self.reach.things.iter().copied().chain([EntityId::PLAYER]);
        things.filter(|thing| phrase.things.contains_key(thing)).collect()
    }

    fn fit_command(&mut self, invocation: &Invocation, command: &Command, words: &[Word]) {
        let (direct, synonym) = match invocation.owner {
            Some(_) => (Precedence::Owned, Precedence::OwnedSynonym),
            None => (Precedence::Unowned, Precedence::UnownedSynonym),
        };
        let found = self.meanings.len();
        if let Shape::Patterns(patterns) = &command.shape {
            for (position, parts) in patterns.iter().enumerate() {
                if may_start(parts, words) {
                    let mut partial = PartialMatch::new(invocation, direct);
                    partial.invocation.pattern = position;
                    self.fit_pattern(parts, words, partial);
                }
            }
        } else {
            let own = command.synonyms.iter().map(|verb| &**verb);
            let synonyms = own.chain(synonyms_of(&command.verb).iter().copied());
            let verbs = [(&*command.verb, direct)].into_iter();
            for (verb, precedence) in verbs.chain(synonyms.map(|verb| (verb, synonym))) {
                if let Some(rest) = after(verb, words) {
                    let partial = PartialMatch::new(invocation, precedence).with_word(verb);
                    self.fit_shape(&command.shape, rest, partial);
                }
            }
        }
        if self.meanings.len() > found {
            let fresh = self.meanings.split_off(found);
            let kept: Vec<_> =
                fresh.into_iter().filter_map(|it| self.vetted(it, command)).collect();
            self.meanings.extend(kept);
        }
    }

    /// The meaning as it is recorded, unless its command cannot be used like this.
    fn vetted(&self, meaning: Meaning, command: &Command) -> Option<Meaning> {
        let (reach, invocation) = (self.reach, meaning.invocation()?);
        let is_real = self.leniency != Leniency::Hypothetical;
        if is_real && (!reach.suits_environment(command) || reach.is_needless(invocation, command))
        {
            return None;
        }
        if reach.standard(command).is_some() {
            return self.standardised(meaning, command);
        }
        // The library's verbs say what is in the way, so a world's own verb leaves it to them.
        let only_looks = ["look", "examine", "read"].contains(&&*command.verb);
        let is_shut_away = |noun: &Noun| reach.reader.barrier(noun.thing).is_some();
        let is_out_of_touch = || !only_looks && meaning.nouns.iter().any(is_shut_away);
        (!(is_real && reach.has_library() && is_out_of_touch())).then_some(meaning)
    }

    /// A library command is recorded in the first of its patterns that has the same slots. So a
    /// world's own `pull` takes `tug` as well.
    fn standardised(&self, mut meaning: Meaning, command: &Command) -> Option<Meaning> {
        let (Action::Declared(invocation), Shape::Patterns(patterns)) =
            (&mut meaning.action, &command.shape)
        else {
            return Some(meaning);
        };
        // In `take key from tin`, the tin only tells which key is meant.
        if let ("take", [thing, holder]) = (&*command.verb, &meaning.nouns[..]) {
            self.reach.reader.encloses(holder.thing, thing.thing).then_some(())?;
            invocation.locals.truncate(1);
        }
        let locals = &invocation.locals;
        let filled = locals.iter().filter(|value| **value != Value::Nil).count();
        let is_filled =
            |local: LocalId| locals.get(local.index()).is_some_and(|it| *it != Value::Nil);
        let first = patterns.iter().position(|parts| {
            slots_of(parts).count() == filled && slots_of(parts).all(|(local, _)| is_filled(local))
        })?;
        meaning.text = spelt(&patterns[first], |local, _| value_text(&locals[local.index()]));
        meaning.precedence = Precedence::Standard;
        invocation.pattern = first;
        Some(meaning)
    }

    fn fit_shape(&mut self, shape: &Shape, rest: &[Word], partial: PartialMatch) {
        let reach = self.reach;
        match (shape, partial.invocation.owner) {
            (Shape::Bare, _) if rest.is_empty() => self.meanings.push(partial.finish()),
            (Shape::Owner, Some(owner)) => {
                let fit = partial.with_thing(reach, &self.phrase(rest), owner);
                self.meanings.extend(fit.map(PartialMatch::finish));
            }
            (&Shape::OwnerWith(target), Some(owner)) if reach.can_aim_at(target) => {
                let mut splits = (0..rest.len()).filter(|&at| rest[at].is_any(PREPOSITIONS));
                let fit = splits.find_map(|at| {
                    self.tries = self.tries.checked_sub(1)?;
                    let partial = partial.with_thing(reach, &self.phrase(&rest[..at]), owner)?;
                    let namer =
                        Namer { reader: reach.reader, things: &[target], leniency: self.leniency };
                    let phrase = Rc::new(namer.phrase(&rest[at + 1..]));
                    partial.with_word("on").with_thing(reach, &phrase, target)
                });
                self.meanings.extend(fit.map(|partial| partial.aimed_at(target).finish()));
            }
            (Shape::Target, _) => {
                let phrase = self.phrase(rest);
                let things = self.named(&phrase).into_iter();
                let fits =
                    things.filter(|&it| reach.fills(&SlotKind::Thing, it)).filter_map(|it| {
                        Some(partial.with_thing(reach, &phrase, it)?.aimed_at(it).finish())
                    });
                self.meanings.extend(fits);
            }
            _ => {}
        }
    }

    fn fit_pattern(&mut self, parts: &[PatternPart], words: &[Word], partial: PartialMatch) {
        match parts.split_first() {
            None => self.meanings.extend(words.is_empty().then(|| partial.finish())),
            Some((PatternPart::Word(word), later)) => {
                if let Some(rest) = after_word(word, words) {
                    self.fit_pattern(later, rest, partial.with_word(word));
                }
            }
            Some((PatternPart::Slot(local, kind), later)) => {
                let shortest = if later.is_empty() { words.len().max(1) } else { 1 };
                for length in shortest..=words.len() {
                    let (taken, rest) = words.split_at(length);
                    if !may_start(later, rest) {
                        continue;
                    }
                    let Some(left) = self.tries.checked_sub(1) else { return };
                    self.tries = left;
                    for longer in self.fit_slot(*local, kind, taken, &partial) {
                        self.fit_pattern(later, rest, longer);
                    }
                }
            }
        }
    }

    fn fit_slot(
        &mut self,
        local: LocalId,
        kind: &SlotKind,
        words: &[Word],
        partial: &PartialMatch,
    ) -> Vec<PartialMatch> {
        let reach = self.reach;
        let is_hypothetical = self.leniency == Leniency::Hypothetical;
        let with_value =
            |value: Value| partial.clone().with_word(&value_text(&value)).filling(local, value);
        let with_thing = |phrase: &Rc<Phrase>, thing| {
            let value = reach.reader.entity_ref(thing).into();
            Some(partial.with_thing(reach, phrase, thing)?.filling(local, value))
        };
        match kind {
            SlotKind::Int => {
                let number = joined(without_articles(words)).parse().ok().map(Value::Int);
                number.into_iter().map(with_value).collect()
            }
            SlotKind::Text => {
                self.text(words, &partial.invocation).into_iter().map(with_value).collect()
            }
            SlotKind::In(list) => {
                let (phrase, mut things, values) = self.among(list, words, &partial.invocation);
                things.retain(|thing| phrase.things.contains_key(thing));
                let things = things.into_iter().filter_map(|thing| with_thing(&phrase, thing));
                let mut fits: Vec<_> = things.chain(values.into_iter().map(with_value)).collect();
                if fits.is_empty() && is_hypothetical {
                    let phrase = self.phrase(words);
                    let thing = self.named(&phrase).first().and_then(|&it| with_thing(&phrase, it));
                    fits.push(thing.unwrap_or_else(|| with_value(joined(words).into())));
                }
                fits
            }
            _ => {
                let phrase = self.phrase(words);
                let things = self.named(&phrase).into_iter();
                let fitting = things.filter(|&thing| is_hypothetical || reach.fills(kind, thing));
                fitting.filter_map(|thing| with_thing(&phrase, thing)).collect()
            }
        }
    }

    /// Reads words against a slot's own list. Gives the list's things, and its other values that fit.
    fn among(
        &self,
        list: &Expr,
        words: &[Word],
        invocation: &Invocation,
    ) -> (Rc<Phrase>, Vec<EntityId>, Vec<Value>) {
        let reader = self.reach.reader;
        let mut values = invocation.choices(reader, list);
        let things: Vec<_> = values.iter().filter_map(|it| Some(it.as_entity()?.index)).collect();
        values.retain(|it| it.as_entity().is_none() && likeness(words, &it.to_string()).is_some());
        let phrase = Namer { reader, things: &things, leniency: self.leniency }.phrase(words);
        (phrase.into(), things, values)
    }

    /// In a library command, a text slot is a topic: the longest that the words mention, if a rule
    /// knows any. A topic ends where its sentence does.
    fn text(&mut self, words: &[Word], invocation: &Invocation) -> Option<Value> {
        let reach = self.reach;
        let command = invocation.command(reach.reader.world);
        let attempt = reach.attempt(&command.verb, &invocation.locals);
        let topics: Vec<_> = attempt.into_iter().flat_map(|it| it.topics()).flatten().collect();
        let longest_in = |words: &[Word]| {
            let mentioned = topics.iter().copied().filter(|topic| mentions(words, topic));
            mentioned.min_by_key(|topic| std::cmp::Reverse(topic.split(' ').count()))
        };
        // `it`, or another word for a thing that is here, stands for the thing's name and id.
        let topic: Option<&Arc<str>> = longest_in(words).or_else(|| {
            topics.first()?;
            let phrase = self.phrase(words);
            let [thing] = self.named(&phrase)[..] else { return None };
            longest_in(&split(&format!("{} {}", reach.reader.name_of(thing), reach.id(thing))))
        });
        let ends_sentence = |word: &Word| {
            word.is_any(&["then"])
                || word.folded.contains(['.', ';', '?', '!'])
                    && !topic.is_some_and(|topic| topic.split(' ').any(|part| part == word.folded))
        };
        let is_typed = self.leniency >= Leniency::Loose && self.reach.standard(command).is_some();
        if is_typed && words.iter().any(ends_sentence) {
            return None;
        }
        Some(topic.map_or_else(|| joined(words).into(), |topic| Value::Str(topic.clone())))
    }
}

/// What follows a word of a pattern. Articles are optional, in the pattern and before the word.
fn after_word<'w, 'a>(word: &str, words: &'w [Word<'a>]) -> Option<&'w [Word<'a>]> {
    let rest = after(word, words).or_else(|| after(word, without_articles(words)));
    rest.or(is_article(word).then_some(words))
}

fn may_start(parts: &[PatternPart], words: &[Word]) -> bool {
    match parts.first() {
        Some(PatternPart::Word(word)) => after_word(word, words).is_some(),
        _ => true,
    }
}
