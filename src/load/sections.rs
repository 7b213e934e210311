//! Gathers the sections of every file, in either spelling.

use super::json::{Json, Text};
use super::keys::{
    Key, Type, action, added_sections, classic_sections, described, identified, sections,
};
use super::report::Report;
use super::syntax::{BlockKind, split_block};
use crate::source::{Diagnostic, FileKind, Severity, nearest};
use crate::world::{Dialect, EntityKind};

/// The newest version of the language that can be read.
pub const LANGUAGE_VERSION: i64 = 1;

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
    /// Each of these has one value for each file that gives the section.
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
    sections::KEYS.has(key) || classic_sections::KEYS.has(key)
}

/// Whether a document is a single action.
fn is_action(root: Json<'_>) -> bool {
    root.get(action::SEQUENCE).is_some()
        && root.get(action::ID).or(root.get(action::VERB)).is_some()
}

/// Whether a document has any part of a world that every version of the language knows.
pub fn holds_world(root: Json<'_>) -> bool {
    is_action(root) || root.entries().any(|(key, _)| is_section(&key))
}

/// The value of an added section, unless its shape shows that it is an older world's own data.
fn added<'a>(root: Json<'a>, key: &Key) -> Option<Json<'a>> {
    let json = root.get(key)?;
    let values = || json.items().filter(|it| !it.is_null()).chain(json.fields().map(|it| it.1));
    let has = |test: fn(&str) -> bool| {
        values().next().is_none() || values().filter_map(Json::as_string).any(|it| test(it.trim()))
    };
    let fits = match key.value {
        Type::Map(Type::Block) => {
            json.is_object() && has(|it| BlockKind::find(&it[..split_block(it)]).is_some())
        }
        Type::Map(_) => json.is_object() && has(|_| true),
        Type::List(Type::Object(_)) => json.is_list(),
        _ if added_sections::INK.is(key) => {
            json.is_list() && has(|path| FileKind::of(path) == Some(FileKind::Ink))
        }
        _ => json.is_list() && has(|_| true),
    };
    fits.then_some(json)
}

impl<'a> Sections<'a> {
    /// Adds a document, or tells why it is no part of a world.
    pub fn add(&mut self, root: Json<'a>, report: &mut Report) -> Result<(), Box<Diagnostic>> {
        if is_action(root) {
            self.actions.push(root);
        } else if holds_world(root)
            || added_sections::KEYS.iter().any(|it| added(root, it).is_some())
        {
            self.add_sections(root, report);
        } else {
            return Err(not_a_world(root).into());
        }
        self.first.get_or_insert(root);
        Ok(())
    }

    fn add_sections(&mut self, root: Json<'a>, report: &mut Report) {
        // Both spellings add to one list of entities, in the order in which they are written.
        for (key, json) in root.fields() {
            match ENTITY_SECTIONS.iter().find(|section| section.0.is(&key)) {
                Some(&(_, kind, dialect)) => {
                    report.dialect = dialect;
                    self.add_entities(kind, json, report);
                }
                None => check_section(root, key, json, report),
            }
        }
        report.dialect = Dialect::Classic;
        self.games.extend(report.object_at(root, classic_sections::GAME));
        let classes = root.get(classic_sections::CLASSES);
        self.classes.extend(classes.into_iter().flat_map(|classes| by_id(classes, report)));
        match root.get(classic_sections::QUESTS).filter(|quests| quests.is_object()) {
            // In a folder store, each quest is a file.
            Some(quests) => self.quests.extend(quests.fields().map(|(_, quest)| quest)),
            None => self.quests.extend(report.list_at(root, classic_sections::QUESTS)),
        }

        report.dialect = Dialect::Modern;
        root.get(sections::VERSION).into_iter().for_each(|json| check_version(json, report));
        self.players.extend(report.object_at(root, sections::PLAYER));
        let variables = report.object_at(root, sections::VARIABLES);
        self.variables.extend(variables.into_iter().flat_map(Json::entries));
        self.actions.extend(report.list_at(root, sections::ACTIONS));
        self.global_conditions.extend(report.list_at(root, sections::CONDITIONS));
        self.events.extend(report.list_at(root, sections::EVENTS));
        self.global_events.extend(report.list_at(root, sections::HANDLERS));

        self.ink.extend(added(root, added_sections::INK));
        self.externals.extend(added(root, added_sections::EXTERNALS));
        self.uses.extend(added(root, added_sections::USES));
        self.messages.extend(added(root, added_sections::MESSAGES));
        self.speakers.extend(added(root, added_sections::SPEAKERS));
        self.rules
            .extend(added(root, added_sections::RULES).into_iter().flat_map(|it| report.list(it)));
    }

    fn add_entities(&mut self, kind: EntityKind, json: Json<'a>, report: &mut Report) {
        let dialect = report.dialect;
        let define = |(id, body)| Definition { kind, id, body, dialect };
        if dialect == Dialect::Classic && !json.is_list() {
            return self.entities.extend(by_id(json, report).into_iter().map(define));
        }
        for body in report.list(json) {
            let id = report.required_id(body, kind.noun(), identified::ID);
            self.entities.extend(id.map(|id| define((id, body))));
        }
    }
}

const ENTITY_SECTIONS: [(&Key, EntityKind, Dialect); 6] = [
    (sections::ROOMS, EntityKind::Room, Dialect::Modern),
    (sections::ITEMS, EntityKind::Item, Dialect::Modern),
    (sections::NPCS, EntityKind::Npc, Dialect::Modern),
    (classic_sections::ROOMS, EntityKind::Room, Dialect::Classic),
    (classic_sections::ITEMS, EntityKind::Item, Dialect::Classic),
    (classic_sections::NPCS, EntityKind::Npc, Dialect::Classic),
];

/// Warns of a key at the top of a file that is ignored.
fn check_section(root: Json<'_>, key: Text<'_>, json: Json<'_>, report: &mut Report) {
    match added_sections::KEYS.find(&key) {
        _ if is_section(&key) => {}
        Some(section) if added(root, section).is_some() => {}
        Some(section) => {
            let wanted = match section.value {
                Type::Map(Type::Block) => "an object whose values are `lua` or `call` blocks",
                Type::Map(_) => "an object whose values are texts",
                Type::List(Type::Object(_)) => "a list of objects",
                _ if added_sections::INK.is(&key) => "a list of paths that end in `.ink`",
                _ => "a list of texts",
            };
            let message = format!("{key} is ignored, because it should be {wanted}");
            report.warn("wrong-type", json.opening(), message);
        }
        None if is_classic_entry(json) => {
            let message = format!("{key} is ignored, because it is in no section");
            report.warn("misplaced-brace", key.span(), message);
            report.advise("look for one `}` too many before it");
        }
        None if key.starts_with(char::is_uppercase) => {
            report.unknown_key(key, classic_sections::KEYS.names());
        }
        None => report.unknown_key(key, lower_case_sections()),
    }
}

fn lower_case_sections() -> impl Iterator<Item = &'static str> {
    sections::KEYS.names().chain(added_sections::KEYS.names())
}

fn not_a_world(root: Json<'_>) -> Diagnostic {
    const PROBLEM: &str = "this file has none of a world's sections";
    let near =
        root.entries().find_map(|(key, _)| Some((key, nearest(&key, sections::KEYS.names())?)));
    match near {
        Some((key, meant)) => {
            Diagnostic::warning("not-a-world", key.span(), PROBLEM).with_suggestion(meant)
        }
        None => {
            let message = format!("{PROBLEM}, such as `player` or `rooms`");
            Diagnostic::warning("not-a-world", root.opening(), message)
        }
    }
}

/// Whether a value looks like a room, an item or an NPC, wherever it has ended up.
pub fn is_classic_entry(json: Json<'_>) -> bool {
    described::KEYS.iter().any(|key| json.get(key).is_some())
}

/// The objects of a classic section, each under its id.
fn by_id<'a>(section: Json<'a>, report: &mut Report) -> Vec<(Text<'a>, Json<'a>)> {
    let mut found = Vec::new();
    for (id, body) in report.object(section).into_iter().flat_map(Json::fields) {
        if classic_sections::KEYS.has(&id) && !is_classic_entry(body) {
            let message = format!("{id} is inside another section");
            report.add(Severity::Error, "misplaced-brace", id.span(), message);
            report.advise("a `}` is missing before it");
        } else if *id == *"__type" {
            report.unknown_type(body);
        } else if body.is_object() {
            found.push((id.trimmed(), body));
        } else {
            let message = format!("{id} is outside the entry that it belongs to");
            report.warn("misplaced-brace", id.span(), message);
            report.advise("look for one `}` too many before it");
        }
    }
    found
}

fn check_version(json: Json<'_>, report: &mut Report) {
    match json.as_number().and_then(|number| number.parse::<f64>().ok()) {
        Some(version) if version > LANGUAGE_VERSION as f64 => {
            let message = format!(
                "this world is in version {version} of the language, and this Clew reads version {LANGUAGE_VERSION}"
            );
            report.error("newer-version", json.span(), message);
            report.advise("update Clew");
        }
        Some(1.0) => {}
        _ => {
            let message = format!("the language's version should be {LANGUAGE_VERSION}");
            report.error("wrong-type", json.opening(), message);
        }
    }
}
