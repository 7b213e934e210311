//! Turns one knot, stitch or function into a routine.
//!
//! Text and expressions that have no effects become one [`Expr`]. A call, a roll or a sequence
//! inside them becomes an operation of its own that runs first and leaves its result in a hidden
//! local. The first operation of each line is the one that the debugger stops before.

mod calls;
mod choices;
mod code;
mod diverts;
mod expression;
mod names;
mod text;
mod weave;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::files::Placed;
use super::outline::{Flow, Place};
use super::story::Story;
use crate::ink::Range;
use crate::load::builder::{Builder, Label};
use crate::load::report::Report;
use crate::load::{Mention, Role};
use crate::source::{Atom, AtomMap, AtomSet, Code as Problem, Diagnostic, Shift, Span};
use crate::world::{Expr, InkOp, LocalId, Pc, PlaceKind, Routine, VarId, World};
use code::Code;

/// A routine, and all else that making it gave.
pub struct Lowered {
    pub routine: Arc<Routine>,
    /// Where a divert to its start lands.
    pub entry: Pc,
    pub labels: Vec<(Atom, Pc)>,
    /// Most have none.
    pub uses: Option<Arc<Uses>>,
    pub problems: Vec<Diagnostic>,
    mentions: Option<Vec<Mention>>,
}

/// What some code needs of the story as a whole.
#[derive(Default, PartialEq)]
pub struct Uses {
    /// The places that it makes values of.
    pub targets: AtomSet,
    /// The places that it gives to `TURNS_SINCE`.
    pub timed: AtomSet,
    /// The functions whose counts it reads.
    pub counted: AtomSet,
    pub referenced: Vec<VarId>,
    pub turns: Option<Atom>,
    pub times_any_target: bool,
    pub counts_any_target: bool,
    pub sets_seed: bool,
}

impl Uses {
    pub fn extend(&mut self, other: &Self) {
        self.targets.extend(&other.targets);
        self.timed.extend(&other.timed);
        self.counted.extend(&other.counted);
        self.referenced.extend(&other.referenced);
        self.turns = self.turns.or(other.turns);
        self.times_any_target |= other.times_any_target;
        self.counts_any_target |= other.counts_any_target;
        self.sets_seed |= other.sets_seed;
    }
}

impl Lowered {
    /// An error may suggest any name in the story, so it is always worked out again.
    pub fn is_reusable(&self, stamp: u64, report: &Report) -> bool {
        self.routine.stamp == stamp
            && !self.problems.iter().any(Diagnostic::is_error)
            && (self.mentions.is_some() || report.mentions.is_none())
    }

    /// Moves it to where the flow now is, and reports what making it did.
    pub fn reused(mut self, flow: &Flow, report: &mut Report) -> Self {
        if (self.routine.id, self.routine.span) != (flow.routine, flow.section.span) {
            self.move_to(flow);
        }
        report.diagnostics.extend_from_slice(&self.problems);
        if let Some((all, own)) = report.mentions.as_mut().zip(self.mentions.as_ref()) {
            all.extend_from_slice(own);
        }
        self
    }

    fn move_to(&mut self, flow: &Flow) {
        let (from, to) = (self.routine.span, flow.section.span);
        self.routine = self.routine.moved(flow.routine, to).into();
        if from == to {
            return;
        }
        let shift = |span: &mut Span| Shift::between(from, to).apply(span);
        self.problems.iter_mut().for_each(|problem| shift(&mut problem.span));
        for mention in self.mentions.iter_mut().flatten() {
            shift(&mut mention.span);
            mention.symbol.scope.iter_mut().for_each(shift);
        }
    }
}

struct Lowerer<'a> {
    story: &'a Story,
    world: &'a World,
    report: &'a mut Report,
    /// Its position in the outline.
    index: usize,
    flow: &'a Flow,
    /// Only the top of the story has more than one.
    section: &'a Placed,
    code: Code,
    /// Just after the operation that counts a visit from outside ink.
    entry: Label,
    labels: AtomMap<Label>,
    locals: AtomMap<Local>,
    carried: Box<[Expr]>,
    /// By where each is written, since a choice's text is lowered twice.
    counters: FxHashMap<Span, Atom>,
    uses: Uses,
    /// What the text that is being lowered is for.
    purpose: Purpose,
    /// It is part of an option, which is worked out when the story waits.
    is_in_choice: bool,
    /// How many weaves are open.
    depth: usize,
}

#[derive(Clone, Copy)]
struct Local {
    id: LocalId,
    is_ref: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Output,
    /// A choice's label or a tag, which are shown but not as a line.
    Caption,
    Value,
}

pub(super) fn lower(
    story: &Story,
    index: usize,
    stamp: u64,
    world: &World,
    report: &mut Report,
) -> Lowered {
    let flow = &story.outline.flows[index];
    let (problems, mentions) = (report.diagnostics.len(), report.mentions.as_ref().map(Vec::len));
    let (labels, locals, carried, counters, uses) = Default::default();
    let so_far = world.routine(flow.routine);
    let mut builder = Builder::with_params_of(so_far, flow.section.span);
    let (entry, section) = (builder.label(), &flow.section);
    let code = Code::new(builder, flow.name_span);
    let mut lowerer = Lowerer {
        story,
        world,
        report,
        index,
        flow,
        section,
        code,
        entry,
        labels,
        locals,
        carried,
        counters,
        uses,
        purpose: Purpose::Output,
        is_in_choice: false,
        depth: 0,
    };
    lowerer.declare_locals();
    lowerer.routine();
    let labels = lowerer.placed_labels();
    let Lowerer { code, uses, .. } = lowerer;
    Lowered {
        entry: code.builder.position(entry).unwrap_or(0),
        routine: Routine { stamp, ..code.builder.finish() }.into(),
        labels,
        uses: (uses != Uses::default()).then(|| uses.into()),
        problems: report.diagnostics[problems..].to_vec(),
        mentions: report.mentions.as_ref().zip(mentions).map(|(all, from)| all[from..].to_vec()),
    }
}

impl<'a> Lowerer<'a> {
    fn is_function(&self) -> bool {
        self.flow.kind == Some(PlaceKind::Function)
    }

    fn sections(&self) -> Vec<&'a Placed> {
        let all = self.story.files.sections.iter();
        match self.flow.kind {
            Some(_) => vec![self.section],
            None => all.filter(|section| section.parsed.tree.header.is_none()).collect(),
        }
    }

    /// A temporary variable is known throughout its flow, even before the line that declares it.
    fn declare_locals(&mut self) {
        let params = self.flow.params();
        for section in self.sections() {
            for name in &section.parsed.facts.locals {
                let id = self.code.builder.local(&name.text);
                let is_ref = params.get(id.index()).is_some_and(|param| param.is_ref);
                self.locals.insert(name.text, Local { id, is_ref });
                let span = name.range.within(section.span);
                self.mention_local(name.text, span, Role::Define);
                if self.story.globals.declared.contains_key(&name.text) {
                    let message = format!("this hides the global `{}` here", name.text);
                    self.report.warn("name-clash", span, message);
                }
            }
        }
        let (used, top) = (&self.section.parsed.facts.names, &self.story.outline.top_locals);
        let mut inherited: Vec<_> = used.keys().filter(|name| top.contains(name)).collect();
        inherited.sort();
        for &name in inherited {
            let id = self.code.builder.local(&name);
            self.locals.entry(name).or_insert(Local { id, is_ref: false });
        }
        if !self.is_function() {
            let builder = &mut self.code.builder;
            let slot = |name: &Atom| {
                builder.find_local(name).unwrap_or_else(|| builder.hidden_local(name))
            };
            self.carried = self.world.ink.carried.iter().map(slot).map(Expr::Local).collect();
        }
    }

    fn routine(&mut self) {
        let here = Place { flow: self.index, label: None, span: self.flow.name_span };
        if matches!(self.flow.kind, Some(PlaceKind::Knot | PlaceKind::Stitch)) {
            let knot = self.flow.knot.map(|knot| self.story.outline.flows[knot].path);
            let paths = knot.into_iter().chain([self.flow.path]).collect();
            self.code.ink(InkOp::Visit { paths, once: None });
        }
        self.code.place_entry(self.entry);
        match self.flow.kind {
            None => self.top(),
            Some(_) => {
                self.names().mention_place(here, here.span, Role::Define);
                self.body();
            }
        }
    }

    fn placed_labels(&self) -> Vec<(Atom, Pc)> {
        let placed = |(name, label): (&Atom, &Label)| {
            Some((self.flow.path_of(*name), self.code.builder.position(*label)?))
        };
        self.labels.iter().filter_map(placed).collect()
    }

    fn label(&mut self, name: Atom) -> Label {
        *self.labels.entry(name).or_insert_with(|| self.code.builder.label())
    }

    fn span(&self, range: Range) -> Span {
        range.within(self.section.span)
    }

    /// A statement may cover many lines, and the debugger shows the first.
    fn first_line(&self, range: Range) -> Span {
        let text = range.of(&self.section.parsed.text);
        let end = text.bytes().position(|byte| byte == b'\n').unwrap_or(text.len());
        let line = text[..end].trim_end_matches([' ', '\t', '\0']);
        self.span(Range { end: range.start + line.len() as u32, ..range })
    }

    fn quote(&self, range: Range) -> std::borrow::Cow<'a, str> {
        self.section.parsed.quote(range)
    }

    /// A hidden local for the value of what is written here.
    fn temporary(&mut self, range: Range) -> Expr {
        self.code.temporary(&self.quote(range))
    }

    fn error(&mut self, problem: Problem, range: Range, message: impl Into<String>) -> Expr {
        self.report.error(problem, self.span(range), message);
        Expr::NIL
    }

    fn with_purpose<T>(&mut self, purpose: Purpose, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.purpose, purpose);
        let result = lower(self);
        self.purpose = outer;
        result
    }
}
