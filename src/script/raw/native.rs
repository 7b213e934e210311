//! Where Lua calls Rust, and where Rust makes Lua functions and threads.

use std::ffi::{CStr, c_int, c_void};
use std::{mem, ptr};

use mlua::ffi;

use super::{Activation, Vm};
use crate::script::{Flow, Request, Stopped, StoryError, budget, convert, failure};

/// A function that Lua can call.
pub type Native = fn(Vm) -> Outcome;

/// How many results are on the stack.
pub type Outcome = Result<i32, Exit>;

/// The ways out of a native function, which are taken once it has dropped what it owns.
pub enum Exit {
    /// An ordinary Lua error.
    Mistake(String),
    /// An ordinary Lua error, whose value is on the stack.
    Rethrow,
    /// The call is never resumed, so nothing in the script can catch this.
    Fatal(String),
    /// The results are the engine's reply.
    Ask(Request),
}

impl<T: Into<String>> From<T> for Exit {
    fn from(message: T) -> Self {
        Self::Mistake(message.into())
    }
}

impl From<StoryError> for Exit {
    fn from(error: StoryError) -> Self {
        match error {
            StoryError::Mistake(message) => Self::Mistake(message),
            StoryError::Runaway(message) => Self::Fatal(message),
        }
    }
}

/// The index of one of the running native function's own values, from 1.
pub const fn upvalue(position: i32) -> i32 {
    ffi::lua_upvalueindex(position + 1)
}

unsafe extern "C-unwind" fn enter(state: *mut ffi::lua_State) -> c_int {
    let vm = Vm(state);
    // SAFETY: `push_native` put a `Native` there.
    let native = unsafe {
        mem::transmute::<*mut c_void, Native>(ffi::lua_touserdata(state, ffi::lua_upvalueindex(1)))
    };
    budget::spend(vm, 1).and_then(|()| native(vm)).unwrap_or_else(|exit| leave(vm, exit))
}

unsafe extern "C-unwind" fn hook(state: *mut ffi::lua_State, record: *mut ffi::lua_Debug) {
    // SAFETY: Lua passes a valid record.
    let (vm, record) = (Vm(state), unsafe { &*record });
    let running = Activation::of(vm, record);
    let flow = match record.event {
        ffi::LUA_HOOKLINE => budget::before_line(vm, running, record.currentline as u32),
        _ => budget::between_instructions(vm, running).map(|()| Flow::Run),
    };
    match flow {
        Ok(Flow::Run) => {}
        Ok(Flow::Pause) => drop(vm.context().link.suspend(Stopped::Paused)),
        Err(exit) => _ = leave(vm, exit),
    }
}

fn leave(vm: Vm, exit: Exit) -> c_int {
    let context = vm.context();
    match exit {
        Exit::Mistake(message) => {
            // SAFETY: the module's rules.
            context.heap.leniently(|| unsafe { ffi::luaL_where(vm.0, 1) });
            vm.push_str(message);
            vm.concat(2);
        }
        Exit::Rethrow => {}
        Exit::Fatal(message) => {
            context.link.suspend(Stopped::Failed(failure::here(context, message)));
            vm.push_nil();
        }
        Exit::Ask(request) => {
            let reply = context.link.suspend(Stopped::Asked(request, context.asking_line()));
            let pushed = convert::push_all(vm, &reply);
            drop(reply);
            return pushed.unwrap_or_else(|exit| leave(vm, exit));
        }
    }
    // SAFETY: this frame and its caller own nothing by now.
    unsafe { ffi::lua_error(vm.0) }
}

impl Vm {
    /// Pushes a native function, which takes its own values from the top of the stack.
    pub fn push_native(self, native: Native, upvalues: i32) {
        // SAFETY: the module's rules.
        unsafe {
            ffi::lua_pushlightuserdata(self.0, native as *mut c_void);
            self.insert(-upvalues - 1);
            ffi::lua_pushcclosure(self.0, enter, upvalues + 1);
        }
    }

    /// Runs the C function that is the running one's first value. It runs in the same frame, so its
    /// errors name the function and the line as they always do.
    pub fn run_original(self) -> Outcome {
        // SAFETY: none of the functions that are wrapped has upvalues of its own.
        unsafe { Ok(ffi::lua_tocfunction(self.0, upvalue(1)).map_or(0, |code| code(self.0))) }
    }

    /// Pushes a chunk's function, or else the error. `mode` is `t` for text and `b` for bytecode.
    pub fn load(self, code: &[u8], name: &[u8], mode: &CStr) -> bool {
        self.push_str(name);
        // SAFETY: Lua ends each string with a zero. Bytecode only ever comes from `compile`.
        let status = unsafe {
            let name = ffi::lua_tostring(self.0, -1);
            ffi::luaL_loadbufferx(self.0, code.as_ptr().cast(), code.len(), name, mode.as_ptr())
        };
        self.remove(-2);
        status == ffi::LUA_OK
    }

    /// Pushes a function's upvalue, from 1, and gives its name.
    pub fn push_upvalue<'a>(self, function: i32, position: i32) -> Option<&'a str> {
        // SAFETY: the module's rules.
        unsafe { super::activation::name(ffi::lua_getupvalue(self.0, function, position)) }
    }

    /// Pops a value into an upvalue that the function is known to have.
    pub fn set_upvalue(self, function: i32, position: i32) {
        // SAFETY: the module's rules.
        unsafe { ffi::lua_setupvalue(self.0, function, position) };
    }

    /// Pushes a thread whose lines and instructions are counted.
    pub fn push_thread(self) -> Self {
        let events = ffi::LUA_MASKLINE | ffi::LUA_MASKCOUNT;
        // SAFETY: the module's rules.
        unsafe {
            let thread = ffi::lua_newthread(self.0);
            ffi::lua_sethook(thread, Some(hook), events, budget::INSTRUCTIONS_PER_CHECK);
            Self(thread)
        }
    }

    /// Calls the function in slot 2 with all that is above it. Slot 1 handles errors.
    pub(super) fn call_protected(self) -> bool {
        // SAFETY: the module's rules.
        unsafe { ffi::lua_pcall(self.0, self.top() - 2, 1, 1) == ffi::LUA_OK }
    }

    /// Whether the thread is running, or has resumed the one that is.
    pub fn is_active(self) -> bool {
        // SAFETY: it only reads.
        unsafe { ffi::lua_status(self.0) == ffi::LUA_OK && self.activations().next().is_some() }
    }

    pub fn is_resumable(self) -> bool {
        // SAFETY: it only reads.
        match unsafe { ffi::lua_status(self.0) } {
            ffi::LUA_OK => !self.is_active() && self.top() > 0,
            status => status == ffi::LUA_YIELD,
        }
    }

    /// Whether an error has ended the thread. One that could not be resumed is as it was.
    pub fn has_failed(self) -> bool {
        // SAFETY: it only reads.
        unsafe { ffi::lua_status(self.0) > ffi::LUA_YIELD }
    }

    /// Gives the number of results on this thread's stack. With none, an error is there.
    pub fn resume(self, from: Self, arguments: i32) -> Option<i32> {
        let mut results = 0;
        // SAFETY: the thread is resumable, and has the arguments.
        let status =
            unsafe { ffi::lua_resume(self.0, from.0, arguments, ptr::from_mut(&mut results)) };
        matches!(status, ffi::LUA_OK | ffi::LUA_YIELD).then_some(results)
    }

    /// Closes a thread that is not active. If that fails, an error is on its stack.
    pub fn close(self, from: Self) -> bool {
        // SAFETY: it raises no errors.
        unsafe { ffi::lua_closethread(self.0, from.0) == ffi::LUA_OK }
    }
}
