//! Sequences, and the blocks that branch and loop.

use super::cursor::{Cursor, Token};
use super::{Block, Coder, Parsed, UNKNOWN};
use crate::load::json::{Json, Text};
use crate::source::{Span, fold};
use crate::world::{BinaryOp, Expr, ForLoop, LocalId, Op, Pc};

/// A block that awaits its closer.
struct Open {
    kind: Kind,
    span: Span,
    /// The jump that passes over the current branch. After `else` there is none.
    skip: Option<Pc>,
    /// The jumps from the ends of the earlier branches.
    exits: Vec<Pc>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    If,
    While,
    For,
}

impl Kind {
    fn name(self) -> &'static str {
        ["if", "while", "for"][self as usize]
    }
}

pub(super) struct Loop {
    head: Pc,
    breaks: Vec<Pc>,
    /// The locals in which a `for` keeps its place.
    state: Option<[LocalId; 2]>,
}

impl Coder<'_> {
    pub fn sequence(&mut self, list: Json<'_>) {
        self.in_sequence(|coder, open| {
            for json in coder.report.list(list) {
                if let Some(block) = coder.read_block(json) {
                    coder.block(&block, open);
                }
            }
        });
    }

    pub fn lone_block(&mut self, block: &Block<'_>) {
        self.in_sequence(|coder, open| coder.block(block, open));
    }

    fn in_sequence(&mut self, compile: impl FnOnce(&mut Self, &mut Vec<Open>)) {
        let mut open = Vec::new();
        self.sequences.push(Vec::new());
        compile(self, &mut open);
        while let Some(unclosed) = open.pop() {
            self.abandon(unclosed);
        }
        let exits = self.sequences.pop();
        self.land(exits.unwrap_or_default());
    }

    fn block(&mut self, block: &Block<'_>, open: &mut Vec<Open>) {
        let name = fold(&block.name);
        self.check_block_keys(&name, block);
        let opened =
            |kind, skip| Open { kind, span: block.span, skip: Some(skip), exits: Vec::new() };
        match &*name {
            "if" => open.push(opened(Kind::If, self.test(block))),
            "elseif" => self.branch(block, open, |coder| Some(coder.test(block))),
            "else" => self.branch(block, open, |coder| coder.no_params(block).ok().and(None)),
            "endif" => self.close(Kind::If, block, open),
            "while" => {
                self.loops.push(Loop { head: self.next_pc(), breaks: Vec::new(), state: None });
                open.push(opened(Kind::While, self.test(block)));
            }
            "endwhile" => self.close(Kind::While, block, open),
            "for" => open.push(opened(Kind::For, self.for_head(block))),
            "endfor" => self.close(Kind::For, block, open),
            "break" => self.leave_loop(block),
            "assert" => {
                let test = self.parse(block.params, Self::assertion).unwrap_or(Expr::NIL);
                let exit = self.stop(Op::JumpUnless(test, UNKNOWN), block.span);
                self.sequences.iter_mut().rev().take(1).for_each(|exits| exits.push(exit));
            }
            "event_input" | "player_choice" => self.wait_block(&name, block),
            _ => self.plain_block(&name, block),
        }
    }

    fn test(&mut self, block: &Block<'_>) -> Pc {
        let test = self.whole_expression(block.params);
        self.stop(Op::JumpUnless(test, UNKNOWN), block.span)
    }

    fn assertion(&mut self, cursor: &mut Cursor<'_>) -> Parsed<Expr> {
        let first = self.expression(cursor)?;
        let Some(name) = cursor.take_if(Token::Name) else { return Ok(first) };
        let amount = self.attribute(first, name);
        Ok(Expr::binary(BinaryOp::GreaterOrEqual, amount, self.expression(cursor)?))
    }

    fn branch(
        &mut self,
        block: &Block<'_>,
        open: &mut Vec<Open>,
        test: impl FnOnce(&mut Self) -> Option<Pc>,
    ) {
        let Some(mut branching) = self.innermost(Kind::If, block, open) else { return };
        if branching.skip.is_none() {
            self.report.error(
                "stray-block",
                block.span,
                format!("{} cannot follow `else`", block.name),
            );
            self.report.relate(branching.span, "in this `if`");
        }
        branching.exits.push(self.jump_ahead(block.span));
        self.land(branching.skip);
        branching.skip = test(self);
        open.push(branching);
    }

    /// Takes the block that this one continues or closes.
    fn innermost(&mut self, kind: Kind, block: &Block<'_>, open: &mut Vec<Open>) -> Option<Open> {
        /// Looking no further keeps many stray closers from taking quadratic time.
        const NEARBY: usize = 16;
        let Some(inner) = open.iter().rev().take(NEARBY).position(|open| open.kind == kind) else {
            let message =
                format!("{} has no `{}` before it in this sequence", block.name, kind.name());
            self.report.error("stray-block", block.span, message);
            return None;
        };
        for unclosed in open.split_off(open.len() - inner) {
            self.abandon(unclosed);
        }
        open.pop()
    }

    fn abandon(&mut self, unclosed: Open) {
        let name = unclosed.kind.name();
        self.report.error(
            "unclosed-block",
            unclosed.span,
            format!("this `{name}` has no `end{name}`"),
        );
        if unclosed.kind != Kind::If {
            self.loops.pop();
        }
    }

    fn close(&mut self, kind: Kind, block: &Block<'_>, open: &mut Vec<Open>) {
        self.no_params(block).ok();
        let Some(closed) = self.innermost(kind, block, open) else { return };
        if kind != Kind::If
            && let Some(Loop { head, breaks, .. }) = self.loops.pop()
        {
            self.pass(Op::Jump(head), block.span);
            self.land(breaks);
        }
        self.land(closed.exits.into_iter().chain(closed.skip));
    }

    fn for_head(&mut self, block: &Block<'_>) -> Pc {
        let depth = self.loops.len();
        let [held, position] =
            ["list", "position"].map(|name| self.hidden_local(&format!("{name}{depth}")));
        let (item, list) = self.each(block.params).unwrap_or_else(|_| {
            self.show_syntax("for");
            (held, Expr::NIL)
        });
        // An `assert` in an option can leave a loop unfinished while its call goes on.
        if self.sequences.len() > 1 {
            self.clear(held, block.span);
        }
        self.loops.push(Loop {
            head: self.next_pc(),
            breaks: Vec::new(),
            state: Some([held, position]),
        });
        self.stop(
            Op::For(Box::new(ForLoop { list, item, held, position, exit: UNKNOWN })),
            block.span,
        )
    }

    /// `NAME in LIST`.
    pub(super) fn each(&mut self, text: Text<'_>) -> Parsed<(LocalId, Expr)> {
        self.parse(text, |coder, cursor| {
            let name = coder.expect_token(cursor, Token::Name, "a name")?;
            let list = coder.expect(cursor, "in").and_then(|()| coder.expression(cursor));
            Ok((coder.declare(name), list?))
        })
    }

    fn clear(&mut self, local: LocalId, span: Span) {
        self.pass(Op::Set { target: Expr::Local(local), value: Expr::NIL }, span);
    }

    fn leave_loop(&mut self, block: &Block<'_>) {
        self.no_params(block).ok();
        let Some(mut innermost) = self.loops.pop() else {
            return self.report.error(
                "stray-block",
                block.span,
                "`break` is in no `while` or `for`",
            );
        };
        // The stop comes first, so that the debugger shows the loop as it was.
        self.stop(Op::Jump(self.next_pc() + 1), block.span);
        for local in innermost.state.into_iter().flatten() {
            self.clear(local, block.span);
        }
        innermost.breaks.push(self.jump_ahead(block.span));
        self.loops.push(innermost);
    }
}
