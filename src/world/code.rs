//! Sequences of blocks, compiled to flat code.

use std::sync::Arc;

use super::{Expr, LocalId, LuaCall, Pick, Prompt, Wait};
use crate::source::{Atom, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RoutineId(pub u32);

impl RoutineId {
    /// Code typed into the debugger, which is no part of the world.
    pub const TYPED: Self = Self(u32::MAX);
}

/// A position in a routine's code.
pub type Pc = u32;

/// An action, an inline sequence or a dialogue.
#[derive(Clone, Debug, Hash)]
pub struct Routine {
    pub id: RoutineId,
    /// The action's id, or a name such as `lever.pull`.
    pub name: Arc<str>,
    /// The folded name, unique in the world. Saves, rolls and records know the routine by it.
    pub key: Arc<str>,
    pub span: Span,
    /// How many of the first locals a caller can fill.
    pub params: usize,
    /// How many of those a caller must fill.
    pub required: usize,
    /// Names that start with `#` are the compiler's own.
    pub locals: Vec<Arc<str>>,
    /// Running off the end returns nil.
    pub code: Vec<Instr>,
    /// Two routines with one stamp came from the same compile, and differ only in where things are.
    pub stamp: u64,
}

impl Routine {
    /// The blocks that the debugger stops before, and that coverage counts.
    pub fn stops(&self) -> impl Iterator<Item = (Pc, &Instr)> {
        (0..).zip(&self.code).filter(|(_, instr)| instr.is_stop)
    }

    pub fn wait_at(&self, pc: Pc) -> Option<&Wait> {
        match &self.code.get(pc as usize)?.op {
            Op::Wait(wait) => Some(wait),
            _ => None,
        }
    }

    pub fn waits(&self) -> impl Iterator<Item = (Pc, &Wait)> {
        (0..).zip(&self.code).filter_map(|(pc, instr)| match &instr.op {
            Op::Wait(wait) => Some((pc, &**wait)),
            _ => None,
        })
    }
}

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
