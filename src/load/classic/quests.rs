//! Reads quests and their tasks. Each becomes an entity whose `state` is nil, active or complete.

use rustc_hash::FxHashMap;

use super::actions::holds;
use crate::load::json::{Json, Text};
use crate::load::keys::{Keys, branch, goal, mission, prerequisites, quest, rewards, task};
use crate::load::link::Linker;
use crate::source::{Severity, Span, fold};
use crate::world::{
    BinaryOp, Builtin, Clause, Condition, Dialect, EntityId, EntityKind, EntityRef, Expr, Function,
    RoutineId, World,
};

pub(super) const COMPLETE: &str = "complete";

/// A quest or a task that an NPC lists, with its dialogue and where it is listed.
pub(super) type Topic = (EntityRef, Option<RoutineId>, Span);

#[derive(Default)]
pub struct Quests<'a> {
    /// The quests and then the tasks, in the order of their entities.
    pub(super) goals: Vec<Goal<'a>>,
    /// Tasks that are alternatives to each other, each with the group that follows it.
    pub(super) groups: Vec<Vec<(EntityRef, Option<usize>)>>,
    /// The tasks whose mission is to meet each NPC.
    pub(super) meetings: FxHashMap<EntityId, Vec<EntityRef>>,
}

/// A quest or a task.
pub(super) struct Goal<'a> {
    pub this: EntityRef,
    pub span: Span,
    pub body: Json<'a>,
    pub mission: Mission,
    pub xp: i64,
    pub prize: Option<(EntityRef, Span)>,
    /// The tasks that it requires.
    pub after: Vec<EntityRef>,
    /// The groups that it is one of.
    pub among: Vec<usize>,
    /// The groups that become active when a quest starts or a task is finished.
    pub opens: Vec<usize>,
}

pub(super) enum Mission {
    None,
    /// The test, and the item or room that it is about.
    Holds(Expr, EntityRef),
    Meet(EntityId),
    Never,
}

impl<'a> Quests<'a> {
    pub fn declare(linker: &mut Linker<'_>, quests: &[Json<'a>]) -> Self {
        let mut declared = Self::default();
        linker.report.dialect = Dialect::Classic;
        for &body in quests {
            declared.declare_goal(linker, EntityKind::Quest, body, quest::KEYS, quest::NAME);
        }
        for &quest in quests {
            for body in linker.report.list_at(quest, quest::TASKS) {
                declared.declare_goal(linker, EntityKind::Task, body, task::KEYS, task::NAME);
            }
        }
        linker.report.dialect = Dialect::Modern;
        declared
    }

    fn declare_goal(
        &mut self,
        linker: &mut Linker<'_>,
        kind: EntityKind,
        body: Json<'a>,
        keys: Keys,
        name_key: &str,
    ) {
        linker.report.check_keys(body, keys);
        let Some(name) = linker.report.required_id(body, kind.noun(), name_key) else { return };
        let Some(this) = linker.declare_entity(kind, name, Dialect::Classic, Severity::Warning)
        else {
            return;
        };
        let (after, among, opens) = Default::default();
        self.goals.push(Goal {
            this,
            span: name.span(),
            body,
            mission: Mission::None,
            xp: 0,
            prize: None,
            after,
            among,
            opens,
        });
    }

    pub(super) fn position(&self, goal: EntityRef) -> usize {
        (goal.index.0 - self.goals[0].this.index.0) as usize
    }

    pub fn define(&mut self, linker: &mut Linker<'_>) {
        if self.goals.is_empty() {
            return;
        }
        linker.report.dialect = Dialect::Classic;
        for position in 0..self.goals.len() {
            let goal = &mut self.goals[position];
            goal.read_rewards(linker);
            linker.entity_mut(goal.this.index).requires = goal.read_prerequisites(linker);
            goal.mission = goal
                .body
                .get(task::MISSION)
                .map_or(Mission::None, |json| mission(linker, json).unwrap_or(Mission::Never));
            if let Mission::Meet(npc) = goal.mission {
                self.meetings.entry(npc).or_default().push(goal.this);
            }
            if goal.this.kind == EntityKind::Quest {
                let body = goal.body;
                let roots = self.read_tree(linker, body);
                self.goals[position].opens.extend(roots);
            }
        }
        self.add_leads(&mut linker.world);
        linker.report.dialect = Dialect::Modern;
    }

    /// Adds the group of tasks under a quest or a branch, if there are any.
    fn read_tree(&mut self, linker: &mut Linker<'_>, parent: Json<'_>) -> Option<usize> {
        let mut group = Vec::new();
        for branch in linker.report.list_at(parent, branch::TREE) {
            linker.report.check_keys(branch, branch::KEYS);
            let name = linker.report.required_id(branch, "branch", branch::NAME);
            let task = name.and_then(|name| find(linker, EntityKind::Task, name));
            let next = self.read_tree(linker, branch);
            group.extend(task.map(|task| (task, next)));
        }
        for &(task, next) in &group {
            let position = self.position(task);
            self.goals[position].among.push(self.groups.len());
            self.goals[position].opens.extend(next);
        }
        (!group.is_empty()).then(|| {
            self.groups.push(group);
            self.groups.len() - 1
        })
    }
}

impl Goal<'_> {
    fn read_rewards(&mut self, linker: &mut Linker<'_>) {
        let Some(rewards) = linker.report.object_at(self.body, goal::REWARDS) else { return };
        linker.report.check_keys(rewards, rewards::KEYS);
        self.xp = linker.report.integer_at(rewards, rewards::XP).unwrap_or(0);
        let item = linker.report.id_at(rewards, rewards::ITEM);
        self.prize = item.and_then(|id| Some((find(linker, EntityKind::Item, id)?, id.span())));
    }

    fn read_prerequisites(&mut self, linker: &mut Linker<'_>) -> Option<Condition> {
        let needs = linker.report.object_at(self.body, goal::NEEDS)?;
        linker.report.check_keys(needs, prerequisites::KEYS);
        let mut clauses = Vec::new();
        if let Some(level) =
            linker.report.integer_at(needs, prerequisites::LEVEL).filter(|level| *level > 1)
        {
            let expr = Expr::binary(
                BinaryOp::GreaterOrEqual,
                player_attribute(&linker.world, "level"),
                Expr::Const(level.into()),
            );
            clauses.push(Clause {
                expr,
                text: format!("player.level >= {level}").into(),
                span: needs.get(prerequisites::LEVEL)?.span(),
            });
        }
        for (key, kind) in
            [(prerequisites::QUESTS, EntityKind::Quest), (prerequisites::TASKS, EntityKind::Task)]
        {
            for json in linker.report.list_at(needs, key) {
                let Some(name) = linker.report.id(json) else { continue };
                let needed = find(linker, kind, name);
                self.after.extend(needed.filter(|_| kind == EntityKind::Task));
                let expr = needed.map_or(Expr::Const(false.into()), |needed| {
                    is_in_state(needed, Some(COMPLETE))
                });
                let path = crate::world::member_path(kind.namespace(), &name);
                clauses.push(Clause {
                    expr,
                    text: format!("{path}.state == '{COMPLETE}'").into(),
                    span: name.span(),
                });
            }
        }
        (!clauses.is_empty()).then_some(Condition { clauses, on_arrival: false })
    }
}

pub(super) fn find(linker: &mut Linker<'_>, kind: EntityKind, id: Text<'_>) -> Option<EntityRef> {
    linker.report.entity(&linker.world, &[kind], id, Severity::Warning)
}

fn mission(linker: &mut Linker<'_>, json: Json<'_>) -> Option<Mission> {
    const TYPES: [&str; 4] = ["Meet NPC", "Collect Item", "Visit Room", "Kill NPC"];
    linker.report.check_keys(json, mission::KEYS);
    let kind = linker.report.required_id(json, "mission", mission::TYPE)?;
    let target = linker.report.required_id(json, "mission", mission::TARGET)?;
    match &*fold(&kind) {
        "meet npc" => Some(Mission::Meet(find(linker, EntityKind::Npc, target)?.index)),
        "collect item" => {
            find(linker, EntityKind::Item, target).map(|item| Mission::Holds(holds(item), item))
        }
        "visit room" => find(linker, EntityKind::Room, target)
            .map(|room| Mission::Holds(has_moved_into(linker, room), room)),
        "kill npc" => {
            find(linker, EntityKind::Npc, target);
            linker.report.warn(
                "impossible-mission",
                kind.span(),
                "nothing can kill an NPC, so this task cannot be finished",
            );
            None
        }
        _ => {
            linker.report.warn("unknown-type", kind.span(), format!("there is no mission {kind}"));
            linker.report.suggest(kind, TYPES);
            None
        }
    }
}

/// Starting in a room is its first visit, but is not a move.
fn has_moved_into(linker: &Linker<'_>, room: EntityRef) -> Expr {
    let is_start = linker.world.hooks.start_room == Some(room.index);
    let room = Expr::Const(room.into());
    let is_there = Expr::binary(BinaryOp::Equal, Expr::Builtin(Builtin::Room), room.clone());
    if !is_start {
        return is_there;
    }
    let visits = Expr::Function(Function::Visited, Box::new([room]));
    Expr::binary(
        BinaryOp::And,
        is_there,
        Expr::binary(BinaryOp::Greater, visits, Expr::Const(1.into())),
    )
}

pub(super) fn attribute(owner: EntityRef, name: &str) -> Expr {
    Expr::Attr(Expr::Const(owner.into()).into(), name.into())
}

pub(super) fn player_attribute(world: &World, name: &str) -> Expr {
    attribute(world.player(), name)
}

pub(super) fn is_in_state(goal: EntityRef, state: Option<&str>) -> Expr {
    Expr::binary(BinaryOp::Equal, attribute(goal, "state"), Expr::Const(state.into()))
}
