//! Attributes that are read but that nothing gives a value, which are usually misspelt.

use rustc_hash::{FxHashMap, FxHashSet};
use ustr::{Ustr, UstrSet};

use super::{Scripts, instructions};
use crate::language::ENGINE_ATTRIBUTES;
use crate::source::{Diagnostic, Span, did_you_mean};
use crate::world::{
    BinaryOp, Builtin, Condition, EntityKind, EntityRef, Expr, Op, PatternPart, Shape, SlotKind,
    Value, World, is_name_char,
};

/// A suggestion and an exact place each take a search, so only the first lints get them.
const MOST_DETAILED: usize = 100;

/// Whose attribute it is. `None` is an entity that is only known when the story runs.
type Owner = Option<EntityRef>;

/// One lint for each attribute, where it is first read.
pub fn never_set(world: &World, scripts: &Scripts) -> Vec<Diagnostic> {
    let Some(set) = SetAttributes::gather(world, scripts) else { return Vec::new() };
    let mut first_reads = FxHashMap::<(Owner, Ustr), Span>::default();
    each_expression(world, &mut |expr, span| {
        expr.walk(&mut |part| {
            if let Some((owner, name)) = attribute(part).filter(|it| !set.has(it.0, it.1)) {
                let first = first_reads.entry((owner, name)).or_insert(span);
                *first = span.min(*first);
            }
        })
    });
    let mut unset = Vec::from_iter(first_reads);
    unset.sort_by_key(|&((owner, name), span)| (span, name, owner.map(|owner| owner.index)));
    let lint = |(rank, ((owner, name), span)): (usize, ((Owner, Ustr), Span))| {
        let whose = owner.map_or("anything".into(), |owner| format!("`{}`", world.path_of(owner)));
        let (hint, span) = match rank < MOST_DETAILED {
            true => (set.hint(owner, name), word_in(world, span, &name)),
            false => (String::new(), span),
        };
        let message = format!("`{name}` is never set on {whose}, so it is always nil{hint}");
        Diagnostic::warning("unset-attribute", span, message)
    };
    unset.into_iter().enumerate().map(lint).collect()
}

/// The owner and name, if this is surely an entity's attribute and not a map's field.
fn attribute(expr: &Expr) -> Option<(Owner, Ustr)> {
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
    pairs: FxHashSet<(Owner, Ustr)>,
    names: UstrSet,
    named_in_lua: &'a FxHashSet<&'a str>,
}

impl<'a> SetAttributes<'a> {
    /// `None` if any attribute might be set.
    fn gather(world: &World, scripts: &'a Scripts) -> Option<Self> {
        let named_in_lua = scripts.attributes()?;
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
                        _ = pairs.insert((None, Ustr::from(name)))
                    }
                    [_, Expr::Const(_)] => {}
                    [base, _] if is_collection(world, base) => {}
                    _ => return None,
                },
                _ => {}
            }
        }
        let names = pairs.iter().map(|(_, name)| *name).collect();
        Some(Self { pairs, names, named_in_lua })
    }

    fn has(&self, owner: Owner, name: Ustr) -> bool {
        let is_set = match owner {
            Some(_) => self.pairs.contains(&(owner, name)) || self.pairs.contains(&(None, name)),
            None => self.names.contains(&name),
        };
        is_set || self.named_in_lua.contains(&*name) || ENGINE_ATTRIBUTES.contains(&&*name)
    }

    fn hint(&self, owner: Owner, name: Ustr) -> String {
        let known = self.names.iter().filter(|&&known| self.has(owner, known));
        did_you_mean(&name, known.map(Ustr::as_str).chain(ENGINE_ATTRIBUTES))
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

/// Visits each expression that the author wrote, with a span that holds it.
fn each_expression(world: &World, visit: &mut impl FnMut(&Expr, Span)) {
    let mut conditions: Vec<&Condition> = Vec::new();
    for instr in instructions(world).filter(|instr| instr.is_stop) {
        let Op::Wait(wait) = &instr.op else {
            instr.op.inputs().into_iter().for_each(|expr| visit(expr, instr.span));
            continue;
        };
        for option in &wait.options {
            conditions.extend(&option.condition);
            let clauses = option.condition.as_ref().map_or(0, |it| it.clauses.len());
            option.inputs()[clauses..].iter().for_each(|expr| visit(expr, option.span));
        }
    }
    for entity in &world.entities {
        entity.templates.iter().for_each(|(_, text, span)| visit(text, *span));
        for exit in &entity.exits {
            conditions.extend(&exit.condition);
            exit.refusal.iter().for_each(|text| visit(text, exit.span));
        }
    }
    for (_, command) in world.all_commands() {
        conditions.extend(&command.condition);
        command
            .refusal
            .iter()
            .chain(slot_lists(&command.shape))
            .for_each(|it| visit(it, command.span));
    }
    world.hooks.intro.iter().for_each(|(text, span)| visit(text, *span));
    let handlers = world.events.iter().flat_map(|event| &event.handlers);
    conditions.extend(handlers.flat_map(|handler| &handler.condition));
    conditions.extend(world.global_conditions.iter().map(|global| &global.condition));
    for clause in conditions.iter().flat_map(|condition| &condition.clauses) {
        visit(&clause.expr, clause.span);
    }
}

fn slot_lists(shape: &Shape) -> impl Iterator<Item = &Expr> {
    let patterns = if let Shape::Patterns(patterns) = shape { &patterns[..] } else { &[] };
    patterns.iter().flatten().filter_map(|part| match part {
        PatternPart::Slot(_, SlotKind::In(list)) => Some(list),
        _ => None,
    })
}

/// Narrows a span to a word in it, preferring one that follows a dot.
fn word_in(world: &World, span: Span, word: &str) -> Span {
    let text = world.sources.text(span);
    let is_whole = |&at: &usize| {
        !text[..at].ends_with(is_name_char) && !text[at + word.len()..].starts_with(is_name_char)
    };
    let places = text.match_indices(word).map(|(at, _)| at).filter(is_whole);
    let Some(at) = places.min_by_key(|&at| !text[..at].ends_with('.')) else { return span };
    let start = span.start as usize + at;
    Span::new(span.file, start, start + word.len())
}
