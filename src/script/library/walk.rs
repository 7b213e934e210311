//! `pairs` and `next`, in a repeatable order.

use crate::script::budget::spend;
use crate::script::order::{Key, push_keys};
use crate::script::raw::{Outcome, Slot, Vm, upvalue};

pub fn pairs(vm: Vm) -> Outcome {
    vm.check_any(1);
    if vm.push_metafield(1, c"__pairs") {
        vm.push_copy(1);
        vm.call(1, 3);
        return Ok(3);
    }
    vm.check_table(1);
    start(vm)
}

/// What `pairs` returns for the table that is the first argument.
pub fn start(vm: Vm) -> Outcome {
    vm.push_copy(1);
    spend(vm, push_keys(vm, 1))?;
    vm.push_int(0);
    vm.push_native(step, 3);
    vm.push_copy(1);
    vm.push_nil();
    Ok(3)
}

fn step(vm: Vm) -> Outcome {
    let (table, keys, position) = (upvalue(1), upvalue(2), upvalue(3));
    let reached = vm.check_int(position);
    vm.set_top(2);
    vm.raw_get_at(keys, reached);
    // A script may use this function as it would `next`, with any table and key.
    if !vm.are_same(1, table) || !vm.are_same(2, -1) {
        return next(vm);
    }
    let found = push_entry_after(vm, keys, reached);
    spend(vm, (found - reached - 1) as usize)?;
    vm.push_int(found);
    vm.replace(position);
    Ok(results(vm))
}

/// Pushes the first key past a position in `keys` that the table still has, then its value, and
/// gives its position. At the end both are nil.
fn push_entry_after(vm: Vm, keys: i32, mut position: i64) -> i64 {
    loop {
        position += 1;
        vm.raw_get_at(keys, position);
        vm.push_copy(-1);
        vm.raw_get(1);
        if vm.is_nil(-2) || !vm.is_nil(-1) {
            return position;
        }
        vm.pop(2);
    }
}

fn results(vm: Vm) -> i32 {
    if vm.is_nil(-1) { 1 } else { 2 }
}

/// The fields of [`Slot::Cursor`], which lets a loop over `next` sort its keys only once.
const TABLE: i64 = 1;
const KEYS: i64 = 2;
const POSITION: i64 = 3;

pub fn next(vm: Vm) -> Outcome {
    vm.check_table(1);
    vm.set_top(2);
    if vm.is_nil(2) {
        vm.push_nil();
        vm.pop_into_slot(Slot::Cursor);
        return first(vm);
    }
    let (cursor, keys) = (3, 4);
    let reached = match resume_cursor(vm) {
        Some(reached) => reached,
        None => {
            vm.set_top(2);
            vm.context().heap.aside(|| vm.push_table(3, 0));
            spend(vm, push_keys(vm, 1))?;
            for (field, index) in [(TABLE, 1), (KEYS, keys)] {
                vm.push_copy(index);
                vm.raw_set_at(cursor, field);
            }
            vm.push_copy(cursor);
            vm.pop_into_slot(Slot::Cursor);
            // The key may have been cleared since, so it is placed by its order.
            let is_passed = |&position: &i64| {
                vm.raw_get_at(keys, position);
                let is_passed = !vm.is_nil(-1) && Key::at(vm, -1) <= Key::at(vm, 2);
                vm.pop(1);
                is_passed
            };
            (1..).take_while(is_passed).last().unwrap_or(0)
        }
    };
    let found = push_entry_after(vm, keys, reached);
    vm.push_int(found);
    vm.raw_set_at(cursor, POSITION);
    Ok(results(vm))
}

/// If the cursor is at this table and key, leaves it and its keys pushed, and gives its position.
fn resume_cursor(vm: Vm) -> Option<i64> {
    vm.push_slot(Slot::Cursor);
    if vm.is_nil(3) {
        return None;
    }
    [KEYS, TABLE, POSITION].into_iter().for_each(|field| vm.raw_get_at(3, field));
    let position = vm.optional_int(6, 0);
    vm.raw_get_at(4, position);
    let is_there = vm.are_same(1, 5) && vm.are_same(2, 7);
    vm.set_top(4);
    is_there.then_some(position)
}

/// Finds the least key without sorting, since `next(t)` is how scripts ask whether `t` is empty.
fn first(vm: Vm) -> Outcome {
    vm.push_int(1);
    vm.raw_get_at(1, 1);
    if !vm.is_nil(-1) {
        return Ok(2);
    }
    vm.set_top(2);
    let (mut least, mut steps) = (None, 0);
    vm.push_nil();
    while vm.raw_next(1) {
        vm.pop(1);
        let key = Key::at(vm, -1);
        steps += key.cost();
        if least.is_none_or(|least| key < least) {
            least = Some(key);
            vm.push_copy(-1);
            vm.replace(2);
        }
    }
    spend(vm, steps / 2)?;
    vm.push_copy(2);
    vm.raw_get(1);
    Ok(results(vm))
}
