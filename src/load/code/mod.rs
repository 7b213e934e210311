//! Compiles blocks and expressions, resolving each name as it is read.

mod blocks;
mod calls;
mod changes;
mod cursor;
mod expression;
mod flow;
mod names;
mod table;
mod template;
mod waits;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::json::Text;
use super::report::Report;
use crate::source::Span;
use crate::world::{Expr, Instr, LocalId, Op, Pc, Routine, RoutineId, World};
use cursor::{Cursor, Token};

pub use blocks::{Block, voice};
#[cfg(test)]
pub use expression::{MAX_EXPRESSION_DEPTH, MAX_OPERATORS};
pub use names::THINGS;
pub use table::{BLOCKS, BlockInfo};
pub use waits::{Draft, reads};

/// A syntax error has been reported, and the rest of the text is passed over.
pub struct Reported;

pub type Parsed<T> = Result<T, Reported>;

/// Stands for a place in the code until [`Coder::land`] fills it in.
const UNKNOWN: Pc = Pc::MAX;

/// Builds one routine.
pub struct Coder<'w> {
    pub world: &'w World,
    pub report: &'w mut Report,
    /// Whether any expression so far has named `target`.
    pub names_target: bool,
    routine: Routine,
    /// Each local, and whether it has been declared yet.
    locals: FxHashMap<Arc<str>, (LocalId, bool)>,
    early_uses: Vec<names::EarlyUse>,
    loops: Vec<flow::Loop>,
    /// For each sequence that is being compiled, the jumps that leave it.
    sequences: Vec<Vec<Pc>>,
    waits: u32,
    /// How often each name has been asked for by [`Self::numbered`].
    taken: FxHashMap<String, u32>,
}

impl<'w> Coder<'w> {
    /// Goes on from the parameters and locals that a routine has so far.
    pub fn new(world: &'w World, report: &'w mut Report, routine: Routine) -> Self {
        let locals =
            (0..).zip(&routine.locals).map(|(id, name)| (name.clone(), (LocalId(id), true)));
        Self {
            world,
            report,
            names_target: false,
            locals: locals.collect(),
            routine,
            early_uses: Vec::new(),
            loops: Vec::new(),
            sequences: Vec::new(),
            waits: 0,
            taken: FxHashMap::default(),
        }
    }

    pub fn finish(mut self) -> Routine {
        self.settle_names();
        self.routine.code.shrink_to_fit();
        self.routine
    }

    pub fn routine(&self) -> &Routine {
        &self.routine
    }

    /// Makes parameters of the locals so far, of which a caller must fill the first `required`.
    pub fn end_params(&mut self, required: usize) {
        (self.routine.params, self.routine.required) = (self.routine.locals.len(), required);
    }

    pub fn next_pc(&self) -> Pc {
        self.routine.code.len() as Pc
    }

    /// Adds an operation that the debugger stops before.
    pub fn stop(&mut self, op: Op, span: Span) -> Pc {
        self.routine.code.push(Instr { op, span, is_stop: true });
        self.next_pc() - 1
    }

    /// Adds an operation that the debugger runs through.
    pub fn pass(&mut self, op: Op, span: Span) -> Pc {
        self.routine.code.push(Instr { op, span, is_stop: false });
        self.next_pc() - 1
    }

    /// Adds a jump to a place that is not known yet.
    pub fn jump_ahead(&mut self, span: Span) -> Pc {
        self.pass(Op::Jump(UNKNOWN), span)
    }

    /// Adds code that runs only if a test holds.
    pub fn only_if(&mut self, test: Expr, span: Span, body: impl FnOnce(&mut Self)) {
        let skip = self.pass(Op::JumpUnless(test, UNKNOWN), span);
        body(self);
        self.land([skip]);
    }

    /// Points jumps at the next operation to be added.
    pub fn land(&mut self, jumps: impl IntoIterator<Item = Pc>) {
        for jump in jumps {
            self.aim(jump, self.next_pc());
        }
    }

    pub fn aim(&mut self, jump: Pc, place: Pc) {
        match &mut self.routine.code[jump as usize].op {
            Op::Jump(to) | Op::JumpUnless(_, to) => *to = place,
            Op::For(head) => head.exit = place,
            _ => {}
        }
    }

    /// The name itself the first time, and after that with a number.
    fn numbered(&mut self, name: String) -> String {
        let count = self.taken.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
        if *count == 1 { name } else { format!("{name} #{count}") }
    }

    /// Reads the whole of a text.
    fn parse<'a, T>(
        &mut self,
        text: Text<'a>,
        read: impl FnOnce(&mut Self, &mut Cursor<'a>) -> Parsed<T>,
    ) -> Parsed<T> {
        let mut cursor = Cursor::new(text);
        let parsed = read(self, &mut cursor)?;
        if cursor.is_at_end() { Ok(parsed) } else { self.unexpected(&cursor, "nothing more") }
    }

    fn expect(&mut self, cursor: &mut Cursor<'_>, word: &str) -> Parsed<()> {
        if cursor.eat(word) { Ok(()) } else { self.unexpected(cursor, &format!("`{word}`")) }
    }

    fn expect_token<'a>(
        &mut self,
        cursor: &mut Cursor<'a>,
        token: Token,
        wanted: &str,
    ) -> Parsed<Text<'a>> {
        cursor.take_if(token).map_or_else(|| self.unexpected(cursor, wanted), Ok)
    }

    fn unexpected<T>(&mut self, cursor: &Cursor<'_>, wanted: &str) -> Parsed<T> {
        let found = cursor.peek();
        let (code, message) = match (cursor.token, cursor.word()) {
            (Token::End, _) => ("syntax", format!("{wanted} is missing at the end")),
            (Token::Unclosed, _) => ("syntax", "this text has no closing `'`".into()),
            (_, "‘" | "’" | "“" | "”") => (
                "curly-quotes",
                "this is a curly quote, and text goes between straight ones: `'`".into(),
            ),
            (_, "\"") => ("syntax", "text goes between single quotes here".into()),
            (_, "=") => ("syntax", "to compare, write `==`".into()),
            (_, "&") => ("syntax", "write `and` in place of `&&`".into()),
            (_, "|") => ("syntax", "write `or` in place of `||`".into()),
            (_, "!") => ("syntax", "write `not` in place of `!`".into()),
            (_, "~") => ("syntax", "write `!=` in place of `~=`".into()),
            _ => ("syntax", format!("expected {wanted}, but found {found}")),
        };
        self.report.error(code, found.span(), message);
        Err(Reported)
    }
}

/// A routine with no code yet.
pub fn blank_routine(id: RoutineId, name: Arc<str>, key: Arc<str>, span: Span) -> Routine {
    Routine {
        id,
        name,
        key,
        span,
        params: 0,
        required: 0,
        stamp: 0,
        locals: Vec::new(),
        code: Vec::new(),
    }
}
