//! A story's knots, stitches, functions and labels, and what a path means among them.

use super::builtins::is_pure_builtin;
use super::files::{Files, Placed};
use crate::ink::Param;
use crate::source::{Atom, AtomMap, AtomSet, Span};
use crate::world::{InkPlace, PlaceKind, RoutineId, World};

/// The top of the story, a knot, a stitch or a function. Each becomes one routine.
pub struct Flow {
    /// That of the top is empty.
    pub path: Atom,
    pub kind: Option<PlaceKind>,
    pub section: Placed,
    pub name_span: Span,
    pub routine: RoutineId,
    /// The knot of a stitch.
    pub knot: Option<usize>,
    pub first_stitch: Option<usize>,
    /// Its labels and, for a knot, its stitches and their labels.
    pub inner: AtomMap<Place>,
    /// A function that changes nothing, so that a call can be moved ahead of what is beside it.
    pub is_pure: bool,
}

impl Flow {
    pub fn params(&self) -> &[Param] {
        self.section.parsed.tree.header.as_ref().map_or(&[], |header| &header.params)
    }

    pub fn path_of(&self, label: Atom) -> Atom {
        if self.path.is_empty() { label } else { [&self.path, ".", &label].concat().into() }
    }
}

/// The start of a flow, or a label in it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Place {
    pub flow: usize,
    pub label: Option<Atom>,
    /// Where it is named.
    pub span: Span,
}

pub struct Outline {
    /// The top comes first, and each stitch after its knot.
    pub flows: Vec<Flow>,
    /// The flow that each of [`Files::sections`] is part of.
    pub flow_of_section: Vec<usize>,
    /// The temporary variables of the top, which ink lets every knot read.
    pub top_locals: AtomSet,
}

pub const TOP: usize = 0;

impl Outline {
    /// Every place. Where each is in its routine is known only once that has been lowered.
    pub fn places(&self) -> AtomMap<InkPlace> {
        let mut places = AtomMap::default();
        places.reserve(self.flows.len());
        for (index, flow) in self.flows.iter().enumerate() {
            let place = |kind, span| {
                let is_counted = kind != PlaceKind::Function;
                InkPlace { kind, routine: flow.routine, pc: 0, span, age: None, is_counted }
            };
            places.extend(flow.kind.map(|kind| (flow.path, place(kind, flow.name_span))));
            for label in flow.inner.values().filter(|it| it.flow == index && it.label.is_some()) {
                places.insert(self.path(*label), place(PlaceKind::Label, label.span));
            }
        }
        places
    }

    pub fn top(&self) -> &Flow {
        &self.flows[TOP]
    }

    pub fn kind(&self, place: Place) -> PlaceKind {
        self.flows[place.flow].kind.filter(|_| place.label.is_none()).unwrap_or(PlaceKind::Label)
    }

    pub fn path(&self, place: Place) -> Atom {
        let flow = &self.flows[place.flow];
        place.label.map_or(flow.path, |label| flow.path_of(label))
    }

    /// A flow, then those that it is in.
    pub fn scopes(&self, flow: usize) -> impl Iterator<Item = usize> + use<> {
        [Some(flow), self.flows[flow].knot, (flow != TOP).then_some(TOP)].into_iter().flatten()
    }

    /// What the first name of a path means in a flow.
    pub fn find(&self, from: usize, name: Atom) -> Option<Place> {
        self.scopes(from).find_map(|scope| self.flows[scope].inner.get(&name).copied())
    }

    pub fn find_in(&self, outer: Place, name: Atom) -> Option<Place> {
        self.flows[outer.flow].inner.get(&name).copied().filter(|_| outer.label.is_none())
    }

    pub fn function(&self, name: Atom) -> Option<&Flow> {
        let place = self.top().inner.get(&name)?;
        Some(&self.flows[place.flow]).filter(|_| self.kind(*place) == PlaceKind::Function)
    }

    /// In ink, temporary variables belong to the frame and outlive a divert. Most can never be
    /// read after one, and this finds the rest.
    pub fn carried_locals(&self, files: &Files) -> Vec<Atom> {
        let all = || files.sections.iter().map(|section| &section.parsed.facts);
        let mut carried = AtomSet::default();
        let mut by_label = AtomMap::<Vec<Atom>>::default();
        for (facts, &flow) in all().zip(&self.flow_of_section).filter(|(_, flow)| **flow != TOP) {
            let is_own = |name: &Atom| facts.locals.iter().any(|local| local.text == *name);
            let used = facts.names.keys().filter(|name| self.top_locals.contains(name));
            let is_function = self.flows[flow].kind == Some(PlaceKind::Function);
            if !self.top_locals.is_empty() && !is_function {
                carried.extend(used.filter(|name| !is_own(name)));
            }
        }
        for facts in all().filter(|facts| !facts.locals.is_empty()) {
            for &label in &facts.labels {
                by_label.entry(label.text).or_default().extend(facts.locals_before(label));
            }
        }
        for exit in all().flat_map(|facts| &facts.exits) {
            carried.extend(by_label.remove(exit).into_iter().flatten());
        }
        let mut carried: Vec<_> = carried.into_iter().collect();
        carried.sort();
        carried
    }

    pub fn find_pure_functions(&mut self, is_bound: impl Fn(Atom) -> bool, world: &World) {
        let mut callers = AtomMap::<Vec<usize>>::default();
        let mut impure = Vec::new();
        let functions = self.flows.iter().enumerate();
        for (index, flow) in functions.filter(|(_, it)| it.kind == Some(PlaceKind::Function)) {
            let facts = &flow.section.parsed.facts;
            let may_be_pure = |&name: &Atom| match self.function(name) {
                _ if is_bound(name) => false,
                Some(_) => true,
                None => is_pure_builtin(&name) || world.ink.lists.contains_key(&name),
            };
            impure.extend((facts.writes || !facts.calls.iter().all(may_be_pure)).then_some(index));
            facts.calls.iter().for_each(|&name| callers.entry(name).or_default().push(index));
        }
        self.flows.iter_mut().for_each(|it| it.is_pure = it.kind == Some(PlaceKind::Function));
        while let Some(index) = impure.pop() {
            self.flows[index].is_pure = false;
            impure.extend(callers.remove(&self.flows[index].path).into_iter().flatten());
        }
    }
}
