//! What Lua can ask of the story, and why a call stops.

use std::sync::Arc;

use crate::source::FileId;
use crate::world::{EntityKind, EntityRef, Value};

pub type StoryResult<T> = Result<T, StoryError>;

#[derive(Clone, Debug, PartialEq)]
pub enum StoryError {
    /// An ordinary Lua error, which `pcall` can catch.
    Catchable(String),
    /// A limit was passed. Nothing in the script can catch it.
    Runaway(String),
}

/// A line of Lua that is about to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line {
    pub file: FileId,
    pub line: u32,
    /// The file's top level is running only so that a named function can be called.
    pub is_setup: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Run,
    Pause,
}

/// The entities that `story` names directly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Player,
    Room,
    This,
    Target,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dice {
    /// An integer, both ends included.
    Between(i64, i64),
    /// A float from 0 up to 1.
    Fraction,
}

/// The story as a script sees it. Where an entity is wanted, its id as a string serves too.
pub trait Story {
    /// Called before each line, which it counts as a step.
    fn line(&mut self, line: Line) -> StoryResult<Flow>;
    /// Counts work that no line accounts for, such as a long match or copy, in steps.
    fn spend(&mut self, steps: u64) -> StoryResult<()>;
    /// Called before each change. After a function returns, its caller's line is not told again.
    fn acts_from(&mut self, _line: Line) {}
    /// The reply to the [`Request`] that the script is making, if the call need not stop for it.
    fn known_reply(&mut self) -> Option<Vec<Value>> {
        None
    }

    fn variable(&mut self, name: &str) -> StoryResult<Value>;
    fn set_variable(&mut self, name: &str, value: Value) -> StoryResult<()>;
    fn variable_names(&mut self) -> Vec<String>;
    fn attribute(&mut self, entity: EntityRef, name: &str) -> StoryResult<Value>;
    fn set_attribute(&mut self, entity: EntityRef, name: &str, value: Value) -> StoryResult<()>;
    fn attribute_names(&mut self, entity: EntityRef) -> Vec<String>;
    fn role(&mut self, role: Role) -> Value;
    fn find(&mut self, kind: EntityKind, id: &str) -> Option<EntityRef>;
    fn entities(&mut self, kind: EntityKind) -> Vec<EntityRef>;

    fn say(&mut self, text: &str) -> StoryResult<()>;
    fn emit(&mut self, name: &str, args: Vec<Value>) -> StoryResult<()>;
    /// Lua's `print`.
    fn log(&mut self, text: &str) -> StoryResult<()>;
    fn has(&mut self, item: &Value) -> StoryResult<bool>;
    /// Moves a thing to a place, or out of play when the place is nil.
    fn put(&mut self, thing: &Value, place: &Value) -> StoryResult<()>;
    /// `function` is the name of the Lua function that rolls, and empty at a file's top level.
    fn roll(&mut self, file: FileId, function: &str, dice: Dice) -> StoryResult<Value>;
}

/// Why [`super::Call::resume`] returned.
#[derive(Clone, Debug, PartialEq)]
pub enum Stopped {
    /// [`Story::line`] asked for it. The line runs on the next resume, without being told again.
    Paused,
    /// The script needs the engine to do something that may take many steps or inputs.
    Asked(Request, Line),
    /// The first result. Only a snippet may return what is no story value: it is then described.
    Returned(Value),
    /// An error that nothing caught. The frames can still be inspected, but not resumed.
    Failed(Failure),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    /// The reply is the action's result.
    Call {
        action: String,
        args: Vec<Value>,
    },
    Teleport(Value),
    /// The reply is the option's number, from 1.
    Choose(Vec<Arc<str>>),
    /// The reply is the event's name, then its arguments.
    Wait(Vec<String>),
    Win,
    Lose,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    /// Without the file and line.
    pub message: String,
    /// The innermost line of the world's Lua that was running, if any was.
    pub at: Option<Line>,
}
