//! A Lua thread's stack of values.

use std::ffi::{CStr, c_int};
use std::mem::MaybeUninit;
use std::{ptr, slice};

use mlua::ffi;

use super::{Exit, heap};
use crate::script::handle::Handle;

/// The name of the metatable that all handles share.
const HANDLE: &CStr = c"entity";

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Vm(pub(super) *mut ffi::lua_State);

/// A value on the stack.
#[derive(Clone, Copy, PartialEq)]
pub enum Item<'a> {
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

/// Declares methods that each make one call, with the thread as the first argument.
macro_rules! forward {
    ($($(#[$doc:meta])* $name:ident($($arg:ident: $type:ty),*) $(-> $result:ty)? = $function:ident;)*) => {
        $($(#[$doc])* pub fn $name(self, $($arg: $type),*) $(-> $result)? {
            // SAFETY: the module's rules.
            unsafe { forward!(@call ffi::$function(self.0, $($arg),*), $($result)?) }
        })*
    };
    (@call $call:expr,) => {{ $call; }};
    (@call $call:expr, $result:ty) => { Returned::read($call) };
}

/// Converts what a C function returns.
trait Returned<C> {
    fn read(result: C) -> Self;
}

impl<T> Returned<T> for T {
    fn read(result: T) -> T {
        result
    }
}

impl Returned<c_int> for bool {
    fn read(result: c_int) -> bool {
        result != 0
    }
}

impl Vm {
    forward! {
        top() -> i32 = lua_gettop;
        set_top(index: i32) = lua_settop;
        absolute(index: i32) -> i32 = lua_absindex;
        pop(count: i32) = lua_pop;
        push_copy(index: i32) = lua_pushvalue;
        insert(index: i32) = lua_insert;
        remove(index: i32) = lua_remove;
        replace(index: i32) = lua_replace;
        push_nil() = lua_pushnil;
        push_self() = lua_pushthread;
        push_int(number: i64) = lua_pushinteger;
        push_float(number: f64) = lua_pushnumber;
        push_table(positions: i32, names: i32) = lua_createtable;
        is_truthy(index: i32) -> bool = lua_toboolean;
        is_nil(index: i32) -> bool = lua_isnoneornil;
        are_same(first: i32, second: i32) -> bool = lua_rawequal;
        get(table: i32) = lua_gettable;
        get_at(table: i32, position: i64) = lua_geti;
        set_at(table: i32, position: i64) = lua_seti;
        length(index: i32) -> i64 = luaL_len;
        raw_get(table: i32) = lua_rawget;
        raw_set(table: i32) = lua_rawset;
        raw_get_at(table: i32, position: i64) = lua_rawgeti;
        raw_set_at(table: i32, position: i64) = lua_rawseti;
        raw_length(index: i32) -> usize = lua_rawlen;
        /// Replaces a key with the next key and its value, in Lua's own unrepeatable order.
        raw_next(table: i32) -> bool = lua_next;
        push_metatable(index: i32) -> bool = lua_getmetatable;
        set_metatable(index: i32) = lua_setmetatable;
        concat(count: i32) = lua_concat;
        call(arguments: i32, results: i32) = lua_call;
        check_any(argument: i32) = luaL_checkany;
        check_int(argument: i32) -> i64 = luaL_checkinteger;
        optional_int(argument: i32, default: i64) -> i64 = luaL_optinteger;
    }

    pub fn item<'a>(self, index: i32) -> Item<'a> {
        // SAFETY: the module's rules. Only `push_handle` gives userdata the handles' metatable.
        unsafe {
            match ffi::lua_type(self.0, index) {
                ffi::LUA_TNIL | ffi::LUA_TNONE => Item::Nil,
                ffi::LUA_TBOOLEAN => Item::Bool(self.is_truthy(index)),
                ffi::LUA_TNUMBER if ffi::lua_isinteger(self.0, index) != 0 => {
                    Item::Int(ffi::lua_tointeger(self.0, index))
                }
                ffi::LUA_TNUMBER => Item::Float(ffi::lua_tonumber(self.0, index)),
                ffi::LUA_TSTRING => Item::Str(self.check_bytes(index)),
                ffi::LUA_TTABLE => Item::Table,
                ffi::LUA_TFUNCTION => Item::Function,
                ffi::LUA_TTHREAD => Item::Thread(Self(ffi::lua_tothread(self.0, index))),
                _ => {
                    (ffi::luaL_testudata(self.0, index, HANDLE.as_ptr()).cast::<Handle>().as_ref())
                        .map_or(Item::Internal, |handle| Item::Handle(*handle))
                }
            }
        }
    }

    pub fn type_name(self, index: i32) -> &'static str {
        // SAFETY: Lua's type names are static.
        unsafe { CStr::from_ptr(ffi::luaL_typename(self.0, index)) }.to_str().unwrap_or_default()
    }

    /// What tells one table, function or thread from another. It differs between runs.
    pub fn address(self, index: i32) -> usize {
        // SAFETY: the module's rules.
        unsafe { ffi::lua_topointer(self.0, index) }.addr()
    }

    /// Where a table, function or thread comes in the order of making. Lua's own functions do not.
    pub fn serial(self, index: i32) -> Option<u64> {
        // SAFETY: each of these objects, but for a bare C function, is a block of the heap.
        unsafe {
            let object = ffi::lua_topointer(self.0, index);
            let code = ffi::lua_tocfunction(self.0, index).map(|code| code as usize);
            match self.item(index) {
                Item::Thread(thread) => Some(heap::serial_of(ffi::lua_getextraspace(thread.0))),
                Item::Table | Item::Function if code != Some(object.addr()) => {
                    Some(heap::serial_of(object))
                }
                _ => None,
            }
        }
    }

    pub fn reserve(self, slots: usize) -> Result<(), Exit> {
        let slots = c_int::try_from(slots).unwrap_or(c_int::MAX);
        // SAFETY: it raises no errors.
        match unsafe { ffi::lua_checkstack(self.0, slots) } {
            0 => Err("too many values for Lua's stack".into()),
            _ => Ok(()),
        }
    }

    pub fn move_to(self, other: Self, count: i32) {
        // SAFETY: the module's rules.
        unsafe { ffi::lua_xmove(self.0, other.0, count) }
    }

    pub fn push_bool(self, flag: bool) {
        // SAFETY: the module's rules.
        unsafe { ffi::lua_pushboolean(self.0, flag.into()) }
    }

    /// It raises no errors, so the text may be owned.
    pub fn push_str(self, text: impl AsRef<[u8]>) {
        let text = text.as_ref();
        // SAFETY: Lua copies the bytes.
        let push = || unsafe { ffi::lua_pushlstring(self.0, text.as_ptr().cast(), text.len()) };
        self.context().heap.leniently(push);
    }

    pub fn push_handle(self, handle: Handle) {
        // SAFETY: the block has a handle's size, and the heap's alignment is enough for one.
        unsafe {
            ffi::lua_newuserdatauv(self.0, size_of::<Handle>(), 0).cast::<Handle>().write(handle);
            ffi::luaL_setmetatable(self.0, HANDLE.as_ptr());
        }
    }

    pub fn push_handle_metatable(self) {
        // SAFETY: the module's rules.
        unsafe { ffi::luaL_newmetatable(self.0, HANDLE.as_ptr()) };
    }

    /// Pushes a field of a value's metatable, if there is one.
    pub fn push_metafield(self, index: i32, name: &CStr) -> bool {
        // SAFETY: the module's rules.
        unsafe { ffi::luaL_getmetafield(self.0, index, name.as_ptr()) != ffi::LUA_TNIL }
    }

    /// Pushes what Lua's own `tostring` gives.
    pub fn push_as_string(self, index: i32) {
        // SAFETY: the module's rules.
        unsafe { ffi::luaL_tolstring(self.0, index, ptr::null_mut()) };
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
        // SAFETY: the module's rules.
        unsafe { ffi::lua_compare(self.0, first, second, ffi::LUA_OPLT) != 0 }
    }

    /// A string, or a number, which becomes a string where it is.
    pub fn check_bytes<'a>(self, argument: i32) -> &'a [u8] {
        let mut length = 0;
        // SAFETY: the module's rules. Lua returns only with a string of that length.
        unsafe {
            let start = ffi::luaL_checklstring(self.0, argument, &raw mut length);
            slice::from_raw_parts(start.cast(), length)
        }
    }

    pub fn check_str<'a>(self, argument: i32) -> &'a str {
        let text = str::from_utf8(self.check_bytes(argument));
        self.check(text.is_ok(), argument, c"not UTF-8 text");
        text.unwrap_or_default()
    }

    pub fn check_table(self, argument: i32) {
        // SAFETY: the module's rules.
        unsafe { ffi::luaL_checktype(self.0, argument, ffi::LUA_TTABLE) }
    }

    pub fn check_function(self, argument: i32) {
        // SAFETY: the module's rules.
        unsafe { ffi::luaL_checktype(self.0, argument, ffi::LUA_TFUNCTION) }
    }

    pub fn check(self, is_good: bool, argument: i32, complaint: &CStr) {
        // SAFETY: the module's rules.
        unsafe { ffi::luaL_argcheck(self.0, is_good.into(), argument, complaint.as_ptr()) }
    }

    /// Pushes the string that `build` writes. It must leave the stack as it finds it between writes.
    pub fn push_built(
        self,
        build: impl FnOnce(&mut TextBuffer) -> Result<(), Exit>,
    ) -> Result<(), Exit> {
        let mut storage = MaybeUninit::uninit();
        let mut buffer = TextBuffer(storage.as_mut_ptr());
        // SAFETY: the storage stays in place until the result is pushed.
        unsafe {
            ffi::luaL_buffinit(self.0, buffer.0);
            build(&mut buffer)?;
            ffi::luaL_pushresult(buffer.0);
        }
        Ok(())
    }
}

/// A string being built in Lua's memory, where an error cannot leak it.
pub struct TextBuffer(*mut ffi::luaL_Buffer);

impl TextBuffer {
    pub fn add(&mut self, text: &[u8]) {
        // SAFETY: `push_built` has set the buffer up.
        unsafe { ffi::luaL_addlstring(self.0, text.as_ptr().cast(), text.len()) }
    }

    /// Pops a string or a number onto the end.
    pub fn add_top(&mut self) {
        // SAFETY: `push_built` has set the buffer up.
        unsafe { ffi::luaL_addvalue(self.0) }
    }
}
