//! The studio's end of the session's thread: what was asked, and how long ago.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crossbeam_channel::Receiver;

use crate::host::{Request, Update, Worker};

/// Anything quicker is over before the author could want to see it running, or to stop it.
const NOTICEABLE: Duration = Duration::from_millis(200);

pub struct Link {
    worker: Worker,
    /// Requests that have had no answer yet, oldest first.
    pending: VecDeque<Request>,
    /// When the oldest of them began to be served.
    since: Instant,
}

impl Link {
    pub fn new(worker: Worker) -> Self {
        Self { worker, pending: VecDeque::new(), since: Instant::now() }
    }

    pub fn send(&mut self, request: Request) {
        if self.pending.is_empty() {
            self.since = Instant::now();
        }
        self.pending.push_back(request.clone());
        self.worker.send(request);
    }

    /// The request that an [`Update::Done`] answers.
    pub fn answered(&mut self) -> Option<Request> {
        self.since = Instant::now();
        self.pending.pop_front()
    }

    pub fn updates(&self) -> &Receiver<Update> {
        self.worker.updates()
    }

    pub fn interrupt(&self) {
        self.worker.interrupt();
    }

    pub fn is_busy(&self) -> bool {
        !self.pending.is_empty()
    }

    /// How long the present request has run, once that is long enough to notice.
    pub fn long_run(&self) -> Option<Duration> {
        self.is_busy().then(|| self.since.elapsed()).filter(|time| *time >= NOTICEABLE)
    }
}
