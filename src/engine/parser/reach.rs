//! What a command can name and use.

use std::sync::Arc;

use super::meaning::Invocation;
use crate::engine::Key;
use crate::engine::reader::Reader;
use crate::engine::standard::Attempt;
use crate::source::fold;
use crate::world::{ATTR, Command, Dialect, EntityId, EntityKind, SlotKind, Value, Wrapper};

/// The player's room, and the things that a command is read against.
pub(super) struct Reach<'a> {
    pub reader: Reader<'a>,
    pub room: Option<EntityId>,
    pub things: Vec<EntityId>,
}

impl<'a> Reach<'a> {
    pub fn new(reader: Reader<'a>) -> Self {
        Self::with(reader, reader.things_in_reach())
    }

    /// Takes these things to be in reach, and looks at no others.
    pub fn with(reader: Reader<'a>, things: Vec<EntityId>) -> Self {
        Self { reader, room: reader.room().map(|room| room.index), things }
    }

    /// Those of these things that are in reach.
    pub fn among(reader: Reader<'a>, things: impl IntoIterator<Item = EntityId>) -> Self {
        let mut things: Vec<_> = things.into_iter().collect();
        things.sort_unstable();
        things.dedup();
        things.retain(|&thing| thing != EntityId::PLAYER && reader.is_in_reach(thing));
        if things.len() > 1 {
            things.sort_by_key(|&thing| reader.is_carried(thing));
        }
        Self::with(reader, things)
    }

    pub fn has_library(&self) -> bool {
        self.reader.world.standard.is_some()
    }

    /// The word for a thing in a canonical command.
    pub fn id(&self, thing: EntityId) -> &'static str {
        if thing == EntityId::PLAYER { "me" } else { self.reader.entity_ref(thing).id.as_str() }
    }

    pub fn kind(&self, thing: EntityId) -> EntityKind {
        self.reader.entity_ref(thing).kind
    }

    pub fn is_classic(&self, thing: EntityId) -> bool {
        self.reader.world.entity(thing).dialect == Dialect::Classic
    }

    /// The commands of these things, then the room's, the player's and the world's.
    pub fn commands_of<'s>(
        &'s self,
        things: &'s [EntityId],
    ) -> impl Iterator<Item = (Invocation, &'a Command)> + 's {
        let owners = things.iter().copied().chain(self.room).chain([EntityId::PLAYER]);
        owners
            .map(Some)
            .chain([None])
            .flat_map(|owner| Invocation::all_of(self.reader.world, owner))
    }

    /// The wrapper of a command that is one of the library's.
    pub fn standard(&self, command: &Command) -> Option<Wrapper> {
        let wrapper = self.reader.world.standard.as_ref()?.wrappers.get(&command.routine)?;
        wrapper.is_standard.then_some(*wrapper)
    }

    pub fn attempt<'v>(&self, verb: &'v Arc<str>, slots: &[Value]) -> Option<Attempt<'v>>
    where
        'a: 'v,
    {
        Some(Attempt::new(self.reader, self.reader.world.standard.as_ref()?, verb, slots))
    }

    /// Whether a thing in reach can fill a slot. With the library, a `held` slot takes its item first.
    pub fn fills(&self, kind: &SlotKind, thing: EntityId) -> bool {
        match kind {
            SlotKind::Thing => thing != EntityId::PLAYER || self.reader.can_aim_at_player(),
            SlotKind::Held if !self.has_library() => self.reader.is_carried(thing),
            SlotKind::Item | SlotKind::Held => self.kind(thing) == EntityKind::Item,
            SlotKind::Npc => self.kind(thing) == EntityKind::Npc,
            SlotKind::Int | SlotKind::Text | SlotKind::In(_) => false,
        }
    }

    pub fn can_aim_at(&self, target: EntityId) -> bool {
        self.room == Some(target) || self.things.contains(&target)
    }

    /// The attribute that gives the current environment.
    pub fn environment(&self) -> Key {
        let own = Key::Attr(EntityId::PLAYER, ATTR.environment);
        match self.room {
            Some(room) if self.reader.get(own) == Value::Nil => Key::Attr(room, ATTR.environment),
            _ => own,
        }
    }

    pub fn suits_environment(&self, command: &Command) -> bool {
        let is_current = |name: &Arc<str>| {
            self.reader.get(self.environment()).as_str().is_some_and(|now| *fold(now) == **name)
        };
        command.environments.is_empty() || command.environments.iter().any(is_current)
    }

    /// A classic `take` of what is already carried.
    pub fn is_needless(&self, invocation: &Invocation, command: &Command) -> bool {
        &*command.verb == "take"
            && invocation.owner.is_some_and(|it| self.is_classic(it) && self.reader.is_carried(it))
    }
}
