//! Takes up the commonest edit, which is inside one knot or one sequence, without linking again.
//!
//! Only that text is parsed and compiled, against the names of the last world that loaded. Whatever
//! else an edit could change is checked first, and any doubt leaves it to a whole load.

use std::sync::Arc;

use super::ink;
use super::json::{Document, MAX_JSON_VALUES};
use super::link::{Earlier, compile_alone};
use super::report::{Report, put_in_order};
use crate::source::{Diagnostic, FileKind, Sources, Span, Splice, changed_range};
use crate::world::{Routine, World};

/// The last load that gave a world.
pub struct LastLoad {
    pub earlier: Earlier,
    pub diagnostics: Vec<Diagnostic>,
    pub ink: Option<ink::Linked>,
    /// The entries whose id is in another file too, so that an edit could make a copy of one.
    pub namesakes: Vec<Span>,
    /// No fewer than the keys and values of its JSON.
    pub json_values: usize,
}

/// An edit of one file.
struct Change {
    /// With the new text.
    sources: Sources,
    /// Where the two texts differ.
    splice: Splice,
}

impl LastLoad {
    /// Becomes what a whole load of the author's files would give, if it can, and returns that world.
    pub fn patch(&mut self, sources: &Sources) -> Option<Arc<World>> {
        let old = self.earlier.world.clone();
        let own = old.sources.own();
        (own.iter().count() == sources.iter().count()).then_some(())?;
        let mut changed = own.iter().zip(sources.iter()).filter(|(old, new)| old != new);
        if let Some(((id, before), (_, after))) = changed.next() {
            let is_whole = before.flaw().or(after.flaw()).is_none();
            (is_whole && before.path() == after.path() && changed.next().is_none()).then_some(())?;
            let range = changed_range(before.text(), after.text());
            let growth = after.text().len().wrapping_sub(before.text().len()) as u32;
            let splice = Splice { old: Span::new(id, range.start, range.end), growth };
            let change = Change { sources: old.sources.with_file(id, after), splice };
            self.earlier.world = self.patched(&old, change)?.into();
        }
        Some(self.earlier.world.clone())
    }

    fn patched(&mut self, old: &World, change: Change) -> Option<World> {
        let changed = change.splice.old;
        // What is typed just after a knot belongs to it.
        let touched = Span { start: changed.start.checked_sub(1)?, ..changed };
        let mut routines = old.routines.iter().filter(|routine| routine.span.overlaps(touched));
        let routine = routines.next().filter(|_| routines.next().is_none())?;
        (routine.span.start < changed.start && changed.end <= routine.span.end).then_some(())?;
        match old.sources.file(changed.file).kind() {
            FileKind::Json => self.with_sequence(old, routine, change),
            FileKind::Ink => self.with_knot(old, routine, change),
            FileKind::Lua | FileKind::Po => None,
        }
    }

    fn with_sequence(&mut self, old: &World, routine: &Routine, change: Change) -> Option<World> {
        let entry = self.earlier.entries.get_mut(routine.id.0 as usize)?.as_mut()?;
        let sequence = entry.sequence.filter(|_| entry.stamp == routine.stamp)?;
        let (changed, span) = (change.splice.old, sequence.span_in(routine));
        let splice = Splice { old: span, ..change.splice };
        let is_apart = span.start < changed.start
            && changed.end < span.end
            && !self.namesakes.iter().any(|it| it.overlaps(span))
            && !self.diagnostics.iter().any(|it| it.touches(span));
        is_apart.then_some(())?;
        let capacity = MAX_JSON_VALUES.saturating_sub(self.json_values);
        let source = change.sources.shared(span.file)?;
        let document = Document::parse_part(source, splice.new_span(), capacity)?;
        let mut head = Routine { code: Default::default(), ..routine.clone() };
        head.locals.truncate(sequence.locals_before);
        splice.apply(&mut head.span);
        let report = &mut Report::default();
        report.dialect = entry.dialect;
        let (new, compiled) =
            compile_alone(old, report, head, sequence.has_target, document.root()?)?;
        // The library looks into the code that it wraps, and so does a command's shape.
        let is_plain = old.standard.is_none() || new.rewording_of(routine).is_some();
        (is_plain && compiled.names_target == entry.names_target).then_some(())?;
        *entry = compiled;
        self.json_values += document.value_count();
        self.move_spans(splice);
        Some(old.patched(change.sources, splice, new))
    }

    fn with_knot(&mut self, old: &World, routine: &Routine, change: Change) -> Option<World> {
        let splice = Splice { old: routine.span, ..change.splice };
        let mut inside = self.diagnostics.iter().filter(|it| it.touches(splice.old));
        inside.all(ink::is_local_warning).then_some(())?;
        let knot = self.ink.as_mut()?.lower_again(old, routine, &change.sources, splice)?;
        (old.standard.is_none() || knot.routine.rewording_of(routine).is_some()).then_some(())?;
        self.diagnostics.retain(|problem| !problem.touches(splice.old));
        self.move_spans(splice);
        self.diagnostics.extend(knot.warnings);
        put_in_order(&mut self.diagnostics);
        let mut world = old.patched(change.sources, splice, Arc::unwrap_or_clone(knot.routine));
        for (path, pc, span) in knot.places {
            world.ink.places.entry(path).and_modify(|place| (place.pc, place.span) = (pc, span));
        }
        Some(world)
    }

    fn move_spans(&mut self, splice: Splice) {
        let problems = self.diagnostics.iter_mut().flat_map(Diagnostic::spans_mut);
        problems.chain(&mut self.namesakes).for_each(|span| splice.apply(span));
    }
}
