//! Sequences, and the blocks that branch and loop.

use super::Block;
use super::compiler::{Compiler, LoneSequence, Loop, Syntax};
use crate::load::builder::Label;
use crate::load::json::Json;
use crate::load::syntax::BlockKind::{self, *};
use crate::source::Span;
use crate::world::{Expr, ForLoop, LocalId, Op};

/// An `if`, a `while` or a `for` that awaits its closer.
pub(super) struct Open {
    kind: BlockKind,
    span: Span,
    /// Where control goes to pass over the current branch. After `else` there is no such place.
    skip: Option<Label>,
    end: Label,
}

impl Compiler<'_> {
    pub fn sequence(&mut self, list: Json<'_>) {
        let lone = self.as_lone(list);
        self.in_sequence(|compiler, open| {
            for json in compiler.report.list(list) {
                if let Some(block) = compiler.read_block(json) {
                    compiler.block(&block, open);
                }
            }
        });
        self.lone_sequence =
            lone.map(|it| (it, self.builder.next_pc(), self.routine().locals.len()));
    }

    /// `None` if anything that has been compiled so far could bear on it, apart from locals.
    fn as_lone(&self, list: Json<'_>) -> Option<LoneSequence> {
        let (span, whole) = (list.span(), self.routine().span);
        let is_first = self.builder.is_blank() && self.undeclared.is_empty();
        let is_inside =
            span.file == whole.file && whole.start <= span.start && span.end <= whole.end;
        (is_first && is_inside && list.is_list()).then(|| LoneSequence {
            bytes: [span.start - whole.start, span.end - whole.start],
            locals_before: self.routine().locals.len(),
            has_target: self.names_target,
        })
    }

    pub fn lone_block(&mut self, block: &Block<'_>) {
        self.in_sequence(|compiler, open| compiler.block(block, open));
    }

    fn in_sequence(&mut self, compile: impl FnOnce(&mut Self, &mut Vec<Open>)) {
        let (mut open, end) = (Vec::new(), self.builder.label());
        self.sequences.push(end);
        compile(self, &mut open);
        while let Some(unclosed) = open.pop() {
            self.abandon(unclosed);
        }
        self.sequences.pop();
        self.builder.place(end);
    }

    /// Compiles a block that opens, continues, closes or leaves another.
    pub(super) fn control(
        &mut self,
        kind: BlockKind,
        block: &Block<'_>,
        params: Syntax<'_>,
        open: &mut Vec<Open>,
    ) {
        let span = block.span;
        match kind {
            If => {
                let (skip, end) = (self.builder.label(), self.builder.label());
                self.test(params, skip, span);
                open.push(Open { kind, span, skip: Some(skip), end });
            }
            While | For => {
                let end = self.builder.label();
                let new = match kind {
                    For => self.for_head(params, end, span),
                    _ => {
                        let head = self.builder.here();
                        self.test(params, end, span);
                        Loop { head, end, state: None }
                    }
                };
                self.loops.push(new);
                open.push(Open { kind, span, skip: None, end });
            }
            ElseIf => self.branch(block, Some(params), open),
            Else => self.branch(block, None, open),
            EndIf => self.close(If, block, open),
            EndWhile => self.close(While, block, open),
            EndFor => self.close(For, block, open),
            Break => self.leave_loop(span),
            _ => self
                .sequences
                .last()
                .copied()
                .into_iter()
                .for_each(|end| self.test(params, end, span)),
        }
    }

    fn test(&mut self, params: Syntax<'_>, otherwise: Label, span: Span) {
        let test = self.expression(params.first());
        let jump = self.builder.jump_unless(test, otherwise, span);
        self.builder.set_stop(jump);
    }

    fn branch(&mut self, block: &Block<'_>, test: Option<Syntax<'_>>, open: &mut Vec<Open>) {
        let Some(mut branching) = self.innermost(If, block, open) else { return };
        self.builder.jump(branching.end, block.span);
        match branching.skip.take() {
            Some(skip) => self.builder.place(skip),
            None => {
                let message = format!("{} cannot follow `else`", block.name);
                self.report.error("stray-block", block.span, message);
                self.report.relate(branching.span, "in this `if`");
            }
        }
        if let Some(test) = test {
            let skip = *branching.skip.insert(self.builder.label());
            self.test(test, skip, block.span);
        }
        open.push(branching);
    }

    /// Takes the block that this one continues or closes.
    fn innermost(
        &mut self,
        kind: BlockKind,
        block: &Block<'_>,
        open: &mut Vec<Open>,
    ) -> Option<Open> {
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
        let message = format!("this `{name}` has no `end{name}`");
        self.report.error("unclosed-block", unclosed.span, message);
        self.loops.pop_if(|_| unclosed.kind != If);
    }

    fn close(&mut self, kind: BlockKind, block: &Block<'_>, open: &mut Vec<Open>) {
        let Some(closed) = self.innermost(kind, block, open) else { return };
        if let Some(Loop { head, .. }) = self.loops.pop_if(|_| kind != If) {
            self.builder.jump(head, block.span);
        }
        closed.skip.into_iter().chain([closed.end]).for_each(|label| self.builder.place(label));
    }

    fn for_head(&mut self, params: Syntax<'_>, end: Label, span: Span) -> Loop {
        let depth = self.loops.len();
        let [held, position] =
            ["list", "position"].map(|name| self.builder.hidden_local(&format!("{name}{depth}")));
        let (item, list) = self.each(params).unwrap_or((held, Expr::NIL));
        // An `assert` in an option can leave a loop unfinished while its call goes on.
        if self.sequences.len() > 1 {
            self.clear(held, span);
        }
        let head = self.builder.here();
        let op = Op::For(Box::new(ForLoop { list, item, held, position, exit: 0 }));
        let pc = self.builder.stop(op, span);
        self.builder.target(pc, end);
        Loop { head, end, state: Some([held, position]) }
    }

    /// `NAME in LIST`.
    pub(super) fn each(&mut self, params: Syntax<'_>) -> Option<(LocalId, Expr)> {
        let [name, list] = params.parts();
        let list = self.expression(list);
        Some((self.declare(name.id()?), list))
    }

    fn clear(&mut self, local: LocalId, span: Span) {
        self.builder.emit(Op::Set { target: Expr::Local(local), value: Expr::NIL }, span);
    }

    fn leave_loop(&mut self, span: Span) {
        let Some(&Loop { end, state, .. }) = self.loops.last() else {
            return self.report.error("stray-block", span, "`break` is in no `while` or `for`");
        };
        // The stop comes first, so that the debugger shows the loop as it was.
        self.builder.stop(Op::Jump(self.builder.next_pc() + 1), span);
        state.into_iter().flatten().for_each(|local| self.clear(local, span));
        self.builder.jump(end, span);
    }
}
