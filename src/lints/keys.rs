//! Attributes that nothing reads, and whose names are nearly those of built-in keys.

use rustc_hash::FxHashMap;

use super::scripts::Scripts;
use super::walk::each_expression;
use crate::load::KeySpans;
use crate::load::keys::{Key, Type, attribute, item, npc, player_entity, room, standard_attribute};
use crate::source::{Atom, AtomSet, Diagnostic};
use crate::world::{Entity, EntityKind, Expr, Value, World};

/// Finding each key takes a search, so later ones are reported at their entity.
const MOST_PLACED: usize = 100;

pub fn misspelt(world: &World, scripts: &Scripts) -> Vec<Diagnostic> {
    let (mut near, mut suspects) = (FxHashMap::default(), Vec::new());
    for entity in &world.entities {
        for (name, value) in &entity.attributes {
            let kind = entity.this.kind;
            let meant = *near.entry((kind, *name)).or_insert_with(|| near_miss(world, kind, name));
            let meant = meant.filter(|key| suits(key, value) && !has_key(entity, key));
            suspects.extend(meant.map(|key| (entity, *name, key)));
        }
    }
    if suspects.is_empty() {
        return Vec::new();
    }
    let (read, mut spans) = (read_attributes(world), KeySpans::default());
    suspects.retain(|(_, name, _)| !read.contains(name) && !scripts.mentions(name));
    let lint = |(rank, (entity, name, key)): (usize, (&Entity, Atom, &Key))| {
        let span = (rank < MOST_PLACED).then(|| spans.find(&world.sources, entity.span, &name));
        let message = format!("`{name}` is only an attribute, and nothing reads it");
        let lint =
            Diagnostic::warning("misspelt-key", span.flatten().unwrap_or(entity.span), message);
        let lint = lint.with_suggestion(key.name);
        Diagnostic { fix: span.flatten().and(lint.fix), ..lint }
    };
    suspects.into_iter().enumerate().map(lint).collect()
}

fn near_miss(world: &World, kind: EntityKind, name: &str) -> Option<&'static Key> {
    let keys = match kind {
        EntityKind::Room => room::KEYS,
        EntityKind::Item => item::KEYS,
        EntityKind::Npc => npc::KEYS,
        _ => player_entity::KEYS,
    };
    let has_meaning = |key: &&Key| world.standard.is_some() || !is_of_library(key);
    let is_exact = keys.has(name) || attribute::KEYS.has(name);
    keys.iter().filter(has_meaning).find(|key| !is_exact && is_slip(name, key))
}

fn is_of_library(key: &Key) -> bool {
    standard_attribute::KEYS.has(key) || crate::load::keys::standard::KEYS.has(key)
}

/// Whether a name is a slip of the keyboard for a key. Short keys are one letter from many words.
fn is_slip(name: &str, key: &str) -> bool {
    let plain = |text: &str| text.replace(['_', '-', ' '], "").to_lowercase();
    let (name, key) = (plain(name), plain(key));
    let sorted = |text: &str| {
        let mut letters = Vec::from_iter(text.chars());
        letters.sort_unstable();
        letters
    };
    if name.len().abs_diff(key.len()) > 2 || name.chars().next() != key.chars().next() {
        return false;
    }
    match strsim::osa_distance(&name, &key) {
        0 => true,
        1 => key.len() >= 5 || sorted(&name) == sorted(&key),
        2 => key.len() >= 8 || key.strip_suffix("es") == Some(&name),
        _ => false,
    }
}

/// Whether the key could have this value.
fn suits(key: &Key, value: &Value) -> bool {
    match key.value {
        Type::Flag => matches!(value, Value::Bool(_)),
        Type::Number => matches!(value, Value::Int(_)),
        Type::List(_) => matches!(value, Value::List(_) | Value::Str(_)),
        Type::Object(_) => matches!(value, Value::Map(_) | Value::Str(_)),
        _ => {
            matches!(value, Value::Str(_)) || key.other.is_some() && matches!(value, Value::List(_))
        }
    }
}

fn has_key(entity: &Entity, key: &Key) -> bool {
    key.is_required || entity.attribute(key.name.into()).is_some()
}

fn read_attributes(world: &World) -> AtomSet {
    let mut read = AtomSet::default();
    each_expression(world, &mut |expr, _, _| {
        expr.walk(&mut |part| {
            if let Expr::Attr(_, name) = part {
                read.insert(*name);
            }
        });
    });
    read
}
