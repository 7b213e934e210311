//! What a command's words can come to.

use std::ops::Range;
use std::rc::Rc;

use super::phrase::Phrase;
use super::words::Looseness;
use crate::engine::Obstacle;
use crate::engine::eval::Eval;
use crate::engine::reader::Reader;
use crate::engine::state::Context;
use crate::world::{
    Command, EntityId, EntityKind, Expr, LocalId, PatternPart, Shape, SlotKind, Value, World,
};

/// One thing that some words could mean.
#[derive(Clone, Debug)]
pub(super) struct Meaning {
    /// The command with its things named by their ids.
    pub text: String,
    pub action: Action,
    pub precedence: Precedence,
    pub nouns: Vec<Noun>,
    pub looseness: Looseness,
}

#[derive(Clone, Debug)]
pub(super) enum Action {
    Declared(Invocation),
    Builtin(Builtin),
}

/// A thing that the player named.
#[derive(Clone, Debug)]
pub(super) struct Noun {
    pub thing: EntityId,
    /// The bytes of the line that name it.
    pub range: Range<usize>,
    /// The phrase, if it names several things of which this is one.
    pub list: Option<Rc<Phrase>>,
}

/// Earlier ones win.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precedence {
    GoDirection,
    Owned,
    OwnedSynonym,
    Unowned,
    UnownedSynonym,
    Standard,
    Builtin,
    /// A built-in that has nothing left to do, such as taking what is carried.
    Needless,
    BareDirection,
    /// A built-in that even a direction of the same name beats.
    Last,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Builtin {
    /// A room, and a position among its exits.
    Go(EntityId, usize),
    Look(EntityId),
    Take(EntityId),
    Drop(EntityId),
    Talk(EntityId),
    Wait,
    Inventory,
    /// The things of one kind in the room.
    List(EntityKind),
    Quests,
    Help,
}

impl Meaning {
    pub fn invocation(&self) -> Option<&Invocation> {
        match &self.action {
            Action::Declared(invocation) => Some(invocation),
            Action::Builtin(_) => None,
        }
    }

    pub fn takes_turn(&self, world: &World) -> bool {
        use Builtin::{Help, Inventory, List, Quests};
        match &self.action {
            Action::Declared(invocation) => invocation.command(world).takes_turn,
            Action::Builtin(builtin) => !matches!(builtin, Inventory | List(_) | Quests | Help),
        }
    }

    /// The noun that is one of a list.
    pub fn listed(&self) -> Option<&Noun> {
        self.nouns.iter().find(|noun| noun.list.is_some())
    }
}

/// A declared command, with what it is to act on.
#[derive(Clone, Debug)]
pub(super) struct Invocation {
    pub owner: Option<EntityId>,
    /// Its position among its owner's commands, or the world's.
    index: usize,
    /// The position of the pattern that was matched.
    pub pattern: usize,
    pub target: Option<EntityId>,
    pub locals: Vec<Value>,
}

impl Invocation {
    /// An owner's commands, or the world's, with no slot filled.
    pub fn all_of(
        world: &World,
        owner: Option<EntityId>,
    ) -> impl Iterator<Item = (Self, &Command)> {
        commands_of(world, owner).iter().enumerate().map(move |(index, command)| {
            (Self { owner, index, pattern: 0, target: None, locals: Vec::new() }, command)
        })
    }

    pub fn command<'w>(&self, world: &'w World) -> &'w Command {
        &commands_of(world, self.owner)[self.index]
    }

    /// The slots of the pattern that was matched, with their values.
    pub fn slots<'w>(&self, world: &'w World) -> impl Iterator<Item = (&'w SlotKind, &Value)> {
        let parts = match &self.command(world).shape {
            Shape::Patterns(patterns) => patterns.get(self.pattern).map_or(&[][..], Vec::as_slice),
            _ => &[],
        };
        slots_of(parts).filter_map(|(local, kind)| Some((kind, self.locals.get(local.index())?)))
    }

    pub fn fill(&mut self, local: LocalId, value: Value) {
        self.locals.resize(self.locals.len().max(local.index() + 1), Value::Nil);
        self.locals[local.index()] = value;
    }

    pub fn eval<'a>(&'a self, reader: Reader<'a>) -> Eval<'a> {
        let this = reader.entity_ref(self.owner.unwrap_or(EntityId::PLAYER));
        let target = self.target.map(|target| reader.entity_ref(target));
        let routine = reader.world.routine(self.command(reader.world).routine);
        let context = Context { target, ..Context::of(this) };
        reader.eval_for(context).with_locals(&self.locals, &routine.locals)
    }

    /// What a slot `<x in LIST>` can take.
    pub fn choices(&self, reader: Reader, list: &Expr) -> Vec<Value> {
        let list = self.eval(reader).list(list).unwrap_or_default();
        let is_shown =
            |value: &&Value| value.as_entity().is_none_or(|thing| !reader.is_hidden(thing.index));
        list.as_list().unwrap_or_default().iter().filter(is_shown).cloned().collect()
    }

    /// An `if` that faults passes here, so that the command is tried and the fault is met.
    pub fn passes_condition(&self, reader: Reader) -> bool {
        self.eval(reader).holds(self.command(reader.world).condition.as_ref()).unwrap_or(true)
    }

    pub fn obstacle(&self, reader: Reader) -> Option<Obstacle> {
        self.eval(reader).obstacle(self.command(reader.world).condition.as_ref())
    }
}

fn commands_of(world: &World, owner: Option<EntityId>) -> &[Command] {
    owner.map_or(&world.commands, |owner| &world.entity(owner).commands)
}

pub(super) fn slots_of(parts: &[PatternPart]) -> impl Iterator<Item = (LocalId, &SlotKind)> {
    parts.iter().filter_map(|part| match part {
        PatternPart::Slot(local, kind) => Some((*local, kind)),
        PatternPart::Word(_) => None,
    })
}

/// The pattern with each slot as `show` gives it.
pub(super) fn spelt(parts: &[PatternPart], show: impl Fn(LocalId, &SlotKind) -> String) -> String {
    let word = |part: &PatternPart| match part {
        PatternPart::Word(word) => word.to_string(),
        PatternPart::Slot(local, kind) => show(*local, kind),
    };
    parts.iter().map(word).collect::<Vec<_>>().join(" ")
}

/// A slot's value in a canonical command.
pub(super) fn value_text(value: &Value) -> String {
    match value.as_entity() {
        Some(thing) if thing.index == EntityId::PLAYER => "me".into(),
        _ => value.to_string().split_whitespace().collect::<Vec<_>>().join(" "),
    }
}
