//! Changes a story: its values, its output and, in `stack`, its calls.

use std::sync::Arc;

use super::error::{RunError, RunResult};
use super::lua::LuaCalls;
use super::meter::Meter;
use super::outbox::Outbox;
use super::reader::{Env, Reader};
use super::state::{Phase, StoryState};
use super::{Fault, Key, Observer, Output, Place, Read};
use crate::script::Flow;
use crate::world::{Address, EventId, Value, Voice, Watched, World};

/// A story that is being run, with whoever follows the run.
///
/// It has only the primitive changes. Blocks, waits, events, rooms and Lua are functions over it.
/// Every write to the store passes [`Self::write`] or [`Self::update`], so the observer sees them all.
pub(super) struct Executor<'a> {
    pub world: &'a World,
    pub env: &'a Env,
    pub meter: &'a Meter,
    pub state: &'a mut StoryState,
    pub lua: &'a mut LuaCalls,
    pub outbox: &'a mut Outbox,
    pub observer: &'a mut dyn Observer,
}

impl Executor<'_> {
    #[inline]
    pub fn reader(&self) -> Reader<'_> {
        Reader { world: self.world, state: self.state, env: self.env, meter: self.meter }
    }

    pub fn reborrow(&mut self) -> Executor<'_> {
        let Self { world, env, meter, state, lua, outbox, observer } = self;
        Executor { world, env, meter, state, lua, outbox, observer: &mut **observer }
    }

    pub fn write(&mut self, key: Key, value: Value) -> RunResult<()> {
        self.before_write(key)?;
        let old = self.state.store.set(self.world, key, value.clone());
        self.wrote(key, &old, &value);
        self.meter.hold(self.state.store.weight())
    }

    /// Changes a value in place, unless the observer wants to see what it was.
    pub fn update<T>(&mut self, key: Key, change: impl FnOnce(&mut Value) -> T) -> RunResult<T> {
        let mut value = self.reader().get(key);
        let old = if self.observer.needs_old_values() { value.clone() } else { Value::Nil };
        self.state.store.set(self.world, key, Value::Nil);
        let result = change(&mut value);
        self.state.store.set(self.world, key, value.clone());
        self.wrote(key, &old, &value);
        self.meter.hold(self.state.store.weight()).map(|()| result)
    }

    #[inline]
    fn before_write(&mut self, key: Key) -> RunResult<()> {
        let is_gathering = || self.state.blocks().any(|frame| frame.ink.is_some());
        if self.world.ink.top.is_some() && is_gathering() {
            self.pin_for_choices(key)
        } else {
            Ok(())
        }
    }

    fn wrote(&mut self, key: Key, old: &Value, new: &Value) {
        self.observer.wrote(self.state.here, key, old, new);
        let index = self.world.flows();
        if index.all.is_empty() && self.state.agenda.unlisted.is_empty() {
            return;
        }
        let watched = match key {
            Key::Var(id) => Some(Watched::Var(id)),
            Key::Attr(_, name) => Some(Watched::Attribute(name)),
            Key::Flow(action) => Some(Watched::Flow(action)),
            _ => None,
        };
        self.state.agenda.unchecked.extend(watched.into_iter().flat_map(|it| index.watchers(it)));
        self.state.agenda.has_polled = false;
    }

    /// The name of the flow that is running.
    #[inline]
    fn flow(&self) -> Option<Arc<str>> {
        if self.state.frames.len() < 2 {
            return None;
        }
        self.state.running_flow().map(|(_, flow)| self.world.routine(flow.action).name.clone())
    }

    /// Adds one to a counter, and returns what it was.
    pub fn count(&mut self, key: Key) -> RunResult<u64> {
        self.before_write(key)?;
        if let Some(count) = self.state.store.add_one(key) {
            self.env.reads.note(Read::Value(key));
            self.wrote(key, &count.into(), &count.saturating_add(1).into());
            return Ok(count.unsigned_abs());
        }
        let count = self.reader().get(key).as_int().unwrap_or(0);
        self.write(key, count.saturating_add(1).into()).map(|()| count.unsigned_abs())
    }

    pub fn say(
        &mut self,
        text: Arc<str>,
        voice: Option<Arc<Voice>>,
        event: Option<EventId>,
    ) -> RunResult<()> {
        self.say_from(None, text, voice, event)
    }

    /// Says the words that the running operation holds.
    #[inline]
    pub fn say_as_written(&mut self, words: &Arc<str>, voice: Option<Arc<Voice>>) -> RunResult<()> {
        let frame = self.frame()?;
        let (origin, event) = (frame.address(), frame.context.event);
        self.say_from(Some(origin), words.clone(), voice, event)
    }

    #[inline]
    fn say_from(
        &mut self,
        origin: Option<Address>,
        text: Arc<str>,
        voice: Option<Arc<Voice>>,
        event: Option<EventId>,
    ) -> RunResult<()> {
        self.meter.write(text.len())?;
        let event = event.map(|id| self.world.event(id).name.clone());
        self.put_out(Output::Say { text, voice, event, flow: self.flow(), origin });
        Ok(())
    }

    /// Says something on the engine's own behalf.
    pub fn reply(&mut self, text: impl Into<Arc<str>>) -> RunResult<()> {
        self.say(text.into(), None, None)
    }

    pub fn emit(&mut self, name: Arc<str>, args: Vec<Value>) -> RunResult<()> {
        self.meter.write(args.iter().map(Value::weight).fold(name.len(), usize::saturating_add))?;
        self.put_out(Output::Emit { name, args, flow: self.flow() });
        Ok(())
    }

    #[inline]
    pub fn announce(&mut self, place: Place) -> Flow {
        self.state.step += 1;
        self.observer.stop(place, self.state.step)
    }

    pub fn fail(&mut self, error: RunError) {
        let span = error.span.unwrap_or_else(|| self.state.here.span(&self.world.sources));
        let note = format!("Fault at {}: {}", self.world.sources.locate(span), error.message);
        // Only the limit on output can stop this, and the story has faulted already.
        let _ = self.flush_ink();
        self.outbox.muted.0.clear();
        self.flush_printed();
        self.outbox.pending.push(Output::Note(note.into()));
        self.state.phase = Phase::Fault(Fault { message: error.message, span });
    }

    #[inline]
    pub fn put_out(&mut self, output: Output) {
        // If this passes the limit on output, so does whatever is said next.
        let _ = self.flush_ink_line();
        self.flush_printed();
        self.deliver(output);
    }

    #[inline]
    pub fn flush_printed(&mut self) {
        if !self.meter.printed.borrow().is_empty() {
            self.deliver_printed();
        }
    }

    #[cold]
    fn deliver_printed(&mut self) {
        for text in self.meter.printed.take() {
            self.deliver(Output::Note(text));
        }
    }

    #[inline]
    fn deliver(&mut self, output: Output) {
        if let Some(log) = &mut self.lua.log {
            log.heard.add(&output);
        }
        self.outbox.push(output);
    }
}
