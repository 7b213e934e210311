//! Keeps the compiled actions of unchanged files from one load to the next.
//!
//! An action's code depends only on its own text and on what the world declares, so an edit that
//! declares the same names in the same order leaves the other files' actions as they were.

use std::sync::Arc;

use crate::source::Span;
use crate::world::{Event, Param, Routine, RoutineId, World};

/// A world that loaded.
pub struct Earlier {
    pub world: Arc<World>,
    /// The actions, in order, whose compiling gave nothing but their code.
    pub plain_actions: Vec<RoutineId>,
}

pub struct Reusable<'a> {
    earlier: &'a Earlier,
    /// By file.
    is_unchanged: Vec<bool>,
}

impl Earlier {
    /// `world` has all its names declared, and no code yet.
    pub fn reusable_in(&self, world: &World) -> Option<Reusable<'_>> {
        let old = &*self.world;
        let is_unchanged = world.sources.iter().map(|(id, it)| old.sources.shared(id) == Some(it));
        declares_alike(old, world)
            .then(|| Reusable { earlier: self, is_unchanged: is_unchanged.collect() })
    }
}

impl Reusable<'_> {
    pub fn action(&self, id: RoutineId, span: Span) -> Option<&Arc<Routine>> {
        self.earlier.plain_actions.binary_search(&id).ok()?;
        let routine = self.earlier.world.routine(id);
        (routine.span == span && self.is_unchanged[span.file.0 as usize]).then_some(routine)
    }
}

fn declares_alike(old: &World, new: &World) -> bool {
    let declared = new.routines.len();
    old.entities.iter().map(|it| it.this).eq(new.entities.iter().map(|it| it.this))
        && old.variable_names().eq(new.variable_names())
        && old.events.iter().map(event_signature).eq(new.events.iter().map(event_signature))
        && old.standard.is_some() == new.standard.is_some()
        && old.names.actions.len() == new.names.actions.len()
        && old.routines.iter().take(declared).map(signature).eq(new.routines.iter().map(signature))
}

fn event_signature(event: &Event) -> (&str, Option<&[Param]>, Option<&[Param]>) {
    (&event.name, event.params.as_deref(), event.handlers.first().map(|it| &it.params[..]))
}

fn signature(routine: &Arc<Routine>) -> (&str, &str, usize, &[Arc<str>]) {
    (&routine.name, &routine.key, routine.required, &routine.locals[..routine.params])
}
