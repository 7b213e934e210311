//! Shared blocks of raw memory. Lua writes to them through pointers, so Rust never borrows them.

use std::alloc::{self, Layout};
use std::mem::MaybeUninit;
use std::ptr::{self, NonNull};

use super::api::{read, write};

#[derive(Clone, Copy)]
#[repr(C, align(8))]
struct Header {
    size: usize,
    owners: u32,
    /// For the owner's use.
    index: u32,
}

/// Like an `Rc<[u8]>`, but a failure to allocate is no abort, and it can be found from its data.
pub struct Block(NonNull<Header>);

/// A copy of some bytes of a block.
pub struct Contents(Box<[MaybeUninit<u8>]>);

fn layout(size: usize) -> Option<Layout> {
    Layout::from_size_align(size.checked_add(size_of::<Header>())?, align_of::<Header>()).ok()
}

/// Both ranges lie within allocations, and they do not overlap.
pub(super) fn copy(from: *const u8, to: *mut u8, count: usize) {
    // SAFETY: as above. Bytes that were never written stay so, and are not read as values.
    unsafe { ptr::copy_nonoverlapping(from, to, count) }
}

impl Block {
    pub fn new(size: usize) -> Option<Self> {
        // SAFETY: the header makes the size more than zero.
        let start = NonNull::new(unsafe { alloc::alloc(layout(size)?) })?.cast();
        write(start.as_ptr(), Header { size, owners: 1, index: 0 });
        Some(Self(start))
    }

    pub fn data(&self) -> *mut u8 {
        self.0.as_ptr().wrapping_add(1).cast()
    }

    pub fn size(&self) -> usize {
        read(self.0.as_ptr()).size
    }

    pub fn set_index(&self, index: usize) {
        self.update(|header| header.index = index as u32);
    }

    /// The index of the live block whose [`Self::data`] this is.
    pub fn index_of(data: *mut u8) -> usize {
        read(data.cast::<Header>().wrapping_sub(1)).index as usize
    }

    fn update(&self, change: impl FnOnce(&mut Header)) -> Header {
        let mut header = read(self.0.as_ptr());
        change(&mut header);
        write(self.0.as_ptr(), header);
        header
    }

    /// Copies out the first bytes.
    pub fn save(&self, count: usize) -> Contents {
        Contents::of(self.data(), count.min(self.size()))
    }

    pub fn restore(&self, contents: &Contents) {
        assert!(contents.len() <= self.size());
        contents.write_to(self.data());
    }
}

impl Contents {
    pub(super) fn of(start: *const u8, count: usize) -> Self {
        let mut bytes = Box::new_uninit_slice(count);
        copy(start, bytes.as_mut_ptr().cast(), count);
        Self(bytes)
    }

    pub(super) fn write_to(&self, start: *mut u8) {
        copy(self.0.as_ptr().cast(), start, self.len());
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }
}

impl Clone for Block {
    fn clone(&self) -> Self {
        self.update(|header| header.owners += 1);
        Self(self.0)
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        let header = self.update(|header| header.owners -= 1);
        if let (0, Some(layout)) = (header.owners, layout(header.size)) {
            // SAFETY: this was its last owner, and `new` allocated it with this layout.
            unsafe { alloc::dealloc(self.0.as_ptr().cast(), layout) }
        }
    }
}
