//! Starts the threads that work on a world.

use std::io;
use std::thread::{Builder, JoinHandle};

/// Enough for the deepest nesting that the limits allow.
const STACK_BYTES: usize = 32 << 20;

pub(super) fn spawn<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> T + Send + 'static,
) -> io::Result<JoinHandle<T>> {
    Builder::new().name(name.into()).stack_size(STACK_BYTES).spawn(work)
}

/// Freeing a large world would hold up a frame. If no thread can start, it is freed here.
pub fn drop_in_background(value: impl Send + 'static) {
    drop(spawn("drop", || drop(value)));
}
