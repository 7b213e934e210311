//! The engine's one entry point.

use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Arc;

use super::error::Rejection;
use super::executor::Executor;
use super::lua::{FinishedCall, LuaCalls};
use super::menu::Menu;
use super::meter::Meter;
use super::outbox::Outbox;
use super::reader::{Env, Reader};
use super::state::{Phase, Retry, StoryState, Waiting};
use super::{
    Assignments, Candidate, Change, Fault, FlowView, Input, Key, Listing, Observer, Obstacle,
    Output, Place, Question, Recorded, Refusal, Settings, Status, Store, Unobserved, flows, inputs,
    parser, pick, run,
};
use crate::script::Runtime;
use crate::source::Span;
use crate::world::{Condition, EntityRef, Op, Ticks, World};

/// Plays one story of one world.
///
/// A story is at rest (it waits, has faulted or is over), or it has more to run. At a wait,
/// [`Self::interpret`] turns an input into a change, [`Self::apply`] makes the change, and
/// [`Self::run`] runs until the story rests again or the observer pauses it.
///
/// - The same world, settings and changes always give the same state and output.
/// - A refusal changes nothing.
/// - `state` is all that a story is, but for live Lua calls, which `lua` can make again.
///
/// The work is done by views that borrow these parts: [`Reader`] looks, [`Executor`] changes, and
/// [`Menu`] lists the options.
pub struct Machine {
    pub(super) world: Arc<World>,
    pub(super) env: Env,
    pub(super) state: StoryState,
    pub(super) lua: LuaCalls,
    /// What the latest change has used.
    pub(super) meter: Meter,
    pub(super) outbox: Outbox,
    /// What the last refused line left for the next to complete. It is no part of the story.
    pub(super) pending: Option<parser::Pending>,
}

impl Machine {
    /// A story that is about to start.
    pub fn new(world: Arc<World>, settings: Settings) -> Self {
        let runtime = Rc::new(Runtime::new(world.sources.clone(), settings.limits.memory));
        Self {
            env: Env { settings, runtime, reads: Default::default() },
            state: StoryState::at_start(&world),
            world,
            lua: LuaCalls::default(),
            meter: Meter::new(settings.limits),
            outbox: Outbox::default(),
            pending: None,
        }
    }

    /// What an input means here. Whether the story takes it is for [`Self::apply`] to say.
    pub fn interpret(&mut self, input: &Input, set: Assignments) -> Result<Recorded, Refusal> {
        inputs::must_be_waiting(self.menu())?;
        let line = match input {
            Input::Text(text) => Some(self.completed_line(text).map_or(Cow::from(text), Cow::from)),
            _ => None,
        };
        // A position refers to the options as the game saw them, before its values are set.
        let change = if set.is_empty() || matches!(input, Input::Choose(_)) {
            self.meaning(input)?
        } else {
            let before = self.state.clone();
            let shared = inputs::share(&mut self.executor(&mut Unobserved), &set);
            let change = shared.and_then(|()| self.meaning(input));
            self.state = before;
            change?
        };
        let typed = match (line, &change) {
            (Some(text), Change::Command(command)) if text.trim() != &**command => {
                Some(text.trim().replace(['\n', '\r'], " ").into())
            }
            _ => None,
        };
        Ok(Recorded { change, set, typed, paused: None })
    }

    /// Makes a change, ready for [`Self::run`]. It returns the change as it now reads, if an
    /// edit has reworded its option.
    pub fn apply(
        &mut self,
        recorded: &Recorded,
        observer: &mut dyn Observer,
    ) -> Result<Option<Change>, Refusal> {
        let is_command = matches!(recorded.change, Change::Command(_));
        let before = (!recorded.set.is_empty() || is_command && !self.reader().is_searching())
            .then(|| self.state.clone());
        let meter = std::mem::replace(&mut self.meter, Meter::new(self.env.settings.limits));
        let has_triggered = std::mem::take(&mut self.state.has_triggered);
        let exec = &mut self.executor(observer);
        let made = inputs::share(exec, &recorded.set).map_err(Rejection::Refused);
        let made = made.and_then(|()| inputs::make(exec, &recorded.change));
        if let Err(Rejection::Refused(refusal)) = made {
            (self.meter, self.state.has_triggered) = (meter, has_triggered);
            if let Some(before) = before {
                self.state = before;
            }
            return Err(refusal);
        }
        if matches!(made, Err(Rejection::Faulted(_))) {
            let state = before.unwrap_or_else(|| exec.state.clone());
            exec.state.retry = Some(Retry { state, change: Some(recorded.clone()) }.into());
        }
        if let Some(log) = &mut exec.lua.log {
            log.changes.push_back(recorded.clone());
            log.heard.0.clear();
        }
        exec.state.step = 0;
        if !matches!(recorded.change, Change::Roll(_)) {
            exec.state.phase = Phase::Running;
            exec.state.fired.get_or_insert_default().clear();
        }
        if recorded.change.is_input() && !is_command {
            exec.state.parser.drop_rest();
        }
        let reworded = made.unwrap_or_else(|rejection| {
            if let Rejection::Faulted(error) = rejection {
                exec.fail(*error);
            }
            None
        });
        if !matches!(recorded.change, Change::Elapse(_)) {
            self.pending = None;
        }
        Ok(reworded)
    }

    fn meaning(&mut self, input: &Input) -> Result<Change, Refusal> {
        let mut pending = self.pending.take();
        let change = inputs::meaning(self.menu(), &mut pending, input);
        self.pending = pending;
        change
    }

    /// Runs on, if there is anything to run. The status is `Paused` if the observer stopped it.
    pub fn run(&mut self, observer: &mut dyn Observer) {
        run::run(&mut self.executor(observer));
    }

    /// What is on offer. [`Input::Choose`] takes a position in this list.
    pub fn options(&self) -> Vec<Listing> {
        self.menu().options()
    }

    /// What is on offer, then what is hidden.
    pub fn candidates(&self) -> Vec<Candidate> {
        self.menu().candidates()
    }

    /// Every flow, with where it waits.
    pub fn flows(&self) -> Vec<FlowView> {
        self.menu().flow_views()
    }

    /// The time until an `after` next runs out.
    pub fn next_timer(&self) -> Option<Ticks> {
        flows::time::next_timer(self.reader()).filter(|_| self.state.waiting().is_some())
    }

    /// The time that has passed.
    pub fn clock(&self) -> Ticks {
        Ticks(self.reader().get(Key::Clock).as_int().unwrap_or(0))
    }

    /// Whether the story waits, and the latest change ran no block and no timer out.
    pub fn was_idle(&self) -> bool {
        self.state.waiting().is_some()
            && self.state.step == 0
            && !self.state.has_triggered
            && self.state.fired.as_ref().is_none_or(Vec::is_empty)
    }

    /// If the story is paused before a `pick`: each option, with why it will lose if it will.
    pub fn explain_pick(&self) -> Option<Vec<Candidate>> {
        let Op::Pick(pick) = &self.state.top_block()?.instr()?.op else { return None };
        let meter = self.reader().spare_meter();
        pick::explain(self.reader().with_meter(&meter).eval(), pick).ok()
    }

    /// An obstacle that is one stored value.
    pub fn obstacle_at(&self, cause: impl Into<String>, key: Key) -> Obstacle {
        self.reader().obstacle_at(cause, key)
    }

    /// What stands in the way of a condition that belongs to an entity, if anything does.
    pub fn obstacle_of(&self, owner: EntityRef, condition: &Condition) -> Option<Obstacle> {
        self.reader().obstacle_of(owner, condition)
    }

    pub fn question(&self) -> Option<&Question> {
        self.state.question()
    }

    pub fn room(&self) -> Option<EntityRef> {
        self.reader().room()
    }

    /// Where the innermost call is.
    pub fn place(&self) -> Option<Place> {
        self.lua.place(&self.state)
    }

    /// Makes it about to start again.
    pub fn restart(&mut self, seed: u64) {
        self.env.settings.seed = seed;
        self.reset_to(StoryState::at_start(&self.world));
    }

    pub fn world(&self) -> &Arc<World> {
        &self.world
    }

    pub fn settings(&self) -> Settings {
        self.env.settings
    }

    pub fn store(&self) -> &Store {
        &self.state.store
    }

    pub fn status(&self) -> Status {
        match &self.state.phase {
            Phase::Running => Status::Paused,
            Phase::Waiting(_) => Status::Waiting,
            Phase::Fault(_) => Status::Fault,
            Phase::Over(ending) => (*ending).into(),
        }
    }

    pub fn fault(&self) -> Option<&Fault> {
        match &self.state.phase {
            Phase::Fault(fault) => Some(fault),
            _ => None,
        }
    }

    pub fn is_in_room_loop(&self) -> bool {
        matches!(self.state.waiting(), Some(Waiting::Room))
    }

    /// The block or Lua line that is next to run, that faulted, or that waits.
    pub fn at(&self) -> Option<Span> {
        match &self.state.phase {
            Phase::Fault(fault) => Some(fault.span),
            _ => self.place().map(|place| place.span(&self.world.sources)),
        }
    }

    /// The stops reached since the latest change, counting one that the story is paused at.
    pub fn step(&self) -> u64 {
        self.state.step
    }

    /// The steps that the latest change has used, as the limit counts them.
    pub fn effort(&self) -> u64 {
        self.meter.steps()
    }

    /// The output of the latest change, as the limit counts it.
    pub fn bytes_said(&self) -> usize {
        self.meter.output()
    }

    pub fn last_lua_call(&self) -> Option<&FinishedCall> {
        self.lua.last.as_ref()
    }

    pub fn take_output(&mut self) -> std::vec::Drain<'_, Output> {
        self.outbox.pending.drain(..)
    }

    pub(super) fn reader(&self) -> Reader<'_> {
        Reader { world: &self.world, state: &self.state, env: &self.env, meter: &self.meter }
    }

    pub(super) fn menu(&self) -> Menu<'_> {
        Menu { reader: self.reader(), lua: &self.lua }
    }

    pub(super) fn executor<'a>(&'a mut self, observer: &'a mut dyn Observer) -> Executor<'a> {
        let Self { world, env, state, lua, meter, outbox, .. } = self;
        Executor { world, env, meter, state, lua, outbox, observer }
    }
}
