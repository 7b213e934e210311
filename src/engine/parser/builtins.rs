//! The commands that every world with rooms has.

use super::words::{Word, after, likeness};
use super::{Deed, Meaning, Precedence, Scene};
use crate::engine::error::RunResult;
use crate::engine::executor::Executor;
use crate::engine::reader::Reader;
use crate::engine::state::Context;
use crate::engine::{Key, Place, rooms};
use crate::world::{ATTR, Dialect, EntityId, EntityKind, Shape, Value};

#[derive(Clone, Copy, Debug)]
pub(super) enum Builtin {
    /// A room, and a position among its exits.
    Go(EntityId, usize),
    Look(EntityId),
    Take(EntityId),
    Drop(EntityId),
    Talk(EntityId),
    Inventory,
    /// The things of one kind in the room.
    List(EntityKind),
    Quests,
    Help,
}

impl Builtin {
    pub fn takes_turn(self) -> bool {
        !matches!(self, Self::Inventory | Self::List(_) | Self::Quests | Self::Help)
    }
}

/// Each verb, and the others that mean the same.
const VERBS: [(&str, &[&str]); 11] = [
    ("go", &["walk", "go to", "walk to"]),
    ("look", &["look at"]),
    ("examine", &["x"]),
    ("take", &["pickup", "pick up"]),
    ("drop", &[]),
    ("talk", &["talk to"]),
    ("inventory", &["inv", "i", "view inventory"]),
    ("items", &[]),
    ("npcs", &[]),
    ("view quests", &[]),
    ("help", &[]),
];

const SHORT_DIRECTIONS: [(&str, &str); 10] = [
    ("n", "north"),
    ("s", "south"),
    ("e", "east"),
    ("w", "west"),
    ("u", "up"),
    ("d", "down"),
    ("ne", "northeast"),
    ("nw", "northwest"),
    ("se", "southeast"),
    ("sw", "southwest"),
];

pub(super) fn synonyms_of(verb: &str) -> &'static [&'static str] {
    VERBS.iter().find(|(name, _)| *name == verb).map_or(&[], |(_, synonyms)| synonyms)
}

/// The built-in verb that the words start with, or else the first of them, and what follows.
pub(super) fn split_verb<'w, 'a>(words: &'w [Word<'a>]) -> (&'w str, &'w [Word<'a>]) {
    let spellings = VERBS.iter().flat_map(|(verb, synonyms)| {
        synonyms.iter().chain([verb]).filter_map(move |typed| Some((*verb, after(typed, words)?)))
    });
    let first = words.split_first().map(|(first, rest)| (&*first.folded, rest));
    spellings.min_by_key(|(_, rest)| rest.len()).or(first).unwrap_or(("", words))
}

pub(super) fn is_verb(word: &str) -> bool {
    VERBS.iter().any(|(name, _)| *name == word)
}

fn meaning(text: String, builtin: Builtin, precedence: Precedence) -> Meaning {
    Meaning { text, deed: Deed::Builtin(builtin), precedence, things: Vec::new(), looseness: 0 }
}

impl Scene<'_> {
    pub(super) fn add_builtin_meanings(&self, words: &[Word], meanings: &mut Vec<Meaning>) {
        for (verb, synonyms) in VERBS {
            for rest in [verb].iter().chain(synonyms).filter_map(|typed| after(typed, words)) {
                match rest {
                    _ if verb == "go" => meanings.extend(self.going(rest, Precedence::GoDirection)),
                    [] => meanings.extend(
                        self.alone(verb)
                            .map(|builtin| meaning(verb.into(), builtin, Precedence::Builtin)),
                    ),
                    _ => meanings.extend(self.named(rest).filter_map(|(thing, looseness)| {
                        let (builtin, precedence) = self.applied_to(verb, thing)?;
                        let text = format!("{verb} {}", self.id(thing));
                        Some(Meaning {
                            things: vec![thing],
                            looseness,
                            ..meaning(text, builtin, precedence)
                        })
                    })),
                }
            }
        }
        meanings.extend(self.going(words, Precedence::BareDirection));
    }

    fn going(&self, words: &[Word], precedence: Precedence) -> Option<Meaning> {
        let room = self.room?;
        let exits = &self.reader.world.entity(room).exits;
        let closest = (0..exits.len())
            .filter_map(|index| Some((likeness(words, &exits[index].direction)?, index)))
            .min();
        let index = closest.map(|(_, index)| index).or_else(|| {
            let (_, direction) = SHORT_DIRECTIONS
                .iter()
                .find(|(short, _)| matches!(words, [word] if word.folded == *short))?;
            exits.iter().position(|exit| *exit.direction == **direction)
        })?;
        Some(meaning(
            format!("go {}", exits[index].direction),
            Builtin::Go(room, index),
            precedence,
        ))
    }

    fn alone(&self, verb: &str) -> Option<Builtin> {
        match verb {
            "look" => self.room.map(Builtin::Look),
            "inventory" => Some(Builtin::Inventory),
            "items" => Some(Builtin::List(EntityKind::Item)),
            "npcs" => Some(Builtin::List(EntityKind::Npc)),
            "view quests" => Some(Builtin::Quests),
            "help" => Some(Builtin::Help),
            _ => None,
        }
    }

    pub(super) fn applied_to(&self, verb: &str, thing: EntityId) -> Option<(Builtin, Precedence)> {
        let is_carried = self.reader.is_carried(thing);
        let builtin = match verb {
            "look" | "examine" => Builtin::Look(thing),
            "inventory" if is_carried => Builtin::Look(thing),
            "take" if is_carried => return Some((Builtin::Take(thing), Precedence::Needless)),
            "take" if self.is_portable(thing) => Builtin::Take(thing),
            "drop"
                if is_carried
                    && self.room.is_some()
                    && (self.is_portable(thing) || self.is_classic_takeable(thing)) =>
            {
                Builtin::Drop(thing)
            }
            "talk" if self.reader.world.entity(thing).on_talk.is_some() => Builtin::Talk(thing),
            "talk" if self.kind(thing) == EntityKind::Npc => {
                return Some((Builtin::Talk(thing), Precedence::Needless));
            }
            _ => return None,
        };
        Some((builtin, Precedence::Builtin))
    }

    fn is_portable(&self, thing: EntityId) -> bool {
        self.kind(thing) == EntityKind::Item
            && self.reader.get(Key::Attr(thing, ATTR.portable)).is_truthy()
    }

    pub(super) fn is_classic(&self, thing: EntityId) -> bool {
        self.reader.world.entity(thing).dialect == Dialect::Classic
    }

    fn is_classic_takeable(&self, thing: EntityId) -> bool {
        self.is_classic(thing)
            && self
                .reader
                .world
                .entity(thing)
                .commands
                .iter()
                .any(|command| &*command.verb == "take")
    }

    fn help(&self) -> String {
        let mut lines = vec!["You can go DIRECTION, look, look at THING, take THING, drop THING, talk to NPC, and check your inventory.".to_owned()];
        lines.truncate(usize::from(self.room.is_some()));
        for (invocation, command) in
            self.declared(&self.reach).filter(|(_, command)| self.suits_environment(command))
        {
            let usage = match (&command.shape, invocation.owner) {
                (Shape::Target, _) => format!("{} THING", command.verb),
                (Shape::Owner | Shape::OwnerWith(_), _) if command.help.is_none() => continue,
                (Shape::Owner | Shape::OwnerWith(_), Some(owner)) => {
                    format!("{} {}", command.verb, self.reader.name_of(owner))
                }
                (Shape::Patterns(patterns), _) => patterns
                    .iter()
                    .map(|parts| self.pattern_text(command, parts))
                    .collect::<Vec<_>>()
                    .join(", "),
                _ => command.verb.to_string(),
            };
            lines.push(
                command.help.as_ref().map_or(usage.clone(), |help| format!("{usage}: {help}")),
            );
        }
        lines.join("\n")
    }
}

pub(super) fn run(exec: &mut Executor, builtin: Builtin) -> RunResult<()> {
    let world = exec.world;
    if let Builtin::Look(thing)
    | Builtin::Take(thing)
    | Builtin::Drop(thing)
    | Builtin::Talk(thing) = builtin
    {
        exec.state.here = Place::Block(world.entity(thing).span);
    }
    let answer = match builtin {
        Builtin::Go(room, exit) => {
            return rooms::leave_by(exec, &world.entity(room).exits[exit]);
        }
        Builtin::Look(thing) => exec
            .reader()
            .long_description(thing)?
            .map_or("You see nothing special.".into(), |text| text.to_string()),
        Builtin::Take(thing) if exec.reader().is_carried(thing) => "You already have that.".into(),
        Builtin::Take(thing) => {
            rooms::put(exec, &exec.reader().entity_ref(thing).into(), &world.player().into())?;
            format!("Taken: {}.", exec.reader().name_of(thing))
        }
        Builtin::Drop(thing) => {
            rooms::put(
                exec,
                &exec.reader().entity_ref(thing).into(),
                &exec.reader().room().into(),
            )?;
            format!("Dropped: {}.", exec.reader().name_of(thing))
        }
        Builtin::Talk(npc) => match world.entity(npc).on_talk {
            Some(talk) => {
                return exec.call(talk, Vec::new(), Context::of(exec.reader().entity_ref(npc)));
            }
            None => format!("{} has nothing to say.", exec.reader().name_of(npc)),
        },
        Builtin::Inventory => format!(
            "You are carrying {}.",
            names_in(exec.reader(), Some(EntityId::PLAYER), EntityKind::Item, "nothing")
        ),
        Builtin::List(kind) => {
            let none = if kind == EntityKind::Npc { "nobody" } else { "nothing" };
            format!(
                "You see {} here.",
                names_in(exec.reader(), exec.reader().room().map(|room| room.index), kind, none)
            )
        }
        Builtin::Quests => quest_report(exec.reader()),
        Builtin::Help => Scene::new(exec.reader()).help(),
    };
    exec.reply(answer)
}

fn names_in(reader: Reader, place: Option<EntityId>, kind: EntityKind, none: &str) -> String {
    let things = place.into_iter().flat_map(|place| reader.visible_in(place));
    let names: Vec<_> = things
        .filter(|&thing| reader.entity_ref(thing).kind == kind)
        .map(|thing| reader.name_of(thing))
        .collect();
    if names.is_empty() { none.into() } else { names.join(", ") }
}

fn quest_report(reader: Reader) -> String {
    let line = |quest: &crate::world::Entity| match reader
        .get(Key::Attr(quest.this.index, "state".into()))
    {
        Value::Nil => None,
        state => Some(format!("{}: {state}", quest.this.id)),
    };
    let lines: Vec<_> =
        reader.world.entities_of(EntityKind::Quest).iter().filter_map(line).collect();
    if lines.is_empty() { "You have no quests.".into() } else { lines.join("\n") }
}
