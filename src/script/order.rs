//! The one order in which tables are walked. Lua's own differs in every process.

use std::cmp::Ordering;

use super::budget::BYTES_PER_STEP;
use super::raw::{Item, Vm};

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
    /// The code of Lua's own functions moves between runs, but all of it together.
    Builtin(usize),
    Object(u64),
}

impl Key<'_> {
    pub fn at(vm: Vm, index: i32) -> Self {
        match vm.item(index) {
            Item::Int(position @ 1..) => Self::Position(position),
            Item::Int(number) => Self::Integer(number),
            Item::Float(number) => Self::Float(number),
            Item::Str(name) => Self::Name(name),
            Item::Bool(flag) => Self::Bool(flag),
            Item::Handle(handle) => Self::Handle(handle.rank()),
            _ => vm.serial(index).map_or_else(|| Self::Builtin(vm.address(index)), Self::Object),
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

/// Pushes a list of a table's keys, in order, and gives the steps that this took.
pub fn push_keys(vm: Vm, table: i32) -> usize {
    let table = vm.absolute(table);
    vm.context().heap.aside(|| {
        let mut keys = Vec::new();
        vm.push_table(0, 0);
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
