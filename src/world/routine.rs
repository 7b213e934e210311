//! A sequence of blocks or a knot, compiled to flat code.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use super::{Instr, Op, Pc, RoutineId, Wait};
use crate::source::{Shift, Span};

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
    pub code: Instructions,
    /// Two routines with one stamp came from the same compile, and differ only in where things are.
    pub stamp: u64,
}

impl Routine {
    /// The same code, where an edit has put its text.
    pub fn moved(&self, id: RoutineId, to: Span) -> Self {
        let next = (self.span != to).then(|| Shift::between(self.span, to));
        let code = Instructions {
            compiled: self.code.compiled.clone(),
            shift: self.code.shift.into_iter().chain(next).reduce(Shift::then),
            shifted: OnceLock::new(),
        };
        let (name, key, locals) = (self.name.clone(), self.key.clone(), self.locals.clone());
        Self { id, name, key, span: to, locals, code, ..*self }
    }

    /// The blocks that the debugger stops before, and that coverage counts.
    pub fn stops(&self) -> impl Iterator<Item = (Pc, &Instr)> {
        (0..).zip(&self.code).filter(|(_, instr)| instr.is_stop)
    }

    #[inline]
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

/// A routine's code. An edit moves all the text after it, and few of those routines are needed for
/// the next frame. So code that has moved is copied to its new spans only when it is first read.
#[derive(Clone, Default)]
pub struct Instructions {
    compiled: Arc<[Instr]>,
    /// How its text has moved since it was compiled.
    shift: Option<Shift>,
    shifted: OnceLock<Box<[Instr]>>,
}

impl Instructions {
    /// The operations, for a reader that has no use for spans: theirs may be out of date.
    pub fn ops(&self) -> impl Iterator<Item = &Op> {
        self.compiled.iter().map(|instr| &instr.op)
    }

    /// `None` if it has moved, or another routine shares it.
    pub fn unshared(&mut self) -> Option<&mut [Instr]> {
        Arc::get_mut(&mut self.compiled).filter(|_| self.shift.is_none())
    }

    fn shifted_by(&self, shift: Shift) -> Box<[Instr]> {
        let mut code = Box::<[Instr]>::from(&*self.compiled);
        code.iter_mut().for_each(|instr| instr.visit_spans(&|span| shift.apply(span)));
        code
    }
}

impl From<Vec<Instr>> for Instructions {
    fn from(code: Vec<Instr>) -> Self {
        Self { compiled: code.into(), shift: None, shifted: OnceLock::new() }
    }
}

impl Deref for Instructions {
    type Target = [Instr];

    #[inline]
    fn deref(&self) -> &[Instr] {
        match self.shift {
            None => &self.compiled,
            Some(shift) => self.shifted.get_or_init(|| self.shifted_by(shift)),
        }
    }
}

impl<'a> IntoIterator for &'a Instructions {
    type Item = &'a Instr;
    type IntoIter = std::slice::Iter<'a, Instr>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl Hash for Instructions {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (**self).hash(hasher);
    }
}

impl fmt::Debug for Instructions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
