//! The studio's end of the session's thread: what was asked, and how long ago.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crossbeam_channel::Receiver;

use crate::host::{Request, Update, Worker};

/// Anything quicker is over before the author could want to see it running, or to stop it.
const NOTICEABLE: Duration = Duration::from_millis(200);

pub struct Connection {
    worker: Worker,
    /// Requests that have had no answer yet, oldest first.
    pending: VecDeque<Request>,
    /// The session is at work of its own, such as a reload.
    is_working: bool,
    /// When the present work began.
    since: Instant,
    /// The author has asked to stop that work.
    is_stopping: bool,
}

impl Connection {
    pub fn new(worker: Worker) -> Self {
        Self {
            worker,
            pending: VecDeque::new(),
            is_working: false,
            since: Instant::now(),
            is_stopping: false,
        }
    }

    pub fn send(&mut self, request: Request) {
        if !self.is_busy() {
            self.begin();
        }
        self.pending.push_back(request.clone());
        self.worker.send(request);
    }

    /// The request that an [`Update::Done`] answers.
    pub fn answered(&mut self) -> Option<Request> {
        self.begin();
        self.pending.pop_front()
    }

    pub fn set_working(&mut self, is_working: bool) {
        self.begin();
        self.is_working = is_working;
    }

    fn begin(&mut self) {
        (self.since, self.is_stopping) = (Instant::now(), false);
    }

    pub fn updates(&self) -> &Receiver<Update> {
        self.worker.updates()
    }

    pub fn interrupt(&mut self) {
        self.is_stopping = self.is_busy();
        self.worker.interrupt();
    }

    /// An interruption that comes before the session has taken up a request is lost, so it is repeated.
    pub fn tick(&self) {
        if self.is_stopping {
            self.worker.interrupt();
        }
    }

    pub fn is_busy(&self) -> bool {
        self.is_working || !self.pending.is_empty()
    }

    /// How long the present work has run, once that is long enough to notice.
    pub fn long_run(&self) -> Option<Duration> {
        self.is_busy().then(|| self.since.elapsed()).filter(|time| *time >= NOTICEABLE)
    }
}
