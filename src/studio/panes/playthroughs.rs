//! The results of the world's playthroughs.

use super::problems::error_marker;
use super::{Item, Listed, Source, Target, hint};
use crate::host::{TestView, View};
use crate::source::Location;
use crate::studio::keymap::Keymap;
use crate::studio::widgets::{Row, Styled};

#[derive(Default)]
pub struct TestsPane {
    /// A position in the view's tests, with a line of its failure unless the row is its heading.
    rows: Vec<(usize, Option<String>)>,
}

impl TestsPane {
    /// Failures come first. Each line of one is a row, so that a long difference can be scrolled.
    pub fn update(&mut self, tests: &[TestView]) {
        self.rows.clear();
        for (index, test) in tests.iter().enumerate() {
            let lines = test.failure.iter().flat_map(|failure| failure.message.lines());
            self.rows.push((index, None));
            self.rows.extend(lines.map(|line| (index, Some(line.into()))));
        }
        self.rows.sort_by_key(|(index, _)| tests[*index].failure.is_none());
    }
}

/// Long lines of a difference hang after its sign.
fn failure_row(line: &str) -> Row {
    let unnumbered = line.trim_start_matches(|c: char| c == ' ' || c.is_ascii_digit());
    let role = match unnumbered.get(..2).filter(|_| unnumbered.len() < line.len()) {
        Some("- ") => "diagnostic.error",
        Some("+ ") => "ui.success",
        Some("> ") => "story.input",
        _ => return Row::wrapping(Styled::new("ui.dim", "  "), Styled::new("ui.dim", line)),
    };
    let (number, (sign, text)) = (&line[..line.len() - unnumbered.len()], unnumbered.split_at(2));
    Row::wrapping(Styled::new("ui.dim", number).with(role, sign), Styled::new(role, text))
}

impl Listed for TestsPane {
    fn len(&self, _: &View) -> usize {
        self.rows.len()
    }

    fn item(&self, view: &View, index: usize) -> Option<Item> {
        let (test, detail) = self.rows.get(index)?;
        let test = view.tests.get(*test)?;
        let name = Styled::new("ui.text", &test.file);
        let (heading, line, target) = match &test.failure {
            None => (Row::new(Styled::new("ui.success", "✓ "), name), 1, Target::Source),
            Some(failure) => {
                let name = name.with("ui.dim", format!(":{}", failure.line));
                (Row::new(error_marker(), name), failure.line, Target::Play(failure.route.clone()))
            }
        };
        let source = Source::Location(Location { file: test.file.clone(), line, column: 1 });
        Some(Item {
            target,
            source: Some(source),
            ..detail.as_deref().map_or(heading, failure_row).into()
        })
    }

    fn placeholder(&self, _: &View, keymap: &Keymap) -> Styled {
        let advice = "Play a while, then type {:record NAME}. It runs again whenever you save.";
        hint(keymap, &format!("No playthroughs yet.\n\n{advice}"))
    }
}
