//! Lowers one knot, stitch or function again, if its edit changes nothing that the others can see.

use std::sync::Arc;

use super::facts::Facts;
use super::files::{Parsed, Placed};
use super::lower::{Uses, lower};
use super::story::Story;
use crate::ink;
use crate::load::link::new_stamp;
use crate::load::report::Report;
use crate::source::{Atom, AtomMap, AtomSet, Diagnostic, Sources, Span, Splice};
use crate::world::{Pc, PlaceKind, Routine, World};

/// A story that has loaded. Edits leave its spans out of date, so no problem may point to those.
pub struct Linked {
    story: Story,
    /// By path.
    uses: AtomMap<Arc<Uses>>,
    /// The last name of each label.
    labels: AtomSet,
}

pub struct Relowered {
    pub routine: Arc<Routine>,
    /// Its start and its labels, each with where it now is.
    pub places: Vec<(Atom, Pc, Span)>,
    pub warnings: Vec<Diagnostic>,
}

impl Linked {
    pub(super) fn new(story: Story, uses: AtomMap<Arc<Uses>>) -> Self {
        let labels = story.files.sections.iter().flat_map(|it| &it.parsed.facts.labels);
        Self { labels: labels.map(|label| label.text).collect(), story, uses }
    }

    /// `splice` replaces all of the routine's text, and `sources` have the new.
    pub fn lower_again(
        &mut self,
        world: &World,
        routine: &Routine,
        sources: &Sources,
        splice: Splice,
    ) -> Option<Relowered> {
        let flows = &self.story.outline.flows;
        let index = flows.binary_search_by_key(&routine.id, |flow| flow.routine).ok()?;
        let (span, flow) = (splice.new_span(), &flows[index]);
        let (parsed, old) = (section_at(sources, span)?, &flow.section.parsed);
        let is_local = |it: &Parsed| {
            it.tree.declarations.is_empty()
                && it.tree.problems.is_empty()
                && it.facts.includes.is_empty()
        };
        let header =
            parsed.tree.header.as_ref().filter(|it| Some(*it) == old.tree.header.as_ref())?;
        let is_function = flow.kind == Some(PlaceKind::Function);
        (is_local(old) && is_local(&parsed) && self.look_alike(&old.facts, &parsed.facts))
            .then_some(())?;
        let effects = |it: &'_ Parsed| (it.facts.writes, it.facts.calls.clone());
        (!is_function || effects(old) == effects(&parsed)).then_some(())?;

        let name_span = header.name.range.within(span);
        let flow = &mut self.story.outline.flows[index];
        (flow.name_span, flow.section) = (name_span, Placed { span, parsed: parsed.into() });
        let flow = &self.story.outline.flows[index];
        let lowered = lower(&self.story, index, new_stamp(), world, &mut Report::default());
        let is_sound = lowered.problems.iter().all(is_local_warning)
            && lowered.uses.as_ref() == self.uses.get(&flow.path);
        let label = |name: &ink::Name| {
            let path = flow.path_of(name.text);
            let (_, pc) = lowered.labels.iter().find(|(other, _)| *other == path)?;
            Some((path, *pc, name.range.within(span)))
        };
        let labels = flow.section.parsed.facts.labels.iter().map(label);
        let places =
            labels.chain([Some((flow.path, lowered.entry, name_span))]).collect::<Option<_>>()?;
        is_sound.then_some(Relowered {
            routine: lowered.routine,
            places,
            warnings: lowered.problems,
        })
    }

    /// Whether two versions of a section give the story the same labels, glue and carried locals.
    fn look_alike(&self, old: &Facts, new: &Facts) -> bool {
        let seen = |facts: &Facts| {
            let labels =
                facts.labels.iter().map(|&it| (it.text, Vec::from_iter(facts.locals_before(it))));
            let is_inherited = |name: &&Atom| {
                facts.names.contains_key(*name) && facts.locals.iter().all(|it| it.text != **name)
            };
            let inherited = self.story.outline.top_locals.iter().filter(is_inherited);
            (Vec::from_iter(labels), Vec::from_iter(inherited), facts.has_glue)
        };
        let mut exits = old.exits.symmetric_difference(&new.exits);
        seen(old) == seen(new) && !exits.any(|exit| self.labels.contains(exit))
    }
}

/// Whether a problem comes from lowering one section, and names no other place.
pub fn is_local_warning(problem: &Diagnostic) -> bool {
    matches!(problem.code, "todo" | "loose-end" | "function-count")
}

/// `None` unless the text there is one whole section, which leaves the next as it was.
fn section_at(sources: &Sources, span: Span) -> Option<Parsed> {
    let (text, open_comment) = ink::without_comments(sources.text(span));
    let is_last = span.end as usize == sources.file(span.file).text().len();
    let ends_line = sources.text(span).trim_end_matches([' ', '\t']).ends_with('\n');
    let is_one = matches!(ink::split(&text)[..], [top, _] if top.end == 0);
    (is_one && open_comment.is_none() && (is_last || ends_line)).then(|| Parsed::new(&text))
}
