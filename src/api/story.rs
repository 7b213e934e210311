//! One playing of a world.

use std::fmt;

use super::{Input, Offer, Output, Problem, Prompt, Refusal, Settings, Status, Value, World};
use crate::engine::{self, Machine, Save, Unobserved};

/// One playing of a world. The same world, seed and inputs always give the same story.
///
/// It holds a Lua state, so it stays on the thread that made it. Its save can go anywhere.
pub struct Story {
    machine: Machine,
}

impl Story {
    /// Starts the story with the default settings, and runs it until it first waits.
    pub fn new(world: &World) -> Self {
        Self::with_settings(world, Settings::default())
    }

    /// Starts the story, and runs it until it first waits.
    pub fn with_settings(world: &World, settings: Settings) -> Self {
        let mut machine = Machine::new(world.compiled.clone(), settings.0);
        machine.run(&mut Unobserved);
        Self { machine }
    }

    /// Runs the story until it next waits. After a refusal nothing has changed.
    /// An input that leads to a fault is not refused: see [`Self::status`].
    pub fn send(&mut self, input: Input) -> Result<(), Refusal> {
        let (input, set) = input.for_story()?;
        let recorded = self.machine.interpret(&input, set)?;
        self.machine.apply(&recorded, &mut Unobserved)?;
        self.machine.run(&mut Unobserved);
        Ok(())
    }

    /// All that has been put out since this was last called, in order.
    pub fn take_output(&mut self) -> Vec<Output> {
        self.machine.take_output().map(Output::new).collect()
    }

    /// What is on offer. [`Input::choose`] takes a position in this list.
    pub fn options(&self) -> Vec<Offer> {
        self.machine.options().into_iter().map(Offer::new).collect()
    }

    /// The question, if the story is waiting for an answer.
    pub fn prompt(&self) -> Option<Prompt> {
        self.machine.question().map(Prompt::new)
    }

    /// Whether the story waits, has faulted or is over.
    pub fn status(&self) -> Status {
        if let Some(fault) = self.machine.fault() {
            let at = self.machine.world().sources.locate(fault.span);
            return Status::Fault(Problem::new("fault", &fault.message, at));
        }
        match self.machine.status() {
            engine::Status::Won => Status::Won,
            engine::Status::Lost => Status::Lost,
            engine::Status::Ended => Status::Ended,
            _ => Status::Waiting,
        }
    }

    /// The time until a timer next runs out, if one is running. See [`Input::elapse`].
    pub fn next_timer(&self) -> Option<f64> {
        self.machine.next_timer()?.to_value().as_float()
    }

    /// The id of the room that the player is in, if the world has rooms.
    pub fn room(&self) -> Option<&str> {
        self.machine.room().map(|room| room.id.as_str())
    }

    /// The value of an expression, such as `gold` or `inventory has key`. It changes nothing.
    pub fn get(&mut self, expression: &str) -> Result<Value, Refusal> {
        self.machine.evaluate(expression, 0).map(|look| Value::of_story(&look.value))
    }

    /// The story's state as versioned JSON, which is also what `:save` writes and `:load` reads.
    pub fn save(&self) -> String {
        self.machine.save().to_json().to_string()
    }

    /// Takes up a save with its seed, even one from before the world was edited. Output that
    /// has not been taken is dropped. After a refusal nothing has changed.
    pub fn restore(&mut self, save: &str) -> Result<(), Refusal> {
        let save = Save::parse(save)?;
        self.machine.take_output();
        self.machine.resume(&save);
        self.machine.run(&mut Unobserved);
        Ok(())
    }
}

impl fmt::Debug for Story {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Story").field("status", &self.status()).finish_non_exhaustive()
    }
}
