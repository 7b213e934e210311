//! The things that hold values, as far as the code tells before it runs.

use crate::engine::Key;
use crate::source::{Atom, fold};
use crate::world::{ATTR, Builtin, EntityId, EntityKind, Expr, RoutineId, Value, VarId};

/// One key of the store, a family of keys, or something that values pass through. `None` is any
/// entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cell {
    Var(VarId),
    Attr(Option<EntityId>, Atom),
    Location(Option<EntityId>),
    /// What an NPC holds. Unlike a room's, nothing built in can add to it.
    Stock(EntityId),
    Visits(Option<EntityId>),
    Turns,
    Clock,
    LastChoiceIndex,
    Said(Atom),
    /// One of ink's counters.
    Count(Atom),
    /// What ink writes while it is making a string.
    Written,
    /// A key that the engine keeps for itself, such as a `once` mark. It always matters exactly.
    Kept(Key),
    Local(RoutineId, u32),
    /// The result of any call.
    Returned,
    /// An event's argument, or else the list of them all. The name is folded.
    Argument(Atom, Option<usize>),
    /// Stands for Lua, and for the insides of lists and maps: all that goes here matters exactly.
    Opaque,
}

impl Cell {
    pub fn argument(event: &str, position: Option<usize>) -> Self {
        Self::Argument(Atom::from(&*fold(event)), position)
    }

    /// Roll counters have none: every outcome of a roll is tried, whatever was rolled before.
    pub fn of(key: Key) -> Option<Self> {
        Some(match key {
            Key::Var(id) => Self::Var(id),
            Key::Attr(owner, name) => Self::Attr(Some(owner), name),
            Key::Location(thing) => Self::Location(Some(thing)),
            Key::Visits(room) => Self::Visits(Some(room)),
            Key::Turns => Self::Turns,
            Key::Clock => Self::Clock,
            Key::LastChoiceIndex => Self::LastChoiceIndex,
            Key::Said(counter) => Self::Said(counter),
            Key::Count(name) => Self::Count(name),
            Key::Rolls(_) => return None,
            _ => Self::Kept(key),
        })
    }

    /// The cell that an expression reads or fills, if it names one.
    pub fn named_by(expr: &Expr, routine: RoutineId) -> Option<Self> {
        Some(match expr {
            Expr::Local(id) => Self::Local(routine, id.0),
            Expr::Var(id) => Self::Var(*id),
            Expr::Count(name) => Self::Count(*name),
            Expr::Attr(base, name) if *name == ATTR.location => Self::Location(entity(base)),
            Expr::Attr(base, name) if *name == ATTR.contents => match **base {
                Expr::Const(Value::Entity(it)) if it.kind == EntityKind::Npc => {
                    Self::Stock(it.index)
                }
                _ => Self::Location(None),
            },
            Expr::Attr(base, name) => Self::Attr(entity(base), *name),
            Expr::Builtin(Builtin::Inventory) => Self::Location(None),
            Expr::Builtin(Builtin::Turns) => Self::Turns,
            Expr::Builtin(Builtin::LastChoiceIndex) => Self::LastChoiceIndex,
            _ => return None,
        })
    }

    /// An attribute, whoever has it.
    pub fn of_any_owner(self) -> Self {
        if let Self::Attr(_, name) = self { Self::Attr(None, name) } else { self }
    }
}

/// The entity that an expression always is.
pub fn entity(expr: &Expr) -> Option<EntityId> {
    match expr {
        Expr::Const(Value::Entity(entity)) => Some(entity.index),
        _ => None,
    }
}
