//! Going from room to room, moving things, and describing what is there.

use std::sync::Arc;

use super::error::{Locate, RunResult, quoted, raise};
use super::executor::Executor;
use super::reader::Reader;
use super::state::Context;
use super::{Key, Place};
use crate::source::Atom;
use crate::world::{ATTR, Dialect, EntityId, EntityKind, EventId, Exit, Message, Value};

/// Takes an exit, or else says why not and returns false.
pub(super) fn leave_by(exec: &mut Executor, exit: &Exit) -> RunResult<bool> {
    exec.state.here = Place::Block(exit.span);
    let reader = exec.reader();
    let eval = reader.eval_for(reader.room().map_or(reader.player_context(), Context::of));
    let refusal = if !eval.holds(exit.condition.as_ref())? {
        exit.refusal.as_ref().map(|text| eval.text(text)).transpose()?
    } else if !reader.can_enter(exit.to) {
        reader.prose(exit.to, ATTR.text_no_entry)?
    } else {
        return pass_through(exec, exit).map(|()| true);
    };
    match refusal {
        Some(text) => exec.reply(text)?,
        None => exec.tell(Message::BlockedExit, &[])?,
    }
    Ok(false)
}

fn pass_through(exec: &mut Executor, exit: &Exit) -> RunResult<()> {
    let world = exec.world;
    let Some(go) = world.standard.as_ref().and_then(|library| library.go) else {
        return enter(exec, exit.to, None);
    };
    let door = exit.door.map(|door| world.entity(door).this);
    let args =
        vec![Value::Str(exit.direction.clone()), door.into(), world.entity(exit.to).this.into()];
    exec.call(go, args, Context::of(world.player()))
}

pub(super) fn enter(exec: &mut Executor, id: EntityId, event: Option<EventId>) -> RunResult<()> {
    let world = exec.world;
    let room = world.entity(id);
    exec.write(Key::Location(EntityId::PLAYER), room.this.into())?;
    exec.count(Key::Visits(id))?;
    exec.state.has_progressed = true;
    let arrive = world.standard.as_ref().and_then(|library| library.arrive);
    let description = match room.dialect {
        _ if arrive.is_some() => None,
        Dialect::Modern => exec.reader().description(id, [ATTR.short_desc, ATTR.long_desc])?,
        Dialect::Classic => exec.reader().long_description(id)?,
    };
    if let Some(text) = description {
        exec.say(text, None, event)?;
    }
    // The call that is made last runs first.
    let context = Context { event, ..Context::of(room.this) };
    room.on_entry.into_iter().chain(arrive).try_for_each(|it| exec.call(it, Vec::new(), context))
}

/// Moves a thing to a place, or out of play when the place is nil.
pub(super) fn put(exec: &mut Executor, thing: &Value, place: &Value) -> RunResult<()> {
    use EntityKind::{Item, Npc, Player, Room};
    if thing.as_entity().is_some_and(|thing| thing.kind == Player) {
        return raise("the player cannot be moved like a thing: use `teleport`");
    }
    let (reader, has_library) = (exec.reader(), exec.world.standard.is_some());
    let thing = reader.as_entity(thing, &[Item, Npc])?;
    let places: &[_] = match thing.kind {
        Item if has_library => &[Room, Npc, Player, Item],
        Item => &[Room, Npc, Player],
        _ => &[Room],
    };
    let place = (*place != Value::Nil).then(|| reader.as_entity(place, places)).transpose()?;
    if let Some(holder) = place.filter(|place| place.kind == Item)
        && (holder == thing || reader.encloses(thing.index, holder.index))
    {
        return raise(format!("this would put {} inside itself", quoted(&thing.id)));
    }
    if has_library
        && reader.has(thing.index, ATTR.worn)
        && reader.location(thing.index) != place.map(|place| place.index)
    {
        exec.write(Key::Attr(thing.index, ATTR.worn), false.into())?;
    }
    exec.state.has_progressed |= place.is_some_and(|place| place.index == EntityId::PLAYER);
    exec.write(Key::Location(thing.index), place.into())
}

impl<'a> Reader<'a> {
    /// Whether an attribute passes a test.
    pub(super) fn has(&self, entity: EntityId, name: Atom) -> bool {
        self.get(Key::Attr(entity, name)).is_truthy()
    }

    pub(super) fn can_enter(&self, room: EntityId) -> bool {
        self.get(Key::Attr(room, ATTR.can_enter)) != Value::Bool(false)
    }

    /// With their positions. An exit behind a hidden door is not known to the player.
    pub(super) fn exits_of(
        &self,
        room: EntityId,
    ) -> impl Iterator<Item = (usize, &'a Exit)> + use<'a> {
        let reader = *self;
        let exits = reader.world.entity(room).exits.iter().enumerate();
        exits.filter(move |(_, exit)| exit.door.is_none_or(|door| !reader.is_hidden(door)))
    }

    pub(super) fn long_description(&self, id: EntityId) -> RunResult<Option<Arc<str>>> {
        self.description(id, [ATTR.long_desc, ATTR.short_desc])
    }

    fn description(&self, id: EntityId, [first, second]: [Atom; 2]) -> RunResult<Option<Arc<str>>> {
        self.prose(id, first)?.map_or_else(|| self.prose(id, second), |text| Ok(Some(text)))
    }

    /// An attribute's text. Only what the file wrote is filled in, never what play has put there.
    pub(super) fn prose(&self, id: EntityId, name: Atom) -> RunResult<Option<Arc<str>>> {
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
        self.has(id, ATTR.hidden)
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

    /// With the library, clothes are portable unless they say otherwise.
    pub(super) fn is_portable(&self, thing: EntityId) -> bool {
        self.entity_ref(thing).kind == EntityKind::Item
            && match self.get(Key::Attr(thing, ATTR.portable)) {
                Value::Nil => self.world.standard.is_some() && self.has(thing, ATTR.wearable),
                portable => portable.is_truthy(),
            }
    }

    /// Whether a command can name a thing. It reads only what decides that.
    pub(super) fn is_in_reach(&self, thing: EntityId) -> bool {
        if thing == EntityId::PLAYER {
            return self.can_aim_at_player();
        }
        if self.world.standard.is_some() {
            return self.can_see(thing);
        }
        let is_in_room =
            || self.room().is_some_and(|room| self.location(thing) == Some(room.index));
        (self.is_carried(thing) || is_in_room()) && !self.is_hidden(thing)
    }

    /// The items and NPCs in reach: those in the room, and then those that are carried.
    pub(super) fn things_in_reach(&self) -> Vec<EntityId> {
        if self.world.standard.is_some() {
            return self.things_in_sight();
        }
        let places = self.room().map(|room| room.index).into_iter().chain([EntityId::PLAYER]);
        places.flat_map(|place| self.visible_in(place)).collect()
    }

    /// A verb that was written for items and NPCs may fault on the player, so a world without the
    /// library must ask for this, by giving the player `aliases`.
    pub(super) fn can_aim_at_player(&self) -> bool {
        self.world.standard.is_some() || self.has(EntityId::PLAYER, ATTR.aliases)
    }
}
