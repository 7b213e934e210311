//! The results of the world's playthroughs.

use super::problems::error_marker;
use super::{Item, Listed, Source, Target, hint};
use crate::host::View;
use crate::source::Location;
use crate::studio::keymap::Keymap;
use crate::studio::widgets::{Row, Styled};

pub struct TestsPane;

impl Listed for TestsPane {
    fn len(&self, view: &View) -> usize {
        view.tests.len()
    }

    fn item(&self, view: &View, index: usize) -> Option<Item> {
        let test = view.tests.get(index)?;
        let name = Styled::new("ui.text", &test.file);
        let (row, line, target) = match &test.failure {
            None => (Row::new(Styled::new("ui.success", "✓ "), name), 1, Target::Source),
            Some(failure) => {
                let body = name
                    .with("ui.dim", format!(":{}\n{}", failure.line, failure.message.trim_end()));
                (
                    Row::wrapping(error_marker(), body),
                    failure.line,
                    Target::Play(failure.route.clone()),
                )
            }
        };
        let source = Source::Location(Location { file: test.file.clone(), line, column: 1 });
        Some(Item { target, source: Some(source), ..row.into() })
    }

    fn placeholder(&self, _: &View, keymap: &Keymap) -> Styled {
        let advice = "Play a while, then type {:record NAME}. It runs again whenever you save.";
        hint(keymap, &format!("No playthroughs yet.\n\n{advice}"))
    }
}
