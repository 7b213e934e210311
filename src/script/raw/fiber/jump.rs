//! The back end for WebAssembly, which cannot switch stacks. A fiber runs on its caller's stack,
//! and leaves by a jump past all of its native frames. Its Lua frames stay, but it cannot go on.

use std::cell::Cell;
use std::ffi::c_int;

use mlua::ffi;

use super::{Progress, Reply};
use crate::script::Stopped;
use crate::script::raw::Vm;

pub const CAN_RESUME: bool = false;

type Body = extern "C-unwind" fn(*mut ffi::lua_State) -> c_int;

// SAFETY: `web/runtime.c` defines these with `setjmp`. By rule 3, the frames that are left own nothing.
unsafe extern "C-unwind" {
    /// Gives what the body returns, or 0 if it leaves.
    safe fn clew_enter(body: Body, thread: *mut ffi::lua_State) -> c_int;
    /// Leaves the innermost body.
    safe fn clew_leave() -> !;
}

pub struct Fiber(Option<Vm>);

pub enum FiberImage {}

/// How running Lua leaves its fiber.
#[derive(Default)]
pub struct Suspender(Cell<Option<Stopped>>);

/// The module is linked with one large stack.
pub fn on_large_stack<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    Ok(work())
}

impl Fiber {
    pub fn new() -> Result<Self, String> {
        Ok(Self(None))
    }

    pub fn start(&mut self, thread: Vm) {
        self.0 = Some(thread);
    }

    pub fn resume(&mut self, _: Reply) -> Progress {
        extern "C-unwind" fn run(thread: *mut ffi::lua_State) -> c_int {
            Vm(thread).run().into()
        }
        let Some(thread) = self.0.take() else { return Progress::Unwound };
        let has_returned = clew_enter(run, thread.0) != 0;
        match thread.context().suspender.0.take() {
            Some(stopped) => Progress::Stopped(stopped),
            None if has_returned => Progress::Returned,
            None => Progress::Unwound,
        }
    }

    pub fn save(&self, _: &Suspender) -> Option<FiberImage> {
        None
    }

    pub fn restore(&mut self, image: &FiberImage, _: &Suspender) {
        match *image {}
    }
}

impl Suspender {
    pub fn suspend(&self, stopped: Stopped) -> Reply {
        self.0.set(Some(stopped));
        clew_leave()
    }
}
