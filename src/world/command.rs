//! What the player can type in the room loop.

use std::sync::Arc;

use super::{Condition, EntityId, Expr, LocalId, RoutineId};
use crate::source::Span;

#[derive(Clone, Debug, Hash)]
pub struct Command {
    /// Folded, and possibly of several words.
    pub verb: Arc<str>,
    /// Other verbs that run it. They are understood, but not offered.
    pub synonyms: Vec<Arc<str>>,
    pub shape: Shape,
    pub routine: RoutineId,
    /// It can read the routine's parameters, which hold the pattern's slots.
    pub condition: Option<Condition>,
    /// What is said when the condition fails.
    pub refusal: Option<Expr>,
    /// Folded. With none, the command works anywhere.
    pub environments: Vec<Arc<str>>,
    pub help: Option<Arc<str>>,
    pub takes_turn: bool,
    pub span: Span,
}

/// What follows the verb.
#[derive(Clone, Debug, Hash)]
pub enum Shape {
    /// Nothing.
    Bare,
    /// The item or NPC that owns the command.
    Owner,
    /// The owner, a preposition, then this entity, which becomes `target`.
    OwnerWith(EntityId),
    /// Any item or NPC in reach, which becomes `target`.
    Target,
    /// Whole grammars, which stand in for the verb.
    Patterns(Vec<Vec<PatternPart>>),
}

#[derive(Clone, Debug, Hash)]
pub enum PatternPart {
    /// Folded.
    Word(Arc<str>),
    Slot(LocalId, SlotKind),
}

#[derive(Clone, Debug, Hash)]
pub enum SlotKind {
    /// Any item or NPC in reach.
    Thing,
    Item,
    Npc,
    Held,
    Int,
    Text,
    In(Expr),
}

impl SlotKind {
    /// Whether it takes something that is in reach.
    pub fn takes_thing(&self) -> bool {
        matches!(self, Self::Thing | Self::Item | Self::Npc | Self::Held)
    }
}
