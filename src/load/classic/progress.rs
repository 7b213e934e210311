//! Writes the routines that start quests, finish tasks, pay rewards and pick an NPC's dialogue.

use super::actions::give;
use super::quests::{Goal, Mission, Quests, find};
use crate::load::code::Coder;
use crate::load::json::Json;
use crate::load::link::Linker;
use crate::source::Span;
use crate::world::{BinaryOp, EntityId, EntityKind, EntityRef, Expr, Op, RoutineId, World};

const ACTIVE: &str = "active";
pub(super) const COMPLETE: &str = "complete";

pub(super) struct Routines {
    /// For each goal, the routine that makes it active and the one that completes it.
    goals: Vec<[RoutineId; 2]>,
    /// For each group, the routine that makes its unfinished tasks inactive.
    groups: Vec<RoutineId>,
    /// Finishes all that can be finished.
    recheck: RoutineId,
}

impl Routines {
    pub fn write(linker: &mut Linker<'_>, quests: &Quests<'_>) -> Self {
        let span = quests.goals[0].span;
        let reserve = |goal: &Goal<'_>| {
            ["start", "finish"]
                .map(|step| linker.reserve(&format!("{}.{step}", goal.this.id), goal.body.span()))
        };
        let goals = quests.goals.iter().map(reserve).collect();
        let groups = quests.groups.iter().map(|group| close_group(linker, group)).collect();
        let routines = Self { goals, groups, recheck: linker.reserve("QUESTS", span) };
        for (goal, [start, finish]) in quests.goals.iter().zip(&routines.goals) {
            linker.compile(*start, |coder| routines.start(coder, quests, goal));
            linker.compile(*finish, |coder| routines.finish(coder, quests, goal));
        }
        linker.compile(routines.recheck, |coder| routines.recheck(coder, quests));
        linker.world.hooks.on_progress = Some(routines.recheck);
        let player = linker.entity_mut(EntityId::PLAYER);
        for (name, first) in [("level".into(), 1), ("xp".into(), 0)] {
            if player.attribute(name).is_none() {
                player.attributes.push((name, first.into()));
            }
        }
        routines
    }

    fn start(&self, coder: &mut Coder<'_>, quests: &Quests<'_>, goal: &Goal<'_>) {
        coder.only_if(is_in_state(goal.this, None), goal.span, |coder| {
            if goal.this.kind == EntityKind::Quest {
                coder.stop(set_state(goal.this, Some(ACTIVE)), goal.span);
                return self.open(coder, quests, goal);
            }
            coder.pass(set_state(goal.this, Some(ACTIVE)), goal.span);
            for &needed in &goal.after {
                call(coder, self.goals[quests.position(needed)][0], goal.span);
            }
        });
    }

    fn open(&self, coder: &mut Coder<'_>, quests: &Quests<'_>, goal: &Goal<'_>) {
        for &(task, _) in goal.opens.iter().flat_map(|&group| &quests.groups[group]) {
            call(coder, self.goals[quests.position(task)][0], goal.span);
        }
    }

    fn finish(&self, coder: &mut Coder<'_>, quests: &Quests<'_>, goal: &Goal<'_>) {
        coder.stop(set_state(goal.this, Some(COMPLETE)), goal.span);
        if goal.this.kind == EntityKind::Task {
            goal.among.iter().for_each(|&group| call(coder, self.groups[group], goal.span));
            self.open(coder, quests, goal);
        }
        if goal.xp != 0 {
            earn(coder, goal.xp, goal.span);
        }
        // Last, because gaining an item sets off a recheck.
        if let Some((item, span)) = goal.prize {
            coder.pass(give(coder, item), span);
        }
    }

    /// Goes through the tasks and then the quests, until a pass finishes none.
    fn recheck(&self, coder: &mut Coder<'_>, quests: &Quests<'_>) {
        let (again, span) = (Expr::Local(coder.hidden_local("again")), coder.routine().span);
        let set_again =
            |flag: bool| Op::Set { target: again.clone(), value: Expr::Const(flag.into()) };
        let top = coder.pass(set_again(false), span);
        let of_kind = |kind| quests.goals.iter().filter(move |goal| goal.this.kind == kind);
        for goal in of_kind(EntityKind::Task).chain(of_kind(EntityKind::Quest)) {
            let test = match (&goal.mission, &goal.opens[..]) {
                (_, &[roots]) if goal.this.kind == EntityKind::Quest => Expr::binary(
                    BinaryOp::And,
                    is_in_state(goal.this, Some(ACTIVE)),
                    has_finished_path(quests, roots),
                ),
                _ if goal.this.kind == EntityKind::Quest => continue,
                (Mission::None, _) => is_ready(coder.world, goal.this, Some(ACTIVE)),
                (Mission::Holds(test, _), _) => Expr::binary(
                    BinaryOp::And,
                    is_ready(coder.world, goal.this, Some(ACTIVE)),
                    test.clone(),
                ),
                (Mission::Meet(_) | Mission::Never, _) => continue,
            };
            coder.only_if(test, goal.span, |coder| {
                call(coder, self.goals[quests.position(goal.this)][1], goal.span);
                coder.pass(set_again(true), goal.span);
            });
        }
        coder.pass(Op::JumpUnless(Expr::Not(again.clone().into()), top), span);
    }

    /// The routine that finishes the first task that meeting this NPC can finish, if any can be.
    fn meet(
        &self,
        linker: &mut Linker<'_>,
        quests: &Quests<'_>,
        npc: EntityRef,
    ) -> Option<RoutineId> {
        let (tasks, span) = (quests.meetings.get(&npc.index)?, linker.world.entity(npc.index).span);
        Some(linker.routine(&format!("{}.meet", npc.id), span, |coder| {
            for &task in tasks {
                coder.only_if(is_ready(coder.world, task, Some(ACTIVE)), span, |coder| {
                    call(coder, self.goals[quests.position(task)][1], span);
                    coder.pass(Op::Return(Expr::NIL), span);
                });
            }
        }))
    }
}

impl Quests<'_> {
    /// The routine that picks among an NPC's dialogues, if it has any for quests or tasks.
    pub fn on_talk(
        &self,
        linker: &mut Linker<'_>,
        npc: EntityRef,
        body: Json<'_>,
        plain: Option<RoutineId>,
    ) -> Option<RoutineId> {
        let topics = topics(linker, npc, body);
        self.add_talk_leads(linker, npc, &topics);
        let routines = self.routines.as_ref().filter(|_| !topics.is_empty())?;
        let meet = routines.meet(linker, self, npc);
        let goto = |coder: &mut Coder<'_>, dialogue: Option<RoutineId>, span| {
            coder.pass(
                dialogue.map_or(Op::Return(Expr::NIL), |routine| Op::Goto {
                    routine,
                    args: Box::default(),
                }),
                span,
            );
        };
        Some(linker.routine(&format!("{}.talk", npc.id), body.span(), |coder| {
            for (goal, dialogue, span) in topics {
                let (position, is_quest) = (self.position(goal), goal.kind == EntityKind::Quest);
                let [start, finish] = routines.goals[position];
                coder.only_if(is_ready(coder.world, goal, (!is_quest).then_some(ACTIVE)), span, |coder| {
                    if is_quest {
                        call(coder, start, span);
                        call(coder, routines.recheck, span);
                        meet.into_iter().for_each(|meet| call(coder, meet, span));
                    } else if matches!(self.goals[position].mission, Mission::Meet(met) if met == npc.index) {
                        call(coder, finish, span);
                    }
                    call(coder, routines.recheck, span);
                    goto(coder, dialogue.or(plain), span);
                });
            }
            goto(coder, plain, body.opening());
        }))
    }
}

/// A quest or a task that an NPC lists, with its dialogue and where it is listed.
pub(super) type Topic = (EntityRef, Option<RoutineId>, Span);

/// The quests come first.
fn topics(linker: &mut Linker<'_>, npc: EntityRef, body: Json<'_>) -> Vec<Topic> {
    let mut topics = Vec::new();
    for (list, key, kind) in
        [("Quests", "Quest Name", EntityKind::Quest), ("Tasks", "Task Name", EntityKind::Task)]
    {
        for json in linker.report.list_at(body, list) {
            linker.report.check_keys(json, &[key, "Dialogue"]);
            let Some(name) = linker.report.required_id(json, "entry", key) else { continue };
            let dialogue =
                json.get("Dialogue").and_then(|graph| linker.dialogue(npc, &name, graph));
            topics.extend(find(linker, kind, name).map(|goal| (goal, dialogue, name.span())));
        }
    }
    topics
}

fn close_group(linker: &mut Linker<'_>, group: &[(EntityRef, Option<usize>)]) -> RoutineId {
    let first = linker.world.entity(group[0].0.index);
    linker.routine(&format!("{}.alternatives", first.this.id), first.span, |coder| {
        for &(task, _) in group {
            let span = coder.world.entity(task.index).span;
            coder.only_if(is_in_state(task, Some(ACTIVE)), span, |coder| {
                coder.pass(set_state(task, None), span);
            });
        }
    })
}

fn earn(coder: &mut Coder<'_>, amount: i64, span: Span) {
    let [xp, level] = ["xp", "level"].map(|name| player_attribute(coder.world, name));
    let change = |target: &Expr, op, by: Expr| Op::Set {
        target: target.clone(),
        value: Expr::binary(op, target.clone(), by),
    };
    let price = Expr::binary(BinaryOp::Multiply, level.clone(), Expr::Const(10.into()));
    coder.pass(change(&xp, BinaryOp::Add, Expr::Const(amount.into())), span);
    let head = coder.next_pc();
    coder.only_if(Expr::binary(BinaryOp::Greater, xp.clone(), price.clone()), span, |coder| {
        coder.pass(change(&xp, BinaryOp::Subtract, price), span);
        coder.pass(change(&level, BinaryOp::Add, Expr::Const(1.into())), span);
        coder.pass(Op::Jump(head), span);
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

fn call(coder: &mut Coder<'_>, routine: RoutineId, span: Span) {
    coder.pass(Op::Call { routine, args: Box::default(), into: None }, span);
}

fn attribute(owner: EntityRef, name: &str) -> Expr {
    Expr::Attr(Expr::Const(owner.into()).into(), name.into())
}

pub(super) fn player_attribute(world: &World, name: &str) -> Expr {
    attribute(world.player(), name)
}

pub(super) fn is_in_state(goal: EntityRef, state: Option<&str>) -> Expr {
    Expr::binary(BinaryOp::Equal, attribute(goal, "state"), Expr::Const(state.into()))
}

fn set_state(goal: EntityRef, state: Option<&str>) -> Op {
    Op::Set { target: attribute(goal, "state"), value: Expr::Const(state.into()) }
}
