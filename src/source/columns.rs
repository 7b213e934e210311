//! Measures, cuts and wraps text in terminal columns, so that any script keeps borders aligned.

use std::borrow::Cow;
use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::printable;

/// A tab is always this wide, so that the widths of pieces add up to the width of the whole.
const TAB: &str = "    ";

/// One grapheme, as it is drawn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Glyph<'a> {
    /// Its bytes in the original text.
    pub bytes: Range<usize>,
    /// Safe to draw: a tab is spaces, and a control character a visible stand-in.
    pub text: Cow<'a, str>,
    pub width: usize,
}

pub fn glyphs(text: &str) -> impl DoubleEndedIterator<Item = Glyph<'_>> {
    text.grapheme_indices(true).map(|(start, grapheme)| {
        let text = match grapheme {
            "\t" => TAB.into(),
            "\n" | "\r\n" => "↵".into(),
            _ => printable(grapheme),
        };
        Glyph { bytes: start..start + grapheme.len(), width: text.width(), text }
    })
}

/// The columns that the text takes on one line.
pub fn width(text: &str) -> usize {
    glyphs(text).map(|glyph| glyph.width).sum()
}

/// The text as one line that is safe to draw.
pub fn one_line(text: &str) -> String {
    glyphs(text).map(|glyph| glyph.text).collect()
}

/// One safe line of at most `columns`, which ends in `…` if it was cut. Only that much is read.
pub fn truncate(text: &str, columns: usize) -> String {
    let (mut line, mut used, mut before_ellipsis) = (String::new(), 0, 0);
    for glyph in glyphs(text) {
        used += glyph.width;
        if used > columns {
            line.truncate(before_ellipsis);
            line.extend((columns > 0).then_some('…'));
            break;
        }
        line.push_str(&glyph.text);
        if used < columns {
            before_ellipsis = line.len();
        }
    }
    line
}

/// The byte range of each row, broken at line feeds and, where possible, after spaces.
/// The spaces at a break stay on its row, and may overhang it. There is always at least one row.
pub fn wrap(text: &str, columns: usize) -> Vec<Range<usize>> {
    let mut rows = Vec::new();
    let (mut start, mut used) = (0, 0);
    // The latest place to break, and the columns used before it.
    let mut opening: Option<(usize, usize)> = None;
    for glyph in glyphs(text) {
        let original = &text[glyph.bytes.clone()];
        if original.ends_with('\n') {
            rows.push(start..glyph.bytes.start);
            (start, used, opening) = (glyph.bytes.end, 0, None);
            continue;
        }
        while original != " " && used > 0 && used + glyph.width > columns {
            let (end, spent) = opening.take().unwrap_or((glyph.bytes.start, used));
            rows.push(start..end);
            (start, used) = (end, used - spent);
        }
        used += glyph.width;
        // Scripts of wide characters have no spaces, and break anywhere.
        if original == " " || glyph.width > 1 {
            opening = Some((glyph.bytes.end, used));
        }
    }
    rows.push(start..text.len());
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(text: &str, columns: usize) -> Vec<&str> {
        wrap(text, columns).into_iter().map(|row| &text[row]).collect()
    }

    #[test]
    fn width_counts_columns() {
        let cases = [("東京", 4), ("e\u{301}", 1), ("👩‍👩‍👧", 2), ("❤️", 2), ("\ta", 5), ("\x1b", 1)];
        for (text, columns) in cases {
            assert_eq!(width(text), columns, "{text:?}");
        }
    }

    #[test]
    fn truncation_keeps_graphemes_whole() {
        assert_eq!(truncate("東京都", 6), "東京都");
        assert_eq!(truncate("東京都", 4), "東…");
        assert_eq!(truncate("e\u{301}e\u{301}e", 2), "e\u{301}…");
        assert_eq!(truncate("a\x1b\nb", 9), "a␛↵b");
        assert_eq!(truncate("ab", 0), "");
    }

    #[test]
    fn wrapping_prefers_spaces() {
        assert_eq!(rows("the old lamp\n\nburns", 7), ["the old ", "lamp", "", "burns"]);
        assert_eq!(rows("a lighthouse", 5), ["a ", "light", "house"]);
        assert_eq!(rows("東京都の灯台", 5), ["東京", "都の", "灯台"]);
        assert_eq!(rows("東京", 0), ["東", "京"]);
        assert_eq!(rows("", 5), [""]);
    }
}
