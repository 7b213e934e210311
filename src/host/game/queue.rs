//! Lines on their way between a socket's thread and the session's, measured in bytes.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

pub(super) struct Queue<T> {
    state: Mutex<State<T>>,
    changed: Condvar,
    /// It is full from this many bytes on.
    capacity: usize,
}

struct State<T> {
    items: VecDeque<(T, usize)>,
    bytes: usize,
    is_closed: bool,
}

impl<T> Queue<T> {
    pub fn new(capacity: usize) -> Self {
        let state = Mutex::new(State { items: VecDeque::new(), bytes: 0, is_closed: false });
        Self { state, changed: Condvar::new(), capacity }
    }

    /// Never waits, even if it is full. A closed queue takes nothing.
    pub fn push(&self, item: T, bytes: usize) {
        let mut state = self.lock();
        if !state.is_closed {
            let bytes = bytes + size_of::<(T, usize)>();
            state.items.push_back((item, bytes));
            state.bytes += bytes;
            self.changed.notify_all();
        }
    }

    pub fn pop_if(&self, is_wanted: impl FnOnce(&T) -> bool) -> Option<T> {
        let mut state = self.lock();
        let (item, bytes) = state.items.pop_front_if(|(item, _)| is_wanted(item))?;
        if state.bytes >= self.capacity {
            self.changed.notify_all();
        }
        state.bytes -= bytes;
        Some(item)
    }

    /// `None` once it is closed and empty.
    pub fn wait_and_pop(&self) -> Option<T> {
        drop(self.wait_while(|state| state.items.is_empty()));
        self.pop_if(|_| true)
    }

    /// Tells whether it is still open.
    pub fn wait_for_room(&self) -> bool {
        !self.wait_while(|state| state.bytes >= self.capacity).is_closed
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

    fn wait_while(&self, holds: impl Fn(&State<T>) -> bool) -> MutexGuard<'_, State<T>> {
        let waited = self.changed.wait_while(self.lock(), |state| !state.is_closed && holds(state));
        waited.unwrap_or_else(PoisonError::into_inner)
    }

    fn lock(&self) -> MutexGuard<'_, State<T>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
