//! Fits words to the commands that every world with rooms has.

use super::grammar::{Matcher, noun};
use super::meaning::{Action, Builtin, Meaning, Precedence};
use super::phrase::{Leniency, Namer};
use super::reach::Reach;
use super::verbs::{SHORT_DIRECTIONS, VERBS};
use super::words::{Word, after, likeness};
use crate::world::{EntityId, EntityKind};

/// The library has its own commands in place of the others.
const KEPT_BY_LIBRARY: [&str; 5] = ["go", "items", "npcs", "view quests", "help"];

/// With the library, these go through a door or into a room that is named.
const WAYS_IN: [&str; 5] = ["enter", "go through", "go into", "go to", "go"];

fn meaning(text: String, builtin: Builtin, precedence: Precedence) -> Meaning {
    Meaning { text, action: Action::Builtin(builtin), precedence, nouns: Vec::new(), looseness: 0 }
}

/// Every meaning of the words: the world's commands first, and then the built-in ones.
pub(super) fn all_meanings(reach: &Reach, words: &[Word], leniency: Leniency) -> Vec<Meaning> {
    let mut matcher = Matcher::new(reach, leniency);
    matcher.fit_declared(words);
    add_builtin(&mut matcher, words);
    matcher.meanings
}

fn add_builtin(matcher: &mut Matcher, words: &[Word]) {
    let reach = matcher.reach;
    let is_kept = |verb: &str| !reach.has_library() || KEPT_BY_LIBRARY.contains(&verb);
    for (verb, synonyms) in VERBS.into_iter().filter(|(verb, _)| is_kept(verb)) {
        for rest in [verb].iter().chain(synonyms).filter_map(|typed| after(typed, words)) {
            match rest {
                _ if verb == "go" => {
                    let exit = exit_in_direction(reach, rest);
                    matcher.meanings.extend(going(reach, exit, Precedence::GoDirection));
                }
                [] => matcher.meanings.extend(alone(reach, verb)),
                _ => add_applied(matcher, verb, rest),
            }
        }
    }
    let exit = exit_in_direction(reach, words);
    matcher.meanings.extend(going(reach, exit, Precedence::BareDirection));
    if reach.has_library() && matcher.leniency >= Leniency::Loose {
        let mut rests = WAYS_IN.iter().filter_map(|verb| after(verb, words));
        let exit =
            rests.find_map(|rest| exit_by_name(reach, rest)).or_else(|| only_way_out(reach, words));
        matcher.meanings.extend(going(reach, exit, Precedence::Last));
    }
}

fn add_applied(matcher: &mut Matcher, verb: &str, words: &[Word]) {
    let (reach, phrase) = (matcher.reach, matcher.phrase(words));
    let meanings = matcher.named(&phrase).into_iter().filter_map(|thing| {
        let (builtin, precedence) = applied_to(reach, verb, thing)?;
        let (noun, looseness) = noun(&phrase, thing)?;
        let text = format!("{verb} {}", reach.id(thing));
        Some(Meaning { nouns: vec![noun], looseness, ..meaning(text, builtin, precedence) })
    });
    matcher.meanings.extend(meanings);
}

fn going(reach: &Reach, exit: Option<usize>, precedence: Precedence) -> Option<Meaning> {
    let (room, exit) = reach.room.zip(exit)?;
    let direction = &reach.reader.world.entity(room).exits[exit].direction;
    Some(meaning(format!("go {direction}"), Builtin::Go(room, exit), precedence))
}

fn exit_in_direction(reach: &Reach, words: &[Word]) -> Option<usize> {
    let exits = || {
        reach
            .room
            .into_iter()
            .flat_map(|room| reach.reader.world.entity(room).exits.iter().enumerate())
    };
    let closest =
        exits().filter_map(|(at, exit)| Some((likeness(words, &exit.direction)?, at))).min();
    let position = closest.map(|(_, at)| at).or_else(|| {
        let is_typed =
            |(short, _): &&(&str, &str)| matches!(words, [word] if word.folded == *short);
        let (_, direction) = SHORT_DIRECTIONS.iter().find(is_typed)?;
        exits().position(|(_, exit)| *exit.direction == **direction)
    })?;
    let (_, exit) = exits().nth(position)?;
    exit.door.is_none_or(|door| !reach.reader.is_hidden(door)).then_some(position)
}

/// The one exit whose door or destination the words name.
fn exit_by_name(reach: &Reach, words: &[Word]) -> Option<usize> {
    let mut named = reach.reader.exits_of(reach.room?).filter(|(_, exit)| {
        let things: Vec<_> = exit.door.into_iter().chain([exit.to]).collect();
        let namer = Namer { reader: reach.reader, things: &things, leniency: Leniency::Loose };
        things.iter().any(|thing| namer.phrase(words).things.contains_key(thing))
    });
    let (position, _) = named.next()?;
    named.next().is_none().then_some(position)
}

/// In a room with one exit, `out` takes it.
fn only_way_out(reach: &Reach, words: &[Word]) -> Option<usize> {
    let words = after("go", words).unwrap_or(words);
    after("out", words).filter(|rest| rest.is_empty())?;
    let mut exits = reach.reader.exits_of(reach.room?);
    let (position, _) = exits.next()?;
    exits.next().is_none().then_some(position)
}

fn alone(reach: &Reach, verb: &str) -> Option<Meaning> {
    let builtin = match verb {
        "look" => Builtin::Look(reach.room?),
        "wait" => return reach.room.map(|_| meaning(verb.into(), Builtin::Wait, Precedence::Last)),
        "inventory" => Builtin::Inventory,
        "items" => Builtin::List(EntityKind::Item),
        "npcs" => Builtin::List(EntityKind::Npc),
        "view quests" => Builtin::Quests,
        "help" => Builtin::Help,
        _ => return None,
    };
    Some(meaning(verb.into(), builtin, Precedence::Builtin))
}

pub(super) fn applied_to(
    reach: &Reach,
    verb: &str,
    thing: EntityId,
) -> Option<(Builtin, Precedence)> {
    let reader = reach.reader;
    let is_classic_takeable = || {
        let commands = &reader.world.entity(thing).commands;
        reach.is_classic(thing) && commands.iter().any(|command| &*command.verb == "take")
    };
    let is_droppable =
        || reach.room.is_some() && (reader.is_portable(thing) || is_classic_takeable());
    let builtin = match verb {
        "look" | "examine" => Builtin::Look(thing),
        "inventory" if reader.is_carried(thing) => Builtin::Look(thing),
        "take" if reader.is_carried(thing) => {
            return Some((Builtin::Take(thing), Precedence::Needless));
        }
        "take" if reader.is_portable(thing) => Builtin::Take(thing),
        "drop" if reader.is_carried(thing) && is_droppable() => Builtin::Drop(thing),
        "talk" if reader.world.entity(thing).on_talk.is_some() => Builtin::Talk(thing),
        "talk" if reach.kind(thing) == EntityKind::Npc => {
            return Some((Builtin::Talk(thing), Precedence::Needless));
        }
        _ => return None,
    };
    Some((builtin, Precedence::Builtin))
}
