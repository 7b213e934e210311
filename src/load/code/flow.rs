//! Sequences, and the blocks that branch and loop.

use super::cursor::{Cursor, Token};
use super::{Block, Compiler, Parsed};
use crate::load::builder::Label;
use crate::load::json::{Json, Text};
use crate::source::{Span, fold};
use crate::world::{BinaryOp, Expr, ForLoop, LocalId, Op};

/// A block that awaits its closer.
struct Open {
    kind: Kind,
    span: Span,
    /// Where control goes to pass over the current branch. After `else` there is no such place.
    skip: Option<Label>,
    end: Label,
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
    head: Label,
    end: Label,
    /// The locals in which a `for` keeps its place.
    state: Option<[LocalId; 2]>,
}

impl Compiler<'_> {
    pub fn sequence(&mut self, list: Json<'_>) {
        self.in_sequence(|compiler, open| {
            for json in compiler.report.list(list) {
                if let Some(block) = compiler.read_block(json) {
                    compiler.block(&block, open);
                }
            }
        });
    }

    pub fn lone_block(&mut self, block: &Block<'_>) {
        self.in_sequence(|compiler, open| compiler.block(block, open));
    }

    fn in_sequence(&mut self, compile: impl FnOnce(&mut Self, &mut Vec<Open>)) {
        let mut open = Vec::new();
        let end = self.builder.label();
        self.sequences.push(end);
        compile(self, &mut open);
        while let Some(unclosed) = open.pop() {
            self.abandon(unclosed);
        }
        self.sequences.pop();
        self.builder.place(end);
    }

    fn block(&mut self, block: &Block<'_>, open: &mut Vec<Open>) {
        let name = fold(&block.name);
        self.check_block_keys(&name, block);
        let opened = |kind, skip, end| Open { kind, span: block.span, skip: Some(skip), end };
        match &*name {
            "if" => open.push(opened(Kind::If, self.test(block), self.builder.label())),
            "elseif" => self.branch(block, open, |compiler| Some(compiler.test(block))),
            "else" => self.branch(block, open, |compiler| compiler.no_params(block).ok().and(None)),
            "endif" => self.close(Kind::If, block, open),
            "while" => {
                let (head, end) = (self.builder.here(), self.test(block));
                self.loops.push(Loop { head, end, state: None });
                open.push(opened(Kind::While, end, end));
            }
            "endwhile" => self.close(Kind::While, block, open),
            "for" => {
                let end = self.for_head(block);
                open.push(opened(Kind::For, end, end));
            }
            "endfor" => self.close(Kind::For, block, open),
            "break" => self.leave_loop(block),
            "assert" => {
                let test = self.parse(block.params, Self::assertion).unwrap_or(Expr::NIL);
                if let Some(&end) = self.sequences.last() {
                    let jump = self.builder.jump_unless(test, end, block.span);
                    self.builder.set_stop(jump);
                }
            }
            "event_input" | "player_choice" => self.wait_block(&name, block),
            _ => self.plain_block(&name, block),
        }
    }

    fn test(&mut self, block: &Block<'_>) -> Label {
        let test = self.whole_expression(block.params);
        let skip = self.builder.label();
        let jump = self.builder.jump_unless(test, skip, block.span);
        self.builder.set_stop(jump);
        skip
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
        test: impl FnOnce(&mut Self) -> Option<Label>,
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
        self.builder.jump(branching.end, block.span);
        branching.skip.into_iter().for_each(|skip| self.builder.place(skip));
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
            && let Some(Loop { head, .. }) = self.loops.pop()
        {
            self.builder.jump(head, block.span);
        }
        closed.skip.into_iter().chain([closed.end]).for_each(|label| self.builder.place(label));
    }

    fn for_head(&mut self, block: &Block<'_>) -> Label {
        let depth = self.loops.len();
        let [held, position] =
            ["list", "position"].map(|name| self.builder.hidden_local(&format!("{name}{depth}")));
        let (item, list) = self.each(block.params).unwrap_or_else(|_| {
            self.show_syntax("for");
            (held, Expr::NIL)
        });
        // An `assert` in an option can leave a loop unfinished while its call goes on.
        if self.sequences.len() > 1 {
            self.clear(held, block.span);
        }
        let (head, end) = (self.builder.here(), self.builder.label());
        self.loops.push(Loop { head, end, state: Some([held, position]) });
        let op = Op::For(Box::new(ForLoop { list, item, held, position, exit: 0 }));
        let head = self.builder.stop(op, block.span);
        self.builder.target(head, end);
        end
    }

    /// `NAME in LIST`.
    pub(super) fn each(&mut self, text: Text<'_>) -> Parsed<(LocalId, Expr)> {
        self.parse(text, |compiler, cursor| {
            let name = compiler.expect_token(cursor, Token::Name, "a name")?;
            let list = compiler.expect(cursor, "in").and_then(|()| compiler.expression(cursor));
            Ok((compiler.declare(name), list?))
        })
    }

    fn clear(&mut self, local: LocalId, span: Span) {
        self.builder.emit(Op::Set { target: Expr::Local(local), value: Expr::NIL }, span);
    }

    fn leave_loop(&mut self, block: &Block<'_>) {
        self.no_params(block).ok();
        let Some(innermost) = self.loops.pop() else {
            return self.report.error(
                "stray-block",
                block.span,
                "`break` is in no `while` or `for`",
            );
        };
        // The stop comes first, so that the debugger shows the loop as it was.
        self.builder.stop(Op::Jump(self.builder.next_pc() + 1), block.span);
        for local in innermost.state.into_iter().flatten() {
            self.clear(local, block.span);
        }
        self.builder.jump(innermost.end, block.span);
        self.loops.push(innermost);
    }
}
