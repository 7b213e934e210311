//! Builds one routine's code. It knows no source language: WDL++ and ink both lower through it.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::source::{Atom, Digest, Span};
use crate::world::{
    Condition, Expr, Instr, Instructions, LocalId, Op, OptionKey, OptionKind, Pc, Pick, PickOption,
    Routine, RoutineId, Wait, WaitOption,
};

/// A routine under construction.
///
/// Code is only appended. Jumps and options name a [`Label`], which may be placed before or after
/// them; until [`Builder::finish`], their targets hold the label's number. A label that is never
/// placed stands for the end of the routine.
pub struct Builder {
    /// All but its code.
    routine: Routine,
    code: Vec<Instr>,
    locals: FxHashMap<Arc<str>, LocalId>,
    /// Where each label is.
    labels: Vec<Option<Pc>>,
    /// The operations whose targets are still labels.
    unresolved: Vec<Pc>,
    waits: u32,
    /// How often each name has been passed to [`Self::unique`].
    names: FxHashMap<Atom, u32>,
    /// The mark of each author's id.
    shared_marks: FxHashMap<Box<str>, Atom>,
}

/// A place in the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(u32);

/// An option of a wait, before it has its key.
pub struct OptionDraft<'a> {
    pub kind: OptionKind,
    /// The author's own name for it.
    pub id: Option<&'a str>,
    /// As written.
    pub label: Cow<'a, str>,
    /// A digest of what taking it does.
    pub digest: u64,
    pub condition: Option<Condition>,
    pub each: Option<(LocalId, Expr)>,
    pub once: Option<Atom>,
    pub span: Span,
    /// Where taking it leads.
    pub start: Label,
}

impl<'a> OptionDraft<'a> {
    pub fn new(kind: OptionKind, label: &'a str, span: Span, start: Label) -> Self {
        let (id, condition, each, once) = (None, None, None, None);
        Self { kind, id, label: label.into(), digest: 0, condition, each, once, span, start }
    }
}

/// A routine with no locals and no code.
pub fn empty_routine(id: RoutineId, name: Arc<str>, key: Arc<str>, span: Span) -> Routine {
    Routine {
        id,
        name,
        key,
        span,
        params: 0,
        required: 0,
        stamp: 0,
        locals: Vec::new(),
        code: Instructions::default(),
    }
}

impl Builder {
    /// Goes on from the parameters and locals that a routine has so far.
    pub fn new(routine: Routine) -> Self {
        let locals = routine.locals.iter().cloned().zip((0..).map(LocalId)).collect();
        let (code, labels, unresolved, names, shared_marks) = Default::default();
        Self { routine, code, locals, labels, unresolved, waits: 0, names, shared_marks }
    }

    /// Starts a routine again, with its text at this span.
    pub fn with_params_of(old: &Routine, span: Span) -> Self {
        Self::new(Routine {
            params: old.params,
            required: old.required,
            locals: old.locals[..old.params].to_vec(),
            ..empty_routine(old.id, old.name.clone(), old.key.clone(), span)
        })
    }

    pub fn finish(mut self) -> Routine {
        let end = self.next_pc();
        let resolve = |target: &mut Pc| *target = self.labels[*target as usize].unwrap_or(end);
        for &pc in &self.unresolved {
            match &mut self.code[pc as usize].op {
                Op::Wait(wait) => wait.options.iter_mut().for_each(|it| resolve(&mut it.body)),
                Op::Pick(pick) => pick
                    .wait
                    .options
                    .iter_mut()
                    .map(|it| &mut it.body)
                    .chain([&mut pick.exit])
                    .for_each(resolve),
                op => jump_target(op).into_iter().for_each(resolve),
            }
        }
        Routine { code: self.code.into(), ..self.routine }
    }

    pub fn routine(&self) -> &Routine {
        &self.routine
    }

    /// Whether it has nothing yet but locals.
    pub fn is_blank(&self) -> bool {
        self.code.is_empty() && self.labels.is_empty() && self.names.is_empty() && self.waits == 0
    }

    pub fn set_stamp(&mut self, stamp: u64) {
        self.routine.stamp = stamp;
    }

    /// Finds or makes the local of this name.
    pub fn local(&mut self, name: &str) -> LocalId {
        self.find_local(name).unwrap_or_else(|| {
            let (id, name) = (LocalId(self.routine.locals.len() as u32), Arc::<str>::from(name));
            self.routine.locals.push(name.clone());
            self.locals.insert(name, id);
            id
        })
    }

    pub fn find_local(&self, name: &str) -> Option<LocalId> {
        self.locals.get(name).copied()
    }

    /// A local for the compiler's own use.
    pub fn hidden_local(&mut self, name: &str) -> LocalId {
        self.local(&format!("#{name}"))
    }

    /// Makes parameters of the locals so far, of which a caller must fill the first `required`.
    pub fn end_params(&mut self, required: usize) {
        (self.routine.params, self.routine.required) = (self.routine.locals.len(), required);
    }

    pub fn next_pc(&self) -> Pc {
        self.code.len() as Pc
    }

    /// Adds an operation that the debugger runs through.
    pub fn emit(&mut self, op: Op, span: Span) -> Pc {
        if self.code.is_empty() {
            // Enough for a usual routine, which saves growing it twice.
            self.code.reserve(16);
            self.unresolved.reserve(8);
        }
        self.code.push(Instr { op, span, is_stop: false });
        self.next_pc() - 1
    }

    /// Adds an operation that the debugger stops before.
    pub fn stop(&mut self, op: Op, span: Span) -> Pc {
        let pc = self.emit(op, span);
        self.set_stop(pc);
        pc
    }

    pub fn set_stop(&mut self, pc: Pc) {
        self.code[pc as usize].is_stop = true;
    }

    pub fn op_mut(&mut self, pc: Pc) -> &mut Op {
        &mut self.code[pc as usize].op
    }

    /// A label to be placed later.
    pub fn label(&mut self) -> Label {
        self.labels.push(None);
        Label(self.labels.len() as u32 - 1)
    }

    /// Puts a label at the next operation to be added.
    pub fn place(&mut self, label: Label) {
        self.labels[label.0 as usize] = Some(self.next_pc());
    }

    /// A label at the next operation to be added.
    pub fn here(&mut self) -> Label {
        let label = self.label();
        self.place(label);
        label
    }

    pub fn position(&self, label: Label) -> Option<Pc> {
        self.labels[label.0 as usize]
    }

    /// Points a jump, or the exit of a `for`, at a label. Each operation is pointed only once.
    pub fn target(&mut self, pc: Pc, label: Label) -> Pc {
        if let Some(target) = jump_target(self.op_mut(pc)) {
            *target = label.0;
            self.unresolved.push(pc);
        }
        pc
    }

    pub fn jump(&mut self, to: Label, span: Span) -> Pc {
        let pc = self.emit(Op::Jump(0), span);
        self.target(pc, to)
    }

    pub fn jump_unless(&mut self, test: Expr, to: Label, span: Span) -> Pc {
        let pc = self.emit(Op::JumpUnless(test, 0), span);
        self.target(pc, to)
    }

    /// Adds code that runs only if a test holds.
    pub fn only_if(&mut self, test: Expr, span: Span, body: impl FnOnce(&mut Self)) {
        let after = self.label();
        self.jump_unless(test, after, span);
        body(self);
        self.place(after);
    }

    /// The name of the next wait or prompt: the author's id, or else its order in the routine.
    pub fn wait_name(&mut self, id: Option<&str>) -> Arc<str> {
        self.waits += 1;
        match id {
            Some(id) => self.unique(id).as_str().into(),
            None => format!("#{}", self.waits).into(),
        }
    }

    /// Adds a wait, which is a stop. Control goes on only at the start of one of its options.
    pub fn wait(&mut self, name: Arc<str>, span: Span, drafts: Vec<OptionDraft<'_>>) -> Pc {
        let wait = self.options(name, drafts);
        self.stop(Op::Wait(wait.into()), span)
    }

    /// Adds a `pick`, which is a stop. It goes on at `exit` if no option may run.
    pub fn pick(
        &mut self,
        name: Atom,
        span: Span,
        drafts: Vec<OptionDraft<'_>>,
        terms: Vec<PickOption>,
        exit: Label,
    ) {
        let wait = self.options(name.as_str().into(), drafts);
        self.stop(Op::Pick(Pick::new(name, wait, terms, exit.0).into()), span);
    }

    /// The options of the next operation to be added.
    fn options(&mut self, name: Arc<str>, drafts: Vec<OptionDraft<'_>>) -> Wait {
        let keys = option_keys(&self.routine.key, &drafts);
        let option = |(draft, key): (OptionDraft<'_>, OptionKey)| {
            let OptionDraft { kind, condition, each, once, span, start, .. } = draft;
            WaitOption { kind, key: key.into(), condition, each, once, body: start.0, span }
        };
        let options = drafts.into_iter().zip(keys).map(option).collect();
        self.unresolved.push(self.next_pc());
        Wait::new(name, options, None)
    }

    /// A name in the story's state that nothing else has: the routine's key, then this name.
    pub fn mark(&mut self, name: &str) -> Atom {
        self.unique(&format!("{}: {name}", self.routine.key))
    }

    /// The one mark of everything in this routine to which the author gave this id.
    pub fn shared_mark(&mut self, id: &str) -> Atom {
        self.shared_marks.get(id).copied().unwrap_or_else(|| {
            let mark = self.mark(id);
            self.shared_marks.insert(id.into(), mark);
            mark
        })
    }

    /// The name itself the first time, and after that with a number.
    pub fn unique(&mut self, name: &str) -> Atom {
        let mut name = Atom::from(name);
        while let Some(count) = self.names.get_mut(&name) {
            *count += 1;
            name = format!("{name} #{count}").into();
        }
        self.names.insert(name, 1);
        name
    }
}

fn jump_target(op: &mut Op) -> Option<&mut Pc> {
    match op {
        Op::Jump(to) | Op::JumpUnless(_, to) => Some(to),
        Op::For(head) => Some(&mut head.exit),
        _ => None,
    }
}

fn option_keys(action: &Arc<str>, drafts: &[OptionDraft<'_>]) -> Vec<OptionKey> {
    /// More options than this with one sequence are told apart by their labels alone.
    const MAX_TWINS: usize = 32;
    let key = |draft: &OptionDraft<'_>| OptionKey {
        action: action.clone(),
        id: draft.id.map(Into::into),
        label: (*draft.label).into(),
        body: draft.digest,
        twins: Vec::new(),
    };
    let mut keys: Vec<_> = drafts.iter().map(key).collect();
    let bits = drafts.iter().fold(0_u64, |bits, draft| bits | 1 << (draft.digest % 64));
    if bits.count_ones() as usize == drafts.len() {
        return keys;
    }
    let mut by_body = FxHashMap::<u64, Vec<Arc<str>>>::default();
    for key in &keys {
        by_body.entry(key.body).or_default().push(key.label.clone());
    }
    for key in &mut keys {
        match &by_body[&key.body] {
            labels if labels.len() > MAX_TWINS => key.body = Digest(key.body).with(&key.label).0,
            labels => {
                key.twins = labels.iter().filter(|label| **label != key.label).cloned().collect()
            }
        }
    }
    keys
}
