//! The story as Lua sees it.

use crate::engine::chance::{self, throw};
use crate::engine::error::{RunError, RunResult, quoted, raise};
use crate::engine::eval::Eval;
use crate::engine::executor::Executor;
use crate::engine::reader::Reader;
use crate::engine::state::Context;
use crate::engine::{Key, Place, Read, assign, rooms};
use crate::script::{Dice, Flow, Line, Role, Story, StoryError, StoryResult};
use crate::source::{FileId, did_you_mean, fold};
use crate::world::{EntityId, EntityKind, EntityRef, Value};

pub(super) const READ_ONLY: &str =
    "Lua that is only looking cannot change the story or wait: use a `lua` block, or `do lua`";

pub(in crate::engine) struct Bridge<'a> {
    access: Access<'a>,
    context: Context,
    has_stops: bool,
    /// Rolls made while looking, which the story does not count.
    scratch_rolls: u64,
}

enum Access<'a> {
    Look(Reader<'a>),
    Act(Executor<'a>),
}

impl From<Box<RunError>> for StoryError {
    fn from(error: Box<RunError>) -> Self {
        if error.is_runaway { Self::Runaway(error.message) } else { Self::Catchable(error.message) }
    }
}

impl<'a> Bridge<'a> {
    pub fn looking(eval: Eval<'a>) -> Self {
        let access = Access::Look(eval.reader);
        Self { access, context: eval.context, has_stops: false, scratch_rolls: 0 }
    }

    pub fn acting(exec: Executor<'a>, context: Context) -> Self {
        Self { access: Access::Act(exec), context, has_stops: true, scratch_rolls: 0 }
    }

    fn reader(&self) -> Reader<'_> {
        match &self.access {
            Access::Look(reader) => *reader,
            Access::Act(exec) => exec.reader(),
        }
    }

    fn act<T>(&mut self, change: impl FnOnce(&mut Executor) -> RunResult<T>) -> StoryResult<T> {
        match &mut self.access {
            Access::Look(_) => Err(StoryError::Catchable(READ_ONLY.into())),
            Access::Act(exec) => Ok(change(exec)?),
        }
    }

    pub fn without_stops(self) -> Self {
        Self { has_stops: false, ..self }
    }

    fn variable_key(&self, name: &str) -> RunResult<Key> {
        let world = self.reader().world;
        match world.find_variable(name) {
            Some(id) => Ok(Key::Var(id)),
            None => raise(format!(
                "there is no variable {}{}",
                quoted(name),
                did_you_mean(name, world.variable_names())
            )),
        }
    }
}

impl Story for Bridge<'_> {
    fn line(&mut self, line: Line) -> StoryResult<Flow> {
        match &mut self.access {
            Access::Act(exec) if self.has_stops => {
                exec.meter.spend(1)?;
                exec.state.here = Place::Line(line);
                Ok(exec.announce(exec.state.here))
            }
            _ => self.spend(1).map(|()| Flow::Run),
        }
    }

    fn acts_from(&mut self, line: Line) {
        if let (Access::Act(exec), true) = (&mut self.access, self.has_stops) {
            exec.state.here = Place::Line(line);
        }
    }

    fn spend(&mut self, steps: u64) -> StoryResult<()> {
        let reader = self.reader();
        if reader.env.runtime.is_interrupted() {
            return Err(StoryError::Runaway("the Lua was interrupted".into()));
        }
        Ok(reader.meter.spend(steps)?)
    }

    fn variable(&mut self, name: &str) -> StoryResult<Value> {
        let key = self.variable_key(name)?;
        self.reader().note_read(Read::Value(key));
        Ok(self.reader().get(key))
    }

    fn set_variable(&mut self, name: &str, value: Value) -> StoryResult<()> {
        let key = self.variable_key(name)?;
        self.act(|exec| exec.write(key, value))
    }

    fn variable_names(&mut self) -> Vec<String> {
        self.reader().world.variable_names().map(String::from).collect()
    }

    fn attribute(&mut self, entity: EntityRef, name: &str) -> StoryResult<Value> {
        let Some(name) = self.reader().known_name(name)? else { return Ok(Value::Nil) };
        self.reader().note_read_of_attribute(entity.index, name);
        Ok(self.reader().attribute(entity, name))
    }

    fn set_attribute(&mut self, entity: EntityRef, name: &str, value: Value) -> StoryResult<()> {
        self.act(|exec| exec.write(assign::attribute_key(entity, exec.meter.intern(name)?)?, value))
    }

    fn attribute_names(&mut self, entity: EntityRef) -> Vec<String> {
        let reader = self.reader();
        reader.note_read(Read::Attributes(entity.index));
        let names = reader.attribute_names(entity.index);
        names.iter().map(|name| name.to_string()).collect()
    }

    fn role(&mut self, role: Role) -> Value {
        match role {
            Role::Player => self.reader().world.player().into(),
            Role::Room => self.reader().room().into(),
            Role::This => self.context.this.into(),
            Role::Target => self.context.target.into(),
        }
    }

    fn find(&mut self, kind: EntityKind, id: &str) -> Option<EntityRef> {
        self.reader().world.find_entity(kind, id)
    }

    fn entities(&mut self, kind: EntityKind) -> Vec<EntityRef> {
        self.reader().world.entities_of(kind).iter().map(|entity| entity.this).collect()
    }

    fn say(&mut self, text: &str) -> StoryResult<()> {
        let event = self.context.event;
        self.act(|exec| exec.say(text.into(), None, event))
    }

    fn emit(&mut self, name: &str, args: Vec<Value>) -> StoryResult<()> {
        self.act(|exec| exec.emit(name.into(), args))
    }

    fn log(&mut self, text: &str) -> StoryResult<()> {
        self.reader().meter.write(text.len())?;
        self.reader().meter.printed.borrow_mut().push(text.into());
        Ok(())
    }

    fn has(&mut self, item: &Value) -> StoryResult<bool> {
        let item = self.reader().as_entity(item, &[EntityKind::Item])?;
        self.reader().note_read_of_location(&item.into());
        Ok(self.reader().is_in(&item.into(), EntityId::PLAYER))
    }

    fn put(&mut self, thing: &Value, place: &Value) -> StoryResult<()> {
        self.act(|exec| rooms::put(exec, thing, place))
    }

    fn roll(&mut self, file: FileId, function: &str, dice: Dice) -> StoryResult<Value> {
        let stream =
            format!("{}/{function}", fold(self.reader().world.sources.file(file).path())).into();
        let Access::Look(reader) = self.access else {
            return self.act(|exec| chance::roll(exec, stream, dice));
        };
        reader.note_read(Read::Dice);
        reader.env.reads.note(Read::Dice);
        let count = reader.get(Key::Rolls(stream)).as_int().unwrap_or(0).unsigned_abs()
            + self.scratch_rolls;
        self.scratch_rolls += 1;
        Ok(throw(reader.env.settings.seed, &stream, count, dice)?)
    }
}
