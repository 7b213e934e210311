//! Writes a route as a playthrough.

use std::sync::Arc;

use super::format::{SET, VERSION, spell};
use super::run::Player;
use crate::debug::{Route, Session};
use crate::engine::{Limits, Recorded, Settings, to_json};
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
    let mut recorder = Recorder {
        player: Player::new(Session::new(world.clone(), settings, Arc::default())),
        lines: comment.lines().map(|line| format!("# {line}")).collect(),
    };
    recorder.lines.extend([format!("version {VERSION}"), format!("seed {}", route.seed)]);
    recorder.listen();
    for (index, recorded) in route.changes.iter().enumerate() {
        let next_pause = route.changes.get(index + 1).and_then(|next| Some(next.paused?.step));
        let failed = |why| format!("Input {}, `{recorded}`, cannot be recorded. {why}", index + 1);
        recorder.make(recorded, next_pause).map_err(failed)?;
    }
    recorder.run_to(None)?;
    Ok(recorder.lines.join("\n") + "\n")
}

struct Recorder {
    player: Player,
    lines: Vec<String>,
}

impl Recorder {
    fn make(&mut self, recorded: &Recorded, next_pause: Option<u64>) -> Result<(), String> {
        self.run_to(recorded.paused.map(|pause| pause.step))?;
        if next_pause.is_some() && recorded.change.is_input() {
            self.give(":step")?;
        }
        if !recorded.set.is_empty() {
            let values = recorded.set.iter().map(|(name, value)| (&**name, to_json(value)));
            self.give(&format!("{SET}{}", values.collect::<serde_json::Value>()))?;
        }
        self.give(&recorded.to_string().replace(['\n', '\r'], " "))
    }

    /// Steps to where a change was made while paused, or else lets the story come to rest.
    fn run_to(&mut self, step: Option<u64>) -> Result<(), String> {
        const MOST_STEPS: u64 = 1_000;
        loop {
            match (self.player.session.moment().step, step) {
                (now, _) if now == step => return Ok(()),
                (Some(_), None) => self.give(":continue")?,
                (Some(now), Some(step @ ..=MOST_STEPS)) if now < step => self.give(":step")?,
                _ => return Err("It was made at a pause that cannot be stepped to.".into()),
            }
        }
    }

    fn give(&mut self, line: &str) -> Result<(), String> {
        self.player.give(line).map_err(|refusal| refusal.message)?;
        self.lines.push(format!("> {line}"));
        self.listen();
        Ok(())
    }

    fn listen(&mut self) {
        let output = self.player.session.take_output();
        self.lines.extend(output.flat_map(|spoken| spell(&spoken.output)));
    }
}
