//! Lua's allocator. It measures memory, numbers objects, and can be saved and restored whole.

use std::cell::{Cell, RefCell};
use std::ffi::{c_int, c_void};
use std::ptr;

use mlua::ffi;

use super::api::{read, write};
use super::block::{self, Block, Contents};

/// Tables, functions and threads start with their serial number.
const SERIAL: usize = size_of::<u64>();

/// It holds the library and a script of some hundreds of lines, so restoring those is one copy.
const ARENA_SIZE: usize = 256 << 10;

/// Lua shares shorter strings, so whether one is allocated depends on the collector.
const LONG_STRING: usize = 256;

/// All the memory of one Lua state.
///
/// Objects come from the arena until it is full, and are not reused there. Each later one has a
/// block. A [`HeapImage`] shares the blocks, so every address in it stays valid while it exists.
pub struct Heap {
    arena: Block,
    arena_used: Cell<usize>,
    /// Each knows its index here.
    blocks: RefCell<Vec<Block>>,
    used: Cell<usize>,
    /// While there is one, an allocation that would pass it is refused.
    ceiling: Cell<Option<usize>>,
    /// The size of an allocation that was refused, unless a collection has since made room for it.
    refused: Cell<Option<usize>>,
    serial: Cell<u64>,
    fresh_text: Cell<usize>,
}

/// The contents of a [`Heap`] at one moment.
pub struct HeapImage {
    arena: (Block, Contents),
    blocks: Vec<(Block, Contents)>,
    used: usize,
    serial: u64,
    fresh_text: usize,
}

impl HeapImage {
    pub fn bytes(&self) -> usize {
        self.used.max(self.arena.1.len())
    }
}

impl Heap {
    pub fn new() -> Option<Self> {
        Some(Self {
            arena: Block::new(ARENA_SIZE)?,
            arena_used: Cell::default(),
            blocks: RefCell::default(),
            used: Cell::default(),
            ceiling: Cell::default(),
            refused: Cell::default(),
            serial: Cell::default(),
            fresh_text: Cell::default(),
        })
    }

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

    /// Numbers the next objects from here on.
    pub fn set_serial(&self, serial: u64) {
        self.serial.set(serial);
    }

    pub fn with_ceiling<T>(&self, ceiling: Option<usize>, work: impl FnOnce() -> T) -> T {
        let outer = self.ceiling.replace(ceiling);
        let result = work();
        self.ceiling.set(outer);
        result
    }

    /// Refuses no memory during `work`, which must bound its own use.
    pub fn without_limit<T>(&self, work: impl FnOnce() -> T) -> T {
        self.with_ceiling(None, work)
    }

    /// As [`Self::without_limit`], and the script cannot tell afterwards that the work was done.
    pub fn unobserved<T>(&self, work: impl FnOnce() -> T) -> T {
        let before = (self.serial.get(), self.refused.get(), self.fresh_text.get());
        let result = self.without_limit(work);
        self.serial.set(before.0);
        self.refused.set(before.1);
        self.fresh_text.set(before.2);
        result
    }

    pub fn save(&self) -> HeapImage {
        let save = |block: &Block, count| (block.clone(), block.save(count));
        HeapImage {
            arena: save(&self.arena, self.arena_used.get()),
            blocks: self.blocks.borrow().iter().map(|block| save(block, block.size())).collect(),
            used: self.used.get(),
            serial: self.serial.get(),
            fresh_text: self.fresh_text.get(),
        }
    }

    /// Whatever Lua was doing is forgotten, so it must never go on.
    pub fn restore(&self, image: &HeapImage) {
        assert!(image.arena.0.data() == self.arena.data(), "this image is of another heap");
        self.release();
        let mut blocks = self.blocks.borrow_mut();
        for (block, contents) in &image.blocks {
            block.restore(contents);
            block.set_index(blocks.len());
            blocks.push(block.clone());
        }
        self.arena.restore(&image.arena.1);
        self.arena_used.set(image.arena.1.len());
        self.used.set(image.used);
        self.refused.set(None);
        self.serial.set(image.serial);
        self.fresh_text.set(image.fresh_text);
    }

    /// Frees what it can. The state must not be used again until it is restored.
    pub fn release(&self) {
        self.blocks.take();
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

    /// `kind` is the Lua type of a new object.
    fn allocate(&self, kind: c_int, size: usize) -> Option<*mut u8> {
        let is_numbered = matches!(kind, ffi::LUA_TTABLE | ffi::LUA_TFUNCTION | ffi::LUA_TTHREAD);
        let prefix = if is_numbered { SERIAL } else { 0 };
        let (start, length) = (self.arena_used.get(), size.checked_next_multiple_of(SERIAL)?);
        let object = if length < ARENA_SIZE / 8 && start + prefix + length <= ARENA_SIZE {
            self.arena_used.set(start + prefix + length);
            self.arena.data().wrapping_add(start + prefix)
        } else {
            // Every block has the prefix, so that freeing can find it without knowing the type.
            let (block, mut blocks) =
                (Block::new(size.checked_add(SERIAL)?)?, self.blocks.borrow_mut());
            blocks.try_reserve(1).ok()?;
            block.set_index(blocks.len());
            blocks.push_mut(block).data().wrapping_add(SERIAL)
        };
        if is_numbered {
            self.serial.update(|serial| serial + 1);
            write(object.cast::<u64>().wrapping_sub(1), self.serial.get());
        } else if kind == ffi::LUA_TSTRING && size >= LONG_STRING {
            self.fresh_text.update(|bytes| bytes.saturating_add(size));
        }
        Some(object)
    }

    fn free(&self, object: *mut u8) {
        if object.addr().wrapping_sub(self.arena.data().addr()) < ARENA_SIZE {
            return;
        }
        let (index, mut blocks) =
            (Block::index_of(object.wrapping_sub(SERIAL)), self.blocks.borrow_mut());
        blocks.swap_remove(index);
        if let Some(moved) = blocks.get(index) {
            moved.set_index(index);
        }
    }

    /// Does the work of a `lua_Alloc`. With no `object`, `old` is the type of the one being made.
    pub(super) fn reallocate(&self, object: *mut u8, old: usize, new: usize) -> *mut u8 {
        let (kind, old) = if object.is_null() { (old as c_int, 0) } else { (ffi::LUA_TNONE, old) };
        let mut moved = ptr::null_mut();
        if new > 0 {
            let Some(fresh) = self.admit(old, new).then(|| self.allocate(kind, new)).flatten()
            else {
                self.refused.set(Some(new));
                return moved;
            };
            moved = fresh;
        }
        if !object.is_null() {
            if new > 0 {
                block::copy(object, moved, old.min(new));
            }
            self.free(object);
        }
        self.used.update(|used| used - old + new);
        moved
    }
}

/// `object` is a live table, function or thread.
pub(super) fn serial_of(object: *const c_void) -> u64 {
    read(object.cast::<u64>().wrapping_sub(1))
}
