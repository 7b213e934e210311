//! A cursor, and the completions that are found for it.

use std::ops::Range;

use super::super::vocabulary::Name;
use super::super::{Analysis, Lexed};
use crate::load::{SymbolKind, escape};
use crate::source::fold;
use crate::world::is_name_char;

const MOST: usize = 60;

#[derive(Clone, Copy, Debug)]
pub struct Cursor<'a> {
    pub path: &'a str,
    /// From 1.
    pub line: u32,
    /// The line, on either side of the cursor.
    pub before: &'a str,
    pub after: &'a str,
    /// What the lexer made of `before`.
    pub lexed: &'a Lexed,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Completion {
    pub label: String,
    pub detail: String,
    /// The new text, on either side of where the cursor ends up.
    pub before: String,
    pub after: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Completions {
    /// What each replaces, in the line.
    pub bytes: Range<usize>,
    pub items: Vec<Completion>,
    /// Whether they are worth showing unasked.
    pub are_likely: bool,
}

/// Gathers the completions that start with what was typed.
pub struct Offer<'a> {
    pub analysis: &'a Analysis,
    pub cursor: Cursor<'a>,
    /// Folded.
    pub prefix: String,
    pub found: Completions,
}

impl Offer<'_> {
    /// Says which end of the text before the cursor is being completed.
    pub fn replacing(&mut self, typed: &str) {
        let end = self.cursor.before.len();
        self.prefix = fold(typed).into();
        (self.found.bytes, self.found.are_likely) = (end - typed.len()..end, true);
    }

    pub fn add(&mut self, label: &str, detail: &str, before: String, after: &str) {
        if self.found.items.len() < MOST && fold(label).starts_with(&self.prefix) {
            let (label, detail, after) = (label.into(), detail.into(), after.into());
            self.found.items.push(Completion { label, detail, before, after });
        }
    }

    pub fn add_word(&mut self, word: &str, detail: &str) {
        self.add(word, detail, word.into(), "");
    }

    pub fn add_ids(&mut self, kinds: &[SymbolKind]) {
        self.add_names(kinds, |name| Some(escape(&name.text)));
    }

    /// `spell` writes a name as this place needs it, if it can stand here.
    pub fn add_names(&mut self, kinds: &[SymbolKind], spell: impl Fn(&Name) -> Option<String>) {
        let (vocabulary, prefix) = (&self.analysis.vocabulary, self.prefix.clone());
        for &kind in kinds {
            let near = vocabulary.around(self.cursor.path, self.cursor.line);
            let everywhere = vocabulary.starting(kind, &prefix).take(MOST);
            for name in near.filter(|name| name.kind == kind).chain(everywhere) {
                let is_new =
                    |item: &Completion| item.label != *name.text || item.detail != name.detail;
                if let Some(text) = spell(name).filter(|_| self.found.items.iter().all(is_new)) {
                    self.add(&name.text, &name.detail, text, "");
                }
            }
        }
    }
}

/// Splits off the name that a text ends with, which may be empty.
pub fn split_last_word(text: &str) -> (&str, &str) {
    text.split_at(text.trim_end_matches(is_name_char).len())
}
