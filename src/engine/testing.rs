//! What the tests of every layer share.

use std::sync::Arc;

use proptest::test_runner::{Config, RngSeed};

use super::{Input, Machine, Observer, Recorded, Refusal};
use crate::source::Sources;
use crate::world::World;

/// Property tests give the same cases in every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// The text is `world.json`, and each line `--- NAME` in it starts another file.
pub fn sources(fixture: &str) -> Sources {
    let mut parts = fixture.split("\n--- ");
    let first = parts.next().map(|text| ("world.json", text));
    Sources::from_texts(first.into_iter().chain(parts.filter_map(|part| part.split_once('\n'))))
}

#[track_caller]
pub fn world(fixture: &str) -> Arc<World> {
    let sources = sources(fixture);
    let loaded = crate::load::load(&sources);
    let problems: Vec<_> =
        loaded.diagnostics.iter().map(|problem| problem.summary(&sources)).collect();
    loaded.world.unwrap_or_else(|| panic!("{}", problems.join("\n")))
}

impl Machine {
    /// Interprets an input, applies it, and runs to the next wait.
    pub fn play(
        &mut self,
        input: &Input,
        observer: &mut dyn Observer,
    ) -> Result<Recorded, Refusal> {
        let recorded = self.interpret(input, Vec::new())?;
        self.apply(&recorded, observer)?;
        self.run(observer);
        Ok(recorded)
    }
}
