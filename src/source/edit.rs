//! What an edit has changed in a text, and where it has moved the rest.

use std::ops::Range;

use super::{FileId, Span};

/// How a stretch of text has moved.
#[derive(Clone, Copy, Debug)]
pub struct Shift {
    to: FileId,
    /// It wraps around for a move towards the start.
    bytes: u32,
}

impl Shift {
    pub fn between(from: Span, to: Span) -> Self {
        Self { to: to.file, bytes: to.start.wrapping_sub(from.start) }
    }

    pub fn then(self, next: Self) -> Self {
        Self { to: next.to, bytes: self.bytes.wrapping_add(next.bytes) }
    }

    /// Moves a span that lies in the text.
    pub fn apply(self, span: &mut Span) {
        let [start, end] = [span.start, span.end].map(|offset| offset.wrapping_add(self.bytes));
        *span = Span { file: self.to, start, end };
    }
}

/// Some text has been replaced, so all that follows it in its file has moved.
#[derive(Clone, Copy, Debug)]
pub struct Splice {
    /// What was replaced, in the old text.
    pub old: Span,
    /// In bytes. It wraps around if the text has shrunk.
    pub growth: u32,
}

impl Splice {
    /// The replacement, in the new text.
    pub fn new_span(self) -> Span {
        Span { end: self.old.end.wrapping_add(self.growth), ..self.old }
    }

    /// Moves a span that has neither end inside what was replaced.
    pub fn apply(self, span: &mut Span) {
        for offset in [&mut span.start, &mut span.end] {
            if span.file == self.old.file && *offset >= self.old.end {
                *offset = offset.wrapping_add(self.growth);
            }
        }
    }
}

/// The bytes of the old text that lie between what the two have in common at each end.
pub fn changed_range(old: &str, new: &str) -> Range<usize> {
    /// Whole blocks are compared first, since that is far faster than a byte at a time.
    const BLOCK: usize = 1024;
    let (old, new) = (old.as_bytes(), new.as_bytes());
    let blocks = old.chunks_exact(BLOCK).zip(new.chunks_exact(BLOCK));
    let skip = BLOCK * blocks.take_while(|(a, b)| a == b).count();
    let start = skip + old[skip..].iter().zip(&new[skip..]).take_while(|(a, b)| a == b).count();
    let (old_rest, new_rest) = (&old[start..], &new[start..]);
    let blocks = old_rest.rchunks_exact(BLOCK).zip(new_rest.rchunks_exact(BLOCK));
    let skip = BLOCK * blocks.take_while(|(a, b)| a == b).count();
    let bytes = old_rest.iter().rev().skip(skip).zip(new_rest.iter().rev().skip(skip));
    start..old.len() - skip - bytes.take_while(|(a, b)| a == b).count()
}
