//! Lua's allocator. It measures memory, and numbers objects in the order of their making.

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::ptr;

use mlua::ffi;

/// Each block starts with its serial number.
const HEADER: usize = size_of::<u64>();

/// Lua shares shorter strings, so whether one is allocated depends on earlier calls.
const LONG_STRING: usize = 256;

#[derive(Default)]
pub struct Heap {
    used: Cell<usize>,
    /// While there is one, a block that would pass it is refused.
    ceiling: Cell<Option<usize>>,
    /// The size of a block that was refused, unless a collection has since made room for it.
    refused: Cell<Option<usize>>,
    serial: Cell<u64>,
    fresh_text: Cell<usize>,
    longest_text: Cell<usize>,
}

impl Heap {
    pub fn used(&self) -> usize {
        self.used.get()
    }

    pub fn has_refused(&self) -> bool {
        self.refused.get().is_some()
    }

    /// The bytes of long strings made since this was last asked.
    pub fn take_fresh_text(&self) -> usize {
        self.fresh_text.take()
    }

    pub fn longest_text(&self) -> usize {
        self.longest_text.get()
    }

    /// Forgets earlier calls, so that the next one is numbered and charged alike in any state.
    pub fn begin_call(&self) {
        const AFTER_THE_LIBRARY: u64 = 0x1000;
        self.serial.set(AFTER_THE_LIBRARY);
        self.refused.take();
        self.fresh_text.take();
        self.longest_text.take();
    }

    pub fn capped<T>(&self, ceiling: Option<usize>, work: impl FnOnce() -> T) -> T {
        let outer = self.ceiling.replace(ceiling);
        let result = work();
        self.ceiling.set(outer);
        result
    }

    /// Refuses no memory during `work`, which must bound its own use.
    pub fn leniently<T>(&self, work: impl FnOnce() -> T) -> T {
        self.capped(None, work)
    }

    /// As [`Self::leniently`], and the script cannot tell afterwards that the work was done.
    pub fn aside<T>(&self, work: impl FnOnce() -> T) -> T {
        let cells = [&self.fresh_text, &self.longest_text];
        let (serial, refused, texts) =
            (self.serial.get(), self.refused.get(), cells.map(Cell::get));
        let result = self.leniently(work);
        self.serial.set(serial);
        self.refused.set(refused);
        cells.iter().zip(texts).for_each(|(cell, bytes)| cell.set(bytes));
        result
    }

    fn admit(&self, old: usize, new: usize) -> bool {
        let used = (self.used.get() - old).saturating_add(new);
        if new > old && self.ceiling.get().is_some_and(|ceiling| used > ceiling) {
            self.refused.set(Some(new));
            return false;
        }
        if self.refused.get() == Some(new) {
            self.refused.set(None);
        }
        true
    }

    /// Notes a new block of a Lua type, and gives its serial number.
    fn enrol(&self, kind: c_int, size: usize) -> u64 {
        match kind {
            ffi::LUA_TTABLE | ffi::LUA_TFUNCTION | ffi::LUA_TTHREAD => {
                self.serial.update(|n| n + 1)
            }
            ffi::LUA_TSTRING if size >= LONG_STRING => {
                self.fresh_text.update(|bytes| bytes.saturating_add(size));
                self.longest_text.update(|bytes| bytes.max(size));
            }
            _ => {}
        }
        self.serial.get()
    }
}

/// # Safety
/// `block` is live, and came from [`allocate`].
pub(super) unsafe fn serial_of(block: *const c_void) -> u64 {
    // SAFETY: the header precedes the block.
    unsafe { block.cast::<u64>().sub(1).read() }
}

fn layout(size: usize) -> Option<Layout> {
    Layout::from_size_align(size.checked_add(HEADER)?, HEADER).ok()
}

/// A `lua_Alloc`. With no `block`, `old` is the type of the object being made.
pub(super) unsafe extern "C" fn allocate(
    heap: *mut c_void,
    block: *mut c_void,
    old: usize,
    new: usize,
) -> *mut c_void {
    let (kind, old) = if block.is_null() { (old as c_int, 0) } else { (ffi::LUA_TNONE, old) };
    // SAFETY: the heap outlives its state, and Lua passes back the blocks and sizes it was given.
    unsafe {
        let heap = &*heap.cast::<Heap>();
        let (true, Some(before), Some(after)) = (heap.admit(old, new), layout(old), layout(new))
        else {
            return ptr::null_mut();
        };
        let start = match (block.is_null(), new) {
            (true, 0) => return ptr::null_mut(),
            (false, 0) => {
                alloc::dealloc(block.byte_sub(HEADER).cast(), before);
                heap.used.update(|used| used - old);
                return ptr::null_mut();
            }
            (true, _) => alloc::alloc(after),
            (false, _) => alloc::realloc(block.byte_sub(HEADER).cast(), before, after.size()),
        };
        if start.is_null() {
            heap.refused.set(Some(new));
            return ptr::null_mut();
        }
        heap.used.update(|used| used - old + new);
        start.cast::<u64>().write(heap.enrol(kind, new));
        start.add(HEADER).cast()
    }
}
