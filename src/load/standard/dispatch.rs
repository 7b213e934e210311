//! Generates the code that calls rules: a routine for each group of rules, and a wrapper for each
//! action that runs its groups around its sequence.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::rules::{EVENTS, GroupKey, Groups};
use crate::load::builder::Builder;
use crate::load::fields::phrase;
use crate::load::json::Json;
use crate::load::link::Linker;
use crate::load::sections::Sections;
use crate::source::{Span, fold};
use crate::world::{
    ATTR, BinaryOp, Builtin, Command, EntityId, Expr, Library, LocalId, Op, PatternPart, RoutineId,
    Rule, Shape, SlotKind, Stage, Value, World, Wrapper,
};

const DIALOGUE: &str = "standard.dialogue";

/// An action's id without its parameters, if it is one of the library's.
pub fn standard_id(action: Json<'_>) -> Option<String> {
    let id = action.get("id")?.as_string()?;
    let id = fold(id.as_str().split('<').next()?);
    id.starts_with("standard.").then(|| id.into())
}

/// The library's actions that have rules: each one's verb, and the routine of its sequence.
fn standard_actions(world: &World, sections: &Sections<'_>) -> Vec<(Arc<str>, RoutineId)> {
    let actions = sections.actions.iter().filter_map(|&action| {
        let id = standard_id(action)?;
        let event = EVENTS.iter().find(|(_, other)| *other == id).map(|(verb, _)| Arc::from(*verb));
        let verb = event.or_else(|| Some(phrase(&action.get("action")?.as_string()?)))?;
        Some((verb, world.find_action(&id)?))
    });
    actions.collect()
}

/// Names `try VERB` for each of the library's actions, so that blocks can call it.
pub fn declare(linker: &mut Linker<'_>, sections: &Sections<'_>) {
    let actions = standard_actions(&linker.world, sections);
    for (verb, sequence) in &actions {
        let wrapper =
            linker.declare_callable(&format!("try {verb}"), linker.world.routine(*sequence).span);
        linker.build(wrapper, |builder, world| copy_params(builder, world, *sequence));
    }
    if let Some((_, first)) = actions.last() {
        let dialogue = linker.declare_callable(DIALOGUE, linker.world.routine(*first).span);
        linker.build(dialogue, |builder, _| {
            builder.local("npc");
            builder.end_params(1);
        });
    }
}

fn copy_params(builder: &mut Builder, world: &World, from: RoutineId) {
    let routine = world.routine(from);
    routine.locals[..routine.params].iter().for_each(|name| _ = builder.local(name));
    builder.end_params(routine.required);
}

pub fn define(
    linker: &mut Linker<'_>,
    sections: &Sections<'_>,
    groups: Groups,
    library: &mut Library,
) {
    let own_wait = linker.world.all_commands().filter(|(_, it)| &*it.verb == "wait").count() > 1;
    let has_wait_rule =
        library.rules.iter().any(|it| it.verbs.iter().any(|verb| &**verb == "wait"));
    library.is_wait_plain = !own_wait && !has_wait_rule;
    let groups = groups.into_iter().map(|(key, rules)| {
        let routine = group(linker, &key, rules.iter().map(|&at| &library.rules[at]).collect());
        (key, routine)
    });
    let mut wrapping = Wrapping { groups: groups.collect(), linker, library };
    let mut commands = std::mem::take(&mut wrapping.linker.world.commands);
    for (verb, sequence) in standard_actions(&wrapping.linker.world, sections) {
        let command = commands.iter_mut().find(|command| command.routine == sequence);
        wrapping.wrap_standard(verb, sequence, command);
    }
    commands.iter_mut().for_each(|command| wrapping.wrap_own(command));
    wrapping.linker.world.commands = commands;
    for owner in (0..wrapping.linker.world.entities.len() as u32).map(EntityId) {
        let mut commands = std::mem::take(&mut wrapping.linker.entity_mut(owner).commands);
        commands.iter_mut().for_each(|command| wrapping.wrap_own(command));
        wrapping.linker.entity_mut(owner).commands = commands;
    }
    library.go = linker.world.find_action("try go");
    library.arrive = linker.world.find_action("standard.arrive");
    define_dialogue(linker, library);
    define_turn(linker);
}

fn call(routine: RoutineId, args: impl Into<Box<[Expr]>>, into: Option<&Expr>) -> Op {
    Op::Call { routine, args: args.into(), into: into.cloned() }
}

fn locals(count: usize) -> Vec<Expr> {
    (0..count as u32).map(|at| Expr::Local(LocalId(at))).collect()
}

fn compare(op: BinaryOp, left: &Expr, right: impl Into<Value>) -> Expr {
    Expr::binary(op, left.clone(), Expr::Const(right.into()))
}

/// The test by which a stage ends early, after a rule or a group has given this result.
fn ends_stage(stage: Stage, result: &Expr) -> Option<Expr> {
    match stage {
        Stage::Before => Some(compare(BinaryOp::Equal, result, false)),
        Stage::Instead | Stage::Report => Some(compare(BinaryOp::NotEqual, result, Rule::SKIPPED)),
        Stage::After => None,
    }
}

/// Tries each rule in turn. It returns what a single rule would.
fn group(linker: &mut Linker<'_>, key: &GroupKey, rules: Vec<&Rule>) -> RoutineId {
    let whose = if key.is_standard { "standard " } else { "" };
    let name = format!("{whose}rules {} {}", key.stage.name(), key.verb);
    let span = rules.first().map_or_else(Span::default, |rule| rule.span);
    linker.generate(&name, span, |builder, _| {
        Rule::LOCALS.iter().for_each(|name| _ = builder.local(name));
        builder.end_params(0);
        let result = Expr::Local(builder.hidden_local("result"));
        for rule in rules {
            builder.only_if(rule.filter.clone(), rule.span, |builder| {
                builder
                    .emit(call(rule.routine, locals(Rule::LOCALS.len()), Some(&result)), rule.span);
                if let Some(test) = ends_stage(key.stage, &result) {
                    builder.only_if(test, rule.span, |it| {
                        _ = it.emit(Op::Return(result.clone()), rule.span)
                    });
                }
            });
        }
        builder.emit(Op::Return(Expr::Const(Rule::SKIPPED.into())), span);
    })
}

struct Wrapping<'l, 'a> {
    linker: &'l mut Linker<'a>,
    library: &'l mut Library,
    groups: BTreeMap<GroupKey, RoutineId>,
}

/// What a wrapper is made from.
struct Plan {
    verb: Arc<str>,
    sequence: RoutineId,
    /// The noun and the second.
    nouns: [Expr; 2],
    /// The slots whose things are taken first.
    held: Vec<LocalId>,
    is_standard: bool,
    /// The rules for `any` verb apply.
    takes_turn: bool,
    span: Span,
}

impl Plan {
    fn new(world: &World, verb: Arc<str>, sequence: RoutineId, command: Option<&Command>) -> Self {
        let routine = world.routine(sequence);
        let slot = |at: u32| match (at as usize) < routine.params {
            true => Expr::Local(LocalId(at)),
            false => Expr::NIL,
        };
        let (this, target) = (Expr::Builtin(Builtin::This), Expr::Builtin(Builtin::Target));
        let (nouns, patterns) = match command.map(|command| &command.shape) {
            Some(Shape::Owner) => ([this, Expr::NIL], &[][..]),
            Some(Shape::OwnerWith(_)) => ([this, target], &[][..]),
            Some(Shape::Target) => ([target, Expr::NIL], &[][..]),
            Some(Shape::Patterns(patterns)) => ([slot(0), slot(1)], &patterns[..]),
            Some(Shape::Bare) | None => ([slot(0), slot(1)], &[][..]),
        };
        let is_held = |wanted: &LocalId| {
            let mut kinds = patterns.iter().flatten().filter_map(|part| match part {
                PatternPart::Slot(local, kind) if local == wanted => {
                    Some(matches!(kind, SlotKind::Held))
                }
                _ => None,
            });
            kinds.next() == Some(true) && kinds.all(|is_held| is_held)
        };
        Self {
            held: (0..routine.params as u32).map(LocalId).filter(is_held).collect(),
            takes_turn: command.map_or(&*verb == "go", |command| command.takes_turn),
            span: command.map_or(routine.span, |command| command.span),
            verb,
            sequence,
            nouns,
            is_standard: false,
        }
    }
}

impl Wrapping<'_, '_> {
    fn wrap_standard(
        &mut self,
        verb: Arc<str>,
        sequence: RoutineId,
        command: Option<&mut Command>,
    ) {
        let world = &self.linker.world;
        let Some(wrapper) = world.find_action(&format!("try {verb}")) else { return };
        let plan =
            Plan { is_standard: true, ..Plan::new(world, verb, sequence, command.as_deref()) };
        self.write(wrapper, &plan);
        command.into_iter().for_each(|command| command.routine = wrapper);
    }

    /// A world's own command needs a wrapper only if there is a rule for it, or a thing to take.
    fn wrap_own(&mut self, command: &mut Command) {
        let plan =
            Plan::new(&self.linker.world, command.verb.clone(), command.routine, Some(command));
        let has_rules =
            Stage::ALL.into_iter().any(|stage| !self.groups_of(&plan, stage).is_empty());
        if self.library.wrappers.contains_key(&command.routine)
            || !has_rules && plan.held.is_empty()
        {
            return;
        }
        let name = format!("rules of {}", self.linker.world.routine(command.routine).name);
        let wrapper = self.linker.generate(&name, plan.span, |builder, world| {
            copy_params(builder, world, plan.sequence);
        });
        self.write(wrapper, &plan);
        command.routine = wrapper;
    }

    /// The world's rules for the verb, its rules for any verb, and the library's.
    fn groups_of(&self, plan: &Plan, stage: Stage) -> Vec<RoutineId> {
        let key = |verb: &str, is_standard| GroupKey { verb: verb.into(), stage, is_standard };
        let keys = [
            Some(key(&plan.verb, false)),
            plan.takes_turn.then(|| key(Rule::ANY, false)),
            plan.is_standard.then(|| key(&plan.verb, true)),
        ];
        keys.iter().flatten().filter_map(|key| self.groups.get(key).copied()).collect()
    }

    /// A wrapper returns `false` if the action was refused, and otherwise `true`.
    fn write(&mut self, wrapper: RoutineId, plan: &Plan) {
        let (world, span) = (&self.linker.world, plan.span);
        let is_inert = world.routine(plan.sequence).code.is_empty();
        let mut builder = self.linker.builder(wrapper);
        let result = Expr::Local(builder.hidden_local("result"));
        let [noun, second] = plan.nouns.clone();
        let args = [Expr::Const(Value::Str(plan.verb.clone())), noun, second];
        let [refused, done, after] = [(); 3].map(|()| builder.label());
        let run_stage = |builder: &mut Builder, stage, early_end| {
            for group in self.groups_of(plan, stage) {
                builder.emit(call(group, args.clone(), Some(&result)), span);
                if let Some(test) = ends_stage(stage, &result) {
                    builder.only_if(test, span, |builder| _ = builder.jump(early_end, span));
                }
            }
        };
        run_stage(&mut builder, Stage::Before, refused);
        for (&local, take) in
            plan.held.iter().zip(world.find_action("try take").into_iter().cycle())
        {
            let location = Expr::Attr(Expr::Local(local).into(), ATTR.location);
            let is_held = compare(BinaryOp::Equal, &location, world.player());
            let must_take =
                Expr::binary(BinaryOp::And, Expr::Local(local), Expr::Not(is_held.clone().into()));
            builder.only_if(must_take, span, |builder| {
                builder.emit(call(take, [Expr::Local(local)], None), span);
                builder.jump_unless(is_held, refused, span);
            });
        }
        run_stage(&mut builder, Stage::Instead, done);
        let params = locals(world.routine(plan.sequence).params);
        let carry_out = builder.emit(call(plan.sequence, params, Some(&result)), span);
        builder.jump_unless(compare(BinaryOp::NotEqual, &result, false), refused, span);
        run_stage(&mut builder, Stage::Report, after);
        builder.place(after);
        run_stage(&mut builder, Stage::After, after);
        builder.emit(Op::Return(Expr::Const(true.into())), span);
        builder.place(refused);
        builder.emit(Op::Return(Expr::Const(false.into())), span);
        // An `instead` rule is how an inert action works, so there a mere `say` is no refusal.
        builder.place(done);
        let outcome = match is_inert {
            true => Expr::Const(true.into()),
            false => compare(BinaryOp::NotEqual, &result, false),
        };
        builder.emit(Op::Return(outcome), span);
        self.linker.install(builder);
        self.library
            .wrappers
            .insert(wrapper, Wrapper { is_standard: plan.is_standard, is_inert, carry_out });
    }
}

/// Runs an NPC's dialogue with the NPC as `self`.
fn define_dialogue(linker: &mut Linker<'_>, library: &mut Library) {
    let Some(dialogue) = linker.world.find_action(DIALOGUE) else { return };
    let mut builder = linker.builder(dialogue);
    let talkers =
        linker.world.entities.iter().filter_map(|it| Some((it.this, it.on_talk?, it.span)));
    for (npc, talk, span) in talkers.collect::<Vec<_>>() {
        let go_to = |routine| Op::Goto { routine, args: Box::default() };
        let as_npc = linker
            .generate(&format!("{}.talk", npc.id), span, |it, _| _ = it.emit(go_to(talk), span));
        library.owners.insert(as_npc, npc);
        let is_this_npc = compare(BinaryOp::Equal, &Expr::Local(LocalId(0)), npc);
        builder.only_if(is_this_npc, span, |builder| _ = builder.emit(go_to(as_npc), span));
    }
    linker.install(builder);
}

/// The library's turn follows the player's own.
fn define_turn(linker: &mut Linker<'_>) {
    let Some(end_turn) = linker.world.find_action("standard.end_turn") else { return };
    linker.world.hooks.each_turn = Some(match linker.world.hooks.each_turn {
        None => end_turn,
        Some(own) => {
            let span = linker.world.routine(own).span;
            linker.generate("each turn", span, |builder, _| {
                builder.emit(call(own, [], None), span);
                builder.emit(Op::Goto { routine: end_turn, args: Box::default() }, span);
            })
        }
    });
}
