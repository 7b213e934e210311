//! Spells a pattern out as the commands that it can make.

use super::meaning::{Invocation, spelt, value_text};
use super::reach::Reach;
use crate::world::{Command, EntityId, LocalId, PatternPart, SlotKind, Value};

/// A pattern is spelt out in at most this many ways.
pub(super) const MOST_WAYS: usize = 500;

/// A pattern with its slots filled, apart from those that have to be typed.
#[derive(Clone)]
pub(super) struct Spelling {
    pub invocation: Invocation,
    pub words: Vec<String>,
    pub open: Vec<OpenSlot>,
}

/// A slot that takes any whole number or any text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OpenSlot {
    pub local: LocalId,
    pub is_int: bool,
    /// Its position among the command's words.
    pub(super) word: usize,
}

/// What is put in a slot that takes text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TextSlots {
    Open,
    Topics,
}

impl Reach<'_> {
    /// `things` gives what to put in each slot that takes a thing, counted from 0. It fails with
    /// the first slot that nothing fits.
    pub(super) fn spell_out(
        &self,
        invocation: &Invocation,
        parts: &[PatternPart],
        text: TextSlots,
        things: impl Fn(usize, &SlotKind) -> Vec<EntityId>,
    ) -> Result<Vec<Spelling>, String> {
        let command = invocation.command(self.reader.world);
        let mut ways =
            vec![Spelling { invocation: invocation.clone(), words: Vec::new(), open: Vec::new() }];
        let mut thing_slots = 0;
        for (word, part) in parts.iter().enumerate() {
            let (local, kind) = match part {
                PatternPart::Slot(local, kind) => (*local, kind),
                PatternPart::Word(word) => {
                    ways.iter_mut().for_each(|way| way.words.push(word.to_string()));
                    continue;
                }
            };
            let is_topic = matches!(kind, SlotKind::Text) && text == TextSlots::Topics;
            if matches!(kind, SlotKind::Int | SlotKind::Text) && !is_topic {
                for way in &mut ways {
                    way.words.push(self.slot_text(command, local, kind));
                    way.open.push(OpenSlot { local, is_int: matches!(kind, SlotKind::Int), word });
                }
                continue;
            }
            let things =
                if kind.takes_thing() { things(thing_slots, kind) } else { Default::default() };
            thing_slots += usize::from(kind.takes_thing());
            let values = |way: &Spelling| match kind {
                SlotKind::In(list) => way.invocation.choices(self.reader, list),
                SlotKind::Text => self.topics(command, &way.invocation),
                _ => things.iter().map(|&thing| self.reader.entity_ref(thing).into()).collect(),
            };
            let filled = ways.iter().flat_map(|way| {
                values(way).into_iter().map(move |value| {
                    let mut way = way.clone();
                    way.words.push(value_text(&value));
                    way.invocation.fill(local, value);
                    way
                })
            });
            ways = filled.take(MOST_WAYS).collect();
            if ways.is_empty() {
                return Err(self.slot_text(command, local, kind));
            }
        }
        Ok(ways)
    }

    /// One phrase for each topic that the rules know. A search is given every phrase, since two
    /// rules may share one, and a word for all the topics that none knows.
    fn topics(&self, command: &Command, invocation: &Invocation) -> Vec<Value> {
        let attempt = self.attempt(&command.verb, &invocation.locals);
        let topics = attempt.into_iter().flat_map(|attempt| attempt.topics());
        let each = if self.reader.is_searching() { usize::MAX } else { 1 };
        let phrases = topics.flat_map(|phrases| phrases.iter().take(each).cloned().map(Value::Str));
        phrases.chain(self.reader.is_searching().then(|| "xyzzy".into())).collect()
    }

    pub(super) fn pattern_text(&self, command: &Command, parts: &[PatternPart]) -> String {
        spelt(parts, |local, kind| self.slot_text(command, local, kind))
    }

    pub(super) fn slot_text(&self, command: &Command, local: LocalId, kind: &SlotKind) -> String {
        let name = &self.reader.world.routine(command.routine).locals[local.index()];
        match kind {
            SlotKind::Int => format!("<{name}:int>"),
            SlotKind::Text => format!("<{name}:text>"),
            _ => format!("<{name}>"),
        }
    }
}
