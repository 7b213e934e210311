//! Tells new output from what has been heard before, since a game must not act on anything twice.

use std::collections::VecDeque;

use super::{Entry, Moment, Session};
use crate::engine::{Output, Status};

/// A change, and a count of its outputs.
type Position = (usize, usize);

/// What the front end has yet to take, and how far into the story it has ever heard.
#[derive(Default)]
pub(super) struct Ear {
    pub pending: Vec<Delivered>,
    /// How many outputs the latest change has made.
    pub count: usize,
    furthest: Position,
    /// Heard later in this input, before the author stepped back and changed something.
    expected: VecDeque<Output>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Delivered {
    pub output: Output,
    /// It was heard before, and comes again because the author went back in time.
    pub is_repeat: bool,
}

impl Ear {
    /// From this change on all is new, but for what is expected.
    pub fn begin(&mut self, change: usize, expected: VecDeque<Output>) {
        (self.furthest, self.expected) = ((change, 0), expected);
    }

    pub fn has_heard_all_of(&mut self, change: usize) {
        self.furthest = (change, usize::MAX);
    }

    /// Counts an output of this change, and tells whether it is a repeat.
    pub fn hear(&mut self, change: usize, output: &Output) -> bool {
        self.count += 1;
        if (change, self.count) <= self.furthest {
            return true;
        }
        self.furthest = (change, self.count);
        let expected = self.expected.iter().position(|other| is_alike(other, output));
        expected.and_then(|at| self.expected.remove(at)).is_some()
    }
}

/// An emit is known by its name alone, as the author's change may have altered its values.
fn is_alike(a: &Output, b: &Output) -> bool {
    match (a, b) {
        (Output::Emit { name: a, .. }, Output::Emit { name: b, .. }) => a == b,
        _ => a == b,
    }
}

impl Session {
    /// What has been heard of the rest of the input that the story is paused in.
    pub(super) fn heard_ahead(&self) -> VecDeque<Output> {
        if self.machine.status() != Status::Paused {
            return VecDeque::new();
        }
        let now = (self.cursor, self.ear.count);
        let mut heard = VecDeque::new();
        if now < self.ear.furthest {
            let mut position = (0, 0);
            for line in self.scout_to_rest().transcript.iter() {
                let Entry::Output(output) = &line.entry else { continue };
                position = (line.input, if line.input == position.0 { position.1 + 1 } else { 1 });
                if now < position && position <= self.ear.furthest {
                    heard.push_back(output.clone());
                }
            }
        }
        heard.extend(self.ear.expected.iter().cloned());
        heard
    }

    fn scout_to_rest(&self) -> Self {
        let mut input = self.cursor;
        while self.timeline.end_of(input).step.is_some() {
            input += 1;
        }
        let mut scout = self.scout();
        scout.checkpoints = self.checkpoints.clone();
        scout.retreat_before(self.cursor);
        scout.seek(Moment { input, step: None });
        scout
    }
}
