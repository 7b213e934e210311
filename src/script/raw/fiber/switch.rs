//! The back end that gives each fiber a native stack of its own, and switches between them.

use std::cell::Cell;
use std::mem::{self, MaybeUninit};
use std::ptr::{self, NonNull};

use corosensei::stack::{DefaultStack, Stack};
use corosensei::{CoroutineResult, Yielder};

use super::{Progress, Reply};
use crate::script::Stopped;
use crate::script::raw::Vm;
use crate::script::raw::block::Contents;

pub const CAN_RESUME: bool = true;

/// More than a switch puts on the stack below the frame that suspends.
const MARGIN: usize = 4 << 10;

type Coroutine = corosensei::Coroutine<Reply, Stopped, bool, DefaultStack>;

/// It keeps one stack for life, which is either idle or in its coroutine.
pub struct Fiber {
    idle: Option<DefaultStack>,
    running: Option<Coroutine>,
    /// The end that the stack grows down from.
    base: usize,
}

/// A suspended fiber. By rule 3 its frames own nothing, so their bytes can be copied freely.
///
/// Valgrind takes memory below a stack pointer for unusable, so it reports saving and restoring these.
pub struct FiberImage {
    coroutine: MaybeUninit<Coroutine>,
    frames: Contents,
    base: usize,
}

/// How running Lua leaves its fiber.
#[derive(Default)]
pub struct Suspender {
    yielder: Cell<Option<NonNull<Yielder<Reply, Stopped>>>>,
    /// An address in the frame that last suspended.
    depth: Cell<usize>,
}

/// A stack deep enough for any Lua, whatever the thread's own.
fn large_stack() -> Result<DefaultStack, String> {
    /// Lua stops at 200 nested C calls, which fit in this many times over.
    const SIZE: usize = 16 << 20;
    DefaultStack::new(SIZE).map_err(|error| format!("no memory to run Lua in: {error}"))
}

pub fn on_large_stack<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    Ok(corosensei::on_stack(large_stack()?, work))
}

impl Fiber {
    pub fn new() -> Result<Self, String> {
        let stack = large_stack()?;
        Ok(Self { base: stack.base().get(), idle: Some(stack), running: None })
    }

    /// The thread holds an error handler, a function and its arguments, by the first resume.
    pub fn start(&mut self, thread: Vm) {
        self.abandon();
        let run = move |yielder: &Yielder<Reply, Stopped>, reply| {
            drop(reply);
            thread.context().suspender.yielder.set(Some(NonNull::from(yielder)));
            thread.run()
        };
        self.running = self.idle.take().map(|stack| Coroutine::with_stack(stack, run));
    }

    pub fn resume(&mut self, reply: Reply) -> Progress {
        match self.running.as_mut().filter(|it| !it.done()).map(|it| it.resume(reply)) {
            Some(CoroutineResult::Yield(stopped)) => Progress::Stopped(stopped),
            Some(CoroutineResult::Return(true)) => Progress::Returned,
            Some(CoroutineResult::Return(false)) | None => Progress::Unwound,
        }
    }

    /// Empties the stack without running any more of what is on it.
    fn abandon(&mut self) {
        if let Some(mut coroutine) = self.running.take() {
            // SAFETY: a suspended fiber owns nothing, and its Lua threads are never run again.
            unsafe { coroutine.force_reset() };
            self.idle = Some(coroutine.into_stack());
        }
    }

    /// `None` unless it is suspended. Windows keeps more of a stack's state than is saved here.
    pub fn save(&self, suspender: &Suspender) -> Option<FiberImage> {
        let running =
            self.running.as_ref().filter(|it| cfg!(unix) && it.started() && !it.done())?;
        let count = self.base.checked_sub(suspender.depth.get() - MARGIN)?;
        // SAFETY: the copy is never dropped, and `restore` forgets the original before using it.
        let coroutine = MaybeUninit::new(unsafe { ptr::read(running) });
        let frames = Contents::of((self.base - count) as *const u8, count);
        Some(FiberImage { coroutine, frames, base: self.base })
    }

    /// The heap must be restored to the same moment.
    pub fn restore(&mut self, image: &FiberImage, suspender: &Suspender) {
        assert!(image.base == self.base, "this image is of another fiber");
        mem::forget((self.idle.take(), self.running.take()));
        let lowest = self.base - image.frames.len();
        image.frames.write_to(lowest as *mut u8);
        suspender.depth.set(lowest + MARGIN);
        // SAFETY: the stack is as it was when this was copied, and has no other owner now.
        self.running = Some(unsafe { image.coroutine.assume_init_read() });
    }
}

impl Drop for Fiber {
    fn drop(&mut self) {
        self.abandon();
    }
}

impl Suspender {
    /// Leaves the running fiber, perhaps for good, and gives the reply if it is resumed.
    #[inline(never)]
    pub fn suspend(&self, stopped: Stopped) -> Reply {
        let Some(yielder) = self.yielder.take() else { return Vec::new() };
        self.depth.set(ptr::from_ref(std::hint::black_box(&yielder)).addr());
        // SAFETY: Lua calls Rust only on a fiber, which set this when it last began to run.
        let reply = unsafe { yielder.as_ref() }.suspend(stopped);
        self.yielder.set(Some(yielder));
        reply
    }
}
