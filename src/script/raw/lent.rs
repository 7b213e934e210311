//! Carries a borrowed story across Lua's C frames.

use std::cell::Cell;
use std::mem;
use std::ptr::NonNull;

use crate::script::Story;

/// It holds a story only during [`Lent::lend`], and gives it to one user at a time.
#[derive(Default)]
pub struct Lent(Cell<Option<NonNull<dyn Story>>>);

impl Lent {
    pub fn lend<T>(&self, story: &mut dyn Story, work: impl FnOnce() -> T) -> T {
        struct Withdraw<'a>(&'a Lent);
        impl Drop for Withdraw<'_> {
            fn drop(&mut self) {
                self.0.0.set(None);
            }
        }
        // SAFETY: only the lifetime changes, and the pointer is withdrawn before it ends.
        let story =
            unsafe { mem::transmute::<NonNull<dyn Story + '_>, NonNull<dyn Story>>(story.into()) };
        self.0.set(Some(story));
        let _withdraw = Withdraw(self);
        work()
    }

    #[inline]
    pub fn with<T>(&self, work: impl FnOnce(&mut dyn Story) -> T) -> Option<T> {
        let mut story = self.0.take()?;
        // SAFETY: it is on loan, and out of the cell, so this is the only reference.
        let result = work(unsafe { story.as_mut() });
        self.0.set(Some(story));
        Some(result)
    }
}
