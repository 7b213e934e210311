//! What a game gives a story.

use super::{Refusal, Value};
use crate::engine;
use crate::world::{self, Ticks};

/// One thing for [`Story::send`](super::Story::send).
///
/// ```
/// # use clew::Input;
/// Input::text("go north");
/// Input::choose(0).set("clock", 12);
/// Input::event("attacked").arg("goblin").arg(3);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    kind: engine::Input,
    /// The time of an `elapse`, which is checked when it is sent.
    time: f64,
    args: Vec<Value>,
    set: Vec<(String, Value)>,
}

impl Input {
    /// What a player typed: a command, an option's number or label, or a prompt's answer.
    pub fn text(text: impl Into<String>) -> Self {
        Self::new(engine::Input::Text(text.into()))
    }

    /// The option at this position in [`Story::options`](super::Story::options), from 0.
    pub fn choose(position: usize) -> Self {
        Self::new(engine::Input::Choose(position))
    }

    /// Something that happened in the game.
    pub fn event(name: impl Into<String>) -> Self {
        Self::new(engine::Input::Event { name: name.into(), args: Vec::new() })
    }

    /// Time has passed, in the story's own units. Timers that run out fire in order.
    ///
    /// To give the story values and nothing else, use `Input::elapse(0.0).set(…)`.
    pub fn elapse(time: f64) -> Self {
        Self { time, ..Self::new(engine::Input::Elapse(Ticks(0))) }
    }

    /// Adds an event's next argument. Any other input is refused if it has one.
    #[must_use]
    pub fn arg(mut self, value: impl Into<Value>) -> Self {
        self.args.push(value.into());
        self
    }

    /// Gives a story variable the game's value first. If the input is refused, so is the value.
    #[must_use]
    pub fn set(mut self, variable: impl Into<String>, value: impl Into<Value>) -> Self {
        self.set.push((variable.into(), value.into()));
        self
    }

    fn new(kind: engine::Input) -> Self {
        Self { kind, time: 0.0, args: Vec::new(), set: Vec::new() }
    }

    pub(super) fn for_story(mut self) -> Result<(engine::Input, engine::Assignments), Refusal> {
        if let engine::Input::Event { args, .. } = &mut self.kind {
            *args = self.args.iter().map(|arg| arg.for_story(0)).collect::<Result<_, _>>()?;
        } else if !self.args.is_empty() {
            return engine::RefusalCode::BadArgument.refuse("Only an event has arguments.");
        }
        if let engine::Input::Elapse(time) = &mut self.kind {
            *time = Ticks::from_value(&world::Value::Float(self.time)).map_err(|why| {
                engine::RefusalCode::BadArgument.because(format!("In `elapse`, {why}."))
            })?;
        }
        let set = self.set.iter().map(|(name, it)| Ok((name.as_str().into(), it.for_story(0)?)));
        Ok((self.kind, set.collect::<Result<_, Refusal>>()?))
    }
}

/// The seed and the limits of a story. An input that passes a limit is a fault.
/// The defaults are those of the `clew` command.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Settings(pub(super) engine::Settings);

impl Settings {
    /// Decides every roll.
    pub fn seed(mut self, seed: u64) -> Self {
        self.0.seed = seed;
        self
    }

    /// The blocks and Lua lines that one input may run.
    pub fn max_steps(mut self, steps: u64) -> Self {
        self.0.limits.steps = steps;
        self
    }

    /// The calls that may be running at once.
    pub fn max_depth(mut self, calls: usize) -> Self {
        self.0.limits.depth = calls;
        self
    }

    /// What one input may say, emit and print.
    pub fn max_output(mut self, bytes: usize) -> Self {
        self.0.limits.output = bytes;
        self
    }

    /// What the story's values, and each Lua call, may take.
    pub fn max_memory(mut self, bytes: usize) -> Self {
        self.0.limits.memory = bytes;
        self
    }
}
