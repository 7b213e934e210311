//! The places in a world that can change one value.

use crate::engine::Key;
use crate::source::{FileKind, Span};
use crate::world::{ATTR, EntityId, Expr, Op, Value, World, is_name_char};

/// Those that certainly can come first, then those that work out what they change as they run.
pub(super) fn setters(world: &World, key: Key) -> Vec<Span> {
    let blocks = world.routines.iter().flat_map(|routine| &routine.code);
    let mut found: Vec<(bool, Span)> =
        blocks.filter_map(|instr| Some((!changes(&instr.op, key)?, instr.span))).collect();
    if let Key::Visits(room) = key {
        let exits = world.entities.iter().flat_map(|entity| &entity.exits);
        found.extend(exits.filter(|exit| exit.to == room).map(|exit| (false, exit.span)));
    }
    found.extend(lua_setters(world, key).map(|span| (false, span)));
    found.sort();
    found.dedup_by_key(|(_, span)| *span);
    found.into_iter().map(|(_, span)| span).collect()
}

/// `Some(true)` if the block changes the value, and `Some(false)` if it might.
fn changes(op: &Op, key: Key) -> Option<bool> {
    match (op, key) {
        (Op::Move { thing, .. }, Key::Location(id)) if id != EntityId::PLAYER => names(thing, id),
        (Op::Teleport(_), Key::Location(EntityId::PLAYER)) => Some(true),
        (Op::Teleport(room), Key::Visits(id)) => names(room, id),
        _ => fills(op.target()?, key),
    }
}

fn names(expr: &Expr, id: EntityId) -> Option<bool> {
    match expr {
        Expr::Const(Value::Entity(entity)) => (entity.index == id).then_some(true),
        _ => Some(false),
    }
}

fn fills(target: &Expr, key: Key) -> Option<bool> {
    match (target, key) {
        (Expr::Var(id), _) => (key == Key::Var(*id)).then_some(true),
        (Expr::Attr(base, name), Key::Attr(owner, wanted)) if *name == wanted => names(base, owner),
        (Expr::Attr(base, _), _) => fills(base, key),
        (Expr::Index(pair), _) => fills(&pair[0], key),
        _ => None,
    }
}

/// Lua is not compiled to anything that can be searched, so this goes by how its lines read.
fn lua_setters(world: &World, key: Key) -> impl Iterator<Item = Span> {
    let is_setter = move |line: &str| match key {
        Key::Var(id) => assigns(line, &world.variable(id).name),
        Key::Attr(_, name) if name != ATTR.contents => assigns(line, &name),
        Key::Location(id) | Key::Visits(id) => {
            let moves = ["story.give", "story.move", "story.remove", "story.teleport"]
                .iter()
                .any(|call| line.contains(call));
            moves && line.contains(world.entity(id).this.id.as_str())
        }
        _ => false,
    };
    let scripts = world.sources.iter().filter(|(_, file)| file.kind() == FileKind::Lua);
    scripts.flat_map(move |(id, file)| {
        let lines = (1..).zip(file.text().lines()).filter(move |(_, line)| is_setter(line));
        lines.map(move |(number, _)| world.sources.line_span(id, number))
    })
}

/// Whether the line has `.name =` or `["name"] =`.
fn assigns(line: &str, name: &str) -> bool {
    line.match_indices(name).any(|(at, _)| {
        let after = &line[at + name.len()..];
        let rest = after.trim_start_matches(['"', '\'', ']', ' ']);
        line[..at].ends_with(['.', '"', '\''])
            && !after.starts_with(is_name_char)
            && rest.starts_with('=')
            && !rest.starts_with("==")
    })
}
