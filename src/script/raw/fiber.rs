//! Runs a Lua thread on a native stack of its own, which can be left at any point.

use std::cell::Cell;
use std::mem;
use std::ptr::NonNull;

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult, Yielder};

use super::Vm;
use crate::script::{Stopped, Story, StoryError, StoryResult};
use crate::world::Value;

type Reply = Vec<Value>;

/// A stack deep enough for any Lua, whatever the thread's own.
pub fn native_stack() -> Result<DefaultStack, String> {
    /// Lua stops at 200 nested C calls, which fit in this many times over.
    const SIZE: usize = 16 << 20;
    DefaultStack::new(SIZE).map_err(|error| format!("no memory to run Lua in: {error}"))
}

pub fn on_large_stack<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    Ok(corosensei::on_stack(native_stack()?, work))
}

pub struct Fiber(Option<Coroutine<Reply, Stopped, bool, DefaultStack>>);

pub enum Progress {
    Stopped(Stopped),
    /// The result is on the thread's stack.
    Returned,
    /// An error that Lua gives to no handler is on the thread's stack.
    Unwound,
}

/// How running Lua reaches whoever resumed it.
#[derive(Default)]
pub struct Link {
    story: Cell<Option<NonNull<dyn Story>>>,
    yielder: Cell<Option<NonNull<Yielder<Reply, Stopped>>>>,
}

impl Fiber {
    /// The thread holds an error handler, a function and its arguments.
    pub fn new(stack: DefaultStack, thread: Vm) -> Self {
        Self(Some(Coroutine::with_stack(stack, move |yielder, reply| {
            drop(reply);
            thread.context().link.yielder.set(Some(NonNull::from(yielder)));
            thread.call_protected()
        })))
    }

    pub fn resume(&mut self, reply: Reply) -> Progress {
        match self.0.as_mut().filter(|running| !running.done()).map(|running| running.resume(reply))
        {
            Some(CoroutineResult::Yield(stopped)) => Progress::Stopped(stopped),
            Some(CoroutineResult::Return(true)) => Progress::Returned,
            Some(CoroutineResult::Return(false)) | None => Progress::Unwound,
        }
    }

    /// Gives up the stack without running any more of what is on it.
    pub fn abandon(&mut self) -> Option<DefaultStack> {
        let mut coroutine = self.0.take()?;
        // SAFETY: a suspended fiber owns nothing, and its Lua threads are never run again.
        unsafe { coroutine.force_reset() };
        Some(coroutine.into_stack())
    }
}

impl Drop for Fiber {
    fn drop(&mut self) {
        self.abandon();
    }
}

impl Link {
    /// Makes the story reachable during `work`.
    pub fn lend<T>(&self, story: &mut dyn Story, work: impl FnOnce() -> T) -> T {
        // SAFETY: only the lifetime changes, and the pointer is taken back before it ends.
        let story =
            unsafe { mem::transmute::<NonNull<dyn Story + '_>, NonNull<dyn Story>>(story.into()) };
        self.story.set(Some(story));
        let result = work();
        self.story.set(None);
        result
    }

    pub fn story<T>(&self, ask: impl FnOnce(&mut dyn Story) -> StoryResult<T>) -> StoryResult<T> {
        let Some(mut story) = self.story.take() else {
            return Err(StoryError::Runaway("the story has left this Lua call".into()));
        };
        // SAFETY: it is on loan, and out of the cell, so this is the only reference.
        let answer = ask(unsafe { story.as_mut() });
        self.story.set(Some(story));
        answer
    }

    /// Leaves the running fiber, perhaps for good, and gives the reply if it is resumed.
    pub(super) fn suspend(&self, stopped: Stopped) -> Reply {
        let Some(yielder) = self.yielder.take() else { return Vec::new() };
        // SAFETY: Lua calls Rust only on a fiber, which set this when it last began to run.
        let reply = unsafe { yielder.as_ref() }.suspend(stopped);
        self.yielder.set(Some(yielder));
        reply
    }
}
