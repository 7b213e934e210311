//! The places in a world that can change one value.

use crate::engine::Key;
use crate::script::{self, Effect, Name, Site};
use crate::source::Span;
use crate::world::{EntityId, Expr, InkFn, Value, World, Write};

/// A place that can change the value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Setter {
    /// It works out what it changes as it runs, so that may be something else.
    pub is_computed: bool,
    /// It is in the standard library.
    is_builtin: bool,
    pub span: Span,
}

/// Those that name the value come first, and the author's before the library's.
pub(super) fn setters(world: &World, key: Key) -> Vec<Setter> {
    let mut found = Vec::new();
    let setter = |is_named: bool, span: Span| Setter {
        is_computed: !is_named,
        is_builtin: world.sources.is_builtin(span.file),
        span,
    };
    for instr in world.routines.iter().flat_map(|routine| &routine.code) {
        let is_named = instr.op.writes().into_iter().filter_map(|write| changes(write, key)).max();
        let is_lent = || instr.op.inputs().iter().any(|input| input.any(|expr| lends(expr, key)));
        let is_named = is_named.or_else(|| is_lent().then_some(false));
        found.extend(is_named.map(|is_named| setter(is_named, instr.span)));
    }
    if let Key::Count(path) = key {
        found.extend(world.ink.places.get(&path).map(|place| setter(true, place.span)));
    }
    if let Key::Visits(room) = key {
        let exits =
            world.entities.iter().flat_map(|entity| &entity.exits).filter(|exit| exit.to == room);
        found.extend(exits.map(|exit| setter(true, exit.span)));
    }
    for Site { span, effect, is_explicit } in script::effects(&world.sources) {
        let is_named = lua_changes(&effect, key, world).map(|is_named| is_named && is_explicit);
        let span = world.sources.line_span(span.file, world.sources.line_of(span));
        found.extend(is_named.map(|is_named| setter(is_named, span)));
    }
    found.sort_by_key(|setter| (setter.span, setter.is_computed));
    found.dedup_by_key(|setter| setter.span);
    found.sort();
    found
}

/// `Some(true)` if the write names the value, and `Some(false)` if it might mean it.
fn changes(write: Write, key: Key) -> Option<bool> {
    match (write, key) {
        (Write::Target(target), _) => fills(target, key),
        (Write::Location { thing, .. }, Key::Location(id)) if id != EntityId::PLAYER => {
            names(thing, id)
        }
        (Write::Room(_), Key::Location(EntityId::PLAYER)) => Some(true),
        (Write::Room(room), Key::Visits(id)) => names(room, id),
        _ => None,
    }
}

/// Whether it passes the variable to ink's `ref` parameter.
fn lends(expr: &Expr, key: Key) -> bool {
    matches!(expr, Expr::Ink(InkFn::Reference, args) if matches!(args[..], [Expr::Var(id)] if key == Key::Var(id)))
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
        (Expr::Index(pair), Key::Attr(owner, _)) if names(&pair[0], owner) == Some(true) => {
            Some(false)
        }
        (Expr::Index(pair), _) => fills(&pair[0], key),
        _ => None,
    }
}

fn lua_changes(effect: &Effect, key: Key, world: &World) -> Option<bool> {
    let means = |name: &Name, text: &str| name.may_be(text).then(|| name.known().is_some());
    let id = |id| world.entity(id).this.id.as_str();
    match (effect, key) {
        (Effect::WriteVariable(name), Key::Var(var)) => means(name, &world.variable(var).name),
        (Effect::WriteAttribute { owner, name }, Key::Attr(entity, wanted)) => {
            Some(means(owner, id(entity))? & means(name, &wanted)?)
        }
        (Effect::Move { thing }, Key::Location(entity)) if entity != EntityId::PLAYER => {
            means(thing, id(entity))
        }
        (Effect::Teleport(_), Key::Location(EntityId::PLAYER)) => Some(true),
        (Effect::Teleport(room), Key::Visits(entity)) => means(room, id(entity)),
        _ => None,
    }
}
