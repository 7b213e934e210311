//! The `story` table.

use super::{set_natives, text};
use crate::script::handle::Handle;
use crate::script::raw::{Exit, LuaValue, Outcome, Vm};
use crate::script::{Request, Role, Story, StoryResult, convert};
use crate::world::{EntityKind, Value};

pub fn push(vm: Vm) {
    vm.push_table(0, 0);
    set_natives(
        vm,
        &[
            ("say", say),
            ("emit", emit),
            ("call", call),
            ("has", has),
            ("give", give),
            ("remove", |vm| put(vm, thing(vm, 1)?, Value::Nil)),
            ("move", move_thing),
            ("teleport", |vm| Err(Exit::Ask(Request::Teleport(thing(vm, 1)?)))),
            ("win", |_| Err(Exit::Ask(Request::Win))),
            ("lose", |_| Err(Exit::Ask(Request::Lose))),
            ("choose", choose),
            ("wait", wait),
        ],
    );
    vm.push_handle(Handle::Variables);
    vm.raw_set_field(-2, "vars");
    vm.push_table(0, 0);
    set_natives(vm, &[("__index", index), ("__newindex", assign)]);
    vm.push_str("story");
    vm.raw_set_field(-2, "__metatable");
    // `pairs(story)` does not list the namespaces.
    for kind in EntityKind::NAMED {
        vm.push_handle(Handle::Namespace(kind));
        vm.raw_set_field(-2, kind.namespace());
    }
    vm.set_metatable(-2);
}

fn ask<T>(vm: Vm, question: impl FnOnce(&mut dyn Story) -> StoryResult<T>) -> Result<T, Exit> {
    Ok(vm.context().link.story(question)?)
}

fn act(vm: Vm, change: impl FnOnce(&mut dyn Story) -> StoryResult<()>) -> Outcome {
    Ok(vm.context().act(change).map(|()| 0)?)
}

fn role(key: LuaValue) -> Option<Role> {
    match key {
        LuaValue::Str(b"player") => Some(Role::Player),
        LuaValue::Str(b"room") => Some(Role::Room),
        LuaValue::Str(b"self") => Some(Role::This),
        LuaValue::Str(b"target") => Some(Role::Target),
        _ => None,
    }
}

fn index(vm: Vm) -> Outcome {
    if let Some(role) = role(vm.value(2)) {
        return convert::push_all(vm, &[ask(vm, |story| Ok(story.role(role)))?]);
    }
    vm.push_metatable(1);
    vm.push_copy(2);
    vm.raw_get(-2);
    Ok(matches!(vm.value(-1), LuaValue::Handle(_)).into())
}

fn assign(vm: Vm) -> Outcome {
    match role(vm.value(2)) {
        Some(Role::Room) => Err("`story.room` cannot be assigned to: use `story.teleport`".into()),
        Some(_) => Err(format!("`story.{}` cannot be assigned to", vm.check_str(2)).into()),
        None => {
            vm.raw_set(1);
            Ok(0)
        }
    }
}

/// Catches `story:say(…)`, which passes the table itself first.
fn refuse_method_call(vm: Vm) -> Result<(), Exit> {
    if vm.value(1) == LuaValue::Table && vm.push_metafield(1, c"__metatable") {
        if vm.value(-1) == LuaValue::Str(b"story") {
            return Err("call the story's functions with a dot, as in `story.say(…)`".into());
        }
        vm.pop(1);
    }
    Ok(())
}

fn name<'a>(vm: Vm, argument: i32) -> Result<&'a str, Exit> {
    refuse_method_call(vm)?;
    Ok(vm.check_str(argument))
}

fn thing(vm: Vm, argument: i32) -> Result<Value, Exit> {
    check_thing(vm, argument)?;
    convert::read(vm, argument)
}

fn check_thing(vm: Vm, argument: i32) -> Result<(), Exit> {
    refuse_method_call(vm)?;
    let is_thing =
        matches!(vm.value(argument), LuaValue::Handle(Handle::Entity(_)) | LuaValue::Str(_));
    vm.check(is_thing, argument, c"an entity or its id expected");
    Ok(())
}

fn say(vm: Vm) -> Outcome {
    refuse_method_call(vm)?;
    vm.check_any(1);
    if vm.top() == 1 && vm.value(1) == LuaValue::Table && !text::has_own(vm, 1) {
        let text = convert::read(vm, 1)?.to_string();
        return act(vm, |story| story.say(&text));
    }
    text::push_joined(vm, b" ")?;
    let text = String::from_utf8_lossy(vm.check_bytes(-1));
    act(vm, |story| story.say(&text))
}

fn emit(vm: Vm) -> Outcome {
    let (name, args) = (name(vm, 1)?, convert::read_from(vm, 2)?);
    act(vm, |story| story.emit(name, args))
}

fn call(vm: Vm) -> Outcome {
    let (action, args) = (name(vm, 1)?.into(), convert::read_from(vm, 2)?);
    Err(Exit::Ask(Request::Call { action, args }))
}

fn has(vm: Vm) -> Outcome {
    let item = thing(vm, 1)?;
    vm.push_bool(ask(vm, |story| story.has(&item))?);
    Ok(1)
}

fn give(vm: Vm) -> Outcome {
    put(vm, thing(vm, 1)?, ask(vm, |story| Ok(story.role(Role::Player)))?)
}

fn move_thing(vm: Vm) -> Outcome {
    check_thing(vm, 2)?;
    put(vm, thing(vm, 1)?, convert::read(vm, 2)?)
}

fn put(vm: Vm, thing: Value, place: Value) -> Outcome {
    act(vm, |story| story.put(&thing, &place))
}

fn choose(vm: Vm) -> Outcome {
    let labels =
        texts(vm, "`story.choose` needs a list of options, as in `story.choose{'Yes', 'No'}`")?;
    Err(Exit::Ask(Request::Choose(labels.into_iter().map(Into::into).collect())))
}

fn wait(vm: Vm) -> Outcome {
    let names = texts(vm, "`story.wait` needs the names of events, as in `story.wait('knock')`")?;
    Err(Exit::Ask(Request::Wait(names)))
}

/// The arguments, or the list that is the only argument, as text.
fn texts(vm: Vm, usage: &str) -> Result<Vec<String>, Exit> {
    refuse_method_call(vm)?;
    let args = convert::read_from(vm, 1)?;
    let values = match &args[..] {
        [Value::List(list)] => &list[..],
        all => all,
    };
    let text = |value: &Value| match value {
        Value::Nil | Value::Bool(_) | Value::List(_) | Value::Map(_) => None,
        _ => Some(value.to_string()),
    };
    let texts: Option<Vec<String>> = values.iter().map(text).collect();
    Ok(texts.filter(|texts| !texts.is_empty()).ok_or(usage)?)
}
