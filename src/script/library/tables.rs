//! The `table` library, with its loops charged and a stable sort.

use super::{set_natives, wrap};
use crate::script::budget::{BYTES_PER_STEP, VALUES_PER_STEP, comparison_steps, spend};
use crate::script::raw::{Exit, LuaValue, Outcome, Vm};

pub fn patch(vm: Vm) {
    wrap(vm, &[("move", move_range), ("unpack", super::strings::spread)]);
    set_natives(vm, &[("concat", concat), ("insert", insert), ("remove", remove), ("sort", sort)]);
}

/// Charges for visiting the positions from one to another.
fn spend_on_range(vm: Vm, first: i64, last: i64) -> Result<(), Exit> {
    spend(vm, usize::try_from(last.saturating_sub(first)).unwrap_or(0) / VALUES_PER_STEP)
}

fn length(vm: Vm) -> i64 {
    vm.check_table(1);
    vm.length(1)
}

fn move_range(vm: Vm) -> Outcome {
    spend_on_range(vm, vm.check_int(2), vm.check_int(3))?;
    vm.run_original()
}

fn insert(vm: Vm) -> Outcome {
    let end = length(vm).wrapping_add(1);
    let position = match vm.top() {
        2 => end,
        3 => vm.check_int(2),
        _ => return Err("wrong number of arguments to 'insert'".into()),
    };
    vm.check(position == end || (1..end).contains(&position), 2, c"position out of bounds");
    spend_on_range(vm, position, end)?;
    for from in (position..end).rev() {
        vm.get_at(1, from);
        vm.set_at(1, from + 1);
    }
    vm.set_at(1, position);
    Ok(0)
}

fn remove(vm: Vm) -> Outcome {
    let last = length(vm);
    let position = vm.optional_int(2, last);
    let is_within = position == last || (1..=last.saturating_add(1)).contains(&position);
    vm.check(is_within, 2, c"position out of bounds");
    spend_on_range(vm, position, last)?;
    vm.get_at(1, position);
    for to in position..last {
        vm.get_at(1, to + 1);
        vm.set_at(1, to);
    }
    vm.push_nil();
    vm.set_at(1, position.max(last));
    Ok(1)
}

fn concat(vm: Vm) -> Outcome {
    let last = length(vm);
    let separator = if vm.is_nil(2) { b"" } else { vm.check_bytes(2) };
    let (first, last) = (vm.optional_int(3, 1), vm.optional_int(4, last));
    vm.push_built(|buffer| {
        for position in first..=last {
            vm.get_at(1, position);
            if !matches!(vm.value(-1), LuaValue::Str(_) | LuaValue::Int(_) | LuaValue::Float(_)) {
                let kind = vm.type_name(-1);
                return Err(format!(
                    "invalid value ({kind}) at index {position} in table for 'concat'"
                )
                .into());
            }
            spend(vm, 1 + (vm.check_bytes(-1).len() + separator.len()) / BYTES_PER_STEP)?;
            buffer.add_top();
            buffer.add(if position < last { separator } else { b"" });
        }
        Ok(())
    })?;
    Ok(1)
}

/// A merge sort, back and forth between two lists of its own.
fn sort(vm: Vm) -> Outcome {
    let count = length(vm);
    if !vm.is_nil(2) {
        vm.check_function(2);
    }
    vm.check(count < i32::MAX.into(), 1, c"array too big");
    spend_on_range(vm, 0, count)?;
    vm.set_top(2);
    let (mut from, mut to) = (3, 4);
    vm.push_table(0, 0);
    vm.push_table(0, 0);
    for position in 1..=count {
        vm.get_at(1, position);
        vm.raw_set_at(from, position);
    }
    let mut width = 1;
    while width < count {
        for start in (1..=count).step_by(2 * width as usize) {
            let [middle, end] = [start + width, start + 2 * width].map(|it| it.min(count + 1));
            merge(vm, (from, to), start, middle, end)?;
        }
        (from, to, width) = (to, from, 2 * width);
    }
    for position in 1..=count {
        vm.raw_get_at(from, position);
        vm.set_at(1, position);
    }
    Ok(0)
}

fn merge(vm: Vm, (from, to): (i32, i32), start: i64, middle: i64, end: i64) -> Result<(), Exit> {
    let (mut left, mut right) = (start, middle);
    for position in start..end {
        let is_right_next = left == middle || (right < end && precedes(vm, from, right, left)?);
        let side = if is_right_next { &mut right } else { &mut left };
        vm.raw_get_at(from, *side);
        vm.raw_set_at(to, position);
        *side += 1;
    }
    Ok(())
}

fn precedes(vm: Vm, list: i32, first: i64, second: i64) -> Result<bool, Exit> {
    let top = vm.top();
    vm.push_copy(2);
    vm.raw_get_at(list, first);
    vm.raw_get_at(list, second);
    spend(vm, 1 + comparison_steps(vm.value(-2), vm.value(-1)))?;
    let precedes = if vm.is_nil(2) {
        vm.is_less(-2, -1)
    } else {
        vm.call(2, 1);
        vm.is_truthy(-1)
    };
    vm.set_top(top);
    Ok(precedes)
}
