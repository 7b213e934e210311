//! Ink's values among the machine's.

use std::sync::Arc;

use super::{InkItem, InkList, InkStory, InkValue};
use crate::world::Value;

impl InkValue {
    /// As Lua and games see it. A list is the names of its items.
    pub fn plain(&self) -> Value {
        match self {
            Self::Divert(name) | Self::Variable(name) | Self::Local { name, .. } => {
                name.as_str().into()
            }
            Self::List(list) => {
                Value::list(list.items().iter().map(|item| item.name.as_str().into()).collect())
            }
        }
    }

    /// The same value in an edited story, where items may have moved or gone.
    pub fn rebound(&self, story: &InkStory) -> Value {
        let Self::List(list) = self else { return self.clone().into() };
        let current = |old: &InkItem| {
            story.lists.get(&old.list)?.items().iter().find(|item| item.name == old.name).copied()
        };
        list.items().iter().filter_map(current).collect::<InkList>().or_origins_of(list).into()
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
