//! Finds what loads but cannot be what the author meant, in time linear in the world's size.
//!
//! A lint speaks only when it is sure. Where a name is worked out as the story runs, in a block or
//! in Lua, it could be any name, and the lints that depend on it stay silent.

mod attributes;
mod conditions;
mod facts;
mod flow;
mod ink;
mod keys;
mod lines;
mod rooms;
mod scripts;
#[cfg(test)]
mod tests;
mod truth;
mod unused;
mod walk;

use rustc_hash::FxHashSet;

use crate::source::{Diagnostic, FileKind, Sources};
use crate::world::World;
use crate::{load, locale};
use scripts::Scripts;

/// Adds a world's lints to the diagnostics of its load, which stay in order.
pub fn add_lints(world: &World, diagnostics: &mut Vec<Diagnostic>) {
    let scripts = Scripts::read(&world.sources);
    let mut found = rooms::unreachable(world, &scripts);
    found.extend(rooms::exits_to_self(world));
    found.extend(unused::actions(world, &scripts));
    found.extend(unused::events(world, &scripts));
    found.extend(attributes::never_set(world, &scripts));
    // The loader itself warns of the surest misspellings.
    let warned: FxHashSet<_> = diagnostics.iter().map(|it| it.span).collect();
    found.extend(
        keys::misspelt(world, &scripts).into_iter().filter(|it| !warned.contains(&it.span)),
    );
    found.extend(truth::always_true(world, &scripts));
    found.extend(lines::repeated_ids(world));
    // These lints are about WDL++, and about code that the author can change.
    let sources = &world.sources;
    let is_linted = |file| sources.file(file).kind() == FileKind::Json && !sources.is_builtin(file);
    for routine in world.routines.iter().filter(|routine| is_linted(routine.span.file)) {
        found.extend(flow::unreachable_code(routine));
        found.extend(conditions::impossible(routine));
    }
    found.retain(|lint| is_linted(lint.span.file));
    found.extend(ink::lints(world, &scripts));
    if locale::needs_check(world) {
        found.extend(locale::check(&load::texts(sources).1, sources));
    }
    found.retain(|lint| !is_allowed(lint, sources));
    diagnostics.extend(found);
    diagnostics.sort_by_key(|diagnostic| (diagnostic.severity, diagnostic.span));
}

/// Whether `// allow CODE` ends the lint's line, or is the line above.
fn is_allowed(lint: &Diagnostic, sources: &Sources) -> bool {
    let (file, line) = (sources.file(lint.span.file), sources.line_of(lint.span));
    let comment = format!("// allow {}", lint.code);
    file.line(line).trim_end().ends_with(&comment)
        || line > 1 && file.line(line - 1).trim() == comment
}
