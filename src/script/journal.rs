//! Brings a call back to where it stopped by running it again, where its native stack is not kept.
//!
//! A call is a pure function of what the story answers. So the answers are noted, and on the next
//! run the script gets them again while the story sees nothing, until the notes run out.

use std::any::Any;

use super::{Dice, Flow, Line, Role, Story, StoryResult};
use crate::source::FileId;
use crate::world::{EntityKind, EntityRef, Value};

#[derive(Default)]
pub struct Journal {
    answers: Vec<Box<dyn Any>>,
    lines: u64,
}

impl Journal {
    /// Notes the reply to the request that the call last stopped with.
    pub fn add_reply(&mut self, reply: Vec<Value>) {
        self.answers.push(Box::new(reply));
    }

    /// The story as a new run of the call must see it.
    pub fn replay<'a>(&'a mut self, story: &'a mut dyn Story) -> Replay<'a> {
        Replay { journal: self, story, answers: 0, lines: 0 }
    }
}

pub struct Replay<'a> {
    journal: &'a mut Journal,
    story: &'a mut dyn Story,
    /// How many of each this run has had.
    answers: usize,
    lines: u64,
}

impl Replay<'_> {
    fn is_behind(&self) -> bool {
        self.answers < self.journal.answers.len() || self.lines < self.journal.lines
    }

    fn recall<T: Any + Clone>(&mut self) -> Option<T> {
        let answer = self.journal.answers.get(self.answers)?.downcast_ref().cloned()?;
        self.answers += 1;
        Some(answer)
    }

    fn answer<T: Any + Clone>(&mut self, ask: impl FnOnce(&mut dyn Story) -> T) -> T {
        self.recall().unwrap_or_else(|| {
            let answer = ask(self.story);
            self.journal.answers.push(Box::new(answer.clone()));
            self.answers += 1;
            answer
        })
    }
}

macro_rules! noted {
    ($($name:ident($($arg:ident: $type:ty),*) -> $answer:ty;)*) => {
        $(fn $name(&mut self, $($arg: $type),*) -> $answer {
            self.answer(|story| story.$name($($arg),*))
        })*
    };
}

impl Story for Replay<'_> {
    fn line(&mut self, line: Line) -> StoryResult<Flow> {
        self.lines += 1;
        if self.lines <= self.journal.lines {
            return Ok(Flow::Run);
        }
        self.journal.lines = self.lines;
        self.story.line(line)
    }

    fn spend(&mut self, steps: u64) -> StoryResult<()> {
        if self.is_behind() { Ok(()) } else { self.story.spend(steps) }
    }

    fn acts_from(&mut self, line: Line) {
        if !self.is_behind() {
            self.story.acts_from(line);
        }
    }

    fn known_reply(&mut self) -> Option<Vec<Value>> {
        self.recall()
    }

    noted! {
        variable(name: &str) -> StoryResult<Value>;
        set_variable(name: &str, value: Value) -> StoryResult<()>;
        variable_names() -> Vec<String>;
        attribute(entity: EntityRef, name: &str) -> StoryResult<Value>;
        set_attribute(entity: EntityRef, name: &str, value: Value) -> StoryResult<()>;
        attribute_names(entity: EntityRef) -> Vec<String>;
        role(role: Role) -> Value;
        find(kind: EntityKind, id: &str) -> Option<EntityRef>;
        entities(kind: EntityKind) -> Vec<EntityRef>;
        say(text: &str) -> StoryResult<()>;
        emit(name: &str, args: Vec<Value>) -> StoryResult<()>;
        log(text: &str) -> StoryResult<()>;
        has(item: &Value) -> StoryResult<bool>;
        put(thing: &Value, place: &Value) -> StoryResult<()>;
        roll(file: FileId, function: &str, dice: Dice) -> StoryResult<Value>;
    }
}
