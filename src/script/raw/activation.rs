//! The functions that a Lua thread is in the middle of.

use std::ffi::{CStr, c_char};
use std::{iter, mem, ptr};

use mlua::ffi;

use super::Vm;

/// How Lua 5.4's `CallInfo` starts. `lua_getstack` follows `previous` from the top for each level
/// that it is asked for, which makes a walk of the stack quadratic.
#[repr(C)]
struct CallInfo {
    function: usize,
    top: usize,
    previous: *const CallInfo,
}

/// The last field of a `lua_Debug` is its `CallInfo`.
const CALL_INFO: usize = size_of::<ffi::lua_Debug>() - size_of::<usize>();

/// One running function. It is valid until its thread runs on.
#[derive(Clone, Copy)]
pub struct Activation {
    thread: Vm,
    info: *const CallInfo,
}

/// Where a function was defined.
#[derive(Clone, Copy)]
pub struct Origin {
    /// The address of its chunk's name, which all the functions of a chunk share.
    pub chunk: usize,
    /// It is 0 for a file's top level.
    pub first_line: u32,
}

impl Origin {
    fn of(record: &ffi::lua_Debug) -> Self {
        Self { chunk: record.source.addr(), first_line: record.linedefined as u32 }
    }
}

fn blank_record() -> ffi::lua_Debug {
    // SAFETY: it holds only numbers and pointers.
    unsafe { mem::zeroed() }
}

/// # Safety
/// `text` is null, or a C string that lasts for `'a`.
pub(super) unsafe fn name<'a>(text: *const c_char) -> Option<&'a str> {
    // SAFETY: as above.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_str().unwrap_or("?"))
}

impl Vm {
    /// Innermost first.
    pub fn activations(self) -> impl Iterator<Item = Activation> {
        let mut record = blank_record();
        // SAFETY: it only reads.
        let has_any = unsafe { ffi::lua_getstack(self.0, 0, &raw mut record) } != 0;
        iter::successors(has_any.then(|| Activation::of(self, &record)), Activation::caller)
    }

    pub fn origin_of(self, function: i32) -> Origin {
        let mut record = blank_record();
        self.push_copy(function);
        // SAFETY: the module's rules.
        unsafe { ffi::lua_getinfo(self.0, c">S".as_ptr(), &raw mut record) };
        Origin::of(&record)
    }
}

impl Activation {
    pub(super) fn of(thread: Vm, record: &ffi::lua_Debug) -> Self {
        // SAFETY: the offset is within the record.
        let info =
            unsafe { ptr::from_ref(record).byte_add(CALL_INFO).cast::<*const CallInfo>().read() };
        Self { thread, info }
    }

    fn caller(&self) -> Option<Self> {
        // SAFETY: the list ends with a base entry, which is no function and has no `previous`.
        unsafe {
            let info = (*self.info).previous;
            (!(*info).previous.is_null()).then_some(Self { info, ..*self })
        }
    }

    fn record(self, fields: &CStr) -> ffi::lua_Debug {
        let mut record = blank_record();
        // SAFETY: this is the record that `lua_getstack` would have given.
        unsafe {
            (&raw mut record).byte_add(CALL_INFO).cast::<*const CallInfo>().write(self.info);
            ffi::lua_getinfo(self.thread.0, fields.as_ptr(), &raw mut record);
        }
        record
    }

    pub fn origin(self) -> Origin {
        Origin::of(&self.record(c"S"))
    }

    pub fn line(self) -> u32 {
        self.record(c"l").currentline as u32
    }

    pub fn parameters(self) -> i32 {
        self.record(c"u").nparams.into()
    }

    /// The name that its caller used for it.
    pub fn called_as<'a>(self) -> Option<&'a str> {
        // SAFETY: the name belongs to the caller's code.
        unsafe { name(self.record(c"n").name) }
    }

    pub fn push_function(self, onto: Vm) -> Option<()> {
        self.thread.reserve(1).ok()?;
        self.record(c"f");
        self.thread.move_to(onto, 1);
        Some(())
    }

    /// Pushes a stack slot, from 1, or a vararg, from -1 down, and gives its name.
    pub fn push_local<'a>(self, position: i32, onto: Vm) -> Option<&'a str> {
        self.thread.reserve(1).ok()?;
        // SAFETY: there is room, and the name belongs to the function's code.
        let name = unsafe { name(ffi::lua_getlocal(self.thread.0, &self.record(c""), position)) }?;
        self.thread.move_to(onto, 1);
        Some(name)
    }

    /// Pops a value into a slot that [`Self::push_local`] has found.
    pub fn set_local(self, position: i32, from: Vm) {
        from.move_to(self.thread, 1);
        // SAFETY: finding the slot made room for the value.
        unsafe { ffi::lua_setlocal(self.thread.0, &self.record(c""), position) };
    }
}
