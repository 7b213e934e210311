//! Builds and looks into the library's tables.

use crate::script::order;
use crate::script::raw::{Activation, Native, Registry, Vm};

/// The tables of the library, by the names that `require` knows.
pub const TABLES: [&str; 7] = ["_G", "string", "table", "math", "utf8", "coroutine", "story"];

/// Pushes a global as it was before any script ran.
pub fn push_original(vm: Vm, name: &str) {
    vm.push_registry(Registry::Library);
    vm.raw_get_field(-1, "_G");
    vm.raw_get_field(-1, name);
    vm.replace(-3);
    vm.pop(1);
}

/// Whether a running function is the library's global of this name.
pub fn is_builtin(vm: Vm, running: Activation, name: &str) -> bool {
    running.push_function(vm).is_some_and(|()| {
        push_original(vm, name);
        let is_same = vm.are_same(-1, -2);
        vm.pop(2);
        is_same
    })
}

/// Whether a running function of the library keeps all that it needs in its stack slots.
pub fn only_forwards(vm: Vm, running: Activation) -> bool {
    ["pcall", "xpcall", "require"].iter().any(|name| is_builtin(vm, running, name))
}

pub fn push_global(vm: Vm, name: &str) {
    vm.push_globals();
    vm.raw_get_field(-1, name);
    vm.remove(-2);
}

pub fn push_string_metatable(vm: Vm) {
    vm.push_str("");
    vm.push_metatable(-1);
    vm.remove(-2);
}

/// Pushes a table of the entries that scripts have added to one of the library's, or changed in it.
/// Gives whether any of its own are gone or changed.
pub fn push_changes(vm: Vm, table: i32) -> bool {
    let (table, builtins) = (vm.absolute(table), vm.context().builtins.get());
    let mut originals = 0;
    vm.push_table(0, 0);
    vm.push_nil();
    while vm.raw_next(table) {
        if builtins.is_some_and(|builtins| builtins.is_original(vm, table)) {
            originals += 1;
            vm.pop(1);
        } else {
            vm.push_copy(-2);
            vm.insert(-2);
            vm.raw_set(-4);
        }
    }
    builtins.and_then(|builtins| builtins.original_size(vm, table)) != Some(originals)
}

/// Pushes a shallow copy of a table, without its metatable.
pub fn push_copy_of(vm: Vm, table: i32) {
    let table = vm.absolute(table);
    vm.push_table(0, order::count(vm, table) as i32);
    vm.push_nil();
    while vm.raw_next(table) {
        vm.push_copy(-2);
        vm.insert(-2);
        vm.raw_set(-4);
    }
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
pub fn wrap(vm: Vm, wrappers: &[(&str, Native)]) {
    for &(name, wrapper) in wrappers {
        vm.raw_get_field(-1, name);
        vm.push_native(wrapper, 1);
        vm.raw_set_field(-2, name);
    }
}
