//! Stand-ins for `package`, `io`, `os` and `debug`, which reach nothing outside the story.
//!
//! Libraries such as Penlight touch these as they load. Other scripts test for them, or use the
//! names for their own globals. So they exist only once a module would fail without them.

use super::{TABLES, push_global, push_original, set_natives, text};
use crate::script::raw::{LuaValue, Outcome, Vm, upvalue};
use crate::script::summary::MISSING_LIBRARIES;

/// Pushes one of [`MISSING_LIBRARIES`], after defining each of them that is not a global already.
pub fn push(vm: Vm, wanted: &str) {
    vm.push_globals();
    for name in MISSING_LIBRARIES {
        push_global(vm, name);
        if vm.is_nil(-1) {
            push_new(vm, name);
            vm.raw_set_field(-3, name);
        }
        vm.pop(1);
    }
    vm.pop(1);
    push_global(vm, wanted);
}

fn push_new(vm: Vm, library: &str) {
    vm.push_table(0, 0);
    let refused = match library {
        "package" => package(vm),
        "io" => io(vm),
        "os" => {
            set_natives(vm, &[("getenv", nothing)]);
            "clock date difftime execute exit remove rename setlocale time tmpname"
        }
        _ => {
            set_natives(
                vm,
                &[("traceback", traceback), ("gethook", nothing), ("sethook", nothing)],
            );
            set_natives(vm, &[("getinfo", nothing), ("setmetatable", nothing)]);
            "getlocal getmetatable getregistry getupvalue setlocal setupvalue upvalueid upvaluejoin"
        }
    };
    for name in refused.split(' ') {
        vm.push_str(format!("{library}.{name}"));
        vm.push_native(refuse, 1);
        vm.raw_set_field(-2, name);
    }
}

/// Fills the table on top of the stack, and gives the functions that it must refuse.
fn package(vm: Vm) -> &'static str {
    for (name, text) in [("config", "/\n;\n?\n!\n-\n"), ("path", "?.lua;?/init.lua"), ("cpath", "")]
    {
        vm.push_str(text);
        vm.raw_set_field(-2, name);
    }
    vm.push_table(0, 0);
    for name in TABLES {
        push_original(vm, name);
        vm.raw_set_field(-2, name);
    }
    vm.raw_set_field(-2, "loaded");
    "loadlib searchpath"
}

fn io(vm: Vm) -> &'static str {
    set_natives(vm, &[("write", write), ("type", nothing)]);
    // The streams share a metatable, by which libraries tell a file from other values.
    vm.push_table(0, 0);
    for name in ["stdin", "stdout", "stderr"] {
        vm.push_table(0, 0);
        set_natives(vm, &[("write", write_to_stream), ("flush", nothing)]);
        vm.push_copy(-2);
        vm.set_metatable(-2);
        vm.raw_set_field(-3, name);
    }
    vm.pop(1);
    "close input lines open output popen read tmpfile"
}

fn refuse(vm: Vm) -> Outcome {
    let name = vm.check_str(upvalue(1));
    Err(format!(
        "`{name}` is not available; a story's Lua has no files, clock, processes or debug library"
    )
    .into())
}

fn nothing(vm: Vm) -> Outcome {
    vm.push_nil();
    Ok(1)
}

fn traceback(vm: Vm) -> Outcome {
    vm.set_top(1);
    if vm.value(1) == LuaValue::Nil {
        vm.push_str("");
    }
    Ok(1)
}

/// As `print`.
fn write(vm: Vm) -> Outcome {
    text::push_joined(vm, b"")?;
    let line = String::from_utf8_lossy(vm.check_bytes(-1));
    vm.context().link.story(|story| story.log(line.trim_end_matches('\n')))?;
    Ok(0)
}

fn write_to_stream(vm: Vm) -> Outcome {
    vm.check_table(1);
    vm.remove(1);
    write(vm)
}
