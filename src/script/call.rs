//! Starts, resumes and inspects calls.

use std::cell::{Cell, RefCell};
use std::hash::Hasher;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::job::{Job, Target};
use super::journal::Journal;
use super::raw::{Activation, CAN_RESUME};
use super::scripts::Scripts;
use super::worker::{Worker, WorkerImage};
use super::{Failure, Stack, Stopped, Story, fingerprint, inspect};
use crate::source::{FileId, Sources};
use crate::world::Value;

/// Where workers wait while no call is using them.
type Pool = Rc<RefCell<Vec<Box<Worker>>>>;

/// Starts calls into one world's Lua files. Making one is free: Lua states are built on first use.
pub struct Runtime {
    scripts: Rc<Scripts>,
    memory: usize,
    pool: Pool,
    calls: Cell<u64>,
    interrupt: RefCell<Option<Arc<AtomicBool>>>,
    /// Whether a stopped call goes on by running again from its start.
    replays: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Entry<'a> {
    /// Run the file, then call this field of the table that it returned, or else this global.
    Function(FileId, &'a str),
    /// Run the file with the arguments as `...`, then `foo` if it defined one.
    File(FileId),
    /// An expression or statements typed into the debugger. Its own lines are not reported.
    Snippet(&'a str),
}

/// One run of Lua. Dropping it abandons the run, and the story sees no more of it.
pub struct Call {
    /// It has one from when it is first resumed.
    worker: Option<Box<Worker>>,
    /// Where the worker goes afterwards: the runtime's pool, or one that only snapshots share.
    pool: Pool,
    has_own_pool: bool,
    stage: Stage,
}

enum Stage {
    New {
        job: Job,
        scripts: Rc<Scripts>,
        memory: usize,
        replays: bool,
    },
    Suspended,
    /// `is_asking` if it stopped with a request.
    Replayable {
        job: Job,
        journal: Journal,
        is_asking: bool,
    },
    Ended(Stopped),
}

/// A paused or waiting call as it was, which can be gone back to any number of times.
#[derive(Clone)]
pub struct Snapshot {
    image: Rc<WorkerImage>,
    /// The image holds addresses, so only the worker that made it can restore it.
    pool: Pool,
}

impl Runtime {
    /// `memory` is the bytes that one call may use.
    pub fn new(sources: Sources, memory: usize) -> Self {
        let (scripts, pool) = (Rc::new(Scripts::new(sources)), Pool::default());
        Self {
            scripts,
            memory,
            pool,
            calls: Cell::default(),
            interrupt: RefCell::default(),
            replays: !CAN_RESUME,
        }
    }

    /// As it is where fibers cannot be resumed.
    #[cfg(test)]
    pub fn replaying(self) -> Self {
        Self { replays: true, ..self }
    }

    /// Prepares a call. Nothing runs until it is resumed.
    pub fn start(&self, entry: Entry<'_>, args: Vec<Value>) -> Call {
        self.calls.update(|count| count + 1);
        let target = match entry {
            Entry::Function(file, name) => Target::Function(file, name.into()),
            Entry::File(file) => Target::File(file),
            Entry::Snippet(code) => Target::Snippet(code.into()),
        };
        let (job, scripts) = (Job { target, args }, Rc::clone(&self.scripts));
        let stage = Stage::New { job, scripts, memory: self.memory, replays: self.replays };
        Call { worker: None, pool: Rc::clone(&self.pool), has_own_pool: false, stage }
    }

    /// Sets the flag by which another thread can ask for running Lua to be stopped.
    pub fn set_interrupt(&self, flag: Option<Arc<AtomicBool>>) {
        self.interrupt.replace(flag);
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupt.borrow().as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed))
    }

    /// How many calls it has started.
    pub fn calls(&self) -> u64 {
        self.calls.get()
    }
}

impl Call {
    /// Runs until the call stops. `reply` answers the last [`super::Request`], and is otherwise empty.
    pub fn resume(&mut self, story: &mut dyn Story, reply: Vec<Value>) -> Stopped {
        let stopped = match (std::mem::replace(&mut self.stage, Stage::Suspended), &mut self.worker)
        {
            (Stage::Ended(stopped), _) => stopped,
            (Stage::New { job, scripts, memory, replays }, _) => {
                let idle = self.pool.borrow_mut().pop();
                match idle.map_or_else(|| Worker::new(&scripts, memory).map(Box::new), Ok) {
                    Ok(worker) if replays => {
                        self.worker = Some(worker);
                        self.stage = Stage::Replayable {
                            job,
                            journal: Journal::default(),
                            is_asking: false,
                        };
                        return self.resume(story, reply);
                    }
                    Ok(worker) => self.worker.insert(worker).start(story, job),
                    Err(message) => Stopped::Failed(Failure { message, at: None }),
                }
            }
            (Stage::Suspended, Some(worker)) => worker.resume(story, reply),
            (Stage::Replayable { job, mut journal, is_asking }, Some(worker)) => {
                if is_asking {
                    journal.add_reply(reply);
                }
                let stopped = worker.start(&mut journal.replay(story), job.clone());
                let is_asking = matches!(stopped, Stopped::Asked(..));
                self.stage = Stage::Replayable { job, journal, is_asking };
                stopped
            }
            (_, None) => Stopped::Returned(Value::Nil),
        };
        if matches!(stopped, Stopped::Returned(_) | Stopped::Failed(_)) {
            self.stage = Stage::Ended(stopped.clone());
        }
        stopped
    }

    /// How many Lua frames are running, counted across coroutines.
    pub fn depth(&mut self) -> usize {
        self.worker.as_ref().map_or(0, |worker| worker.context().frames().count())
    }

    /// The frames of a stopped or failed call. It runs no script code and changes nothing.
    pub fn inspect(&mut self) -> Stack {
        self.worker.as_ref().map(|worker| worker.inspect(inspect::stack)).unwrap_or_default()
    }

    /// Hashes a call that waits or is paused, and tells whether all of its state could be.
    pub fn fingerprint(&self, hasher: &mut impl Hasher) -> bool {
        let hash =
            |worker: &Worker| worker.inspect(|vm| fingerprint::hash(vm, worker.pending(), hasher));
        self.worker.as_deref().and_then(hash).is_some()
    }

    /// The locals and upvalues of a frame (0 is innermost) that are story values.
    pub fn visible_values(&mut self, frame: usize) -> Vec<(String, Value)> {
        let Some((worker, frame)) = self.frame(frame) else { return Vec::new() };
        worker.inspect(|vm| inspect::visible_values(vm, frame))
    }

    /// Runs an expression or statements in a frame. Assignments reach its locals and upvalues.
    pub fn evaluate(
        &mut self,
        story: &mut dyn Story,
        frame: usize,
        code: &str,
    ) -> Result<Value, String> {
        if let Stage::Replayable { .. } = self.stage {
            return Err("code cannot run in a stopped Lua frame on this platform".into());
        }
        let (worker, frame) = self.frame(frame).ok_or("there is no such Lua frame")?;
        worker.evaluate(story, frame, code)
    }

    /// `None` unless the call is paused or waiting, on a platform that can copy it.
    pub fn snapshot(&mut self) -> Option<Snapshot> {
        let worker = self.worker.as_ref().filter(|_| matches!(self.stage, Stage::Suspended))?;
        let image = Rc::new(worker.save()?);
        if !std::mem::replace(&mut self.has_own_pool, true) {
            self.pool = Pool::default();
        }
        Some(Snapshot { image, pool: Rc::clone(&self.pool) })
    }

    fn frame(&mut self, level: usize) -> Option<(&mut Worker, Activation)> {
        let worker = self.worker.as_mut()?;
        let frame = worker.context().frames().nth(level)?;
        Some((worker, frame.activation))
    }
}

impl Snapshot {
    /// `None` until the call that it was taken of, or that was last restored from it, is dropped.
    pub fn restore(&self) -> Option<Call> {
        let mut worker = self.pool.borrow_mut().pop()?;
        worker.restore(&self.image);
        let pool = Rc::clone(&self.pool);
        Some(Call { worker: Some(worker), pool, has_own_pool: true, stage: Stage::Suspended })
    }

    /// About how much memory it holds.
    pub fn bytes(&self) -> usize {
        self.image.bytes()
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        const MAX_IDLE: usize = 8;
        let mut pool = self.pool.borrow_mut();
        if let Some(mut worker) = self.worker.take().filter(|_| pool.len() < MAX_IDLE) {
            worker.end();
            pool.push(worker);
        }
    }
}
