//! The only `unsafe` code of `script`, under a small interface that the rest uses.
//!
//! | File | Wraps | Relies on |
//! |---|---|---|
//! | `api` | Lua's C API | The three rules below |
//! | `layout` | Private fields of Lua's structures | A check that runs before any script |
//! | `block` | Lua's memory | Reference counts |
//! | `compiler` | Making bytecode | Lua loading only what it dumped |
//! | `native` | Calls from Lua to Rust | Rule 3 |
//! | `fiber` | Leaving a native stack | Rule 3 |
//! | `lent` | A borrow that crosses C | Its scope |
//!
//! mlua's safe layer moves the stack slots that a debugger must show, and cannot leave a call half
//! run. In its place, the code in `script` keeps three rules:
//!
//! 1. It uses valid stack indices, and calls [`Vm::reserve`] before it needs more than 20 slots.
//!    In debug builds, Lua asserts this on every call.
//! 2. It keeps a borrowed string only while Lua can reach that string, and a [`Vm`] or an
//!    [`Activation`] only while its thread lives and until the heap is restored.
//! 3. It owns nothing with a destructor while Lua may raise an error, which is a `longjmp`, or may
//!    run script code. Inside [`Heap::without_limit`], raw reads, raw writes and pushes raise none.
#![allow(unsafe_code)]

mod activation;
mod api;
mod block;
mod compiler;
mod exit;
mod fiber;
mod heap;
mod layout;
mod lent;
mod native;
mod registry;
mod state;
mod vm;

pub use activation::{Activation, Origin};
pub use compiler::Bytecode;
pub use exit::{Exit, Native, Outcome, upvalue};
pub use fiber::{CAN_RESUME, Fiber, FiberImage, Progress, Suspender, on_large_stack};
pub use heap::{Heap, HeapImage};
pub use lent::Lent;
pub use registry::Registry;
pub use state::LuaState;
pub use vm::{LuaValue, TextBuffer, Vm};
