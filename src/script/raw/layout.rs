//! The private fields of Lua 5.4 that Clew uses, each because the API has no cheap way to it.
//!
//! The structures here mirror how Lua's own start, in `lstate.h` and `lobject.h`. [`verify`] compares
//! every field that is used with what the API says, and no script runs unless they agree.

use std::ffi::c_int;
use std::mem::offset_of;
use std::ptr;

use mlua::ffi;

use super::api::{read, slice, write};
use super::{LuaValue, Vm};

#[repr(C)]
struct CallInfo {
    /// The stack slot that holds the running function.
    function: *const *const Closure,
    top: usize,
    /// `lua_getstack` follows this from the top for each level, so a walk by it is quadratic.
    previous: *const CallInfo,
    next: usize,
    /// In a Lua function, the instruction after the one that is running or about to.
    saved_pc: *const u32,
}

#[repr(C)]
struct Closure {
    next: usize,
    tags: [u8; 3],
    gc_list: usize,
    proto: *const Proto,
}

#[repr(C)]
struct Proto {
    next: usize,
    tags: [u8; 5],
    upvalue_and_constant_counts: [c_int; 2],
    code_length: c_int,
    other_counts: [c_int; 4],
    first_line: c_int,
    last_line: c_int,
    constants: usize,
    code: *const u32,
    other_lists: [usize; 5],
    source: *const Text,
}

#[repr(C)]
struct Text {
    next: usize,
    tags: [u8; 4],
    hash: u32,
    length: usize,
    bytes: [u8; 0],
}

#[repr(C)]
struct Table {
    next: usize,
    tags: [u8; 2],
    /// Which metamethods it is known to lack. Lua clears these whenever it gains a key.
    flags: u8,
}

/// The flag for `__gc`, which no story's table may have, so setting it tells Lua no lie.
const NO_FINALIZER: u8 = 1 << 2;

#[repr(C)]
struct Upvalue {
    next: usize,
    tags: [u8; 2],
    /// A stack slot while its variable is in scope, and `closed` afterwards.
    value: usize,
    closed: u64,
}

macro_rules! field {
    ($pointer:expr, $type:ty, $field:ident) => {
        $pointer.cast::<u8>().wrapping_add(offset_of!($type, $field)).cast()
    };
}

/// The last field of a `lua_Debug` is its `CallInfo`.
const CALL_INFO: usize = size_of::<ffi::lua_Debug>() - size_of::<usize>();

/// Lua's record of one running function.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct CallRecord(*const CallInfo);

impl CallRecord {
    pub fn of(record: *const ffi::lua_Debug) -> Self {
        Self(read(record.wrapping_byte_add(CALL_INFO).cast()))
    }

    /// Makes a record what `lua_getstack` would have given for this function.
    pub fn select(self, record: &mut ffi::lua_Debug) {
        write(ptr::from_mut(record).wrapping_byte_add(CALL_INFO).cast(), self.0);
    }

    pub fn caller(self) -> Option<Self> {
        let previous =
            |info: *const CallInfo| read::<*const CallInfo>(field!(info, CallInfo, previous));
        // The list ends with a base entry, which is no function and has no `previous`.
        Some(Self(previous(self.0))).filter(|caller| !previous(caller.0).is_null())
    }

    pub fn stack_address(self) -> usize {
        read(field!(self.0, CallInfo, function))
    }

    /// The address of a Lua function's chunk name, and its first line.
    pub fn origin(self) -> (usize, u32) {
        let slot: *const *const Closure = read(field!(self.0, CallInfo, function));
        let proto: *const Proto = read(field!(read(slot), Closure, proto));
        let source: *const Text = read(field!(proto, Proto, source));
        let first_line = read::<c_int>(field!(proto, Proto, first_line)) as u32;
        (source.addr() + offset_of!(Text, bytes), first_line)
    }

    /// The code of a Lua function, and the position in it of the current instruction.
    pub fn code<'a>(self) -> (&'a [u32], usize) {
        let slot: *const *const Closure = read(field!(self.0, CallInfo, function));
        let (code, next) = (code_of(read(slot)), read::<usize>(field!(self.0, CallInfo, saved_pc)));
        (code, (next.wrapping_sub(code.as_ptr().addr()) / size_of::<u32>()).saturating_sub(1))
    }
}

fn code_of<'a>(closure: *const Closure) -> &'a [u32] {
    let proto: *const Proto = read(field!(closure, Closure, proto));
    let length: c_int = read(field!(proto, Proto, code_length));
    slice(read(field!(proto, Proto, code)), length as usize)
}

/// Where one of a Lua function's upvalues is kept.
#[derive(Clone, Copy, PartialEq)]
pub struct UpvaluePlace {
    /// Functions that share an upvalue have the same id for it.
    pub id: usize,
    /// The address of its variable's stack slot, while that is in scope.
    pub stack_address: Option<usize>,
}

impl Vm {
    fn is_lua_function(self, index: i32) -> bool {
        self.value(index) == LuaValue::Function && self.to_c_function(index).is_none()
    }

    pub fn code<'a>(self, function: i32) -> Option<&'a [u32]> {
        self.is_lua_function(function).then(|| code_of(self.to_pointer(function).cast()))
    }

    pub fn upvalue_place(self, function: i32, position: i32) -> Option<UpvaluePlace> {
        self.is_lua_function(function).then_some(())?;
        let upvalue = Some(self.upvalue_id(function, position)).filter(|id| !id.is_null())?;
        let value: usize = read(field!(upvalue.cast_const(), Upvalue, value));
        let is_open = value != upvalue.addr() + offset_of!(Upvalue, closed);
        Some(UpvaluePlace { id: upvalue.addr(), stack_address: is_open.then_some(value) })
    }

    fn table_flags(self, table: i32) -> Option<*const u8> {
        (self.type_of(table) == ffi::LUA_TTABLE)
            .then(|| field!(self.to_pointer(table), Table, flags))
    }

    /// Whether a table has gained no key since it was marked. `setmetatable` marks the metatable.
    pub fn is_marked(self, table: i32) -> bool {
        self.table_flags(table).is_some_and(|flags| read(flags) & NO_FINALIZER != 0)
    }

    pub fn set_marked(self, table: i32, is_marked: bool) {
        if let Some(flags) = self.table_flags(table) {
            let others = read(flags) & !NO_FINALIZER;
            write(flags.cast_mut(), if is_marked { others | NO_FINALIZER } else { others });
        }
    }
}

/// Stops twice in `inner`, which starts on line 2 and adds a key to `t` in between.
const PROBE: &[u8] = b"local yield, t = ...
    local function inner() yield() t.key = 1 yield() end
    inner() return inner";

/// Gives the name of the first structure that is not as expected. The state must be a spare one.
pub(super) fn verify(main: Vm) -> Result<(), &'static str> {
    const CALL: u32 = 68;
    let expect = |is_so: bool, structure| if is_so { Ok(()) } else { Err(structure) };
    expect(main.version() == 504.0, "version")?;
    let thread = Vm(main.new_thread());
    main.push_table(0, 0);
    main.set_marked(-1, true);
    expect(thread.load_text(PROBE, b"=probe"), "version")?;
    thread.open_library("coroutine");
    thread.raw_get_field(-1, "yield");
    thread.remove(-2);
    main.push_copy(-1);
    main.move_to(thread, 1);
    thread.resume(main, 2);

    let by_level = |level| thread.activation(level);
    expect(thread.activations().eq((0..).map_while(by_level)), "CallInfo")?;
    let (inner, outer) = by_level(1).zip(by_level(2)).ok_or("CallInfo")?;
    expect(main.is_marked(-1), "Table")?;
    inner.push_function(main);
    let closure = main.to_pointer(-1).cast::<Closure>();
    expect(read(inner.stack_address() as *const *const Closure) == closure, "CallInfo")?;
    let proto: *const Proto = read(field!(closure, Closure, proto));
    expect(read::<[c_int; 2]>(field!(proto, Proto, first_line)) == [2, 2], "Proto")?;
    expect(inner.origin_of_lua() == inner.origin(), "Proto")?;
    let position =
        inner.position().map(|(code, at)| (code.len(), at, code.get(at).map(|it| it & 0x7f)));
    expect(position == Some((6, 1, Some(CALL))), "Proto")?;
    let slot = main.upvalue_place(-1, 1).and_then(|place| place.stack_address);
    let frame = outer.stack_address()..inner.stack_address();
    expect(slot.is_some_and(|slot| frame.contains(&slot)), "UpVal")?;

    thread.resume(main, 0);
    expect(!main.is_marked(-2), "Table")?;
    thread.resume(main, 0);
    expect(main.upvalue_place(-1, 1).is_some_and(|place| place.stack_address.is_none()), "UpVal")
}
