//! What can be written at a cursor. It reads only the cursor's line, so broken text is no obstacle.

mod code;
mod json;
mod lua;

use std::ops::Range;

use super::shape::Holds;
use super::vocabulary::Name;
use super::{Analysis, Lexed, Slot, Within};
use crate::load::{BLOCKS, SymbolKind};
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

impl Analysis {
    pub fn complete(&self, cursor: Cursor) -> Completions {
        let mut offer =
            Offer { analysis: self, cursor, prefix: String::new(), found: Completions::default() };
        match (&cursor.lexed.slot, cursor.lexed.end) {
            (_, Within::Comment) => {}
            (Some(slot), Within::Code) => offer.json_outside_string(slot),
            (Some(slot), Within::String(start)) => offer.json_string(slot, &cursor.before[start..]),
            (None, Within::Code) => offer.lua_code(),
            (None, Within::String(start)) => offer.lua_string(start),
        }
        let Offer { mut found, prefix, .. } = offer;
        found.items.sort_by_key(|item| fold(&item.label) != prefix);
        let typed = cursor.before.get(found.bytes.start..);
        found.are_likely &= found.items.first().is_some_and(|first| Some(&*first.before) != typed);
        found
    }
}

/// How the block or the `story` function at the end of `before` is written.
pub fn hint(lexed: &Lexed, before: &str) -> Option<String> {
    let name = match (&lexed.slot, lexed.end) {
        (_, Within::Comment) => return None,
        (Some(Slot::Params(block)), _) => block,
        (Some(Slot::Value(Holds::Block) | Slot::Element(Holds::Block)), Within::String(start)) => {
            before[start..].split_whitespace().next()?
        }
        (Some(_), _) => return None,
        (None, _) => {
            let member = lua::open_call(before)?;
            return Some(format!("story.{}  {}", member.syntax, member.summary));
        }
    };
    let block = BLOCKS.iter().find(|block| block.name.eq_ignore_ascii_case(name))?;
    Some(format!("{}  {}", block.syntax, block.summary))
}

/// Gathers the completions that start with what was typed.
struct Offer<'a> {
    analysis: &'a Analysis,
    cursor: Cursor<'a>,
    /// Folded.
    prefix: String,
    found: Completions,
}

impl Offer<'_> {
    /// Says which end of the text before the cursor is being completed.
    fn replacing(&mut self, typed: &str) {
        let end = self.cursor.before.len();
        self.prefix = fold(typed).into();
        (self.found.bytes, self.found.are_likely) = (end - typed.len()..end, true);
    }

    fn add(&mut self, label: &str, detail: &str, before: String, after: &str) {
        if self.found.items.len() < MOST && fold(label).starts_with(&self.prefix) {
            let (label, detail, after) = (label.into(), detail.into(), after.into());
            self.found.items.push(Completion { label, detail, before, after });
        }
    }

    fn add_word(&mut self, word: &str, detail: &str) {
        self.add(word, detail, word.into(), "");
    }

    /// `spell` writes a name as this place needs it, if it can stand here.
    fn add_names(&mut self, kinds: &[SymbolKind], spell: impl Fn(&Name) -> Option<String>) {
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
fn split_last_word(text: &str) -> (&str, &str) {
    text.split_at(text.trim_end_matches(is_name_char).len())
}
