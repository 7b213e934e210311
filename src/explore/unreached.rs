//! What never runs. Only the first of a stretch is reported, since the rest follows from it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::content::Content;
use super::graph::Graph;
use super::report::Finding;
use super::stretch::Stretch;
use crate::world::World;

/// Routes to more than this many would take much memory, in a long story, to show little.
const MOST_ROUTES: usize = 200;

pub fn unreached(world: &World, graph: &Graph) -> Vec<Finding> {
    let has_run = |content: &Content| graph.marks.contains_key(&content.mark(world));
    let (run, missed): (Vec<_>, Vec<_>) = Content::all(world).into_iter().partition(has_run);
    let missed_after = |content: Content| content.next(world).into_iter().filter(|it| !has_run(it));
    let guarded =
        run.iter().rev().flat_map(|&guard| missed_after(guard).map(move |it| (it, guard)));
    let guards: FxHashMap<_, _> = guarded.collect();
    let followers: FxHashSet<_> = missed.iter().flat_map(|&it| missed_after(it)).collect();
    let is_first = |it: &Content| guards.contains_key(it) || !followers.contains(it);
    let (firsts, others): (Vec<_>, Vec<_>) = missed.into_iter().partition(is_first);
    let mut claimed: FxHashSet<_> = firsts.iter().copied().collect();
    let mut findings = Vec::new();
    // What is left after the firsts can only be reached from itself, round a loop.
    for first in firsts.into_iter().chain(others) {
        if is_first(&first) || claimed.insert(first) {
            let behind = claim_behind(first, missed_after, &mut claimed);
            let stretch =
                Stretch { world, graph, first, guard: guards.get(&first).copied(), behind };
            findings.extend(stretch.finding(findings.len() < MOST_ROUTES));
        }
    }
    findings.sort_by_key(|finding| finding.span);
    findings.dedup_by_key(|finding| finding.span);
    findings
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
