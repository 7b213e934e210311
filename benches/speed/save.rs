//! From saving a file to the new words on the real studio's screen, with the watcher's delay.

use std::time::Duration;

use crate::pty::Pty;
use crate::support::story::{Language, Story};
use crate::support::{medians, row, seconds, time};

pub fn to_frame() {
    let mut story = Story { language: Language::Ink, ..Story::new(4_400) };
    let mut studio = Pty::start(&[("w/story.ink", &story.ink())], &["w"], &[]);
    studio.wait_for(&story.line(0));
    let round = || {
        // An author's saves come after the lints of the one before have finished.
        std::thread::sleep(Duration::from_millis(500));
        story.draft = story.draft % 3 + 1;
        let (path, text, line) = (studio.path("w/story.ink"), story.ink(), story.line(0));
        std::fs::write(path, text).unwrap();
        [seconds(|| _ = studio.wait_for(&line))]
    };
    let [taken] = medians(9, round);
    row("From a save to its frame, 44,000 lines", &time(taken), "at most 16ms", taken <= 0.016);
}
