//! Sandboxed, repeatable Lua. This is the only module that uses mlua or `unsafe`.
//!
//! Each [`Call`] runs on a native stack of its own, so it can stop anywhere (on a line, in a sort
//! comparator, at a wait) and hand control back to its caller with its frames alive.

mod bytecode;
mod compile;
mod inspection;
mod outline;
mod story;
#[cfg(test)]
mod tests;

use crate::source::{FileId, Sources};
use crate::world::Value;

pub use compile::check;
pub use inspection::*;
pub use outline::outline;
pub use story::*;

#[derive(Clone, Debug, PartialEq)]
pub struct SyntaxError {
    pub line: u32,
    /// Without the file and line.
    pub message: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outline {
    /// Each function that a `lua` block could name, with the line that defines it.
    pub functions: Vec<(String, u32)>,
    /// In order, every line that [`Story::line`] can be told of.
    pub lines: Vec<u32>,
}

/// Starts calls into one world's Lua files. Making one is free: Lua states are built on first use.
pub struct Runtime {}

impl Runtime {
    /// `memory` is the bytes that one call may use.
    pub fn new(_sources: Sources, _memory: usize) -> Self {
        Self {}
    }

    /// Prepares a call. Nothing runs until it is resumed.
    pub fn start(&self, _entry: Entry<'_>, _args: Vec<Value>) -> Call {
        unimplemented!()
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Entry<'a> {
    /// Run the file, then call this global or field of the table that it returned.
    Function(FileId, &'a str),
    /// Run the file with the arguments as `...`, then `foo` if it defined one.
    File(FileId),
    /// An expression or statements typed into the debugger. Its own lines are not reported.
    Snippet(&'a str),
}

/// One run of Lua. Dropping it abandons the run, and the story sees no more of it.
pub struct Call {}

impl Call {
    /// Runs until the call stops. `reply` answers the last [`Request`], and is otherwise empty.
    pub fn resume(&mut self, _story: &mut dyn Story, _reply: Vec<Value>) -> Stopped {
        unimplemented!()
    }

    /// How many Lua frames are running, counted across coroutines.
    pub fn depth(&mut self) -> usize {
        unimplemented!()
    }

    /// The frames of a stopped or failed call. It runs no script code and changes nothing.
    pub fn inspect(&mut self) -> Stack {
        unimplemented!()
    }

    /// The locals and upvalues of a frame (0 is innermost) that are story values.
    pub fn visible_values(&mut self, _frame: usize) -> Vec<(String, Value)> {
        unimplemented!()
    }

    /// Runs an expression or statements in a frame. Assignments reach its locals and upvalues.
    pub fn evaluate(
        &mut self,
        _story: &mut dyn Story,
        _frame: usize,
        _code: &str,
    ) -> Result<Value, String> {
        unimplemented!()
    }
}
