//! Works out a world's [`FlowIndex`] from its code.

use rustc_hash::{FxHashMap, FxHashSet};

use super::flows::argument_key;
use super::{
    ATTR, ArgPattern, Expr, FlowIndex, Function, OptionKind, RoutineId, Transfer, Trigger, Value,
    WaitOption, Watched, World, Write,
};
use crate::source::fold;

impl World {
    /// It is made when it is first asked for, so the world must be whole by then.
    pub fn flows(&self) -> &FlowIndex {
        self.flow_index.get_or_init(|| FlowIndex::of(self))
    }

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

fn add(flows: &mut Vec<RoutineId>, flow: RoutineId) {
    if flows.last() != Some(&flow) {
        flows.push(flow);
    }
}

impl FlowIndex {
    fn of(world: &World) -> Self {
        let mut index = Self::default();
        for op in world.routines.iter().flat_map(|routine| routine.code.ops()) {
            match op {
                super::Op::Start { routine, .. } => index.all.push(*routine),
                super::Op::Pick(_) => {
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
