//! What is needed of every value in a world: the part of a state that states are compared on.
//!
//! Needs flow backwards from conditions, and from whatever could fault, through assignments. What
//! Lua reads, and names that are only worked out in play, are learnt as glances during the search.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use ustr::Ustr;

use super::flow::{Flow, signed_slots};
use super::need::Need;
use super::things;
use super::uses::{Slot, Use};
use crate::engine::{Key, Read};
use crate::world::{ATTR, EntityId, Op, RoutineId, Speech, World};

#[derive(Default)]
pub struct Needs {
    slots: FxHashMap<Slot, Need>,
    /// All that is needed of an attribute, whoever has it.
    attributes: FxHashMap<Ustr, Need>,
    /// The entities whose attributes Lua goes through.
    listed: BTreeSet<EntityId>,
    has_grown: bool,
}

impl Needs {
    pub fn new(world: &World, uses: &[(RoutineId, Use<'_>)], glances: &BTreeSet<Read>) -> Self {
        let (mut needs, signed) = (Self::default(), signed_slots(uses));
        needs.add_the_engines(world);
        glances.iter().for_each(|&glance| needs.add_glance(glance));
        while std::mem::take(&mut needs.has_grown) {
            for &(routine, it) in uses {
                Flow::new(&mut needs, &signed, routine).follow(it);
            }
            for thing in things::whose_place_matters(world, &needs) {
                needs.raise(Slot::Location(Some(thing)), Need::WHOLE);
            }
        }
        needs
    }

    /// What is needed of a value that is stored here.
    pub fn of(&self, slot: Slot) -> Option<Need> {
        let own = self.slots.get(&slot).copied();
        let also = match slot {
            Slot::Opaque | Slot::Once(_) | Slot::Location(Some(EntityId::PLAYER)) => {
                Some(Need::WHOLE)
            }
            Slot::Attr(Some(owner), _) if self.listed.contains(&owner) => Some(Need::WHOLE),
            Slot::Attr(None, _) if !self.listed.is_empty() => Some(Need::WHOLE),
            Slot::Attr(None, name) => self.attributes.get(&name).copied(),
            Slot::Attr(_, name) => self.slots.get(&Slot::Attr(None, name)).copied(),
            Slot::Location(_) => self.slots.get(&Slot::Location(None)).copied(),
            Slot::Visits(_) => self.slots.get(&Slot::Visits(None)).copied(),
            _ => None,
        };
        own.into_iter().chain(also).reduce(Need::join)
    }

    /// Whether states are already compared on all that was glanced at.
    pub fn cover(&self, glance: Read) -> bool {
        match glance {
            Read::Value(key) => slot_of(key).and_then(|it| self.of(it)) == Some(Need::WHOLE),
            Read::Attributes(owner) => self.listed.contains(&owner),
            Read::Contents | Read::ContentsOf(_) => self.of(Slot::Location(None)).is_some(),
            Read::Dice => true,
        }
    }

    fn add_glance(&mut self, glance: Read) {
        match glance {
            Read::Value(key) => slot_of(key).into_iter().for_each(|it| self.raise(it, Need::WHOLE)),
            Read::Attributes(owner) => _ = self.listed.insert(owner),
            Read::Contents | Read::ContentsOf(_) => self.raise(Slot::Location(None), Need::WHOLE),
            Read::Dice => {}
        }
    }

    fn add_the_engines(&mut self, world: &World) {
        for name in [ATTR.hidden, ATTR.portable, ATTR.can_enter] {
            self.raise(Slot::Attr(None, name), Need::TYPE);
        }
        self.raise(Slot::Attr(None, ATTR.environment), Need::WHOLE);
        // A description that play has replaced, or a text that is not this one's turn, cannot fault.
        for entity in &world.entities {
            for (name, ..) in entity.templates.iter().filter(|it| !things::is_harmless(&it.1)) {
                self.raise(Slot::Attr(Some(entity.this.index), *name), Need::WHOLE);
            }
        }
        for instr in world.routines.iter().flat_map(|routine| &routine.code) {
            if let Op::Say(Speech::Cycle(counter, texts) | Speech::Shuffle(counter, texts), _) =
                &instr.op
                && !texts.iter().all(things::is_harmless)
            {
                self.raise(Slot::Said(*counter), Need::to_divide_by(texts.len() as i64));
            }
        }
    }

    pub fn raise(&mut self, slot: Slot, need: Need) {
        let need = match slot {
            Slot::Turns | Slot::Visits(_) => need.before_adding(1.0),
            Slot::Location(_) => Need::WHOLE,
            _ => need,
        };
        let raised = self.slots.get(&slot).map_or(need, |old| old.join(need));
        self.has_grown |= self.slots.insert(slot, raised) != Some(raised);
        if let Slot::Attr(_, name) = slot {
            self.attributes.entry(name).and_modify(|all| *all = all.join(need)).or_insert(need);
        }
    }
}

/// Roll counters have none: every outcome of a roll is tried, whatever was rolled before.
pub fn slot_of(key: Key) -> Option<Slot> {
    Some(match key {
        Key::Var(id) => Slot::Var(id),
        Key::Attr(owner, name) => Slot::Attr(Some(owner), name),
        Key::Location(thing) => Slot::Location(Some(thing)),
        Key::Visits(room) => Slot::Visits(Some(room)),
        Key::Turns => Slot::Turns,
        Key::LastChoiceIndex => Slot::LastChoiceIndex,
        Key::Once(mark) => Slot::Once(mark),
        Key::Said(counter) | Key::Count(counter) => Slot::Said(counter),
        Key::Rolls(_)
        | Key::Clock
        | Key::Cooldown(_)
        | Key::Recent(_)
        | Key::FlowOrder(_)
        | Key::Flow(_) => return None,
    })
}
