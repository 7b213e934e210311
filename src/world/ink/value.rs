//! The values that only ink has.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::source::Atom;

/// It names everything that it refers to, so it can be shown and saved without its world.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InkValue {
    /// The path of a knot, stitch or label.
    Divert(Atom),
    List(InkList),
    /// A `ref` parameter that stands for a variable.
    Variable(Atom),
    /// A `ref` parameter that stands for a local, this many frames below its own.
    Local {
        distance: u32,
        name: Atom,
    },
}

/// A set of items, from any number of `LIST`s.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct InkList {
    /// Sorted, with no repeats.
    items: Vec<InkItem>,
    /// The `LIST`s that an empty one came from, for `LIST_ALL`. One with items has none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    origins: Vec<Atom>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct InkItem {
    pub value: i32,
    pub list: Atom,
    pub name: Atom,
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

    pub fn origins(&self) -> Vec<Atom> {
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
}

/// As ink prints it.
impl fmt::Display for InkValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = match self {
            Self::List(list) => list,
            Self::Divert(name) | Self::Variable(name) | Self::Local { name, .. } => {
                return f.write_str(name);
            }
        };
        let separator = |index| if index == 0 { "" } else { ", " };
        let mut items = list.items.iter().enumerate();
        items.try_for_each(|(index, item)| write!(f, "{}{}", separator(index), item.name))
    }
}
