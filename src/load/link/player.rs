//! The player, the variables, and how the story starts.

use rustc_hash::FxHashMap;

use super::Linker;
use crate::load::code::Shown;
use crate::load::json::{Json, Text};
use crate::load::keys::player;
use crate::load::report::with_article;
use crate::load::sections::Sections;
use crate::load::{Role, SymbolKind};
use crate::locale::TextKind;
use crate::source::{Severity, Span};
use crate::world::{EntityId, EntityKind, Value, VarId, Variable, is_plain_name, is_reserved};

impl Linker<'_> {
    pub fn declare_variables(&mut self, variables: &[(Text<'_>, Json<'_>)]) {
        for &(name, json) in variables {
            let name = name.trimmed();
            if let Some(first) = self.world.find_variable(&name) {
                self.report.duplicate(
                    Severity::Error,
                    "variable",
                    name,
                    self.world.variable(first).span,
                );
                continue;
            }
            self.check_variable_name(name);
            self.report.mention(SymbolKind::Variable, &name, name, Role::Define);
            let initial = self.report.value(json);
            self.add_variable(&name, name.span(), initial);
        }
    }

    /// The name must be free.
    pub fn add_variable(&mut self, name: &str, span: Span, initial: Value) -> VarId {
        let id = VarId(self.world.variables.len() as u32);
        self.world.names_mut().variables.insert(name.into(), id);
        self.world.variables.push(Variable { name: name.into(), initial, span });
        id
    }

    fn check_variable_name(&mut self, name: Text<'_>) {
        if !is_plain_name(&name) {
            self.report.error("bad-name", name.span(), format!("{name} cannot name a variable"));
            self.report.advise("use letters, digits and `_`, and start with a letter");
        } else if is_reserved(&name) {
            self.report.error("name-clash", name.span(), format!("{name} is built in"));
            self.report.advise("rename this variable");
        } else if let Some(entity) = self.world.entities_named(&name).first() {
            let message =
                format!("the variable {name} has the name of {}", with_article(entity.kind));
            self.report.error("name-clash", name.span(), message);
            self.report.advise("rename one of them");
            self.report.relate(
                self.world.entity(entity.index).span,
                &format!("the {}", entity.kind.noun()),
            );
        }
    }

    /// Tells whether a start is given, rightly or not.
    pub fn define_player(&mut self, sections: &Sections<'_>) -> bool {
        let mut has_start = self.define_game(&sections.games);
        let mut given = FxHashMap::default();
        for &body in &sections.players {
            self.define_attributes(self.world.player(), body);
            for (key, _) in body.fields() {
                if let Some(first) =
                    given.insert(key.as_str(), key.span()).filter(|_| !player::INVENTORY.is(&key))
                {
                    self.report.warn(
                        "duplicate-key",
                        key.span(),
                        format!("the player's {key} is given twice, and only this one counts"),
                    );
                    self.report.relate(first, "ignored");
                }
            }
            let is_blank = |json: Json<'_>| json.as_string().is_some_and(|id| id.trim().is_empty());
            let [room, action] =
                [player::START_ROOM, player::START_ACTION].map(|key| body.get(key));
            has_start |= room.into_iter().chain(action).any(|json| !is_blank(json));
            room.into_iter().for_each(|json| self.set_start_room(json));
            body.get(player::INTRO).into_iter().for_each(|json| self.set_intro(json));
            // The routines are numbered in the order in which they are written.
            for (key, json) in body.fields() {
                if player::START_ACTION.is(&key) {
                    self.world.hooks.start_action = self.hook("player.start_action", json);
                } else if player::EACH_TURN.is(&key) {
                    self.world.hooks.each_turn = self.hook("player.each_turn", json);
                }
            }
        }
        self.apply_class(sections);
        // A later value replaces an earlier one.
        let attributes = &mut self.entity_mut(EntityId::PLAYER).attributes;
        let last: FxHashMap<_, _> =
            attributes.iter().enumerate().map(|(at, (name, _))| (*name, at)).collect();
        let mut positions = 0..;
        attributes.retain(|(name, _)| last.get(name).copied() == positions.next());
        has_start
    }

    pub fn report_no_start(&mut self, sections: &Sections<'_>) {
        if sections.first.is_some() {
            let span = self.world.entity(EntityId::PLAYER).span;
            self.report.error("no-start", span, "the story has no start");
            self.report.advise(match sections.games[..] {
                [] => "give `player` a `start_room` or a `start_action`",
                _ => "give `GAME` a `start`",
            });
        }
    }

    pub fn define_speakers(&mut self, lists: &[Json<'_>]) {
        for speaker in lists.iter().flat_map(|list| list.items()).filter(|it| !it.is_null()) {
            self.world.speakers.extend(self.report.text(speaker).map(|it| it.as_str().into()));
        }
    }

    pub fn set_start_room(&mut self, json: Json<'_>) {
        if let Some(id) = self.report.id(json) {
            let room = self.report.entity(&self.world, &[EntityKind::Room], id, Severity::Error);
            self.world.hooks.start_room = room.map(|room| room.index);
        }
    }

    pub fn set_intro(&mut self, json: Json<'_>) {
        let text = self.report.text(json).filter(|text| !text.is_empty());
        let shown = Shown::new(TextKind::Line).within("player").at(player::INTRO);
        self.world.hooks.intro = text
            .map(|text| (self.outside(|compiler| compiler.shown_prose(shown, text)), text.span()));
    }
}
