//! Functions that Lua can call, and how they end.

use mlua::ffi;

use super::Vm;
use crate::script::{Request, StoryError};

/// A function that Lua can call.
pub type Native = fn(Vm) -> Outcome;

/// How many results are on the stack.
pub type Outcome = Result<i32, Exit>;

/// The ways out of a native function, which are taken once it has dropped what it owns.
pub enum Exit {
    /// An ordinary Lua error.
    Error(String),
    /// An ordinary Lua error, whose value is on the stack.
    Rethrow,
    /// The call is never resumed, so nothing in the script can catch this.
    Fatal(String),
    /// The results are the engine's reply.
    Ask(Request),
}

impl<T: Into<String>> From<T> for Exit {
    fn from(message: T) -> Self {
        Self::Error(message.into())
    }
}

impl From<StoryError> for Exit {
    fn from(error: StoryError) -> Self {
        match error {
            StoryError::Catchable(message) => Self::Error(message),
            StoryError::Runaway(message) => Self::Fatal(message),
        }
    }
}

/// The index of one of the running native function's own values, from 1.
pub const fn upvalue(position: i32) -> i32 {
    ffi::lua_upvalueindex(position + 1)
}
