//! Writes a route as a playthrough.

use std::sync::Arc;

use super::runner::Runner;
use crate::debug::Route;
use crate::engine::{
    Change, Limits, Machine, Observer, Place, Recorded, Save, Settings, Unobserved,
};
use crate::player::notation::{self, INPUT};
use crate::script::Flow;
use crate::source::printable;
use crate::world::World;

/// The text of a playthrough that takes this route, under a comment. It is written by playing
/// each line, so it passes unless the route ends at a fault.
pub fn record(
    world: &Arc<World>,
    limits: Limits,
    route: &Route,
    comment: &str,
) -> Result<String, String> {
    let settings = Settings { seed: route.seed, limits };
    let comment = printable(comment);
    let (start, changes) = match route.changes.split_first() {
        Some((Recorded { change: Change::Resume(save), .. }, rest)) => {
            (Some(Save::parse(save).map_err(|refusal| refusal.message)?), rest)
        }
        _ => (None, &route.changes[..]),
    };
    let changes = reworded(Machine::new(world.clone(), settings), start.as_ref(), changes);
    let mut recorder = Recorder {
        runner: Runner::new(world, settings, start.as_ref(), Arc::default()),
        lines: comment.lines().map(|line| format!("# {line}")).collect(),
    };
    recorder.lines.extend(notation::header(route.seed, start.as_ref()));
    recorder.lines.extend(recorder.runner.take_lines());
    for (index, recorded) in changes.iter().enumerate() {
        let next_pause = changes.get(index + 1).and_then(|next| Some(next.paused?.step));
        let failed = |why| format!("Input {}, `{recorded}`, cannot be recorded. {why}", index + 1);
        recorder.make(recorded, next_pause).map_err(failed)?;
    }
    recorder.run_to(None)?;
    Ok(recorder.lines.join("\n") + "\n")
}

/// The changes as they read in the machine's world. They may have been made in another language.
fn reworded(mut machine: Machine, start: Option<&Save>, changes: &[Recorded]) -> Vec<Recorded> {
    if let Some(save) = start {
        machine.resume(save);
    }
    let mut changes = changes.to_vec();
    for recorded in &mut changes {
        machine.run(&mut PauseAt(recorded.paused.map(|pause| pause.step)));
        machine.take_output();
        match machine.apply(recorded, &mut Unobserved) {
            Ok(Some(change)) => recorded.change = change,
            Ok(None) => {}
            // The recorder reports it.
            Err(_) => break,
        }
    }
    changes
}

struct PauseAt(Option<u64>);

impl Observer for PauseAt {
    fn stop(&mut self, _: Place, step: u64) -> Flow {
        if self.0 == Some(step) { Flow::Pause } else { Flow::Run }
    }
}

struct Recorder {
    runner: Runner,
    lines: Vec<String>,
}

impl Recorder {
    fn make(&mut self, recorded: &Recorded, next_pause: Option<u64>) -> Result<(), String> {
        self.run_to(recorded.paused.map(|pause| pause.step))?;
        if next_pause.is_some() && recorded.change.is_input() {
            self.give(":step")?;
        }
        notation::set_line(&recorded.set).map(|line| self.give(&line)).transpose()?;
        let session = &mut self.runner.session;
        let line = notation::input_line(recorded, |it| session.interpret(it, recorded.set.clone()));
        self.give(&line)
    }

    /// Steps to where a change was made while paused, or else lets the story come to rest.
    fn run_to(&mut self, step: Option<u64>) -> Result<(), String> {
        const MAX_STEPS: u64 = 1_000;
        loop {
            match (self.runner.session.moment().step, step) {
                (now, _) if now == step => return Ok(()),
                (Some(_), None) => self.give(":continue")?,
                (Some(now), Some(step @ ..=MAX_STEPS)) if now < step => self.give(":step")?,
                _ => return Err("It was made at a pause that cannot be stepped to.".into()),
            }
        }
    }

    fn give(&mut self, line: &str) -> Result<(), String> {
        self.runner.give(line, None).map_err(|refusal| refusal.reason().to_owned())?;
        self.lines.push(format!("{INPUT} {line}"));
        self.lines.extend(self.runner.take_lines());
        Ok(())
    }
}
