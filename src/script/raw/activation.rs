//! The functions that a Lua thread is in the middle of.

use std::ffi::CStr;
use std::{iter, mem};

use mlua::ffi;

use super::Vm;
use super::api::name;
use super::layout::CallRecord;

/// One running function. It is valid until its thread runs on.
#[derive(Clone, Copy, PartialEq)]
pub struct Activation {
    thread: Vm,
    call: CallRecord,
}

/// Where a function was defined.
#[derive(Clone, Copy, PartialEq)]
pub struct Origin {
    /// The address of its chunk's name, which all the functions of a chunk share.
    pub chunk: usize,
    /// It is 0 for a file's top level, and `u32::MAX` for a function that is not written in Lua.
    pub first_line: u32,
}

impl Origin {
    fn of(record: &ffi::lua_Debug) -> Self {
        Self { chunk: record.source.addr(), first_line: record.linedefined as u32 }
    }

    pub fn is_native(self) -> bool {
        self.first_line == u32::MAX
    }
}

fn blank_record() -> ffi::lua_Debug {
    // SAFETY: it holds only numbers and pointers.
    unsafe { mem::zeroed() }
}

impl Vm {
    /// Innermost first.
    pub fn activations(self) -> impl Iterator<Item = Activation> {
        let caller = |it: &Activation| Some(Activation { call: it.call.caller()?, ..*it });
        iter::successors(self.activation(0), caller)
    }

    pub(super) fn activation(self, level: i32) -> Option<Activation> {
        let mut record = blank_record();
        self.get_stack(level, &mut record).then(|| Activation::of(self, &record))
    }

    pub fn origin_of(self, function: i32) -> Origin {
        let mut record = blank_record();
        self.push_copy(function);
        self.get_info(c">S", &mut record);
        Origin::of(&record)
    }
}

impl Activation {
    pub(super) fn of(thread: Vm, record: *const ffi::lua_Debug) -> Self {
        Self { thread, call: CallRecord::of(record) }
    }

    fn record(self, fields: &CStr) -> ffi::lua_Debug {
        let mut record = blank_record();
        self.call.select(&mut record);
        self.thread.get_info(fields, &mut record);
        record
    }

    pub fn origin(self) -> Origin {
        Origin::of(&self.record(c"S"))
    }

    /// The same but far quicker, for a function that is written in Lua, as one that has lines is.
    pub fn origin_of_lua(self) -> Origin {
        let (chunk, first_line) = self.call.origin();
        Origin { chunk, first_line }
    }

    pub fn line(self) -> u32 {
        self.record(c"l").currentline as u32
    }

    pub fn parameters(self) -> i32 {
        self.record(c"u").nparams.into()
    }

    /// Its code, if it is written in Lua, and the instruction that is running or about to.
    pub fn position<'a>(self) -> Option<(&'a [u32], usize)> {
        (!self.origin().is_native()).then(|| self.call.code())
    }

    /// Where its frame starts.
    pub fn stack_address(self) -> usize {
        self.call.stack_address()
    }

    /// The name that its caller used for it.
    pub fn called_as<'a>(self) -> Option<&'a str> {
        name(self.record(c"n").name)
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
        let name = name(self.thread.get_local(&self.record(c""), position))?;
        self.thread.move_to(onto, 1);
        Some(name)
    }

    /// Pops a value into a slot that [`Self::push_local`] has found, and so made room for.
    pub fn set_local(self, position: i32, from: Vm) {
        from.move_to(self.thread, 1);
        self.thread.put_local(&self.record(c""), position);
    }
}
