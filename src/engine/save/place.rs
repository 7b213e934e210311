//! A position in a routine, described so that it can be found again after an edit.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::source::{Digest, Sources};
use crate::world::{Instr, Op, Pc, Routine};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum SavedPlace {
    Wait(Arc<str>),
    Block { this: Mark, kind: Mark, after: Option<Mark> },
    End,
}

/// The block that is number `nth`, from 0, of the `of` that have this digest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Mark {
    digest: String,
    nth: usize,
    of: usize,
}

type Describe<'a> = &'a dyn Fn(&Instr) -> String;

impl Mark {
    fn new(routine: &Routine, pc: usize, describe: Describe) -> Self {
        let digest = describe(&routine.code[pc]);
        let alike = positions(routine, &digest, describe);
        Self { nth: alike.partition_point(|&other| other < pc), of: alike.len(), digest }
    }

    fn find(&self, routine: &Routine, describe: Describe) -> Option<usize> {
        let alike = positions(routine, &self.digest, describe);
        alike.get(self.nth).or(alike.last()).copied()
    }

    fn find_among_as_many(&self, routine: &Routine, describe: Describe) -> Option<usize> {
        let alike = positions(routine, &self.digest, describe);
        alike.get(self.nth).copied().filter(|_| alike.len() == self.of)
    }
}

fn positions(routine: &Routine, digest: &str, describe: Describe) -> Vec<usize> {
    (0..routine.code.len()).filter(|&pc| describe(&routine.code[pc]) == digest).collect()
}

fn wait_name(instr: &Instr) -> Option<&Arc<str>> {
    match &instr.op {
        Op::Wait(wait) => Some(&wait.name),
        Op::Prompt(prompt) => Some(&prompt.name),
        _ => None,
    }
}

fn kind_of(instr: &Instr) -> String {
    let kind = match instr.op {
        Op::Call { .. } | Op::Start { .. } | Op::Stop(_) => "call",
        Op::Lua { .. } => "lua",
        Op::Teleport(_) => "teleport",
        Op::Say(..) | Op::Ink(_) => "say",
        Op::Set { .. } | Op::Roll(_) | Op::Move { .. } => "change",
        Op::Emit { .. } => "emit",
        Op::Wait(_) | Op::Prompt(_) => "wait",
        Op::Pick(_) | Op::Jump(_) | Op::JumpUnless(..) | Op::For(_) => "branch",
        Op::Goto { .. } | Op::Return(_) | Op::Interrupt { .. } | Op::End(_) => "leave",
    };
    kind.into()
}

fn text_of(sources: &Sources) -> impl Fn(&Instr) -> String {
    |instr| {
        let words = sources.text(instr.span).split_whitespace();
        format!("{:x}", words.fold(Digest::default().with(&kind_of(instr)), Digest::with).0)
    }
}

impl SavedPlace {
    pub fn new(routine: &Routine, pc: Pc, sources: &Sources) -> Self {
        let pc = pc as usize;
        let Some(instr) = routine.code.get(pc) else { return Self::End };
        let block = || Self::Block {
            this: Mark::new(routine, pc, &text_of(sources)),
            kind: Mark::new(routine, pc, &kind_of),
            after: pc.checked_sub(1).map(|before| Mark::new(routine, before, &text_of(sources))),
        };
        wait_name(instr).cloned().map_or_else(block, Self::Wait)
    }

    /// The position, and whether the block there is the saved one and not one that took its place.
    pub fn find(&self, routine: &Routine, sources: &Sources) -> Option<(Pc, bool)> {
        let (pc, is_same) = match self {
            Self::End => (routine.code.len(), true),
            Self::Wait(name) => {
                (routine.code.iter().position(|instr| wait_name(instr) == Some(name))?, true)
            }
            Self::Block { this, kind, after } => {
                let same = this
                    .find(routine, &text_of(sources))
                    .or_else(|| kind.find_among_as_many(routine, &kind_of));
                match (same, after) {
                    (Some(pc), _) => (pc, true),
                    (None, Some(after)) => (after.find(routine, &text_of(sources))? + 1, false),
                    (None, None) => (0, false),
                }
            }
        };
        Some((pc as Pc, is_same))
    }
}
