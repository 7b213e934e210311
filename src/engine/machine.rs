//! The machine that plays a story, and what can be asked of it at a glance.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use super::checkpoint::Anchor;
use super::error::RunResult;
use super::lua::{FinishedCall, LiveCall};
use super::meter::Meter;
use super::state::{Context, Frame, Phase, State, Waiting};
use super::{Fault, Key, Output, Place, Question, Read, Settings, Status, Store};
use crate::script::Runtime;
use crate::source::{Digest, Span};
use crate::world::{EntityId, EntityRef, EventId, Value, Voice, World};

/// Give it a change with [`Self::apply`], then [`Self::run`] it and take its output.
pub struct Machine {
    pub(super) world: Arc<World>,
    pub(super) settings: Settings,
    pub(super) state: State,
    /// One for each [`Frame::Lua`], in the same order.
    pub(super) calls: Vec<LiveCall>,
    pub(super) lua: Rc<Runtime>,
    /// While any Lua call is live: how to make it again.
    pub(super) anchor: Option<Anchor>,
    pub(super) last_call: Option<FinishedCall>,
    pub(super) meter: Meter,
    /// What the frame that last ended returned.
    pub(super) returned: Value,
    pub(super) here: Place,
    pub(super) output: Vec<Output>,
    /// Digests of the outputs that are to be dropped, because they were heard before a save.
    pub(super) muted: Vec<u64>,
    /// Kept only for a search.
    pub(super) reads: RefCell<Option<Vec<Read>>>,
}

impl Machine {
    /// A story that is about to start.
    pub fn new(world: Arc<World>, settings: Settings) -> Self {
        Self {
            lua: Rc::new(Runtime::new(world.sources.clone(), settings.limits.memory)),
            state: State::at_start(&world),
            world,
            settings,
            calls: Vec::new(),
            anchor: None,
            last_call: None,
            meter: Meter::new(settings.limits),
            returned: Value::Nil,
            here: Place::Block(Span::default()),
            output: Vec::new(),
            muted: Vec::new(),
            reads: RefCell::default(),
        }
    }

    /// Makes it about to start again.
    pub fn restart(&mut self, seed: u64) {
        self.settings.seed = seed;
        self.reset_to(State::at_start(&self.world));
    }

    pub fn world(&self) -> &Arc<World> {
        &self.world
    }

    pub fn settings(&self) -> Settings {
        self.settings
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

    pub fn question(&self) -> Option<&Question> {
        match self.waiting()? {
            Waiting::Prompt(question) => Some(question),
            _ => None,
        }
    }

    pub fn is_in_room_loop(&self) -> bool {
        matches!(self.waiting(), Some(Waiting::Room))
    }

    pub fn room(&self) -> Option<EntityRef> {
        self.state.store.location(&self.world, EntityId::PLAYER).map(|id| self.entity_ref(id))
    }

    /// The block or Lua line that is next to run, that faulted, or that waits.
    pub fn at(&self) -> Option<Span> {
        match &self.state.phase {
            Phase::Fault(fault) => Some(fault.span),
            _ => self.place().map(|place| place.span(&self.world.sources)),
        }
    }

    /// Where the innermost call is.
    pub fn place(&self) -> Option<Place> {
        match self.state.frames.last()? {
            Frame::Block(frame) => frame.instr().map(|instr| Place::Block(instr.span)),
            Frame::Lua => self.calls.last()?.line.map(Place::Line),
            Frame::Task(_) => None,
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

    pub fn last_lua_call(&self) -> Option<&FinishedCall> {
        self.last_call.as_ref()
    }

    pub fn take_output(&mut self) -> std::vec::Drain<'_, Output> {
        self.output.drain(..)
    }

    pub(super) fn waiting(&self) -> Option<&Waiting> {
        match &self.state.phase {
            Phase::Waiting(waiting) => Some(waiting),
            _ => None,
        }
    }

    pub(super) fn get(&self, key: Key) -> Value {
        self.state.store.get(&self.world, key)
    }

    pub(super) fn entity_ref(&self, id: EntityId) -> EntityRef {
        self.world.entity(id).this
    }

    pub(super) fn player_context(&self) -> Context {
        Context::of(self.world.player())
    }

    pub(super) fn say(
        &mut self,
        text: Arc<str>,
        voice: Option<Arc<Voice>>,
        event: Option<EventId>,
    ) -> RunResult<()> {
        self.meter.write(text.len())?;
        let event = event.map(|id| self.world.event(id).name.clone());
        self.put_out(Output::Say { text, voice, event });
        Ok(())
    }

    /// Says something on the engine's own behalf.
    pub(super) fn reply(&mut self, text: impl Into<Arc<str>>) -> RunResult<()> {
        self.say(text.into(), None, None)
    }

    pub(super) fn emit(&mut self, name: Arc<str>, args: Vec<Value>) -> RunResult<()> {
        self.meter.write(args.iter().map(Value::weight).fold(name.len(), usize::saturating_add))?;
        self.put_out(Output::Emit { name, args });
        Ok(())
    }

    pub(super) fn put_out(&mut self, output: Output) {
        self.flush_printed();
        self.deliver(output);
    }

    pub(super) fn flush_printed(&mut self) {
        for text in std::mem::take(self.meter.printed.get_mut()) {
            self.deliver(Output::Note(text));
        }
    }

    fn deliver(&mut self, output: Output) {
        // An emit is known by its name alone: a game must not act twice because an edit changed a value.
        let digest = || match &output {
            Output::Emit { name, .. } => !Digest::of(name),
            Output::Say { text, .. } | Output::Note(text) => Digest::of(text),
        };
        if let Some(anchor) = &mut self.anchor {
            anchor.heard.push(digest());
        }
        let heard = (!self.muted.is_empty()).then(digest);
        match self.muted.iter().position(|&other| Some(other) == heard) {
            Some(position) => drop(self.muted.remove(position)),
            None => self.output.push(output),
        }
    }
}
