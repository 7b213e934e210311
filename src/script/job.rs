//! A call that is to be made.

use crate::source::FileId;
use crate::world::Value;

#[derive(Clone)]
pub struct Job {
    pub target: Target,
    pub args: Vec<Value>,
}

/// As [`super::Entry`].
#[derive(Clone)]
pub enum Target {
    Function(FileId, Box<str>),
    File(FileId),
    Snippet(Box<str>),
}
