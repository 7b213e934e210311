//! Values as text, with no addresses in it.

use crate::script::budget::{VALUES_PER_STEP, spend};
use crate::script::order;
use crate::script::raw::{Exit, LuaValue, Vm};

/// Pushes what `tostring` gives.
pub fn push(vm: Vm, index: i32) {
    let is_object =
        matches!(vm.value(index), LuaValue::Table | LuaValue::Function | LuaValue::Thread(_));
    if !is_object || has_own(vm, index) {
        return vm.push_as_string(index);
    }
    let (index, serial) = (vm.absolute(index), order::serial(vm, index));
    let has_name = vm.push_metafield(index, c"__name");
    if !has_name || !matches!(vm.value(-1), LuaValue::Str(_)) {
        vm.pop(has_name.into());
        vm.push_str(vm.type_name(index));
    }
    vm.push_str(format!(": 0x{serial:08x}"));
    vm.concat(2);
}

/// Whether a value has a `__tostring`.
pub fn has_own(vm: Vm, index: i32) -> bool {
    vm.push_metafield(index, c"__tostring").then(|| vm.pop(1)).is_some()
}

/// Pushes all the arguments as one string.
pub fn push_joined(vm: Vm, separator: &[u8]) -> Result<(), Exit> {
    let count = vm.top();
    spend(vm, count as usize / VALUES_PER_STEP)?;
    vm.push_built(|buffer| {
        for argument in 1..=count {
            buffer.add(if argument > 1 { separator } else { b"" });
            push(vm, argument);
            buffer.add_top();
        }
        Ok(())
    })
}
