//! The globals that scripts get.

mod base;
mod coroutines;
mod handles;
mod matcher;
mod modules;
mod patterns;
mod placeholders;
mod random;
mod story;
mod strings;
mod support;
mod tables;
pub mod text;
pub mod walk;

use super::builtins::Builtins;
use super::raw::{Registry, Vm};
pub use modules::check_source;
pub use support::*;

/// Builds the library in a new state.
pub fn open(vm: Vm) {
    for place in [Registry::Chunks, Registry::Entities, Registry::Modules] {
        vm.push_table(0, 0);
        vm.pop_into_registry(place);
    }
    walk::open(vm);
    handles::open(vm);
    vm.open_library("_G");
    base::patch(vm);
    let libraries = [
        ("string", strings::patch as fn(Vm)),
        ("table", tables::patch),
        ("math", random::patch),
        ("utf8", strings::patch_utf8),
        ("coroutine", coroutines::patch),
    ];
    for (name, patch) in libraries {
        vm.open_library(name);
        patch(vm);
        vm.raw_set_field(-2, name);
    }
    story::push(vm);
    vm.raw_set_field(-2, "story");
    keep_originals(vm);
    vm.pop(1);
    outgrow_a_buffer(vm);
}

/// The globals are on top of the stack.
fn keep_originals(vm: Vm) {
    let (globals, mut builtins) = (vm.top(), Builtins::default());
    vm.push_table(0, TABLES.len() as i32 + 1);
    for name in TABLES.into_iter().chain(["string metatable"]) {
        vm.raw_get_field(globals, name);
        if vm.is_nil(-1) {
            vm.pop(1);
            push_string_metatable(vm);
        }
        builtins.add(vm);
        push_copy_of(vm, -1);
        vm.raw_set_field(-3, name);
        vm.pop(1);
    }
    // These iterators are in no table.
    for (library, name, is_lax) in
        [("_G", "ipairs", false), ("utf8", "codes", false), ("utf8", "codes", true)]
    {
        vm.raw_get_field(globals, library);
        vm.raw_get_field(-1, name);
        vm.push_str("");
        vm.push_bool(is_lax);
        vm.call(2, 1);
        builtins.number(vm);
        vm.pop(2);
    }
    vm.push_copy(-1);
    vm.pop_into_loaded();
    vm.pop_into_registry(Registry::Library);
    _ = vm.context().builtins.set(builtins);
}

/// Lua makes a metatable the first time that this happens, which every call would otherwise repeat.
fn outgrow_a_buffer(vm: Vm) {
    let _ = vm.push_built(|buffer| {
        buffer.add(&[0; 1100]);
        Ok(())
    });
    vm.pop(1);
}
