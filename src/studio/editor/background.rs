//! The editor's thread: it waits for a pause in typing, stores drafts and analyses the text.

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, bounded, unbounded};

use super::drafts::{Draft, Drafts};
use crate::language::{Analyser, Analysis};
use crate::source::Sources;

const PAUSE: Duration = Duration::from_millis(200);
/// Typing that never pauses is still stored this often.
const LONGEST_WAIT: Duration = Duration::from_secs(1);

pub enum Job {
    /// The text changed. Copying it out is left for a [`Report::Pause`], so that keys stay cheap.
    Typed,
    Store(Draft),
    Forget(String),
    Analyse(Sources),
    /// Dropped once every earlier job is done.
    Barrier(Sender<()>),
}

pub enum Report {
    Pause,
    Analysed(Arc<Analysis>),
    Failed(String),
}

pub struct Background {
    jobs: Option<Sender<Job>>,
    pub reports: Receiver<Report>,
    /// Holds a signal while there may be reports.
    pub wakeups: Receiver<()>,
    /// Keeps `wakeups` from looking ready for ever, should the thread stop.
    _wake: Sender<()>,
    thread: Option<JoinHandle<()>>,
}

impl Background {
    pub fn spawn(drafts: Option<Drafts>) -> Self {
        let ((jobs, inbox), (outbox, reports)) = (unbounded(), unbounded());
        let (wake, wakeups) = bounded(1);
        let worker = Worker { inbox, outbox, wake: wake.clone(), drafts };
        // The loader recurses as deeply as a world nests.
        let builder = std::thread::Builder::new().name("editor".into()).stack_size(16 << 20);
        let thread = builder.spawn(|| worker.run()).ok();
        Self { jobs: Some(jobs), reports, wakeups, _wake: wake, thread }
    }

    pub fn send(&self, job: Job) {
        self.jobs.iter().zip([job]).for_each(|(jobs, job)| drop(jobs.send(job)));
    }

    /// Returns when every job sent so far is done.
    pub fn wait(&self) {
        let (barrier, passed) = bounded(0);
        self.send(Job::Barrier(barrier));
        let _ = passed.recv();
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        self.jobs = None;
        self.thread.take().map(JoinHandle::join);
    }
}

struct Worker {
    inbox: Receiver<Job>,
    outbox: Sender<Report>,
    wake: Sender<()>,
    drafts: Option<Drafts>,
}

impl Worker {
    fn run(mut self) {
        let mut analyser = Analyser::default();
        let mut typing_since: Option<Instant> = None;
        loop {
            let first = match typing_since {
                Some(since) if since.elapsed() > LONGEST_WAIT => None,
                Some(_) => self.inbox.recv_timeout(PAUSE).ok(),
                None => self.inbox.recv().ok(),
            };
            let Some(first) = first else {
                if typing_since.take().is_none() {
                    return;
                }
                self.report(Report::Pause);
                continue;
            };
            // Of the texts that have queued up, only the newest is worth analysing.
            let (mut newest, mut barriers) = (None, Vec::new());
            for job in [first].into_iter().chain(self.inbox.try_iter()).collect::<Vec<_>>() {
                match job {
                    Job::Typed => drop(typing_since.get_or_insert_with(Instant::now)),
                    Job::Store(draft) => self.keep(&draft.file, |drafts| drafts.store(&draft)),
                    Job::Forget(file) => self.keep(&file, |drafts| drafts.remove(&file)),
                    Job::Analyse(sources) => newest = Some(sources),
                    Job::Barrier(barrier) => barriers.push(barrier),
                }
            }
            if let Some(sources) = newest {
                self.report(Report::Analysed(analyser.analyse(sources)));
            }
        }
    }

    fn keep(&mut self, file: &str, task: impl FnOnce(&mut Drafts) -> std::io::Result<()>) {
        if let Some(Err(error)) = self.drafts.as_mut().map(task) {
            self.report(Report::Failed(format!("Cannot back up the edits to {file}: {error}")));
        }
    }

    /// Nobody listens once the editor is closing, and a full `wake` already says enough.
    fn report(&self, report: Report) {
        let _ = self.outbox.send(report);
        let _ = self.wake.try_send(());
    }
}
