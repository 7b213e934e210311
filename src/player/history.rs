//! The inputs that led to the present, for undo, the transcript and the playthrough.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::notation::{self, INPUT};
use super::reply::Turn;
use crate::engine::{Change, Checkpoint, Machine, Recorded, Refusal, Save, Unobserved};

const VERSION: u64 = 1;
const CHECKPOINT_EVERY: usize = 32;
const MAX_CHECKPOINTS: usize = 16;
/// Past either of these, older inputs are folded into a save.
const MAX_INPUTS: usize = 20_000;
const MAX_BYTES: usize = 16 << 20;

/// A start, and the inputs since. Replaying them on a machine gives the present.
///
/// The checkpoints only shorten that replay. They are for the most recent inputs, and belong to
/// the world that they were made in.
#[derive(Default)]
pub struct History {
    seed: u64,
    /// `None` is the story's own start.
    start: Option<Save>,
    inputs: Vec<Recorded>,
    /// Oldest first, each with the number of inputs before it.
    checkpoints: VecDeque<(usize, Checkpoint)>,
    /// Roughly what the inputs take.
    bytes: usize,
    /// The last input ran nothing, so time that follows it can be merged into it.
    is_last_idle: bool,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u64,
    seed: u64,
    start: Option<Json>,
    inputs: Vec<Recorded>,
}

impl History {
    pub fn new(seed: u64, start: Option<Save>) -> Self {
        Self { seed, start, ..Self::default() }
    }

    /// As text, which a game's JSON library passes through untouched.
    pub fn store(&self) -> String {
        let (start, inputs) = (self.start.as_ref().map(Save::to_json), self.inputs.clone());
        // Every map in it has strings for keys, so this cannot fail.
        serde_json::to_string(&Stored { version: VERSION, seed: self.seed, start, inputs })
            .unwrap_or_default()
    }

    /// `None` if it is damaged, or of a newer version.
    pub fn parse(text: &str) -> Option<Self> {
        let Stored { version, seed, start, inputs } = serde_json::from_str(text).ok()?;
        let start = start.as_ref().map(Save::from_json).transpose().ok()?;
        let bytes = inputs.iter().map(weight).sum();
        (version == VERSION).then(|| Self { inputs, bytes, ..Self::new(seed, start) })
    }

    /// Puts the machine at the start, with the opening's output.
    pub fn begin(&self, machine: &mut Machine) {
        match &self.start {
            Some(save) => machine.resume(save),
            None => machine.restart(self.seed),
        }
        machine.run(&mut Unobserved);
    }

    /// Adds the input that the machine has just run.
    pub fn push(&mut self, recorded: Recorded, machine: &Machine) {
        let was_last_idle = std::mem::replace(&mut self.is_last_idle, machine.was_idle());
        let (count, may_merge) = (self.inputs.len(), was_last_idle && self.is_last_idle);
        if let Some(last) = self.inputs.last_mut().filter(|_| may_merge) {
            let before = weight(last);
            if last.absorb(&recorded) {
                self.bytes = self.bytes + weight(last) - before;
                self.checkpoints.retain(|(before, _)| *before < count);
                return self.keep_checkpoint(count, machine);
            }
        }
        self.bytes += weight(&recorded);
        self.inputs.push(recorded);
        self.keep_checkpoint(self.inputs.len(), machine);
        if self.inputs.len() > MAX_INPUTS || self.bytes > MAX_BYTES {
            self.fold(machine);
        }
    }

    /// The number of inputs before the player's last one.
    pub fn undo_point(&self) -> Option<usize> {
        self.inputs.iter().rposition(|recorded| shown(recorded).is_some())
    }

    /// Keeps this many inputs, and puts the machine after them, silently.
    pub fn truncate(&mut self, count: usize, machine: &mut Machine) -> Result<(), Refusal> {
        self.bytes -= self.inputs.drain(count..).map(|it| weight(&it)).sum::<usize>();
        self.checkpoints.retain(|(before, _)| *before <= count);
        self.is_last_idle = false;
        self.catch_up(machine)
    }

    /// Puts a machine of any world after the last input, silently.
    pub fn replay(&mut self, machine: &mut Machine) -> Result<(), Refusal> {
        self.checkpoints.clear();
        self.catch_up(machine)
    }

    fn catch_up(&mut self, machine: &mut Machine) -> Result<(), Refusal> {
        let done = match self.checkpoints.back() {
            Some((before, checkpoint)) => {
                machine.restore(checkpoint);
                *before
            }
            None => {
                self.begin(machine);
                0
            }
        };
        machine.take_output();
        for index in done..self.inputs.len() {
            if let Some(reworded) = play(machine, &self.inputs[index])? {
                self.inputs[index].change = reworded;
            }
            machine.take_output();
            self.keep_checkpoint(index + 1, machine);
        }
        Ok(())
    }

    fn keep_checkpoint(&mut self, count: usize, machine: &Machine) {
        if count.is_multiple_of(CHECKPOINT_EVERY) {
            self.checkpoints.drain(..self.checkpoints.len().saturating_sub(MAX_CHECKPOINTS - 1));
            self.checkpoints.push_back((count, machine.checkpoint()));
        }
    }

    /// Starts again from the oldest checkpoint, or from the present if the rest is still too large.
    fn fold(&mut self, machine: &Machine) {
        let kept = self.checkpoints.pop_front().and_then(|(count, checkpoint)| {
            let bytes = self.inputs[count..].iter().map(weight).sum();
            (bytes <= MAX_BYTES / 2).then_some((count, checkpoint, bytes))
        });
        let Some((count, checkpoint, bytes)) = kept else {
            return *self = Self::new(self.seed, Some(machine.save()));
        };
        let mut spare = Machine::new(machine.world().clone(), machine.settings());
        spare.restore(&checkpoint);
        (self.start, self.bytes) = (Some(spare.save()), bytes);
        self.inputs.drain(..count);
        self.checkpoints.iter_mut().for_each(|(before, _)| *before -= count);
    }

    /// Plays it all again on a spare machine. Turns that show nothing are left out.
    pub fn transcript(&self, mut machine: Machine) -> Result<Vec<Turn>, Refusal> {
        self.begin(&mut machine);
        let mut turns = vec![Turn { input: None, output: machine.take_output().collect() }];
        for recorded in &self.inputs {
            play(&mut machine, recorded)?;
            turns.push(Turn { input: shown(recorded), output: machine.take_output().collect() });
        }
        turns.retain(|turn| *turn != Turn::default());
        Ok(turns)
    }

    /// Plays it all again on a spare machine, and gives the text of a playthrough.
    pub fn playthrough(&self, mut machine: Machine) -> Result<String, Refusal> {
        let said = |machine: &mut Machine| {
            let output = machine.take_output().flat_map(|output| notation::output_lines(&output));
            let lines: Vec<_> = output.collect();
            lines.into_iter().chain(notation::ending_line(machine.status()))
        };
        let mut lines = notation::header(self.seed, self.start.as_ref()).to_vec();
        self.begin(&mut machine);
        lines.extend(said(&mut machine));
        for recorded in &self.inputs {
            let mut line =
                notation::input_line(recorded, |it| machine.interpret(it, recorded.set.clone()));
            let is_choice = matches!(recorded.change, Change::Choice(_));
            let options = if is_choice { machine.options() } else { Vec::new() };
            let reworded = play(&mut machine, recorded)?;
            reworded.iter().for_each(|change| line = change.to_string());
            let inputs = notation::set_line(&recorded.set).into_iter().chain([line]);
            lines.extend(inputs.map(|line| format!("{INPUT} {line}")));
            let option =
                notation::chosen(reworded.as_ref().unwrap_or(&recorded.change), || options);
            lines.extend(option.as_ref().and_then(notation::option_line));
            lines.extend(said(&mut machine));
        }
        Ok(lines.join("\n") + "\n")
    }
}

/// Runs an input until the story rests. Gives the change as it now reads, if that is different.
pub fn play(machine: &mut Machine, recorded: &Recorded) -> Result<Option<Change>, Refusal> {
    let reworded = machine.apply(recorded, &mut Unobserved)?;
    machine.run(&mut Unobserved);
    Ok(reworded)
}

/// An input as a transcript shows it, if it was the player's and not the game's.
fn shown(recorded: &Recorded) -> Option<String> {
    match &recorded.change {
        Change::Choice(choice) => Some(choice.label.to_string()),
        Change::Command(text) | Change::Answer(text) => {
            Some(recorded.typed.as_ref().unwrap_or(text).to_string())
        }
        _ => None,
    }
}

fn weight(recorded: &Recorded) -> usize {
    let set = recorded.set.iter().map(|(name, value)| name.len() + value.weight());
    let change = match &recorded.change {
        Change::Event { name, args } => {
            name.len() + args.iter().map(|it| it.weight()).sum::<usize>()
        }
        Change::Command(text) | Change::Answer(text) => text.len(),
        _ => 0,
    };
    set.sum::<usize>() + change
}
