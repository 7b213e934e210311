//! Links ink into a world: first its names, then its code, one routine at a time.

mod builtins;
mod cache;
mod digest;
mod externals;
mod facts;
mod files;
mod globals;
mod lower;
mod names;
mod notes;
mod outline;
mod patch;
mod places;
mod reuse;
mod story;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use super::link::Linker;
use super::parallel::{is_worth_sharing, map_runs};
use super::report::Report;
use super::sections::Sections;
use crate::source::{AtomMap, AtomSet, Diagnostic, Span};
use crate::world::{World, age_counter};
use files::{Files, Placed, Reader};
use lower::{Lowered, Uses};
use outline::Outline;
use reuse::Stamps;
use story::{Externals, Globals, Story};

pub use cache::Ink;
pub use patch::{Linked, is_local_warning};

pub fn declare(linker: &mut Linker<'_>, sections: &Sections<'_>) {
    let mut files = read(linker, sections);
    if let Some(translator) = &mut linker.report.translator {
        files.translate(translator, &linker.world.sources);
    }
    if files.roots.is_empty() {
        return Externals::default().bind(linker, sections);
    }
    for Placed { span, parsed } in &files.sections {
        let placed = |problem: &Diagnostic| {
            let (start, end) = (span.start + problem.span.start, span.start + problem.span.end);
            Diagnostic { span: Span { start, end, ..*span }, ..problem.clone() }
        };
        linker.report.diagnostics.extend(parsed.tree.problems.iter().map(placed));
    }
    let outline = Outline::declare(linker, &files);
    let globals = Globals::declare(linker, &files, &outline);
    let externals = Externals::declare(linker.report, &files, &outline);
    linker.world.ink.places = outline.places();
    linker.world.ink.top = Some(outline.top().routine);
    linker.world.ink.carried = outline.carried_locals(&files);
    linker.world.ink.has_glue = files.sections.iter().any(|it| it.parsed.facts.has_glue);
    linker.ink.story = Some(Story { files, outline, globals, externals });
}

/// A world has only the ink that it names. Without a world, the ink is the story.
fn read(linker: &mut Linker<'_>, sections: &Sections<'_>) -> Files {
    let (sources, report) = (&linker.world.sources, &mut *linker.report);
    let mut reader = Reader::new(sources, std::mem::take(&mut linker.ink.trees));
    if sections.first.is_none()
        && let Some(start) = reader.find_start(report)
    {
        reader.add_root(start, report);
    }
    for &list in &sections.ink {
        let paths: Vec<_> =
            if list.as_string().is_some() { vec![list] } else { report.list(list).collect() };
        for json in paths {
            let Some(path) = report.text(json) else { continue };
            match files::find(sources, &path, [path.span().file]) {
                Some(id) => reader.add_root(id, report),
                None => files::report_missing(sources, &path, path.span(), report),
            }
        }
    }
    let (files, trees) = reader.finish();
    linker.ink.trees = trees;
    linker.ink.files = files.sections.iter().map(|section| section.span.file).collect();
    files
}

pub fn define(linker: &mut Linker<'_>, sections: &Sections<'_>) {
    let mut earlier = std::mem::take(&mut linker.ink.routines);
    let Some(mut story) = linker.ink.story.take() else { return };
    story.externals.bind(linker, sections);
    story.outline.find_pure_functions(|name| story.externals.is_bound(name), &linker.world);
    let stamps = Stamps::new(&story, &linker.world);
    if linker.report.diagnostics.iter().any(|it| it.is_error() && it.code == "name-clash") {
        // A stamp cannot tell which of two knots a name means.
        earlier.clear();
    } else if earlier.is_empty() && !linker.report.takes_notes() {
        earlier = lower_in_parallel(&story, &stamps, &linker.world);
    }
    let (mut uses, mut own_uses) = (Uses::default(), AtomMap::default());
    linker.ink.routines.reserve(story.outline.flows.len());
    for (index, flow) in story.outline.flows.iter().enumerate() {
        let stamp = stamps.of(flow, &linker.world);
        let kept = earlier.remove(&flow.path);
        let lowered = match kept.filter(|it| it.is_reusable(stamp, linker.report)) {
            Some(lowered) => lowered.reused(flow, linker.report),
            None => lower::lower(&story, index, stamp, &linker.world, linker.report),
        };
        install(&mut linker.world, flow, &lowered);
        if let Some(own) = &lowered.uses {
            uses.extend(own);
            own_uses.insert(flow.path, own.clone());
        }
        linker.ink.routines.insert(flow.path, lowered);
    }
    uses.targets.extend(&story.globals.targets);
    finish(&mut linker.world, uses);
    linker.ink.linked = Some(Linked::new(story, own_uses));
}

/// On the first load of a large story: every flow, as if it had been kept from an earlier one.
fn lower_in_parallel(story: &Story, stamps: &Stamps<'_>, world: &World) -> AtomMap<Lowered> {
    let flows = &story.outline.flows;
    if !is_worth_sharing(flows.len()) {
        return AtomMap::default();
    }
    let lowered = map_runs(&Vec::from_iter(flows.iter().enumerate()), |flows| {
        let report = &mut Report::default();
        let lower = |&(index, flow): &(usize, &outline::Flow)| {
            (flow.path, lower::lower(story, index, stamps.of(flow, world), world, report))
        };
        flows.iter().map(lower).collect()
    });
    lowered.into_iter().collect()
}

fn install(world: &mut World, flow: &outline::Flow, lowered: &Lowered) {
    world.routines[flow.routine.0 as usize] = Arc::clone(&lowered.routine);
    let labels = lowered.labels.iter().copied();
    for (path, pc) in labels.chain([(flow.path, lowered.entry)]) {
        world.ink.places.entry(path).and_modify(|place| place.pc = pc);
    }
}

/// Turns on the counters that only some stories need.
fn finish(world: &mut World, mut uses: Uses) {
    let sorted = |paths: &AtomSet| {
        let mut paths: Vec<_> = paths.iter().copied().collect();
        paths.sort();
        paths
    };
    let ink = &mut world.ink;
    ink.targets = sorted(&uses.targets);
    uses.timed.extend(ink.targets.iter().filter(|_| uses.times_any_target));
    uses.counted.extend(ink.targets.iter().filter(|_| uses.counts_any_target));
    for path in sorted(&uses.timed) {
        let Some(place) = ink.places.get_mut(&path) else { continue };
        place.age = Some(age_counter(path));
        ink.ages.extend(place.age);
    }
    for path in uses.counted.union(&uses.timed) {
        ink.places.entry(*path).and_modify(|place| place.is_counted = true);
    }
    uses.referenced.sort();
    uses.referenced.dedup();
    ink.referenced = uses.referenced;
    (ink.turns, ink.sets_seed) = (uses.turns, uses.sets_seed);
    if world.hooks.start_room.is_none() && world.hooks.start_action.is_none() {
        world.hooks.start_action = ink.top;
    }
}
