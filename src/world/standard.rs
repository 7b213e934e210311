//! What the standard library adds to a world: rules, and functions for its code.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::{Condition, EntityId, EntityRef, Expr, Pc, RoutineId};
use crate::source::Span;

/// The linked standard library.
///
/// Rules run as ordinary code. Every command's routine is a generated *wrapper*, which calls the
/// rules of each [`Stage`] around the command's own sequence. These tables describe that code, so
/// that the parser can tell what a command would do without running it.
#[derive(Clone, Debug, Default, Hash)]
pub struct Library {
    /// Those of things, of rooms and of the world, and then the library's.
    pub rules: Vec<Rule>,
    /// Positions in `rules`, by owner and verb.
    pub index: BTreeMap<Option<EntityId>, BTreeMap<Arc<str>, Vec<usize>>>,
    pub wrappers: BTreeMap<RoutineId, Wrapper>,
    /// The routines that run with an entity as `self`, whoever calls them.
    pub owners: BTreeMap<RoutineId, EntityRef>,
    /// The wrapper of going, which takes a direction, a door and a destination.
    pub go: Option<RoutineId>,
    /// Describes the room that the player has entered.
    pub arrive: Option<RoutineId>,
    /// The entities that have a rule for their timer.
    pub timers: Vec<EntityId>,
    /// The things that give light in the files.
    pub lights: Vec<EntityId>,
    /// The routines that only say things, and that a search leaves at their first block.
    pub displays: BTreeSet<RoutineId>,
    /// Whether `wait` does nothing but pass a turn, as a command that is stopped does.
    pub is_wait_plain: bool,
}

impl Library {
    /// The thing whose rule or dialogue this routine is.
    pub fn owner(&self, routine: RoutineId) -> Option<EntityRef> {
        self.owners.get(&routine).copied()
    }

    pub fn rules_of<'a>(
        &'a self,
        owner: Option<EntityId>,
        verb: &str,
    ) -> impl Iterator<Item = &'a Rule> + use<'a> {
        let positions = self.index.get(&owner).and_then(|verbs| verbs.get(verb));
        positions.into_iter().flatten().map(|&position| &self.rules[position])
    }
}

#[derive(Clone, Copy, Debug, Hash)]
pub struct Wrapper {
    /// Whether the action is the library's, or stands in for one that is.
    pub is_standard: bool,
    /// Its sequence is empty, so only a rule can make it do anything.
    pub is_inert: bool,
    /// Where it calls the sequence, once no rule has stopped it.
    pub carry_out: Pc,
}

/// Its expressions and its routine have the locals [`Rule::LOCALS`].
#[derive(Clone, Debug, Hash)]
pub struct Rule {
    pub id: Option<Arc<str>>,
    pub stage: Stage,
    pub verbs: Vec<Arc<str>>,
    pub owner: Option<EntityId>,
    /// Whether the action involves its owner, and the things or topics that it names.
    pub filter: Expr,
    pub condition: Option<Condition>,
    /// The phrases that `second` is matched against, folded.
    pub topics: Vec<Arc<str>>,
    /// It looks at `second` in some other way than by its topics.
    pub reads_second: bool,
    /// Tests the condition, and returns [`Rule::SKIPPED`] if that fails.
    pub routine: RoutineId,
    /// The first stop after the test.
    pub body: Pc,
    /// It has a `say` and no `sequence`.
    pub only_says: bool,
    /// It is written in the library's own file.
    pub is_builtin: bool,
    pub span: Span,
}

impl Rule {
    pub const LOCALS: [&str; 3] = ["action", "noun", "second"];
    /// The verb of a rule for every command that takes a turn.
    pub const ANY: &str = "any";
    /// What a rule returns when it does not apply.
    pub const SKIPPED: &str = "#skipped";
}

/// In the order in which they run. The action's own sequence comes before `Report`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Stage {
    Before,
    Instead,
    Report,
    After,
}

impl Stage {
    pub const ALL: [Self; 4] = [Self::Before, Self::Instead, Self::Report, Self::After];

    pub fn name(self) -> &'static str {
        ["before", "instead", "report", "after"][self as usize]
    }
}

macro_rules! functions {
    ($($variant:ident $name:literal $arity:expr, $summary:literal;)*) => {
        /// The functions that only a world with the library has.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum StandardFunction {
            $($variant,)*
        }

        impl StandardFunction {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            pub fn arity(self) -> RangeInclusive<usize> {
                match self {
                    $(Self::$variant => $arity,)*
                }
            }

            pub fn summary(self) -> &'static str {
                match self {
                    $(Self::$variant => $summary,)*
                }
            }
        }
    };
}

functions! {
    The "the" 1..=1, "A thing or a list of things, with definite articles";
    CapitalThe "The" 1..=1, "The same as `the`, with a capital";
    A "a" 1..=1, "A thing or a list of things, with indefinite articles";
    CapitalA "A" 1..=1, "The same as `a`, with a capital";
    Is "is" 1..=1, "`is` or `are`, to agree with a thing or a list";
    Prose "prose" 2..=2, "An attribute's text with its braces filled in, or nil";
    Message "message" 1..=4, "A built-in message, with its parameters";
    CanSee "can_see" 1..=1, "Whether the player can see or feel a thing";
    CanSeeInto "can_see_into" 1..=1, "Whether an item shows what it holds";
    CanTalk "can_talk" 1..=1, "Whether an NPC has a dialogue";
    Barrier "barrier" 1..=1, "The closed container around a thing, or nil";
    Encloses "encloses" 2..=2, "Whether the first holds the second, at any depth";
    IsLit "is_lit" 0..=0, "Whether there is light where the player is";
    IsClosed "is_closed" 1..=1, "Whether a container or a door is closed";
    IsNpc "is_npc" 1..=1, "Whether a value is an NPC";
    IsPortable "is_portable" 1..=1, "Whether an item can be picked up and put down";
    Listed "listed" 1..=1, "What a place holds that is neither hidden nor scenery";
    Load "load" 1..=1, "How many things count against a holder's capacity";
    Exits "exits" 0..=0, "The directions out of the player's room";
    Direction "direction" 2..=2, "The direction from one room to the next, or nil";
    Timers "timers" 0..=0, "The entities whose timer is running";
    Walkers "walkers" 0..=0, "The NPCs in play that have a route";
    Displayed "displayed" 0..=0, "False while the explorer searches, for code that only describes";
}

impl StandardFunction {
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|function| function.name() == name)
    }
}
