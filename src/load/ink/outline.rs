//! A story's knots, stitches, functions and labels, and what a path means among them.

use ustr::{Ustr, UstrMap, UstrSet};

use super::externals::Externals;
use super::files::{Files, Placed};
use super::{check_name, clash, lower};
use crate::ink::{Header, HeaderKind, Name, Param};
use crate::load::link::Linker;
use crate::load::report::Report;
use crate::source::Span;
use crate::world::{InkPlace, PlaceKind, RoutineId, World};

/// The top of the story, a knot, a stitch or a function. Each becomes one routine.
pub struct Flow {
    /// That of the top is empty.
    pub path: Ustr,
    pub kind: Option<PlaceKind>,
    pub section: Placed,
    pub name_span: Span,
    pub routine: RoutineId,
    /// The knot of a stitch.
    pub knot: Option<usize>,
    pub first_stitch: Option<usize>,
    /// Its labels and, for a knot, its stitches and their labels.
    pub inner: UstrMap<Place>,
    /// A function that changes nothing, so that a call can be moved ahead of what is beside it.
    pub is_pure: bool,
}

impl Flow {
    pub fn params(&self) -> &[Param] {
        self.section.parsed.tree.header.as_ref().map_or(&[], |header| &header.params)
    }

    pub fn path_of(&self, label: Ustr) -> Ustr {
        if self.path.is_empty() { label } else { [&self.path, ".", &label].concat().into() }
    }
}

/// The start of a flow, or a label in it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Place {
    pub flow: usize,
    pub label: Option<Ustr>,
    /// Where it is named.
    pub span: Span,
}

pub struct Outline {
    /// The top comes first, and each stitch after its knot.
    pub flows: Vec<Flow>,
    /// The flow that each of [`Files::sections`] is part of.
    pub flow_of_section: Vec<usize>,
    /// The temporary variables of the top, which ink lets every knot read.
    pub top_locals: UstrSet,
}

const TOP: usize = 0;

impl Outline {
    pub fn declare(linker: &mut Linker<'_>, files: &Files) -> Self {
        let (flow_of_section, top_locals) = Default::default();
        let flows = Vec::with_capacity(files.sections.len());
        let mut outline = Self { flows, flow_of_section, top_locals };
        if let Some(first) = files.roots.first() {
            let name = linker.world.sources.file(first.span.file).path().to_string();
            let name_span = Span { end: first.span.start, ..first.span };
            let routine = reserve(linker, &name, name_span, first.span);
            outline.add(Ustr::default(), None, first, name_span, routine);
        }
        let mut knot = None;
        for section in &files.sections {
            let flow = match &section.parsed.tree.header {
                Some(header) => outline.declare_flow(linker, section, header, &mut knot),
                None => {
                    knot = None;
                    outline.top_locals.extend(section.parsed.facts.locals.iter().map(|it| it.text));
                    TOP
                }
            };
            outline.flow_of_section.push(flow);
            for &label in &section.parsed.facts.labels {
                let span = label.range.within(section.span);
                outline.name(
                    linker.report,
                    flow,
                    label,
                    Place { flow, label: Some(label.text), span },
                );
            }
        }
        outline.open_stitches();
        outline
    }

    fn add(
        &mut self,
        path: Ustr,
        kind: Option<PlaceKind>,
        section: &Placed,
        name_span: Span,
        routine: RoutineId,
    ) {
        let (knot, first_stitch, inner, is_pure) = Default::default();
        let section = section.clone();
        self.flows.push(Flow {
            path,
            kind,
            section,
            name_span,
            routine,
            knot,
            first_stitch,
            inner,
            is_pure,
        });
    }

    /// A stitch that comes before any knot stands for itself, as a knot does.
    fn declare_flow(
        &mut self,
        linker: &mut Linker<'_>,
        section: &Placed,
        header: &Header,
        latest_knot: &mut Option<usize>,
    ) -> usize {
        let (flow, span) = (self.flows.len(), header.name.range.within(section.span));
        let knot = latest_knot.filter(|_| header.kind == HeaderKind::Stitch);
        let kind = match header.kind {
            HeaderKind::Knot => PlaceKind::Knot,
            HeaderKind::Stitch => PlaceKind::Stitch,
            HeaderKind::Function => PlaceKind::Function,
        };
        let path = self.flows[knot.unwrap_or(TOP)].path_of(header.name.text);
        let routine = reserve(linker, &path, span, section.span);
        self.add(path, Some(kind), section, span, routine);
        self.flows[flow].knot = knot;
        match knot.map(|knot| &mut self.flows[knot]) {
            Some(knot) if knot.kind == Some(PlaceKind::Function) => {
                linker.report.error("ink-syntax", span, "a function cannot have stitches");
            }
            Some(knot) => drop(knot.first_stitch.get_or_insert(flow)),
            None if kind == PlaceKind::Stitch => {}
            None => *latest_knot = Some(flow),
        }
        if !header.name.text.is_empty() {
            let place = Place { flow, label: None, span };
            self.name(linker.report, knot.unwrap_or(TOP), header.name, place);
        }
        declare_params(linker, routine, header, section.span);
        flow
    }

    fn name(&mut self, report: &mut Report, within: usize, name: Name, place: Place) {
        check_name(report, &name.text, place.span);
        let first = *self.flows[within].inner.entry(name.text).or_insert(place);
        if first != place {
            clash(report, &name.text, place.span, self.kind(first).noun(), first.span);
        }
    }

    /// Lets the labels of each stitch be named from anywhere in its knot.
    fn open_stitches(&mut self) {
        for index in 0..self.flows.len() {
            let Some(knot) = self.flows[index].knot else { continue };
            let (before, after) = self.flows.split_at_mut(index);
            for (&name, &place) in &after[0].inner {
                before[knot].inner.entry(name).or_insert(place);
            }
        }
    }

    /// Every place. Where each is in its routine is known only once that has been lowered.
    pub fn places(&self) -> UstrMap<InkPlace> {
        let mut places = UstrMap::default();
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

    pub fn path(&self, place: Place) -> Ustr {
        let flow = &self.flows[place.flow];
        place.label.map_or(flow.path, |label| flow.path_of(label))
    }

    /// A flow, then those that it is in.
    pub fn scopes(&self, flow: usize) -> impl Iterator<Item = usize> + use<> {
        [Some(flow), self.flows[flow].knot, (flow != TOP).then_some(TOP)].into_iter().flatten()
    }

    /// What the first name of a path means in a flow.
    pub fn find(&self, from: usize, name: Ustr) -> Option<Place> {
        self.scopes(from).find_map(|scope| self.flows[scope].inner.get(&name).copied())
    }

    pub fn find_in(&self, outer: Place, name: Ustr) -> Option<Place> {
        self.flows[outer.flow].inner.get(&name).copied().filter(|_| outer.label.is_none())
    }

    pub fn function(&self, name: Ustr) -> Option<&Flow> {
        let place = self.top().inner.get(&name)?;
        Some(&self.flows[place.flow]).filter(|_| self.kind(*place) == PlaceKind::Function)
    }

    /// In ink, temporary variables belong to the frame and outlive a divert. Most can never be
    /// read after one, and this finds the rest.
    pub fn carried_locals(&self, files: &Files) -> Vec<Ustr> {
        let all = || files.sections.iter().map(|section| &section.parsed.facts);
        let mut carried = UstrSet::default();
        let mut by_label = UstrMap::<Vec<Ustr>>::default();
        for (facts, &flow) in all().zip(&self.flow_of_section).filter(|(_, flow)| **flow != TOP) {
            let is_own = |name: &Ustr| facts.locals.iter().any(|local| local.text == *name);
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

    pub fn find_pure_functions(&mut self, externals: &Externals, world: &World) {
        let mut callers = UstrMap::<Vec<usize>>::default();
        let mut impure = Vec::new();
        let functions = self.flows.iter().enumerate();
        for (index, flow) in functions.filter(|(_, it)| it.kind == Some(PlaceKind::Function)) {
            let facts = &flow.section.parsed.facts;
            let may_be_pure = |&name: &Ustr| match self.function(name) {
                _ if externals.is_bound(name) => false,
                Some(_) => true,
                None => lower::is_pure_builtin(&name) || world.ink.lists.contains_key(&name),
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

/// Every flow is an action, by its path. Ink tells `Door` from `door`, and actions don't, so of
/// two such the world can call only the first.
fn reserve(linker: &mut Linker<'_>, path: &str, name: Span, all: Span) -> RoutineId {
    let taken = linker.world.find_action(path).map(|id| linker.world.routine(id).span.file);
    let is_ink = |file| linker.world.sources.file(file).kind() == crate::source::FileKind::Ink;
    if taken.is_some_and(is_ink) || path.is_empty() {
        return linker.reserve(path, all);
    }
    // Lowering notes the mention, along with those of the names that use it.
    let mentions = linker.report.mentions.take();
    let routine = linker.add_action(crate::load::json::Text::at(path, name), all);
    linker.report.mentions = mentions;
    routine
}

fn declare_params(linker: &mut Linker<'_>, routine: RoutineId, header: &Header, section: Span) {
    if header.params.is_empty() {
        return;
    }
    let mut builder = linker.builder(routine);
    for (index, Param { name, .. }) in header.params.iter().enumerate() {
        let span = name.range.within(section);
        check_name(linker.report, &name.text, span);
        if let Some(first) =
            builder.find_local(&name.text).and_then(|it| header.params.get(it.index()))
        {
            clash(linker.report, &name.text, span, "parameter", first.name.range.within(section));
            builder.hidden_local(&index.to_string());
        }
        builder.local(&name.text);
    }
    builder.end_params(header.params.len());
    linker.install(builder);
}
