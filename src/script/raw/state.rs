//! Owns a Lua state and what its callbacks share.

use std::ffi::c_void;
use std::rc::Rc;
use std::sync::OnceLock;

use mlua::ffi;

use super::api::{read, write};
use super::{Vm, layout};
use crate::script::context::Context;

/// Scripts never run on the main thread, so it stays usable whatever becomes of them.
///
/// No script can have a finalizer, so the state is never closed: dropping its heap frees it.
pub struct LuaState {
    pub main: Vm,
    pub context: Rc<Context>,
}

const NO_MEMORY: &str = "no memory to run Lua in";

impl LuaState {
    /// `make` gives a context with an empty heap, or `None` for lack of memory.
    pub fn new(make: impl Fn() -> Option<Context>) -> Result<Self, String> {
        static LAYOUT: OnceLock<Result<(), &str>> = OnceLock::new();
        let open = || make().and_then(Self::open).ok_or(NO_MEMORY);
        if LAYOUT.get().is_none() {
            _ = LAYOUT.set(layout::verify(open()?.main));
        }
        match LAYOUT.get() {
            Some(Err(part)) => {
                Err(format!("Clew was built with a Lua whose `{part}` it does not know"))
            }
            _ => Ok(open()?),
        }
    }

    fn open(context: Context) -> Option<Self> {
        let context = Rc::new(context);
        let shared = Rc::as_ptr(&context);
        // SAFETY: the context outlives every use of the state.
        let main = Vm(unsafe { ffi::lua_newstate(allocate, shared.cast_mut().cast()) });
        (!main.0.is_null()).then_some(())?;
        // Each new thread copies this.
        write(main.extra_space().cast(), shared);
        Some(Self { main, context })
    }
}

/// The context lives as long as its state, and is only ever borrowed as shared.
fn context_at<'a>(context: *const Context) -> &'a Context {
    // SAFETY: both callers pass the pointer that `LuaState::open` gave to Lua.
    unsafe { &*context }
}

extern "C" fn allocate(
    context: *mut c_void,
    object: *mut c_void,
    old: usize,
    new: usize,
) -> *mut c_void {
    context_at(context.cast()).heap.reallocate(object.cast(), old, new).cast()
}

impl Vm {
    #[inline]
    pub fn context<'a>(self) -> &'a Context {
        context_at(read(self.extra_space().cast()))
    }

    /// Pushes the table of one of Lua's own libraries. `_G` is the base library.
    pub fn open_library(self, name: &str) {
        let open = match name {
            "string" => ffi::luaopen_string,
            "table" => ffi::luaopen_table,
            "math" => ffi::luaopen_math,
            "utf8" => ffi::luaopen_utf8,
            "coroutine" => ffi::luaopen_coroutine,
            _ => ffi::luaopen_base,
        };
        self.push_c_closure(open, 0);
        self.call(0, 1);
    }

    pub fn collect_garbage(self) {
        self.control_collector(ffi::LUA_GCCOLLECT);
    }
}
