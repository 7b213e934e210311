//! Makes a world from another, after an edit inside one routine.

use std::sync::{Arc, OnceLock};

use super::{Condition, Entity, Op, Routine, World};
use crate::source::{Sources, Span, Splice};

impl World {
    /// A copy with other code for one routine, whose text is what was replaced.
    pub fn patched(&self, sources: Sources, splice: Splice, routine: Routine) -> Self {
        let is_flowless = |op: &Op| !matches!(op, Op::Start { .. } | Op::Pick(_));
        let no_flows = self.flow_index.get().filter(|index| **index == Default::default());
        let flow_index = no_flows.filter(|_| routine.code.ops().all(is_flowless)).cloned();
        let routine = Arc::new(routine);
        let routines = self.routines.iter().map(|old| match old.id == routine.id {
            true => routine.clone(),
            false => self.spliced(old, splice),
        });
        let mut world = Self {
            sources,
            routines: routines.collect(),
            flow_index: flow_index.map_or_else(OnceLock::new, OnceLock::from),
            entities: self.entities.clone(),
            variables: self.variables.clone(),
            commands: self.commands.clone(),
            events: self.events.clone(),
            global_conditions: self.global_conditions.clone(),
            ink: self.ink.clone(),
            leads: self.leads.clone(),
            hooks: self.hooks.clone(),
            names: self.names.clone(),
            standard: self.standard.clone(),
            messages: self.messages.clone(),
            translation: self.translation.clone(),
            speakers: self.speakers.clone(),
        };
        world.visit_declared_spans(&|span| splice.apply(span));
        world
    }

    /// Whether the one was patched from the other, or both from a third, so that only their
    /// routines can differ.
    pub fn shares_declarations_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.names, &other.names)
    }

    fn spliced(&self, old: &Arc<Routine>, splice: Splice) -> Arc<Routine> {
        let mut span = old.span;
        splice.apply(&mut span);
        let is_one_text = old.stamp != 0 && span.start < span.end && self.ink.top != Some(old.id);
        if is_one_text {
            return if span == old.span { old.clone() } else { old.moved(old.id, span).into() };
        }
        let mut code = old.code.to_vec();
        code.iter_mut().for_each(|instr| instr.visit_spans(&|span| splice.apply(span)));
        Routine { code: code.into(), ..old.moved(old.id, span) }.into()
    }

    fn visit_declared_spans(&mut self, visit: &impl Fn(&mut Span)) {
        let guarded = |span: &mut Span, condition: &mut Option<Condition>| {
            visit(span);
            condition.iter_mut().for_each(|condition| condition.visit_spans(visit));
        };
        for Entity { span, templates, commands, exits, requires, .. } in &mut self.entities {
            guarded(span, requires);
            templates.iter_mut().for_each(|(.., span)| visit(span));
            commands.iter_mut().for_each(|it| guarded(&mut it.span, &mut it.condition));
            exits.iter_mut().for_each(|it| guarded(&mut it.span, &mut it.condition));
        }
        for event in &mut self.events {
            visit(&mut event.span);
            event.handlers.iter_mut().for_each(|it| guarded(&mut it.span, &mut it.condition));
        }
        self.variables.iter_mut().for_each(|it| visit(&mut it.span));
        self.commands.iter_mut().for_each(|it| guarded(&mut it.span, &mut it.condition));
        self.global_conditions.iter_mut().for_each(|it| it.condition.visit_spans(visit));
        self.ink.places.values_mut().for_each(|it| visit(&mut it.span));
        self.leads.iter_mut().for_each(|it| visit(&mut it.span));
        self.hooks.intro.iter_mut().for_each(|(_, span)| visit(span));
        let rules = self.standard.iter_mut().flat_map(|library| &mut library.rules);
        rules.for_each(|it| guarded(&mut it.span, &mut it.condition));
    }
}
