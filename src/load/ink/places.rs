//! Declares a story's knots, stitches, functions and labels.

use super::files::{Files, Placed};
use super::notes::{check_name, clash};
use super::outline::{Flow, Outline, Place, TOP};
use crate::ink::{Header, HeaderKind, Name, Param};
use crate::load::json::Text;
use crate::load::link::Linker;
use crate::load::report::Report;
use crate::source::{Atom, FileKind, Span};
use crate::world::{PlaceKind, RoutineId};

impl Outline {
    pub fn declare(linker: &mut Linker<'_>, files: &Files) -> Self {
        let (flow_of_section, top_locals) = Default::default();
        let flows = Vec::with_capacity(files.sections.len());
        let mut outline = Self { flows, flow_of_section, top_locals };
        if let Some(first) = files.roots.first() {
            let name = linker.world.sources.file(first.span.file).path().to_string();
            let name_span = Span { end: first.span.start, ..first.span };
            let routine = reserve(linker, &name, name_span, first.span);
            outline.add(Atom::default(), None, first, name_span, routine);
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
        path: Atom,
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
            Some(knot) => _ = knot.first_stitch.get_or_insert(flow),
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
}

/// Every flow is an action, by its path. Ink tells `Door` from `door`, and actions don't, so of
/// two such the world can call only the first.
fn reserve(linker: &mut Linker<'_>, path: &str, name: Span, all: Span) -> RoutineId {
    let taken = linker.world.find_action(path).map(|id| linker.world.routine(id).span.file);
    let is_ink = |file| linker.world.sources.file(file).kind() == FileKind::Ink;
    if taken.is_some_and(is_ink) || path.is_empty() {
        return linker.reserve(path, all);
    }
    // Lowering notes the mention, along with those of the names that use it.
    let mentions = linker.report.mentions.take();
    let routine = linker.add_action(Text::at(path, name), all);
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
