//! Statements, and the shape that choices and gathers give them.

use super::{Lowerer, Purpose};
use crate::ink::{ExprKind, MAX_NESTING, Name, Node, Statement, StatementKind};
use crate::load::Role;
use crate::load::builder::Label;
use crate::load::ink::files::Placed;
use crate::source::Diagnostic;
use crate::world::{DivertKind, Expr, InkOp, Op, Stop, Target};

/// What surrounds a weave.
#[derive(Clone, Copy)]
pub struct Around {
    /// The next gather further out, where its loose ends go.
    pub gather: Option<Label>,
    /// What comes after it: the end of the thread, or else more code.
    pub stop: Option<Stop>,
}

fn depth(statement: &Statement) -> Option<usize> {
    match &statement.kind {
        StatementKind::Choice(choice) => Some(choice.depth),
        StatementKind::Gather { depth, .. } => Some(*depth),
        _ => None,
    }
}

/// Cuts statements before each choice or gather that passes a test.
pub fn cut(
    statements: &[Statement],
    test: impl Fn(&Statement, usize) -> bool,
) -> Vec<&[Statement]> {
    statements.chunk_by(|_, next| !depth(next).is_some_and(|depth| test(next, depth))).collect()
}

/// The statements before the first choice or gather that is no deeper than this, and the rest.
fn split_at_level(statements: &[Statement], level: usize) -> (&[Statement], &[Statement]) {
    let first = statements.iter().position(|it| depth(it).is_some_and(|depth| depth <= level));
    statements.split_at(first.unwrap_or(statements.len()))
}

impl<'a> Lowerer<'a> {
    /// The top of the story has a last gather of its own, and ends without a fault.
    pub(super) fn top(&mut self) {
        let gather = Some(self.code.builder.label());
        let is_alone = self.story.files.roots.len() == 1;
        for root in &self.story.files.roots {
            self.file_top(root, Around { gather, stop: is_alone.then_some(Stop::Done) });
        }
        gather.into_iter().for_each(|gather| self.code.place(gather));
        self.stop(Stop::Done);
    }

    fn file_top(&mut self, top: &'a Placed, around: Around) {
        let outer = std::mem::replace(&mut self.section, top);
        self.weave(&top.parsed.tree.body, 1, around);
        self.section = outer;
    }

    /// A knot with nothing before its first stitch goes straight there.
    pub(super) fn body(&mut self) {
        let statements = &self.section.parsed.tree.body;
        let stitch = self.flow.first_stitch.map(|stitch| &self.story.outline.flows[stitch]);
        let is_empty = statements.iter().all(|it| matches!(it.kind, StatementKind::Todo(_)));
        self.weave(
            statements,
            1,
            Around { gather: None, stop: (!is_empty).then_some(Stop::OutOfContent) },
        );
        match stitch.filter(|stitch| is_empty && stitch.params().is_empty()) {
            Some(stitch) => {
                let target = Target::Place { path: stitch.path, entered: Box::new([stitch.path]) };
                self.emit_divert(DivertKind::Go, target, Vec::new(), None);
            }
            // A knot may be only a home for its stitches.
            None if is_empty && !self.is_function() => {
                self.code.ink(InkOp::Stop(Stop::OutOfContent));
            }
            None => {}
        }
    }

    /// A branch of a conditional or an item of a sequence. No gather outside takes its loose ends.
    pub(super) fn block(&mut self, statements: &[Statement]) {
        self.code.end_line();
        self.inner_weave(statements, Around { gather: None, stop: None });
    }

    /// Its level is that of its first choice or gather.
    fn inner_weave(&mut self, statements: &[Statement], around: Around) {
        self.weave(statements, statements.iter().find_map(depth).unwrap_or(1), around);
    }

    fn weave(&mut self, statements: &[Statement], level: usize, around: Around) {
        if self.depth > MAX_NESTING {
            let message = format!("ink may be nested {MAX_NESTING} deep at most");
            return self.report.error("too-deep", self.code.span, message);
        }
        self.depth += 1;
        let is_gather = |it: &Statement| matches!(it.kind, StatementKind::Gather { .. });
        let rounds = cut(statements, |it, depth| depth <= level && is_gather(it));
        let after = self.code.builder.label();
        // Once a gather has followed choices, nothing but a divert leads out of the weave.
        let mut stop = around.stop;
        for (index, round) in rounds.iter().enumerate() {
            let own = (index + 1 < rounds.len()).then(|| self.code.builder.label());
            let gather = own.or(around.gather);
            let has_gather = is_gather(&round[0]) && depth(&round[0]) <= Some(level);
            if has_gather {
                self.gather(&round[0]);
            }
            let (lead, choices) = split_at_level(&round[usize::from(has_gather)..], level);
            let has_inner = self.lead(lead, Around { gather, stop: None });
            if !choices.is_empty() {
                self.choices(choices, level, Around { gather, stop }, after);
                stop = Some(Stop::OutOfContent);
            } else if own.is_none() {
                self.leave(Around { gather: gather.filter(|_| has_gather && !has_inner), stop });
            }
            own.into_iter().for_each(|own| self.code.place(own));
        }
        if rounds.is_empty() {
            self.leave(Around { gather: None, stop });
        }
        self.code.place(after);
        self.depth -= 1;
    }

    /// Plain statements, and then any deeper weave. It tells whether there was one.
    pub(super) fn lead(&mut self, statements: &[Statement], around: Around) -> bool {
        let (plain, deeper) = split_at_level(statements, usize::MAX);
        plain.iter().for_each(|statement| self.statement(statement, around.gather));
        if !deeper.is_empty() {
            self.inner_weave(deeper, around);
        }
        !deeper.is_empty()
    }

    /// Goes on from a loose end.
    pub(super) fn leave(&mut self, around: Around) {
        match around {
            Around { gather: Some(gather), .. } => self.code.go_on_at(gather),
            Around { stop: Some(stop), .. } => self.stop(stop),
            _ => {}
        }
    }

    fn stop(&mut self, stop: Stop) {
        self.code.flush();
        if !self.code.is_reachable {
            return;
        }
        if self.is_function() {
            self.code.emit(Op::Return(Expr::NIL));
            return;
        }
        // Conditions that each divert may cover every case, so those get no warning.
        if stop == Stop::OutOfContent && !self.code.may_have_left {
            let problem = Diagnostic::warning(
                "loose-end",
                self.code.span,
                "the story runs out of content after this line",
            );
            let hint = Some("add a choice, a divert, `-> DONE` or `-> END`".into());
            self.report.diagnostics.push(Diagnostic { hint, ..problem });
        }
        self.code.ink(InkOp::Stop(stop));
    }

    fn gather(&mut self, statement: &Statement) {
        let StatementKind::Gather { label, .. } = statement.kind else { return };
        self.code.span = self.first_line(statement.range);
        if let Some(name) = label {
            self.place_label(name, None);
        }
    }

    pub(super) fn place_label(&mut self, name: Name, once: Option<crate::source::Atom>) {
        let (label, span) = (self.label(name.text), self.span(name.range));
        if let Some(&place) = self.flow.inner.get(&name.text) {
            self.names().mention_place(place, span, Role::Define);
        }
        self.code.place_entry(label);
        self.code.ink(InkOp::Visit { paths: Box::new([self.flow.path_of(name.text)]), once });
    }

    fn statement(&mut self, statement: &Statement, gather: Option<Label>) {
        if !matches!(statement.kind, StatementKind::Include(_) | StatementKind::Todo(_)) {
            self.start_statement(statement);
        }
        match &statement.kind {
            StatementKind::Line { parts, ends_line } => {
                self.parts(parts);
                return if *ends_line { self.code.end_line() } else { self.code.flush() };
            }
            StatementKind::Assign { target, value, is_temp: true, .. } => {
                self.declare_temporary(*target, value)
            }
            StatementKind::Assign { target, operator, value, .. } => {
                self.assign(*target, *operator, value)
            }
            StatementKind::Call(call) => self.call_statement(call),
            StatementKind::Return(value) => {
                if !self.is_function() {
                    let message = "only a function can return: a tunnel ends with `->->`";
                    self.error("ink-syntax", statement.range, message);
                }
                let value = value.as_ref().map_or(Expr::NIL, |value| self.expression(value));
                self.code.emit(Op::Return(value));
            }
            StatementKind::Include(path) => return self.include(*path, gather),
            StatementKind::Todo(note) => {
                let message = format!("TODO: {}", self.quote(*note));
                return self.report.warn("todo", self.span(statement.range), message);
            }
            StatementKind::Choice(_) | StatementKind::Gather { .. } => {}
        }
        // A function may have written something, and ink ends that line.
        if Node::Statement(statement)
            .any(|it| matches!(it, Node::Expr(expr) if matches!(expr.kind, ExprKind::Call(..))))
        {
            self.code.end_line();
        }
    }

    pub(super) fn start_statement(&mut self, statement: &Statement) {
        self.code.start_line(self.first_line(statement.range));
        if self.purpose == Purpose::Output {
            self.code.free_temporaries();
        }
    }

    fn include(&mut self, path: crate::ink::Range, gather: Option<Label>) {
        if self.flow.kind.is_some() {
            let message = "this is ignored: `INCLUDE` must come before the file's first knot";
            return self.report.warn("ink-syntax", self.span(path), message);
        }
        let top = self.story.files.included.get(&self.span(path));
        if let Some(top) = top.filter(|top| !top.parsed.tree.body.is_empty()) {
            self.file_top(top, Around { gather, stop: None });
            self.code.end_line();
        }
    }
}
