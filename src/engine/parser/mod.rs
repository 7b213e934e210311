//! Commands in the room loop: what the words mean, what they do, and which apply now.

mod builtins;
mod declared;
mod memory;
mod offers;
mod words;

use self::builtins::Builtin;
use self::declared::Invocation;
pub(super) use self::memory::{Memory, Pending, Step};
pub use self::offers::MOST_WAYS;
pub(super) use self::offers::candidates;
use self::words::{Looseness, Word};
use super::error::{Rejection, quoted, some_of};
use super::executor::Executor;
use super::reader::Reader;
use super::state::{Frame, Task};
use super::{Refusal, RefusalCode};
use crate::source::{did_you_mean, fold};
use crate::world::{EntityId, EntityKind};

/// One thing that some words could mean.
#[derive(Clone, Debug)]
pub(super) struct Meaning {
    /// The command with its things named by their ids.
    pub text: String,
    deed: Deed,
    precedence: Precedence,
    things: Vec<EntityId>,
    looseness: Looseness,
}

#[derive(Clone, Debug)]
enum Deed {
    Declared(Invocation),
    Builtin(Builtin),
}

/// Earlier ones win.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    GoDirection,
    Owned,
    OwnedSynonym,
    Unowned,
    UnownedSynonym,
    Builtin,
    /// A built-in that has nothing left to do, such as taking what is carried.
    Needless,
    BareDirection,
}

/// The story as the player finds it.
struct Scene<'a> {
    reader: Reader<'a>,
    room: Option<EntityId>,
    /// What is in the room and then what is carried, apart from hidden things.
    reach: Vec<EntityId>,
}

impl<'a> Scene<'a> {
    fn new(reader: Reader<'a>) -> Self {
        let room = reader.room().map(|room| room.index);
        let places = room.into_iter().chain([EntityId::PLAYER]);
        let reach = places.flat_map(|place| reader.visible_in(place)).collect();
        Self { reader, room, reach }
    }

    fn id(&self, thing: EntityId) -> &'static str {
        self.reader.entity_ref(thing).id.as_str()
    }

    fn kind(&self, thing: EntityId) -> EntityKind {
        self.reader.entity_ref(thing).kind
    }

    /// The things in reach that the words name.
    fn named(&self, words: &[Word]) -> impl Iterator<Item = (EntityId, Looseness)> {
        self.reach.iter().filter_map(move |&thing| Some((thing, self.reader.naming(words, thing)?)))
    }

    fn parse(&self, text: &str) -> Result<Meaning, Refusal> {
        let words = words::split(text);
        let mut meanings = self.declared_meanings(&words);
        self.add_builtin_meanings(&words, &mut meanings);
        meanings.sort_by_key(|meaning| meaning.precedence);
        let Some(lead) = meanings.first() else { return Err(self.not_understood(&words)) };
        let (count, is_needless) = (lead.things.len(), lead.precedence == Precedence::Needless);
        meanings.retain(|it| {
            it.things.len() == count && is_needless == (it.precedence == Precedence::Needless)
        });
        let closest = meanings.iter().map(|meaning| meaning.looseness).min();
        meanings.retain(|meaning| Some(meaning.looseness) == closest);
        self.must_agree(text, &meanings)?;
        let applies = |meaning: &Meaning| match &meaning.deed {
            Deed::Declared(invocation) => self.obstacle(invocation).is_none(),
            Deed::Builtin(_) => false,
        };
        let is_declared = matches!(meanings[0].deed, Deed::Declared(_));
        let chosen = (is_declared && meanings.len() > 1)
            .then(|| meanings.iter().position(applies))
            .flatten();
        Ok(meanings.swap_remove(chosen.unwrap_or(0)))
    }

    /// An item and an NPC that share an id cannot be told apart, so they are not rivals.
    fn must_agree(&self, text: &str, meanings: &[Meaning]) -> Result<(), Refusal> {
        let mut rivals: Vec<(EntityId, &Meaning)> = Vec::new();
        let differs =
            |(a, b): &(&EntityId, &EntityId)| a != b && fold(self.id(**a)) != fold(self.id(**b));
        for meaning in &meanings[1..] {
            if let Some((&lead, &rival)) =
                meanings[0].things.iter().zip(&meaning.things).find(differs)
            {
                rivals.extend([(lead, &meanings[0]), (rival, meaning)]);
            }
        }
        rivals.sort_by_key(|(thing, _)| *thing);
        rivals.dedup_by_key(|(thing, _)| *thing);
        if rivals.is_empty() {
            return Ok(());
        }
        let name = |thing| self.reader.name_of(thing);
        let is_shared =
            |thing| rivals.iter().any(|&(other, _)| other != thing && name(other) == name(thing));
        let names = rivals
            .iter()
            .map(|&(thing, _)| if is_shared(thing) { self.id(thing).into() } else { name(thing) });
        RefusalCode::Ambiguous.refuse(format!(
            "{} could mean {}. Say which.",
            quoted(text),
            some_of(names)
        ))
    }

    fn not_understood(&self, words: &[Word]) -> Refusal {
        let candidates = self.candidates();
        let verb_of = |label: &'_ str| label.split(' ').next().unwrap_or_default().to_owned();
        let offered = || {
            candidates.iter().filter(|it| it.obstacle.is_none()).map(|it| it.listing.label.as_str())
        };
        let (verb, rest) = builtins::split_verb(words);
        let alike: Vec<_> = offered().filter(|label| verb_of(label) == verb).collect();
        let text = quoted(&words::joined(words));
        let problem = match rest {
            _ if words.is_empty() => "Type a command.".into(),
            [_, ..] if verb == "go" => {
                format!("There is no exit {} here.", quoted(&words::joined(rest)))
            }
            [] if !alike.is_empty() => format!("{text} needs more."),
            _ if self.named(rest).next().is_some() => {
                format!("{text} is not something that you can do.")
            }
            _ if alike.is_empty() && !builtins::is_verb(verb) => {
                let verbs: Vec<_> = offered().map(verb_of).filter(|other| other != verb).collect();
                let hint = did_you_mean(verb, verbs.iter().map(String::as_str));
                format!("{text} is not a command here{}", if hint.is_empty() { "." } else { &hint })
            }
            _ => format!("{text} does not fit anything in reach."),
        };
        let candidates = if alike.is_empty() { some_of(offered()) } else { some_of(alike) };
        let advice = if candidates.is_empty() {
            String::new()
        } else {
            format!(" You can type {candidates}.")
        };
        RefusalCode::NotUnderstood.because(problem + &advice)
    }
}

pub(super) fn parse_command(reader: Reader, text: &str) -> Result<Meaning, Refusal> {
    Scene::new(reader.with_meter(&reader.spare_meter())).parse(text)
}

/// The story is in the room loop.
pub(super) fn command(exec: &mut Executor, text: &str) -> Result<(), Rejection> {
    let deed = parse_command(exec.reader(), text)?.deed;
    let takes_turn = match &deed {
        Deed::Declared(invocation) => invocation.command(exec.world).takes_turn,
        Deed::Builtin(builtin) => builtin.takes_turn(),
    };
    if takes_turn {
        exec.push(Frame::Task(Task::EndTurn))?;
    }
    Ok(match deed {
        Deed::Declared(invocation) => declared::invoke(exec, invocation),
        Deed::Builtin(builtin) => builtins::run(exec, builtin),
    }?)
}

pub(super) fn read_command(
    reader: Reader,
    _: &mut Option<Pending>,
    text: &str,
) -> Result<super::Change, Refusal> {
    Ok(super::Change::Command(parse_command(reader, text)?.text.into()))
}

pub(super) fn command_step(_: &mut Executor, _: Step) -> super::error::RunResult<()> {
    Ok(())
}

pub(super) fn continue_line(_: &mut Executor) -> super::error::RunResult<bool> {
    Ok(false)
}
