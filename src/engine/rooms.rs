//! Going from room to room, and describing what is there.

use std::sync::Arc;

use ustr::Ustr;

use super::error::{Locate, RunResult};
use super::state::Context;
use super::{Key, Machine, Observer, Place};
use crate::world::{ATTR, Dialect, EntityId, EventId, Exit, Value};

impl Machine {
    pub(super) fn leave_by(&mut self, exit: &Exit, observer: &mut dyn Observer) -> RunResult<()> {
        const BLOCKED: &str = "You can't go that way.";
        self.here = Place::Block(exit.span);
        let eval = self.eval_for(self.room().map_or(self.player_context(), Context::of));
        if !eval.holds(exit.condition.as_ref())? {
            let refusal = exit.refusal.as_ref().map(|text| eval.text(text)).transpose()?;
            return self.reply(refusal.unwrap_or(BLOCKED.into()));
        }
        if !self.can_enter(exit.to) {
            let refusal = self.prose(exit.to, ATTR.text_no_entry)?;
            return self.reply(refusal.unwrap_or(BLOCKED.into()));
        }
        self.enter(exit.to, None, observer)
    }

    pub(super) fn can_enter(&self, room: EntityId) -> bool {
        self.get(Key::Attr(room, ATTR.can_enter)) != Value::Bool(false)
    }

    pub(super) fn enter(
        &mut self,
        id: EntityId,
        event: Option<EventId>,
        observer: &mut dyn Observer,
    ) -> RunResult<()> {
        let room = self.world.entity(id);
        let (this, dialect, on_entry) = (room.this, room.dialect, room.on_entry);
        self.write(Key::Location(EntityId::PLAYER), this.into(), observer)?;
        self.count(Key::Visits(id), observer)?;
        self.state.has_progressed = true;
        let description = match dialect {
            Dialect::Modern => self.description(id, [ATTR.short_desc, ATTR.long_desc])?,
            Dialect::Classic => self.long_description(id)?,
        };
        if let Some(text) = description {
            self.say(text, None, event)?;
        }
        let context = Context { event, ..Context::of(this) };
        on_entry.map_or(Ok(()), |routine| self.call(routine, Vec::new(), context))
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
            (Some((_, template, span)), _) if !self.state.store.is_changed(key) => {
                self.eval_for(Context::of(entity.this)).text(template).at(*span)?
            }
            (_, Value::Nil) => return Ok(None),
            (_, Value::Str(text)) => text,
            (_, other) => other.to_string().into(),
        };
        Ok(Some(text).filter(|text| !text.is_empty()))
    }

    pub(super) fn is_hidden(&self, id: EntityId) -> bool {
        self.get(Key::Attr(id, ATTR.hidden)).is_truthy()
    }

    /// What is in a place and not hidden.
    pub(super) fn visible_in(&self, place: EntityId) -> Vec<EntityId> {
        let mut things = self.state.store.contents(&self.world, place);
        things.retain(|&thing| !self.is_hidden(thing));
        things
    }

    pub(super) fn is_carried(&self, thing: EntityId) -> bool {
        self.state.store.location(&self.world, thing) == Some(EntityId::PLAYER)
    }

    /// What the player calls something.
    pub(super) fn name_of(&self, id: EntityId) -> Arc<str> {
        match self.get(Key::Attr(id, ATTR.name)) {
            Value::Str(name) => name,
            _ => self.entity_ref(id).id.as_str().into(),
        }
    }
}
