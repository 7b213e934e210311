//! Values as JSON: plainly for games, and with nothing lost for saves and records.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value as Json;

use crate::source::Atom;
use crate::world::{EntityId, EntityKind, EntityRef, InkValue, MAX_VALUE_DEPTH, Value, World};

/// An entity becomes its id.
pub fn to_json(value: &Value) -> Json {
    match value {
        Value::Nil | Value::Opaque(_) => Json::Null,
        Value::Bool(flag) => (*flag).into(),
        Value::Int(number) => (*number).into(),
        Value::Float(number) => (*number).into(),
        Value::Str(text) => (**text).into(),
        Value::Entity(entity) => entity.id.as_str().into(),
        Value::Ink(value) => to_json(&value.plain()),
        Value::List(items) => items.iter().map(to_json).collect(),
        Value::Map(map) => map.iter().map(|(key, value)| (&**key, to_json(value))).collect(),
    }
}

pub fn from_json(json: &Json) -> Result<Value, String> {
    within_depth(match json {
        Json::Null => Value::Nil,
        Json::Bool(flag) => (*flag).into(),
        Json::Number(number) => {
            number.as_i64().map(Value::Int).or(number.as_f64().map(Value::Float)).into()
        }
        Json::String(text) => text.as_str().into(),
        Json::Array(items) => Value::list(items.iter().map(from_json).collect::<Result<_, _>>()?),
        Json::Object(map) => {
            let entries =
                map.iter().map(|(key, value)| Ok((key.as_str().into(), from_json(value)?)));
            Value::map(entries.collect::<Result<_, String>>()?)
        }
    })
}

pub fn too_deep() -> String {
    format!("Lists and maps may be nested {MAX_VALUE_DEPTH} deep at most.")
}

fn within_depth(value: Value) -> Result<Value, String> {
    if value.depth() > MAX_VALUE_DEPTH {
        return Err(too_deep());
    }
    Ok(value)
}

/// Objects are tagged, so that no map can be taken for an entity.
#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "a value cannot be read")]
enum Stored {
    Nil,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(Arc<str>),
    List(Vec<Value>),
    Map { map: BTreeMap<Arc<str>, Value> },
    Entity { kind: EntityKind, id: Atom },
    Ink { ink: Arc<InkValue> },
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::List(items) => items.serialize(serializer),
            Self::Map(map) => Stored::Map { map: BTreeMap::clone(map) }.serialize(serializer),
            Self::Entity(entity) => {
                Stored::Entity { kind: entity.kind, id: entity.id }.serialize(serializer)
            }
            Self::Ink(ink) => Stored::Ink { ink: ink.clone() }.serialize(serializer),
            plain => to_json(plain).serialize(serializer),
        }
    }
}

/// Its entities belong to no world until it has been [`Value::rebound`].
impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = match Stored::deserialize(deserializer)? {
            Stored::Nil => Self::Nil,
            Stored::Ink { ink } => Self::Ink(ink),
            Stored::Bool(flag) => Self::Bool(flag),
            Stored::Int(number) => Self::Int(number),
            Stored::Float(number) => Self::Float(number),
            Stored::Str(text) => Self::Str(text),
            Stored::List(items) => Self::list(items),
            Stored::Map { map } => Self::map(map),
            Stored::Entity { kind, id } => {
                Self::Entity(EntityRef { index: EntityId::PLAYER, kind, id })
            }
        };
        within_depth(value).map_err(D::Error::custom)
    }
}

impl Value {
    /// The same value, with a float for each integer where another value has a float.
    pub(super) fn with_floats_of(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Int(number), Self::Float(_)) => Self::Float(*number as f64),
            (Self::List(items), Self::List(other)) => {
                let like = |at| other.get(at).or(other.last()).unwrap_or(&Self::Nil);
                Self::list(
                    items.iter().enumerate().map(|(at, it)| it.with_floats_of(like(at))).collect(),
                )
            }
            (Self::Map(map), Self::Map(other)) => {
                let like = |key| other.get(key).unwrap_or(&Self::Nil);
                Self::map(
                    map.iter()
                        .map(|(key, it)| (key.clone(), it.with_floats_of(like(key))))
                        .collect(),
                )
            }
            _ => self.clone(),
        }
    }

    /// The same value in another world. An entity that is gone becomes its id.
    pub(super) fn rebound(&self, world: &World) -> Self {
        match self {
            Self::Entity(entity) => world
                .find_entity(entity.kind, &entity.id)
                .map_or(entity.id.as_str().into(), Self::Entity),
            Self::List(items) => Self::list(items.iter().map(|item| item.rebound(world)).collect()),
            Self::Map(map) => Self::map(
                map.iter().map(|(key, item)| (key.clone(), item.rebound(world))).collect(),
            ),
            Self::Ink(value) => value.rebound(&world.ink),
            plain => plain.clone(),
        }
    }
}
