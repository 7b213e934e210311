//! `math.random`, as the story's own dice.

use super::set_natives;
use crate::script::raw::{Outcome, Vm};
use crate::script::{Dice, budget, convert};

pub fn patch(vm: Vm) {
    // The story has the seed.
    set_natives(vm, &[("random", random), ("randomseed", |_| Ok(0))]);
}

fn random(vm: Vm) -> Outcome {
    const STEPS: usize = 8;
    let dice = match vm.top() {
        0 => Dice::Fraction,
        1 if vm.check_int(1) == 0 => Dice::Between(i64::MIN, i64::MAX),
        1 => Dice::Between(1, vm.check_int(1)),
        2 => Dice::Between(vm.check_int(1), vm.check_int(2)),
        _ => return Err("`math.random` takes two arguments at most".into()),
    };
    let is_empty = matches!(dice, Dice::Between(low, high) if low > high);
    vm.check(!is_empty, vm.top(), c"interval is empty");
    budget::spend(vm, STEPS)?;
    let context = vm.context();
    let frame = context.frames().next();
    let file = frame.map_or_else(|| context.asking_line().file, |frame| frame.file);
    let function = frame.and_then(|frame| context.function_name(frame)).unwrap_or_default();
    let roll = context.act(|story| story.roll(file, &function, dice))?;
    convert::push_all(vm, &[roll])
}
