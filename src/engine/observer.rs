//! How the debugger, coverage and the explorer follow a run.

use super::Key;
use crate::script::{self, Dice, Flow};
use crate::source::{Sources, Span};
use crate::world::{Address, RoutineId, Value, WaitOption};

/// A block, or a line of Lua.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Block(Span),
    Line(script::Line),
}

impl Default for Place {
    fn default() -> Self {
        Self::Block(Span::default())
    }
}

impl Place {
    pub fn span(self, sources: &Sources) -> Span {
        match self {
            Self::Block(span) => span,
            Self::Line(line) => sources.line_span(line.file, line.line),
        }
    }
}

pub trait Observer {
    /// Called before each block and Lua line. `step` counts them from 1 within the latest change.
    fn stop(&mut self, _place: Place, _step: u64) -> Flow {
        Flow::Run
    }

    fn wrote(&mut self, _place: Place, _key: Key, _old: &Value, _new: &Value) {}

    /// Without this, a list or map that is changed in place is told with nil for its old value.
    fn needs_old_values(&self) -> bool {
        false
    }

    /// A routine starts to run, or runs on.
    fn entered(&mut self, _routine: RoutineId) {}

    /// The words of one of ink's operations become part of a longer text, or of a string.
    fn joined(&mut self, _words: Address) {}

    fn took(&mut self, _option: &WaitOption) {}

    fn rolled(&mut self, _dice: Dice, _value: &Value) {}
}

/// Lets the story run to its next wait.
pub struct Unobserved;

impl Observer for Unobserved {}
