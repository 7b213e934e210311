//! Going from room to room, and describing what is there.

use std::sync::Arc;

use ustr::Ustr;

use super::error::{Locate, RunResult, raise};
use super::executor::Executor;
use super::reader::Reader;
use super::state::Context;
use super::{Key, Place};
use crate::world::{ATTR, Dialect, EntityId, EntityKind, EventId, Exit, Value};

pub(super) fn leave_by(exec: &mut Executor, exit: &Exit) -> RunResult<()> {
    const BLOCKED: &str = "You can't go that way.";
    exec.state.here = Place::Block(exit.span);
    let eval = exec
        .reader()
        .eval_for(exec.reader().room().map_or(exec.reader().player_context(), Context::of));
    if !eval.holds(exit.condition.as_ref())? {
        let refusal = exit.refusal.as_ref().map(|text| eval.text(text)).transpose()?;
        return exec.reply(refusal.unwrap_or(BLOCKED.into()));
    }
    if !exec.reader().can_enter(exit.to) {
        let refusal = exec.reader().prose(exit.to, ATTR.text_no_entry)?;
        return exec.reply(refusal.unwrap_or(BLOCKED.into()));
    }
    enter(exec, exit.to, None)
}

pub(super) fn enter(exec: &mut Executor, id: EntityId, event: Option<EventId>) -> RunResult<()> {
    let room = exec.world.entity(id);
    let (this, dialect, on_entry) = (room.this, room.dialect, room.on_entry);
    exec.write(Key::Location(EntityId::PLAYER), this.into())?;
    exec.count(Key::Visits(id))?;
    exec.state.has_progressed = true;
    let description = match dialect {
        Dialect::Modern => exec.reader().description(id, [ATTR.short_desc, ATTR.long_desc])?,
        Dialect::Classic => exec.reader().long_description(id)?,
    };
    if let Some(text) = description {
        exec.say(text, None, event)?;
    }
    let context = Context { event, ..Context::of(this) };
    on_entry.map_or(Ok(()), |routine| exec.call(routine, Vec::new(), context))
}

/// Moves a thing to a place, or out of play when the place is nil.
pub(super) fn put(exec: &mut Executor, thing: &Value, place: &Value) -> RunResult<()> {
    use EntityKind::{Item, Npc, Player, Room};
    if thing.as_entity().is_some_and(|thing| thing.kind == Player) {
        return raise("the player cannot be moved like a thing: use `teleport`");
    }
    let thing = exec.reader().as_entity(thing, &[Item, Npc])?;
    let places: &[_] = if thing.kind == Item { &[Room, Npc, Player] } else { &[Room] };
    let place =
        (*place != Value::Nil).then(|| exec.reader().as_entity(place, places)).transpose()?;
    exec.state.has_progressed |= place.is_some_and(|place| place.index == EntityId::PLAYER);
    exec.write(Key::Location(thing.index), place.into())
}

impl Reader<'_> {
    pub(super) fn can_enter(&self, room: EntityId) -> bool {
        self.get(Key::Attr(room, ATTR.can_enter)) != Value::Bool(false)
    }

    pub(super) fn long_description(&self, id: EntityId) -> RunResult<Option<Arc<str>>> {
        self.description(id, [ATTR.long_desc, ATTR.short_desc])
    }

    fn description(&self, id: EntityId, [first, second]: [Ustr; 2]) -> RunResult<Option<Arc<str>>> {
        self.prose(id, first)?.map_or_else(|| self.prose(id, second), |text| Ok(Some(text)))
    }

    /// An attribute's text. Only what the file wrote is filled in, never what play has put there.
    fn prose(&self, id: EntityId, name: Ustr) -> RunResult<Option<Arc<str>>> {
        let (entity, key) = (self.world.entity(id), Key::Attr(id, name));
        let template = entity.templates.iter().find(|(other, ..)| *other == name);
        let text = match (template, self.get(key)) {
            (Some((_, template, span)), _) if !self.is_changed(key) => {
                self.eval_for(Context::of(entity.this)).text(template).at(*span)?
            }
            (_, Value::Nil) => return Ok(None),
            (_, Value::Str(text)) => self.world.translation.show(&text),
            (_, other) => other.to_string().into(),
        };
        Ok(Some(text).filter(|text| !text.is_empty()))
    }

    pub(super) fn is_hidden(&self, id: EntityId) -> bool {
        self.get(Key::Attr(id, ATTR.hidden)).is_truthy()
    }

    /// What is in a place and not hidden.
    pub(super) fn visible_in(&self, place: EntityId) -> Vec<EntityId> {
        let mut things = self.contents(place);
        things.retain(|&thing| !self.is_hidden(thing));
        things
    }

    pub(super) fn is_carried(&self, thing: EntityId) -> bool {
        self.location(thing) == Some(EntityId::PLAYER)
    }

    /// What the player calls something.
    pub(super) fn name_of(&self, id: EntityId) -> Arc<str> {
        match self.get(Key::Attr(id, ATTR.name)) {
            Value::Str(name) => name,
            _ => self.entity_ref(id).id.as_str().into(),
        }
    }
}
