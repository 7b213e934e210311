//! What scripts can do with a [`Handle`].

use std::slice;

use super::{set_natives, text, walk};
use crate::script::handle::Handle;
use crate::script::raw::{Exit, LuaValue, Outcome, Vm};
use crate::script::{StoryResult, budget, convert};
use crate::world::Value;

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

fn subject(vm: Vm) -> Result<Handle, Exit> {
    match vm.value(1) {
        LuaValue::Handle(handle) => Ok(handle),
        _ => Err("an entity was expected".into()),
    }
}

fn key<'a>(vm: Vm, handle: Handle) -> Result<&'a str, Exit> {
    let LuaValue::Str(name) = vm.value(2) else {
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
    let (handle, context) = (subject(vm)?, vm.context());
    let (name, value) = (key(vm, handle)?, convert::read(vm, 3)?);
    match handle {
        Handle::Entity(entity) => context.act(|story| story.set_attribute(entity, name, value))?,
        Handle::Variables => context.act(|story| story.set_variable(name, value))?,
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
        match vm.value(side) {
            LuaValue::Handle(_) => text::push(vm, side),
            _ => vm.push_copy(side),
        }
    }
    vm.concat(2);
    Ok(1)
}
