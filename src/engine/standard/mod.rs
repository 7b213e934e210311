//! The part of the standard library that WDL++ cannot express: its functions, what the player can
//! see, and what its rules would do.

mod rules;
mod sight;

use std::sync::Arc;

pub(super) use self::rules::Attempt;
use super::Key;
use super::error::{RunResult, quoted, raise};
use super::messages::Article;
use super::operators::described;
use super::reader::Reader;
use crate::source::did_you_mean;
use crate::world::{ATTR, EntityId, EntityKind, Message, StandardFunction, Value};

pub(super) fn call(reader: Reader, function: StandardFunction, args: &[Value]) -> RunResult<Value> {
    use StandardFunction as F;
    let arg = |at: usize| args.get(at).unwrap_or(&Value::Nil);
    let entity = |at| match reader.any_entity(arg(at)) {
        Some(entity) => Ok(entity.index),
        None => {
            raise(format!("`{}` needs an entity, but has {}", function.name(), described(arg(at))))
        }
    };
    let list = |things: Vec<EntityId>| {
        Value::list(things.into_iter().map(|it| reader.entity_ref(it).into()).collect())
    };
    Ok(match function {
        F::The => Value::Str(phrase(reader, arg(0), Article::Definite)?),
        F::A => Value::Str(phrase(reader, arg(0), Article::Indefinite)?),
        F::CapitalThe => Value::Str(capitalised(&phrase(reader, arg(0), Article::Definite)?)),
        F::CapitalA => Value::Str(capitalised(&phrase(reader, arg(0), Article::Indefinite)?)),
        F::Is => {
            let verb = if is_plural(reader, arg(0)) { Message::Are } else { Message::Is };
            Value::Str(reader.message(verb, &[])?)
        }
        F::Prose => prose(reader, entity(0)?, arg(1))?,
        F::Message => {
            Value::Str(reader.message(message_named(arg(0))?, args.get(1..).unwrap_or(&[]))?)
        }
        F::CanSee => reader.can_see(entity(0)?).into(),
        F::CanSeeInto => reader.can_see_into(entity(0)?).into(),
        F::CanTalk => reader.world.entity(entity(0)?).on_talk.is_some().into(),
        F::Barrier => reader.barrier(entity(0)?).map(|it| reader.entity_ref(it)).into(),
        F::Encloses => reader.encloses(entity(0)?, entity(1)?).into(),
        F::IsLit => reader.is_lit().into(),
        F::IsClosed => reader.is_closed(entity(0)?).into(),
        F::IsNpc => arg(0).as_entity().is_some_and(|it| it.kind == EntityKind::Npc).into(),
        F::IsPortable => reader.is_portable(entity(0)?).into(),
        F::Listed => {
            let place = entity(0)?;
            let mut things = reader.directly_in(place);
            things.retain(|&it| place == EntityId::PLAYER || !reader.has(it, ATTR.scenery));
            list(things)
        }
        F::Load => {
            let things = reader.contents(entity(0)?);
            Value::Int(things.into_iter().filter(|&it| !reader.has(it, ATTR.worn)).count() as i64)
        }
        F::Exits => {
            let exits = reader.room().into_iter().flat_map(|room| reader.exits_of(room.index));
            Value::list(exits.map(|(_, exit)| Value::Str(exit.direction.clone())).collect())
        }
        F::Direction => {
            let to = entity(1)?;
            let exit = reader.exits_of(entity(0)?).find(|(_, exit)| exit.to == to);
            exit.map_or(Value::Nil, |(_, exit)| Value::Str(exit.direction.clone()))
        }
        F::Timers => {
            let owners = reader.world.standard.iter().flat_map(|library| &library.timers);
            list(owners.copied().filter(|&it| reader.has(it, ATTR.timer)).collect())
        }
        F::Walkers => {
            let npcs = reader.world.entities_of(EntityKind::Npc).iter().map(|npc| npc.this.index);
            list(npcs.filter(|&npc| is_walker(reader, npc)).collect())
        }
        F::Displayed => {
            let running = reader.state.top_block().zip(reader.world.standard.as_ref());
            let only_says = running.is_some_and(|(top, it)| it.displays.contains(&top.routine.id));
            (!(only_says && reader.is_searching())).into()
        }
    })
}

/// Values other than entities stand as they are.
fn phrase(reader: Reader, value: &Value, article: Article) -> RunResult<Arc<str>> {
    let values = value.as_list().unwrap_or(std::slice::from_ref(value));
    let one = |value: &Value| match value.as_entity() {
        Some(thing) => reader.noun_phrase(thing.index, article),
        None => Ok(value.to_string().into()),
    };
    reader.series(&values.iter().map(one).collect::<RunResult<Vec<_>>>()?, Message::And)
}

fn capitalised(text: &str) -> Arc<str> {
    let mut chars = text.chars();
    let first = chars.next().into_iter().flat_map(char::to_uppercase);
    first.chain(chars).collect::<String>().into()
}

fn is_plural(reader: Reader, value: &Value) -> bool {
    match value.as_list().unwrap_or(std::slice::from_ref(value)) {
        [] => false,
        [only] => only.as_entity().is_some_and(|thing| reader.has(thing.index, ATTR.plural)),
        _ => true,
    }
}

fn prose(reader: Reader, owner: EntityId, name: &Value) -> RunResult<Value> {
    let Some(name) = name.as_str() else {
        return raise(format!("`prose` needs an attribute's name, but has {}", described(name)));
    };
    let Some(name) = reader.known_name(name)? else { return Ok(Value::Nil) };
    reader.note_read_of_attribute(owner, name);
    Ok(reader.prose(owner, name)?.map_or(Value::Nil, Value::Str))
}

fn message_named(id: &Value) -> RunResult<Message> {
    let id = id.to_string();
    Message::named(&id).map_or_else(
        || {
            let hint = did_you_mean(&id, Message::ALL.iter().map(|message| message.id()));
            raise(format!("there is no message {}{hint}", quoted(&id)))
        },
        Ok,
    )
}

fn is_walker(reader: Reader, npc: EntityId) -> bool {
    let route = reader.get(Key::Attr(npc, ATTR.route));
    route.as_list().is_some_and(|rooms| !rooms.is_empty()) && reader.location(npc).is_some()
}
