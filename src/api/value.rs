//! Values as a game sees them.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use crate::engine::{Refusal, RefusalCode, to_json, too_deep};
use crate::world::{self, MAX_VALUE_DEPTH};

/// A value that passes between a story and a game. An entity is its id, as a string.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// No value.
    #[default]
    Nil,
    /// `true` or `false`.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// A story refuses one that is not finite.
    Float(f64),
    /// Text, or an entity's id.
    String(String),
    /// Values in order.
    List(Vec<Value>),
    /// Values by name.
    Map(BTreeMap<String, Value>),
}

impl Value {
    /// The text, if it is a string.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    /// The number, if it is a whole one.
    pub fn as_int(&self) -> Option<i64> {
        if let Self::Int(number) = self { Some(*number) } else { None }
    }

    /// The number, whole or not.
    pub fn as_float(&self) -> Option<f64> {
        if let Self::Float(number) = self { Some(*number) } else { Some(self.as_int()? as f64) }
    }

    pub(super) fn of_story(value: &world::Value) -> Self {
        Self::of_json(&to_json(value))
    }

    pub(super) fn of_json(json: &Json) -> Self {
        match json {
            Json::Null => Self::Nil,
            Json::Bool(flag) => Self::Bool(*flag),
            Json::Number(number) => {
                let float = || number.as_f64().map(Self::Float);
                number.as_i64().map(Self::Int).or_else(float).unwrap_or_default()
            }
            Json::String(text) => Self::String(text.clone()),
            Json::Array(items) => Self::List(items.iter().map(Self::of_json).collect()),
            Json::Object(map) => {
                Self::Map(map.iter().map(|(key, it)| (key.clone(), Self::of_json(it))).collect())
            }
        }
    }

    /// `depth` counts the lists and maps around it.
    pub(super) fn for_story(&self, depth: u32) -> Result<world::Value, Refusal> {
        let inner = |value: &Self| value.for_story(depth + 1);
        Ok(match self {
            Self::List(_) | Self::Map(_) if depth == MAX_VALUE_DEPTH => {
                return RefusalCode::TooLarge.refuse(too_deep());
            }
            Self::Float(number) if !number.is_finite() => {
                return RefusalCode::BadArgument
                    .refuse(format!("A story's numbers are finite, and this one is {number}."));
            }
            Self::Nil => world::Value::Nil,
            Self::Bool(flag) => (*flag).into(),
            Self::Int(number) => (*number).into(),
            Self::Float(number) => world::Value::Float(*number),
            Self::String(text) => text.as_str().into(),
            Self::List(items) => {
                world::Value::list(items.iter().map(inner).collect::<Result<_, _>>()?)
            }
            Self::Map(map) => {
                let entries = map.iter().map(|(key, it)| Ok((key.as_str().into(), inner(it)?)));
                world::Value::map(entries.collect::<Result<_, Refusal>>()?)
            }
        })
    }
}

macro_rules! from {
    ($($type:ty => $variant:ident),*) => {$(
        impl From<$type> for Value {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

from!(bool => Bool, i32 => Int, u32 => Int, i64 => Int, f32 => Float, f64 => Float);
from!(&str => String, String => String, Vec<Value> => List, BTreeMap<String, Value> => Map);
