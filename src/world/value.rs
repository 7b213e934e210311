//! The values that a story computes with. Copies of a list or map share storage until one is changed.

use std::collections::BTreeMap;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{InkValue, Opaque};
use crate::source::Atom;

/// How deeply lists and maps may nest, so that walking a value cannot overflow the stack.
pub const MAX_VALUE_DEPTH: u32 = 32;

/// An entity's position in its world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntityId(pub u32);

impl EntityId {
    pub const PLAYER: Self = Self(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EntityKind {
    Player,
    Room,
    Item,
    Npc,
    Quest,
    Task,
}

impl EntityKind {
    /// The kinds that have a namespace, which is all but the player.
    pub const NAMED: [Self; 5] = [Self::Room, Self::Item, Self::Npc, Self::Quest, Self::Task];

    pub fn noun(self) -> &'static str {
        match self {
            Self::Player => "player",
            Self::Room => "room",
            Self::Item => "item",
            Self::Npc => "NPC",
            Self::Quest => "quest",
            Self::Task => "task",
        }
    }

    /// The name through which expressions and Lua reach entities of this kind.
    pub fn namespace(self) -> &'static str {
        match self {
            Self::Player => "player",
            Self::Room => "rooms",
            Self::Item => "items",
            Self::Npc => "npcs",
            Self::Quest => "quests",
            Self::Task => "tasks",
        }
    }
}

/// An entity as a value. It carries its name, so it can be shown and saved without its world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EntityRef {
    pub index: EntityId,
    pub kind: EntityKind,
    /// The id as the file spells it.
    pub id: Atom,
}

/// `==` here is identity: `1` and `1.0` differ. The language's looser equality is in the engine.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    #[default]
    Nil,
    Bool(bool),
    Int(i64),
    /// Always finite.
    Float(f64),
    Str(Arc<str>),
    List(Arc<Measured<Vec<Value>>>),
    Map(Arc<Measured<BTreeMap<Arc<str>, Value>>>),
    Entity(EntityRef),
    Ink(Arc<InkValue>),
    Opaque(Opaque),
}

/// A collection that knows its size and depth, so that limits are checked without walking it.
#[derive(Clone, Debug, PartialEq)]
pub struct Measured<T> {
    pub(super) weight: usize,
    pub(super) depth: u32,
    pub(super) items: T,
}

impl<T> Deref for Measured<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.items
    }
}

fn measure<'a>(values: impl Iterator<Item = &'a Value>) -> (usize, u32) {
    values.fold((size_of::<Value>(), 1), |(weight, depth), value| {
        (weight.saturating_add(value.weight()), depth.max(value.depth() + 1))
    })
}

impl Value {
    pub fn list(items: Vec<Value>) -> Self {
        let (weight, depth) = measure(items.iter());
        Self::List(Arc::new(Measured { weight, depth, items }))
    }

    pub fn map(items: BTreeMap<Arc<str>, Value>) -> Self {
        let (weight, depth) = measure(items.values());
        let weight = weight.saturating_add(items.keys().map(|key| key.len()).sum());
        Self::Map(Arc::new(Measured { weight, depth, items }))
    }

    /// Roughly the bytes that the value would take if nothing in it were shared.
    pub fn weight(&self) -> usize {
        match self {
            Self::Str(text) => size_of::<Self>() + text.len(),
            Self::Ink(value) => size_of::<Self>() + value.weight(),
            Self::List(list) => list.weight,
            Self::Map(map) => map.weight,
            Self::Opaque(opaque) => opaque.weight(),
            _ => size_of::<Self>(),
        }
    }

    /// The levels of lists and maps in the value.
    pub fn depth(&self) -> u32 {
        match self {
            Self::List(list) => list.depth,
            Self::Map(map) => map.depth,
            _ => 0,
        }
    }

    pub fn is_truthy(&self) -> bool {
        !matches!(self, Self::Nil | Self::Bool(false))
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Str(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_int(&self) -> Option<i64> {
        match self {
            Self::Int(number) => Some(*number),
            _ => None,
        }
    }

    pub fn as_float(&self) -> Option<f64> {
        match self {
            Self::Int(number) => Some(*number as f64),
            Self::Float(number) => Some(*number),
            _ => None,
        }
    }

    pub fn as_list(&self) -> Option<&[Value]> {
        match self {
            Self::List(list) => Some(list),
            _ => None,
        }
    }

    pub fn as_entity(&self) -> Option<EntityRef> {
        match self {
            Self::Entity(entity) => Some(*entity),
            _ => None,
        }
    }

    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Nil | Self::Opaque(_) => "nil",
            Self::Bool(_) => "boolean",
            Self::Int(_) => "integer",
            Self::Float(_) => "float",
            Self::Str(_) => "string",
            Self::List(_) => "list",
            Self::Map(_) => "map",
            Self::Entity(entity) => entity.kind.noun(),
            Self::Ink(value) => value.type_name(),
        }
    }

    /// Like [`Self::literal`], but short enough for one row.
    pub fn brief(&self) -> String {
        const LONGEST: usize = 200;
        match self {
            Self::List(list) if self.weight() > 10 * LONGEST => format!("[{} items]", list.len()),
            Self::Map(map) if self.weight() > 10 * LONGEST => format!("{{{} entries}}", map.len()),
            Self::Str(text) if text.len() > LONGEST => {
                format!("'{}…'", &text[..text.floor_char_boundary(LONGEST)])
            }
            _ => self.literal().to_string(),
        }
    }

    /// The value as an expression would spell it: like `Display`, but with strings in quotes.
    pub fn literal(&self) -> impl fmt::Display {
        fmt::from_fn(move |f| match self {
            Self::Str(text) => write!(f, "'{}'", text.replace('\'', "''")),
            Self::Ink(value) => f.write_str(&value.literal()),
            other => write!(f, "{other}"),
        })
    }
}

/// The value as `say` shows it.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = |index| if index == 0 { "" } else { ", " };
        match self {
            Self::Nil | Self::Opaque(_) => f.write_str("nil"),
            Self::Bool(flag) => write!(f, "{flag}"),
            Self::Int(number) => write!(f, "{number}"),
            Self::Float(number) => write!(f, "{number:?}"),
            Self::Str(text) => f.write_str(text),
            Self::Entity(entity) => f.write_str(&entity.id),
            Self::Ink(value) => value.fmt(f),
            Self::List(list) => {
                f.write_str("[")?;
                for (index, item) in list.iter().enumerate() {
                    write!(f, "{}{}", separator(index), item.literal())?;
                }
                f.write_str("]")
            }
            Self::Map(map) => {
                f.write_str("{")?;
                for (index, (key, item)) in map.iter().enumerate() {
                    write!(f, "{}{key}: {}", separator(index), item.literal())?;
                }
                f.write_str("}")
            }
        }
    }
}

/// Floats are finite, so equality is reflexive.
impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
        match self {
            Self::Nil => {}
            Self::Opaque(opaque) => opaque.hash(state),
            Self::Bool(flag) => flag.hash(state),
            Self::Int(number) => number.hash(state),
            // Adding zero turns -0.0 into 0.0, which it equals.
            Self::Float(number) => (number + 0.0).to_bits().hash(state),
            Self::Str(text) => text.hash(state),
            Self::List(list) => list.items.hash(state),
            Self::Map(map) => map.items.hash(state),
            Self::Entity(entity) => entity.index.hash(state),
            Self::Ink(value) => value.hash(state),
        }
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Self::Int(number)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Str(text.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Str(text.into())
    }
}

impl From<EntityRef> for Value {
    fn from(entity: EntityRef) -> Self {
        Self::Entity(entity)
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Nil, Into::into)
    }
}
