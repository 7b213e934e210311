//! The operations that only ink has.

use super::InkFn;
use crate::source::Atom;
use crate::world::Expr;

#[derive(Clone, Debug, Hash)]
pub enum InkOp {
    /// Adds to the line that is being built. A line is said once no glue can follow it.
    Write {
        text: Expr,
        ends_line: bool,
    },
    /// What is written from here on makes a string.
    StartString,
    /// With `keeps_tags`, the string is a choice's, for [`InkFn::Label`] and [`InkFn::Tags`].
    EndString {
        into: Expr,
        keeps_tags: bool,
    },
    /// Adds to these read counts, and spends a choice that can be taken only once.
    Visit {
        paths: Box<[Atom]>,
        once: Option<Atom>,
    },
    Advance(Box<Sequence>),
    Divert(Box<Divert>),
    /// Ends the thread. The last to end offers all the choices that have been gathered.
    Stop(Stop),
    /// `SEED_RANDOM`.
    Seed(Expr),
    /// Tells the author, once, that this `EXTERNAL` has become an `emit`.
    Unbound(Atom),
}

impl InkOp {
    /// The counter that the operation owns, if its name comes from its text and its order.
    pub fn mark(&self) -> Option<Atom> {
        if let Self::Advance(sequence) = self { Some(sequence.counter) } else { None }
    }

    pub(in crate::world) fn exprs_mut(&mut self) -> Vec<&mut Expr> {
        match self {
            Self::Write { text: expr, .. }
            | Self::EndString { into: expr, .. }
            | Self::Seed(expr) => vec![expr],
            Self::Advance(sequence) => vec![&mut sequence.into],
            Self::Divert(divert) => {
                let Divert { target, args, into, .. } = &mut **divert;
                let target = if let Target::Value(value) = target { Some(value) } else { None };
                args.iter_mut().chain(target).chain(into).collect()
            }
            Self::StartString | Self::Visit { .. } | Self::Stop(_) | Self::Unbound(_) => vec![],
        }
    }
}

/// What it means when the last thread ends and there are no choices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    /// `-> DONE`: the world goes on.
    Done,
    /// A fault.
    OutOfContent,
}

/// What makes a [`Wait`](crate::world::Wait) a run of ink's choices. They are gathered, and
/// offered together with others when the last thread ends.
#[derive(Clone, Debug, Hash)]
pub struct InkWait {
    /// `None` if the code after it runs first.
    pub stop: Option<Stop>,
    /// The options whose tags are worked out in play, each with its list of tags.
    pub tags: Box<[(usize, Expr)]>,
}

/// Picks the next of some alternatives. After the last of `{!…}`, that is one past the end.
#[derive(Clone, Debug, Hash)]
pub struct Sequence {
    pub counter: Atom,
    pub length: u32,
    pub repeat: Repeat,
    pub is_shuffled: bool,
    /// It decides only which words are shown. Its counter is then a `Key::Said`, and it makes no rolls.
    pub is_wording: bool,
    /// Gets the position, from 0.
    pub into: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Repeat {
    Last,
    All,
    Nothing,
}

#[derive(Clone, Debug, Hash)]
pub struct Divert {
    pub kind: DivertKind,
    pub target: Target,
    pub args: Box<[Expr]>,
    /// The locals that hold [`InkStory::carried`](super::InkStory::carried), in that order.
    pub carried: Box<[Expr]>,
    /// Gets a function's result.
    pub into: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DivertKind {
    /// The target takes the place of the running frame.
    Go,
    Tunnel,
    Function,
    /// As `Go`, but in a copy of the frames. The originals go on when it stops.
    Thread,
    /// `->->`. A target takes the place of the frame that started the tunnel.
    Leave,
}

#[derive(Clone, Debug, Hash)]
pub enum Target {
    /// `entered` are the knot and the stitch that this comes into from outside.
    Place { path: Atom, entered: Box<[Atom]> },
    /// One of [`InkStory::targets`](super::InkStory::targets).
    Value(Expr),
    /// Back to the start of the tunnel.
    Caller,
}

impl InkFn {
    pub fn of<const N: usize>(self, args: [Expr; N]) -> Expr {
        Expr::Ink(self, Box::new(args))
    }
}
