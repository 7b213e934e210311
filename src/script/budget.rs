//! Charges a call for its work. Each charge depends on the script alone, never on a clock or on
//! earlier calls, so a runaway stops at the same place in every run.

use super::raw::{Activation, Exit, Vm};
use super::{Flow, Line};

/// A line can hold any number of instructions, so they are counted too.
pub const INSTRUCTIONS_PER_CHECK: i32 = 200;

/// How many functions may be running at once, across coroutines.
pub const MAX_DEPTH: usize = 5000;

/// Copying this many bytes, or this many values, takes about as long as a line.
pub const BYTES_PER_STEP: usize = 256;
pub const VALUES_PER_STEP: usize = 4;

/// Any step might compare two of the longest strings, which Lua does without telling anyone.
const COMPARED_BYTES_PER_STEP: usize = 8 << 10;

pub fn before_line(vm: Vm, running: Activation, number: u32) -> Result<Flow, Exit> {
    let context = vm.context();
    let origin = running.origin();
    let file = (context.chunks.borrow().get(&origin.chunk))
        .filter(|script| origin.first_line > 0 || !script.defining_lines.contains(&number))
        .map(|script| script.file);
    let Some(file) = file else { return spend(vm, 1).map(|()| Flow::Run) };
    spend(vm, 0)?;
    let line = Line { file, line: number, is_setup: context.is_setup.get() };
    context.last_line.set(Some(line));
    context.link.story(|story| story.line(line)).map_err(|error| match error.into() {
        Exit::Mistake(message) => Exit::Fatal(message),
        other => other,
    })
}

pub fn between_instructions(vm: Vm, running: Activation) -> Result<(), Exit> {
    const FRAMES_PER_STEP: usize = 32;
    const STEPS: usize = 8;
    let depth = vm.context().activations().count();
    if depth > MAX_DEPTH {
        let message = format!("runaway: Lua functions may be nested {MAX_DEPTH} deep at most");
        return Err(Exit::Fatal(message));
    }
    // One instruction can copy all of `...`.
    let has_varargs = |count: &i32| running.push_local(-count, vm).inspect(|_| vm.pop(1)).is_some();
    let varargs = (6..20).map(|power| 1 << power).take_while(has_varargs).last().unwrap_or(0);
    spend(vm, STEPS + depth / FRAMES_PER_STEP + varargs as usize)
}

/// Charges these steps and the strings made since the last charge, and checks the memory in use.
pub fn spend(vm: Vm, steps: usize) -> Result<(), Exit> {
    let context = vm.context();
    let heap = &context.heap;
    let steps = steps
        .saturating_add(heap.take_fresh_text() / BYTES_PER_STEP)
        .saturating_add(heap.longest_text() / COMPARED_BYTES_PER_STEP)
        .saturating_add(check_memory(vm)?);
    if steps > 0 {
        context.link.story(|story| story.spend(steps as u64))?;
    }
    Ok(())
}

/// The heap's ceiling is above the limit, so that a script which passes the limit can be stopped
/// between instructions, with its frames whole.
pub fn ceiling(vm: Vm) -> usize {
    const SLACK: usize = 1 << 20;
    let context = vm.context();
    context.memory.saturating_mul(2).saturating_add(context.overhead.get() + SLACK)
}

/// Gives the steps that checking took.
fn check_memory(vm: Vm) -> Result<usize, Exit> {
    const COLLECTED_BYTES_PER_STEP: usize = 32;
    let context = vm.context();
    let used = || context.heap.used().saturating_sub(context.overhead.get());
    if context.heap.has_refused() {
        return Err(out_of_memory(vm));
    }
    if used() <= context.memory {
        return Ok(0);
    }
    vm.collect_garbage();
    match used() {
        live if live > context.memory => Err(out_of_memory(vm)),
        // So close to the limit, every line could need a collection.
        live if live > context.memory / 4 * 3 => Ok(live / COLLECTED_BYTES_PER_STEP),
        _ => Ok(0),
    }
}

pub fn out_of_memory(vm: Vm) -> Exit {
    Exit::Fatal(format!(
        "runaway: Lua passed the memory limit of {} bytes (`--max-memory` raises it)",
        vm.context().memory
    ))
}
