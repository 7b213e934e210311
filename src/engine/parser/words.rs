//! The words of a command, and how well they name something.

use std::borrow::Cow;

use crate::engine::Key;
use crate::engine::reader::Reader;
use crate::source::fold;
use crate::world::{ATTR, EntityId, Value};

#[derive(Debug)]
pub(super) struct Word<'a> {
    pub typed: &'a str,
    pub folded: Cow<'a, str>,
}

/// How loosely some words name a thing. Lower is closer, and an exact id is 0.
pub(super) type Looseness = usize;

fn is_gap(c: char) -> bool {
    c.is_whitespace() || matches!(c, '"' | '“' | '”')
}

fn parts(text: &str) -> impl Iterator<Item = &str> {
    text.split(is_gap).filter(|part| !part.is_empty())
}

pub(super) fn split(text: &str) -> Vec<Word<'_>> {
    parts(text).map(|typed| Word { typed, folded: fold(typed) }).collect()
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

pub(super) fn joined(words: &[Word]) -> String {
    words.iter().map(|word| word.typed).collect::<Vec<_>>().join(" ")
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

impl Reader<'_> {
    /// An id beats a name or an alias that is as close, so an id always picks its own thing.
    pub(super) fn naming(&self, words: &[Word], thing: EntityId) -> Option<Looseness> {
        let by_id = likeness(words, &self.entity_ref(thing).id).map(|loose| 2 * loose);
        let given = [ATTR.name, ATTR.aliases].map(|name| self.get(Key::Attr(thing, name)));
        let names =
            given.iter().flat_map(|value| value.as_list().unwrap_or(std::slice::from_ref(value)));
        let by_name = names.filter_map(Value::as_str).filter_map(|name| likeness(words, name));
        by_name.map(|loose| 2 * loose + 1).chain(by_id).min()
    }
}
