//! Plays a playthrough, and finds where the story parts from it.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::compare::{Difference, blessed, diff, differences};
use super::format::{Playthrough, SET, Scene, spell};
use crate::debug::{Route, Session};
use crate::engine::{
    Assignments, Line, Machine, Observer, Place, Refusal, RefusalCode, Settings, Status,
    Unobserved, from_json,
};
use crate::script::Flow;
use crate::source::SourceFile;
use crate::world::World;

/// How one run of a playthrough came out.
#[derive(Default)]
pub struct Trial {
    /// The story said something else.
    pub mismatch: Option<Failure>,
    /// What ended the run early, and cannot be blessed: a false `?`, a refused input or a fault.
    pub error: Option<Failure>,
    /// The file's text with what the story said, as far as it ran.
    pub blessed: String,
    /// All that was played.
    pub route: Route,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub line: u32,
    pub message: String,
    /// Leads to where it went wrong.
    pub route: Route,
}

impl Trial {
    /// In the order in which they happened.
    pub fn failures(&self) -> impl Iterator<Item = &Failure> {
        self.mismatch.iter().chain(&self.error)
    }
}

/// The file's own seed comes before that of the settings. Setting `cancel` spoils the result.
pub fn run(
    world: &Arc<World>,
    settings: Settings,
    file: &SourceFile,
    cancel: &Arc<AtomicBool>,
) -> Trial {
    let Playthrough { seed, scenes } = match Playthrough::parse(file) {
        Ok(playthrough) => playthrough,
        Err((line, message)) => {
            let route = Route { seed: settings.seed, ..Route::default() };
            return Trial { error: Some(Failure { line, message, route }), ..Trial::default() };
        }
    };
    let settings = Settings { seed: seed.unwrap_or(settings.seed), ..settings };
    let mut player = Player::new(Session::new(world.clone(), settings, cancel.clone()));
    let opening_end = end_of_opening(file, &scenes);
    let error = scenes.iter().find_map(|scene| {
        let (line, message) = player.perform(scene, scene.line.max(opening_end)).err()?;
        Some(Failure { line, message, route: player.route() })
    });
    let mismatch = player.first_difference.clone().map(|route| {
        let first = &player.differences[0];
        Failure {
            line: first.line(),
            message: format!("the story says something else\n{}", diff(&player.differences)),
            route: before_saying(world, settings, route, first.position),
        }
    });
    Trial { mismatch, error, blessed: blessed(file, &player.differences), route: player.route() }
}

/// The last line before the first check or input.
fn end_of_opening(file: &SourceFile, scenes: &[Scene<'_>]) -> u32 {
    let first_check = scenes[0].checks.first().map(|(line, _)| *line);
    first_check.or(scenes.get(1).map(|scene| scene.line)).map_or(file.line_count(), |line| line - 1)
}

pub(super) struct Player {
    pub session: Session,
    /// A game's values, for the next input.
    shared: Assignments,
    differences: Vec<Difference>,
    /// The way to the input after which the story first said something else.
    first_difference: Option<Route>,
}

impl Player {
    pub fn new(session: Session) -> Self {
        Self { session, shared: Vec::new(), differences: Vec::new(), first_difference: None }
    }

    fn route(&self) -> Route {
        self.session.route().unwrap_or_default()
    }

    fn perform(&mut self, scene: &Scene<'_>, start: u32) -> Result<(), (u32, String)> {
        if let Some(input) = scene.input {
            self.give(input).map_err(|why| (scene.line, format!("`{input}` is refused. {why}")))?;
        }
        let said: Vec<_> = self.session.take_output().flat_map(|it| spell(&it.output)).collect();
        let mut found = differences(scene, start, &said);
        if let Some(fault) = self.session.machine().fault() {
            let place = self.session.machine().world().sources.locate(fault.span);
            let message = format!("the story faults at {place}: {}", fault.message);
            // What a fault kept from being said is no second failure.
            found.retain(|difference| difference.position < said.len());
            self.note(found);
            return Err((scene.line.max(1), message));
        }
        self.note(found);
        scene.checks.iter().try_for_each(|&(line, text)| self.check(text).map_err(|it| (line, it)))
    }

    fn note(&mut self, found: Vec<Difference>) {
        if self.differences.is_empty() && !found.is_empty() {
            self.first_difference = Some(self.route());
        }
        self.differences.extend(found);
    }

    pub fn give(&mut self, line: &str) -> Result<(), Refusal> {
        if let Some(values) = line.strip_prefix(SET) {
            self.shared = shared_values(values).map_err(|why| {
                RefusalCode::BadArgument.because(format!("It needs a JSON object: {why}."))
            })?;
            return Ok(());
        }
        match Line::parse(line)? {
            Line::Input(input) => self.session.play(&input, std::mem::take(&mut self.shared)),
            Line::Debug(command) => self.session.command(command.parse()?).map(drop),
        }
    }

    fn check(&mut self, text: &str) -> Result<(), String> {
        let value = self.session.get(text).map_err(|why| format!("`{text}` fails: {why}"))?;
        if value.is_truthy() {
            return Ok(());
        }
        let readings = self.session.machine().readings(text);
        let values: Vec<_> =
            readings.iter().filter(|it| it.path != text).map(ToString::to_string).collect();
        let colon = if values.is_empty() { "" } else { ": " };
        Err(format!("`{text}` is {value}{colon}{}", values.join(", ")))
    }
}

fn shared_values(json: &str) -> Result<Assignments, String> {
    let values: serde_json::Map<_, _> = serde_json::from_str(json).map_err(|it| it.to_string())?;
    values.iter().map(|(name, value)| Ok((name.as_str().into(), from_json(value)?))).collect()
}

struct EveryStop;

impl Observer for EveryStop {
    fn stop(&mut self, _: Place, _: u64) -> Flow {
        Flow::Pause
    }
}

/// Ends a route before the block or Lua line that says the last change's line number `position`.
fn before_saying(world: &Arc<World>, settings: Settings, route: Route, position: usize) -> Route {
    let mut machine = Machine::new(world.clone(), settings);
    let mut route = Route { step: Some(1), ..route };
    // It has just been played, so it cannot be refused.
    let _ = route.play(&mut machine, &mut Unobserved);
    let (mut said, mut step) = (0, None);
    loop {
        said += machine.take_output().map(|output| spell(&output).len()).sum::<usize>();
        if said > position || machine.status() != Status::Paused {
            route.step = step.filter(|_| said > position);
            return route;
        }
        step = Some(machine.step());
        machine.run(&mut EveryStop);
    }
}
