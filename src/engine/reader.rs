//! Reads a story's state. Every read that can decide what a story does passes through here.

use super::error::{RunResult, quoted, raise};
use super::meter::{Meter, check_name};
use super::operators::described;
use super::search::{Access, Read, ReadLog};
use super::state::{Context, Offer, StoryState, Waiting};
use super::{Key, Question, Settings};
use crate::script::Runtime;
use crate::source::{Atom, did_you_mean};
use crate::world::{ATTR, EntityId, EntityKind, EntityRef, Value, Wait, World};

/// What a machine keeps from one story to the next.
pub(super) struct Env {
    pub settings: Settings,
    pub runtime: std::rc::Rc<Runtime>,
    pub reads: ReadLog,
}

/// A story that can be looked at, and not changed.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    pub world: &'a World,
    pub state: &'a StoryState,
    pub env: &'a Env,
    /// What the work is counted against.
    pub meter: &'a Meter,
}

impl<'a> Reader<'a> {
    pub fn with_meter(self, meter: &'a Meter) -> Self {
        Self { meter, ..self }
    }

    /// A meter for work that is only for show, which must not count against the story.
    pub fn spare_meter(&self) -> Meter {
        Meter::new(self.env.settings.limits)
    }

    #[inline]
    pub fn get(&self, key: Key) -> Value {
        self.env.reads.note(Read::Value(key));
        self.state.store.get(self.world, key)
    }

    /// Whether the value differs from the one in the world's files.
    pub fn is_changed(&self, key: Key) -> bool {
        self.env.reads.note(Read::Value(key));
        self.state.store.is_changed(key)
    }

    pub fn location(&self, thing: EntityId) -> Option<EntityId> {
        self.env.reads.note(Read::Value(Key::Location(thing)));
        self.state.store.location(self.world, thing)
    }

    pub fn contents(&self, place: EntityId) -> Vec<EntityId> {
        self.env.reads.note(Read::ContentsOf(place));
        self.state.store.contents(self.world, place)
    }

    pub fn attribute_names(&self, owner: EntityId) -> Vec<Atom> {
        self.env.reads.note(Read::Attributes(owner));
        self.state.store.attribute_names(self.world, owner)
    }

    /// Whether the explorer is running the story.
    pub fn is_searching(&self) -> bool {
        self.env.reads.is_on()
    }

    /// A name that play has worked out, unless nothing has ever had it. Names are kept for good, so
    /// only a search, which must note the read, keeps one that is only read.
    pub fn known_name(&self, name: &str) -> RunResult<Option<Atom>> {
        check_name(name)?;
        std::sync::LazyLock::force(&ATTR);
        Ok(if self.is_searching() { Some(name.into()) } else { Atom::from_existing(name) })
    }

    pub fn is_spent(&self, mark: Option<Atom>) -> bool {
        mark.is_some_and(|mark| self.is_changed(Key::Once(mark)))
    }

    pub fn room(&self) -> Option<EntityRef> {
        self.location(EntityId::PLAYER).map(|id| self.entity_ref(id))
    }

    pub fn entity_ref(&self, id: EntityId) -> EntityRef {
        self.world.entity(id).this
    }

    pub fn player_context(&self) -> Context {
        Context::of(self.world.player())
    }

    pub fn waiting(&self) -> Option<&'a Waiting> {
        self.state.waiting()
    }

    pub fn question(&self) -> Option<&'a Question> {
        self.state.question()
    }

    /// The wait that the story is at, with what it offers.
    #[inline]
    pub fn listed(&self) -> Option<(&'a Wait, &'a [Offer])> {
        match self.waiting()? {
            Waiting::Options(offers) => Some((self.state.top_block()?.wait()?, offers)),
            _ => None,
        }
    }

    pub fn attribute(&self, entity: EntityRef, name: Atom) -> Value {
        match name {
            _ if name == ATTR.id => entity.id.as_str().into(),
            _ if name == ATTR.location => self.get(Key::Location(entity.index)),
            _ if name == ATTR.contents => self.contents_value(entity.index),
            _ => self.get(Key::Attr(entity.index, name)),
        }
    }

    pub fn contents_value(&self, place: EntityId) -> Value {
        let things = self.contents(place);
        Value::list(things.into_iter().map(|thing| self.entity_ref(thing).into()).collect())
    }

    /// An entity of one of these kinds, given as itself or by its id. Earlier kinds win.
    pub fn as_entity(&self, value: &Value, kinds: &[EntityKind]) -> RunResult<EntityRef> {
        let nouns = || kinds.iter().map(|kind| kind.noun()).collect::<Vec<_>>().join(" or ");
        match value {
            Value::Entity(entity) if kinds.contains(&entity.kind) => Ok(*entity),
            Value::Str(id) => self.find_among(id, kinds).map_or_else(
                || {
                    let ids = kinds.iter().flat_map(|&kind| self.world.entity_ids(kind));
                    raise(format!(
                        "there is no {} {}{}",
                        nouns(),
                        quoted(id),
                        did_you_mean(id, ids)
                    ))
                },
                Ok,
            ),
            other => raise(format!("this needs a {}, but has {}", nouns(), described(other))),
        }
    }

    pub fn find_among(&self, id: &str, kinds: &[EntityKind]) -> Option<EntityRef> {
        let is_player = || crate::source::fold(id) == "player";
        let possible = kinds.iter().filter(|&&kind| kind != EntityKind::Player || is_player());
        possible.into_iter().find_map(|&kind| self.world.find_entity(kind, id))
    }

    /// What a value stands for where any entity will do.
    pub fn any_entity(&self, value: &Value) -> Option<EntityRef> {
        use EntityKind::{Item, Npc, Player, Quest, Room, Task};
        match value {
            Value::Str(id) => self.find_among(id, &[Player, Npc, Item, Room, Quest, Task]),
            other => other.as_entity(),
        }
    }

    pub fn is_in(&self, thing: &Value, place: EntityId) -> bool {
        let is_here = |thing: &EntityRef| self.location(thing.index) == Some(place);
        match thing {
            Value::Entity(thing) => is_here(thing),
            Value::Str(id) => self.world.entities_named(id).iter().any(is_here),
            _ => false,
        }
    }
}

/// For reads that the blocks do not show.
impl Reader<'_> {
    pub fn note_read(&self, read: Read) {
        self.env.reads.push(Access::Unforeseen(read));
    }

    pub fn note_read_of_attribute(&self, owner: EntityId, name: Atom) {
        self.note_read(match name {
            _ if name == ATTR.location => Read::Value(Key::Location(owner)),
            _ if name == ATTR.contents => Read::Contents,
            _ => Read::Value(Key::Attr(owner, name)),
        });
    }

    pub fn note_read_of_location(&self, thing: &Value) {
        let named = thing.as_str().map_or(&[][..], |id| self.world.entities_named(id));
        for thing in thing.as_entity().iter().chain(named) {
            self.note_read(Read::Value(Key::Location(thing.index)));
        }
    }
}
