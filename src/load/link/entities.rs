//! Rooms, items and NPCs: their ids, attributes and exits.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Linker;
use crate::load::classic::Progress;
use crate::load::code::Shown;
use crate::load::fields::{is_left_out, phrase};
use crate::load::json::{Json, Text};
use crate::load::keys::{
    Key, Type, attribute, classic_sections, described, exit, npc_structure, room_structure,
    standard, standard_attribute, structure,
};
use crate::load::sections::{Definition, Sections, is_classic_entry};
use crate::load::{Role, SymbolKind};
use crate::locale::TextKind;
use crate::source::{Severity, Span, fold, nearest};
use crate::world::{ATTR, Dialect, Entity, EntityId, EntityKind, EntityRef, Exit, Expr};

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
        let namesakes =
            Arc::make_mut(&mut self.world.names).entities.entry(fold(&id).into()).or_default();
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
        progress: &Progress<'_>,
    ) {
        let (this, body) = (self.world.entity(id).this, definition.body);
        self.report.dialect = definition.dialect;
        self.define_attributes(this, body);
        self.entity_mut(id).commands = self.owned_commands(this, body);
        if this.kind == EntityKind::Room {
            self.entity_mut(id).exits = self.exits(body);
            let on_entry = body.get(room_structure::ON_ENTRY);
            self.entity_mut(id).on_entry =
                on_entry.and_then(|hook| self.hook(&format!("{}.action_on_entry", this.id), hook));
        } else if this.kind == EntityKind::Npc {
            let plain = body.get(npc_structure::DIALOGUE).and_then(|json| {
                match (json.as_string(), definition.dialect) {
                    (Some(id), Dialect::Modern) if !is_left_out(json) => self.hook(&id, json),
                    _ => self.dialogue(this, "dialogue", json),
                }
            });
            self.entity_mut(id).on_talk = progress.on_talk(self, this, body, plain).or(plain);
        }
        self.report.dialect = Dialect::Modern;
    }

    pub fn define_attributes(&mut self, owner: EntityRef, body: Json<'_>) {
        let (structure, is_standard) = (structure(owner.kind), self.world.standard.is_some());
        for (key, json) in body.fields() {
            if !(structure.has(&key) || is_standard && standard::KEYS.has(&key)) {
                self.check_attribute(owner.kind, body, key, json);
                self.define_attribute(owner, key, json);
            }
        }
        self.entity_mut(owner.index).attributes.shrink_to_fit();
    }

    /// The row of an attribute that has a meaning in this world.
    fn known_attribute(&self, name: &str) -> Option<&'static Key> {
        let of_library = || self.world.standard.as_ref().and(standard_attribute::KEYS.find(name));
        attribute::KEYS.find(name).or_else(of_library)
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
        let is_prose =
            || self.known_attribute(&key).is_some_and(|it| matches!(it.value, Type::Prose));
        let is_compiled =
            |text: &Text<'_>| self.report.translator.is_some() || text.contains(['{', '}']);
        if let Some(text) = json.as_string().filter(|text| is_compiled(text) && is_prose()) {
            let scope = format!("{}.{}", owner.kind.namespace(), owner.id);
            let shown = Shown::new(TextKind::Description).within(&scope).at(key.as_str());
            match self.outside(|compiler| compiler.shown_prose(shown, text)) {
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
        match attribute::KEYS.find(&key).map(|known| known.value) {
            Some(Type::Flag) => _ = self.report.flag_at(body, &key),
            Some(Type::List(_)) => _ = self.report.folded_at(body, &key),
            Some(_) => _ = self.report.text(json),
            None if *key == *"__type" => self.report.unknown_type(json),
            None if is_classic_entry(json) || classic_sections::KEYS.has(&key) => {
                let message = format!("{key} is inside this {}", kind.noun());
                self.report.warn("misplaced-brace", key.span(), message);
                self.report.advise("a `}` may be missing before it");
            }
            None if self.known_attribute(&key).is_some() => {}
            None => {
                if let Some(meant) = misspelt_structure(kind, body, &key, json) {
                    self.report.warn(
                        "unknown-key",
                        key.span(),
                        format!("{key} is only an attribute"),
                    );
                    self.report.suggest(key, [meant]);
                }
            }
        }
    }

    fn exits(&mut self, room: Json<'_>) -> Vec<Exit> {
        let mut exits = Vec::new();
        let mut open = FxHashMap::default();
        for json in self.report.list_at(room, room_structure::EXITS) {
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
        self.report.check_keys(json, exit::KEYS);
        let direction = self.report.required_id(json, "exit", exit::DIRECTION)?;
        let to = self.report.required_id(json, "exit", exit::TO)?;
        let to = self.report.entity(&self.world, &[EntityKind::Room], to, Severity::Error);
        let door = match (json.get(exit::DOOR), &self.world.standard) {
            (Some(door), None) => {
                let message = "a `door` means nothing without the standard library";
                self.report.warn("unknown-key", door.opening(), message);
                self.report.advise(r#"add `"uses": ["standard"]` to the world"#);
                None
            }
            _ => self.report.id_at(json, exit::DOOR),
        };
        let door = door.and_then(|id| {
            self.report.entity(&self.world, &[EntityKind::Item], id, Severity::Error)
        });
        let door = door.map(|door| door.index);
        let (condition, refusal) = self.outside(|compiler| {
            (
                compiler.condition(json, exit::IF),
                compiler.report.text_at(json, exit::TEXT_FAIL).map(|text| {
                    compiler.shown_prose(Shown::new(TextKind::Reply).within("exits"), text)
                }),
            )
        });
        Some(Exit {
            door,
            direction: phrase(&direction),
            to: to?.index,
            condition,
            refusal,
            span: json.span(),
        })
    }
}

/// The key that an attribute was surely meant to be. The lints look for less certain near misses.
fn misspelt_structure(
    kind: EntityKind,
    body: Json<'_>,
    key: &str,
    json: Json<'_>,
) -> Option<&'static str> {
    /// Shorter keys are too like ordinary words to be taken for misspellings.
    const DISTINCT: usize = 8;
    let is_likely = |known: &&str| {
        (known.len() >= DISTINCT || json.is_list() && known.ends_with('s'))
            && known.len().abs_diff(key.len()) <= 2
            && strsim::osa_distance(known, key) <= 2
            && body.get(known).is_none()
    };
    let known = structure(kind).names().chain(described::KEYS.names());
    (key.len() >= DISTINCT - 1 || json.is_list()).then(|| nearest(key, known.filter(is_likely)))?
}
