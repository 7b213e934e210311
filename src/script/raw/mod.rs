//! The only `unsafe` code: thin wrappers over mlua's bindings to Lua's C API.
//!
//! mlua's safe layer moves the stack slots that a debugger must show, and cannot leave a call half
//! run. These wrappers are private to `script`, whose code keeps three rules in their place:
//!
//! 1. It uses valid stack indices, and calls [`Vm::reserve`] before it needs more than 20 slots.
//! 2. It keeps a borrowed string only while Lua can reach that string.
//! 3. It owns nothing with a destructor while Lua may raise an error, which is a `longjmp`.
//!    Inside [`Heap::leniently`], raw reads, raw writes and pushes raise none.
#![allow(unsafe_code)]

mod activation;
mod fiber;
mod heap;
mod native;
mod state;
mod vm;

pub use activation::{Activation, Origin};
pub use fiber::{Fiber, Link, Progress, native_stack, on_large_stack};
pub use heap::Heap;
pub use native::{Exit, Native, Outcome, upvalue};
pub use state::{Slot, State};
pub use vm::{Item, TextBuffer, Vm};
