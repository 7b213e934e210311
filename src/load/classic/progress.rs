//! Writes the routines that start quests, finish tasks, pay rewards and pick an NPC's dialogue.

use super::actions::give;
use super::quests::{
    COMPLETE, Goal, Mission, Quests, Topic, attribute, find, is_in_state, player_attribute,
};
use crate::load::builder::Builder;
use crate::load::json::Json;
use crate::load::keys::{npc_structure, quest_topic, task_topic, topic};
use crate::load::link::Linker;
use crate::source::Span;
use crate::world::{BinaryOp, EntityId, EntityKind, EntityRef, Expr, Op, RoutineId, World};

const ACTIVE: &str = "active";

/// The quests, with their routines if there are any quests.
pub struct Progress<'a> {
    quests: Quests<'a>,
    routines: Option<Routines>,
}

struct Routines {
    /// For each goal, the routine that makes it active and the one that completes it.
    goals: Vec<[RoutineId; 2]>,
    /// For each group, the routine that makes its unfinished tasks inactive.
    groups: Vec<RoutineId>,
    /// Finishes all that can be finished.
    recheck: RoutineId,
}

impl Routines {
    fn write(linker: &mut Linker<'_>, quests: &Quests<'_>) -> Self {
        let span = quests.goals[0].span;
        let reserve = |goal: &Goal<'_>| {
            ["start", "finish"]
                .map(|step| linker.reserve(&format!("{}.{step}", goal.this.id), goal.body.span()))
        };
        let goals = quests.goals.iter().map(reserve).collect();
        let groups = quests.groups.iter().map(|group| close_group(linker, group)).collect();
        let routines = Self { goals, groups, recheck: linker.reserve("QUESTS", span) };
        for (goal, [start, finish]) in quests.goals.iter().zip(&routines.goals) {
            linker.build(*start, |builder, _| routines.start(builder, quests, goal));
            linker.build(*finish, |builder, world| routines.finish(builder, world, quests, goal));
        }
        linker.build(routines.recheck, |builder, world| routines.recheck(builder, world, quests));
        linker.world.hooks.on_progress = Some(routines.recheck);
        let player = linker.entity_mut(EntityId::PLAYER);
        for (name, first) in [("level".into(), 1), ("xp".into(), 0)] {
            if player.attribute(name).is_none() {
                player.attributes.push((name, first.into()));
            }
        }
        routines
    }

    fn start(&self, builder: &mut Builder, quests: &Quests<'_>, goal: &Goal<'_>) {
        builder.only_if(is_in_state(goal.this, None), goal.span, |builder| {
            if goal.this.kind == EntityKind::Quest {
                builder.stop(set_state(goal.this, Some(ACTIVE)), goal.span);
                return self.open(builder, quests, goal);
            }
            builder.emit(set_state(goal.this, Some(ACTIVE)), goal.span);
            for &needed in &goal.after {
                call(builder, self.goals[quests.position(needed)][0], goal.span);
            }
        });
    }

    fn open(&self, builder: &mut Builder, quests: &Quests<'_>, goal: &Goal<'_>) {
        for &(task, _) in goal.opens.iter().flat_map(|&group| &quests.groups[group]) {
            call(builder, self.goals[quests.position(task)][0], goal.span);
        }
    }

    fn finish(&self, builder: &mut Builder, world: &World, quests: &Quests<'_>, goal: &Goal<'_>) {
        builder.stop(set_state(goal.this, Some(COMPLETE)), goal.span);
        if goal.this.kind == EntityKind::Task {
            goal.among.iter().for_each(|&group| call(builder, self.groups[group], goal.span));
            self.open(builder, quests, goal);
        }
        if goal.xp != 0 {
            earn(builder, world, goal.xp, goal.span);
        }
        // Last, because gaining an item sets off a recheck.
        if let Some((item, span)) = goal.prize {
            builder.emit(give(world, item), span);
        }
    }

    /// Goes through the tasks and then the quests, until a pass finishes none.
    fn recheck(&self, builder: &mut Builder, world: &World, quests: &Quests<'_>) {
        let (again, span) = (Expr::Local(builder.hidden_local("again")), builder.routine().span);
        let set_again =
            |flag: bool| Op::Set { target: again.clone(), value: Expr::Const(flag.into()) };
        let top = builder.emit(set_again(false), span);
        let of_kind = |kind| quests.goals.iter().filter(move |goal| goal.this.kind == kind);
        for goal in of_kind(EntityKind::Task).chain(of_kind(EntityKind::Quest)) {
            let test = match (&goal.mission, &goal.opens[..]) {
                (_, &[roots]) if goal.this.kind == EntityKind::Quest => Expr::binary(
                    BinaryOp::And,
                    is_in_state(goal.this, Some(ACTIVE)),
                    has_finished_path(quests, roots),
                ),
                _ if goal.this.kind == EntityKind::Quest => continue,
                (Mission::None, _) => is_ready(world, goal.this, Some(ACTIVE)),
                (Mission::Holds(test, _), _) => Expr::binary(
                    BinaryOp::And,
                    is_ready(world, goal.this, Some(ACTIVE)),
                    test.clone(),
                ),
                (Mission::Meet(_) | Mission::Never, _) => continue,
            };
            builder.only_if(test, goal.span, |builder| {
                call(builder, self.goals[quests.position(goal.this)][1], goal.span);
                builder.emit(set_again(true), goal.span);
            });
        }
        builder.emit(Op::JumpUnless(Expr::Not(again.clone().into()), top), span);
    }

    /// The routine that finishes the first task that meeting this NPC can finish, if any can be.
    fn meet(
        &self,
        linker: &mut Linker<'_>,
        quests: &Quests<'_>,
        npc: EntityRef,
    ) -> Option<RoutineId> {
        let (tasks, span) = (quests.meetings.get(&npc.index)?, linker.world.entity(npc.index).span);
        Some(linker.generate(&format!("{}.meet", npc.id), span, |builder, world| {
            for &task in tasks {
                builder.only_if(is_ready(world, task, Some(ACTIVE)), span, |builder| {
                    call(builder, self.goals[quests.position(task)][1], span);
                    builder.emit(Op::Return(Expr::NIL), span);
                });
            }
        }))
    }
}

impl<'a> Progress<'a> {
    pub fn write(linker: &mut Linker<'_>, quests: Quests<'a>) -> Self {
        let routines = (!quests.goals.is_empty()).then(|| Routines::write(linker, &quests));
        Self { quests, routines }
    }

    /// The routine that picks among an NPC's dialogues, if it has any for quests or tasks.
    pub fn on_talk(
        &self,
        linker: &mut Linker<'_>,
        npc: EntityRef,
        body: Json<'_>,
        plain: Option<RoutineId>,
    ) -> Option<RoutineId> {
        let topics = topics(linker, npc, body);
        self.quests.add_talk_leads(linker, npc, &topics);
        let routines = self.routines.as_ref().filter(|_| !topics.is_empty())?;
        let meet = routines.meet(linker, &self.quests, npc);
        let goto = |builder: &mut Builder, dialogue: Option<RoutineId>, span| {
            builder.emit(
                dialogue.map_or(Op::Return(Expr::NIL), |routine| Op::Goto {
                    routine,
                    args: Box::default(),
                }),
                span,
            );
        };
        Some(linker.generate(&format!("{}.talk", npc.id), body.span(), |builder, world| {
            for (goal, dialogue, span) in topics {
                let (position, is_quest) = (self.quests.position(goal), goal.kind == EntityKind::Quest);
                let [start, finish] = routines.goals[position];
                builder.only_if(is_ready(world, goal, (!is_quest).then_some(ACTIVE)), span, |builder| {
                    if is_quest {
                        call(builder, start, span);
                        call(builder, routines.recheck, span);
                        meet.into_iter().for_each(|meet| call(builder, meet, span));
                    } else if matches!(self.quests.goals[position].mission, Mission::Meet(met) if met == npc.index) {
                        call(builder, finish, span);
                    }
                    call(builder, routines.recheck, span);
                    goto(builder, dialogue.or(plain), span);
                });
            }
            goto(builder, plain, body.opening());
        }))
    }
}

/// The quests come first.
fn topics(linker: &mut Linker<'_>, npc: EntityRef, body: Json<'_>) -> Vec<Topic> {
    let mut topics = Vec::new();
    for (list, keys, key, kind) in [
        (npc_structure::QUESTS, quest_topic::KEYS, quest_topic::NAME, EntityKind::Quest),
        (npc_structure::TASKS, task_topic::KEYS, task_topic::NAME, EntityKind::Task),
    ] {
        for json in linker.report.list_at(body, list) {
            linker.report.check_keys(json, keys);
            let Some(name) = linker.report.required_id(json, "entry", key) else { continue };
            let dialogue =
                json.get(topic::DIALOGUE).and_then(|graph| linker.dialogue(npc, &name, graph));
            topics.extend(find(linker, kind, name).map(|goal| (goal, dialogue, name.span())));
        }
    }
    topics
}

fn close_group(linker: &mut Linker<'_>, group: &[(EntityRef, Option<usize>)]) -> RoutineId {
    let first = linker.world.entity(group[0].0.index);
    linker.generate(&format!("{}.alternatives", first.this.id), first.span, |builder, world| {
        for &(task, _) in group {
            let span = world.entity(task.index).span;
            builder.only_if(is_in_state(task, Some(ACTIVE)), span, |builder| {
                builder.emit(set_state(task, None), span);
            });
        }
    })
}

fn earn(builder: &mut Builder, world: &World, amount: i64, span: Span) {
    let [xp, level] = ["xp", "level"].map(|name| player_attribute(world, name));
    let change = |target: &Expr, op, by: Expr| Op::Set {
        target: target.clone(),
        value: Expr::binary(op, target.clone(), by),
    };
    let price = Expr::binary(BinaryOp::Multiply, level.clone(), Expr::Const(10.into()));
    builder.emit(change(&xp, BinaryOp::Add, Expr::Const(amount.into())), span);
    let head = builder.next_pc();
    builder.only_if(Expr::binary(BinaryOp::Greater, xp.clone(), price.clone()), span, |builder| {
        builder.emit(change(&xp, BinaryOp::Subtract, price), span);
        builder.emit(change(&level, BinaryOp::Add, Expr::Const(1.into())), span);
        builder.emit(Op::Jump(head), span);
    });
}

/// Whether every task is complete on some path from this group to a leaf.
fn has_finished_path(quests: &Quests<'_>, group: usize) -> Expr {
    let path = |&(task, next): &(EntityRef, Option<usize>)| {
        let rest = next.map(|next| has_finished_path(quests, next));
        joined(BinaryOp::And, [is_in_state(task, Some(COMPLETE))].into_iter().chain(rest).collect())
    };
    joined(BinaryOp::Or, quests.groups[group].iter().map(path).collect())
}

/// Whether a goal is in a state and has its prerequisites.
fn is_ready(world: &World, goal: EntityRef, state: Option<&str>) -> Expr {
    let needs = world.entity(goal.index).requires.iter().flat_map(|needs| &needs.clauses);
    joined(
        BinaryOp::And,
        [is_in_state(goal, state)].into_iter().chain(needs.map(|need| need.expr.clone())).collect(),
    )
}

/// Joins tests by halves, so that many of them make a shallow expression.
fn joined(op: BinaryOp, mut tests: Vec<Expr>) -> Expr {
    if tests.len() < 2 {
        return tests.pop().unwrap_or(Expr::NIL);
    }
    let later = tests.split_off(tests.len() / 2);
    Expr::binary(op, joined(op, tests), joined(op, later))
}

fn call(builder: &mut Builder, routine: RoutineId, span: Span) {
    builder.emit(Op::Call { routine, args: Box::default(), into: None }, span);
}

fn set_state(goal: EntityRef, state: Option<&str>) -> Op {
    Op::Set { target: attribute(goal, "state"), value: Expr::Const(state.into()) }
}
