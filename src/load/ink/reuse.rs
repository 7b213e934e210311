//! Tells when a routine from an earlier load can be kept.
//!
//! A routine's code depends on its own text, and on what the names in that text mean.
//! Its stamp is a hash of all those, so a name that it does not use can change freely.

use super::digest::hash;
use super::files::Placed;
use super::outline::Flow;
use super::story::Story;
use crate::source::{Atom, AtomMap};
use crate::world::World;

pub struct Stamps<'a> {
    story: &'a Story,
    /// What each global name means.
    meanings: AtomMap<u64>,
    /// What any routine may depend on.
    common: u64,
}

impl<'a> Stamps<'a> {
    pub fn new(story: &'a Story, world: &World) -> Self {
        let mut meanings = AtomMap::<u64>::default();
        let mut add = |name: Atom, meaning: u64| {
            let sum = meanings.entry(name).or_default();
            *sum = sum.wrapping_add(meaning);
        };
        let Story { outline, globals, externals, .. } = story;
        for (index, variable) in world.variables.iter().enumerate() {
            let is_own = globals.declared.contains_key(&variable.name);
            add(variable.name, hash((0, index, is_own, variable.initial.type_name())));
        }
        globals.constants.iter().for_each(|(&name, value)| add(name, hash((1, name, value))));
        globals.items.iter().for_each(|(&name, items)| add(name, hash((2, items))));
        world.ink.lists.iter().for_each(|(&name, items)| add(name, hash((3, items))));
        for (&name, it) in &externals.0 {
            add(name, hash((4, it.params, format!("{:?}", it.binding))));
        }
        outline.top_locals.iter().for_each(|&name| add(name, hash(5)));
        for flow in &outline.flows[1..] {
            let knot = flow.knot.map_or(flow.path, |knot| outline.flows[knot].path);
            add(knot, shape(flow));
        }
        let labels = outline.top().inner.iter().filter(|(_, place)| place.label.is_some());
        labels.for_each(|(&name, _)| add(name, hash(6)));
        let events = world.events.iter().map(|event| {
            format!(
                "{} {:?} {:?}",
                event.name,
                event.params,
                event.handlers.first().map(|it| &it.params)
            )
        });
        let common =
            hash((&world.ink.carried, world.ink.lists.is_empty(), events.collect::<Vec<_>>()));
        Self { story, meanings, common }
    }

    pub fn of(&self, flow: &Flow, world: &World) -> u64 {
        let Story { outline, files, .. } = self.story;
        let key = &world.routine(flow.routine).key;
        if flow.kind.is_none() {
            // The top is made of many files, so it cannot be moved as one.
            let tops = files.sections.iter().filter(|it| it.parsed.tree.header.is_none());
            let tops: Vec<_> = tops.map(|top| (top.span, self.of_section(top))).collect();
            let roots: Vec<_> = files.roots.iter().map(|root| root.span).collect();
            return hash((self.common, key, tops, roots));
        }
        let knot = flow.knot.map_or(flow.path, |knot| outline.flows[knot].path);
        let first_stitch = flow.first_stitch.map(|stitch| outline.flows[stitch].path);
        let around = (flow.path, self.meanings.get(&knot), first_stitch);
        hash((self.common, key, self.of_section(&flow.section), around))
    }

    fn of_section(&self, section: &Placed) -> (u64, u64) {
        let facts = &section.parsed.facts;
        let names = facts.names.keys().chain(facts.locals.iter().map(|local| &local.text));
        let meanings = names.filter_map(|name| self.meanings.get(name));
        (section.parsed.digest, meanings.fold(0, |sum: u64, meaning| sum.wrapping_add(*meaning)))
    }
}

/// All that other routines can see of a flow.
fn shape(flow: &Flow) -> u64 {
    let refs: Vec<_> = flow.params().iter().map(|param| param.is_ref).collect();
    let labels: Vec<_> = flow.section.parsed.facts.labels.iter().map(|it| it.text).collect();
    hash((flow.path, flow.kind.map(|kind| kind as u8), refs, labels, flow.is_pure))
}
