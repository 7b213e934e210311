//! Charges a call for its work. Each charge depends on the script alone, never on a clock or on
//! earlier calls, so a runaway stops at the same place in every run.

use super::instruction::{Instruction, StringOperands};
use super::link::Report;
use super::raw::{Activation, Exit, LuaValue, Vm};
use super::{Flow, Line};

/// A line can hold any number of instructions, so they are counted too. A prime does not fall in
/// step with a loop, so the checks see each of its instructions in turn.
pub const INSTRUCTIONS_PER_CHECK: i32 = 199;

/// How many functions may be running at once, across coroutines.
pub const MAX_DEPTH: usize = 5000;

/// Copying this many bytes, or this many values, takes about as long as a line.
pub const BYTES_PER_STEP: usize = 256;
pub const VALUES_PER_STEP: usize = 4;

const COMPARED_BYTES_PER_STEP: usize = 8 << 10;

pub fn before_line(vm: Vm, running: Activation, number: u32) -> Result<Flow, Exit> {
    let context = vm.context();
    let origin = running.origin_of_lua();
    let file = (context.chunks.borrow().get(&origin.chunk))
        .filter(|script| origin.first_line > 0 || !script.defining_lines.contains(&number))
        .map(|script| script.file);
    let Some(file) = file else { return spend(vm, 1).map(|()| Flow::Run) };
    spend(vm, 0)?;
    let line = Line { file, line: number, is_setup: context.is_setup.get() };
    context.last_line.set(Some(line));
    context.link.report(Report::Line(line)).map_err(|error| match error.into() {
        Exit::Error(message) => Exit::Fatal(message),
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
    let compared = string_work(vm, running).unwrap_or(0) * INSTRUCTIONS_PER_CHECK as usize;
    spend(vm, STEPS + depth / FRAMES_PER_STEP + varargs as usize + compared)
}

/// The steps that the next instruction spends on long strings, which Lua tells nobody of. It stands
/// for all the instructions since the last check.
fn string_work(vm: Vm, running: Activation) -> Option<usize> {
    let (code, at) = running.position()?;
    let operand = |register: u8| {
        running.push_local(i32::from(register) + 1, vm)?;
        // The frame keeps the string alive.
        Some(vm.value(-1)).inspect(|_| vm.pop(1))
    };
    let length = |value| if let LuaValue::Str(text) = value { text.len() } else { 0 };
    Some(match Instruction(*code.get(at)?).string_operands()? {
        StringOperands::Compared(first, second) => {
            comparison_steps(operand(first)?, operand(second)?)
        }
        StringOperands::Scanned(first, second) => {
            (length(operand(first)?) + length(operand(second)?)) / COMPARED_BYTES_PER_STEP
        }
    })
}

pub fn comparison_steps(first: LuaValue<'_>, second: LuaValue<'_>) -> usize {
    match (first, second) {
        (LuaValue::Str(first), LuaValue::Str(second)) => {
            first.len().min(second.len()) / COMPARED_BYTES_PER_STEP
        }
        _ => 0,
    }
}

/// Charges these steps and the strings made since the last charge, and checks the memory in use.
#[inline]
pub fn spend(vm: Vm, steps: usize) -> Result<(), Exit> {
    let context = vm.context();
    let heap = &context.heap;
    let steps = steps
        .saturating_add(heap.take_fresh_text() / BYTES_PER_STEP)
        .saturating_add(check_memory(vm)?);
    if steps > 0 {
        context.link.report(Report::Steps(steps as u64))?;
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
