//! Owns a Lua state and what its callbacks share.

use std::ptr;
use std::rc::Rc;

use mlua::ffi;

use super::{Vm, heap};
use crate::script::context::Context;

/// Scripts never run on the main thread, so it stays usable whatever becomes of them.
pub struct State {
    pub main: Vm,
    pub context: Rc<Context>,
}

/// The places in Lua's registry.
#[derive(Clone, Copy)]
pub enum Slot {
    /// The values that each call's globals are copied from.
    Library = 16,
    StringMetatable,
    /// Each file's compiled function, by its id.
    Chunks,
    /// Each entity's userdata, by its index.
    Entities,
    Globals,
    /// What each required file returned, by its id.
    Modules,
    /// Where the latest `next` had got to.
    Cursor,
}

impl State {
    pub fn new(context: Context) -> Option<Self> {
        let context = Rc::new(context);
        let heap = ptr::from_ref(&context.heap).cast_mut().cast();
        // SAFETY: the context outlives the state. Each new thread copies the extra space.
        unsafe {
            let main = ffi::lua_newstate(heap::allocate, heap);
            if main.is_null() {
                return None;
            }
            ffi::lua_getextraspace(main).cast::<*const Context>().write(Rc::as_ptr(&context));
            Some(Self { main: Vm(main), context })
        }
    }
}

impl Drop for State {
    fn drop(&mut self) {
        // SAFETY: no script runs again, since none has a finalizer or a frame on the main thread.
        unsafe { ffi::lua_close(self.main.0) }
    }
}

impl Vm {
    pub fn context<'a>(self) -> &'a Context {
        // SAFETY: `State::new` put it there.
        unsafe { &*ffi::lua_getextraspace(self.0).cast::<*const Context>().read() }
    }

    pub fn push_slot(self, slot: Slot) {
        self.raw_get_at(ffi::LUA_REGISTRYINDEX, slot as i64);
    }

    pub fn pop_into_slot(self, slot: Slot) {
        self.raw_set_at(ffi::LUA_REGISTRYINDEX, slot as i64);
    }

    /// Pushes a new table of one of Lua's own libraries. `_G` is the base library.
    pub fn open_library(self, name: &str) {
        let open = match name {
            "string" => ffi::luaopen_string,
            "table" => ffi::luaopen_table,
            "math" => ffi::luaopen_math,
            "utf8" => ffi::luaopen_utf8,
            "coroutine" => ffi::luaopen_coroutine,
            _ => ffi::luaopen_base,
        };
        // SAFETY: the module's rules.
        unsafe { ffi::lua_pushcfunction(self.0, open) };
        self.call(0, 1);
    }

    pub fn collect_garbage(self) {
        // SAFETY: a collection raises no errors.
        unsafe { ffi::lua_gc(self.0, ffi::LUA_GCCOLLECT) };
    }
}
