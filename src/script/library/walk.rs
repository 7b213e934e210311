//! `pairs` and `next`, in a repeatable order.

use crate::script::budget::{VALUES_PER_STEP, spend};
use crate::script::order::{Key, push_keys};
use crate::script::raw::{Exit, LuaValue, Outcome, Registry, Vm, upvalue};

pub fn pairs(vm: Vm) -> Outcome {
    vm.check_any(1);
    if vm.push_metafield(1, c"__pairs") {
        vm.push_copy(1);
        return vm.tail_call(1, 3);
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

/// A table's *cursor* is the list of its keys in order, which lets `next` sort them only once. It
/// is complete while the table [is marked](Vm::is_marked). These fields hold positions in it: of
/// the key that was last given, and up to which every key has been removed.
const REACHED: i64 = 0;
const REMOVED: i64 = -1;

/// In place of a cursor, a table may have a count of the times that it was scanned with no key
/// added. After this many, sorting is likely to pay.
const MAX_SCANS: i64 = 8;

/// The stack slots of `next`, after its table and key.
const CURSORS: i32 = 3;
const CURSOR: i32 = 4;

pub fn open(vm: Vm) {
    vm.push_table(0, 0);
    vm.push_table(0, 1);
    vm.push_str("k");
    vm.raw_set_field(-2, "__mode");
    vm.set_metatable(-2);
    vm.pop_into_registry(Registry::Cursors);
}

/// Pushes a table's cursor if the table has gained keys that are not in it, and otherwise nil.
/// Only then does a cursor decide what `next` gives.
pub fn push_stale_cursor(vm: Vm, table: i32) {
    let table = vm.absolute(table);
    vm.push_registry(Registry::Cursors);
    vm.push_copy(table);
    vm.raw_get(-2);
    vm.remove(-2);
    if vm.is_marked(table) || vm.value(-1) != LuaValue::Table {
        vm.pop(1);
        vm.push_nil();
    }
}

pub fn next(vm: Vm) -> Outcome {
    vm.check_table(1);
    vm.set_top(2);
    vm.push_registry(Registry::Cursors);
    vm.push_copy(1);
    vm.raw_get(CURSORS);
    if vm.is_nil(2) {
        return first(vm);
    }
    let has_cursor = vm.value(CURSOR) == LuaValue::Table;
    let reached = match has_cursor.then(|| field(vm, REACHED)).filter(|&at| is_key_at(vm, at)) {
        Some(reached) => reached,
        None => {
            if !has_cursor || !vm.is_marked(1) {
                sort_keys(vm)?;
            }
            search(vm)?
        }
    };
    advance(vm, reached).map(|_| results(vm))
}

fn first(vm: Vm) -> Outcome {
    let mut scans = 0;
    match vm.value(CURSOR) {
        LuaValue::Nil => {}
        _ if !vm.is_marked(1) => set_cursor(vm, || vm.push_nil()),
        LuaValue::Int(count) if count < MAX_SCANS => scans = count,
        LuaValue::Int(_) => sort_keys(vm)?,
        _ => {}
    }
    if vm.value(CURSOR) == LuaValue::Table {
        let found = advance(vm, field(vm, REMOVED))?;
        set_field(vm, REMOVED, found - 1);
        return Ok(results(vm));
    }
    vm.push_int(1);
    vm.raw_get_at(1, 1);
    if vm.is_nil(-1) && push_least_entry(vm)? > MAX_SCANS as usize {
        set_cursor(vm, || vm.push_int(scans + 1));
    }
    Ok(results(vm))
}

fn set_cursor(vm: Vm, push: impl FnOnce()) {
    vm.push_copy(1);
    push();
    vm.push_copy(-1);
    vm.replace(CURSOR);
    vm.raw_set(CURSORS);
    vm.set_marked(1, true);
}

fn sort_keys(vm: Vm) -> Result<(), Exit> {
    let mut steps = 0;
    set_cursor(vm, || steps = push_keys(vm, 1));
    spend(vm, steps)
}

fn field(vm: Vm, field: i64) -> i64 {
    vm.raw_get_at(CURSOR, field);
    let position = vm.optional_int(-1, 0);
    vm.pop(1);
    position
}

fn set_field(vm: Vm, field: i64, position: i64) {
    vm.push_int(position);
    vm.raw_set_at(CURSOR, field);
}

fn is_key_at(vm: Vm, position: i64) -> bool {
    vm.raw_get_at(CURSOR, position);
    let is_there = position > 0 && vm.are_same(2, -1);
    vm.pop(1);
    is_there
}

/// How many of the cursor's keys are not after the given one, which may have been removed.
fn search(vm: Vm) -> Result<i64, Exit> {
    let (key, mut low, mut high) = (Key::at(vm, 2), 0, vm.raw_length(CURSOR) as i64);
    while low < high {
        let middle = (low + high + 1) / 2;
        vm.raw_get_at(CURSOR, middle);
        (low, high) = if Key::at(vm, -1) <= key { (middle, high) } else { (low, middle - 1) };
        vm.pop(1);
    }
    spend(vm, 2 * key.cost()).map(|()| low)
}

/// Pushes the entry after a position in the cursor, and gives its position.
fn advance(vm: Vm, from: i64) -> Result<i64, Exit> {
    let found = push_entry_after(vm, CURSOR, from);
    set_field(vm, REACHED, found);
    spend(vm, (found - from - 1) as usize / VALUES_PER_STEP).map(|()| found)
}

/// Does not sort, since `next(t)` is how scripts ask whether `t` is empty. Gives the table's size.
fn push_least_entry(vm: Vm) -> Result<usize, Exit> {
    let (mut least, mut size, mut steps) = (None, 0, 0);
    vm.push_nil();
    while vm.raw_next(1) {
        vm.pop(1);
        let key = Key::at(vm, -1);
        (size, steps) = (size + 1, steps + key.cost());
        if least.is_none_or(|least| key < least) {
            least = Some(key);
            vm.push_copy(-1);
            vm.replace(2);
        }
    }
    spend(vm, steps / 2)?;
    vm.push_copy(2);
    vm.push_copy(2);
    vm.raw_get(1);
    Ok(size)
}
