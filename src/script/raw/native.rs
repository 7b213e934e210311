//! Where Lua calls Rust, and where Rust makes Lua functions and threads.

use std::ffi::{c_int, c_void};
use std::mem::{self, offset_of};

use mlua::ffi;

use super::api::read;
use super::{Activation, Native, Outcome, Vm, upvalue};
use crate::script::callbacks;

/// By the time that this raises an error, the frames above Lua's own nothing.
fn results_or_raise(vm: Vm, results: Option<i32>) -> c_int {
    results.unwrap_or_else(|| {
        vm.raise();
        0
    })
}

extern "C-unwind" fn enter(state: *mut ffi::lua_State) -> c_int {
    let vm = Vm(state);
    // SAFETY: `push_native` put a `Native` there, where no script can reach it.
    let native = unsafe { mem::transmute::<*mut c_void, Native>(vm.to_userdata(upvalue(0))) };
    results_or_raise(vm, callbacks::call_native(vm, native))
}

extern "C-unwind" fn hook(state: *mut ffi::lua_State, record: *mut ffi::lua_Debug) {
    let field = |offset| read(record.wrapping_byte_add(offset).cast::<c_int>());
    let is_line = field(offset_of!(ffi::lua_Debug, event)) == ffi::LUA_HOOKLINE;
    let line = is_line.then(|| field(offset_of!(ffi::lua_Debug, currentline)) as u32);
    let vm = Vm(state);
    results_or_raise(vm, callbacks::on_hook(vm, Activation::of(vm, record), line));
}

extern "C-unwind" fn give_results(
    _: *mut ffi::lua_State,
    _: c_int,
    count: ffi::lua_KContext,
) -> c_int {
    count as c_int
}

impl Vm {
    /// Pushes a native function, which takes its own values from the top of the stack.
    pub fn push_native(self, native: Native, upvalues: i32) {
        self.push_pointer(native as *mut c_void);
        self.insert(-upvalues - 1);
        self.push_c_closure(enter, upvalues + 1);
    }

    /// Runs the C function that is the running one's first value. It runs in the same frame, so its
    /// errors name the function and the line as they always do.
    pub fn run_original(self) -> Outcome {
        // SAFETY: none of the functions that are wrapped has upvalues of its own.
        Ok(self.to_c_function(upvalue(1)).map_or(0, |code| unsafe { code(self.0) }))
    }

    /// Ends a native function with a call, in which a coroutine may yield.
    pub fn tail_call(self, arguments: i32, results: i32) -> Outcome {
        self.yieldable_call(arguments, results, results as ffi::lua_KContext, Some(give_results));
        Ok(results)
    }

    /// Makes a call with one result. If it fails, the error is in that result's place.
    pub fn try_call(self, arguments: i32) -> bool {
        self.protected_call(arguments, 1, 0) == ffi::LUA_OK
    }

    /// Calls the function in slot 2 with all that is above it. Slot 1 handles errors.
    pub(super) fn run(self) -> bool {
        self.protected_call(self.top() - 2, 1, 1) == ffi::LUA_OK
    }

    /// Pushes a thread that reports each line, and once in so many instructions.
    pub fn push_thread(self, instructions: i32) -> Self {
        let thread = Self(self.new_thread());
        thread.set_hook(Some(hook), ffi::LUA_MASKLINE | ffi::LUA_MASKCOUNT, instructions);
        thread
    }

    /// Whether the thread is running, or has resumed the one that is.
    pub fn is_active(self) -> bool {
        self.status() == ffi::LUA_OK && self.activations().next().is_some()
    }

    pub fn is_resumable(self) -> bool {
        match self.status() {
            ffi::LUA_OK => !self.is_active() && self.top() > 0,
            status => status == ffi::LUA_YIELD,
        }
    }

    /// Whether an error has ended the thread. One that could not be resumed is as it was.
    pub fn has_failed(self) -> bool {
        self.status() > ffi::LUA_YIELD
    }

    /// Gives the number of results on this thread's stack. With none, an error is there.
    pub fn resume(self, from: Self, arguments: i32) -> Option<i32> {
        let mut results = 0;
        let status = self.resume_from(from, arguments, &mut results);
        matches!(status, ffi::LUA_OK | ffi::LUA_YIELD).then_some(results)
    }

    /// Closes a thread that is not active. If that fails, an error is on its stack.
    pub fn close(self, from: Self) -> bool {
        self.close_from(from) == ffi::LUA_OK
    }
}
