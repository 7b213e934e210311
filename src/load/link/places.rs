//! Where each item and NPC starts.

use super::Linker;
use crate::load::json::{Json, Text};
use crate::load::keys::{item_structure, npc_structure, room_structure, stock};
use crate::load::sections::{Definition, Sections};
use crate::load::syntax::Wanted;
use crate::source::{Severity, Span, fold};
use crate::world::{Dialect, EntityId, EntityKind, EntityRef};

/// For each entity, its place and the words that put it there.
type Places = Vec<Option<(EntityId, Span)>>;

impl Linker<'_> {
    /// The first place wins, and a thing's own `in` comes first.
    pub fn place_entities(
        &mut self,
        sections: &Sections<'_>,
        entities: &[(EntityId, &Definition<'_>)],
    ) {
        let mut places = vec![None; self.world.entities.len()];
        for (id, definition) in
            entities.iter().filter(|(_, definition)| definition.kind != EntityKind::Room)
        {
            self.report.dialect = definition.dialect;
            let place = self.report.id_at(definition.body, item_structure::IN);
            places[id.0 as usize] = place
                .and_then(|place| Some((self.own_place(definition.kind, place)?, place.span())));
        }
        for (id, definition) in entities {
            self.report.dialect = definition.dialect;
            match definition.kind {
                EntityKind::Room => self.furnish(*id, definition.body, &mut places),
                EntityKind::Npc => self.stock(*id, definition.body, &mut places),
                _ => {}
            }
        }
        self.report.dialect = Dialect::Modern;
        for player in &sections.players {
            self.stock(EntityId::PLAYER, *player, &mut places);
        }
        for (thing, place) in (0..).map(EntityId).zip(places) {
            if let Some((place, _)) = place {
                self.entity_mut(thing).location = Some(place);
                self.entity_mut(place).contents.push(thing);
            }
        }
    }

    fn own_place(&mut self, kind: EntityKind, place: Text<'_>) -> Option<EntityId> {
        let wanted = match kind {
            EntityKind::Item if self.world.standard.is_some() => Wanted::Place,
            EntityKind::Item => Wanted::Holder,
            _ => Wanted::Room,
        };
        match &*fold(&place) {
            word if self.world.find_entity(EntityKind::Room, word).is_some() => {}
            "npc" if kind == EntityKind::Item => return None,
            "player" if kind == EntityKind::Item => return Some(EntityId::PLAYER),
            _ => {}
        }
        self.report
            .entity(&self.world, wanted.kinds(), place, self.report.strictness())
            .map(|place| place.index)
    }

    fn furnish(&mut self, room: EntityId, body: Json<'_>, places: &mut Places) {
        if self.report.dialect == Dialect::Modern {
            for id in self.report.list_at(body, room_structure::ITEMS) {
                let Some(id) = self.report.id(id) else { continue };
                if let Some(thing) =
                    self.report.entity(&self.world, Wanted::Thing.kinds(), id, Severity::Error)
                {
                    self.put(thing, room, id, places);
                }
            }
            return;
        }
        // chiventure ignores a room's list, so that places only the items of lower-case sections.
        for id in body
            .get(room_structure::ITEMS)
            .into_iter()
            .flat_map(Json::items)
            .filter_map(Json::as_string)
        {
            let Some(item) = self.world.find_entity(EntityKind::Item, &id) else { continue };
            self.report.mention_entity(item, id.trimmed());
            if self.world.entity(item.index).dialect == Dialect::Modern {
                self.put(item, room, id, places);
            }
        }
    }

    fn stock(&mut self, holder: EntityId, body: Json<'_>, places: &mut Places) {
        for entry in self.report.list_at(body, npc_structure::INVENTORY) {
            let Some(id) = self.report.id(entry.get(stock::ITEM).unwrap_or(entry)) else {
                continue;
            };
            if let Some(item) =
                self.report.entity(&self.world, &[EntityKind::Item], id, Severity::Error)
            {
                self.put(item, holder, id, places);
            }
        }
    }

    fn put(&mut self, thing: EntityRef, place: EntityId, id: Text<'_>, places: &mut Places) {
        let (first, span) = *places[thing.index.0 as usize].get_or_insert((place, id.span()));
        if first != place {
            let message = format!(
                "{id} is put in two places, and starts in `{}`",
                self.world.entity(first).this.id
            );
            self.report.warn("placed-twice", id.span(), message);
            self.report.relate(span, "its first place");
        }
    }
}
