//! The one order in which tables are walked. Lua's own differs in every process.

use std::cmp::Ordering;

use super::budget::BYTES_PER_STEP;
use super::raw::{LuaValue, Vm};

/// A table's key. The variants are in the order of `pairs`.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Key<'a> {
    Position(i64),
    /// Zero or less.
    Integer(i64),
    Float(f64),
    Name(&'a [u8]),
    Bool(bool),
    Handle(u64),
    Object(u64),
}

impl Key<'_> {
    pub fn at(vm: Vm, index: i32) -> Self {
        match vm.value(index) {
            LuaValue::Int(position @ 1..) => Self::Position(position),
            LuaValue::Int(number) => Self::Integer(number),
            LuaValue::Float(number) => Self::Float(number),
            LuaValue::Str(name) => Self::Name(name),
            LuaValue::Bool(flag) => Self::Bool(flag),
            LuaValue::Handle(handle) => Self::Handle(handle.rank()),
            _ => Self::Object(serial(vm, index)),
        }
    }

    /// The steps that comparing it takes.
    pub fn cost(self) -> usize {
        match self {
            Self::Name(name) => 1 + name.len() / BYTES_PER_STEP,
            _ => 1,
        }
    }
}

/// The number of a table, function or thread, which is the same in every run.
pub fn serial(vm: Vm, index: i32) -> u64 {
    let builtin = || vm.context().builtins.get()?.serials.get(&vm.address(index)).copied();
    vm.serial(index).or_else(builtin).unwrap_or(0)
}

/// Pushes a list of a table's keys, in order, and gives the steps that this took.
pub fn push_keys(vm: Vm, table: i32) -> usize {
    let table = vm.absolute(table);
    vm.context().heap.unobserved(|| {
        let size = count(vm, table);
        let mut keys = Vec::with_capacity(size);
        vm.push_table(size as i32, 0);
        vm.push_nil();
        while vm.raw_next(table) {
            vm.pop(1);
            let position = keys.len() as i64 + 1;
            keys.push((Key::at(vm, -1), position));
            vm.push_copy(-1);
            vm.raw_set_at(-3, position);
        }
        // No key is NaN.
        keys.sort_unstable_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(Ordering::Equal));
        vm.push_table(keys.len() as i32, 0);
        for (&(_, found), position) in keys.iter().zip(1..) {
            vm.raw_get_at(-2, found);
            vm.raw_set_at(-2, position);
        }
        vm.remove(-2);
        keys.iter().map(|(key, _)| 2 * key.cost()).sum()
    })
}

/// How many entries a table has.
pub fn count(vm: Vm, table: i32) -> usize {
    let table = vm.absolute(table);
    vm.push_nil();
    std::iter::from_fn(|| vm.raw_next(table).then(|| vm.pop(1))).count()
}
