//! A string from a world's file that knows where each of its bytes was written.

use std::borrow::Cow;
use std::fmt;
use std::ops::{Deref, Range};

use crate::load::Setting;
use crate::source::{FileId, Span, quote};

/// The offset just after an escape: in the decoded string, and as written.
pub type Shift = (u32, u32);

#[derive(Clone, Copy, Debug)]
pub struct Text<'a> {
    text: &'a str,
    /// The whole string as written, without its quotes.
    written: Span,
    /// Where this part starts in the whole decoded string.
    offset: u32,
    shifts: &'a [Shift],
    pub setting: Setting,
}

impl<'a> Text<'a> {
    pub(super) fn new(text: &'a str, written: Span, shifts: &'a [Shift]) -> Self {
        Self { text, written, offset: 0, shifts, setting: Setting::Field }
    }

    /// Text that stands in a file just as it is.
    pub fn at(text: &'a str, span: Span) -> Self {
        Self::new(text, span, &[]).within(Setting::Word)
    }

    /// Text that is in no file.
    pub fn typed(text: &'a str) -> Self {
        Self::new(text, Span::new(FileId(u32::MAX), 0, text.len()), &[])
    }

    pub fn as_str(self) -> &'a str {
        self.text
    }

    #[inline]
    pub fn span(self) -> Span {
        let end = self.offset + self.text.len() as u32;
        Span { start: self.in_file(self.offset), end: self.in_file(end), ..self.written }
    }

    fn in_file(self, offset: u32) -> u32 {
        let passed = &self.shifts[..self.shifts.partition_point(|shift| shift.0 <= offset)];
        let (decoded, written) = passed.last().copied().unwrap_or_default();
        (self.written.start + written + offset - decoded).min(self.written.end)
    }

    #[inline]
    pub fn slice(self, range: Range<usize>) -> Self {
        let offset = self.offset + range.start as u32;
        Self { text: &self.text[range], offset, setting: Setting::Word, ..self }
    }

    pub fn before(self, end: usize) -> Self {
        self.slice(0..end)
    }

    pub fn after(self, start: usize) -> Self {
        self.slice(start..self.text.len())
    }

    /// All from this part to the end of a later part of the same string.
    pub fn through(self, later: Self) -> Option<Span> {
        (self.written == later.written).then(|| Span { end: later.span().end, ..self.span() })
    }

    #[inline]
    pub fn trimmed(self) -> Self {
        let ends = [self.text.bytes().next(), self.text.bytes().next_back()];
        if ends.iter().flatten().all(u8::is_ascii_graphic) { self } else { self.without_spaces() }
    }

    fn without_spaces(self) -> Self {
        let rest = self.text.trim_start();
        let start = self.text.len() - rest.len();
        self.slice(start..start + rest.trim_end().len()).within(self.setting)
    }

    pub fn within(self, setting: Setting) -> Self {
        Self { setting, ..self }
    }

    /// The trimmed parts on either side of the first separator.
    pub fn split_around(self, separator: char) -> Option<(Self, Self)> {
        let at = self.text.find(separator)?;
        Some((self.before(at).trimmed(), self.after(at + separator.len_utf8()).trimmed()))
    }

    /// The first word, and the rest without the spaces around it.
    pub fn split_word(self) -> (Self, Self) {
        let all = self.trimmed();
        let end = all.text.find(char::is_whitespace).unwrap_or(all.text.len());
        (all.before(end), all.after(end).trimmed())
    }

    /// What the text means, which between single quotes is with each `''` as one apostrophe.
    pub fn meaning(self) -> Cow<'a, str> {
        if self.setting == Setting::Quoted && self.text.contains('\'') {
            return self.text.replace("''", "'").into();
        }
        self.text.into()
    }
}

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        self.text
    }
}

/// As a message quotes it.
impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&quote(&self.meaning()))
    }
}

/// The text as it is written between the quotes of a JSON string.
pub fn escape(text: &str) -> String {
    let quoted = serde_json::Value::from(text).to_string();
    quoted[1..quoted.len() - 1].into()
}

/// Lines up a decoded string with its spelling in JSON.
pub(super) fn shifts(decoded: &str, written: &str) -> Box<[Shift]> {
    let mut at = 0;
    let shift = |(offset, c): (usize, char)| {
        let (is_escape, length) = match written.as_bytes().get(at..) {
            Some([b'\\', b'u', ..]) => (true, 6 * c.len_utf16()),
            Some([b'\\', ..]) => (true, 2),
            _ => (false, c.len_utf8()),
        };
        at += length;
        is_escape.then_some(((offset + c.len_utf8()) as u32, at as u32))
    };
    decoded.char_indices().filter_map(shift).collect()
}
