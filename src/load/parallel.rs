//! Shares the work of a large load among threads.

use std::num::NonZero;
use std::panic::resume_unwind;
use std::thread;

/// With fewer knots or entries than this, a thread saves less than it takes to start.
const LEAST_PER_THREAD: usize = if cfg!(test) { 4 } else { 200 };
const MOST_THREADS: usize = 4;

pub fn is_worth_sharing(items: usize) -> bool {
    items >= 2 * LEAST_PER_THREAD
}

/// Gives runs of the items to `work`, and joins the results in order. It leaves no thread behind,
/// since a game may be the caller, and it does the work itself where none can start.
pub fn map_runs<T: Sync, R: Send>(items: &[T], work: impl Fn(&[T]) -> Vec<R> + Sync) -> Vec<R> {
    let cores = || thread::available_parallelism().map_or(1, NonZero::get).min(MOST_THREADS);
    let most = items.len() / LEAST_PER_THREAD;
    let threads = if most > 1 { most.min(cores()) } else { 1 };
    if threads == 1 {
        return work(items);
    }
    let (mut runs, work) = (items.chunks(items.len().div_ceil(threads)), &work);
    let first = runs.next().unwrap_or_default();
    thread::scope(|scope| {
        let start = |run| (run, thread::Builder::new().spawn_scoped(scope, move || work(run)));
        let others: Vec<_> = runs.map(start).collect();
        let mut results = work(first);
        for (run, thread) in others {
            results.extend(match thread {
                Ok(thread) => thread.join().unwrap_or_else(|panic| resume_unwind(panic)),
                Err(_) => work(run),
            });
        }
        results
    })
}
