//! One endless story, written both as a world and in ink.
//!
//! A scene says a line, adds to the gold, says one of two more lines by the sum, and offers two ways on.

use std::fs;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Debug)]
pub enum Language {
    Json,
    Ink,
}

#[derive(Clone, Copy)]
pub struct Story {
    pub scenes: usize,
    pub language: Language,
    /// How often the first scene's line has been reworded.
    pub draft: usize,
    /// What the first scene adds to the gold. An edit changes it.
    pub first_gain: usize,
}

impl Story {
    pub fn new(scenes: usize) -> Self {
        Self { scenes, language: Language::Json, draft: 0, first_gain: 1 }
    }

    /// The position of the option to take at each wait, the same in every run.
    pub fn picks(count: usize) -> Vec<usize> {
        let lehmer = std::iter::successors(Some(1_u64), |last| Some(last * 48_271 % 0x7fff_ffff));
        lehmer.skip(1).take(count).map(|number| number as usize % 2).collect()
    }

    /// The gold that these picks earn, worked out with neither engine.
    pub fn gold(self, picks: &[usize]) -> i64 {
        let visited = picks.iter().scan(0, |at, &pick| {
            *at = self.exits(*at)[pick];
            Some(*at)
        });
        visited.chain([0]).map(|scene| self.gain(scene) as i64).sum()
    }

    pub fn path(self, folder: &Path) -> PathBuf {
        folder.join(match self.language {
            Language::Json => "world.json",
            Language::Ink => "story.ink",
        })
    }

    pub fn write(self, folder: &Path) {
        let text = match self.language {
            Language::Json => self.json(),
            Language::Ink => self.ink(),
        };
        fs::write(self.path(folder), text).unwrap();
    }

    fn json(self) -> String {
        let actions: Vec<_> = (0..self.scenes).map(|scene| self.action(scene)).collect();
        let head = r#""player": {"start_action": "k0"}, "variables": {"gold": 0}"#;
        format!("{{{head}, \"actions\": [\n{}]}}\n", actions.join(",\n"))
    }

    pub fn ink(self) -> String {
        let knots: String = (0..self.scenes).map(|scene| self.knot(scene)).collect();
        format!("VAR gold = 0\n-> k0\n{knots}")
    }

    /// Each draft has another length, so that all the code after it moves.
    pub fn line(self, scene: usize) -> String {
        let very = "very ".repeat(if scene == 0 { self.draft } else { 0 });
        format!("Hall {scene} is {very}cold, and water drips off the beams.")
    }

    fn gain(self, scene: usize) -> usize {
        if scene == 0 { self.first_gain } else { scene % 5 + 1 }
    }

    fn exits(self, scene: usize) -> [usize; 2] {
        [scene + 1, scene * 7 + 3].map(|to| to % self.scenes)
    }

    fn action(self, scene: usize) -> String {
        let (line, gain, [left, right]) = (self.line(scene), self.gain(scene), self.exits(scene));
        format!(
            r#"{{"id": "k{scene}", "sequence": [
  {{"block": "say", "params": "'{line}'"}},
  {{"block": "set", "params": "gold gold + {gain}"}},
  {{"block": "if", "params": "gold % 2 == 0"}},
  {{"block": "say", "params": "'The {{gold}} coins pair off.'"}},
  {{"block": "else", "params": ""}},
  {{"block": "say", "params": "'One coin is left over.'"}},
  {{"block": "endif", "params": ""}},
  {{"block": "player_choice", "options": [{{"option": "Go left", "sequence": ["goto k{left}"]}}, {{"option": "Go right", "sequence": ["goto k{right}"]}}]}}]}}"#
        )
    }

    fn knot(self, scene: usize) -> String {
        let (line, gain, [left, right]) = (self.line(scene), self.gain(scene), self.exits(scene));
        format!(
            "=== k{scene} ===
{line}
~ gold = gold + {gain}
{{ gold % 2 == 0:
  The {{gold}} coins pair off.
- else:
  One coin is left over.
}}
+ [Go left] -> k{left}
+ [Go right] -> k{right}
"
        )
    }
}
