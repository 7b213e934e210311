//! Attributes that are read but that nothing gives a value, which are usually misspelt.

use rustc_hash::{FxHashMap, FxHashSet};

use super::scripts::Scripts;
use super::walk::{each_expression, instructions, word_in};
use crate::load::keys::{engine_attributes, is_engine_attribute, standard_attribute};
use crate::source::{Atom, AtomSet, Diagnostic, Span, nearest};
use crate::world::{BinaryOp, Builtin, EntityKind, EntityRef, Expr, Op, Value, World};

/// A suggestion and an exact place each take a search, so only the first lints get them.
const MOST_DETAILED: usize = 100;

/// Whose attribute it is. `None` is an entity that is only known when the story runs.
type Owner = Option<EntityRef>;

/// One lint for each attribute, where it is first read.
pub fn never_set(world: &World, scripts: &Scripts) -> Vec<Diagnostic> {
    let Some(set) = SetAttributes::gather(world, scripts) else { return Vec::new() };
    let mut first_reads = FxHashMap::<(Owner, Atom), Span>::default();
    each_expression(world, &mut |expr, span, _| {
        if world.sources.is_builtin(span.file) {
            return;
        }
        expr.walk(&mut |part| {
            if let Some((owner, name)) = attribute(part).filter(|it| !set.has(it.0, it.1)) {
                let first = first_reads.entry((owner, name)).or_insert(span);
                *first = span.min(*first);
            }
        })
    });
    let mut unset = Vec::from_iter(first_reads);
    unset.sort_by_key(|&((owner, name), span)| (span, name, owner.map(|owner| owner.index)));
    let lint = |(rank, ((owner, name), span)): (usize, ((Owner, Atom), Span))| {
        let whose = owner.map_or("anything".into(), |owner| format!("`{}`", world.path_of(owner)));
        let message = format!("`{name}` is never set on {whose}, so it is always nil");
        let is_detailed = rank < MOST_DETAILED;
        let span = if is_detailed { word_in(world, span, &name) } else { span };
        let lint = Diagnostic::warning("unset-attribute", span, message);
        match is_detailed.then(|| set.nearest(owner, name)).flatten() {
            Some(meant) if world.sources.text(span) == name.as_str() => lint.with_suggestion(meant),
            Some(meant) => lint.with_hint(format!("did you mean `{meant}`?")),
            None => lint,
        }
    };
    unset.into_iter().enumerate().map(lint).collect()
}

/// The owner and name, if this is surely an entity's attribute and not a map's field.
fn attribute(expr: &Expr) -> Option<(Owner, Atom)> {
    let Expr::Attr(base, name) = expr else { return None };
    match &**base {
        // The engine keeps their attributes.
        Expr::Const(Value::Entity(EntityRef {
            kind: EntityKind::Quest | EntityKind::Task,
            ..
        })) => None,
        Expr::Const(Value::Entity(owner)) => Some((Some(*owner), *name)),
        Expr::Builtin(Builtin::This | Builtin::Target | Builtin::Room) | Expr::Lookup(..) => {
            Some((None, *name))
        }
        _ => None,
    }
}

/// What is given a value, by a file, a block or a script.
struct SetAttributes<'a> {
    pairs: FxHashSet<(Owner, Atom)>,
    names: AtomSet,
    scripts: &'a Scripts,
    has_library: bool,
}

impl<'a> SetAttributes<'a> {
    /// `None` if any attribute might be set.
    fn gather(world: &World, scripts: &'a Scripts) -> Option<Self> {
        scripts.written_attributes()?;
        let mut pairs = FxHashSet::default();
        for entity in &world.entities {
            pairs.extend(entity.attributes.iter().map(|(name, _)| (Some(entity.this), *name)));
        }
        for op in instructions(world).map(|instr| &instr.op).filter(|op| !is_adjustment(op)) {
            match op.target() {
                Some(target @ Expr::Attr(_, name)) => {
                    pairs.insert(attribute(target).unwrap_or((None, *name)));
                }
                Some(Expr::Index(parts)) => match &**parts {
                    [_, Expr::Const(Value::Str(name))] => {
                        _ = pairs.insert((None, Atom::from(&**name)))
                    }
                    [_, Expr::Const(_)] => {}
                    [base, _] if is_collection(world, base) => {}
                    _ => return None,
                },
                _ => {}
            }
        }
        let names = pairs.iter().map(|(_, name)| *name).collect();
        Some(Self { pairs, names, scripts, has_library: world.standard.is_some() })
    }

    fn has(&self, owner: Owner, name: Atom) -> bool {
        let is_set = match owner {
            Some(_) => self.pairs.contains(&(owner, name)) || self.pairs.contains(&(None, name)),
            None => self.names.contains(&name),
        };
        is_set
            || self.scripts.mentions(&name)
            || is_engine_attribute(&name)
            || self.has_library && standard_attribute::KEYS.has(&name)
    }

    fn nearest(&self, owner: Owner, name: Atom) -> Option<&'static str> {
        let known = self.names.iter().filter(|&&known| self.has(owner, known));
        nearest(&name, known.map(Atom::as_str).chain(engine_attributes()))
    }
}

/// `stat lamp oil - 1` cannot give `oil` its first value.
fn is_adjustment(op: &Op) -> bool {
    use BinaryOp::{Divide, Multiply, Subtract};
    let Op::Set { target, value: Expr::Binary(op, sides) } = op else { return false };
    // Adding is the one of them that takes text, and so might take nil.
    let is_arithmetic = matches!(op, Subtract | Multiply | Divide)
        || *op == BinaryOp::Add && matches!(sides[1], Expr::Const(Value::Int(_) | Value::Float(_)));
    is_arithmetic && sides[0] == *target
}

/// Whether this is a variable or an attribute that starts as a list or a map.
fn is_collection(world: &World, expr: &Expr) -> bool {
    let first = match (expr, attribute(expr)) {
        (Expr::Var(id), _) => Some(&world.variable(*id).initial),
        (_, Some((Some(owner), name))) => world.entity(owner.index).attribute(name),
        _ => None,
    };
    matches!(first, Some(Value::List(_) | Value::Map(_)))
}
