//! Tells the library, as it was made, from what scripts have made of it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::order;
use super::raw::{LuaValue, Vm};

/// What a state knows of its library, by address.
#[derive(Default)]
pub struct Builtins {
    /// A number for each of Lua's own functions, which have no place in the order of making.
    pub serials: FxHashMap<usize, u64>,
    /// Each table's entries as they were made: the table, the key, and the value's identity.
    entries: FxHashSet<(usize, usize, u64)>,
    sizes: FxHashMap<usize, usize>,
}

impl Builtins {
    /// How many entries a table was made with, if it is one of the library's.
    pub fn original_size(&self, vm: Vm, table: i32) -> Option<usize> {
        self.sizes.get(&vm.address(table)).copied()
    }

    /// Whether the key and the value on top of the stack are an entry that the table was made with.
    pub fn is_original(&self, vm: Vm, table: i32) -> bool {
        entry(vm, table).is_some_and(|entry| self.entries.contains(&entry))
    }

    /// Notes the table on top of the stack.
    pub fn add(&mut self, vm: Vm) {
        let table = vm.top();
        order::push_keys(vm, table);
        self.sizes.insert(vm.address(table), vm.raw_length(-1));
        for position in 1..=vm.raw_length(-1) as i64 {
            vm.raw_get_at(-1, position);
            vm.push_copy(-1);
            vm.raw_get(table);
            self.entries.extend(entry(vm, table));
            self.number(vm);
            vm.pop(2);
        }
        vm.pop(1);
    }

    pub fn number(&mut self, vm: Vm) {
        const FIRST: u64 = 0x800;
        if vm.value(-1) == LuaValue::Function && vm.serial(-1).is_none() {
            let next = FIRST + self.serials.len() as u64;
            self.serials.entry(vm.address(-1)).or_insert(next);
        }
    }
}

/// The copies in the registry keep the originals alive, so no address is used again.
fn entry(vm: Vm, table: i32) -> Option<(usize, usize, u64)> {
    let value = match vm.value(-1) {
        LuaValue::Int(number) => number.cast_unsigned(),
        LuaValue::Float(number) => number.to_bits(),
        LuaValue::Nil | LuaValue::Bool(_) => return None,
        _ => vm.address(-1) as u64,
    };
    Some((vm.address(table), vm.address(-2), value))
}
