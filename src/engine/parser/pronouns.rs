//! What `it`, `him`, `her` and `them` stand for.

use std::sync::Arc;

use super::memory::Memory;
use crate::engine::Key;
use crate::engine::reader::Reader;
use crate::source::fold;
use crate::world::{ATTR, EntityId, EntityKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pronoun {
    It,
    Him,
    Her,
    Them,
}

impl Pronoun {
    pub fn named(word: &str) -> Option<Self> {
        match word {
            "it" => Some(Self::It),
            "him" | "he" => Some(Self::Him),
            "her" | "she" => Some(Self::Her),
            "them" | "they" => Some(Self::Them),
            _ => None,
        }
    }

    /// An NPC with no `pronoun` answers to any, and an item to `it`, or to `them` if it is plural.
    pub fn suits(self, reader: Reader, thing: EntityId) -> bool {
        let given = reader.get(Key::Attr(thing, ATTR.pronoun));
        match given.as_str().and_then(|word| Self::named(&fold(word))) {
            Some(own) => own == self || (own, self) == (Self::Them, Self::It),
            None if reader.entity_ref(thing).kind == EntityKind::Npc => true,
            None => self == Self::It || self == Self::Them && reader.has(thing, ATTR.plural),
        }
    }
}

impl Memory {
    /// The ids that a pronoun stands for.
    pub(super) fn referents(&self, pronoun: Pronoun) -> &[Arc<str>] {
        match pronoun {
            Pronoun::It => self.it.as_slice(),
            Pronoun::Him => self.him.as_slice(),
            Pronoun::Her => self.her.as_slice(),
            Pronoun::Them => self.them.as_deref().unwrap_or(self.it.as_slice()),
        }
    }

    /// A copy in which each pronoun stands for the first of `things` that it suits, and `them`
    /// for `list` if there is one. `it` goes to an item rather than to an NPC.
    pub(super) fn noting(&self, reader: Reader, things: &[EntityId], list: &[EntityId]) -> Self {
        let id = |thing: &EntityId| Arc::from(reader.entity_ref(*thing).id.as_str());
        let suited = |pronoun: Pronoun| {
            things.iter().filter(move |&&it| it != EntityId::PLAYER && pronoun.suits(reader, it))
        };
        let is_npc = |thing: &&EntityId| reader.entity_ref(**thing).kind == EntityKind::Npc;
        let them = match list {
            [] => suited(Pronoun::Them).min_by_key(is_npc).map(|it| [id(it)].into()),
            _ => Some(list.iter().map(id).collect()),
        };
        Self {
            it: suited(Pronoun::It).min_by_key(is_npc).map(id).or_else(|| self.it.clone()),
            him: suited(Pronoun::Him).next().map(id).or_else(|| self.him.clone()),
            her: suited(Pronoun::Her).next().map(id).or_else(|| self.her.clone()),
            them: them.or_else(|| self.them.clone()),
            ..Self::default()
        }
    }
}
