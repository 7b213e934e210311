//! Plays a playthrough, and finds where the story differs from it.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::compare::{Difference, apply, diff, differences};
use super::format::{LineError, Playthrough, Turn, is_in_version, upgraded};
use super::runner::Runner;
use crate::debug::Route;
use crate::engine::{Machine, Observer, Place, Settings, Status, Unobserved};
use crate::player::notation::{ATTRIBUTES, VERSION, after, output_lines};
use crate::script::Flow;
use crate::source::SourceFile;
use crate::world::World;

/// How one run of a playthrough came out.
#[derive(Default)]
pub struct TestResult {
    /// The story said something else.
    pub mismatch: Option<Failure>,
    /// What ended the run early, and cannot be blessed: a false `?`, a refused input or a fault.
    pub error: Option<Failure>,
    /// The file is of an older version, which checks less.
    pub is_outdated: bool,
    /// All that was played.
    pub route: Route,
    differences: Vec<Difference>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub line: u32,
    pub message: String,
    /// Leads to where it went wrong.
    pub route: Route,
}

impl TestResult {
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
) -> TestResult {
    let Playthrough { version, seed, start, turns } = match Playthrough::parse(file) {
        Ok(playthrough) => playthrough,
        Err((line, message)) => {
            let route = Route { seed: settings.seed, ..Route::default() };
            let error = Some(Failure { line, message, route });
            return TestResult { error, ..TestResult::default() };
        }
    };
    let settings = Settings { seed: seed.unwrap_or(settings.seed), ..settings };
    let runner = Runner::new(world, settings, start.as_ref(), cancel.clone());
    let mut test = Test { runner, version, differences: Vec::new(), first_difference: None };
    let opening_end = end_of_opening(file, &turns);
    let error = turns.iter().find_map(|turn| {
        let (line, message) = test.play(turn, turn.line.max(opening_end)).err()?;
        Some(Failure { line, message, route: test.runner.route() })
    });
    let Test { runner, differences, first_difference, .. } = test;
    let mismatch = first_difference.map(|(route, said)| Failure {
        line: differences[0].line(),
        message: format!("{}\n{}", differences[0].summary(), diff(&differences)),
        route: before_saying(Machine::new(world.clone(), settings), route, said, version),
    });
    let is_outdated = version < VERSION;
    TestResult { mismatch, error, is_outdated, route: runner.route(), differences }
}

/// The file's text in the newest version, with what the story now says as far as it runs.
pub fn blessed(world: &Arc<World>, settings: Settings, file: &SourceFile) -> String {
    let file = SourceFile::new(file.path(), upgraded(file));
    apply(&file, &run(world, settings, &file, &Arc::default()).differences)
}

/// The last line before the first check or input.
fn end_of_opening(file: &SourceFile, turns: &[Turn<'_>]) -> u32 {
    let first_check = turns[0].checks.first().map(|(line, _)| *line);
    first_check.or(turns.get(1).map(|turn| turn.line)).map_or(file.line_count(), |line| line - 1)
}

/// A run that is under way.
struct Test {
    runner: Runner,
    version: u64,
    differences: Vec<Difference>,
    /// The way to the input after which the story first differed, and how many lines of its
    /// output came before the difference.
    first_difference: Option<(Route, usize)>,
}

impl Test {
    /// `start` is the line that output belongs after, in a turn that expects none.
    fn play(&mut self, turn: &Turn<'_>, start: u32) -> Result<(), LineError> {
        let mut found = Vec::new();
        if let Some(input) = turn.input {
            let given = self.runner.give(input, turn.option_id().as_deref());
            let reworded = given
                .map_err(|why| (turn.line, format!("`{input}` is refused. {}", why.reason())))?;
            found.extend(reworded.map(|now| Difference::of_input(turn.line, input, &now)));
        }
        let mut said = self.runner.take_lines();
        said.retain(|line| is_in_version(line, self.version));
        found.extend(differences(turn, start, &said));
        let machine = self.runner.session.machine();
        let fault = machine.fault().map(|fault| {
            let place = machine.world().sources.locate(fault.span);
            format!("the story faults at {place}: {}", fault.message)
        });
        // What a fault kept from being said is no second failure.
        found.retain(|difference| fault.is_none() || difference.position < said.len());
        if let (Some(first), None) = (found.first(), &self.first_difference) {
            let has_option_line = said.first().is_some_and(|it| after(ATTRIBUTES, it).is_some());
            let position = first.position.saturating_sub(has_option_line.into());
            self.first_difference = Some((self.runner.route(), position));
        }
        self.differences.extend(found);
        if let Some(message) = fault {
            return Err((turn.line.max(1), message));
        }
        let mut checks = turn.checks.iter();
        checks.try_for_each(|&(line, text)| self.runner.check(text).map_err(|why| (line, why)))
    }
}

struct EveryStop;

impl Observer for EveryStop {
    fn stop(&mut self, _: Place, _: u64) -> Flow {
        Flow::Pause
    }
}

/// Ends a route before the block or Lua line that says the last change's line number `position`.
fn before_saying(mut machine: Machine, route: Route, position: usize, version: u64) -> Route {
    let mut route = Route { step: Some(1), ..route };
    // It has just been played, so it cannot be refused.
    let _ = route.play(&mut machine, &mut Unobserved);
    let (mut said, mut step) = (0, None);
    loop {
        let lines = machine.take_output().flat_map(|output| output_lines(&output));
        said += lines.filter(|line| is_in_version(line, version)).count();
        if said > position || machine.status() != Status::Paused {
            route.step = step.filter(|_| said > position);
            return route;
        }
        step = Some(machine.step());
        machine.run(&mut EveryStop);
    }
}
