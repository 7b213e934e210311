//! The story as Lua sees it.

use crate::engine::chance::throw;
use crate::engine::error::{RunError, RunResult, quoted, raise};
use crate::engine::eval::{Eval, attribute_name};
use crate::engine::meter::Meter;
use crate::engine::state::Context;
use crate::engine::{Key, Machine, Observer, Place, Read};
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
    Look(&'a Machine, &'a Meter),
    Act(&'a mut Machine, &'a mut dyn Observer),
}

impl From<Box<RunError>> for StoryError {
    fn from(error: Box<RunError>) -> Self {
        if error.is_runaway { Self::Runaway(error.message) } else { Self::Mistake(error.message) }
    }
}

impl<'a> Bridge<'a> {
    pub fn looking(eval: Eval<'a>) -> Self {
        let access = Access::Look(eval.machine, eval.meter);
        Self { access, context: eval.context, has_stops: false, scratch_rolls: 0 }
    }

    pub fn acting(
        machine: &'a mut Machine,
        observer: &'a mut dyn Observer,
        context: Context,
    ) -> Self {
        Self { access: Access::Act(machine, observer), context, has_stops: true, scratch_rolls: 0 }
    }

    pub fn without_stops(self) -> Self {
        Self { has_stops: false, ..self }
    }

    fn machine(&self) -> &Machine {
        match &self.access {
            Access::Look(machine, _) => machine,
            Access::Act(machine, _) => machine,
        }
    }

    fn meter(&self) -> &Meter {
        match &self.access {
            Access::Look(_, meter) => meter,
            Access::Act(machine, _) => &machine.meter,
        }
    }

    fn act<T>(
        &mut self,
        deed: impl FnOnce(&mut Machine, &mut dyn Observer) -> RunResult<T>,
    ) -> StoryResult<T> {
        match &mut self.access {
            Access::Look(..) => Err(StoryError::Mistake(READ_ONLY.into())),
            Access::Act(machine, observer) => Ok(deed(machine, *observer)?),
        }
    }

    fn variable_key(&self, name: &str) -> RunResult<Key> {
        let world = &self.machine().world;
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
        self.meter().spend(1)?;
        Ok(match &mut self.access {
            Access::Act(machine, observer) if self.has_stops => {
                machine.here = Place::Line(line);
                machine.announce(machine.here, *observer)
            }
            _ => Flow::Run,
        })
    }

    fn spend(&mut self, steps: u64) -> StoryResult<()> {
        Ok(self.meter().spend(steps)?)
    }

    fn variable(&mut self, name: &str) -> StoryResult<Value> {
        let key = self.variable_key(name)?;
        self.machine().note_read(Read::Value(key));
        Ok(self.machine().get(key))
    }

    fn set_variable(&mut self, name: &str, value: Value) -> StoryResult<()> {
        let key = self.variable_key(name)?;
        self.act(|machine, observer| machine.write(key, value, observer))
    }

    fn variable_names(&mut self) -> Vec<String> {
        self.machine().world.variable_names().map(String::from).collect()
    }

    fn attribute(&mut self, entity: EntityRef, name: &str) -> StoryResult<Value> {
        let name = attribute_name(name)?;
        self.machine().note_read_of_attribute(entity.index, name);
        Ok(self.machine().attribute(entity, name))
    }

    fn set_attribute(&mut self, entity: EntityRef, name: &str, value: Value) -> StoryResult<()> {
        self.act(|machine, observer| {
            machine.set_attribute(entity, attribute_name(name)?, value, observer)
        })
    }

    fn attribute_names(&mut self, entity: EntityRef) -> Vec<String> {
        let machine = self.machine();
        machine.note_read(Read::Attributes(entity.index));
        let names = machine.state.store.attribute_names(&machine.world, entity.index);
        names.iter().map(|name| name.to_string()).collect()
    }

    fn role(&mut self, role: Role) -> Value {
        match role {
            Role::Player => self.machine().world.player().into(),
            Role::Room => self.machine().room().into(),
            Role::This => self.context.this.into(),
            Role::Target => self.context.target.into(),
        }
    }

    fn find(&mut self, kind: EntityKind, id: &str) -> Option<EntityRef> {
        self.machine().world.find_entity(kind, id)
    }

    fn entities(&mut self, kind: EntityKind) -> Vec<EntityRef> {
        self.machine().world.entities_of(kind).iter().map(|entity| entity.this).collect()
    }

    fn say(&mut self, text: &str) -> StoryResult<()> {
        let event = self.context.event;
        self.act(|machine, _| machine.say(text.into(), None, event))
    }

    fn emit(&mut self, name: &str, args: Vec<Value>) -> StoryResult<()> {
        self.act(|machine, _| machine.emit(name.into(), args))
    }

    fn log(&mut self, text: &str) -> StoryResult<()> {
        self.meter().write(text.len())?;
        self.meter().printed.borrow_mut().push(text.into());
        Ok(())
    }

    fn has(&mut self, item: &Value) -> StoryResult<bool> {
        let item = self.machine().as_entity(item, &[EntityKind::Item])?;
        self.machine().note_read_of_location(&item.into());
        Ok(self.machine().is_in(&item.into(), EntityId::PLAYER))
    }

    fn put(&mut self, thing: &Value, place: &Value) -> StoryResult<()> {
        self.act(|machine, observer| machine.put(thing, place, observer))
    }

    fn roll(&mut self, file: FileId, function: &str, dice: Dice) -> StoryResult<Value> {
        let stream =
            format!("{}/{function}", fold(self.machine().world.sources.file(file).path())).into();
        let Access::Look(machine, _) = self.access else {
            return self.act(|machine, observer| machine.roll(stream, dice, observer));
        };
        machine.note_read(Read::Dice);
        let count = machine.get(Key::Rolls(stream)).as_int().unwrap_or(0).unsigned_abs()
            + self.scratch_rolls;
        self.scratch_rolls += 1;
        Ok(throw(machine.settings.seed, &stream, count, dice)?)
    }
}
