//! The lines typed before, in this run and in earlier ones.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::host::atomic;

const MOST_LINES: usize = 500;
const VERSION: u32 = 1;

#[derive(Default)]
pub struct History {
    /// Oldest first, with no repeats.
    lines: Vec<String>,
    file: Option<PathBuf>,
    /// The line on show, and what had been typed before the first was recalled.
    recalling: Option<(usize, String)>,
}

#[derive(Deserialize, Serialize)]
struct Stored {
    version: u32,
    lines: Vec<String>,
}

impl History {
    /// Nothing of the story is lost with its history, so a file that cannot be used is passed over.
    pub fn kept_in(folder: &Path) -> Self {
        let file = folder.join("typed.json");
        Self { lines: read(&file), file: Some(file), recalling: None }
    }

    pub fn add(&mut self, line: &str) {
        if !line.trim().is_empty() {
            self.lines.retain(|old| old != line);
            self.lines.push(line.into());
            self.lines.drain(..self.lines.len().saturating_sub(MOST_LINES));
        }
    }

    pub fn stop_recalling(&mut self) {
        self.recalling = None;
    }

    /// The next older line that starts with what was typed.
    pub fn older(&mut self, typed: &str) -> Option<&str> {
        let (at, start) = self.recalling.get_or_insert_with(|| (self.lines.len(), typed.into()));
        *at = self.lines[..*at].iter().rposition(|line| line.starts_with(&*start))?;
        Some(&self.lines[*at])
    }

    /// The next newer such line, and after the newest what was typed.
    pub fn newer(&mut self) -> Option<&str> {
        let (at, start) = self.recalling.as_mut()?;
        let found = (*at + 1..self.lines.len()).find(|&at| self.lines[at].starts_with(&*start));
        *at = found.unwrap_or(self.lines.len());
        Some(self.lines.get(*at).unwrap_or(start))
    }
}

fn read(file: &Path) -> Vec<String> {
    let stored = std::fs::read(file).ok().and_then(|it| serde_json::from_slice::<Stored>(&it).ok());
    stored.filter(|it| it.version == VERSION).map(|it| it.lines).unwrap_or_default()
}

impl Drop for History {
    fn drop(&mut self) {
        let Some(file) = self.file.as_ref().filter(|_| !self.lines.is_empty()) else { return };
        // Another studio on the same world may have stored lines meanwhile.
        let mut lines = read(file);
        lines.retain(|line| !self.lines.contains(line));
        lines.append(&mut self.lines);
        lines.drain(..lines.len().saturating_sub(MOST_LINES));
        let stored = Stored { version: VERSION, lines };
        if let (Ok(bytes), Some(folder)) = (serde_json::to_vec(&stored), file.parent()) {
            std::fs::create_dir_all(folder).and_then(|()| atomic::write(file, &bytes)).ok();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recall_keeps_to_lines_that_start_alike_and_outlives_the_run() {
        let folder = tempfile::tempdir().unwrap();
        let mut history = History::kept_in(folder.path());
        ["go east", "go north", ":step", "go east", " "].iter().for_each(|line| history.add(line));
        drop(history);
        let mut history = History::kept_in(folder.path());
        assert_eq!(history.older("go"), Some("go east"));
        assert_eq!(history.older("go east"), Some("go north"));
        assert_eq!(history.older("go north"), None);
        assert_eq!(history.newer(), Some("go east"));
        assert_eq!(history.newer(), Some("go"));
    }
}
