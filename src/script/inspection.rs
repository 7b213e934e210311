//! A plain copy of a Lua stack, which can be shown on another thread.

use crate::source::FileId;
use crate::world::Value;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stack {
    /// Innermost first, across coroutines. Only frames of the world's files are here.
    pub frames: Vec<Frame>,
    /// The tables that bindings refer to. They may refer to each other, and to themselves.
    pub tables: Vec<Table>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    pub name: String,
    pub file: FileId,
    pub line: u32,
    pub bindings: Vec<Binding>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Binding {
    pub kind: BindingKind,
    /// The position among the frame's stack slots, varargs or upvalues, from 1.
    pub index: u32,
    pub name: String,
    pub value: Shown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BindingKind {
    Argument,
    Local,
    /// A slot with no name, such as a loop's state or a value held for a call in progress.
    Temporary,
    Vararg,
    Upvalue,
}

/// A Lua value, as far as it can be copied out.
#[derive(Clone, Debug, PartialEq)]
pub struct Shown {
    /// A short rendering: `3`, `"text"`, `<item lamp>`, `{3 entries}`, `function lamp.lua:4`.
    pub text: String,
    /// Lua's name for the type, with `integer` and `float` for numbers.
    pub type_name: &'static str,
    /// The story value, for what is not a table and has one.
    pub value: Option<Value>,
    /// Its position in [`Stack::tables`], for a table.
    pub table: Option<usize>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    /// In the order of `pairs`. Keys read as they would in a constructor: `name`, `[1]`.
    pub entries: Vec<(String, Shown)>,
    /// How many more entries it has than were copied.
    pub omitted: usize,
}
