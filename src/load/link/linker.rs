//! The world while it is being built.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::load::builder::{Builder, empty_routine};
use crate::load::code::Compiler;
use crate::load::ink::Ink;
use crate::load::json::Text;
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
}

impl<'a> Linker<'a> {
    pub fn new(world: World, ink: Ink, report: &'a mut Report) -> Self {
        Self { world, report, ink, keys: FxHashMap::default(), action_names: Vec::new() }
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
