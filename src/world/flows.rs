//! What each flow can ever wait for, worked out from the code.
//!
//! An input looks only at the flows that this lists for it. So its cost does not grow with the
//! other flows, and neither does what it reads, which is what lets the explorer treat them apart.

use rustc_hash::{FxHashMap, FxHashSet};
use ustr::Ustr;

use super::{
    ATTR, ArgPattern, Expr, Function, OptionKind, RoutineId, Transfer, Trigger, Value, VarId,
    WaitOption, World, Write,
};
use crate::source::fold;

/// A flow is known by the action that it starts in. Each list is in load order.
#[derive(Debug, Default, PartialEq)]
pub struct FlowIndex {
    /// Every action that some block starts.
    pub all: Vec<RoutineId>,
    /// Those that can wait at an `after`.
    pub timed: Vec<RoutineId>,
    /// Those with a `when` that can come to hold with no write that [`Self::watchers`] knows.
    pub polled: Vec<RoutineId>,
    /// The options of every `pick` that have a `cooldown`.
    pub cooldowns: Vec<Ustr>,
    /// Those that run Lua, which can wait for anything.
    unknown: Vec<RoutineId>,
    /// By folded name.
    events: FxHashMap<String, Listeners>,
    watchers: FxHashMap<Watched, Vec<RoutineId>>,
    /// Flows that can take one event share a group, which keeps the order in which they started.
    groups: FxHashMap<RoutineId, RoutineId>,
}

#[derive(Debug, Default, PartialEq)]
struct Listeners {
    /// By the constant that the first argument must match.
    by_argument: FxHashMap<String, Vec<RoutineId>>,
    others: Vec<RoutineId>,
}

/// Something that a `when` reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Watched {
    Var(VarId),
    /// Of any entity.
    Attribute(Ustr),
    Flow(RoutineId),
}

/// Values that are equal have the same key.
fn argument_key(value: &Value) -> Option<String> {
    match value {
        Value::Str(text) => Some(fold(text).into()),
        Value::Entity(entity) => Some(fold(&entity.id).into()),
        _ => value.as_float().map(|number| (number + 0.0).to_string()),
    }
}

fn add(flows: &mut Vec<RoutineId>, flow: RoutineId) {
    if flows.last() != Some(&flow) {
        flows.push(flow);
    }
}

impl World {
    /// Whether the passing of time can change anything but the clock.
    pub fn uses_time(&self) -> bool {
        let code = || self.routines.iter().flat_map(|routine| &routine.code);
        let mut options =
            self.routines.iter().flat_map(|it| it.waits()).flat_map(|(_, wait)| &wait.options);
        let handlers =
            self.events.iter().flat_map(|event| &event.handlers).map(|it| it.condition.as_ref());
        let exits = self.entities.iter().flat_map(|it| &it.exits).map(|it| it.condition.as_ref());
        let conditions = self
            .global_conditions
            .iter()
            .map(|it| Some(&it.condition))
            .chain(self.all_commands().map(|(_, it)| it.condition.as_ref()))
            .chain(handlers)
            .chain(exits);
        let mut exprs = code()
            .flat_map(|instr| instr.op.inputs())
            .chain(conditions.flatten().flat_map(|it| &it.clauses).map(|clause| &clause.expr))
            .chain(self.entities.iter().flat_map(|it| &it.templates).map(|(_, text, _)| text));
        !self.flows().cooldowns.is_empty()
            || options.any(|option| option.timer().is_some())
            || exprs.any(|expr| expr.any(|it| matches!(it, Expr::Function(Function::Clock, _))))
    }
}

impl FlowIndex {
    pub(super) fn of(world: &World) -> Self {
        let mut index = Self::default();
        for instr in world.routines.iter().flat_map(|routine| &routine.code) {
            match &instr.op {
                super::Op::Start { routine, .. } => index.all.push(*routine),
                op @ super::Op::Pick(_) => {
                    let name =
                        |write| if let Write::Cooldown(it) = write { Some(it) } else { None };
                    index.cooldowns.extend(op.writes().into_iter().filter_map(name));
                }
                _ => {}
            }
        }
        index.cooldowns.sort_unstable();
        index.cooldowns.dedup();
        index.all.sort_unstable();
        index.all.dedup();
        for flow in index.all.clone() {
            index.add_flow(world, flow);
        }
        index.group_rivals();
        index
    }

    /// The flows that may await an event.
    pub fn listeners(&self, name: &str, args: &[Value]) -> Vec<RoutineId> {
        let mut flows = self.unknown.clone();
        if let Some(listeners) = self.events.get(&*fold(name)) {
            let key = args.first().and_then(argument_key);
            flows.extend(key.and_then(|key| listeners.by_argument.get(&key)).into_iter().flatten());
            flows.extend(&listeners.others);
        }
        flows.sort_unstable();
        flows.dedup();
        flows
    }

    pub fn watchers(&self, watched: Watched) -> &[RoutineId] {
        self.watchers.get(&watched).map_or(&[], Vec::as_slice)
    }

    /// The first flow of its group, unless no other can take an event that it can.
    pub fn group(&self, flow: RoutineId) -> Option<RoutineId> {
        self.groups.get(&flow).copied()
    }

    fn add_flow(&mut self, world: &World, flow: RoutineId) {
        let (mut seen, mut next) = (FxHashSet::default(), vec![flow]);
        while let Some(id) = next.pop() {
            if !seen.insert(id) {
                continue;
            }
            let routine = world.routine(id);
            for option in routine.waits().flat_map(|(_, wait)| &wait.options) {
                self.add_option(world, flow, option);
            }
            for transfer in routine.code.iter().flat_map(|instr| instr.op.transfers()) {
                match transfer {
                    Transfer::Call(id, _) | Transfer::Goto(id, _) => next.push(id),
                    Transfer::Enter(_) => {
                        next.extend(world.entities.iter().filter_map(|it| it.on_entry))
                    }
                    Transfer::Lua(_) => [&mut self.unknown, &mut self.timed, &mut self.polled]
                        .into_iter()
                        .for_each(|flows| add(flows, flow)),
                    Transfer::Divert(divert) => {
                        next.extend(world.ink.destinations(divert).map(|place| place.routine))
                    }
                    Transfer::Start(..)
                    | Transfer::EndThread
                    | Transfer::Interrupt(..)
                    | Transfer::Wait
                    | Transfer::Return(_)
                    | Transfer::End(_) => {}
                }
            }
        }
    }

    fn add_option(&mut self, world: &World, flow: RoutineId, option: &WaitOption) {
        let (name, first) = match &option.kind {
            OptionKind::Event { event, pattern, .. } => {
                (&world.event(*event).name, pattern.first())
            }
            OptionKind::Wild { name, .. } => (name, None),
            OptionKind::Automatic(trigger) => {
                return self.add_trigger(world, flow, option, trigger);
            }
            OptionKind::Text { .. } | OptionKind::Fallback => return,
        };
        let listeners = self.events.entry(fold(name).into()).or_default();
        let key = match first {
            Some(ArgPattern::Equal(Expr::Const(value))) => argument_key(value),
            _ => None,
        };
        add(
            key.map_or(&mut listeners.others, |key| listeners.by_argument.entry(key).or_default()),
            flow,
        );
    }

    fn add_trigger(
        &mut self,
        world: &World,
        flow: RoutineId,
        option: &WaitOption,
        trigger: &Trigger,
    ) {
        if matches!(trigger, Trigger::After { .. }) {
            add(&mut self.timed, flow);
        }
        let mut note = |expr: &Expr| match watched_by(world, expr) {
            Ok(Some(watched)) => add(self.watchers.entry(watched).or_default(), flow),
            Ok(None) => {}
            Err(Unknown) => add(&mut self.polled, flow),
        };
        option.inputs().into_iter().for_each(|input| input.walk(&mut note));
    }

    fn group_rivals(&mut self) {
        let mut sets: Vec<Vec<RoutineId>> = Vec::new();
        for listeners in self.events.values() {
            let by_argument = listeners.by_argument.values();
            if listeners.others.is_empty() && self.unknown.is_empty() {
                sets.extend(by_argument.cloned());
            } else {
                sets.push(
                    by_argument
                        .chain([&listeners.others, &self.unknown])
                        .flatten()
                        .copied()
                        .collect(),
                );
            }
        }
        sets.push(self.unknown.clone());
        let first = |groups: &FxHashMap<RoutineId, RoutineId>, mut flow| {
            while let Some(&earlier) = groups.get(&flow).filter(|&&earlier| earlier != flow) {
                flow = earlier;
            }
            flow
        };
        for set in sets.iter().filter(|set| set.iter().any(|flow| *flow != set[0])) {
            let firsts: Vec<_> = set.iter().map(|&flow| first(&self.groups, flow)).collect();
            let least = firsts.iter().copied().min().unwrap_or(set[0]);
            self.groups.extend(firsts.into_iter().map(|flow| (flow, least)));
        }
        self.groups = self.groups.keys().map(|&flow| (flow, first(&self.groups, flow))).collect();
    }
}

/// What an expression reads cannot be told from its code.
struct Unknown;

/// What one node of an expression reads by itself.
fn watched_by(world: &World, expr: &Expr) -> Result<Option<Watched>, Unknown> {
    match expr {
        Expr::Var(id) => Ok(Some(Watched::Var(*id))),
        Expr::Attr(_, name) if !ATTR.is_read_only(*name) => Ok(Some(Watched::Attribute(*name))),
        Expr::Function(Function::Running, args) => match &args[..] {
            [Expr::Const(Value::Str(name))] => Ok(world.find_action(name).map(Watched::Flow)),
            _ => Err(Unknown),
        },
        Expr::Function(Function::Visited | Function::Clock, _)
        | Expr::Binary(super::BinaryOp::Has, _) => Err(Unknown),
        Expr::Const(_)
        | Expr::Local(_)
        | Expr::Not(_)
        | Expr::Negate(_)
        | Expr::Binary(..)
        | Expr::Choose(_)
        | Expr::List(_)
        | Expr::Function(..) => Ok(None),
        _ => Err(Unknown),
    }
}
