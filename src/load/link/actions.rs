//! Named actions, and the places that run one: hooks and global conditions.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::commands::{command, ownerless_shape};
use super::patterns::{declare_params, patterns, split_signature};
use super::{Compiled, Linker, compile_alone};
use crate::load::code::Compiler;
use crate::load::json::{Json, Text};
use crate::load::keys::{action, global_condition, subroutine};
use crate::load::parallel::{is_worth_sharing, map_runs};
use crate::load::report::Report;
use crate::load::{Role, SymbolKind};
use crate::source::{Severity, Span, fold};
use crate::world::{GlobalCondition, Op, Routine, RoutineId, Shape};

/// An action whose name and parameters are known.
pub struct Declared<'a> {
    routine: RoutineId,
    body: Json<'a>,
    verb: Option<Text<'a>>,
    patterns: Option<Shape>,
}

impl Linker<'_> {
    pub fn declare_actions<'a>(&mut self, actions: &[Json<'a>]) -> Vec<Declared<'a>> {
        self.world.names_mut().actions.reserve(actions.len());
        self.keys.reserve(actions.len());
        actions.iter().filter_map(|&body| self.declare_action(body)).collect()
    }

    /// Reserves a routine that can be called by name. `span` is all of its definition.
    pub fn add_action(&mut self, name: Text<'_>, span: Span) -> RoutineId {
        let routine = self.reserve(&name, span);
        self.action_names.resize(routine.0 as usize + 1, name.span());
        match *self.world.names_mut().actions.entry(fold(&name).into()).or_insert(routine) {
            first if first == routine => {
                self.report.mention(SymbolKind::Action, &name, name, Role::Define);
            }
            first => {
                let first = self.action_names[first.0 as usize];
                self.report.duplicate(Severity::Error, "action", name, first);
            }
        }
        routine
    }

    fn declare_action<'a>(&mut self, body: Json<'a>) -> Option<Declared<'a>> {
        let verb = self.report.id_at(body, action::VERB);
        let signature = match verb {
            Some(verb) if body.get(action::ID).is_none() => verb,
            _ => self.report.required_id(body, "action", action::ID)?,
        };
        self.report.check_keys(body, if verb.is_some() { action::KEYS } else { subroutine::KEYS });
        let (name, params) = split_signature(signature);
        let routine = self.add_action(name, body.span());
        let verb = verb.map(|verb| split_signature(verb).0);
        let mut grammar = None;
        if verb.is_some() || !params.is_empty() {
            self.compile(routine, |compiler| {
                declare_params(compiler, params);
                let required = compiler.routine().locals.len();
                grammar = verb.and_then(|_| patterns(compiler, body));
                compiler.builder.end_params(required);
            });
        }
        Some(Declared { routine, body, verb, patterns: grammar })
    }

    pub fn define_actions(&mut self, actions: Vec<Declared<'_>>) {
        let mut ready = self.compile_in_parallel(&actions).into_iter();
        for action in actions {
            match ready.next().flatten() {
                Some(compiled) => self.keep(compiled),
                None => self.define_action(action),
            }
        }
    }

    /// On the first load of a large world: the code of each action that is only a sequence, and has
    /// no problem. The others are left to be compiled in order, which is how problems are reported.
    fn compile_in_parallel(
        &self,
        actions: &[Declared<'_>],
    ) -> Vec<Option<(Arc<Routine>, Compiled)>> {
        if self.reusable.is_some() || self.report.takes_notes() || !is_worth_sharing(actions.len())
        {
            return Vec::new();
        }
        let (world, dialect) = (&self.world, self.report.dialect);
        map_runs(actions, |actions| {
            let report = &mut Report::default();
            report.dialect = dialect;
            let compile = |it: &Declared<'_>| {
                let sequence = it.body.get(action::SEQUENCE).filter(|_| it.verb.is_none())?;
                let head = Routine::clone(world.routine(it.routine));
                let (routine, compiled) = compile_alone(world, report, head, false, sequence)?;
                Some((routine.into(), compiled))
            };
            actions.iter().map(compile).collect()
        })
    }

    fn define_action(&mut self, Declared { routine, body, verb, patterns }: Declared<'_>) {
        let code = |compiler: &mut Compiler<'_>| {
            if let Some(sequence) = compiler.report.required(body, "action", action::SEQUENCE) {
                compiler.sequence(sequence);
            }
        };
        let Some(verb) = verb else { return self.entry(routine, code) };
        let head = |compiler: &mut Compiler<'_>| command(compiler, body, verb);
        let (mut command, names_target) = self.entry_with_head(routine, head, code);
        command.shape =
            patterns.unwrap_or_else(|| ownerless_shape(self.report, body, names_target));
        self.world.commands.push(command);
    }

    /// An action that the engine runs with no arguments: its id, or a sequence of its own.
    pub fn hook(&mut self, name: &str, json: Json<'_>) -> Option<RoutineId> {
        if json.is_list() {
            let routine = self.reserve(name, json.span());
            self.entry(routine, |compiler| compiler.sequence(json));
            return Some(routine);
        }
        let id = self.report.id(json)?;
        self.outside(|compiler| plain_action(compiler, id))
    }

    pub fn define_global_conditions(&mut self, conditions: &[Json<'_>]) {
        let mut places = FxHashMap::default();
        for &body in conditions {
            let Some(id) = self.report.required_id(body, "global condition", global_condition::ID)
            else {
                continue;
            };
            self.report.check_keys(body, global_condition::KEYS);
            if let Some(first) = places.insert(fold(id.as_str()), id.span()) {
                self.report.duplicate(Severity::Error, "global condition", id, first);
            }
            let condition = self
                .outside(|compiler| compiler.condition(body, global_condition::CONDITIONS))
                .unwrap_or_default();
            let routine = self.reserve(&format!("when {}", &*id), body.span());
            self.entry(routine, |compiler| {
                for json in compiler.report.list_at(body, global_condition::ACTIONS) {
                    let Some(id) = compiler.report.id(json) else { continue };
                    if let Some(routine) = plain_action(compiler, id) {
                        compiler.builder.emit(
                            Op::Call { routine, args: Box::default(), into: None },
                            id.span(),
                        );
                    }
                }
                if let Some(sequence) = body.get(global_condition::SEQUENCE) {
                    compiler.sequence(sequence);
                }
            });
            let is_once = self.report.flag_at(body, global_condition::ONCE) == Some(true);
            let once = is_once.then(|| (*self.world.routine(routine).key).into());
            self.world.global_conditions.push(GlobalCondition { condition, routine, once });
        }
    }
}

/// An action that is run with no arguments.
fn plain_action(compiler: &mut Compiler<'_>, id: Text<'_>) -> Option<RoutineId> {
    compiler
        .report
        .action(compiler.world, id)
        .inspect(|&routine| compiler.check_arity(routine, 0, id.span()))
}
