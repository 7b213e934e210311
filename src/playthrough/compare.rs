//! What a playthrough expects against what was said: as a diff, and as a rewritten file.

use std::collections::BTreeMap;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::format::Scene;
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
    pub fn line(&self) -> u32 {
        self.missing.first().map_or(self.after.max(1), |(line, _)| *line)
    }
}

/// `start` is the line that output belongs after, in a scene that expects none.
pub fn differences(scene: &Scene<'_>, start: u32, said: &[String]) -> Vec<Difference> {
    let expected: Vec<_> = scene.expected.iter().map(|(_, text)| text.clone()).collect();
    let changes = capture_diff_slices(Algorithm::Myers, &expected, said);
    let changes = changes.iter().filter(|change| change.tag() != DiffTag::Equal);
    let start = scene.expected.first().map_or(start, |(line, _)| line - 1);
    let differences = changes.map(|change| {
        let (old, new) = (change.old_range(), change.new_range());
        Difference {
            input: scene.input.map(|input| (scene.line, input.into())),
            after: scene.expected[..old.end].last().map_or(start, |(line, _)| *line),
            missing: scene.expected[old].to_vec(),
            position: new.start,
            unexpected: said[new].to_vec(),
        }
    });
    differences.collect()
}

/// `-` marks what the file expects, and `+` what was said.
pub fn diff(differences: &[Difference]) -> String {
    const MOST_ROWS: usize = 40;
    let (mut rows, mut shown_input) = (Vec::new(), None);
    for Difference { input, missing, unexpected, .. } in differences {
        if let Some((line, text)) = input.as_ref().filter(|_| shown_input != input.as_ref()) {
            rows.push(format!("{line:>4}   > {text}"));
        }
        shown_input = input.as_ref();
        rows.extend(missing.iter().map(|(line, text)| format!("{line:>4} - {text}")));
        rows.extend(unexpected.iter().map(|text| format!("     + {text}")));
    }
    if let more @ 2.. = rows.len().saturating_sub(MOST_ROWS) {
        rows.truncate(MOST_ROWS);
        rows.push(format!("       and {more} more lines"));
    }
    rows.join("\n")
}

/// The file's text with the differences made good. Every other line stays as it is.
pub fn blessed(file: &SourceFile, differences: &[Difference]) -> String {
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
