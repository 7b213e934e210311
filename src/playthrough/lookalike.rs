//! Names the difference between two lines that look the same.

use unicode_normalization::UnicodeNormalization;

use crate::source::odd_character;

/// A sentence on the first character that differs, if a reader could miss every difference.
pub fn explain(expected: &str, said: &str) -> Option<String> {
    if !appearance(expected).eq(appearance(said)) {
        return None;
    }
    let column = expected.chars().zip(said.chars()).take_while(|(a, b)| a == b).count();
    let [expected, said] = [expected, said].map(|line| name(line.chars().nth(column)));
    Some(format!("at column {}, the file has {expected} and the story has {said}", column + 1))
}

/// The line as it looks, apart from its spacing.
fn appearance(line: &str) -> impl Iterator<Item = char> {
    line.nfkd().filter(|&c| !c.is_whitespace() && !is_invisible(c)).map(|c| match c {
        '‘' | '’' | 'ʼ' | '′' | '`' => '\'',
        '“' | '”' => '"',
        _ if odd_character(c).is_some_and(|it| it.plain == "-") => '-',
        _ => LOOKALIKES.chars().zip(LATIN.chars()).find(|it| it.0 == c).map_or(c, |it| it.1),
    })
}

/// Cyrillic and Greek letters, and the Latin ones that they look like.
const LOOKALIKES: &str = "АВЕКМНОРСТХаеорсухіΑΒΕΖΗΙΚΜΝΟΡΤΥΧο";
const LATIN: &str = "ABEKMHOPCTXaeopcyxiABEZHIKMNOPTYXo";

fn is_invisible(c: char) -> bool {
    ('\u{fe00}'..='\u{fe0f}').contains(&c) || odd_character(c).is_some_and(|it| it.plain.is_empty())
}

fn name(c: Option<char>) -> String {
    let Some(c) = c else { return "nothing more".into() };
    if let Some(odd) = odd_character(c) {
        return odd.name;
    }
    let words = match c {
        ' ' => return "a space".into(),
        '\t' => return "a tab".into(),
        '\u{300}'..='\u{36f}' => "a combining accent".into(),
        _ if is_invisible(c) => "an invisible character".into(),
        _ => format!("`{c}`"),
    };
    format!("{words} (U+{:04X})", u32::from(c))
}

#[cfg(test)]
mod tests {
    use super::explain;

    #[test]
    fn only_differences_that_are_hard_to_see_are_named() {
        for (expected, said, words) in [
            (
                "a b",
                "a\u{a0}b",
                "column 2, the file has a space and the story has a no-break space (U+00A0)",
            ),
            ("café", "cafe\u{301}", "`é` (U+00E9) and the story has `e` (U+0065)"),
            ("it's", "it’s", "(U+2019)"),
            (
                "Go",
                "Go\u{200b}",
                "nothing more and the story has an invisible zero-width space (U+200B)",
            ),
            ("Cat", "Сat", "(U+0421)"),
            ("a b", "a  b", "column 3"),
        ] {
            let sentence = explain(expected, said).unwrap();
            assert!(sentence.contains(words), "{sentence}");
        }
        assert_eq!(explain("Now 1.", "Now 2."), None);
    }
}
