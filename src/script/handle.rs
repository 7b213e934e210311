//! The userdata through which Lua reads and writes the story: entities, `story.vars` and the like.

use std::{fmt, slice};

use super::library::{set_natives, text, walk};
use super::raw::{Exit, Item, Outcome, Slot, Vm};
use super::{Story, StoryResult, budget, convert};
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

    fn get(self, story: &mut dyn Story, name: &str) -> StoryResult<Value> {
        match self {
            Self::Entity(entity) => story.attribute(entity, name),
            Self::Variables => story.variable(name),
            Self::Namespace(kind) => Ok(story.find(kind, name).into()),
        }
    }

    fn names(self, story: &mut dyn Story) -> Vec<String> {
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

pub fn open(vm: Vm) {
    vm.push_handle_metatable();
    set_natives(
        vm,
        &[
            ("__index", index),
            ("__newindex", assign),
            ("__pairs", pairs),
            ("__tostring", name),
            ("__concat", join),
        ],
    );
    vm.push_str("entity");
    vm.raw_set_field(-2, "__metatable");
    vm.pop(1);
}

/// An entity is always the same userdata, so it can be compared and used as a key.
pub fn push_entity(vm: Vm, entity: EntityRef) {
    vm.push_slot(Slot::Entities);
    vm.raw_get_at(-1, entity.index.0.into());
    if vm.is_nil(-1) {
        vm.pop(1);
        vm.push_handle(Handle::Entity(entity));
        vm.push_copy(-1);
        vm.raw_set_at(-3, entity.index.0.into());
    }
    vm.remove(-2);
}

fn subject(vm: Vm) -> Result<Handle, Exit> {
    match vm.item(1) {
        Item::Handle(handle) => Ok(handle),
        _ => Err("an entity was expected".into()),
    }
}

fn key<'a>(vm: Vm, handle: Handle) -> Result<&'a str, Exit> {
    let Item::Str(name) = vm.item(2) else {
        return Err(format!("`{handle}` is indexed by name, not by a {}", vm.type_name(2)).into());
    };
    budget::spend(vm, name.len() / budget::BYTES_PER_STEP)?;
    str::from_utf8(name).map_err(|_| "a name must be UTF-8 text".into())
}

fn index(vm: Vm) -> Outcome {
    let handle = subject(vm)?;
    let name = key(vm, handle)?;
    let value = vm.context().link.story(|story| handle.get(story, name))?;
    convert::push_all(vm, slice::from_ref(&value))
}

fn assign(vm: Vm) -> Outcome {
    let (handle, link) = (subject(vm)?, &vm.context().link);
    let (name, value) = (key(vm, handle)?, convert::read(vm, 3)?);
    match handle {
        Handle::Entity(entity) => link.story(|story| story.set_attribute(entity, name, value))?,
        Handle::Variables => link.story(|story| story.set_variable(name, value))?,
        Handle::Namespace(_) => return Err(format!("`{handle}` cannot be assigned to").into()),
    }
    Ok(0)
}

/// Walks a copy of what the handle holds.
fn pairs(vm: Vm) -> Outcome {
    let handle = subject(vm)?;
    let copy = vm.context().link.story(|story| {
        let names = handle.names(story);
        let entries =
            names.into_iter().map(|name| Ok((name.as_str().into(), handle.get(story, &name)?)));
        entries.collect::<StoryResult<_>>().map(Value::map)
    })?;
    convert::push_all(vm, &[copy])?;
    vm.replace(1);
    walk::start(vm)
}

fn name(vm: Vm) -> Outcome {
    vm.push_str(subject(vm)?.to_string());
    Ok(1)
}

fn join(vm: Vm) -> Outcome {
    for side in [1, 2] {
        match vm.item(side) {
            Item::Handle(_) => text::push(vm, side),
            _ => vm.push_copy(side),
        }
    }
    vm.concat(2);
    Ok(1)
}
