//! Adds operations to a routine, and keeps track of what is known at the next one.

use rustc_hash::FxHashSet;

use crate::load::builder::{Builder, Label};
use crate::source::Span;
use crate::world::{DivertKind, Expr, InkFn, InkOp, LocalId, Op, Pc, Value};

pub struct Code {
    pub builder: Builder,
    /// The line that is being lowered.
    pub span: Span,
    /// Text that is still to be written, so that a line is one operation where it can be.
    pub text: Vec<Expr>,
    /// Some way of running leads here.
    pub is_reachable: bool,
    /// Every way of running to here has just ended a line, so ending another does nothing.
    pub has_ended_line: bool,
    /// The latest line, or one in its braces, diverts or gives a choice.
    pub may_have_left: bool,
    /// The line has no stop yet.
    wants_stop: bool,
    jumped_to: FxHashSet<Label>,
    /// The hidden locals that hold something that the line still needs.
    busy: FxHashSet<LocalId>,
}

impl Code {
    pub fn new(builder: Builder, span: Span) -> Self {
        let (text, may_have_left, jumped_to, busy) = Default::default();
        let (is_reachable, has_ended_line, wants_stop) = (true, false, false);
        Self {
            builder,
            span,
            text,
            is_reachable,
            has_ended_line,
            may_have_left,
            wants_stop,
            jumped_to,
            busy,
        }
    }

    /// The next operation is a stop.
    pub fn start_line(&mut self, span: Span) {
        self.flush();
        (self.span, self.wants_stop, self.may_have_left) = (span, true, false);
    }

    pub fn free_temporaries(&mut self) {
        self.busy.clear();
    }

    /// The name is what `why` calls the value.
    pub fn temporary(&mut self, name: &str) -> Expr {
        let name = &name[..name.floor_char_boundary(80)];
        let mut id = self.builder.hidden_local(&format!("={name}"));
        if !self.busy.insert(id) {
            id = self.builder.hidden_local(&format!("{}={name}", self.busy.len()));
            self.busy.insert(id);
        }
        Expr::Local(id)
    }

    /// Adds an operation that neither writes text nor changes what waiting text reads.
    pub fn quietly(&mut self, op: Op) -> Pc {
        let pc = self.builder.emit(op, self.span);
        self.mark(pc)
    }

    pub fn emit(&mut self, op: Op) -> Pc {
        self.flush();
        let (goes_on, may_write) = match &op {
            Op::Return(_) | Op::End(_) | Op::Ink(InkOp::Stop(_)) => (false, false),
            Op::Ink(InkOp::Divert(it)) => {
                (!matches!(it.kind, DivertKind::Go | DivertKind::Leave), true)
            }
            Op::Set { .. } | Op::Ink(InkOp::Visit { .. }) => (true, false),
            _ => (true, true),
        };
        self.is_reachable &= goes_on;
        self.has_ended_line &= !may_write;
        self.quietly(op)
    }

    pub fn ink(&mut self, op: InkOp) -> Pc {
        self.emit(Op::Ink(op))
    }

    /// Takes account of an operation that has been added.
    pub fn mark(&mut self, pc: Pc) -> Pc {
        if std::mem::take(&mut self.wants_stop) {
            self.builder.set_stop(pc);
        }
        pc
    }

    pub fn flush(&mut self) {
        if !self.text.is_empty() {
            self.write(false);
        }
    }

    pub fn end_line(&mut self) {
        let is_needed = self.is_reachable && !self.has_ended_line;
        if is_needed || self.wants_stop || !self.text.is_empty() {
            self.write(true);
        }
    }

    fn write(&mut self, ends_line: bool) {
        let text = joined(std::mem::take(&mut self.text));
        self.quietly(Op::Ink(InkOp::Write { text, ends_line }));
        self.has_ended_line = ends_line;
    }

    pub fn jump(&mut self, to: Label) {
        self.flush();
        let pc = self.builder.jump(to, self.span);
        self.leads_to(to);
        self.mark(pc);
        self.is_reachable = false;
    }

    /// A jump that no author wrote, which is left out where nothing leads to it.
    pub fn go_on_at(&mut self, to: Label) {
        self.flush();
        if self.is_reachable {
            self.jump(to);
        }
    }

    pub fn jump_unless(&mut self, test: Expr, to: Label) {
        self.flush();
        let pc = self.builder.jump_unless(test, to, self.span);
        self.leads_to(to);
        self.mark(pc);
    }

    pub fn leads_to(&mut self, label: Label) {
        if self.is_reachable {
            self.jumped_to.insert(label);
        }
    }

    /// Places a label that only earlier code jumps to.
    pub fn place(&mut self, label: Label) {
        self.flush();
        self.builder.place(label);
        if self.jumped_to.remove(&label) {
            (self.is_reachable, self.has_ended_line) = (true, false);
        }
    }

    /// Places a label that anything may divert to.
    pub fn place_entry(&mut self, label: Label) {
        self.place(label);
        (self.is_reachable, self.has_ended_line) = (true, false);
    }
}

/// The parts of a text as one expression. Only a plain string stands for itself.
pub fn joined(mut parts: Vec<Expr>) -> Expr {
    match &parts[..] {
        [] => Expr::Const(Value::Str(Default::default())),
        [Expr::Const(Value::Str(_))] => parts.swap_remove(0),
        _ => Expr::Ink(InkFn::Text, parts.into()),
    }
}
