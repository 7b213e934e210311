//! The globals that scripts get.
//!
//! The originals stay in the registry, where no script can reach them. A call gets its own copy of
//! each one that its files name, which is most of what makes a call cheap.

mod base;
mod coroutines;
mod matcher;
mod modules;
mod patterns;
mod random;
mod story;
mod strings;
mod tables;
pub mod text;
pub mod walk;

use super::handle;
use super::outline::words;
use super::raw::{Item, Native, Slot, Vm};

pub use modules::check_source;

#[rustfmt::skip]
const NAMES: [&str; 29] = [
    "_G", "string", "getmetatable", "story", "table", "math", "utf8", "coroutine", "_VERSION",
    "assert", "collectgarbage", "error", "ipairs", "load", "next", "pairs", "pcall", "print",
    "rawequal", "rawget", "rawlen", "rawset", "require", "select", "setmetatable", "tonumber",
    "tostring", "type", "xpcall",
];

/// A set of [`NAMES`].
#[derive(Clone, Copy, Default)]
pub struct Globals(u32);

impl Globals {
    const ALL: Self = Self((1 << NAMES.len()) - 1);

    /// All that this code could reach.
    pub fn named_in(code: &str) -> Self {
        let reach = |word| match word {
            "_G" | "_ENV" | "load" => Self::ALL.0,
            "getmetatable" => Self::only(word).0 | Self::only("string").0,
            _ => Self::only(word).0,
        };
        Self(words(code).map(reach).fold(0, |all, some| all | some))
    }

    fn only(name: &str) -> Self {
        Self(NAMES.iter().position(|&known| known == name).map_or(0, |bit| 1 << bit))
    }

    fn names(self) -> impl Iterator<Item = &'static str> {
        (0..NAMES.len()).filter(move |bit| self.0 & 1 << bit != 0).map(|bit| NAMES[bit])
    }
}

/// Builds the originals in a new state.
pub fn open(vm: Vm) {
    for slot in [Slot::Chunks, Slot::Entities] {
        vm.push_table(0, 0);
        vm.pop_into_slot(slot);
    }
    handle::open(vm);
    vm.open_library("_G");
    base::amend(vm);
    let libraries = [
        ("string", strings::amend as fn(Vm)),
        ("table", tables::amend),
        ("math", random::amend),
        ("utf8", strings::amend_utf8),
        ("coroutine", coroutines::amend),
    ];
    for (name, amend) in libraries {
        vm.open_library(name);
        amend(vm);
        vm.raw_set_field(-2, name);
    }
    story::push(vm);
    vm.raw_set_field(-2, "story");
    vm.pop_into_slot(Slot::Library);
    vm.push_str("");
    vm.push_metatable(-1);
    vm.pop_into_slot(Slot::StringMetatable);
    vm.pop(1);
    outgrow_a_buffer(vm);
}

/// Lua makes a metatable the first time that this happens, which would shift one call's serial numbers.
fn outgrow_a_buffer(vm: Vm) {
    let _ = vm.push_built(|buffer| {
        buffer.add(&[0; 4096]);
        Ok(())
    });
    vm.pop(1);
}

pub fn begin_call(vm: Vm) {
    const ROOM: i32 = 16;
    vm.push_table(0, ROOM);
    vm.pop_into_slot(Slot::Globals);
    vm.push_table(0, 0);
    vm.pop_into_slot(Slot::Modules);
}

pub fn end_call(vm: Vm) {
    for slot in [Slot::Globals, Slot::Modules, Slot::Cursor] {
        vm.push_nil();
        vm.pop_into_slot(slot);
    }
    vm.context().installed.take();
    vm.push_slot(Slot::StringMetatable);
    set_string_metatable(vm);
}

/// Gives the call's globals, with these among them, to the chunk on top of the stack.
pub fn bind_globals(vm: Vm, wanted: Globals) {
    install(vm, wanted);
    vm.push_slot(Slot::Globals);
    vm.set_upvalue(-2, 1);
}

fn install(vm: Vm, wanted: Globals) {
    let installed = &vm.context().installed;
    let missing = Globals(wanted.0 & !installed.get().0);
    installed.set(Globals(installed.get().0 | wanted.0));
    vm.push_slot(Slot::Globals);
    for name in missing.names() {
        push_original(vm, name);
        if name == "string" {
            // What a script adds to `string` becomes a method of its strings.
            vm.push_slot(Slot::StringMetatable);
            push_copy_of(vm, -1);
            vm.push_copy(-3);
            vm.raw_set_field(-2, "__index");
            set_string_metatable(vm);
            vm.pop(1);
        }
        vm.raw_set_field(-2, name);
    }
    vm.pop(1);
}

/// Pushes a global as the call would see it if it had named it. The call is not changed.
pub fn push_global(vm: Vm, name: &str) {
    vm.push_slot(Slot::Globals);
    vm.raw_get_field(-1, name);
    vm.remove(-2);
    if vm.is_nil(-1) && Globals::only(name).0 & !vm.context().installed.get().0 != 0 {
        vm.pop(1);
        push_original(vm, name);
    }
}

/// Pushes one of [`NAMES`] in a form that a script may have.
fn push_original(vm: Vm, name: &str) {
    if name == "_G" {
        return vm.push_slot(Slot::Globals);
    }
    vm.push_slot(Slot::Library);
    vm.raw_get_field(-1, name);
    vm.remove(-2);
    if vm.item(-1) == Item::Table {
        push_copy_of(vm, -1);
        vm.remove(-2);
    }
}

/// Pushes a shallow copy of a table, with the same metatable.
pub fn push_copy_of(vm: Vm, table: i32) {
    // Only `math` outgrows this. Room for it too would slow the copies of the other libraries.
    const ROOM: i32 = 32;
    let table = vm.absolute(table);
    vm.push_table(0, ROOM);
    vm.push_nil();
    while vm.raw_next(table) {
        vm.push_copy(-2);
        vm.insert(-2);
        vm.raw_set(-4);
    }
    if vm.push_metatable(table) {
        vm.set_metatable(-2);
    }
}

fn set_string_metatable(vm: Vm) {
    vm.push_str("");
    vm.insert(-2);
    vm.set_metatable(-2);
    vm.pop(1);
}

/// Sets fields of the table on top of the stack.
pub fn set_natives(vm: Vm, natives: &[(&str, Native)]) {
    for &(name, native) in natives {
        vm.push_native(native, 0);
        vm.raw_set_field(-2, name);
    }
}

/// Replaces fields of the table on top of the stack with functions that can
/// [run the originals](Vm::run_original).
fn wrap(vm: Vm, wrappers: &[(&str, Native)]) {
    for &(name, wrapper) in wrappers {
        vm.raw_get_field(-1, name);
        vm.push_native(wrapper, 1);
        vm.raw_set_field(-2, name);
    }
}
