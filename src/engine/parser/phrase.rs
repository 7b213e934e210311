//! The things that a noun phrase names: one by name or pronoun, or several.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::pronouns::Pronoun;
use super::words::{
    Looseness, Word, after, is_article, is_head_of, is_part_of, joined, likeness, range_of,
    without_articles,
};
use crate::engine::Key;
use crate::engine::reader::Reader;
use crate::source::fold;
use crate::world::{ATTR, EntityId, EntityKind, Value};

pub(super) const ALL: &[&str] = &["all", "everything", "both"];
pub(super) const EXCEPT: &[&str] = &["except", "but"];
pub(super) const AND: &[&str] = &["and", ","];
const ME: &[&str] = &["me", "myself", "self", "yourself"];
/// These may stand in a name, but name nothing by themselves.
const FILLERS: &[&str] = &["my", "some", "that", "this", "one"];
const LINKS: &[&str] = &["of", "and", "with", "in", "on", "to", "for", ","];
/// Whole names are at most this loose.
const LOOSEST_NAME: Looseness = 5;

/// How much a reading forgives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Leniency {
    /// Whole names, one thing to a slot.
    Exact,
    /// Lists of whole names too, as in a recorded command.
    Lists,
    /// Parts of names, pronouns and `all` too.
    Loose,
    /// Any slot takes anything, anywhere. It is only for finding out why a command is refused.
    Hypothetical,
}

/// What a noun phrase can stand for.
#[derive(Debug, Default)]
pub(super) struct Phrase {
    pub range: Range<usize>,
    pub things: FxHashMap<EntityId, Looseness>,
    pub kind: PhraseKind,
}

#[derive(Debug, Default)]
pub(super) enum PhraseKind {
    /// One of the things.
    #[default]
    One,
    /// One thing for each of these phrases.
    Each(Vec<Phrase>),
    /// As many of the things as make sense.
    All,
}

/// Reads noun phrases against some things.
pub(super) struct Namer<'a> {
    pub reader: Reader<'a>,
    pub things: &'a [EntityId],
    pub leniency: Leniency,
}

impl Namer<'_> {
    /// A name wins over a list or a pronoun that is spelt the same.
    pub fn phrase(&self, words: &[Word]) -> Phrase {
        let one = self.one(words);
        if !one.things.is_empty() || self.leniency == Leniency::Exact {
            return one;
        }
        let all = (self.leniency >= Leniency::Loose).then(|| self.all(words)).flatten();
        all.or_else(|| self.each(words)).unwrap_or(one)
    }

    fn one(&self, words: &[Word]) -> Phrase {
        let named = |&thing: &EntityId| Some((thing, self.looseness(words, thing)?));
        let mut things: FxHashMap<_, _> = self.things.iter().filter_map(named).collect();
        if let ([word], true) = (words, things.is_empty()) {
            if word.is_any(ME) {
                things.insert(EntityId::PLAYER, 0);
            } else if let [_] | [] = self.referents(word) {
                things.extend(self.referred_to(word).map(|thing| (thing, 0)));
            }
        }
        Phrase { range: range_of(words), things, kind: PhraseKind::One }
    }

    /// An id beats a name or an alias that is as close, so an id always picks its own thing.
    fn looseness(&self, words: &[Word], thing: EntityId) -> Option<Looseness> {
        let id = self.reader.entity_ref(thing).id.as_str();
        let names = self.names(thing);
        let by_id = likeness(words, id).map(|loose| 2 * loose);
        let by_name = names.iter().filter_map(|name| likeness(words, name));
        let whole = by_name.map(|loose| 2 * loose + 1).chain(by_id).min();
        if whole.is_some() || self.leniency < Leniency::Loose {
            return whole;
        }
        // An id such as `key_2` is no name of a thing that has a name.
        let is_named = self.reader.has(thing, ATTR.name);
        let names = names.iter().map(|name| fold(name)).chain((!is_named).then(|| fold(id)));
        let names: Vec<_> = names.collect();
        let is_part = |word: &Word| names.iter().any(|name| is_part_of(&word.folded, name));
        let is_filler = |word: &Word| is_article(&word.folded) || word.is_any(FILLERS);
        let says_something =
            |word: &Word| !is_article(&word.folded) && !word.is_any(LINKS) && is_part(word);
        let is_head = |word: &Word| names.iter().any(|name| is_head_of(&word.folded, name));
        let fits = words.iter().all(|word| is_filler(word) || is_part(word))
            && words.iter().any(says_something)
            && !words.first().into_iter().chain(words.last()).any(|word| word.is_any(LINKS));
        fits.then(|| LOOSEST_NAME + if words.iter().any(is_head) { 1 } else { 2 })
    }

    /// Its `name` and `aliases`, as written and as they are shown.
    fn names(&self, thing: EntityId) -> Vec<Arc<str>> {
        let mut names = Vec::new();
        for given in [ATTR.name, ATTR.aliases].map(|name| self.reader.get(Key::Attr(thing, name))) {
            for value in given.as_list().unwrap_or(std::slice::from_ref(&given)) {
                let Value::Str(name) = value else { continue };
                let shown = self.reader.world.translation.show(name);
                names.extend((shown != *name).then_some(shown));
                names.push(name.clone());
            }
        }
        let id = self.reader.entity_ref(thing).id;
        names.extend(self.reader.world.translation.strings.get(id.as_str()).cloned());
        names
    }

    fn referents(&self, word: &Word) -> &[Arc<str>] {
        Pronoun::named(&word.folded).map_or(&[], |it| self.reader.state.parser.referents(it))
    }

    /// `him` and `her` may mean an NPC that has not been named yet.
    fn referred_to(&self, word: &Word) -> impl Iterator<Item = EntityId> {
        let pronoun = Pronoun::named(&word.folded).filter(|_| self.leniency >= Leniency::Loose);
        let ids = self.referents(word).iter().filter(|_| pronoun.is_some());
        let named: FxHashSet<_> =
            ids.flat_map(|id| self.reader.world.entities_named(id)).map(|it| it.index).collect();
        let person = pronoun.filter(|it| matches!(it, Pronoun::Him | Pronoun::Her));
        let person = person.filter(|_| !self.things.iter().any(|it| named.contains(it)));
        self.things.iter().copied().filter(move |&thing| match person {
            Some(pronoun) => {
                self.reader.entity_ref(thing).kind == EntityKind::Npc
                    && pronoun.suits(self.reader, thing)
            }
            None => named.contains(&thing),
        })
    }

    /// `all`, `all the balls`, `balls` or `them`, with any exceptions.
    fn all(&self, words: &[Word]) -> Option<Phrase> {
        let (wanted, unwanted) = match words.iter().position(|word| word.is_any(EXCEPT)) {
            Some(at) => (&words[..at], Some(&words[at + 1..])),
            None => (words, None),
        };
        let wanted = match wanted {
            [others @ .., last] if last.is_any(&[","]) => others,
            _ => wanted,
        };
        let mut things: FxHashSet<EntityId> = match wanted {
            [only] if only.is_any(ALL) => self.things.iter().copied().collect(),
            [.., last] if last.is_any(&["them"]) && is_all_of(wanted) => {
                self.referred_to(last).collect()
            }
            [first, rest @ ..] if first.is_any(ALL) => {
                let rest = after("of", rest).unwrap_or(rest);
                self.plural(rest).unwrap_or_else(|| self.one(rest)).things.into_keys().collect()
            }
            _ => self.plural(wanted)?.things.into_keys().collect(),
        };
        if let Some(unwanted) = unwanted {
            let unwanted = self.phrase_without_exceptions(unwanted)?;
            things.retain(|thing| !unwanted.things.contains_key(thing));
        }
        let things = things.into_iter().map(|thing| (thing, 0)).collect();
        Some(Phrase { range: range_of(words), things, kind: PhraseKind::All })
    }

    fn phrase_without_exceptions(&self, words: &[Word]) -> Option<Phrase> {
        let words = after("for", words).unwrap_or(words);
        let is_plain = !words.iter().any(|word| word.is_any(EXCEPT));
        let mut phrase = is_plain.then(|| self.phrase(words)).filter(|it| !it.things.is_empty())?;
        // `all except key` still takes the key ring.
        let closest = phrase.things.values().copied().min();
        phrase.things.retain(|_, looseness| Some(*looseness) == closest);
        Some(phrase)
    }

    /// What the words name once the last has lost its plural ending.
    fn plural(&self, words: &[Word]) -> Option<Phrase> {
        let (last, others) = words.split_last()?;
        let singulars = ["s", "es"].into_iter().filter_map(|end| last.folded.strip_suffix(end));
        let mut phrases = singulars.map(|singular| {
            let last = Word { folded: singular.into(), ..last.clone() };
            self.one(&[others, &[last]].concat())
        });
        phrases.find(|phrase| phrase.things.keys().any(|&it| it != EntityId::PLAYER))
    }

    /// `X, Y and Z`, where a name may itself hold an `and` or two.
    fn each(&self, words: &[Word]) -> Option<Phrase> {
        const MOST_JOINED: usize = 3;
        words.iter().find(|word| word.is_any(AND))?;
        let here: FxHashSet<EntityId> = self.things.iter().copied().collect();
        let (mut phrases, mut rest) = (Vec::new(), words);
        loop {
            let ends =
                (1..=rest.len()).filter(|&end| rest.get(end).is_none_or(|it| it.is_any(AND)));
            let mut named =
                ends.take(MOST_JOINED).map(|end| (self.element(&rest[..end], &here), end));
            let (phrase, end) = named.find(|(phrase, _)| !phrase.things.is_empty())?;
            phrases.push(phrase);
            if end == rest.len() {
                break;
            }
            let separators = rest[end..].iter().take_while(|word| word.is_any(AND)).count();
            rest = &rest[end + separators..];
        }
        let things = phrases.iter().flat_map(|it| it.things.keys()).map(|&it| (it, 0)).collect();
        Some(Phrase { range: range_of(words), things, kind: PhraseKind::Each(phrases) })
    }

    /// Looks an id up directly, so that a recorded list of everything is read in linear time.
    fn element(&self, words: &[Word], here: &FxHashSet<EntityId>) -> Phrase {
        let named = self.reader.world.entities_named(&joined(without_articles(words)));
        let things: FxHashMap<_, _> =
            named.iter().filter(|it| here.contains(&it.index)).map(|it| (it.index, 0)).collect();
        if things.is_empty() {
            return self.one(words);
        }
        Phrase { range: range_of(words), things, kind: PhraseKind::One }
    }
}

/// Whether the words are `them`, `all them` or `all of them`.
fn is_all_of(words: &[Word]) -> bool {
    words.iter().rev().skip(1).all(|word| word.is_any(ALL) || word.is_any(&["of"]))
}
