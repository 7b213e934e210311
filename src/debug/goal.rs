//! A moment, described so that it can be found in an edited world.

use serde::{Deserialize, Serialize};

use super::bookmark::{Bookmark, is_same};
use super::timeline::Moment;
use crate::engine::{Observer, Place};
use crate::script::Flow;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Goal {
    pub input: usize,
    /// Paused at this code, when the change came to it for the nth time.
    pub pause: Option<(Bookmark, u64)>,
}

impl From<Moment> for Goal {
    fn from(moment: Moment) -> Self {
        Self { input: moment.input, pause: None }
    }
}

/// Counts the stops at one place from a step on, and pauses at one of them.
pub(super) struct Visits {
    place: Place,
    from: u64,
    pause_at: Option<u64>,
    pub count: u64,
    pub last_step: Option<u64>,
}

impl Visits {
    pub fn new(place: Place, from: u64, pause_at: Option<u64>) -> Self {
        Self { place, from, pause_at, count: 0, last_step: None }
    }
}

impl Observer for Visits {
    fn stop(&mut self, place: Place, step: u64) -> Flow {
        if step < self.from || !is_same(place, self.place) {
            return Flow::Run;
        }
        (self.count, self.last_step) = (self.count + 1, Some(step));
        if self.pause_at == Some(self.count) { Flow::Pause } else { Flow::Run }
    }
}
