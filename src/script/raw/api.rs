//! Lua's C API as methods. Each makes one call, and is sound under the rules of [`super`].

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr;

use mlua::ffi;

/// A Lua thread, and its stack of values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Vm(pub(super) *mut ffi::lua_State);

/// Converts between Rust's types and C's, for arguments and results.
trait Convert<T> {
    fn convert(self) -> T;
}

impl<T> Convert<T> for T {
    fn convert(self) -> T {
        self
    }
}

impl Convert<bool> for c_int {
    fn convert(self) -> bool {
        self != 0
    }
}

impl Convert<c_int> for bool {
    fn convert(self) -> c_int {
        self.into()
    }
}

impl Convert<*const c_char> for &CStr {
    fn convert(self) -> *const c_char {
        self.as_ptr()
    }
}

impl Convert<*mut ffi::lua_State> for Vm {
    fn convert(self) -> *mut ffi::lua_State {
        self.0
    }
}

impl<T> Convert<*mut T> for &mut T {
    fn convert(self) -> *mut T {
        self
    }
}

macro_rules! bind {
    ($($(#[$doc:meta])* $vis:vis $name:ident($($arg:ident: $type:ty),*) $(-> $result:ty)? = $function:path;)*) => {
        $($(#[$doc])* #[inline] $vis fn $name(self, $($arg: $type),*) $(-> $result)? {
            // SAFETY: the module's rules. Only `raw` can call the methods that take pointers.
            #[allow(clippy::diverging_sub_expression, reason = "raising an error never returns")]
            let _result = unsafe { $function(self.0, $($arg.convert()),*) };
            $(Convert::<$result>::convert(_result))?
        })*
    };
}

// SAFETY: this is as in `lauxlib.h`. mlua has no binding for it.
unsafe extern "C-unwind" {
    fn luaL_typeerror(state: *mut ffi::lua_State, argument: c_int, wanted: *const c_char) -> c_int;
}

impl Vm {
    bind! {
        pub top() -> i32 = ffi::lua_gettop;
        pub set_top(index: i32) = ffi::lua_settop;
        pub absolute(index: i32) -> i32 = ffi::lua_absindex;
        pub pop(count: i32) = ffi::lua_pop;
        pub push_copy(index: i32) = ffi::lua_pushvalue;
        pub insert(index: i32) = ffi::lua_insert;
        pub remove(index: i32) = ffi::lua_remove;
        pub replace(index: i32) = ffi::lua_replace;
        pub move_to(other: Vm, count: i32) = ffi::lua_xmove;
        pub push_nil() = ffi::lua_pushnil;
        pub push_self() = ffi::lua_pushthread;
        pub push_globals() = ffi::lua_pushglobaltable;
        pub push_bool(flag: bool) = ffi::lua_pushboolean;
        pub push_int(number: i64) = ffi::lua_pushinteger;
        pub push_float(number: f64) = ffi::lua_pushnumber;
        pub push_table(positions: i32, names: i32) = ffi::lua_createtable;
        /// Pushes the `file:line: ` of the function at a level of the stack.
        pub push_position(level: i32) = ffi::luaL_where;
        /// Pushes a field of a value's metatable, if there is one.
        pub push_metafield(index: i32, name: &CStr) -> bool = ffi::luaL_getmetafield;
        pub push_metatable(index: i32) -> bool = ffi::lua_getmetatable;
        pub set_metatable(index: i32) = ffi::lua_setmetatable;
        pub is_truthy(index: i32) -> bool = ffi::lua_toboolean;
        pub is_nil(index: i32) -> bool = ffi::lua_isnoneornil;
        pub are_same(first: i32, second: i32) -> bool = ffi::lua_rawequal;
        pub get(table: i32) = ffi::lua_gettable;
        pub get_at(table: i32, position: i64) = ffi::lua_geti;
        pub set_at(table: i32, position: i64) = ffi::lua_seti;
        pub length(index: i32) -> i64 = ffi::luaL_len;
        pub raw_get(table: i32) = ffi::lua_rawget;
        pub raw_set(table: i32) = ffi::lua_rawset;
        pub raw_get_at(table: i32, position: i64) = ffi::lua_rawgeti;
        pub raw_set_at(table: i32, position: i64) = ffi::lua_rawseti;
        pub raw_length(index: i32) -> usize = ffi::lua_rawlen;
        /// Replaces a key with the next key and its value, in Lua's own unrepeatable order.
        pub raw_next(table: i32) -> bool = ffi::lua_next;
        pub concat(count: i32) = ffi::lua_concat;
        pub call(arguments: i32, results: i32) = ffi::lua_call;
        /// Pops a value into an upvalue that the function is known to have.
        pub set_upvalue(function: i32, position: i32) = ffi::lua_setupvalue;
        pub check(is_good: bool, argument: i32, complaint: &CStr) = ffi::luaL_argcheck;
        pub check_any(argument: i32) = ffi::luaL_checkany;
        pub check_int(argument: i32) -> i64 = ffi::luaL_checkinteger;
        pub optional_int(argument: i32, default: i64) -> i64 = ffi::luaL_optinteger;
        /// Raises Lua's own error for an argument of the wrong type.
        pub refuse_type(argument: i32, wanted: &CStr) = luaL_typeerror;
        /// Raises the value on top of the stack as an error.
        pub(super) raise() = ffi::lua_error;

        pub(super) type_of(index: i32) -> c_int = ffi::lua_type;
        pub(super) name_of_type(index: i32) -> *const c_char = ffi::luaL_typename;
        pub(super) is_integer(index: i32) -> bool = ffi::lua_isinteger;
        pub(super) to_integer(index: i32) -> i64 = ffi::lua_tointeger;
        pub(super) to_float(index: i32) -> f64 = ffi::lua_tonumber;
        pub(super) to_thread(index: i32) -> *mut ffi::lua_State = ffi::lua_tothread;
        pub(super) to_pointer(index: i32) -> *const c_void = ffi::lua_topointer;
        pub(super) to_userdata(index: i32) -> *mut c_void = ffi::lua_touserdata;
        pub(super) to_c_function(index: i32) -> Option<ffi::lua_CFunction> = ffi::lua_tocfunction;
        pub(super) to_display(index: i32, length: *mut usize) = ffi::luaL_tolstring;
        pub(super) check_string(argument: i32, length: &mut usize) -> *const c_char = ffi::luaL_checklstring;
        pub(super) check_type(argument: i32, kind: c_int) = ffi::luaL_checktype;
        pub(super) grow_stack(slots: c_int) -> bool = ffi::lua_checkstack;
        pub(super) compare(first: i32, second: i32, operator: c_int) -> bool = ffi::lua_compare;
        pub(super) push_bytes(start: *const c_char, length: usize) = ffi::lua_pushlstring;
        pub(super) push_pointer(pointer: *mut c_void) = ffi::lua_pushlightuserdata;
        pub(super) push_c_closure(code: ffi::lua_CFunction, upvalues: c_int) = ffi::lua_pushcclosure;
        pub(super) push_userdata(size: usize, values: c_int) -> *mut c_void = ffi::lua_newuserdatauv;
        pub(super) push_named_metatable(name: &CStr) = ffi::luaL_newmetatable;
        pub(super) set_named_metatable(name: &CStr) = ffi::luaL_setmetatable;
        pub(super) test_userdata(index: i32, name: &CStr) -> *mut c_void = ffi::luaL_testudata;
        pub(super) new_thread() -> *mut ffi::lua_State = ffi::lua_newthread;
        pub(super) extra_space() -> *mut c_void = ffi::lua_getextraspace;
        pub(super) status() -> c_int = ffi::lua_status;
        pub(super) version() -> f64 = ffi::lua_version;
        pub(super) control_collector(command: c_int) = ffi::lua_gc;
        pub(super) set_hook(hook: Option<ffi::lua_Hook>, events: c_int, count: c_int) = ffi::lua_sethook;
        pub(super) protected_call(arguments: i32, results: i32, handler: i32) -> c_int = ffi::lua_pcall;
        pub(super) yieldable_call(arguments: i32, results: i32, context: ffi::lua_KContext, then: Option<ffi::lua_KFunction>) = ffi::lua_callk;
        pub(super) resume_from(from: Vm, arguments: i32, results: &mut c_int) -> c_int = ffi::lua_resume;
        pub(super) close_from(from: Vm) -> c_int = ffi::lua_closethread;
        pub(super) load_buffer(code: *const c_char, length: usize, name: *const c_char, mode: &CStr) -> c_int = ffi::luaL_loadbufferx;
        pub(super) get_stack(level: c_int, record: &mut ffi::lua_Debug) -> bool = ffi::lua_getstack;
        pub(super) get_info(fields: &CStr, record: &mut ffi::lua_Debug) = ffi::lua_getinfo;
        pub(super) get_local(record: *const ffi::lua_Debug, position: i32) -> *const c_char = ffi::lua_getlocal;
        pub(super) put_local(record: *const ffi::lua_Debug, position: i32) = ffi::lua_setlocal;
        pub(super) get_upvalue(function: i32, position: i32) -> *const c_char = ffi::lua_getupvalue;
        pub(super) upvalue_id(function: i32, position: i32) -> *mut c_void = ffi::lua_upvalueid;
        pub(super) dump(write: ffi::lua_Writer, data: *mut c_void, is_stripped: bool) = ffi::lua_dump;
        pub(super) close_state() = ffi::lua_close;
        pub(super) start_buffer(buffer: *mut ffi::luaL_Buffer) = ffi::luaL_buffinit;
    }
}

/// A name that Lua gave, which lasts as long as the code that it is from.
pub(super) fn name<'a>(text: *const c_char) -> Option<&'a str> {
    // SAFETY: every caller passes a result of the API, which is null or a C string.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_str().unwrap_or("?"))
}

/// Reads a value in Lua's memory. Every caller passes an address within a live object, which it got
/// from the API or by following fields that [`super::layout::verify`] has checked.
pub(super) fn read<T: Copy>(address: *const T) -> T {
    debug_assert!(!address.is_null() && address.is_aligned());
    // SAFETY: as above.
    unsafe { ptr::read(address) }
}

/// As [`read`]. Lua does not run meanwhile, so nothing else has a reference to the place.
pub(super) fn write<T: Copy>(address: *mut T, value: T) {
    debug_assert!(!address.is_null() && address.is_aligned());
    // SAFETY: as above.
    unsafe { ptr::write(address, value) }
}

/// As [`read`], for the elements of a string or of code, which never change.
pub(super) fn slice<'a, T>(start: *const T, length: usize) -> &'a [T] {
    // SAFETY: as above, and rule 2.
    unsafe { std::slice::from_raw_parts(start, length) }
}
