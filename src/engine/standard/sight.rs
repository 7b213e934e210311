//! What the player can see and touch, through containers, doors and darkness.
//!
//! A question about one thing reads only that thing and those around it, and never all that is in a
//! place. The explorer relies on that to learn small rules.

use crate::engine::Key;
use crate::engine::reader::Reader;
use crate::world::{ATTR, EntityId, EntityKind, Value};

impl Reader<'_> {
    /// Its holder, that one's holder, and so on.
    fn holders(&self, thing: EntityId) -> impl Iterator<Item = EntityId> {
        let (reader, mut thing) = (*self, thing);
        let holders = std::iter::from_fn(move || {
            thing = reader.location(thing)?;
            Some(thing)
        });
        // A save that is opened in an edited world may put two things in each other.
        holders.take(self.world.entities.len())
    }

    pub(in crate::engine) fn encloses(&self, holder: EntityId, thing: EntityId) -> bool {
        self.holders(thing).any(|other| other == holder)
    }

    /// A door or a lid that the player cannot work is closed while its `open` is `false`.
    pub(in crate::engine) fn is_closed(&self, thing: EntityId) -> bool {
        match self.get(Key::Attr(thing, ATTR.open)) {
            Value::Nil => self.has(thing, ATTR.openable) || self.has(thing, ATTR.locked),
            open => !open.is_truthy(),
        }
    }

    fn is_sealed(&self, holder: EntityId) -> bool {
        !self.has(holder, ATTR.supporter) && self.is_closed(holder)
    }

    pub(in crate::engine) fn can_see_into(&self, holder: EntityId) -> bool {
        self.entity_ref(holder).kind == EntityKind::Item
            && !self.is_hidden(holder)
            && (self.has(holder, ATTR.transparent) || !self.is_sealed(holder))
    }

    /// The outermost closed container around a thing.
    pub(in crate::engine) fn barrier(&self, thing: EntityId) -> Option<EntityId> {
        let items =
            self.holders(thing).take_while(|&it| self.entity_ref(it).kind == EntityKind::Item);
        items.filter(|&holder| self.is_sealed(holder)).last()
    }

    /// In the dark, the player can still feel the doors and what they carry.
    pub(in crate::engine) fn can_see(&self, thing: EntityId) -> bool {
        let shows = |holder, inner| match self.entity_ref(holder).kind {
            EntityKind::Npc => !self.is_hidden(holder) && self.has(inner, ATTR.worn),
            _ => self.can_see_into(holder),
        };
        match self.seen_from(thing, shows) {
            Some(Vantage::Body) => true,
            Some(Vantage::Room) => self.is_lit(),
            None => false,
        }
    }

    /// Goes outwards from a thing for as long as each holder `shows` what is in it.
    fn seen_from(
        &self,
        thing: EntityId,
        shows: impl Fn(EntityId, EntityId) -> bool,
    ) -> Option<Vantage> {
        let room = self.room().map(|room| room.index);
        let is_door = |thing| room.is_some_and(|room| self.doors_of(room).any(|it| it == thing));
        let mut inner = thing;
        let mut holders = self.holders(thing);
        let vantage = loop {
            if inner == EntityId::PLAYER || is_door(inner) {
                break Vantage::Body;
            }
            let holder = holders.next()?;
            match self.entity_ref(holder).kind {
                EntityKind::Room if Some(holder) == room => break Vantage::Room,
                EntityKind::Room => return None,
                EntityKind::Player => {}
                _ if shows(holder, inner) => {}
                _ => return None,
            }
            inner = holder;
        };
        (thing == EntityId::PLAYER || !self.is_hidden(thing)).then_some(vantage)
    }

    pub(in crate::engine) fn is_lit(&self) -> bool {
        let Some(room) = self.room().filter(|room| self.has(room.index, ATTR.dark)) else {
            return true;
        };
        let lets_out = |holder, _| self.lets_light_out(holder);
        let lights_room = |it: EntityId| self.shines(it) && self.seen_from(it, lets_out).is_some();
        if self.is_searching() {
            return self.world.entities.iter().any(|it| lights_room(it.this.index));
        }
        // Most worlds have a lamp or two, which spares looking at all that is here.
        let likely = self.world.standard.iter().flat_map(|library| &library.lights).take(4);
        if likely.copied().any(lights_room) {
            return true;
        }
        let near = self.walk([EntityId::PLAYER, room.index], lets_out);
        self.shines(EntityId::PLAYER) || near.into_iter().any(|it| self.shines(it))
    }

    fn lets_light_out(&self, holder: EntityId) -> bool {
        match self.entity_ref(holder).kind {
            EntityKind::Npc => !self.is_hidden(holder),
            _ => self.can_see_into(holder),
        }
    }

    fn shines(&self, thing: EntityId) -> bool {
        self.has(thing, ATTR.light)
            && (!self.has(thing, ATTR.switchable) || self.has(thing, ATTR.on))
    }

    /// Every thing for which [`Self::can_see`] holds: those in the room, then those that are carried.
    pub(in crate::engine) fn things_in_sight(&self) -> Vec<EntityId> {
        let shows = |holder, inner| match self.entity_ref(holder).kind {
            EntityKind::Npc => self.has(inner, ATTR.worn),
            _ => self.can_see_into(holder),
        };
        let Some(room) = self.room().map(|room| room.index) else {
            return self.walk([EntityId::PLAYER], shows);
        };
        if self.is_lit() {
            return self.walk([room, EntityId::PLAYER], shows);
        }
        let mut things = Vec::new();
        self.walk_from(self.visible_doors_of(room), &shows, &mut things);
        self.walk_from(self.visible_in(EntityId::PLAYER), &shows, &mut things);
        things
    }

    fn walk(
        &self,
        places: impl IntoIterator<Item = EntityId>,
        shows: impl Fn(EntityId, EntityId) -> bool,
    ) -> Vec<EntityId> {
        let mut things = Vec::new();
        for place in places {
            self.walk_from(self.directly_in(place), &shows, &mut things);
        }
        things
    }

    /// Adds each of these things, followed by what it shows.
    fn walk_from(
        &self,
        mut pending: Vec<EntityId>,
        shows: &impl Fn(EntityId, EntityId) -> bool,
        things: &mut Vec<EntityId>,
    ) {
        let room = self.room().map(|room| room.index);
        let is_door = |thing| room.is_some_and(|room| self.doors_of(room).any(|it| it == thing));
        pending.reverse();
        while let Some(thing) = pending.pop() {
            things.push(thing);
            let inner = self.visible_in(thing).into_iter().rev();
            pending.extend(inner.filter(|&inner| shows(thing, inner) && !is_door(inner)));
        }
    }

    /// What is in a place and not hidden, with a room's doors.
    pub(in crate::engine) fn directly_in(&self, place: EntityId) -> Vec<EntityId> {
        let mut things = self.visible_in(place);
        things.extend(self.visible_doors_of(place));
        things.sort_unstable();
        things.dedup();
        things
    }

    fn doors_of(&self, room: EntityId) -> impl Iterator<Item = EntityId> {
        self.world.entity(room).exits.iter().filter_map(|exit| exit.door)
    }

    fn visible_doors_of(&self, room: EntityId) -> Vec<EntityId> {
        let mut doors: Vec<_> = self.doors_of(room).filter(|&door| !self.is_hidden(door)).collect();
        doors.sort_unstable();
        doors.dedup();
        doors
    }
}

/// Where a line of sight ends.
enum Vantage {
    /// It is carried, or is a door, so it can be felt.
    Body,
    Room,
}
