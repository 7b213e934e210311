//! The lines of a `.play` file.

use crate::engine::Output;
use crate::source::{SourceFile, printable};

/// The newest version of the format. A file that names none is of version 1.
pub const VERSION: u64 = 1;

/// Starts the input line that holds a game's values for the next input.
pub const SET: &str = ":set ";

pub struct Playthrough<'a> {
    pub seed: Option<u64>,
    /// The first is the story's opening.
    pub scenes: Vec<Scene<'a>>,
}

/// An input, and all that is written before the next.
#[derive(Default)]
pub struct Scene<'a> {
    /// The line of the input. The opening has none, and is at 0.
    pub line: u32,
    pub input: Option<&'a str>,
    /// What the story should say, spelt as [`spell`] would, by line.
    pub expected: Vec<(u32, String)>,
    pub checks: Vec<(u32, &'a str)>,
}

impl<'a> Playthrough<'a> {
    /// An error is a line and what is wrong there.
    pub fn parse(file: &'a SourceFile) -> Result<Self, (u32, String)> {
        if let Some(flaw) = file.flaw() {
            return Err((file.line_count(), flaw.into()));
        }
        let (mut seed, mut scenes, mut scene) = (None, Vec::new(), Scene::default());
        for (number, line) in (1..).zip(file.text().lines().map(str::trim_end)) {
            if let Some(input) = after('>', line) {
                let next = Scene { line: number, input: Some(input), ..Scene::default() };
                scenes.push(std::mem::replace(&mut scene, next));
            } else if let Some(check) = after('?', line) {
                scene.checks.push((number, check));
            } else if let Some((name, digits)) = setting(line).filter(|_| scenes.is_empty()) {
                match (name, digits.parse()) {
                    ("seed", Ok(value)) => seed = Some(value),
                    ("seed", _) => return Err((number, "this seed is too large".into())),
                    (_, Ok(1..=VERSION)) => {}
                    _ => return Err((number, unknown_version(digits))),
                }
            } else if !line.is_empty() && !line.starts_with('#') {
                scene.expected.push((number, respell(line)));
            }
        }
        scenes.push(scene);
        Ok(Self { seed, scenes })
    }
}

fn unknown_version(version: &str) -> String {
    format!("this playthrough is of version {version:.20}, and this Clew reads version {VERSION}")
}

/// What follows a mark that stands as a word at the start of the line.
fn after(mark: char, line: &str) -> Option<&str> {
    let rest = line.strip_prefix(mark)?;
    (rest.is_empty() || rest.starts_with([' ', '\t'])).then(|| rest.trim_start())
}

/// `seed 7` or `version 1`.
fn setting(line: &str) -> Option<(&str, &str)> {
    line.split_once(' ').filter(|(name, digits)| {
        ["seed", "version"].contains(name) && digits.bytes().all(|byte| byte.is_ascii_digit())
    })
}

/// The lines that stand for an output. Notes are for the author, and are left out.
pub fn spell(output: &Output) -> Vec<String> {
    match output {
        Output::Say { text, .. } => {
            let lines = text.split(['\n', '\r']).map(str::trim_end);
            lines.filter(|line| !line.is_empty()).map(said_line).collect()
        }
        Output::Emit { .. } => vec![emit_line(&output.to_string())],
        Output::Note(_) => Vec::new(),
    }
}

fn said_line(text: &str) -> String {
    let is_mistakable = text.starts_with(['#', '\\', '\u{feff}'])
        || ['>', '?', '~'].iter().any(|&mark| after(mark, text).is_some())
        || setting(text).is_some();
    format!("{}{}", if is_mistakable { "\\" } else { "" }, printable(text))
}

fn emit_line(text: &str) -> String {
    format!("~ {}", printable(text.trim()).replace('\n', "␊")).trim_end().into()
}

/// A line may be escaped where it need not be.
fn respell(line: &str) -> String {
    match after('~', line) {
        Some(emit) => emit_line(emit),
        None => said_line(line.strip_prefix('\\').unwrap_or(line)),
    }
}
