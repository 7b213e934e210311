//! Runs a Lua thread so that it can be left at any point, with its Lua frames alive.
//!
//! This is the one seam between platforms. Each back end gives the same five things:
//! [`Fiber`], [`FiberImage`], [`Suspender`], [`on_large_stack`] and [`CAN_RESUME`].
//! Where a fiber cannot be resumed, [`crate::script::Call`] runs the call again from its start.

#[cfg_attr(target_family = "wasm", path = "jump.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "switch.rs")]
mod back_end;

use crate::script::Stopped;
pub use back_end::{CAN_RESUME, Fiber, FiberImage, Suspender, on_large_stack};

type Reply = Vec<crate::world::Value>;

pub enum Progress {
    Stopped(Stopped),
    /// The result is on the thread's stack.
    Returned,
    /// An error that Lua gives to no handler is on the thread's stack.
    Unwound,
}
