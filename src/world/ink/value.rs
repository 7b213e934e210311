//! The values that only ink has.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use ustr::Ustr;

use super::InkStory;
use crate::world::Value;

/// It names everything that it refers to, so it can be shown and saved without its world.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InkValue {
    /// The path of a knot, stitch or label.
    Divert(Ustr),
    List(InkList),
    /// A `ref` parameter that stands for a variable.
    Variable(Ustr),
    /// A `ref` parameter that stands for a local, this many frames below its own.
    Local {
        distance: u32,
        name: Ustr,
    },
}

/// A set of items, from any number of `LIST`s.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct InkList {
    /// Sorted, with no repeats.
    items: Vec<InkItem>,
    /// The `LIST`s that an empty one came from, for `LIST_ALL`. One with items has none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    origins: Vec<Ustr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct InkItem {
    pub value: i32,
    pub list: Ustr,
    pub name: Ustr,
}

impl FromIterator<InkItem> for InkList {
    fn from_iter<I: IntoIterator<Item = InkItem>>(items: I) -> Self {
        let mut items: Vec<_> = items.into_iter().collect();
        items.sort();
        items.dedup();
        Self { items, origins: Vec::new() }
    }
}

impl InkList {
    pub fn items(&self) -> &[InkItem] {
        &self.items
    }

    pub fn contains(&self, item: &InkItem) -> bool {
        self.items.binary_search(item).is_ok()
    }

    pub fn origins(&self) -> Vec<Ustr> {
        let mut origins: Vec<_> = self.items.iter().map(|item| item.list).collect();
        origins.extend(&self.origins);
        origins.sort();
        origins.dedup();
        origins
    }

    /// If it is empty, it remembers where the other's items came from.
    #[must_use]
    pub fn or_origins_of(self, other: &Self) -> Self {
        if self.items.is_empty() { Self { origins: other.origins(), ..self } } else { self }
    }
}

impl InkValue {
    /// As Lua and games see it. A list is the names of its items.
    pub fn plain(&self) -> Value {
        match self {
            Self::Divert(name) | Self::Variable(name) | Self::Local { name, .. } => {
                name.as_str().into()
            }
            Self::List(list) => {
                Value::list(list.items.iter().map(|item| item.name.as_str().into()).collect())
            }
        }
    }

    /// As it would be written in ink.
    pub fn literal(&self) -> String {
        match self {
            Self::Divert(path) => format!("-> {path}"),
            Self::List(_) => format!("({self})"),
            Self::Variable(name) | Self::Local { name, .. } => format!("ref {name}"),
        }
    }

    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Divert(_) => "divert target",
            Self::List(_) => "ink list",
            Self::Variable(_) | Self::Local { .. } => "reference",
        }
    }

    /// Roughly its bytes.
    pub fn weight(&self) -> usize {
        let items = if let Self::List(list) = self { list.items.len() } else { 0 };
        size_of::<Self>() + items * size_of::<InkItem>()
    }

    /// The same value in an edited story, where items may have moved or gone.
    pub fn rebound(&self, story: &InkStory) -> Value {
        let Self::List(list) = self else { return self.clone().into() };
        let current = |old: &InkItem| {
            story.lists.get(&old.list)?.items.iter().find(|item| item.name == old.name).copied()
        };
        list.items.iter().filter_map(current).collect::<InkList>().or_origins_of(list).into()
    }
}

/// As ink prints it.
impl fmt::Display for InkValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self::List(list) = self else { return self.plain().fmt(f) };
        let separator = |index| if index == 0 { "" } else { ", " };
        let mut items = list.items.iter().enumerate();
        items.try_for_each(|(index, item)| write!(f, "{}{}", separator(index), item.name))
    }
}

impl From<InkValue> for Value {
    fn from(value: InkValue) -> Self {
        Self::Ink(Arc::new(value))
    }
}

impl From<InkList> for Value {
    fn from(list: InkList) -> Self {
        InkValue::List(list).into()
    }
}

impl Value {
    pub fn as_ink(&self) -> Option<&InkValue> {
        if let Self::Ink(value) = self { Some(value) } else { None }
    }

    pub fn as_ink_list(&self) -> Option<&InkList> {
        if let InkValue::List(list) = self.as_ink()? { Some(list) } else { None }
    }

    /// One of ink's floats, as the 64-bit float that is written with the same digits. So `0.1`
    /// is `0.1` to the rest of the world too.
    pub fn ink_float(number: f32) -> Option<Self> {
        let wide = match number.fract() == 0.0 {
            true => f64::from(number),
            false => number.to_string().parse().ok()?,
        };
        wide.is_finite().then_some(Self::Float(wide))
    }
}
