//! The amounts of time to let pass.
//!
//! With one timer, all that matters is whether an input comes before it runs out. With more, the
//! moment at which one starts decides the order in which they run out. Then time also passes in
//! steps of half the largest unit that divides every duration, which gives each order of any two.

use crate::engine::Machine;
use crate::explore::analysis::{Cell, greatest_common_divisor};
use crate::explore::plan::Plan;
use crate::world::{Expr, Ticks, Value};

/// If the longest duration has more steps than this, the steps are not tried.
const MOST_STEPS: i64 = 240;

/// The step, or `None` if the story needs none. It fails if no step suits every duration.
pub fn time_step(plan: &Plan<'_>) -> Result<Option<Ticks>, ()> {
    let (world, durations) = (plan.world, &plan.index.durations);
    let clock = plan.relevance.of(Cell::Clock);
    let runs_once = durations
        .iter()
        .all(|(routine, _)| world.flows().all.is_empty() || world.routine(*routine).params == 0);
    let is_alone = durations.len() <= 1 && world.flows().timed.len() <= 1 && runs_once;
    if is_alone && clock.is_none() && world.flows().cooldowns.is_empty() {
        return Ok(None);
    }
    let written = durations.iter().map(|(_, duration)| match duration {
        Expr::Const(value) => Ticks::from_value(value).ok(),
        _ => None,
    });
    let bounds = clock.iter().flat_map(|it| it.bounds()).filter(|bound| **bound >= 0.0);
    let compared = bounds.map(|&bound| Ticks::from_value(&Value::Float(bound)).ok());
    let all: Vec<_> =
        written.chain(compared).map(|it| it.map(|it| it.0)).collect::<Option<_>>().ok_or(())?;
    let step = all.iter().copied().fold(0, greatest_common_divisor) / 2;
    let is_fine = step > 0 && all.iter().all(|it| it / step <= MOST_STEPS);
    (is_fine && !clock.is_some_and(|it| it.is_exact())).then_some(Some(Ticks(step))).ok_or(())
}

/// The step, if there are so many timers that time passes only by steps, one timer after another.
pub fn piecewise_step(plan: &Plan<'_>) -> Option<Ticks> {
    const FEW: usize = 3;
    let index = plan.world.flows();
    (index.timed.len() + index.cooldowns.len() > FEW).then(|| time_step(plan).ok()?)?
}

/// The times to try, and whether they are enough.
pub fn times(plan: &Plan<'_>, machine: &Machine, reads_all: bool) -> (Vec<Ticks>, bool) {
    if let Some(step) = piecewise_step(plan).filter(|_| !reads_all) {
        return (vec![step], true);
    }
    let next = machine.next_timer();
    let Ok(step) = time_step(plan) else {
        let written = plan.index.durations.iter().filter_map(|(_, it)| machine.value_of(it).ok());
        let mut times: Vec<_> =
            written.chain([1.into()]).filter_map(|it| Ticks::from_value(&it).ok()).collect();
        times.retain(|time| time.0 > 0 && next.is_none_or(|next| *time < next));
        times.sort_unstable();
        times.dedup();
        return (next.into_iter().chain(times.pop()).collect(), false);
    };
    (next.into_iter().chain(step.filter(|&step| next != Some(step))).collect(), true)
}
