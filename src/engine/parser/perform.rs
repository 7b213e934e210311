//! Runs commands.

use super::line::{self, CHAIN};
use super::meaning::{Action, Builtin, Invocation, Meaning};
use super::memory::{Part, Step};
use super::reach::Reach;
use super::refusal;
use super::sentence::{Problem, Sentence};
use crate::engine::error::{Rejection, RunResult};
use crate::engine::executor::Executor;
use crate::engine::reader::Reader;
use crate::engine::state::{Context, Frame, Task};
use crate::engine::{Key, Place, Refusal, rooms};
use crate::world::{EntityId, EntityKind, Message, Value};

/// Starts a recorded line. The story is in the room loop.
pub fn command(exec: &mut Executor, text: &str) -> Result<(), Rejection> {
    let (first, rest) = text.split_once(CHAIN).map_or((text, None), |(a, b)| (a, Some(b.into())));
    let meter = exec.reader().spare_meter();
    let reach = Reach::new(exec.reader().with_meter(&meter));
    let Sentence { mut meanings, .. } =
        reach.read_recorded(first).map_err(|problem| refused(&reach, first, problem))?;
    let (things, list) = things_named(&reach, &meanings);
    let mut memory = exec.state.parser.noting(reach.reader, &things, &list);
    (memory.last, memory.rest) = (Some(first.into()), rest);
    let parts = (meanings.len() > 1).then(|| meanings.iter().map(|it| part(&reach, it)).collect());
    exec.state.parser = memory;
    if meanings.iter().any(|meaning| meaning.takes_turn(exec.world)) {
        exec.push(Frame::Task(Task::EndTurn))?;
    }
    Ok(match parts {
        Some(parts) => exec.push(Frame::Task(Task::Command(Step::Each { parts, next: 0 }))),
        None => start(exec, meanings.swap_remove(0).action),
    }?)
}

pub(super) fn refused(reach: &Reach, text: &str, problem: Problem) -> Refusal {
    refusal::diagnose(reach, text, text.len(), problem).refusal
}

/// What the pronouns may now stand for: the things named, or the door that is gone through, and
/// those of a list.
fn things_named(reach: &Reach, meanings: &[Meaning]) -> (Vec<EntityId>, Vec<EntityId>) {
    let list = meanings.iter().filter_map(Meaning::listed).map(|noun| noun.thing).collect();
    let last = meanings.last();
    let door = last.and_then(|meaning| match meaning.action {
        Action::Builtin(Builtin::Go(room, exit)) => {
            reach.reader.world.entity(room).exits[exit].door
        }
        _ => None,
    });
    (last.iter().flat_map(|it| &it.nouns).map(|noun| noun.thing).chain(door).collect(), list)
}

fn part(reach: &Reach, meaning: &Meaning) -> Part {
    let names_its_thing = match &meaning.action {
        Action::Builtin(builtin) => matches!(builtin, Builtin::Take(_) | Builtin::Drop(_)),
        Action::Declared(invocation) => {
            let command = invocation.command(reach.reader.world);
            reach.standard(command).is_some_and(|wrapper| !wrapper.is_inert)
                && !["examine", "read", "search"].contains(&&*command.verb)
        }
    };
    let owner = meaning.invocation().and_then(|invocation| invocation.owner);
    let things = meaning.nouns.iter().map(|noun| noun.thing).chain(owner);
    let listed = meaning.listed().filter(|_| !names_its_thing);
    Part {
        text: meaning.text.clone(),
        things: things.map(|thing| reach.id(thing).into()).collect(),
        heading: listed.map(|noun| reach.reader.name_of(noun.thing)),
    }
}

pub fn command_step(exec: &mut Executor, step: Step) -> RunResult<()> {
    let Step::Each { parts, next } = step else {
        if exec.state.returned == Value::Bool(false) {
            exec.state.parser.drop_rest();
        }
        return Ok(());
    };
    let Some(part) = parts.get(next) else { return Ok(()) };
    exec.meter.spend(1)?;
    exec.push(Frame::Task(Task::Command(Step::Each { parts: parts.clone(), next: next + 1 })))?;
    if let Some(name) = &part.heading {
        exec.tell(Message::Heading, &[Value::Str(name.clone())])?;
    }
    let named = part.things.iter().flat_map(|id| exec.world.entities_named(id));
    let things = named.filter(|it| matches!(it.kind, EntityKind::Item | EntityKind::Npc));
    match Reach::among(exec.reader(), things.map(|it| it.index)).read_recorded(&part.text) {
        Ok(mut sentence) => start(exec, sentence.meanings.swap_remove(0).action),
        Err(_) => {
            exec.state.parser.drop_rest();
            exec.tell(Message::CannotDo, &[])
        }
    }
}

/// Starts the next command of a chain, if there is one. One that is refused ends the chain.
pub fn continue_line(exec: &mut Executor) -> RunResult<bool> {
    let Some(rest) = exec.state.parser.rest.take() else { return Ok(false) };
    let meter = exec.reader().spare_meter();
    let refusal = match line::canonical(&Reach::new(exec.reader().with_meter(&meter)), &rest) {
        Ok(text) => match command(exec, &text) {
            Ok(()) => {
                exec.state.fired = Some(Vec::new());
                return Ok(true);
            }
            Err(Rejection::Faulted(error)) => return Err(error),
            Err(Rejection::Refused(refusal)) => refusal,
        },
        Err(failure) => {
            exec.state.parser.pending = failure.pending;
            failure.refusal
        }
    };
    exec.reply(refusal.message).map(|()| false)
}

pub(super) fn start(exec: &mut Executor, action: Action) -> RunResult<()> {
    if exec.state.parser.rest.is_some() {
        exec.state.returned = Value::Nil;
        exec.push(Frame::Task(Task::Command(Step::Check)))?;
    }
    let goes_ahead = match action {
        Action::Declared(invocation) => invoke(exec, invocation)?,
        Action::Builtin(Builtin::Go(room, exit)) => {
            let world = exec.world;
            rooms::leave_by(exec, &world.entity(room).exits[exit])?
        }
        Action::Builtin(builtin) => run_builtin(exec, builtin).map(|()| true)?,
    };
    if !goes_ahead {
        exec.state.parser.drop_rest();
    }
    Ok(())
}

/// Calls the command, or else says why not and returns false.
fn invoke(exec: &mut Executor, invocation: Invocation) -> RunResult<bool> {
    let command = invocation.command(exec.world);
    exec.state.here = Place::Block(command.span);
    let eval = invocation.eval(exec.reader());
    if !eval.holds(command.condition.as_ref())? {
        match command.refusal.as_ref().map(|text| eval.text(text)).transpose()? {
            Some(text) => exec.reply(text)?,
            None => exec.tell(Message::BlockedCommand, &[])?,
        }
        return Ok(false);
    }
    let context = eval.context;
    exec.call(command.routine, invocation.locals, context).map(|()| true)
}

fn run_builtin(exec: &mut Executor, builtin: Builtin) -> RunResult<()> {
    use Builtin::{Drop, Go, Help, Inventory, List, Look, Quests, Take, Talk, Wait};
    let world = exec.world;
    if let Look(thing) | Take(thing) | Drop(thing) | Talk(thing) = builtin {
        exec.state.here = Place::Block(world.entity(thing).span);
    }
    let reader = exec.reader();
    let name = |thing| Value::Str(reader.name_of(thing));
    let (message, arg) = match builtin {
        Look(thing) => match reader.long_description(thing)? {
            Some(text) => return exec.reply(text),
            None if thing == EntityId::PLAYER => (Message::LookSelf, None),
            None => (Message::NothingSpecial, None),
        },
        Take(thing) if reader.is_carried(thing) => (Message::AlreadyHeld, None),
        Take(thing) | Drop(thing) => {
            let (message, place) = match builtin {
                Take(_) => (Message::Taken, Some(world.player())),
                _ => (Message::Dropped, reader.room()),
            };
            let name = name(thing);
            rooms::put(exec, &world.entity(thing).this.into(), &place.into())?;
            (message, Some(name))
        }
        Talk(npc) => match world.entity(npc).on_talk {
            Some(talk) => return exec.call(talk, Vec::new(), Context::of(world.entity(npc).this)),
            None => (Message::NothingToSay, Some(name(npc))),
        },
        Wait | Go(..) => (Message::TimePasses, None),
        // What these say decides nothing, and would tie a search to where everything is.
        Inventory | List(_) | Quests | Help if reader.is_searching() => return Ok(()),
        Inventory => (
            Message::Carrying,
            Some(names(reader, reader.visible_in(EntityId::PLAYER), EntityKind::Item)?),
        ),
        List(kind) => {
            let room = reader.room().filter(|_| world.standard.is_none() || reader.is_lit());
            let things = room.map(|room| reader.visible_in(room.index)).unwrap_or_default();
            (Message::SeeHere, Some(names(reader, things, kind)?))
        }
        Quests => match quest_report(reader) {
            Some(report) => return exec.reply(report),
            None => (Message::NoQuests, None),
        },
        Help => {
            let help = Reach::new(reader).help()?;
            return exec.reply(help);
        }
    };
    exec.tell(message, arg.as_slice())
}

fn names(reader: Reader, things: Vec<EntityId>, kind: EntityKind) -> RunResult<Value> {
    let things = things.into_iter().filter(|&thing| reader.entity_ref(thing).kind == kind);
    let names: Vec<_> = things.map(|thing| reader.name_of(thing)).collect();
    let none = if kind == EntityKind::Npc { Message::Nobody } else { Message::Nothing };
    Ok(match names[..] {
        [] => Value::Str(reader.message(none, &[])?),
        _ => names.join(&*reader.message(Message::Comma, &[])?).into(),
    })
}

fn quest_report(reader: Reader) -> Option<String> {
    let lines = reader.world.entities_of(EntityKind::Quest).iter().filter_map(|quest| {
        let state = reader.get(Key::Attr(quest.this.index, "state".into()));
        (state != Value::Nil).then(|| format!("{}: {state}", quest.this.id))
    });
    Some(lines.collect::<Vec<_>>().join("\n")).filter(|report| !report.is_empty())
}
