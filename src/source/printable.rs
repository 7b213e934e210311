//! Keeps a story's text from acting on the terminal.

use std::borrow::Cow;

/// Replaces control characters, other than line feeds and tabs, with visible stand-ins.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_plain_ascii = text.bytes().fold(true, |all, byte| all & matches!(byte, b' '..=b'~'));
    if is_plain_ascii || text.chars().all(|c| stand_in(c).is_none()) {
        return Cow::Borrowed(text);
    }
    Cow::Owned(text.chars().map(|c| stand_in(c).unwrap_or(c)).collect())
}

fn stand_in(c: char) -> Option<char> {
    const CONTROL_PICTURES: u32 = 0x2400;
    match c {
        '\n' | '\t' => None,
        '\0'..='\x1f' => char::from_u32(CONTROL_PICTURES + c as u32),
        '\x7f' => Some('␡'),
        // C1 controls, line separators, and the overrides that reorder what is around them.
        '\u{80}'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => Some('\u{fffd}'),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn escape_sequences_become_visible() {
        assert_eq!(super::printable("a\x1b[2J\u{9b}\r\n\t東"), "a␛[2J\u{fffd}␍\n\t東");
    }
}
