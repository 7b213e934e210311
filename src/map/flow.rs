//! Finds which actions lead to which, and to the story's endings.

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Edge, Kind, Map, Node, Subject, condition_text};
use crate::source::Span;
use crate::world::{
    Ending, Op, OptionKind, Pc, Routine, RoutineId, Transfer, Wait, WaitOption, World,
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Goal {
    Routine(RoutineId),
    Ending(Ending),
}

pub fn of(world: &World) -> Map {
    let mut flow = Flow { world, nodes: Vec::new(), positions: FxHashMap::default() };
    entries(world).for_each(|id| _ = flow.node(Goal::Routine(id), world.routine(id).span));
    let mut next = 0;
    while let Some(node) = flow.nodes.get(next) {
        if let Subject::Routine(id) = node.subject {
            flow.nodes[next].edges = flow.edges(world.routine(id));
        }
        next += 1;
    }
    Map { kind: Kind::Flow, nodes: flow.nodes, start: world.hooks.start_action.map(|_| 0) }
}

/// What the engine runs, then every action. An entity's own code counts only if it leads somewhere.
fn entries(world: &World) -> impl Iterator<Item = RoutineId> {
    let hooks = [world.hooks.start_action, world.hooks.each_turn].into_iter().flatten();
    let handlers = world.events.iter().flat_map(|event| &event.handlers).map(|it| it.routine);
    let conditions = world.global_conditions.iter().map(|it| it.routine);
    let commands = world.all_commands().map(|(_, command)| command.routine);
    let visits = world.entities.iter().flat_map(|it| [it.on_entry, it.on_talk]).flatten();
    let leads_on =
        |id: &RoutineId| world.routine(*id).code.iter().any(|it| goals(&it.op).next().is_some());
    let mut actions: Vec<_> = world.names.actions.values().copied().collect();
    actions.sort();
    hooks
        .chain(handlers)
        .chain(conditions)
        .chain(commands.chain(visits).filter(leads_on))
        .chain(actions)
}

/// Where an operation leads, and the block that does so.
fn goals(op: &Op) -> impl Iterator<Item = (Goal, &'static str)> {
    op.transfers().into_iter().filter_map(|transfer| match transfer {
        Transfer::Call(routine, _) => Some((Goal::Routine(routine), "call")),
        Transfer::Goto(routine, _) => Some((Goal::Routine(routine), "goto")),
        Transfer::Interrupt(then, _) => Some((Goal::Routine(then?), "interrupt")),
        Transfer::Start(routine, _) => Some((Goal::Routine(routine), "start")),
        Transfer::End(ending) => Some((Goal::Ending(ending), "")),
        Transfer::Divert(_)
        | Transfer::EndThread
        | Transfer::Enter(_)
        | Transfer::Lua(_)
        | Transfer::Wait
        | Transfer::Return(_) => None,
    })
}

struct Flow<'a> {
    world: &'a World,
    nodes: Vec<Node>,
    positions: FxHashMap<Goal, usize>,
}

impl Flow<'_> {
    fn node(&mut self, goal: Goal, span: Span) -> usize {
        *self.positions.entry(goal).or_insert_with(|| {
            let (name, subject, span) = match goal {
                Goal::Routine(id) => {
                    let routine = self.world.routine(id);
                    (&*routine.name, Subject::Routine(id), routine.span)
                }
                Goal::Ending(Ending::Won) => ("★ won", Subject::Ending, span),
                Goal::Ending(Ending::Lost) => ("■ lost", Subject::Ending, span),
                Goal::Ending(Ending::Ended) => ("■ ended", Subject::Ending, span),
            };
            self.nodes.push(Node { name: name.into(), subject, span, edges: Vec::new() });
            self.nodes.len() - 1
        })
    }

    fn edges(&mut self, routine: &Routine) -> Vec<Edge> {
        let (mut edges, mut seen) = (Vec::new(), FxHashSet::default());
        let mut waits: Vec<(&Wait, Pc)> = Vec::new();
        for (pc, instr) in (0..).zip(&routine.code) {
            while waits.pop_if(|(_, end)| *end <= pc).is_some() {}
            if let Op::Wait(wait) = &instr.op {
                let outer_end = waits.last().map_or(Pc::MAX, |(_, end)| *end);
                waits.push((wait, end_of(wait, routine).unwrap_or(outer_end)));
            }
            for (goal, block) in goals(&instr.op) {
                let option = waits.last().and_then(|(wait, _)| option_at(wait, pc));
                let (to, label) = (self.node(goal, instr.span), option.map_or(block.into(), label));
                if seen.insert((to, label.clone())) {
                    let condition = option.and_then(|it| it.condition.as_ref()).map(condition_text);
                    edges.push(Edge { to, label, condition, span: instr.span });
                }
            }
        }
        edges
    }
}

/// Where the options' paths meet again. All that follows a lone option follows from it.
fn end_of(wait: &Wait, routine: &Routine) -> Option<Pc> {
    match routine.code.get(wait.options.get(1)?.body as usize - 1)?.op {
        Op::Jump(end) if end > wait.options.last()?.body => Some(end),
        _ => None,
    }
}

fn option_at(wait: &Wait, pc: Pc) -> Option<&WaitOption> {
    wait.options[..wait.options.partition_point(|option| option.body <= pc)].last()
}

fn label(option: &WaitOption) -> String {
    match option.kind {
        OptionKind::Text { .. } => format!("“{}”", option.key.label),
        OptionKind::Event { .. } | OptionKind::Wild { .. } => format!("!{}", option.key.label),
        OptionKind::Automatic(_) => option.key.label.to_string(),
        OptionKind::Fallback => "fallback".into(),
    }
}
