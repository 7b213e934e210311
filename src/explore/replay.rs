//! Plays a path as an author would, with nothing left out. No route is reported without this.

use super::outcome::{Action, Cause, Mark, Path, Step};
use super::plan::Plan;
use super::runner::Recorder;
use crate::debug::Route;
use crate::engine::{Change, Machine, Observer, ReadLog, Recorded, Status, Store};
use crate::script::Dice;
use crate::world::Value;

pub struct Replay {
    pub route: Route,
    /// What happened during the last input, each with its stop.
    pub marks: Vec<(Mark, Option<u64>)>,
    pub end: Option<Mark>,
    /// The values before the last input.
    pub before: Store,
}

/// `None` if the story refuses an input. The machine is left where the path ends.
pub fn replay(plan: &Plan<'_>, machine: &mut Machine, path: &[Step]) -> Option<Replay> {
    let follow = || Recorder::new(plan, ReadLog::default(), &|_| false);
    let (mut recorder, mut changes, mut before) = (follow(), Vec::new(), Store::default());
    machine.restart(plan.settings.seed);
    machine.run(&mut recorder);
    for step in path {
        (recorder, before) = (follow(), machine.store().clone());
        changes.extend(apply(machine, step, &mut recorder)?);
        machine.run(&mut recorder);
        machine.take_output();
    }
    let route = Route { seed: plan.settings.seed, changes, step: None };
    Some(Replay { route, end: recorder.end(machine), marks: recorder.marks, before })
}

/// Makes a step's changes in a story whose whole wait has been worked out.
pub fn apply(
    machine: &mut Machine,
    step: &Step,
    observer: &mut dyn Observer,
) -> Option<Vec<Recorded>> {
    let input = match step.action.as_ref()? {
        Action::Option(option) => machine.change_for(option)?,
        Action::Change(change) => change.clone(),
    };
    let changes = step.rolls.iter().cloned().map(Change::Roll).chain([input]).map(Recorded::from);
    changes.map(|it| machine.apply(&it, observer).ok().map(|_| it)).collect()
}

/// As much of a recorded route as a player could give, with its rolls made explicit.
pub fn path_of(plan: &Plan<'_>, machine: &mut Machine, route: &Route) -> Path {
    let (mut path, mut rolls) = (Path::new(), Rolls(Vec::new()));
    machine.restart(plan.settings.seed);
    machine.run(&mut rolls);
    for recorded in &route.changes {
        let is_playable = recorded.change.is_input() || matches!(recorded.change, Change::Roll(_));
        let cause = Cause::at(machine.at().unwrap_or_default());
        rolls.0.clear();
        if !is_playable
            || !recorded.set.is_empty()
            || machine.status() != Status::Waiting
            || machine.apply(recorded, &mut rolls).is_err()
        {
            break;
        }
        if recorded.change.is_input() {
            machine.run(&mut rolls);
            let action = Some(Action::Change(recorded.change.clone()));
            path.push(Step { rolls: rolls.0.clone(), action, cause });
        }
    }
    path
}

struct Rolls(Vec<Value>);

impl Observer for Rolls {
    fn rolled(&mut self, _: Dice, value: &Value) {
        self.0.push(value.clone());
    }
}
