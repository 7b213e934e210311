//! Read counts, turns, sequences and seeds.

use crate::engine::chance::{self, shuffled, story_seed};
use crate::engine::error::{RunResult, raise};
use crate::engine::executor::Executor;
use crate::engine::operators::described;
use crate::engine::{Key, assign};
use crate::script::Dice;
use crate::source::Atom;
use crate::world::{Expr, Repeat, SEED_COUNTERS, Sequence, Value};

pub(super) fn visit(exec: &mut Executor, path: Atom) -> RunResult<()> {
    let Some(place) = exec.world.ink.places.get(&path).filter(|place| place.is_counted) else {
        return Ok(());
    };
    exec.count(Key::Count(path))?;
    place.age.map_or(Ok(()), |age| exec.write(Key::Count(age), Value::Int(0)))
}

/// One of ink's choices has been taken by a player.
pub(in crate::engine) fn pass_turn(exec: &mut Executor) -> RunResult<()> {
    let ink = &exec.world.ink;
    exec.meter.spend(ink.ages.len() as u64)?;
    for &counter in ink.turns.iter().chain(&ink.ages) {
        if let Value::Int(turns @ 0..) = exec.reader().get(Key::Count(counter)) {
            exec.write(Key::Count(counter), turns.saturating_add(1).into())?;
        }
    }
    Ok(())
}

pub(super) fn advance(exec: &mut Executor, sequence: &Sequence) -> RunResult<()> {
    let position = match sequence {
        Sequence { is_wording: true, .. } => next_wording(exec, sequence)?,
        Sequence { is_shuffled: true, .. } => draw(exec, sequence)?,
        _ => next_in_order(exec, sequence)?,
    };
    assign::assign(exec, &sequence.into, Value::Int(position as i64))
}

impl Sequence {
    /// How many items come before the one that it rests at, or before it starts again.
    fn round(&self) -> u64 {
        u64::from(self.length).saturating_sub(u64::from(self.repeat == Repeat::Last))
    }

    fn is_at_rest(&self, used: u64) -> bool {
        used >= self.round() && (self.repeat != Repeat::All || self.length == 0)
    }
}

fn next_wording(exec: &mut Executor, sequence: &Sequence) -> RunResult<u64> {
    let (used, round) = (exec.count(Key::Said(sequence.counter))?, sequence.round());
    Ok(match sequence.is_shuffled {
        _ if sequence.is_at_rest(used) => round,
        true => {
            let seed = story_seed(exec).unwrap_or(exec.env.settings.seed);
            shuffled(seed, &sequence.counter, used, round as usize) as u64
        }
        false => used % round,
    })
}

/// The counter is the next position, so it has few values for the explorer to tell apart.
fn next_in_order(exec: &mut Executor, sequence: &Sequence) -> RunResult<u64> {
    let (key, round) = (Key::Count(sequence.counter), sequence.round());
    let used = exec.reader().get(key).as_int().unwrap_or(0).unsigned_abs();
    if sequence.is_at_rest(used) {
        return Ok(round);
    }
    let next = if sequence.repeat == Repeat::All { (used + 1) % round } else { used + 1 };
    exec.write(key, Value::Int(next as i64)).map(|()| used % round)
}

/// Rolls for one of the items that are left. The counter is the list of those that are used.
fn draw(exec: &mut Executor, sequence: &Sequence) -> RunResult<u64> {
    let (key, round) = (Key::Count(sequence.counter), sequence.round());
    exec.meter.spend(round / 8)?;
    let used = exec.reader().get(key);
    let used = used.as_list().unwrap_or_default().iter().filter_map(Value::as_int);
    let mut used: Vec<i64> = used.filter(|&position| position < round as i64).collect();
    let mut left: Vec<_> = (0..round as i64).filter(|it| used.binary_search(it).is_err()).collect();
    if left.is_empty() && sequence.repeat == Repeat::All {
        left = std::mem::take(&mut used);
    }
    let drawn = match left.len() {
        0 => return Ok(round),
        1 => 1,
        count => chance::roll(exec, sequence.counter, Dice::Between(1, count as i64))?
            .as_int()
            .unwrap_or(1),
    };
    let position = left[drawn as usize - 1];
    used.insert(used.partition_point(|&other| other < position), position);
    let starts_again = left.len() == 1 && sequence.repeat == Repeat::All;
    let used = Value::list(used.into_iter().map(Value::Int).collect());
    exec.write(key, if starts_again { Value::Int(0) } else { used })?;
    Ok(position.unsigned_abs())
}

/// The seed is kept with a bit above its own 32, since a counter of 0 means that there is none.
pub(super) fn set_seed(exec: &mut Executor, seed: &Expr) -> RunResult<()> {
    let [seed_key, rolls_key] = SEED_COUNTERS.map(|name| Key::Count(name.into()));
    let seed = match exec.reader().eval().operand(seed)? {
        Value::Int(seed) => i64::from(seed as u32) | 1 << 32,
        other => {
            return raise(format!(
                "`SEED_RANDOM` needs a whole number, but has {}",
                described(&other)
            ));
        }
    };
    exec.write(seed_key, Value::Int(seed))?;
    exec.write(rolls_key, Value::Int(0))
}
