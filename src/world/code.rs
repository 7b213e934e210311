//! The operations that blocks and ink compile to.

use std::sync::Arc;

use super::{Expr, LocalId, LuaCall, Pc, Pick, Prompt, RoutineId, Wait};
use crate::source::{Atom, Span};

#[derive(Clone, Debug, Hash)]
pub struct Instr {
    pub op: Op,
    pub span: Span,
    /// False for closing blocks, and for code that the author did not write.
    pub is_stop: bool,
}

/// Wherever an operation fills something, that target is a local, a variable, an attribute or an element.
#[derive(Clone, Debug, Hash)]
pub enum Op {
    Say(Speech, Option<Arc<Voice>>),
    Set {
        target: Expr,
        value: Expr,
    },
    Roll(Box<Roll>),
    Jump(Pc),
    JumpUnless(Expr, Pc),
    For(Box<ForLoop>),
    Call {
        routine: RoutineId,
        args: Box<[Expr]>,
        into: Option<Expr>,
    },
    Goto {
        routine: RoutineId,
        args: Box<[Expr]>,
    },
    Return(Expr),
    Interrupt {
        then: Option<RoutineId>,
        args: Box<[Expr]>,
    },
    /// A nil place is out of play.
    Move {
        thing: Expr,
        place: Expr,
    },
    Teleport(Expr),
    Lua {
        call: Box<LuaCall>,
        into: Option<Expr>,
    },
    Emit {
        name: Arc<str>,
        args: Box<[Expr]>,
    },
    Prompt(Box<Prompt>),
    Wait(Box<Wait>),
    Pick(Box<Pick>),
    /// Runs a routine as a flow, up to its first wait.
    Start {
        routine: RoutineId,
        args: Box<[Expr]>,
    },
    Stop(RoutineId),
    End(Ending),
    Ink(super::InkOp),
}

#[derive(Clone, Debug, Hash)]
pub enum Speech {
    One(Expr),
    /// Each text in turn. The name is that of the counter.
    Cycle(Atom, Box<[Expr]>),
    /// Each text once, in an order that the seed decides, then again in another.
    Shuffle(Atom, Box<[Expr]>),
}

/// What a `say` passes to the game unchanged.
#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub struct Voice {
    pub speaker: Option<serde_json::Value>,
    pub id: Option<serde_json::Value>,
    pub tags: Option<serde_json::Value>,
}

#[derive(Clone, Debug, Hash)]
pub struct Roll {
    pub into: Expr,
    pub low: Expr,
    pub high: Expr,
    /// The routine and the name filled, which together pick the stream of numbers.
    pub stream: Atom,
}

/// The head of a loop, which runs before each pass.
#[derive(Clone, Debug, Hash)]
pub struct ForLoop {
    pub list: Expr,
    pub item: LocalId,
    /// Holds the list while the loop runs, and nil otherwise.
    pub held: LocalId,
    pub position: LocalId,
    pub exit: Pc,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Ending {
    Won,
    Lost,
    Ended,
}
