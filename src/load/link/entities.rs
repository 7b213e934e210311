//! Rooms, items and NPCs: their ids, attributes and exits.

use rustc_hash::FxHashMap;

use super::Linker;
use crate::load::classic::Quests;
use crate::load::fields::{is_left_out, phrase};
use crate::load::json::{Json, Text};
use crate::load::sections::{Definition, Sections, is_classic_entry, is_section};
use crate::load::{Role, SymbolKind};
use crate::source::{Severity, Span, fold, nearest};
use crate::world::{ATTR, Dialect, Entity, EntityId, EntityKind, EntityRef, Exit, Expr};

/// The keys of each kind that are not attributes.
fn structure(kind: EntityKind) -> &'static [&'static str] {
    match kind {
        EntityKind::Room => &["id", "actions", "items", "connections", "action_on_entry"],
        EntityKind::Item => &["id", "actions", "in"],
        EntityKind::Npc => &["id", "actions", "in", "inventory", "dialogue", "Quests", "Tasks"],
        _ => &["start_room", "intro_text", "start_action", "each_turn", "inventory"],
    }
}

impl Linker<'_> {
    pub fn declare_entities<'a>(
        &mut self,
        sections: &'a Sections<'a>,
    ) -> Vec<(EntityId, &'a Definition<'a>)> {
        let this =
            EntityRef { index: EntityId::PLAYER, kind: EntityKind::Player, id: "player".into() };
        let body = sections.players.first().or(sections.games.first()).or(sections.first.as_ref());
        self.world.entities.reserve_exact(sections.entities.len() + 1);
        self.world.entities.push(Entity::new(
            this,
            body.map_or_else(Span::default, |body| body.opening()),
            Dialect::Modern,
        ));
        let mut declared = Vec::with_capacity(sections.entities.len());
        for kind in EntityKind::NAMED {
            for definition in sections.entities.iter().filter(|definition| definition.kind == kind)
            {
                let entity =
                    self.declare_entity(kind, definition.id, definition.dialect, Severity::Error);
                declared.extend(entity.map(|entity| (entity.index, definition)));
            }
        }
        declared
    }

    /// `clash` is how bad it is if the id is taken.
    pub fn declare_entity(
        &mut self,
        kind: EntityKind,
        id: Text<'_>,
        dialect: Dialect,
        clash: Severity,
    ) -> Option<EntityRef> {
        let namesakes = self.world.names.entities.entry(fold(&id).into()).or_default();
        if let Some(first) = namesakes.iter().find(|other| other.kind == kind) {
            let first = self.world.entities[first.index.0 as usize].span;
            self.report.duplicate(clash, kind.noun(), id, first);
            return None;
        }
        let this = EntityRef {
            index: EntityId(self.world.entities.len() as u32),
            kind,
            id: id.as_str().into(),
        };
        namesakes.reserve_exact(1);
        namesakes.push(this);
        self.world.entities.push(Entity::new(this, id.span(), dialect));
        self.report.mention(SymbolKind::Entity(kind), &id, id, Role::Define);
        Some(this)
    }

    pub fn define_entity(
        &mut self,
        id: EntityId,
        definition: &Definition<'_>,
        quests: &Quests<'_>,
    ) {
        let (this, body) = (self.world.entity(id).this, definition.body);
        self.report.dialect = definition.dialect;
        self.define_attributes(this, body);
        self.entity_mut(id).commands = self.owned_commands(this, body);
        if this.kind == EntityKind::Room {
            self.entity_mut(id).exits = self.exits(body);
            let on_entry = body.get("action_on_entry");
            self.entity_mut(id).on_entry =
                on_entry.and_then(|hook| self.hook(&format!("{}.action_on_entry", this.id), hook));
        } else if this.kind == EntityKind::Npc {
            let plain = body.get("dialogue").and_then(|json| {
                match (json.as_string(), definition.dialect) {
                    (Some(id), Dialect::Modern) if !is_left_out(json) => self.hook(&id, json),
                    _ => self.dialogue(this, "dialogue", json),
                }
            });
            self.entity_mut(id).on_talk = quests.on_talk(self, this, body, plain).or(plain);
        }
        self.report.dialect = Dialect::Modern;
    }

    pub fn define_attributes(&mut self, owner: EntityRef, body: Json<'_>) {
        let structure = structure(owner.kind);
        for (key, json) in body.fields().filter(|(key, _)| !structure.contains(&key.as_str())) {
            self.check_attribute(owner.kind, body, key, json);
            self.define_attribute(owner, key, json);
        }
        self.entity_mut(owner.index).attributes.shrink_to_fit();
    }

    pub fn define_attribute(&mut self, owner: EntityRef, key: Text<'_>, json: Json<'_>) {
        let name = key.as_str().into();
        if ATTR.is_read_only(name) {
            let message =
                format!("{key} is ignored, because every entity has a read-only one of its own");
            return self.report.warn("unknown-key", key.span(), message);
        }
        self.report.mention_attribute(Some(owner), key, Role::Define);
        let mut value = self.report.value(json);
        let is_prose = [ATTR.short_desc, ATTR.long_desc, ATTR.text_no_entry].contains(&name);
        if let Some(text) = json.as_string().filter(|text| is_prose && text.contains(['{', '}'])) {
            match self.outside(|compiler| compiler.prose(text)) {
                Expr::Const(plain) => value = plain,
                template => {
                    self.entity_mut(owner.index).templates.push((name, template, text.span()))
                }
            }
        }
        self.entity_mut(owner.index).attributes.push((name, value));
    }

    /// Any key makes an attribute, so a misspelt or misplaced one would otherwise pass unseen.
    fn check_attribute(&mut self, kind: EntityKind, body: Json<'_>, key: Text<'_>, json: Json<'_>) {
        /// Shorter keys are too like ordinary words to be taken for misspellings.
        const DISTINCT: usize = 8;
        const DESCRIPTIONS: [&str; 2] = ["short_desc", "long_desc"];
        match key.as_str() {
            "short_desc" | "long_desc" | "text_no_entry" | "name" | "environment" => {
                _ = self.report.text(json)
            }
            "hidden" | "portable" | "can_enter" => _ = self.report.flag_at(body, &key),
            "aliases" => _ = self.report.folded_at(body, &key),
            "__type" => self.report.unknown_type(json),
            _ if is_classic_entry(json)
                || is_section(&key) && key.starts_with(char::is_uppercase) =>
            {
                let message = format!(
                    "{key} is inside this {}: a `}}` may be missing before it",
                    kind.noun()
                );
                self.report.warn("misplaced-brace", key.span(), message);
            }
            _ if key.len() >= DISTINCT - 1 || json.is_list() => {
                let known = structure(kind).iter().chain(&DESCRIPTIONS).copied();
                let is_likely = |known: &&str| {
                    (known.len() >= DISTINCT || json.is_list() && known.ends_with('s'))
                        && strsim::osa_distance(known, &key) <= 2
                        && body.get(known).is_none()
                };
                let close =
                    known.filter(|known| known.len().abs_diff(key.len()) <= 2).filter(is_likely);
                if let Some(meant) = nearest(&key, close) {
                    self.report.warn(
                        "unknown-key",
                        key.span(),
                        format!("{key} is only an attribute; did you mean `{meant}`?"),
                    );
                }
            }
            _ => {}
        }
    }

    fn exits(&mut self, room: Json<'_>) -> Vec<Exit> {
        let mut exits = Vec::new();
        let mut open = FxHashMap::default();
        for json in self.report.list_at(room, "connections") {
            let Some(exit) = self.exit(json) else { continue };
            if let Some(&first) = open.get(&exit.direction) {
                let message = format!("this room already has an exit `{}`", exit.direction);
                self.report.error("duplicate-exit", exit.span, message);
                self.report.relate(first, "the first");
            }
            open.insert(exit.direction.clone(), exit.span);
            exits.push(exit);
        }
        exits.shrink_to_fit();
        exits
    }

    fn exit(&mut self, json: Json<'_>) -> Option<Exit> {
        self.report.check_keys(json, &["direction", "to", "if", "text_fail"]);
        let direction = self.report.required_id(json, "exit", "direction")?;
        let to = self.report.required_id(json, "exit", "to")?;
        let to = self.report.entity(&self.world, &[EntityKind::Room], to, Severity::Error);
        let (condition, refusal) = self.outside(|compiler| {
            (
                compiler.condition(json, "if"),
                compiler.report.text_at(json, "text_fail").map(|text| compiler.prose(text)),
            )
        });
        Some(Exit {
            door: None,
            direction: phrase(&direction),
            to: to?.index,
            condition,
            refusal,
            span: json.span(),
        })
    }
}
