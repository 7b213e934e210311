//! A story's output on its way out, less what has been heard before.

use super::Output;
use crate::source::Digest;

/// Outputs that have been heard, each of which cancels one like it, since a game must not act twice.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Heard(pub Vec<u64>);

impl Heard {
    pub fn add(&mut self, output: &Output) {
        self.0.push(digest(output));
    }

    /// Tells whether this output was heard, and if so crosses it off.
    #[inline]
    pub fn take(&mut self, output: &Output) -> bool {
        if self.0.is_empty() {
            return false;
        }
        let wanted = digest(output);
        let position = self.0.iter().position(|&other| other == wanted);
        position.map(|position| self.0.remove(position)).is_some()
    }
}

/// An emit is known by its name alone, as an edit may have changed its values.
fn digest(output: &Output) -> u64 {
    match output {
        Output::Emit { name, .. } => !Digest::of(name),
        Output::Say { text, .. } | Output::Note(text) => Digest::of(text),
    }
}

#[derive(Default)]
pub(super) struct Outbox {
    pub pending: Vec<Output>,
    /// What was heard before the save that the story has resumed from.
    pub muted: Heard,
}

impl Outbox {
    #[inline]
    pub fn push(&mut self, output: Output) {
        if !self.muted.take(&output) {
            self.pending.push(output);
        }
    }
}
