//! Compares two versions of a routine, and tells an edit of its words from any other.

use std::hash::Hash;
use std::sync::Arc;

use super::{Address, Expr, InkOp, Instr, Op, OptionKey, Routine, Speech, Unplaced, Value};

/// An edit of lines that have no expression in them. The code around them runs as it did.
#[derive(Debug, Default)]
pub struct Rewording {
    /// Each with its new words, in order.
    pub lines: Vec<(Address, Arc<str>)>,
    /// The old and the new key of each option that leads to one of those lines.
    pub options: Vec<[Arc<OptionKey>; 2]>,
}

impl Routine {
    /// Whether the two differ only in where their text is.
    pub fn has_same_code(&self, other: &Self) -> bool {
        self.locals == other.locals && is_same_code(&self.code, &other.code)
    }

    /// `None` if more than the words of its lines differ from those of an older version.
    pub fn rewording_of(&self, old: &Self) -> Option<Rewording> {
        let (mut undone, mut before) = (self.code.to_vec(), old.code.to_vec());
        let mut rewording = Rewording::default();
        for (pc, (new, old)) in (0..).zip(undone.iter_mut().zip(&mut before)) {
            if let (Some(new), Some(old)) = (words(&mut new.op), words(&mut old.op))
                && new != old
            {
                let address = Address { routine: self.id, pc };
                rewording.lines.push((address, std::mem::replace(new, old.clone())));
            }
            for (new, old) in new.op.options_mut().iter_mut().zip(old.op.options_mut()) {
                if new.key != old.key
                    && *old.key == (OptionKey { body: old.key.body, ..(*new.key).clone() })
                {
                    let new = std::mem::replace(&mut new.key, old.key.clone());
                    rewording.options.push([old.key.clone(), new]);
                }
            }
        }
        (self.locals == old.locals && is_same_code(&undone, &before)).then_some(rewording)
    }
}

/// What an operation says, if there is nothing to work out.
fn words(op: &mut Op) -> Option<&mut Arc<str>> {
    match op {
        Op::Say(Speech::One(Expr::Const(Value::Str(words))), _)
        | Op::Ink(InkOp::Write { text: Expr::Const(Value::Str(words)), .. }) => Some(words),
        _ => None,
    }
}

fn is_same_code(a: &[Instr], b: &[Instr]) -> bool {
    a.len() == b.len() && Unplaced::of(|it| a.hash(it)) == Unplaced::of(|it| b.hash(it))
}
