//! Lines on their way between a socket's thread and the session's, measured in bytes.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

pub(super) struct Queue<T> {
    contents: Mutex<Contents<T>>,
    changed: Condvar,
    /// It is full from this many bytes on.
    capacity: usize,
}

struct Contents<T> {
    items: VecDeque<(T, usize)>,
    bytes: usize,
    is_closed: bool,
}

impl<T> Queue<T> {
    pub fn new(capacity: usize) -> Self {
        let contents = Mutex::new(Contents { items: VecDeque::new(), bytes: 0, is_closed: false });
        Self { contents, changed: Condvar::new(), capacity }
    }

    /// Never waits, even if it is full. A closed queue takes nothing.
    pub fn push(&self, item: T, bytes: usize) {
        let mut contents = self.lock();
        if !contents.is_closed {
            let bytes = bytes + size_of::<(T, usize)>();
            contents.items.push_back((item, bytes));
            contents.bytes += bytes;
            self.changed.notify_all();
        }
    }

    pub fn pop_if(&self, is_wanted: impl FnOnce(&T) -> bool) -> Option<T> {
        let mut contents = self.lock();
        let (item, bytes) = contents.items.pop_front_if(|(item, _)| is_wanted(item))?;
        if contents.bytes >= self.capacity || contents.is_closed {
            self.changed.notify_all();
        }
        contents.bytes -= bytes;
        Some(item)
    }

    /// `None` once it is closed and empty.
    pub fn wait_and_pop(&self) -> Option<T> {
        drop(self.wait_while(|contents| contents.items.is_empty()));
        self.pop_if(|_| true)
    }

    /// Tells whether it is still open.
    pub fn wait_for_room(&self) -> bool {
        !self.wait_while(|contents| contents.bytes >= self.capacity).is_closed
    }

    /// Tells whether it was closed in time.
    pub fn wait_until_closed(&self, timeout: Duration) -> bool {
        let waited = self.changed.wait_timeout_while(self.lock(), timeout, |it| !it.is_closed);
        waited.unwrap_or_else(PoisonError::into_inner).0.is_closed
    }

    /// Only for a queue that is closed.
    pub fn wait_until_empty(&self, timeout: Duration) {
        drop(self.changed.wait_timeout_while(self.lock(), timeout, |it| !it.items.is_empty()));
    }

    /// What it holds can still be taken.
    pub fn close(&self) {
        self.lock().is_closed = true;
        self.changed.notify_all();
    }

    pub fn is_closed(&self) -> bool {
        self.lock().is_closed
    }

    pub fn is_full(&self) -> bool {
        self.bytes() >= self.capacity
    }

    pub fn bytes(&self) -> usize {
        self.lock().bytes
    }

    pub fn len(&self) -> usize {
        self.lock().items.len()
    }

    fn wait_while(&self, holds: impl Fn(&Contents<T>) -> bool) -> MutexGuard<'_, Contents<T>> {
        let waited =
            self.changed.wait_while(self.lock(), |contents| !contents.is_closed && holds(contents));
        waited.unwrap_or_else(PoisonError::into_inner)
    }

    fn lock(&self) -> MutexGuard<'_, Contents<T>> {
        self.contents.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
