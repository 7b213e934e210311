//! Lua's compiler, in a state of its own.

use std::ffi::{CString, c_int, c_void};

use mlua::ffi;

use super::Vm;
use super::api::slice;

/// Only Lua's compiler makes this, so it is safe to load.
pub struct Bytecode(Vec<u8>);

impl Bytecode {
    /// Gives Lua's message if the text does not compile. It may need a large stack.
    pub fn compile(text: &str, path: &str) -> Result<Self, String> {
        // SAFETY: it has no requirements.
        let vm = Vm(unsafe { ffi::luaL_newstate() });
        if vm.0.is_null() {
            return Err("no memory to compile Lua in".into());
        }
        let name = CString::new(format!("@{path}")).unwrap_or_default();
        let mut bytes: Vec<u8> = Vec::new();
        let status = vm.load_buffer(text.as_ptr().cast(), text.len(), name.as_ptr(), c"t");
        let result = if status == ffi::LUA_OK {
            vm.dump(append, (&raw mut bytes).cast(), false);
            Ok(Self(bytes))
        } else {
            Err(String::from_utf8_lossy(vm.check_bytes(-1)).into_owned())
        };
        vm.close_state();
        result
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }
}

extern "C-unwind" fn append(
    _: *mut ffi::lua_State,
    start: *const c_void,
    size: usize,
    bytes: *mut c_void,
) -> c_int {
    // SAFETY: `compile` passes its vector, and does not use it until the dump is over.
    unsafe { &mut *bytes.cast::<Vec<u8>>() }.extend_from_slice(slice(start.cast(), size));
    0
}
