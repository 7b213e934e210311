//! What the benchmarks share: timing, peak memory, and the table that they print.

#![allow(clippy::unwrap_used)]
#![allow(dead_code, reason = "each benchmark uses a part")]

pub mod story;

use std::time::{Duration, Instant};

/// Seconds that a piece of work took. Its result is dropped after the clock has stopped.
pub fn seconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    let result = std::hint::black_box(work());
    let elapsed = start.elapsed().as_secs_f64();
    drop(result);
    elapsed
}

/// The median of each figure over several rounds. A round measures every side of a ratio in turn,
/// so that a busy moment on the machine falls on all of them.
pub fn medians<const N: usize>(rounds: usize, round: impl FnMut() -> [f64; N]) -> [f64; N] {
    let rounds: Vec<_> = std::iter::repeat_with(round).take(rounds).collect();
    std::array::from_fn(|figure| {
        let mut values: Vec<_> = rounds.iter().map(|round| round[figure]).collect();
        values.sort_by(f64::total_cmp);
        values[values.len() / 2]
    })
}

/// The most memory that a running process has had resident, in MiB.
#[cfg(target_os = "linux")]
pub fn peak_mib(process: u32) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kib = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"))?;
    Some(kib.trim().parse::<f64>().ok()? / 1024.0)
}

#[cfg(not(target_os = "linux"))]
pub fn peak_mib(_process: u32) -> Option<f64> {
    None
}

pub fn time(seconds: f64) -> String {
    format!("{:.1?}", Duration::from_secs_f64(seconds))
}

pub fn row(measure: &str, figures: &str, target: &str, is_met: bool) {
    println!("{measure:<44} {figures:<44} {target:<14} {}", if is_met { "met" } else { "MISSED" });
}

/// A row for Clew's time against another's.
pub fn faster(measure: &str, [ours, theirs]: [f64; 2], target: f64) {
    let figures = format!("{} against {}: {:.1}x faster", time(ours), time(theirs), theirs / ours);
    row(measure, &figures, &format!("at least {target}x"), theirs / ours >= target);
}

/// A row for one cost at two sizes.
pub fn growth(measure: &str, [small, large]: [f64; 2], unit: fn(f64) -> String, target: f64) {
    let figures = format!("{} to {}: {:.2}x", unit(small), unit(large), large / small);
    row(measure, &figures, &format!("at most {target}x"), large / small <= target);
}

/// Whether the words after `cargo bench --` select a measure.
pub fn is_selected(name: &str) -> bool {
    let filters: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    filters.is_empty() || filters.iter().any(|filter| name.contains(filter))
}
