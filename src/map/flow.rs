//! Finds which actions and knots lead to which, and to the story's endings.

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Edge, Kind, Map, Node, Subject, condition_text};
use crate::source::Span;
use crate::world::{
    Divert, DivertKind, Ending, InkPlace, Op, OptionKind, Pc, PlaceKind, Routine, RoutineId,
    Target, Transfer, WaitOption, World,
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Goal {
    Routine(RoutineId),
    Ending(Ending),
    /// Stands between every divert to a variable and every place that a variable may hold.
    StoredTarget,
}

pub fn of(world: &World) -> Map {
    let mut flow = Flow { world, nodes: Vec::new(), positions: FxHashMap::default() };
    entries(world).for_each(|id| _ = flow.node(Goal::Routine(id), world.routine(id).span));
    let mut next = 0;
    while let Some(node) = flow.nodes.get(next) {
        flow.nodes[next].edges = match node.subject {
            Subject::Routine(id) => flow.edges(world.routine(id)),
            Subject::StoredTarget => flow.stored_targets(),
            Subject::Room(_) | Subject::Ending => Vec::new(),
        };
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
        |id: &RoutineId| world.routine(*id).code.iter().any(|it| !goals(world, &it.op).is_empty());
    let mut actions: Vec<_> = world.names.actions.values().copied().collect();
    let places = || world.ink.places.values();
    let functions: FxHashSet<_> =
        places().filter(|it| it.kind == PlaceKind::Function).map(|it| it.routine).collect();
    actions.extend(places().map(|place| place.routine));
    actions.retain(|id| !functions.contains(id));
    actions.sort();
    hooks
        .chain(handlers)
        .chain(conditions)
        .chain(commands.chain(visits).filter(leads_on))
        .chain(actions)
}

/// Where an operation leads, and the block that does so.
fn goals(world: &World, op: &Op) -> Vec<(Goal, &'static str)> {
    let goal = |transfer| match transfer {
        Transfer::Call(routine, _) => Some((Goal::Routine(routine), "call")),
        Transfer::Goto(routine, _) => Some((Goal::Routine(routine), "goto")),
        Transfer::Interrupt(then, _) => Some((Goal::Routine(then?), "interrupt")),
        Transfer::Start(routine, _) => Some((Goal::Routine(routine), "start")),
        Transfer::End(ending) => Some((Goal::Ending(ending), "")),
        Transfer::Divert(divert) => divert_goal(world, divert),
        Transfer::EndThread
        | Transfer::Enter(_)
        | Transfer::Lua(_)
        | Transfer::Wait
        | Transfer::Return(_) => None,
    };
    op.transfers().into_iter().filter_map(goal).collect()
}

/// A function is no part of the flow, since it cannot divert.
fn divert_goal(world: &World, divert: &Divert) -> Option<(Goal, &'static str)> {
    let label = match divert.kind {
        DivertKind::Go | DivertKind::Leave => "",
        DivertKind::Tunnel => "tunnel",
        DivertKind::Thread => "thread",
        DivertKind::Function => return None,
    };
    let goal = match divert.target {
        Target::Value(_) => Goal::StoredTarget,
        _ => Goal::Routine(world.ink.destinations(divert).next()?.routine),
    };
    Some((goal, label))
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
                Goal::StoredTarget => ("-> a variable", Subject::StoredTarget, span),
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
        for (instr, option) in routine.code.iter().zip(deciding_options(self.world, routine)) {
            if local_label(self.world, routine, &instr.op).is_some() {
                continue;
            }
            for (goal, block) in goals(self.world, &instr.op) {
                let (to, label) = (self.node(goal, instr.span), option.map_or(block.into(), label));
                if seen.insert((to, label.clone())) {
                    let condition = option.and_then(|it| it.condition.as_ref()).map(condition_text);
                    edges.push(Edge { to, label, condition, span: instr.span });
                }
            }
        }
        edges
    }

    fn stored_targets(&mut self) -> Vec<Edge> {
        let ink = &self.world.ink;
        let places = ink.targets.iter().filter_map(|path| ink.places.get(path));
        let mut places: Vec<_> = places.filter(|it| it.kind != PlaceKind::Function).collect();
        places.sort_by_key(|place| place.routine);
        places.dedup_by_key(|place| place.routine);
        let edge = |place: &InkPlace| {
            let to = self.node(Goal::Routine(place.routine), place.span);
            Edge { to, label: String::new(), condition: None, span: place.span }
        };
        places.into_iter().map(edge).collect()
    }
}

/// Where a divert lands, if that is a label of its own knot or stitch.
fn local_label(world: &World, routine: &Routine, op: &Op) -> Option<Pc> {
    op.transfers().into_iter().find_map(|transfer| match transfer {
        Transfer::Divert(divert @ Divert { target: Target::Place { .. }, .. }) => {
            let place = world.ink.destinations(divert).next()?;
            (place.routine == routine.id && place.kind == PlaceKind::Label).then_some(place.pc)
        }
        _ => None,
    })
}

/// For each operation, the option that was taken last on every way to it, if there is one.
fn deciding_options<'a>(world: &World, routine: &'a Routine) -> Vec<Option<&'a WaitOption>> {
    let mut found: Vec<Option<Option<&WaitOption>>> = vec![None; routine.code.len()];
    let mut ways: Vec<(Pc, Option<&WaitOption>)> = vec![(0, None)];
    while let Some((pc, mut option)) = ways.pop() {
        let Some(known) = found.get_mut(pc as usize) else { continue };
        match *known {
            Some(None) => continue,
            Some(other) if other.map(|it| it.body) == option.map(|it| it.body) => continue,
            Some(_) => option = None,
            None => {}
        }
        *known = Some(option);
        let op = &routine.code[pc as usize].op;
        let options = match op {
            Op::Wait(wait) => &wait.options[..],
            Op::Pick(pick) => &pick.wait.options,
            _ => &[],
        };
        let by_body: FxHashMap<Pc, &WaitOption> = options.iter().map(|it| (it.body, it)).collect();
        let next = op.successors(pc).into_iter().chain(local_label(world, routine, op));
        ways.extend(next.map(|to| (to, by_body.get(&to).copied().or(option))));
    }
    found.into_iter().map(Option::flatten).collect()
}

fn label(option: &WaitOption) -> String {
    match option.kind {
        OptionKind::Text { .. } => format!("“{}”", option.key.label),
        OptionKind::Event { .. } | OptionKind::Wild { .. } => format!("!{}", option.key.label),
        OptionKind::Automatic(_) => option.key.label.to_string(),
        OptionKind::Fallback => "fallback".into(),
    }
}
