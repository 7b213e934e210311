//! What never runs. Only the first of a stretch is reported, since the rest follows from it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::content::Content;
use super::graph::Graph;
use super::report::Finding;
use super::stretch::Stretch;
use crate::world::World;

pub fn unreached(world: &World, graph: &Graph) -> Vec<Finding> {
    let has_run = |content: &Content| graph.marks.contains_key(&content.mark(world));
    let (run, missed): (Vec<_>, Vec<_>) = Content::all(world).into_iter().partition(has_run);
    if missed.is_empty() {
        return Vec::new();
    }
    let missed_after = |content: Content| content.next(world).into_iter().filter(|it| !has_run(it));
    let mut guards = FxHashMap::default();
    for (guard, next) in run.iter().flat_map(|&it| missed_after(it).map(move |next| (it, next))) {
        guards.entry(next).or_insert(guard);
    }
    let followers: FxHashSet<_> = missed.iter().flat_map(|&it| missed_after(it)).collect();
    let (firsts, others): (Vec<_>, Vec<_>) =
        missed.iter().partition(|it| guards.contains_key(*it) || !followers.contains(*it));
    let mut claimed: FxHashSet<Content> = firsts.iter().copied().collect();
    let mut findings = Vec::new();
    // What is left after the firsts can only be reached from itself, round a loop.
    for (content, is_first) in
        firsts.into_iter().map(|it| (it, true)).chain(others.into_iter().map(|it| (it, false)))
    {
        if claimed.insert(content) || is_first {
            let (mut behind, mut pending) = (Vec::new(), vec![content]);
            while let Some(from) = pending.pop() {
                pending.extend(
                    missed_after(from)
                        .filter(|&it| claimed.insert(it))
                        .inspect(|&it| behind.push(it)),
                );
            }
            findings.extend(
                Stretch {
                    world,
                    graph,
                    first: content,
                    guard: guards.get(&content).copied(),
                    behind,
                }
                .finding(),
            );
        }
    }
    findings.sort_by_key(|finding| finding.span);
    findings.dedup_by_key(|finding| finding.span);
    findings
}
