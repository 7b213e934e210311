//! Counts, lists and excerpts for the report's sentences.

use crate::source::Span;
use crate::world::World;

/// "12 states", or "4.1 × 10^16 states" once the number is no longer exact.
pub fn states(count: f64) -> String {
    if count < 1e15 {
        return counted(count.max(1.0) as usize, "state");
    }
    format!("{} states", format!("{count:.1e}").replace('e', " × 10^"))
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// "a, b and c", leaving out all but the first few.
pub fn listed(parts: impl Iterator<Item = String>) -> String {
    const MOST: usize = 4;
    let mut parts: Vec<_> = parts.collect();
    if parts.len() > MOST {
        let more = parts.split_off(MOST - 1).len();
        parts.push(format!("{more} more"));
    }
    match parts.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => parts.concat(),
    }
}

/// A block as the author wrote it, in a few words.
pub fn excerpt(world: &World, span: Span) -> String {
    const LONGEST: usize = 60;
    // The span of a block that is an object runs from its name to the end of its params.
    let (name, params) = world.sources.text(span).split_once("\"params\"").unwrap_or_default();
    let text = match name.trim_end_matches(|c: char| c.is_whitespace() || "\",".contains(c)) {
        "" => world.sources.text(span).into(),
        name => format!("{name} {}", params.split_once('"').map_or("", |(_, params)| params)),
    };
    let words = text.replace("\\\"", "\"").split_whitespace().collect::<Vec<_>>().join(" ");
    match words.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}…", &words[..end]),
        None => words,
    }
}
