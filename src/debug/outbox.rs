//! What the story has said that its front end has yet to take.

use super::playback::{OutputPosition, Playback};
use super::timeline::Moment;
use super::transcript::Entry;
use crate::engine::{Heard, Output};

/// Tells new output from what has been heard before, since a game must not act on anything twice.
#[derive(Clone, Default)]
pub(super) struct Outbox {
    pub pending: Vec<Delivered>,
    /// How far into the story the front end has ever heard.
    furthest: OutputPosition,
    /// Heard later in this input, before the author stepped back and changed something.
    expected: Heard,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Delivered {
    pub output: Output,
    /// It was heard before, and comes again because the author went back in time.
    pub is_repeat: bool,
}

impl Outbox {
    /// From this change on all is new, but for what is expected.
    pub fn begin(&mut self, change: usize, expected: Heard) {
        (self.furthest, self.expected) = ((change, 0), expected);
    }

    /// What was passed in silence counts as heard.
    pub fn skip_to(&mut self, position: OutputPosition) {
        self.furthest = self.furthest.max(position);
    }

    pub fn mark_all_heard(&mut self, change: usize) {
        self.furthest = (change, usize::MAX);
    }

    #[inline]
    pub fn deliver(&mut self, position: OutputPosition, output: &Output) {
        let is_repeat = position <= self.furthest || self.expected.take(output);
        self.skip_to(position);
        self.pending.push(Delivered { output: output.clone(), is_repeat });
    }

    /// What has been heard of the rest of the input that the story is paused in.
    pub fn heard_ahead(&self, playback: &Playback) -> Heard {
        if !playback.is_paused() {
            return Heard::default();
        }
        let (mut heard, now) = (self.expected.clone(), playback.output_position());
        if now >= self.furthest {
            return heard;
        }
        let mut input = playback.cursor();
        while playback.timeline.end_of(input).step.is_some() {
            input += 1;
        }
        let mut fork = playback.fork_before(playback.cursor());
        fork.seek(Moment::after(input));
        let mut position = (0, 0);
        for line in fork.transcript.iter() {
            let Entry::Output(output) = &line.entry else { continue };
            position = (line.input, if line.input == position.0 { position.1 + 1 } else { 1 });
            if now < position && position <= self.furthest {
                heard.add(output);
            }
        }
        heard
    }
}
