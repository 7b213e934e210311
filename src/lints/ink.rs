//! Ink that nothing leads to, and lines that share an id.

use rustc_hash::{FxHashMap, FxHashSet};

use super::scripts::Scripts;
use super::walk::reachable;
use crate::source::{Diagnostic, FileKind, Span};
use crate::world::{
    Expr, InkFn, InkOp, InkPlace, Op, Pc, PlaceKind, Routine, RoutineId, Target, Transfer, Value,
    World,
};

pub fn lints(world: &World, scripts: &Scripts) -> Vec<Diagnostic> {
    if world.ink.top.is_none() {
        return Vec::new();
    }
    let mut entries = FxHashMap::<RoutineId, Vec<usize>>::default();
    for place in world.ink.places.values() {
        entries.entry(place.routine).or_default().push(place.pc as usize);
    }
    let mut lints = unused_places(world, scripts);
    for routine in routines(world) {
        lints.extend(unreachable_lines(routine, entries.remove(&routine.id).unwrap_or_default()));
    }
    lints.extend(repeated_ids(world));
    lints
}

fn is_ink(world: &World, routine: &Routine) -> bool {
    world.sources.file(routine.span.file).kind() == FileKind::Ink
}

fn routines(world: &World) -> impl Iterator<Item = &Routine> {
    world.routines.iter().map(|routine| &**routine).filter(|routine| is_ink(world, routine))
}

/// Functions are left out, since a story often includes a library of them. So is a story with
/// an `EXTERNAL` that only a game can answer, since that game may go to any knot.
fn unused_places(world: &World, scripts: &Scripts) -> Vec<Diagnostic> {
    let needs_game = |routine: &Routine| {
        routine.code.iter().any(|it| matches!(it.op, Op::Ink(InkOp::Unbound(_))))
    };
    let Some(called_by_lua) = scripts.called().filter(|_| !routines(world).any(needs_game)) else {
        return Vec::new();
    };
    let outside = world.routines.iter().filter(|routine| !is_ink(world, routine)).map(|it| it.id);
    let hooks = world.entities.iter().flat_map(|entity| [entity.on_entry, entity.on_talk]);
    let hooks =
        hooks.chain([world.hooks.start_action, world.hooks.each_turn, world.ink.top]).flatten();
    let held = world.ink.targets.iter().filter_map(|path| world.ink.places.get(path));
    let roots = outside
        .chain(hooks)
        .chain(world.all_commands().map(|(_, command)| command.routine))
        .chain(called_by_lua.iter().filter_map(|name| world.find_action(name)))
        .chain(held.map(|place| place.routine));
    let next = |index: usize| {
        let transfers = world.routines[index].code.iter().flat_map(|instr| instr.op.transfers());
        transfers.filter_map(|transfer| destination(world, transfer)).map(|id| id.0 as usize)
    };
    let is_run = reachable(world.routines.len(), roots.map(|id| id.0 as usize), next);
    let is_used = |place: &InkPlace| is_run[place.routine.0 as usize];
    let knot_of = |path: &'static str| path.split('.').next().unwrap_or(path);
    let places = || world.ink.places.iter().map(|(path, place)| (path.as_str(), place));
    let used_knots: FxHashSet<_> =
        places().filter(|it| is_used(it.1)).map(|it| knot_of(it.0)).collect();
    let is_reported = |&(path, place): &(&'static str, &InkPlace)| match place.kind {
        PlaceKind::Knot => !used_knots.contains(path),
        PlaceKind::Stitch => {
            !is_used(place) && (used_knots.contains(knot_of(path)) || !path.contains('.'))
        }
        PlaceKind::Function | PlaceKind::Label => false,
    };
    let lint = |(path, place): (&str, &InkPlace)| {
        let message = format!("nothing that runs leads to the {} `{path}`", place.kind.noun());
        Diagnostic::warning("unused-knot", place.span, message)
    };
    places().filter(is_reported).map(lint).collect()
}

fn destination(world: &World, transfer: Transfer<'_>) -> Option<RoutineId> {
    match transfer {
        Transfer::Divert(divert) if matches!(divert.target, Target::Place { .. }) => {
            world.ink.destinations(divert).next().map(|place| place.routine)
        }
        other => other.routine().map(|(id, _)| id),
    }
}

/// One lint for each stretch of such lines. A spare `-> DONE` or `-> END` is a habit, and no loss.
fn unreachable_lines(routine: &Routine, entries: Vec<usize>) -> Vec<Diagnostic> {
    let code = &routine.code;
    let next = |pc: usize| code[pc].op.successors(pc as Pc).into_iter().map(|pc| pc as usize);
    let is_reached = reachable(code.len(), entries.into_iter().chain([0]), next);
    let marked: Vec<_> = code.iter().zip(is_reached).collect();
    let stretches = marked.chunk_by(|a, b| a.1 == b.1).filter(|stretch| !stretch[0].1);
    let is_lost = |op: &Op| !matches!(op, Op::End(_) | Op::Return(_) | Op::Ink(InkOp::Stop(_)));
    let firsts =
        stretches.filter_map(|it| it.iter().find(|(instr, _)| instr.is_stop && is_lost(&instr.op)));
    let lint = |span| {
        Diagnostic::warning(
            "unreachable-code",
            span,
            "this never runs: the story has gone elsewhere by then",
        )
    };
    firsts.map(|(instr, _)| lint(instr.span)).collect()
}

fn line_id(text: &Expr) -> Option<&str> {
    let mut id = None;
    text.walk(&mut |expr| {
        if let Expr::Ink(InkFn::Tag, args) = expr
            && let [Expr::Const(Value::Str(tag))] = &args[..]
        {
            id = id.or(tag.split_once(':').filter(|it| it.0.trim() == "id").map(|it| it.1.trim()));
        }
    });
    id
}

fn repeated_ids(world: &World) -> Vec<Diagnostic> {
    let mut firsts = FxHashMap::<&str, (Span, &Expr)>::default();
    let mut lints = Vec::new();
    for instr in routines(world).flat_map(|routine| &routine.code) {
        let Op::Ink(InkOp::Write { text, .. }) = &instr.op else { continue };
        let Some(id) = line_id(text) else { continue };
        let (first, first_text) = *firsts.entry(id).or_insert((instr.span, text));
        if first_text != text {
            let lint = Diagnostic::warning(
                "repeated-line-id",
                instr.span,
                format!("another line has the id `{id}`"),
            );
            lints.push(
                lint.with_hint("give each line an id of its own").with_related(first, "the first"),
            );
        }
    }
    lints
}
