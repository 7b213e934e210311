//! Ways through a world's code that several lints share.

use crate::source::Span;
use crate::world::{Condition, Expr, Instr, Op, PatternPart, Shape, SlotKind, World, is_name_char};

pub fn instructions(world: &World) -> impl Iterator<Item = &Instr> {
    world.routines.iter().flat_map(|routine| &routine.code)
}

/// Which of `count` nodes can be reached from the roots.
pub fn reachable<Next: IntoIterator<Item = usize>>(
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

#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Test,
    Value,
}

/// Visits each expression that the author wrote, with a span that holds it.
pub fn each_expression(world: &World, visit: &mut impl FnMut(&Expr, Span, Use)) {
    let mut conditions: Vec<&Condition> = Vec::new();
    for instr in instructions(world).filter(|instr| instr.is_stop) {
        let Op::Wait(wait) = &instr.op else {
            let usage = if matches!(instr.op, Op::JumpUnless(..)) { Use::Test } else { Use::Value };
            instr.op.inputs().into_iter().for_each(|expr| visit(expr, instr.span, usage));
            continue;
        };
        for option in &wait.options {
            conditions.extend(&option.condition);
            let clauses = option.condition.as_ref().map_or(0, |it| it.clauses.len());
            option.inputs()[clauses..].iter().for_each(|expr| visit(expr, option.span, Use::Value));
        }
    }
    for entity in &world.entities {
        entity.templates.iter().for_each(|(_, text, span)| visit(text, *span, Use::Value));
        for exit in &entity.exits {
            conditions.extend(&exit.condition);
            exit.refusal.iter().for_each(|text| visit(text, exit.span, Use::Value));
        }
    }
    for (_, command) in world.all_commands() {
        conditions.extend(&command.condition);
        command
            .refusal
            .iter()
            .chain(slot_lists(&command.shape))
            .for_each(|it| visit(it, command.span, Use::Value));
    }
    world.hooks.intro.iter().for_each(|(text, span)| visit(text, *span, Use::Value));
    let handlers = world.events.iter().flat_map(|event| &event.handlers);
    conditions.extend(handlers.flat_map(|handler| &handler.condition));
    conditions.extend(world.global_conditions.iter().map(|global| &global.condition));
    for clause in conditions.iter().flat_map(|condition| &condition.clauses) {
        visit(&clause.expr, clause.span, Use::Test);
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
pub fn word_in(world: &World, span: Span, word: &str) -> Span {
    let text = world.sources.text(span);
    let is_whole = |&at: &usize| {
        !text[..at].ends_with(is_name_char) && !text[at + word.len()..].starts_with(is_name_char)
    };
    let places = text.match_indices(word).map(|(at, _)| at).filter(is_whole);
    let Some(at) = places.min_by_key(|&at| !text[..at].ends_with('.')) else { return span };
    let start = span.start as usize + at;
    Span::new(span.file, start, start + word.len())
}
