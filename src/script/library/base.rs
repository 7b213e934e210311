//! The basic functions that are not as Lua ships them.

use super::{modules, set_natives, strings, text, walk, wrap};
use crate::script::budget;
use crate::script::raw::{LuaValue, Outcome, Vm};

pub fn patch(vm: Vm) {
    for name in ["dofile", "loadfile", "warn"] {
        vm.push_nil();
        vm.raw_set_field(-2, name);
    }
    wrap(
        vm,
        &[("setmetatable", set_metatable), ("rawequal", compare), ("tonumber", strings::scan)],
    );
    set_natives(
        vm,
        &[
            ("collectgarbage", collect_garbage),
            ("load", modules::load),
            ("next", walk::next),
            ("pairs", walk::pairs),
            ("print", print),
            ("require", modules::require),
            ("tostring", to_string),
        ],
    );
}

/// A script must not be able to tell when the collector runs.
fn set_metatable(vm: Vm) -> Outcome {
    if vm.value(2) == LuaValue::Table {
        vm.raw_get_field(2, "__gc");
        vm.check(vm.is_nil(-1), 2, c"`__gc` is not available in a story; use `__close`");
        vm.raw_get_field(2, "__mode");
        if !vm.is_nil(-1) {
            vm.push_nil();
            vm.raw_set_field(2, "__mode");
        }
        vm.pop(2);
    }
    // Lua marks the metatable as it looks for `__gc`, which would hide its new keys from `next`.
    let was_marked = vm.is_marked(2);
    vm.run_original()?;
    if vm.push_metatable(1) {
        vm.set_marked(-1, was_marked);
        vm.pop(1);
    }
    Ok(1)
}

fn compare(vm: Vm) -> Outcome {
    budget::spend(vm, budget::comparison_steps(vm.value(1), vm.value(2)))?;
    vm.run_original()
}

fn collect_garbage(vm: Vm) -> Outcome {
    vm.push_int(0);
    Ok(1)
}

fn print(vm: Vm) -> Outcome {
    text::push_joined(vm, b"\t")?;
    let line = String::from_utf8_lossy(vm.check_bytes(-1));
    vm.context().link.story(|story| story.log(&line))?;
    Ok(0)
}

fn to_string(vm: Vm) -> Outcome {
    vm.check_any(1);
    text::push(vm, 1);
    Ok(1)
}
