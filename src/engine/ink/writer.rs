//! Puts pieces of text together into lines, by ink's rules for glue and spaces.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::world::Value;

/// The text that has been written and not yet said. It is empty whenever ink waits.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(in crate::engine) struct Writer {
    output: Line,
    /// The strings that are being built, innermost last. Text goes to that one.
    strings: Vec<Line>,
}

pub(in crate::engine) enum Piece<'a> {
    Text(Cow<'a, Arc<str>>),
    Glue,
    Tag(Arc<str>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(in crate::engine) struct Line {
    pub text: String,
    pub tags: Vec<Arc<str>>,
    /// A line end has come, which glue can still take back.
    pub has_ended: bool,
    /// Line ends are dropped until there are more words.
    is_glued: bool,
    /// The length of the text up to the last piece that was more than spaces.
    solid: usize,
    /// Where the text stood at the start of each running function that has written no words.
    /// Such a function's line ends are dropped.
    silent_functions: Vec<usize>,
}

fn is_blank(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b' ' | b'\t'))
}

impl Writer {
    /// Whether it holds nothing but the spaces that the start of a line drops, as after a divert.
    pub(super) fn is_blank(&self) -> bool {
        self.strings.is_empty() && self.output.tags.is_empty() && is_blank(&self.output.text)
    }

    pub fn weight(&self) -> usize {
        let line = |line: &Line| line.text.len() + 64 * line.tags.len();
        self.strings.iter().chain([&self.output]).map(line).sum()
    }

    /// The calls that were writing have been dropped.
    pub fn abandon_calls(&mut self) {
        self.strings.clear();
        self.output.silent_functions.clear();
    }

    pub(super) fn line(&mut self) -> &mut Line {
        self.strings.last_mut().unwrap_or(&mut self.output)
    }

    pub(super) fn output(&mut self) -> &mut Line {
        &mut self.output
    }

    pub(super) fn is_in_string(&self) -> bool {
        !self.strings.is_empty()
    }

    pub(super) fn start_string(&mut self) {
        self.strings.push(Line::default());
    }

    pub(super) fn end_string(&mut self) -> Line {
        self.strings.pop().unwrap_or_default()
    }
}

impl Line {
    pub fn is_empty(&self) -> bool {
        self.text.is_empty() && self.tags.is_empty() && !self.is_glued
    }

    /// Whether this piece is the start of another line.
    pub fn is_ended_by(&self, piece: &Piece) -> bool {
        self.has_ended
            && match piece {
                Piece::Text(text) => !is_blank(text),
                Piece::Tag(_) => true,
                Piece::Glue => false,
            }
    }

    pub fn add(&mut self, piece: Piece) {
        if self.is_ended_by(&piece) {
            self.text.push('\n');
            self.has_ended = false;
        }
        match piece {
            Piece::Glue => (self.has_ended, self.is_glued) = (false, true),
            Piece::Text(_) if self.has_ended => {}
            Piece::Text(text) if is_blank(&text) => self.text.push_str(&text),
            Piece::Text(text) => {
                self.text.push_str(&text);
                self.is_glued = false;
                self.note_words();
            }
            Piece::Tag(tag) => {
                self.tags.push(tag);
                self.note_words();
            }
        }
    }

    fn note_words(&mut self) {
        self.solid = self.text.len();
        self.silent_functions.clear();
    }

    pub fn end(&mut self) {
        self.has_ended |= !self.is_empty() && !self.is_glued && self.silent_functions.is_empty();
    }

    pub fn start_function(&mut self) {
        self.silent_functions.push(self.text.len());
    }

    /// A function's text runs on into its caller's.
    pub fn end_function(&mut self) {
        let end = self.silent_functions.pop().unwrap_or_else(|| {
            self.has_ended = false;
            self.solid
        });
        self.text.truncate(self.text.floor_char_boundary(end));
    }

    /// Takes the tidied text and the tags out, to be said. The running functions go on.
    pub fn take(&mut self) -> (Arc<str>, Vec<Arc<str>>) {
        let text = tidied(&self.text);
        self.start_again();
        if !self.silent_functions.is_empty() {
            self.silent_functions.fill(0);
        }
        (text, std::mem::take(&mut self.tags))
    }

    /// Leaves a blank line as it would be once words had been added to it and taken.
    pub fn drop_blanks(&mut self) {
        self.start_again();
        self.silent_functions.clear();
    }

    fn start_again(&mut self) {
        self.text.clear();
        (self.has_ended, self.is_glued, self.solid) = (false, false, 0);
    }

    /// A string or, to keep the tags, a list of the string and then them.
    pub fn into_value(mut self, keeps_tags: bool) -> Value {
        self.text.extend(self.has_ended.then_some('\n'));
        if !keeps_tags {
            return self.text.into();
        }
        let tags = self.tags.into_iter().map(Value::Str);
        Value::list([self.text.into()].into_iter().chain(tags).collect())
    }
}

/// Whether ink would say this line as it is: it has words, and one space between each two.
pub fn is_tidy(text: &str) -> bool {
    let [first, rest @ ..] = text.as_bytes() else { return false };
    // With no early exit, this compiles to vector instructions.
    let pairs = text.as_bytes().iter().zip(rest);
    let is_untidy = pairs.fold(false, |found, (&before, &byte)| {
        found | (byte == b'\t') | (byte == b'\n') | (byte == b' ') & (before == b' ')
    });
    !is_untidy && !matches!(first, b' ' | b'\t' | b'\n') && !text.ends_with(' ')
}

/// One space between words, and none at either end of a line.
pub(super) fn tidied(text: &str) -> Arc<str> {
    if is_tidy(text) {
        return text.into();
    }
    let mut tidy = String::with_capacity(text.len());
    for line in text.split('\n') {
        for word in line.split([' ', '\t']).filter(|word| !word.is_empty()) {
            tidy.extend((!tidy.is_empty() && !tidy.ends_with('\n')).then_some(' '));
            tidy.push_str(word);
        }
        tidy.push('\n');
    }
    tidy.trim_matches('\n').into()
}
