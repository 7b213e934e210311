//! The userdata through which Lua reads and writes the story: entities, `story.vars` and the like.

use std::fmt;

use super::{Story, StoryResult};
use crate::world::{EntityKind, EntityRef, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum Handle {
    Entity(EntityRef),
    Variables,
    /// All the entities of a kind, by id.
    Namespace(EntityKind),
}

impl Handle {
    /// Its place in the order of keys.
    pub fn rank(self) -> u64 {
        match self {
            Self::Entity(entity) => entity.index.0.into(),
            Self::Namespace(kind) => u64::MAX - 1 - kind as u64,
            Self::Variables => u64::MAX,
        }
    }

    pub fn get(self, story: &mut dyn Story, name: &str) -> StoryResult<Value> {
        match self {
            Self::Entity(entity) => story.attribute(entity, name),
            Self::Variables => story.variable(name),
            Self::Namespace(kind) => Ok(story.find(kind, name).into()),
        }
    }

    pub fn names(self, story: &mut dyn Story) -> Vec<String> {
        match self {
            Self::Entity(entity) => story.attribute_names(entity),
            Self::Variables => story.variable_names(),
            Self::Namespace(kind) => {
                story.entities(kind).iter().map(|it| it.id.to_string()).collect()
            }
        }
    }
}

impl fmt::Display for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Entity(entity) => f.write_str(&entity.id),
            Self::Variables => f.write_str("story.vars"),
            Self::Namespace(kind) => write!(f, "story.{}", kind.namespace()),
        }
    }
}
