//! What a game is told as it connects: whatever the latest input said that no game has had.

use super::activity::Activity;
use crate::debug::{Entry, Session};
use crate::engine::Output;
use crate::host::protocol::Cause;

/// `None` stands for the story's opening, which is read when it is needed: edits replay it.
#[derive(Default)]
pub(super) struct Backlog(Option<Vec<Output>>);

impl Backlog {
    /// Keeps the new output of something that the author did with no game there.
    pub fn keep(&mut self, activity: Activity, output: Vec<Output>) {
        match (activity, &mut self.0) {
            (Activity::Replay | Activity::Move(Cause::Travel), _) => self.0 = None,
            (Activity::Move(Cause::Input | Cause::Event | Cause::Load), _) => self.0 = Some(output),
            (Activity::Move(_), Some(kept)) => kept.extend(output),
            (Activity::Move(_), None) => {}
        }
    }

    /// The game's own request has come since.
    pub fn clear(&mut self) {
        self.0 = Some(Vec::new());
    }

    pub fn take(&mut self, session: &Session) -> Vec<Output> {
        self.0.replace(Vec::new()).unwrap_or_else(|| opening(session))
    }
}

/// Nothing, if the story is past it.
fn opening(session: &Session) -> Vec<Output> {
    let lines = session.transcript().iter().take_while(|_| session.moment().input == 0);
    let output = lines.filter_map(|line| match &line.entry {
        Entry::Output(output) => Some(output.clone()),
        _ => None,
    });
    output.collect()
}
