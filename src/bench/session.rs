//! A world on disk, driven as the studio drives it.

use std::hint::black_box;
use std::path::Path;

use crate::debug::Entry;
use crate::engine::{Input, Output, Settings};
use crate::host::Workspace;

/// Its methods panic on any refusal, so that a benchmark cannot time a failure.
pub struct Driver(Workspace);

impl Driver {
    /// Reads and compiles the world, and runs it to its first wait.
    pub fn open(world: &Path) -> Self {
        let mut workspace = Workspace::open(world, Settings::default()).unwrap();
        workspace.session().unwrap();
        Self(workspace)
    }

    /// Takes an option by its position, and gives the bytes of text that followed.
    pub fn choose(&mut self, position: usize) -> usize {
        let session = self.0.session().unwrap();
        session.play(&Input::Choose(position), Vec::new()).unwrap();
        let length = |said| if let Output::Say { text, .. } = said { text.len() } else { 0 };
        session.take_output().map(|spoken| length(spoken.output)).sum()
    }

    /// Carries out an input line, and makes the view that the studio would draw.
    pub fn line(&mut self, line: &str) {
        self.0.line(line).unwrap();
        let session = self.0.session().unwrap();
        session.take_output();
        black_box(session.view());
    }

    /// Whether the transcript has this line.
    pub fn has_said(&mut self, text: &str) -> bool {
        let mut lines = self.0.session().unwrap().transcript().iter();
        lines.any(|line| matches!(&line.entry, Entry::Output(said) if said.to_string() == text))
    }

    pub fn integer(&mut self, expression: &str) -> i64 {
        self.0.session().unwrap().get(expression).unwrap().as_int().unwrap()
    }
}
