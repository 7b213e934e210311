//! Actions that nothing runs, and events that nothing waits for.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::scripts::Scripts;
use super::walk::{instructions, reachable};
use crate::source::{Diagnostic, FileKind, Span};
use crate::world::{EventId, Instr, OptionKind, Routine, RoutineId, World};

pub fn actions(world: &World, scripts: &Scripts) -> Vec<Diagnostic> {
    let Some(called_by_lua) = scripts.called() else { return Vec::new() };
    let named: FxHashSet<RoutineId> = world.names.actions.values().copied().collect();
    // A routine with no name of its own belongs to whatever runs it, and ink has its own lints.
    let is_root = |routine: &&Arc<Routine>| {
        let file = routine.span.file;
        !named.contains(&routine.id)
            || world.sources.is_builtin(file)
            || world.sources.file(file).kind() == FileKind::Ink
    };
    let roots = (world.routines.iter().filter(is_root).map(|routine| routine.id))
        .chain(run_by_the_engine(world))
        .chain(called_by_lua.iter().filter_map(|name| world.find_action(name)));
    let index = |id: RoutineId| id.0 as usize;
    let callees = |caller: usize| world.routines[caller].code.iter().flat_map(called_by).map(index);
    let is_run = reachable(world.routines.len(), roots.map(index), callees);

    let mentioned: FxHashSet<RoutineId> = instructions(world).flat_map(called_by).collect();
    let lint = |action: &Routine| {
        let cause = match mentioned.contains(&action.id) {
            true => "is called only by actions that never run",
            false => "is never called",
        };
        let message = format!("the action `{}` {cause}", action.name);
        Diagnostic::warning("unused-action", name_span(world, action), message)
    };
    world.routines.iter().filter(|it| !is_run[index(it.id)]).map(|it| lint(it)).collect()
}

fn run_by_the_engine(world: &World) -> impl Iterator<Item = RoutineId> {
    let hooks = [world.hooks.start_action, world.hooks.each_turn].into_iter();
    let hooks =
        hooks.chain(world.entities.iter().flat_map(|it| [it.on_entry, it.on_talk])).flatten();
    hooks.chain(world.commands.iter().map(|command| command.routine))
}

fn called_by(instr: &Instr) -> impl Iterator<Item = RoutineId> {
    instr.op.transfers().into_iter().filter_map(|transfer| Some(transfer.routine()?.0))
}

/// Where an action's id is written, since its routine spans the whole object.
fn name_span(world: &World, action: &Routine) -> Span {
    let text = world.sources.text(action.span);
    let Some(at) = text.find(&format!("\"{}", action.name)) else { return action.span };
    let start = action.span.start as usize + at + 1;
    Span::new(action.span.file, start, start + action.name.len())
}

pub fn events(world: &World, scripts: &Scripts) -> Vec<Diagnostic> {
    let Some(awaited_by_lua) = scripts.awaited() else { return Vec::new() };
    let waits = world.routines.iter().flat_map(|routine| routine.waits());
    let listed = waits.flat_map(|(_, wait)| &wait.options).filter_map(|it| match &it.kind {
        OptionKind::Event { event, .. } => Some(*event),
        OptionKind::Wild { name, .. } => world.find_event(name),
        OptionKind::Text { .. } | OptionKind::Fallback | OptionKind::Automatic(_) => None,
    });
    let awaited: FxHashSet<EventId> =
        listed.chain(awaited_by_lua.iter().filter_map(|name| world.find_event(name))).collect();
    let events = (0..).map(EventId).zip(&world.events);
    let unused = events.filter(|(id, event)| event.handlers.is_empty() && !awaited.contains(id));
    let lints = unused.map(|(_, event)| {
        let message = format!("the event `{}` is always refused", event.name);
        Diagnostic::warning("unused-event", event.span, message)
            .with_hint("no `event_input` lists it, and it is not in `global_events`")
    });
    lints.collect()
}
