//! The one thing that may be open over the text: a picker, a question, or a line to fill in.

use super::dialog::Dialog;
use super::search::Search;
use super::text::Pos;
use crate::load::Symbol;
use crate::source::Location;
use crate::studio::picker::{Field, Picker};

#[derive(Debug)]
pub enum Popup {
    Picker(Box<Picker<Destination>>),
    Dialog(Dialog<Answer>),
    Prompt(Prompt, Box<Field>),
}

#[derive(Clone, Debug)]
pub enum Destination {
    /// At wherever its cursor was left.
    File(String),
    Place(Location),
    NewFile,
}

#[derive(Debug)]
pub enum Prompt {
    /// The search starts here, and the cursor comes back if it is called off.
    Find(Pos),
    TextToReplace,
    Replacement(Search),
    Line,
    NewFile,
    NewName(Symbol),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Answer {
    /// Each of these three names a document.
    Merge(usize),
    KeepMine(usize),
    TakeDisk(usize),
    SaveAgain,
    SaveAndQuit,
    KeepAndQuit,
    DiscardAndQuit,
    Later,
}

impl Prompt {
    pub fn label(&self) -> String {
        match self {
            Self::Find(_) => "Find".into(),
            Self::TextToReplace => "Replace".into(),
            Self::Replacement(search) => format!("Replace {} with", search.query),
            Self::Line => "Go to line".into(),
            Self::NewFile => "New file".into(),
            Self::NewName(symbol) => format!("Rename {} to", symbol.name),
        }
    }
}

impl Popup {
    pub fn is_prompt(&self) -> bool {
        matches!(self, Self::Prompt(..))
    }
}
