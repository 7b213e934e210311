//! Rolls. Playthroughs depend on every bit of this, so none of it may change.

use super::Key;
use super::error::{RunResult, raise};
use super::executor::Executor;
use crate::script::Dice;
use crate::source::{Atom, Digest, FileKind};
use crate::world::{SEED_COUNTERS, Value};

/// SplitMix64's step and finaliser.
fn mix(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}

fn bits(seed: u64, stream: &str, count: u64) -> u64 {
    mix(mix(mix(seed) ^ Digest::of(stream)) ^ count)
}

fn below(bits: u64, bound: u128) -> u128 {
    (u128::from(bits) * bound) >> 64
}

/// The outcome of a stream's roll number `count`.
pub(super) fn throw(seed: u64, stream: &str, count: u64, dice: Dice) -> RunResult<Value> {
    let bits = bits(seed, stream, count);
    match dice {
        Dice::Between(low, high) if low > high => {
            raise(format!("cannot roll from {low} to {high}: the first bound is the larger"))
        }
        Dice::Between(low, high) => {
            let offset = below(bits, u128::from(high.abs_diff(low)) + 1);
            Ok(Value::Int(low.wrapping_add(offset as i64)))
        }
        Dice::Fraction => Ok(Value::Float((bits >> 11) as f64 / (1_u64 << 53) as f64)),
    }
}

/// Which of `length` texts a shuffle says, when it has spoken `said` times before.
pub(super) fn shuffled(seed: u64, stream: &str, said: u64, length: usize) -> usize {
    let (round, turn) = (said / length as u64, (said % length as u64) as usize);
    let round = bits(seed, stream, round);
    let mut order: Vec<usize> = (0..length).collect();
    *order.select_nth_unstable_by_key(turn, |&index| mix(round ^ index as u64)).1
}

fn check_forced(value: Value, dice: Dice) -> RunResult<Value> {
    match (dice, value.as_int(), value.as_float()) {
        (Dice::Between(low, high), Some(number), _) if (low..=high).contains(&number) => Ok(value),
        (Dice::Fraction, _, Some(number)) if (0.0..1.0).contains(&number) => {
            Ok(Value::Float(number))
        }
        (Dice::Between(low, high), ..) => {
            raise(format!("the forced roll {value} is outside this roll's range, {low} to {high}"))
        }
        (Dice::Fraction, ..) => {
            raise(format!("the forced roll {value} is outside this roll's range, 0 up to 1"))
        }
    }
}

/// A forced roll still takes its place in the stream, so that later ones do not shift.
pub(super) fn roll(exec: &mut Executor, stream: Atom, dice: Dice) -> RunResult<Value> {
    if let Some(value) = seeded_roll(exec, dice)? {
        return Ok(value);
    }
    let count = exec.count(Key::Rolls(stream))?;
    let natural = throw(exec.env.settings.seed, &stream, count, dice)?;
    let forced = exec.state.forced_rolls.pop_front();
    let value = forced.map_or(Ok(natural), |value| check_forced(value, dice))?;
    exec.observer.rolled(dice, &value);
    Ok(value)
}

/// What ink's `SEED_RANDOM` was given, if it has been called.
pub(super) fn story_seed(exec: &Executor) -> Option<u64> {
    let seed =
        exec.world.ink.sets_seed.then(|| exec.reader().get(Key::Count(SEED_COUNTERS[0].into())));
    seed?.as_int().filter(|&seed| seed != 0).map(i64::unsigned_abs)
}

/// After `SEED_RANDOM`, ink's rolls follow from that seed alone. They are then not chance.
fn seeded_roll(exec: &mut Executor, dice: Dice) -> RunResult<Option<Value>> {
    let is_ink = |exec: &Executor| {
        let frame = exec.state.top_block();
        frame
            .is_some_and(|it| exec.world.sources.file(it.routine.span.file).kind() == FileKind::Ink)
    };
    if !exec.world.ink.sets_seed || !is_ink(exec) {
        return Ok(None);
    }
    let Some(seed) = story_seed(exec) else { return Ok(None) };
    let count = exec.count(Key::Count(SEED_COUNTERS[1].into()))?;
    throw(seed, "", count, dice).map(Some)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_algorithm_is_pinned() {
        assert_eq!(mix(0), 0xe220_a839_7b1d_cdaf);
        let roll = |count| throw(7, "main/d", count, Dice::Between(1, 1000)).unwrap();
        assert_eq!([0, 1, 2].map(roll), [86, 621, 328].map(Value::Int));
        let order: Vec<_> = (0..8).map(|said| shuffled(7, "main/say", said, 4)).collect();
        assert_eq!(order, [3, 0, 2, 1, 1, 0, 3, 2]);
    }

    #[test]
    fn the_widest_range_does_not_overflow() {
        assert!(throw(0, "x", 0, Dice::Between(i64::MIN, i64::MAX)).unwrap().as_int().is_some());
    }
}
