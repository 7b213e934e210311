//! Starts, resumes and inspects calls.

use std::cell::RefCell;
use std::hash::Hasher;
use std::rc::Rc;

use super::raw::Activation;
use super::scripts::Scripts;
use super::worker::{Run, Worker};
use super::{Failure, Stack, Stopped, Story, fingerprint, inspect};
use crate::source::{FileId, Sources};
use crate::world::Value;

/// The workers that no call is using.
type Pool = Rc<RefCell<Vec<Worker>>>;

/// Starts calls into one world's Lua files. Making one is free: Lua states are built on first use.
pub struct Runtime {
    scripts: Rc<Scripts>,
    memory: usize,
    pool: Pool,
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
    live: Option<(Worker, Run)>,
    pool: Pool,
    /// They are here until the call is first resumed.
    args: Option<Vec<Value>>,
    /// How it ended, once it has.
    end: Option<Stopped>,
}

impl Runtime {
    /// `memory` is the bytes that one call may use.
    pub fn new(sources: Sources, memory: usize) -> Self {
        Self { scripts: Rc::new(Scripts::new(sources)), memory, pool: Pool::default() }
    }

    /// Prepares a call. Nothing runs until it is resumed.
    pub fn start(&self, entry: Entry<'_>, args: Vec<Value>) -> Call {
        let idle = self.pool.borrow_mut().pop();
        let worker = idle.map_or_else(|| Worker::new(Rc::clone(&self.scripts), self.memory), Ok);
        let (live, end) = match worker.and_then(|mut it| it.begin(entry).map(|run| (it, run))) {
            Ok(live) => (Some(live), None),
            Err(message) => (None, Some(Stopped::Failed(Failure { message, at: None }))),
        };
        Call { live, pool: Rc::clone(&self.pool), args: Some(args), end }
    }
}

impl Call {
    /// Runs until the call stops. `reply` answers the last [`super::Request`], and is otherwise empty.
    pub fn resume(&mut self, story: &mut dyn Story, reply: Vec<Value>) -> Stopped {
        let (Some((_, run)), None) = (&mut self.live, &self.end) else {
            return self.end.clone().unwrap_or(Stopped::Returned(Value::Nil));
        };
        let stopped = match self.args.take() {
            Some(args) => run.start(story, &args),
            None => run.resume(story, reply),
        };
        if matches!(stopped, Stopped::Returned(_) | Stopped::Failed(_)) {
            self.end = Some(stopped.clone());
        }
        stopped
    }

    /// How many Lua frames are running, counted across coroutines.
    pub fn depth(&mut self) -> usize {
        self.live.as_ref().map_or(0, |(worker, _)| worker.context().frames().count())
    }

    /// The frames of a stopped or failed call. It runs no script code and changes nothing.
    pub fn inspect(&mut self) -> Stack {
        self.live.as_ref().map(|(worker, _)| worker.look(inspect::stack)).unwrap_or_default()
    }

    /// Hashes a call that waits, and tells whether all of its state could be.
    pub fn fingerprint(&self, hasher: &mut impl Hasher) -> bool {
        let worker = self.live.as_ref().map(|(worker, _)| worker);
        worker.and_then(|worker| worker.look(|vm| fingerprint::hash(vm, hasher))).is_some()
    }

    /// The locals and upvalues of a frame (0 is innermost) that are story values.
    pub fn visible_values(&mut self, frame: usize) -> Vec<(String, Value)> {
        let Some((worker, frame)) = self.frame(frame) else { return Vec::new() };
        worker.look(|vm| inspect::visible_values(vm, frame))
    }

    /// Runs an expression or statements in a frame. Assignments reach its locals and upvalues.
    pub fn evaluate(
        &mut self,
        story: &mut dyn Story,
        frame: usize,
        code: &str,
    ) -> Result<Value, String> {
        let (worker, frame) = self.frame(frame).ok_or("there is no such Lua frame")?;
        worker.evaluate(story, frame, code)
    }

    fn frame(&mut self, level: usize) -> Option<(&mut Worker, Activation)> {
        let (worker, _) = self.live.as_mut()?;
        let frame = worker.context().frames().nth(level)?;
        Some((worker, frame.activation))
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        const MOST_IDLE: usize = 8;
        let worker = self.live.take().and_then(|(worker, run)| worker.end(run));
        let mut pool = self.pool.borrow_mut();
        if pool.len() < MOST_IDLE {
            pool.extend(worker);
        }
    }
}
