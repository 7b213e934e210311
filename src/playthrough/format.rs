//! Reads the lines of a `.play` file. [`crate::player::notation`] writes them.

use serde_json::{Map, Value as Json};

use crate::engine::Save;
use crate::player::notation::{
    ATTRIBUTES, CHECK, EMIT, ENDING, INPUT, SAVE, VERSION, after, attribute_line, emit_line,
    said_line, setting,
};
use crate::source::SourceFile;

pub struct Playthrough<'a> {
    pub version: u64,
    pub seed: Option<u64>,
    /// The save that it begins from, if not from the story's start.
    pub start: Option<Save>,
    /// The first is the story's opening.
    pub turns: Vec<Turn<'a>>,
}

/// An input, and all that is written before the next.
#[derive(Default)]
pub struct Turn<'a> {
    /// The line of the input. The opening has none, and is at 0.
    pub line: u32,
    pub input: Option<&'a str>,
    /// What should follow it, by line, exactly as a recording would write it.
    pub expected: Vec<(u32, String)>,
    pub checks: Vec<(u32, &'a str)>,
}

/// A line, and what is wrong there.
pub type LineError = (u32, String);

impl<'a> Playthrough<'a> {
    pub fn parse(file: &'a SourceFile) -> Result<Self, LineError> {
        if let Some(flaw) = file.flaw() {
            return Err((file.line_count(), flaw.into()));
        }
        let version = version_of(file)?;
        let (mut seed, mut start, mut turns, mut turn) = (None, None, Vec::new(), Turn::default());
        for (number, line) in lines(file) {
            if let Some(input) = after(INPUT, line) {
                let next = Turn { line: number, input: Some(input), ..Turn::default() };
                turns.push(std::mem::replace(&mut turn, next));
            } else if let Some(check) = after(CHECK, line) {
                turn.checks.push((number, check));
            } else if let Some((name, digits)) = setting(line).filter(|_| turns.is_empty()) {
                if name == "seed" {
                    seed = Some(digits.parse().or(Err((number, "this seed is too large".into())))?);
                }
            } else if version > 1 && turns.is_empty() && line.starts_with(SAVE) {
                let json = &line[SAVE.len() - 1..];
                start = Some(Save::parse(json).map_err(|refusal| (number, refusal.message))?);
            } else if !line.is_empty() && !line.starts_with('#') {
                turn.expected.push((number, normalize(line, version).map_err(|it| (number, it))?));
            }
        }
        turns.push(turn);
        Ok(Self { version, seed, start, turns })
    }
}

impl Turn<'_> {
    /// The id of the option that the input took when it was recorded.
    pub fn option_id(&self) -> Option<String> {
        let (_, first) = self.expected.first()?;
        Some(attributes(after(ATTRIBUTES, first)?)?.get("id")?.as_str()?.into())
    }
}

/// Whether a file of this version holds such a line. Version 1 has no attributes or endings.
pub fn is_in_version(line: &str, version: u64) -> bool {
    version > 1 || [ATTRIBUTES, ENDING].iter().all(|&mark| after(mark, line).is_none())
}

/// The same file, marked as the newest version, with said lines escaped where they now must be.
pub fn upgraded(file: &SourceFile) -> String {
    if version_of(file) != Ok(1) {
        return file.text().into();
    }
    let marked = version_lines(file).map(|(number, _)| number).collect::<Vec<_>>();
    let first = lines(file).find(|(_, line)| !line.is_empty() && !line.starts_with('#'));
    let at = marked.first().copied().or(first.map(|(number, _)| number));
    let mut text = String::new();
    for (number, line) in (1..).zip(file.text().lines()) {
        if at == Some(number) {
            text += &format!("version {VERSION}\n");
        }
        if !marked.contains(&number) {
            let needs_escape = !is_in_version(line.trim_end(), 1) || line.starts_with(SAVE);
            text += &format!("{}{line}\n", if needs_escape { "\\" } else { "" });
        }
    }
    if at.is_none() { format!("{text}version {VERSION}\n") } else { text }
}

fn lines(file: &SourceFile) -> impl Iterator<Item = (u32, &str)> {
    (1..).zip(file.text().lines().map(str::trim_end))
}

/// The `version` lines before the first input, with their digits.
fn version_lines(file: &SourceFile) -> impl Iterator<Item = (u32, &str)> {
    let header = lines(file).take_while(|(_, line)| after(INPUT, line).is_none());
    header.filter_map(|(number, line)| {
        Some((number, setting(line).filter(|it| it.0 == "version")?.1))
    })
}

fn version_of(file: &SourceFile) -> Result<u64, LineError> {
    version_lines(file).try_fold(1, |_, (number, digits)| match digits.parse() {
        Ok(version @ 1..=VERSION) => Ok(version),
        _ => Err((
            number,
            format!(
                "this playthrough is of version {digits:.20}, and this Clew reads up to version {VERSION}"
            ),
        )),
    })
}

/// People space and escape lines more freely than a recording does.
fn normalize(line: &str, version: u64) -> Result<String, String> {
    let marked = |mark| after(mark, line).filter(|_| version > 1);
    if let Some(emit) = after(EMIT, line) {
        Ok(emit_line(emit))
    } else if let Some(ending) = marked(ENDING) {
        Ok(format!("{ENDING} {ending}"))
    } else if let Some(text) = marked(ATTRIBUTES) {
        let mut pairs: Vec<_> = attributes(text).into_iter().flatten().collect();
        pairs.sort_by_key(|(name, _)| ["speaker", "id", "tags"].iter().position(|it| it == name));
        attribute_line(pairs.iter().map(|(name, value)| (&**name, Some(value)))).ok_or_else(|| {
            "an `^` line holds names with JSON values, as in `^ speaker=\"Guard\"`".into()
        })
    } else {
        Ok(said_line(line.strip_prefix('\\').unwrap_or(line)))
    }
}

fn attributes(mut text: &str) -> Option<Map<String, Json>> {
    let mut found = Map::new();
    while !text.is_empty() {
        let (name, rest) = text.split_once('=')?;
        let mut values = serde_json::Deserializer::from_str(rest).into_iter();
        found.insert(name.trim().into(), values.next()?.ok()?);
        text = rest[values.byte_offset()..].trim_start();
    }
    Some(found)
}
