//! Charges for the `string` and `utf8` functions that can do much work in one call. The others
//! pay through the strings that they make.

use super::{patterns, text, wrap};
use crate::script::budget::{self, BYTES_PER_STEP, VALUES_PER_STEP, spend};
use crate::script::raw::{LuaValue, Outcome, Vm};

/// Decoding a byte takes much longer than copying one.
const SCANNED_BYTES_PER_STEP: usize = 32;

pub fn patch(vm: Vm) {
    vm.push_nil();
    vm.raw_set_field(-2, "dump");
    patterns::patch(vm);
    wrap(
        vm,
        &[
            ("rep", repeat),
            ("format", format),
            ("byte", spread),
            ("pack", pack),
            ("packsize", scan),
            ("unpack", scan),
        ],
    );
}

pub fn patch_utf8(vm: Vm) {
    wrap(vm, &[("len", scan), ("offset", scan), ("codepoint", codepoints)]);
}

/// For a function that may read all of its arguments.
pub fn scan(vm: Vm) -> Outcome {
    let size = |argument| match vm.value(argument) {
        LuaValue::Str(text) => text.len() + SCANNED_BYTES_PER_STEP / 2,
        _ => SCANNED_BYTES_PER_STEP / 2,
    };
    spend(vm, (1..=vm.top()).map(size).sum::<usize>() / SCANNED_BYTES_PER_STEP)?;
    vm.run_original()
}

/// For a function that works as long as it has results to give.
pub fn spread(vm: Vm) -> Outcome {
    let results = vm.run_original()?;
    spend(vm, results as usize / VALUES_PER_STEP).map(|()| results)
}

/// It is charged beforehand, since a bad byte at the end would fail it after all the work.
fn codepoints(vm: Vm) -> Outcome {
    let text = vm.check_bytes(1);
    if !vm.is_nil(3) {
        let [first, last] = [2, 3].map(|argument| patterns::start(vm, argument, text));
        spend(vm, last.min(text.len()).saturating_sub(first) / VALUES_PER_STEP)?;
    }
    vm.run_original()
}

fn repeat(vm: Vm) -> Outcome {
    let separator = if vm.is_nil(3) { 0 } else { vm.check_bytes(3).len() };
    let (piece, count) = (vm.check_bytes(1).len(), usize::try_from(vm.check_int(2)).unwrap_or(0));
    if piece + separator == 0 {
        vm.push_str("");
        return Ok(1);
    }
    if count.saturating_mul(piece + separator) > vm.context().memory {
        return Err(budget::out_of_memory(vm));
    }
    spend(vm, count / SCANNED_BYTES_PER_STEP)?;
    vm.run_original()
}

/// A number in the format can ask for any amount of padding.
fn pack(vm: Vm) -> Outcome {
    let numbers = vm.check_bytes(1).split(|byte| !byte.is_ascii_digit());
    let size = |digits| str::from_utf8(digits).ok()?.parse::<u32>().ok();
    let padding = numbers.filter_map(size).map(|size| size as usize).fold(0, usize::saturating_add);
    spend(vm, padding / SCANNED_BYTES_PER_STEP)?;
    scan(vm)
}

/// Keeps addresses out of the result.
fn format(vm: Vm) -> Outcome {
    const STEPS_PER_CONVERSION: usize = 2;
    let template = vm.check_bytes(1);
    let (mut bytes, mut argument) = (template.iter(), 1);
    spend(vm, template.len() / BYTES_PER_STEP)?;
    while bytes.any(|&byte| byte == b'%') {
        let conversion = bytes.find(|byte| !b"-+ #.0123456789".contains(byte));
        argument += i32::from(conversion != Some(&b'%'));
        match conversion {
            Some(b'p') => {
                return Err("`%p` is not available, since addresses differ between runs".into());
            }
            Some(b's') if argument <= vm.top() => {
                text::push(vm, argument);
                vm.replace(argument);
            }
            _ => {}
        }
        spend(vm, STEPS_PER_CONVERSION)?;
    }
    scan(vm)
}
