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

use rustc_hash::FxHashSet;

use super::builder::{Builder, Label};
use super::json::Text;
use super::report::Report;
use crate::world::{LocalId, Routine, World};
use cursor::{Cursor, Token};

pub use blocks::{Block, voice};
#[cfg(test)]
pub use expression::{MAX_EXPRESSION_DEPTH, MAX_OPERATORS};
pub use names::THINGS;
pub use table::{BLOCKS, BlockInfo};
pub use waits::reads;

/// A syntax error has been reported, and the rest of the text is passed over.
pub struct Reported;

pub type Parsed<T> = Result<T, Reported>;

/// Compiles the blocks and expressions of one routine.
pub struct Compiler<'w> {
    pub world: &'w World,
    pub report: &'w mut Report,
    pub builder: Builder,
    /// Whether any expression so far has named `target`.
    pub names_target: bool,
    /// The locals that have been used, and that no block has declared yet.
    undeclared: FxHashSet<LocalId>,
    early_uses: Vec<names::EarlyUse>,
    loops: Vec<flow::Loop>,
    /// The end of each sequence that is being compiled.
    sequences: Vec<Label>,
}

impl<'w> Compiler<'w> {
    pub fn new(world: &'w World, report: &'w mut Report, builder: Builder) -> Self {
        let (undeclared, early_uses, loops, sequences) = Default::default();
        Self {
            world,
            report,
            builder,
            names_target: false,
            undeclared,
            early_uses,
            loops,
            sequences,
        }
    }

    pub fn finish(mut self) -> Builder {
        self.settle_names();
        self.builder
    }

    pub fn routine(&self) -> &Routine {
        self.builder.routine()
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
