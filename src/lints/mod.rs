//! Finds what loads but cannot be what the author meant, in time linear in the world's size.
//!
//! A lint speaks only when it is sure. Where a name is worked out as the story runs, in a block or
//! in Lua, it could be any name, and the lints that depend on it stay silent.

mod attributes;
mod conditions;
mod facts;
mod flow;
mod rooms;
mod scripts;
#[cfg(test)]
mod tests;
mod unused;

use crate::source::{Diagnostic, Sources};
use crate::world::{Instr, World};
use scripts::Scripts;

/// Adds a world's lints to the diagnostics of its load, which stay in order.
pub fn add_lints(world: &World, diagnostics: &mut Vec<Diagnostic>) {
    let scripts = Scripts::read(&world.sources);
    let mut found = rooms::unreachable(world, &scripts);
    found.extend(rooms::exits_to_self(world));
    found.extend(unused::actions(world, &scripts));
    found.extend(unused::events(world, &scripts));
    found.extend(attributes::never_set(world, &scripts));
    for routine in &world.routines {
        found.extend(flow::unreachable_code(routine));
        found.extend(conditions::impossible(routine));
    }
    diagnostics.extend(found.into_iter().filter(|lint| !is_allowed(lint, &world.sources)));
    diagnostics.sort_by_key(|diagnostic| (diagnostic.severity, diagnostic.span));
}

/// Whether `// allow CODE` ends the lint's line, or is the line above.
fn is_allowed(lint: &Diagnostic, sources: &Sources) -> bool {
    let (file, line) = (sources.file(lint.span.file), sources.line_of(lint.span));
    let comment = format!("// allow {}", lint.code);
    file.line(line).trim_end().ends_with(&comment)
        || line > 1 && file.line(line - 1).trim() == comment
}

fn instructions(world: &World) -> impl Iterator<Item = &Instr> {
    world.routines.iter().flat_map(|routine| &routine.code)
}

/// Which of `count` nodes can be reached from the roots.
fn reachable<Next: IntoIterator<Item = usize>>(
    count: usize,
    roots: impl IntoIterator<Item = usize>,
    next: impl Fn(usize) -> Next,
) -> Vec<bool> {
    let mut is_reached = vec![false; count];
    let mut pending: Vec<usize> = roots.into_iter().collect();
    while let Some(node) = pending.pop() {
        if node < count && !std::mem::replace(&mut is_reached[node], true) {
            pending.extend(next(node));
        }
    }
    is_reached
}
