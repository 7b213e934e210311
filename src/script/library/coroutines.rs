//! Coroutines, with a record of which resumed which, so that a stack can be read across them.

use super::{is_builtin, set_natives};
use crate::script::budget::{INSTRUCTIONS_PER_CHECK, VALUES_PER_STEP, spend};
use crate::script::context::Resumed;
use crate::script::failure;
use crate::script::raw::{Exit, LuaValue, Outcome, Vm, upvalue};

pub fn patch(vm: Vm) {
    set_natives(vm, &[("resume", resume), ("wrap", wrap), ("close", close), ("running", running)]);
}

fn coroutine(vm: Vm, index: i32) -> Result<Vm, Exit> {
    match vm.value(index) {
        LuaValue::Thread(thread) => Ok(thread),
        _ => {
            vm.refuse_type(index, c"thread");
            Err(Exit::Rethrow)
        }
    }
}

/// Runs `work`, in which `thread` is the innermost.
fn within<T>(vm: Vm, thread: Vm, is_protected: bool, work: impl FnOnce() -> T) -> T {
    let threads = &vm.context().threads;
    threads.borrow_mut().push(Resumed { thread, is_protected });
    let result = work();
    threads.borrow_mut().pop();
    result
}

/// Passes values in and out. [`Exit::Rethrow`] means that the coroutine failed, and has the error.
fn switch(vm: Vm, thread: Vm, arguments: i32, is_protected: bool) -> Outcome {
    if !thread.is_resumable() {
        let state = if thread.is_active() { "non-suspended" } else { "dead" };
        return Err(format!("cannot resume {state} coroutine").into());
    }
    thread.reserve(arguments as usize)?;
    vm.move_to(thread, arguments);
    let results =
        within(vm, thread, is_protected, || thread.resume(vm, arguments)).ok_or(Exit::Rethrow)?;
    vm.reserve(results as usize + 4).inspect_err(|_| thread.pop(results))?;
    thread.move_to(vm, results);
    spend(vm, (arguments + results) as usize / VALUES_PER_STEP).map(|()| results)
}

fn resume(vm: Vm) -> Outcome {
    let thread = coroutine(vm, 1)?;
    let outcome = switch(vm, thread, vm.top() - 1, true);
    vm.push_bool(outcome.is_ok());
    match outcome {
        Ok(results) => {
            vm.insert(-results - 1);
            return Ok(results + 1);
        }
        Err(Exit::Rethrow) => thread.move_to(vm, 1),
        Err(Exit::Error(message)) => vm.push_str(message),
        Err(other) => return Err(other),
    }
    Ok(2)
}

fn wrap(vm: Vm) -> Outcome {
    vm.check_function(1);
    let thread = vm.push_thread(INSTRUCTIONS_PER_CHECK);
    vm.push_copy(1);
    vm.move_to(thread, 1);
    vm.push_native(resume_wrapped, 1);
    Ok(1)
}

fn resume_wrapped(vm: Vm) -> Outcome {
    let thread = coroutine(vm, upvalue(1))?;
    match switch(vm, thread, vm.top(), false) {
        Err(Exit::Rethrow) => {}
        other => return other,
    }
    spend(vm, 0)?;
    if !thread.has_failed() || is_caught(vm) {
        if thread.has_failed() {
            within(vm, thread, true, || thread.close(vm));
        }
        thread.move_to(vm, 1);
        return Err(Exit::Rethrow);
    }
    // The call fails here and now, while the coroutine still has its frames.
    thread.move_to(vm, 1);
    vm.context().threads.borrow_mut().push(Resumed { thread, is_protected: false });
    Err(failure::uncaught(vm))
}

/// Whether the script would catch an error that was raised now.
fn is_caught(vm: Vm) -> bool {
    let context = vm.context();
    let catches =
        |running| ["pcall", "xpcall", "load"].iter().any(|name| is_builtin(vm, running, name));
    let is_in_pcall = context.activations().any(catches);
    is_in_pcall || context.threads.borrow().iter().any(|resumed| resumed.is_protected)
}

fn close(vm: Vm) -> Outcome {
    let thread = coroutine(vm, 1)?;
    if thread.is_active() {
        let state = if thread == vm { "running" } else { "normal" };
        return Err(format!("cannot close a {state} coroutine").into());
    }
    let is_clean = within(vm, thread, true, || thread.close(vm));
    vm.push_bool(is_clean);
    if !is_clean {
        thread.move_to(vm, 1);
    }
    Ok(if is_clean { 1 } else { 2 })
}

/// To a script, its call's own thread is the main one.
fn running(vm: Vm) -> Outcome {
    vm.push_self();
    vm.push_bool(vm.context().threads.borrow().len() == 1);
    Ok(2)
}
