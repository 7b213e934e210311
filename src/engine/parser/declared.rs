//! The commands that a world declares: fitting words to their shapes, and running them.

use std::sync::Arc;

use super::words::{Looseness, Word, after, is_article, joined, likeness, without_articles};
use super::{Deed, Meaning, Precedence, Scene, builtins};
use crate::engine::error::RunResult;
use crate::engine::eval::Eval;
use crate::engine::executor::Executor;
use crate::engine::reader::Reader;
use crate::engine::state::{BlockFrame, Context, Frame};
use crate::engine::{Key, Obstacle, Place};
use crate::source::fold;
use crate::world::{
    ATTR, Command, EntityId, EntityKind, PatternPart, Shape, SlotKind, Value, World,
};

const PREPOSITIONS: [&str; 7] = ["on", "with", "in", "into", "onto", "to", "at"];
/// Bounds the ways in which slots are tried, which a long command could make very many.
const MOST_TRIES: usize = 5_000;

/// A declared command, with what it is to act on.
#[derive(Clone, Debug)]
pub(super) struct Invocation {
    pub owner: Option<EntityId>,
    /// Its position among its owner's commands, or the world's.
    index: usize,
    pub target: Option<EntityId>,
    pub locals: Vec<Value>,
}

impl Invocation {
    pub fn command<'w>(&self, world: &'w World) -> &'w Command {
        &commands_of(world, self.owner)[self.index]
    }

    fn eval<'a>(&'a self, reader: Reader<'a>) -> Eval<'a> {
        let this = reader.entity_ref(self.owner.unwrap_or(EntityId::PLAYER));
        let target = self.target.map(|target| reader.entity_ref(target));
        let routine = reader.world.routine(self.command(reader.world).routine);
        reader
            .eval_for(Context { target, ..Context::of(this) })
            .with_locals(&self.locals, &routine.locals)
    }

    pub fn fill(&mut self, local: crate::world::LocalId, value: Value) {
        self.locals.resize(self.locals.len().max(local.index() + 1), Value::Nil);
        self.locals[local.index()] = value;
    }
}

fn commands_of(world: &World, owner: Option<EntityId>) -> &[Command] {
    owner.map_or(&world.commands, |owner| &world.entity(owner).commands)
}

/// A meaning that is still being put together.
#[derive(Clone)]
struct Draft {
    invocation: Invocation,
    precedence: Precedence,
    words: Vec<Arc<str>>,
    things: Vec<EntityId>,
    looseness: Looseness,
}

impl Draft {
    fn with_word(&self, word: &str) -> Self {
        let mut draft = self.clone();
        draft.words.push(word.into());
        draft
    }

    fn with_thing(&self, id: &str, thing: EntityId, looseness: Looseness) -> Self {
        let mut draft = self.with_word(id);
        draft.things.push(thing);
        draft.looseness += looseness;
        draft
    }

    fn aimed_at(mut self, target: EntityId) -> Self {
        self.invocation.target = Some(target);
        self
    }

    fn finish(self) -> Meaning {
        let Self { invocation, precedence, words, things, looseness } = self;
        Meaning {
            text: words.join(" "),
            deed: Deed::Declared(invocation),
            precedence,
            things,
            looseness,
        }
    }
}

impl Scene<'_> {
    /// The commands of these things, then the room's, the player's and the world's.
    pub(super) fn declared<'s>(
        &'s self,
        things: &'s [EntityId],
    ) -> impl Iterator<Item = (Invocation, &'s Command)> {
        let owners = things
            .iter()
            .copied()
            .chain(self.room)
            .chain([EntityId::PLAYER])
            .map(Some)
            .chain([None]);
        owners.flat_map(|owner| {
            let commands = commands_of(self.reader.world, owner).iter().enumerate();
            commands.map(move |(index, command)| {
                (Invocation { owner, index, target: None, locals: Vec::new() }, command)
            })
        })
    }

    pub(super) fn declared_meanings(&self, words: &[Word]) -> Vec<Meaning> {
        let (mut meanings, mut tries) = (Vec::new(), MOST_TRIES);
        for (invocation, command) in self.declared(&self.reach) {
            let (direct, synonym) = match invocation.owner {
                Some(_) => (Precedence::Owned, Precedence::OwnedSynonym),
                None => (Precedence::Unowned, Precedence::UnownedSynonym),
            };
            let draft = |precedence| Draft {
                invocation: invocation.clone(),
                precedence,
                words: Vec::new(),
                things: Vec::new(),
                looseness: 0,
            };
            let found = meanings.len();
            if let Shape::Patterns(patterns) = &command.shape {
                patterns.iter().for_each(|parts| {
                    self.fit_pattern(parts, words, draft(direct), &mut tries, &mut meanings)
                });
            } else {
                let synonyms = command
                    .synonyms
                    .iter()
                    .map(|verb| &**verb)
                    .chain(builtins::synonyms_of(&command.verb).iter().copied());
                for (verb, precedence) in [(&*command.verb, direct)]
                    .into_iter()
                    .chain(synonyms.map(|verb| (verb, synonym)))
                {
                    if let Some(rest) = after(verb, words) {
                        self.fit_shape(
                            &command.shape,
                            rest,
                            &draft(precedence).with_word(verb),
                            &mut meanings,
                        );
                    }
                }
            }
            if meanings.len() > found
                && (!self.suits_environment(command) || self.is_needless(&invocation, command))
            {
                meanings.truncate(found);
            }
        }
        meanings
    }

    fn fit_shape(&self, shape: &Shape, rest: &[Word], draft: &Draft, meanings: &mut Vec<Meaning>) {
        let naming = |draft: &Draft, words, thing| {
            Some(draft.with_thing(self.id(thing), thing, self.reader.naming(words, thing)?))
        };
        match (shape, draft.invocation.owner) {
            (Shape::Bare, _) if rest.is_empty() => meanings.push(draft.clone().finish()),
            (Shape::Owner, Some(owner)) => {
                meanings.extend(naming(draft, rest, owner).map(Draft::finish))
            }
            (&Shape::OwnerWith(target), Some(owner)) if self.can_aim_at(target) => {
                let mut splits =
                    (0..rest.len()).filter(|&at| PREPOSITIONS.contains(&&*rest[at].folded));
                let fit = splits.find_map(|at| {
                    naming(
                        &naming(draft, &rest[..at], owner)?.with_word("on"),
                        &rest[at + 1..],
                        target,
                    )
                });
                meanings.extend(fit.map(|draft| draft.aimed_at(target).finish()));
            }
            (Shape::Target, _) => meanings.extend(self.named(rest).map(|(thing, loose)| {
                draft.with_thing(self.id(thing), thing, loose).aimed_at(thing).finish()
            })),
            _ => {}
        }
    }

    fn fit_pattern(
        &self,
        parts: &[PatternPart],
        words: &[Word],
        draft: Draft,
        tries: &mut usize,
        meanings: &mut Vec<Meaning>,
    ) {
        let Some((part, later)) = parts.split_first() else {
            return meanings.extend(words.is_empty().then(|| draft.finish()));
        };
        match part {
            PatternPart::Word(word) => {
                let rest = after(word, words).or_else(|| after(word, without_articles(words)));
                if let Some(rest) = rest.or(is_article(word).then_some(words)) {
                    self.fit_pattern(later, rest, draft.with_word(word), tries, meanings);
                }
            }
            PatternPart::Slot(local, kind) => {
                let values = self.slot_values(kind, &draft.invocation);
                let shortest = if later.is_empty() { words.len().max(1) } else { 1 };
                for length in shortest..=words.len() {
                    let Some(left) = tries.checked_sub(1) else { return };
                    *tries = left;
                    let (taken, rest) = words.split_at(length);
                    for (value, looseness) in self.slot_fits(kind, values.as_deref(), taken) {
                        let mut draft = match value.as_entity() {
                            Some(thing) => draft.with_thing(&thing.id, thing.index, looseness),
                            None => draft.with_word(&value.to_string()),
                        };
                        draft.invocation.fill(*local, value);
                        self.fit_pattern(later, rest, draft, tries, meanings);
                    }
                }
            }
        }
    }

    /// All that can fill a slot, unless it takes free text or a number.
    pub(super) fn slot_values(
        &self,
        kind: &SlotKind,
        invocation: &Invocation,
    ) -> Option<Vec<Value>> {
        let things = |test: &dyn Fn(EntityId) -> bool| {
            self.reach
                .iter()
                .filter(|&&thing| test(thing))
                .map(|&thing| self.reader.entity_ref(thing).into())
                .collect()
        };
        Some(match kind {
            SlotKind::Int | SlotKind::Text => return None,
            SlotKind::Thing => things(&|_| true),
            SlotKind::Item => things(&|thing| self.kind(thing) == EntityKind::Item),
            SlotKind::Npc => things(&|thing| self.kind(thing) == EntityKind::Npc),
            SlotKind::Held => things(&|thing| self.reader.is_carried(thing)),
            SlotKind::In(list) => {
                let list = invocation.eval(self.reader).list(list).unwrap_or_default();
                let is_shown = |value: &&Value| {
                    value.as_entity().is_none_or(|thing| !self.reader.is_hidden(thing.index))
                };
                list.as_list().unwrap_or_default().iter().filter(is_shown).cloned().collect()
            }
        })
    }

    fn slot_fits(
        &self,
        kind: &SlotKind,
        values: Option<&[Value]>,
        words: &[Word],
    ) -> Vec<(Value, Looseness)> {
        let Some(values) = values else {
            let text = joined(without_articles(words));
            let value = if matches!(kind, SlotKind::Int) {
                text.parse().ok().map(Value::Int)
            } else {
                Some(text.into())
            };
            return value.into_iter().map(|value| (value, 0)).collect();
        };
        let looseness = |value: &Value| match value.as_entity() {
            Some(thing) => self.reader.naming(words, thing.index),
            None => likeness(words, &value.to_string()),
        };
        values.iter().filter_map(|value| Some((value.clone(), looseness(value)?))).collect()
    }

    pub(super) fn can_aim_at(&self, target: EntityId) -> bool {
        self.reach.contains(&target) || self.room == Some(target)
    }

    /// The attribute that gives the current environment.
    pub(super) fn environment(&self) -> Key {
        let own = Key::Attr(EntityId::PLAYER, ATTR.environment);
        match self.room {
            Some(room) if self.reader.get(own) == Value::Nil => Key::Attr(room, ATTR.environment),
            _ => own,
        }
    }

    pub(super) fn suits_environment(&self, command: &Command) -> bool {
        let is_current = |name: &Arc<str>| {
            self.reader.get(self.environment()).as_str().is_some_and(|now| *fold(now) == **name)
        };
        command.environments.is_empty() || command.environments.iter().any(is_current)
    }

    /// A classic `take` of what is already carried.
    pub(super) fn is_needless(&self, invocation: &Invocation, command: &Command) -> bool {
        &*command.verb == "take"
            && invocation
                .owner
                .is_some_and(|owner| self.is_classic(owner) && self.reader.is_carried(owner))
    }

    pub(super) fn obstacle(&self, invocation: &Invocation) -> Option<Obstacle> {
        let condition = invocation.command(self.reader.world).condition.as_ref();
        invocation.eval(self.reader).obstacle(condition)
    }
}

pub(super) fn invoke(exec: &mut Executor, invocation: Invocation) -> RunResult<()> {
    let world = exec.world;
    let command = invocation.command(world);
    exec.state.here = Place::Block(command.span);
    let eval = invocation.eval(exec.reader());
    if !eval.holds(command.condition.as_ref())? {
        let refusal = command.refusal.as_ref().map(|text| eval.text(text)).transpose()?;
        return exec.reply(refusal.unwrap_or("You can't do that now.".into()));
    }
    let context = eval.context;
    exec.push(Frame::Block(BlockFrame::new(
        world.routine(command.routine).clone(),
        invocation.locals,
        context,
    )))
}
