//! Wording that several panes share.

use crate::studio::keymap::Keymap;
use crate::studio::widgets::Styled;

/// A sentence in which the text between braces names a command, and is shown as its key.
pub fn hint(keymap: &Keymap, sentence: &str) -> Styled {
    let pieces = sentence.split(['{', '}']).enumerate();
    pieces.fold(Styled::default(), |line, (index, piece)| match index % 2 {
        0 => line.with("ui.dim", piece),
        _ => line.with("ui.key", keymap.spell(piece)),
    })
}

/// `1 error`, `12,000 states`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", indicatif::HumanCount(number as u64), if number == 1 { "" } else { "s" })
}

pub const NOT_LOADED: &str = "The story starts once its errors are fixed.";
