//! The built-in verbs and directions, and their short forms.

use super::words::{Word, after, split};

pub(super) const PREPOSITIONS: &[&str] = &["on", "with", "in", "into", "onto", "to", "at"];

/// Each verb, and the others that mean the same.
pub(super) const VERBS: [(&str, &[&str]); 12] = [
    ("go", &["walk", "go to", "walk to"]),
    ("look", &["look at"]),
    ("examine", &["x"]),
    ("take", &["pickup", "pick up"]),
    ("drop", &[]),
    ("talk", &["talk to"]),
    ("wait", &[]),
    ("inventory", &["inv", "i", "view inventory"]),
    ("items", &[]),
    ("npcs", &[]),
    ("view quests", &[]),
    ("help", &[]),
];

/// First words that stand for others, once the command has meant nothing as it was typed.
const SHORTHANDS: [(&str, &str); 7] = [
    ("get", "take"),
    ("l", "look"),
    ("x", "examine"),
    ("z", "wait"),
    ("enter", "in"),
    ("exit", "out"),
    ("leave", "out"),
];

pub(super) const SHORT_DIRECTIONS: [(&str, &str); 10] = [
    ("n", "north"),
    ("s", "south"),
    ("e", "east"),
    ("w", "west"),
    ("u", "up"),
    ("d", "down"),
    ("ne", "northeast"),
    ("nw", "northwest"),
    ("se", "southeast"),
    ("sw", "southwest"),
];

pub(super) fn synonyms_of(verb: &str) -> &'static [&'static str] {
    VERBS.iter().find(|(name, _)| *name == verb).map_or(&[], |(_, synonyms)| synonyms)
}

pub(super) fn longhand(word: &str) -> Option<&'static str> {
    SHORTHANDS.iter().find(|(short, _)| *short == word).map(|(_, long)| *long)
}

/// Every way to spell a built-in verb.
pub(super) fn spellings() -> impl Iterator<Item = &'static str> {
    let verbs = VERBS.iter().flat_map(|(verb, synonyms)| synonyms.iter().chain([verb]));
    verbs.chain(SHORTHANDS.iter().map(|(short, _)| short)).copied()
}

/// The built-in verb that the words start with, or else the first of them, and what follows.
pub(super) fn split_verb<'w, 'a>(words: &'w [Word<'a>]) -> (&'w str, &'w [Word<'a>]) {
    let spellings = VERBS.iter().flat_map(|(verb, synonyms)| {
        synonyms.iter().chain([verb]).filter_map(move |typed| Some((*verb, after(typed, words)?)))
    });
    let first = words.split_first().map(|(first, rest)| (&*first.folded, rest));
    spellings.min_by_key(|(_, rest)| rest.len()).or(first).unwrap_or(("", words))
}

/// Whether the word is one of the usual directions, whether or not it leads anywhere.
pub(super) fn is_direction(word: &Word) -> bool {
    word.is_any(&["in", "out", "exit", "leave"])
        || SHORT_DIRECTIONS.iter().any(|(short, long)| word.is_any(&[short, long]))
}

pub(super) fn is_again(text: &str) -> bool {
    matches!(&split(text)[..], [word] if word.is_any(&["again", "g"]))
}
