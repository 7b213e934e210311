//! The words of a command, and how well they match a name.

use std::borrow::Cow;
use std::ops::Range;

use crate::source::fold;

#[derive(Clone, Debug)]
pub(super) struct Word<'a> {
    pub typed: &'a str,
    pub folded: Cow<'a, str>,
    /// Its bytes in the line.
    pub range: Range<usize>,
}

impl Word<'_> {
    pub fn is_any(&self, words: &[&str]) -> bool {
        words.contains(&&*self.folded)
    }
}

/// How loosely some words name a thing. Lower is closer, and an exact id is 0.
pub(super) type Looseness = usize;

fn is_gap(c: char) -> bool {
    c.is_whitespace() || matches!(c, '"' | '“' | '”')
}

fn parts(text: &str) -> impl Iterator<Item = &str> {
    text.split(is_gap).filter(|part| !part.is_empty())
}

fn parts_and_commas(text: &str) -> impl Iterator<Item = &str> {
    let pieces = parts(text).flat_map(|part| part.split_inclusive(','));
    let apart = pieces.flat_map(|piece| {
        let (word, comma) = piece.split_at(piece.trim_end_matches(',').len());
        [word, comma]
    });
    apart.filter(|part| !part.is_empty())
}

fn word<'a>(text: &'a str, typed: &'a str) -> Word<'a> {
    let start = typed.as_ptr().addr() - text.as_ptr().addr();
    Word { typed, folded: fold(typed), range: start..start + typed.len() }
}

pub(super) fn split(text: &str) -> Vec<Word<'_>> {
    parts(text).map(|typed| word(text, typed)).collect()
}

/// Each comma is a word of its own.
pub(super) fn split_at_commas(text: &str) -> Vec<Word<'_>> {
    parts_and_commas(text).map(|typed| word(text, typed)).collect()
}

pub(super) fn range_of(words: &[Word]) -> Range<usize> {
    words.first().zip(words.last()).map_or(0..0, |(first, last)| first.range.start..last.range.end)
}

pub(super) fn is_article(word: &str) -> bool {
    matches!(word, "a" | "an" | "the")
}

/// The last word is kept even if it is an article, since it may be a name.
pub(super) fn without_articles<'w, 'a>(mut words: &'w [Word<'a>]) -> &'w [Word<'a>] {
    while let [first, _, ..] = words
        && is_article(&first.folded)
    {
        words = &words[1..];
    }
    words
}

/// What follows a folded phrase that the words start with.
pub(super) fn after<'w, 'a>(phrase: &str, words: &'w [Word<'a>]) -> Option<&'w [Word<'a>]> {
    parts(phrase).try_fold(words, |words, part| match words {
        [first, rest @ ..] if first.folded == part => Some(rest),
        _ => None,
    })
}

/// With one space wherever there was a gap.
pub(super) fn joined(words: &[Word]) -> String {
    let mut text = String::new();
    for (at, word) in words.iter().enumerate() {
        if at > 0 && words[at - 1].range.end != word.range.start {
            text.push(' ');
        }
        text.push_str(word.typed);
    }
    text
}

/// 0 for the name itself, 1 if only articles differ, and 2 with spaces for its underscores.
pub(super) fn likeness(words: &[Word], name: &str) -> Option<Looseness> {
    let name = fold(name);
    let typed = || words.iter().map(|word| &*word.folded);
    let bare = || typed().filter(|word| !is_article(word));
    if !words.is_empty() && typed().eq(parts(&name)) {
        return Some(0);
    }
    bare().next()?;
    if bare().eq(parts(&name).filter(|part| !is_article(part))) {
        return Some(1);
    }
    let spaced = parts(&name).flat_map(|part| part.split('_'));
    bare().eq(spaced.filter(|part| !is_article(part))).then_some(2)
}

/// Whether a typed word is one of the words of a folded name. Punctuation may be left out, but not
/// added: a full stop that is no part of the name ends the command.
pub(super) fn is_part_of(typed: &str, name: &str) -> bool {
    name.contains(typed) && parts_and_commas(name).any(|part| is_spelling_of(typed, part))
}

/// Whether a typed word is the one that says what the thing is, as `key` is in `key of the gate`.
pub(super) fn is_head_of(typed: &str, name: &str) -> bool {
    let head = parts_and_commas(name).take_while(|part| !matches!(*part, "of" | ",")).last();
    head.is_some_and(|head| is_spelling_of(typed, head))
}

fn is_spelling_of(typed: &str, part: &str) -> bool {
    let plain = part.trim_matches(|c: char| !c.is_alphanumeric());
    typed == part
        || typed == plain
        || plain.strip_suffix("'s") == Some(typed)
        || plain.split(['-', '_']).any(|piece| piece == typed)
}

/// Whether the words hold a folded phrase, whatever their punctuation.
pub(super) fn mentions(words: &[Word], phrase: &str) -> bool {
    let starts_at = |start: usize| {
        let mut words = words[start..].iter();
        parts(phrase).all(|part| words.next().is_some_and(|it| is_spelling_of(part, &it.folded)))
    };
    (0..words.len()).any(starts_at)
}
