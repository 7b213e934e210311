//! Comparing names as authors and players write them.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// The form in which ids, verbs, directions and labels are compared: trimmed, in lower case, and
/// with the characters of a plain keyboard for those that word processors and input methods give.
pub fn fold(name: &str) -> Cow<'_, str> {
    let name = name.trim();
    if name.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) {
        return Cow::Borrowed(name);
    }
    let plain: String = name.nfkc().map(straightened).collect();
    Cow::Owned(plain.trim().to_lowercase().nfc().collect())
}

fn straightened(c: char) -> char {
    match c {
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        '‐' | '–' | '—' => '-',
        _ => c,
    }
}

/// The candidate that `name` is most likely a misspelling of.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Distance is quadratic in length, and nobody misspells a paragraph.
    const LONGEST: usize = 80;
    let name = fold(name);
    if name.len() > LONGEST {
        return None;
    }
    let tolerance = name.chars().count().div_ceil(3).clamp(1, 4);
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(name.len()) <= 2 * tolerance)
        .map(|candidate| (strsim::osa_distance(&name, &fold(candidate)), candidate))
        .filter(|&(distance, _)| distance <= tolerance)
        .min()
        .map(|(_, candidate)| candidate)
}

/// A suggestion to append to a message, or nothing when no candidate is close.
pub fn did_you_mean<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    nearest(name, candidates).map_or_else(String::new, |near| format!("; did you mean `{near}`?"))
}

/// A text as a message quotes it: in backticks, and cut short if it is long.
pub fn quote(text: &str) -> String {
    const LONGEST: usize = 60;
    let end = text.floor_char_boundary(LONGEST);
    format!("`{}{}`", &text[..end], if end < text.len() { "…" } else { "" })
}

/// A character that cannot be seen, or that passes for one on the keyboard.
pub struct OddCharacter {
    /// Such as "an en dash (U+2013)".
    pub name: String,
    /// What it passes for.
    pub plain: &'static str,
}

impl OddCharacter {
    pub fn advice(&self) -> String {
        match self.plain {
            "" => "delete it".into(),
            " " => "write an ordinary space".into(),
            plain => format!("write `{plain}`"),
        }
    }
}

pub fn odd_character(c: char) -> Option<OddCharacter> {
    let (name, plain) = match c {
        '\u{2013}' => ("an en dash", "-"),
        '\u{2014}' => ("an em dash", "-"),
        '\u{2212}' => ("a typeset minus sign", "-"),
        '\u{2010}'..='\u{2015}' | '\u{fe58}' | '\u{fe63}' | '\u{ff0d}' => ("a typeset dash", "-"),
        '\u{a0}' | '\u{202f}' => ("a no-break space", " "),
        '\u{2000}'..='\u{200a}' | '\u{205f}' | '\u{3000}' => ("a typeset space", " "),
        '\u{200b}' => ("an invisible zero-width space", ""),
        '\u{ad}' => ("an invisible soft hyphen", ""),
        '\u{feff}' => ("an invisible byte order mark", ""),
        '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' => {
            ("an invisible character", "")
        }
        _ if c.is_control() && !c.is_whitespace() => ("an invisible control character", ""),
        _ => return None,
    };
    Some(OddCharacter { name: format!("{name} (U+{:04X})", u32::from(c)), plain })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typeset_text_can_be_typed_on_a_plain_keyboard() {
        assert_eq!(fold("“Let’s\u{a0}go—now…”"), "\"let's go-now...\"");
        assert_eq!(fold(" ＯＰＥＮ "), "open");
        assert_eq!(fold("Cafe\u{301}"), "café");
    }

    #[test]
    fn suggests_only_close_names() {
        assert_eq!(nearest("sya", ["set", "say", "stat"]), Some("say"));
        assert_eq!(nearest("dragon", ["set", "say"]), None);
    }
}
