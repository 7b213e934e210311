//! A plain search to check the explorer against. It tries every input, and compares whole states.

use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use crate::engine::{
    Change, Checkpoint, Input, Key, ListingKind, Machine, Observer, Place, Settings, Status, Store,
    Unobserved,
};
use crate::script::{Dice, Flow};
use crate::source::Span;
use crate::world::{Value, WaitOption, World};

/// Each thing that happens, with the fewest inputs that it takes.
pub type Depths<T> = BTreeMap<T, usize>;

#[derive(Default)]
pub struct Truth {
    pub ran: Depths<Span>,
    pub endings: Depths<&'static str>,
    pub faults: Depths<Span>,
    /// If it stopped early: the inputs within which it has seen all that can happen.
    pub horizon: Option<usize>,
    /// The inputs that each state takes, and the states and endings that follow it.
    states: Vec<(usize, Vec<usize>, Vec<Status>)>,
    ids: HashMap<u64, usize>,
}

#[derive(Default)]
struct Run {
    ran: Vec<Span>,
    rolls: Vec<Dice>,
}

impl Observer for Run {
    fn stop(&mut self, place: Place, _: u64) -> Flow {
        if let Place::Block(span) = place {
            self.ran.push(span);
        }
        Flow::Run
    }

    fn took(&mut self, option: &WaitOption) {
        self.ran.push(option.span);
    }

    fn rolled(&mut self, dice: Dice, _: &Value) {
        self.rolls.push(dice);
    }
}

impl Truth {
    /// It stops once it has found `most` states. `None` if an input keeps rolling.
    pub fn of(world: &Arc<World>, drops: bool, most: usize) -> Option<Self> {
        let (mut truth, mut machine) =
            (Self::default(), Machine::new(world.clone(), Settings::default()));
        let (mut run, mut checkpoints) = (Run::default(), Vec::new());
        machine.run(&mut run);
        truth.note(&machine, &run, 0, &mut checkpoints);
        let mut next = 0;
        while let Some(from) = checkpoints.get(next).cloned().filter(|_| checkpoints.len() <= most)
        {
            machine.restore(&from);
            let mut pending: Vec<_> =
                inputs(&machine, drops).into_iter().map(|it| (it, Vec::new())).collect();
            while let Some((input, rolls)) = pending.pop() {
                machine.restore(&from);
                for &roll in &rolls {
                    machine.apply(&Change::Roll(Value::Int(roll)).into(), &mut Unobserved).unwrap();
                }
                let mut run = Run::default();
                let Ok(_) = machine.play(&input, &mut run) else { continue };
                if let Some(&Dice::Between(low, high)) = run.rolls.get(rolls.len()) {
                    (rolls.len() < 4).then_some(())?;
                    pending.extend(
                        (low..=high).map(|roll| (input.clone(), [&rolls[..], &[roll]].concat())),
                    );
                    continue;
                }
                let to = truth.note(&machine, &run, truth.states[next].0 + 1, &mut checkpoints);
                truth.states[next].1.extend(to);
                truth.states[next].2.push(machine.status());
            }
            next += 1;
        }
        Some(Self { horizon: truth.states.get(next).map(|state| state.0), ..truth })
    }

    fn note(
        &mut self,
        machine: &Machine,
        run: &Run,
        depth: usize,
        checkpoints: &mut Vec<Checkpoint>,
    ) -> Option<usize> {
        run.ran.iter().for_each(|&span| _ = self.ran.entry(span).or_insert(depth));
        match machine.status() {
            Status::Waiting => {
                return Some(*self.ids.entry(identity(machine)).or_insert_with(|| {
                    self.states.push((depth, Vec::new(), Vec::new()));
                    checkpoints.push(machine.checkpoint());
                    checkpoints.len() - 1
                }));
            }
            Status::Fault => self.faults.entry(machine.fault()?.span).or_insert(depth),
            ending => self.endings.entry(ending.name()).or_insert(depth),
        };
        None
    }

    /// For each state, whether the story can be won but not from there.
    pub fn stuck(&self) -> Vec<bool> {
        let goals: &[_] = match self.endings.contains_key("won") {
            true => &[Status::Won],
            false => &[Status::Lost, Status::Ended],
        };
        let mut stuck = vec![!self.endings.is_empty(); self.states.len()];
        let is_free = |stuck: &[bool], (_, next, statuses): &(usize, Vec<usize>, Vec<Status>)| {
            statuses.iter().any(|it| goals.contains(it)) || next.iter().any(|&it| !stuck[it])
        };
        loop {
            let next: Vec<_> = self
                .states
                .iter()
                .zip(&stuck)
                .map(|(state, was)| *was && !is_free(&stuck, state))
                .collect();
            if std::mem::replace(&mut stuck, next) == stuck {
                return stuck;
            }
        }
    }

    pub fn depth(&self, state: usize) -> usize {
        self.states[state].0
    }

    pub fn state_of(&self, machine: &Machine) -> usize {
        self.ids[&identity(machine)]
    }
}

fn inputs(machine: &Machine, drops: bool) -> Vec<Input> {
    let commands = machine.candidates().into_iter().map(|it| it.listing);
    let commands = commands
        .filter(|it| it.kind == ListingKind::Command)
        .map(|it| it.label)
        .chain(["inventory".into()]);
    let commands =
        commands.filter(|text| machine.is_in_room_loop() && (drops || !text.starts_with("drop")));
    let options =
        machine.options().into_iter().enumerate().filter(|(_, it)| it.kind != ListingKind::Command);
    commands.map(Input::Text).chain(options.map(|(at, _)| Input::Choose(at))).collect()
}

fn identity(machine: &Machine) -> u64 {
    let (mut hasher, checkpoint) = (DefaultHasher::new(), machine.checkpoint());
    checkpoint.hash_position(&mut hasher);
    [machine.store(), checkpoint.store()]
        .map(|store| values(machine.world(), store))
        .hash(&mut hasher);
    hasher.finish()
}

/// To be finite it leans on what the random worlds are known to do: they test a count only against
/// small numbers and for being even, and the engine's counts only where their text says so.
fn values(world: &World, store: &Store) -> Vec<(Key, Value)> {
    let is_kept = |key: Key| match key {
        Key::Rolls(_) => false,
        Key::Turns | Key::Visits(_) | Key::LastChoiceIndex => {
            world.sources.iter().any(|(_, file)| file.text().contains(&key.path(world)))
        }
        _ => true,
    };
    let fold = |value: &Value| match *value {
        Value::Int(count) if count.abs() > 4 => Value::Int(count.signum() * (4 + count.abs() % 2)),
        _ => value.clone(),
    };
    store.iter().filter(|(key, _)| is_kept(*key)).map(|(key, value)| (key, fold(value))).collect()
}
