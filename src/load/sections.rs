//! Gathers the sections of every file, in either spelling.

use super::json::{Json, Text};
use super::report::Report;
use crate::source::{Diagnostic, Severity, nearest};
use crate::world::{Dialect, EntityKind};

/// The newest version of the language that can be read.
pub const LANGUAGE_VERSION: i64 = 1;

pub const CLASSIC_SECTIONS: [&str; 6] = ["GAME", "ROOMS", "ITEMS", "NPCS", "CLASSES", "QUESTS"];
pub const SECTIONS: [&str; 16] = [
    "clew",
    "player",
    "variables",
    "rooms",
    "items",
    "npcs",
    "actions",
    "globalconditions",
    "events",
    "global_events",
    "ink",
    "externals",
    "uses",
    "messages",
    "rules",
    "speakers",
];

/// A room, an item or an NPC.
#[derive(Clone, Copy)]
pub struct Definition<'a> {
    pub kind: EntityKind,
    pub id: Text<'a>,
    pub body: Json<'a>,
    pub dialect: Dialect,
}

/// Everything is in load order.
#[derive(Default)]
pub struct Sections<'a> {
    pub players: Vec<Json<'a>>,
    pub games: Vec<Json<'a>>,
    pub variables: Vec<(Text<'a>, Json<'a>)>,
    pub entities: Vec<Definition<'a>>,
    pub actions: Vec<Json<'a>>,
    pub global_conditions: Vec<Json<'a>>,
    pub events: Vec<Json<'a>>,
    pub global_events: Vec<Json<'a>>,
    pub classes: Vec<(Text<'a>, Json<'a>)>,
    pub quests: Vec<Json<'a>>,
    pub ink: Vec<Json<'a>>,
    pub externals: Vec<Json<'a>>,
    pub uses: Vec<Json<'a>>,
    pub messages: Vec<Json<'a>>,
    pub speakers: Vec<Json<'a>>,
    /// The entries of `rules`.
    pub rules: Vec<Json<'a>>,
    /// The first document that holds any of a world.
    pub first: Option<Json<'a>>,
}

pub fn is_section(key: &str) -> bool {
    SECTIONS.contains(&key) || CLASSIC_SECTIONS.contains(&key)
}

impl<'a> Sections<'a> {
    /// Adds a document, or tells why it is no part of a world.
    pub fn add(&mut self, root: Json<'a>, report: &mut Report) -> Result<(), Diagnostic> {
        if root.get("sequence").is_some() && root.get("id").or(root.get("action")).is_some() {
            self.actions.push(root);
        } else if root.entries().any(|(key, _)| is_section(&key)) {
            root.fields().for_each(|(key, value)| self.add_section(key, value, report));
            report.dialect = Dialect::Modern;
        } else {
            return Err(not_a_world(root));
        }
        self.first.get_or_insert(root);
        Ok(())
    }

    fn add_section(&mut self, key: Text<'a>, json: Json<'a>, report: &mut Report) {
        let is_classic = CLASSIC_SECTIONS.contains(&key.as_str());
        report.dialect = if is_classic { Dialect::Classic } else { Dialect::Modern };
        match key.as_str() {
            "clew" => check_version(json, report),
            "player" => self.players.extend(report.object(json)),
            "variables" => {
                self.variables.extend(report.object(json).into_iter().flat_map(Json::entries))
            }
            "rooms" | "ROOMS" => self.add_entities(EntityKind::Room, json, report),
            "items" | "ITEMS" => self.add_entities(EntityKind::Item, json, report),
            "npcs" | "NPCS" => self.add_entities(EntityKind::Npc, json, report),
            "actions" => self.actions.extend(report.list(json)),
            "globalconditions" => self.global_conditions.extend(report.list(json)),
            "events" => self.events.extend(report.list(json)),
            "global_events" => self.global_events.extend(report.list(json)),
            "ink" => self.ink.push(json),
            "externals" => self.externals.push(json),
            "uses" => self.uses.push(json),
            "messages" => self.messages.push(json),
            "speakers" => self.speakers.push(json),
            "rules" => self.rules.extend(json.items()),
            "GAME" => self.games.extend(report.object(json)),
            "CLASSES" => self.classes.extend(by_id(json, report)),
            // In a folder store, each quest is a file.
            "QUESTS" if json.is_object() => {
                self.quests.extend(json.fields().map(|(_, quest)| quest))
            }
            "QUESTS" => self.quests.extend(report.list(json)),
            _ if is_classic_entry(json) => {
                let message = format!(
                    "{key} is ignored, because it is in no section: look for one `}}` too many before it"
                );
                report.warn("misplaced-brace", key.span(), message);
            }
            _ if key.starts_with(char::is_uppercase) => report.unknown_key(key, &CLASSIC_SECTIONS),
            _ => report.unknown_key(key, &SECTIONS),
        }
    }

    fn add_entities(&mut self, kind: EntityKind, json: Json<'a>, report: &mut Report) {
        let dialect = report.dialect;
        let define = |(id, body)| Definition { kind, id, body, dialect };
        if dialect == Dialect::Classic && !json.is_list() {
            return self.entities.extend(by_id(json, report).into_iter().map(define));
        }
        for body in report.list(json) {
            self.entities
                .extend(report.required_id(body, kind.noun(), "id").map(|id| define((id, body))));
        }
    }
}

fn not_a_world(root: Json<'_>) -> Diagnostic {
    const PROBLEM: &str = "this file has none of a world's sections";
    let near = root.entries().find_map(|(key, _)| Some((key, nearest(&key, SECTIONS)?)));
    let (span, message) = match near {
        Some((key, meant)) => (key.span(), format!("{PROBLEM}; did you mean `{meant}`?")),
        None => (root.opening(), format!("{PROBLEM}, such as `player` or `rooms`")),
    };
    Diagnostic::warning("not-a-world", span, message)
}

/// Whether a value looks like a room, an item or an NPC, wherever it has ended up.
pub fn is_classic_entry(json: Json<'_>) -> bool {
    json.get("short_desc").or_else(|| json.get("long_desc")).is_some()
}

/// The objects of a classic section, each under its id.
fn by_id<'a>(section: Json<'a>, report: &mut Report) -> Vec<(Text<'a>, Json<'a>)> {
    let mut found = Vec::new();
    for (id, body) in report.object(section).into_iter().flat_map(Json::fields) {
        if CLASSIC_SECTIONS.contains(&id.as_str()) && !is_classic_entry(body) {
            let message = format!("{id} is inside another section: a `}}` is missing before it");
            report.add(Severity::Error, "misplaced-brace", id.span(), message);
        } else if *id == *"__type" {
            report.unknown_type(body);
        } else if body.is_object() {
            found.push((id.trimmed(), body));
        } else {
            let message = format!(
                "{id} is outside the entry that it belongs to: look for one `}}` too many before it"
            );
            report.warn("misplaced-brace", id.span(), message);
        }
    }
    found
}

fn check_version(json: Json<'_>, report: &mut Report) {
    match json.as_number().and_then(|number| number.parse::<f64>().ok()) {
        Some(version) if version > LANGUAGE_VERSION as f64 => {
            let message = format!(
                "this world is in version {version} of the language, and this Clew reads version {LANGUAGE_VERSION}: update Clew"
            );
            report.error("newer-version", json.span(), message);
        }
        Some(1.0) => {}
        _ => report.error(
            "wrong-type",
            json.opening(),
            format!("the language's version should be {LANGUAGE_VERSION}"),
        ),
    }
}
