//! The pseudo-locale: readable, but plainly translated, and as long as real translations get.

const PLAIN: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
const ACCENTED: &str = "áƀçðéƒĝĥíĵķļɱñóþǫŕšţúṽŵẋýžÁƁÇÐÉƑĜĤÍĴĶĻṀÑÓÞǪŔŠŢÚṼŴẊÝŽ";

pub const OPENING: &str = "⟦";

pub fn accented(text: &str) -> String {
    let accent = |c| PLAIN.find(c).and_then(|at| ACCENTED.chars().nth(at)).unwrap_or(c);
    text.chars().map(accent).collect()
}

/// Padding of two fifths of the source, and a bracket that shows whether the end was cut off.
pub fn closing(source: &str) -> String {
    format!("{}⟧", "·".repeat(source.chars().count() * 2 / 5))
}

pub fn whole(text: &str) -> String {
    format!("{OPENING}{}{}", accented(text), closing(text))
}
