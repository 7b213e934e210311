//! Reads and makes the values on a thread's stack.

use std::ffi::{CStr, c_int};
use std::mem::MaybeUninit;
use std::ptr;

use mlua::ffi;

pub use super::api::Vm;
use super::api::{name, read, slice, write};
use super::{Bytecode, Exit, heap};
use crate::script::handle::Handle;

/// The name of the metatable that all handles share.
const HANDLE: &CStr = c"entity";

/// A value on the stack.
#[derive(Clone, Copy, PartialEq)]
pub enum LuaValue<'a> {
    Nil,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(&'a [u8]),
    Handle(Handle),
    Table,
    Function,
    Thread(Vm),
    /// Something of Lua's own, which no script can reach.
    Internal,
}

impl Vm {
    pub fn value<'a>(self, index: i32) -> LuaValue<'a> {
        match self.type_of(index) {
            ffi::LUA_TNIL | ffi::LUA_TNONE => LuaValue::Nil,
            ffi::LUA_TBOOLEAN => LuaValue::Bool(self.is_truthy(index)),
            ffi::LUA_TNUMBER if self.is_integer(index) => LuaValue::Int(self.to_integer(index)),
            ffi::LUA_TNUMBER => LuaValue::Float(self.to_float(index)),
            ffi::LUA_TSTRING => LuaValue::Str(self.check_bytes(index)),
            ffi::LUA_TTABLE => LuaValue::Table,
            ffi::LUA_TFUNCTION => LuaValue::Function,
            ffi::LUA_TTHREAD => LuaValue::Thread(Self(self.to_thread(index))),
            // Only `push_handle` gives userdata this metatable.
            _ => match self.test_userdata(index, HANDLE) {
                none if none.is_null() => LuaValue::Internal,
                handle => LuaValue::Handle(read(handle.cast())),
            },
        }
    }

    pub fn type_name(self, index: i32) -> &'static str {
        name(self.name_of_type(index)).unwrap_or_default()
    }

    /// What tells one table, function or thread from another. It differs between runs.
    pub fn address(self, index: i32) -> usize {
        self.to_pointer(index).addr()
    }

    /// Where a table, function or thread comes in the order of making. Lua's own functions do not.
    pub fn serial(self, index: i32) -> Option<u64> {
        let object = self.to_pointer(index);
        let code = self.to_c_function(index).map(|code| code as usize);
        match self.value(index) {
            LuaValue::Thread(thread) => Some(heap::serial_of(thread.extra_space())),
            LuaValue::Table | LuaValue::Function if code != Some(object.addr()) => {
                Some(heap::serial_of(object))
            }
            _ => None,
        }
    }

    pub fn reserve(self, slots: usize) -> Result<(), Exit> {
        let has_room = self.grow_stack(c_int::try_from(slots).unwrap_or(c_int::MAX));
        if has_room { Ok(()) } else { Err("too many values for Lua's stack".into()) }
    }

    /// It raises no errors, so the text may be owned.
    pub fn push_str(self, text: impl AsRef<[u8]>) {
        let text = text.as_ref();
        self.context().heap.without_limit(|| self.push_bytes(text.as_ptr().cast(), text.len()));
    }

    pub fn push_handle(self, handle: Handle) {
        write(self.push_userdata(size_of::<Handle>(), 0).cast(), handle);
        self.set_named_metatable(HANDLE);
    }

    pub fn push_handle_metatable(self) {
        self.push_named_metatable(HANDLE);
    }

    /// Pushes what Lua's own `tostring` gives.
    pub fn push_as_string(self, index: i32) {
        self.to_display(index, ptr::null_mut());
    }

    pub fn raw_get_field(self, table: i32, name: &str) {
        let table = self.absolute(table);
        self.push_str(name);
        self.raw_get(table);
    }

    pub fn raw_set_field(self, table: i32, name: &str) {
        let table = self.absolute(table);
        self.push_str(name);
        self.insert(-2);
        self.raw_set(table);
    }

    pub fn is_less(self, first: i32, second: i32) -> bool {
        self.compare(first, second, ffi::LUA_OPLT)
    }

    /// A string, or a number, which becomes a string where it is.
    pub fn check_bytes<'a>(self, argument: i32) -> &'a [u8] {
        let mut length = 0;
        let start = self.check_string(argument, &mut length);
        slice(start.cast(), length)
    }

    pub fn check_str<'a>(self, argument: i32) -> &'a str {
        let text = str::from_utf8(self.check_bytes(argument));
        self.check(text.is_ok(), argument, c"not UTF-8 text");
        text.unwrap_or_default()
    }

    pub fn check_table(self, argument: i32) {
        self.check_type(argument, ffi::LUA_TTABLE);
    }

    pub fn check_function(self, argument: i32) {
        self.check_type(argument, ffi::LUA_TFUNCTION);
    }

    /// Pushes a function's upvalue, from 1, and gives its name.
    pub fn push_upvalue<'a>(self, function: i32, position: i32) -> Option<&'a str> {
        name(self.get_upvalue(function, position))
    }

    /// Pushes a chunk's function, or else the error.
    pub fn load_text(self, code: &[u8], name: &[u8]) -> bool {
        self.load(code, name, c"t")
    }

    pub fn load_bytecode(self, bytecode: &Bytecode) -> bool {
        self.load(bytecode.bytes(), b"=", c"b")
    }

    fn load(self, code: &[u8], name: &[u8], mode: &CStr) -> bool {
        // Lua ends its copy with a zero.
        self.push_str(name);
        let name = self.check_bytes(-1).as_ptr().cast();
        let status = self.load_buffer(code.as_ptr().cast(), code.len(), name, mode);
        self.remove(-2);
        status == ffi::LUA_OK
    }

    /// Pushes the string that `build` writes. It must leave the stack as it finds it between writes.
    pub fn push_built(
        self,
        build: impl FnOnce(&mut TextBuffer) -> Result<(), Exit>,
    ) -> Result<(), Exit> {
        let mut storage = MaybeUninit::uninit();
        let mut buffer = TextBuffer(storage.as_mut_ptr());
        self.start_buffer(buffer.0);
        build(&mut buffer)?;
        // SAFETY: the buffer was started above, and its storage has stayed in place.
        unsafe { ffi::luaL_pushresult(buffer.0) };
        Ok(())
    }
}

/// A string being built in Lua's memory, where an error cannot leak it.
pub struct TextBuffer(*mut ffi::luaL_Buffer);

impl TextBuffer {
    pub fn add(&mut self, text: &[u8]) {
        // SAFETY: only `push_built` makes one, and it has started the buffer.
        unsafe { ffi::luaL_addlstring(self.0, text.as_ptr().cast(), text.len()) }
    }

    /// Pops a string or a number onto the end.
    pub fn add_top(&mut self) {
        // SAFETY: only `push_built` makes one, and it has started the buffer.
        unsafe { ffi::luaL_addvalue(self.0) }
    }
}
