//! Finds what never runs. Only the first of a stretch is reported, since the rest follows from it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::content::Content;
use super::dead_code::DeadCode;
use crate::explore::analysis::shuffled_lines;
use crate::explore::outcome::Mark;
use crate::explore::plan::Plan;
use crate::source::fold;
use crate::world::Op;

/// In the order written.
pub fn unreached<'a>(plan: &Plan<'a>, marks: &FxHashSet<Mark>) -> Vec<DeadCode<'a>> {
    let world = plan.world;
    // The library is not the author's, and a search leaves out the routines that only describe.
    let shuffled: Vec<_> = world.routines.iter().map(|it| shuffled_lines(it)).collect();
    let is_exempt = |content: &Content| {
        let (Content::Block(routine, pc) | Content::Option(routine, pc, _)) = content else {
            return false;
        };
        world.sources.is_builtin(content.span(world).file)
            || shuffled[routine.0 as usize].iter().any(|lines| lines.contains(pc))
            || world.standard.as_ref().is_some_and(|library| library.displays.contains(routine))
    };
    let has_run = |content: &Content| marks.contains(&content.mark(world)) || is_exempt(content);
    let (mut run, missed): (Vec<_>, Vec<_>) = Content::all(world).into_iter().partition(has_run);
    run.retain(|content| !is_exempt(content));
    let missed_after = |content: Content| content.next(world).into_iter().filter(|it| !has_run(it));
    let guarded =
        run.iter().rev().flat_map(|&guard| missed_after(guard).map(move |it| (it, guard)));
    let guards: FxHashMap<_, _> = guarded.collect();
    let followers: FxHashSet<_> = missed.iter().flat_map(|&it| missed_after(it)).collect();
    let is_first = |it: &Content| guards.contains_key(it) || !followers.contains(it);
    let (firsts, others): (Vec<_>, Vec<_>) = missed.into_iter().partition(is_first);
    let mut claimed: FxHashSet<_> = firsts.iter().copied().collect();
    let mut all = Vec::new();
    // What is left after the firsts can only be reached from itself, round a loop.
    for first in firsts.into_iter().chain(others) {
        if is_first(&first) || claimed.insert(first) {
            let behind = claim_behind(first, missed_after, &mut claimed);
            all.push(DeadCode { world, first, guard: guards.get(&first).copied(), behind });
        }
    }
    all.retain(|it| is_worth_telling(plan, marks, it));
    all.sort_by_key(|it| it.first.span(world));
    all.dedup_by_key(|it| it.first.span(world));
    all
}

fn is_worth_telling(plan: &Plan<'_>, marks: &FxHashSet<Mark>, it: &DeadCode<'_>) -> bool {
    let (world, option) = (plan.world, it.first.option(plan.world));
    let follows_a_fault = it.guard.and_then(|guard| guard.block(world)).is_some_and(|guard| {
        marks.contains(&Mark::Fault(guard.span))
            && !matches!(guard.op, Op::JumpUnless(..) | Op::Wait(_))
    });
    let handled = || {
        let Content::Block(routine, _) = it.first else { return None };
        world.events.iter().find(|event| event.handlers.iter().any(|it| it.routine == routine))
    };
    let input = || {
        let event =
            option.and_then(|option| option.event(world)).or_else(|| Some(&handled()?.name));
        event.or_else(|| Some(&it.command()?.1.verb))
    };
    let is_skipped = !plan.skipped.is_empty()
        && input().is_some_and(|it| plan.skipped.contains(&fold(it).into()));
    !follows_a_fault && !is_skipped && option.is_none_or(|option| option.is_written(&world.sources))
}

/// All that follows from something, and is in no other stretch.
fn claim_behind<I: Iterator<Item = Content>>(
    first: Content,
    next: impl Fn(Content) -> I,
    claimed: &mut FxHashSet<Content>,
) -> Vec<Content> {
    let (mut behind, mut pending) = (Vec::new(), vec![first]);
    while let Some(from) = pending.pop() {
        for content in next(from).filter(|&it| claimed.insert(it)) {
            behind.push(content);
            pending.push(content);
        }
    }
    behind
}
