//! From saving a file to the new words on the real studio's screen, with the watcher's delay.

use std::time::Duration;

use crate::pty::Pty;
use crate::support::story::{Language, Story};
use crate::support::{medians, row, seconds, time};

pub fn to_frame() {
    for (what, renames) in [("a line reworded", false), ("a knot renamed too", true)] {
        let mut story = Story { language: Language::Ink, ..Story::new(4_400) };
        let source = |story: Story| {
            let spare = if renames { story.draft } else { 0 };
            story.ink().replacen("=== ", &format!("=== spare{spare} ===\n-> END\n=== "), 1)
        };
        let mut studio = Pty::start(&[("w/story.ink", &source(story))], &["w"], &[]);
        studio.wait_for(&story.line(0));
        let round = || {
            // An author's saves come after the lints of the one before have finished.
            std::thread::sleep(Duration::from_millis(500));
            story.draft = story.draft % 3 + 1;
            let line = story.line(0);
            std::fs::write(studio.path("w/story.ink"), source(story)).unwrap();
            [seconds(|| _ = studio.wait_for(&line))]
        };
        let [taken] = medians(9, round);
        row(
            &format!("From a save to its frame, {what}"),
            &time(taken),
            "at most 16ms",
            taken <= 0.016,
        );
    }
}
