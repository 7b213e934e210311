//! What a playthrough expects against what was said: as a diff, and as a rewritten file.

use std::collections::BTreeMap;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::format::Turn;
use super::lookalike;
use crate::player::notation::{ENDING, INPUT, after};
use crate::source::SourceFile;

/// Expected lines that were not said, and those that were said in their place.
pub struct Difference {
    /// The input that they follow, with its line.
    input: Option<(u32, String)>,
    missing: Vec<(u32, String)>,
    unexpected: Vec<String>,
    /// The line of the file that the unexpected ones belong after.
    after: u32,
    /// How many of the input's lines were said before.
    pub position: usize,
}

impl Difference {
    /// The option that an input took is now taken by other words.
    pub fn of_input(line: u32, old: &str, new: &str) -> Self {
        let (missing, unexpected) =
            (vec![(line, format!("{INPUT} {old}"))], vec![format!("{INPUT} {new}")]);
        Self { input: None, missing, unexpected, after: line, position: 0 }
    }

    pub fn summary(&self) -> &'static str {
        let first = self.missing.first().map(|(_, text)| text).or(self.unexpected.first());
        match first {
            Some(text) if after(INPUT, text).is_some() => "this option has been reworded or moved",
            Some(text) if after(ENDING, text).is_some() => "the story ends differently",
            _ => "the story says something else",
        }
    }

    pub fn line(&self) -> u32 {
        self.missing.first().map_or(self.after.max(1), |(line, _)| *line)
    }
}

/// `start` is the line that output belongs after, in a turn that expects none.
pub fn differences(turn: &Turn<'_>, start: u32, said: &[String]) -> Vec<Difference> {
    let expected: Vec<_> = turn.expected.iter().map(|(_, text)| text.clone()).collect();
    let changes = capture_diff_slices(Algorithm::Myers, &expected, said);
    let changes = changes.iter().filter(|change| change.tag() != DiffTag::Equal);
    let start = turn.expected.first().map_or(start, |(line, _)| line - 1);
    let differences = changes.map(|change| {
        let (old, new) = (change.old_range(), change.new_range());
        Difference {
            input: turn.input.map(|input| (turn.line, input.into())),
            after: turn.expected[..old.end].last().map_or(start, |(line, _)| *line),
            missing: turn.expected[old].to_vec(),
            position: new.start,
            unexpected: said[new].to_vec(),
        }
    });
    differences.collect()
}

/// `-` marks what the file expects, and `+` what was said.
pub fn diff(differences: &[Difference]) -> String {
    const MAX_ROWS: usize = 40;
    let (mut rows, mut shown_input) = (Vec::new(), None);
    for Difference { input, missing, unexpected, .. } in differences {
        if let Some((line, text)) = input.as_ref().filter(|_| shown_input != input.as_ref()) {
            rows.push(format!("{line:>4}   > {text}"));
        }
        shown_input = input.as_ref();
        rows.extend(missing.iter().map(|(line, text)| format!("{line:>4} - {text}")));
        rows.extend(unexpected.iter().map(|text| format!("     + {text}")));
        let pairs = missing.iter().zip(unexpected);
        let notes = pairs.filter_map(|((_, expected), said)| lookalike::explain(expected, said));
        rows.extend(notes.map(|note| format!("       {note}")));
    }
    if let more @ 2.. = rows.len().saturating_sub(MAX_ROWS) {
        rows.truncate(MAX_ROWS);
        rows.push(format!("       and {more} more lines"));
    }
    rows.join("\n")
}

/// The file's text with the differences applied. Every other line stays as it is.
pub fn apply(file: &SourceFile, differences: &[Difference]) -> String {
    let kept = (1..).zip(file.text().lines()).map(|(number, line)| (number, vec![line]));
    let mut lines: BTreeMap<u32, Vec<&str>> = kept.collect();
    for (number, _) in differences.iter().flat_map(|difference| &difference.missing) {
        lines.remove(number);
    }
    for Difference { after, unexpected, .. } in differences {
        lines.entry(*after).or_default().extend(unexpected.iter().map(String::as_str));
    }
    lines.values().flatten().flat_map(|line| [line, "\n"]).collect()
}
