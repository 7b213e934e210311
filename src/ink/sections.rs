//! Cuts a file into sections, and parses one.

use std::borrow::Cow;

use super::cursor::{COMMENT, Parser, is_space};
use super::{HeaderKind, Range, Section};

/// The text with each byte of a comment replaced by a zero, and where a `/*` is left open.
/// As in ink, `//` starts a comment even inside a string.
pub fn without_comments(text: &str) -> (Cow<'_, str>, Option<usize>) {
    let (mut clean, mut copied, mut at, mut unclosed) = (String::new(), 0, 0, None);
    while let Some(start) = text[at..].find('/').map(|found| at + found) {
        let body = text.get(start + 2..).unwrap_or_default();
        let length = match text.as_bytes().get(start + 1) {
            Some(b'/') => body.find('\n'),
            Some(b'*') => {
                let length = body.find("*/").map(|end| end + 2);
                unclosed = length.is_none().then_some(start);
                length
            }
            _ => {
                at = start + 1;
                continue;
            }
        };
        at = length.map_or(text.len(), |length| start + 2 + length);
        clean.reserve(text.len() - clean.len());
        clean.push_str(&text[copied..start]);
        let blank = |byte| char::from(if byte == b'\n' { byte } else { COMMENT });
        clean.extend(text[start..at].bytes().map(blank));
        copied = at;
    }
    if copied == 0 {
        return (Cow::Borrowed(text), None);
    }
    clean.push_str(&text[copied..]);
    (Cow::Owned(clean), unclosed)
}

/// The sections of a text without comments. The first is the top of the file, and may be empty.
pub fn split(text: &str) -> Vec<Range> {
    let mut starts = vec![0];
    let mut at = 0;
    while let Some(sign) = text[at..].find('=').map(|found| at + found) {
        let indent = text.as_bytes()[..sign].iter().rev().take_while(|&&byte| is_space(byte));
        let start = sign - indent.count();
        at = text[sign..].find('\n').map_or(text.len(), |end| sign + end);
        let starts_line = start == 0 || text.as_bytes()[start - 1] == b'\n';
        if starts_line && is_header(&text[sign..at]) {
            starts.push(sign);
        }
    }
    let ends = starts.iter().skip(1).copied().chain([text.len()]);
    starts.iter().zip(ends).map(|(&start, end)| Range::new(start, end)).collect()
}

/// Parses one of the ranges that [`split`] gives.
pub fn parse_section(text: &str) -> Section {
    let mut parser = Parser::new(text);
    let header = parser.header_kind().map(|kind| parser.header(kind));
    let body = parser.statements();
    parser.problems.extend(parser.past_limit);
    Section { header, body, declarations: parser.declarations, problems: parser.problems }
}

/// The paths that a file includes.
pub fn includes(text: &str) -> Vec<String> {
    let path = |line: &str| {
        let mut parser = Parser::new(line);
        parser.skip_spaces();
        parser.eat_word("INCLUDE").then(|| parser.rest_of_line().of(line).replace('\0', ""))
    };
    without_comments(text).0.lines().filter_map(path).collect()
}

/// Whether a line, without its indentation, starts a section.
pub fn is_header(line: &str) -> bool {
    Parser::new(line).header_kind().is_some()
}

/// Whether a text starts with an expression, and one of these characters follows that.
pub fn is_code_before(text: &str, ends: &[u8]) -> bool {
    let mut parser = Parser::new(text);
    parser.expression().is_ok() && parser.peek().is_some_and(|next| ends.contains(&next))
}

/// The length of the `&` or the `shuffle once:` that the inside of a sequence starts with.
pub fn order_length(text: &str) -> usize {
    let mut parser = Parser::new(text);
    parser.order().map_or(0, |_| parser.at)
}

impl Parser<'_> {
    /// One `=` starts a stitch only if a name follows. Otherwise it is text.
    fn header_kind(&self) -> Option<HeaderKind> {
        let mut ahead = Parser::new(self.text);
        if ahead.sees("==") {
            return Some(HeaderKind::Knot);
        }
        ahead.eat("=").then(|| ahead.name())?.map(|_| HeaderKind::Stitch)
    }
}
