//! The world while it is being built.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::reuse::{Compiled, Reusable};
use crate::load::builder::{Builder, empty_routine};
use crate::load::code::Compiler;
use crate::load::ink::Ink;
use crate::load::json::{Json, Text};
use crate::load::report::Report;
use crate::source::{Span, fold};
use crate::world::{Callee, Entity, EntityId, Routine, RoutineId, World};

/// Builds a world in two passes. The first declares every name and reserves each callable routine
/// with its parameters, so ids never change afterwards. The second compiles all that uses them.
pub struct Linker<'a> {
    pub world: World,
    pub report: &'a mut Report,
    /// It lasts from one load to the next.
    pub ink: Ink,
    /// How many routines have asked for each key.
    pub(super) keys: FxHashMap<Arc<str>, u32>,
    /// Where each callable routine is named.
    pub(super) action_names: Vec<Span>,
    /// It is set once every name is declared.
    pub(super) reusable: Option<Reusable<'a>>,
    /// By routine, for the next load.
    pub(super) entries: Vec<Option<Compiled>>,
}

impl<'a> Linker<'a> {
    pub fn new(world: World, ink: Ink, report: &'a mut Report) -> Self {
        let (keys, action_names, reusable, entries) = Default::default();
        Self { world, report, ink, keys, action_names, reusable, entries }
    }

    pub fn entity_mut(&mut self, id: EntityId) -> &mut Entity {
        &mut self.world.entities[id.0 as usize]
    }

    /// Adds an empty routine. If its name is taken, its key gets a number.
    pub fn reserve(&mut self, name: &str, span: Span) -> RoutineId {
        let id = RoutineId(self.world.routines.len() as u32);
        let name = Arc::<str>::from(name);
        let folded = fold(&name);
        let mut key = if *folded == *name { name.clone() } else { folded.into() };
        while let Some(count) = self.keys.get_mut(&key) {
            *count += 1;
            key = format!("{key} #{count}").into();
        }
        self.keys.insert(key.clone(), 1);
        self.world.routines.push(empty_routine(id, name, key, span).into());
        id
    }

    /// Adds an empty routine that blocks can call by name. These come before all other routines.
    pub fn declare_callable(&mut self, name: &str, span: Span) -> RoutineId {
        self.add_action(Text::at(name, span), span)
    }

    /// Starts on a reserved routine's parameters or, later, its code. The world keeps the
    /// parameters meanwhile, since the routine may call itself.
    pub fn builder(&self, id: RoutineId) -> Builder {
        let so_far = self.world.routine(id);
        Builder::new(Routine {
            params: so_far.params,
            required: so_far.required,
            locals: so_far.locals.clone(),
            ..empty_routine(id, so_far.name.clone(), so_far.key.clone(), so_far.span)
        })
    }

    /// Puts what was built in the place of its reserved routine.
    pub fn install(&mut self, builder: Builder) {
        let routine = builder.finish();
        let slot = &mut self.world.routines[routine.id.0 as usize];
        match Arc::get_mut(slot) {
            Some(unshared) => *unshared = routine,
            None => *slot = routine.into(),
        }
    }

    /// Gives a reserved routine code that no author wrote.
    pub fn build(&mut self, id: RoutineId, write: impl FnOnce(&mut Builder, &World)) {
        let mut builder = self.builder(id);
        write(&mut builder, &self.world);
        self.install(builder);
    }

    /// Adds a routine that no author wrote.
    pub fn generate(
        &mut self,
        name: &str,
        span: Span,
        write: impl FnOnce(&mut Builder, &World),
    ) -> RoutineId {
        let id = self.reserve(name, span);
        self.build(id, write);
        id
    }

    /// Compiles WDL++ into a reserved routine.
    pub fn compile<T>(&mut self, id: RoutineId, read: impl FnOnce(&mut Compiler<'_>) -> T) -> T {
        let builder = self.builder(id);
        let mut compiler = Compiler::new(&self.world, self.report, builder);
        let result = read(&mut compiler);
        let builder = compiler.finish();
        self.install(builder);
        result
    }

    /// Compiles a reserved routine from the text in its span and nothing else, unless its code can
    /// be kept from the last load.
    pub fn entry(&mut self, id: RoutineId, body: impl FnOnce(&mut Compiler<'_>)) {
        match self.kept(id) {
            Some(kept) => self.keep(kept),
            None => _ = self.compile_entry(id, |_| (), body),
        }
    }

    /// The same, where `head` gives more than code, and so always runs. It also tells whether the
    /// entry names `target`.
    pub fn entry_with_head<T>(
        &mut self,
        id: RoutineId,
        head: impl FnOnce(&mut Compiler<'_>) -> T,
        body: impl FnOnce(&mut Compiler<'_>),
    ) -> (T, bool) {
        let Some(kept) = self.kept(id) else { return self.compile_entry(id, head, body) };
        let read = (self.compile(id, head), kept.1.names_target);
        self.keep(kept);
        read
    }

    fn kept(&mut self, id: RoutineId) -> Option<(Arc<Routine>, Compiled)> {
        self.reusable.as_mut()?.take(&self.world, id, self.report.dialect)
    }

    pub(super) fn keep(&mut self, (routine, compiled): (Arc<Routine>, Compiled)) {
        let id = routine.id;
        self.world.routines[id.0 as usize] = routine;
        self.record(id, compiled);
    }

    pub(super) fn compile_entry<T>(
        &mut self,
        id: RoutineId,
        head: impl FnOnce(&mut Compiler<'_>) -> T,
        body: impl FnOnce(&mut Compiler<'_>),
    ) -> (T, bool) {
        let problems = self.report.diagnostics.len();
        let (read, compiled) = self.compile(id, |compiler| {
            let read = head(compiler);
            body(compiler);
            (read, Compiled::stamp(compiler))
        });
        if self.report.diagnostics.len() == problems {
            self.record(id, compiled);
        }
        (read, compiled.names_target)
    }

    fn record(&mut self, id: RoutineId, compiled: Compiled) {
        self.entries.resize(self.world.routines.len(), None);
        self.entries[id.0 as usize] = Some(compiled);
    }

    /// Reads `lua 'FILE' 'FUNCTION'`.
    pub fn lua_callee(&mut self, text: Text<'_>) -> Option<Callee> {
        self.outside(|compiler| compiler.lua_callee(text))
    }

    pub fn routine(
        &mut self,
        name: &str,
        span: Span,
        write: impl FnOnce(&mut Compiler<'_>),
    ) -> RoutineId {
        let id = self.reserve(name, span);
        self.compile(id, write);
        id
    }

    /// Compiles expressions that are in no routine, and so have no locals.
    pub fn outside<T>(&mut self, read: impl FnOnce(&mut Compiler<'_>) -> T) -> T {
        let blank =
            empty_routine(RoutineId::TYPED, Arc::default(), Arc::default(), Span::default());
        let mut compiler = Compiler::new(&self.world, self.report, Builder::new(blank));
        let result = read(&mut compiler);
        compiler.settle_names();
        result
    }
}

/// Compiles a sequence into a routine that has no code yet, unless there is anything to report.
pub fn compile_alone(
    world: &World,
    report: &mut Report,
    head: Routine,
    names_target: bool,
    sequence: Json<'_>,
) -> Option<(Routine, Compiled)> {
    let mut compiler = Compiler::new(world, report, Builder::new(head));
    compiler.names_target = names_target;
    compiler.sequence(sequence);
    let compiled = Compiled::stamp(&mut compiler);
    let routine = compiler.finish().finish();
    report.scripts.clear();
    std::mem::take(&mut report.diagnostics).is_empty().then_some((routine, compiled))
}
