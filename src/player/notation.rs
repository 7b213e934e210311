//! How a playthrough writes inputs, output and endings. [`crate::playthrough`] reads them back.

use serde_json::Value as Json;

use crate::engine::{
    Assignments, Change, Input, Listing, Output, Recorded, Refusal, Save, Status, text_line,
    to_json,
};
use crate::source::printable;

/// The newest version of the format. A file that names none is of version 1.
pub const VERSION: u64 = 2;

/// Starts the input line that holds a game's values for the next input.
pub const SET: &str = ":set ";

/// The marks that start a line which the story does not say. Version 2 added the last two.
pub const INPUT: char = '>';
pub const CHECK: char = '?';
pub const EMIT: char = '~';
pub const ATTRIBUTES: char = '^';
pub const ENDING: char = '=';

/// Starts the line that holds the save which a playthrough begins from.
pub const SAVE: &str = "save {";

/// What follows a mark that stands as a word at the start of the line.
pub fn after(mark: char, line: &str) -> Option<&str> {
    let rest = line.strip_prefix(mark)?;
    (rest.is_empty() || rest.starts_with([' ', '\t'])).then(|| rest.trim_start())
}

/// `seed 7` or `version 1`, as its name and its digits.
pub fn setting(line: &str) -> Option<(&str, &str)> {
    line.split_once(' ').filter(|(name, digits)| {
        ["seed", "version"].contains(name) && digits.bytes().all(|byte| byte.is_ascii_digit())
    })
}

/// The lines before the opening. A save has its own seed.
pub fn header(seed: u64, start: Option<&Save>) -> [String; 2] {
    let start = start.map(|save| format!("save {}", save.to_json()));
    [format!("version {VERSION}"), start.unwrap_or_else(|| format!("seed {seed}"))]
}

/// The input line for a game's values, without its mark.
pub fn set_line(set: &Assignments) -> Option<String> {
    let values = set.iter().map(|(name, value)| (&**name, to_json(value)));
    (!set.is_empty()).then(|| format!("{SET}{}", values.collect::<Json>()))
}

/// The input line for a change, without its mark.
///
/// A command keeps the player's words, if `interpret` finds that they mean it on their own. The
/// answer to "Which ball?" does not.
pub fn input_line(
    recorded: &Recorded,
    interpret: impl FnOnce(&Input) -> Result<Recorded, Refusal>,
) -> String {
    let typed = recorded.typed.as_deref().filter(|typed| {
        !matches!(recorded.change, Change::Choice(_))
            && interpret(&Input::Text((*typed).into())).is_ok_and(|it| it.change == recorded.change)
    });
    typed.map_or_else(|| recorded.to_string(), text_line).replace(['\n', '\r'], " ")
}

/// The option on offer that a change takes, if it is a choice.
pub fn chosen(change: &Change, options: impl FnOnce() -> Vec<Listing>) -> Option<Listing> {
    let Change::Choice(choice) = change else { return None };
    options().into_iter().find(|option| match choice.number {
        Some(_) => option.number == choice.number,
        None => option.number.is_some() && option.label == *choice.label,
    })
}

/// The line that follows the input which takes this option.
pub fn option_line(option: &Listing) -> Option<String> {
    let id = option.id.as_deref().map(Json::from);
    attribute_line([("id", id.as_ref()), ("tags", option.tags.as_deref())])
}

/// The lines that stand for an output. Notes are for the author, and are left out.
pub fn output_lines(output: &Output) -> Vec<String> {
    match output {
        Output::Say { text, voice, .. } => {
            let lines = text.split(['\n', '\r']).map(str::trim_end);
            let mut lines: Vec<_> = lines.filter(|line| !line.is_empty()).map(said_line).collect();
            let attributes = voice.as_ref().and_then(|it| {
                let (speaker, id, tags) = (it.speaker.as_ref(), it.id.as_ref(), it.tags.as_ref());
                attribute_line([("speaker", speaker), ("id", id), ("tags", tags)])
            });
            if attributes.is_some() && lines.is_empty() {
                lines.push(said_line(""));
            }
            lines.extend(attributes);
            lines
        }
        Output::Emit { .. } => vec![emit_line(&output.to_string())],
        Output::Note(_) => Vec::new(),
    }
}

pub fn ending_line(status: Status) -> Option<String> {
    matches!(status, Status::Won | Status::Lost | Status::Ended)
        .then(|| format!("{ENDING} {}", status.name()))
}

pub fn said_line(text: &str) -> String {
    let is_mistakable = text.is_empty()
        || text.starts_with(['#', '\\', '\u{feff}'])
        || text.starts_with(SAVE)
        || [INPUT, CHECK, EMIT, ATTRIBUTES, ENDING].iter().any(|&mark| after(mark, text).is_some())
        || setting(text).is_some();
    format!("{}{}", if is_mistakable { "\\" } else { "" }, printable(text))
}

pub fn emit_line(text: &str) -> String {
    format!("{EMIT} {}", printable(text.trim()).replace('\n', "␊")).trim_end().into()
}

/// `^ speaker="Guard" tags=["loud"]`, or nothing if none has a value.
pub fn attribute_line<'a>(
    attributes: impl IntoIterator<Item = (&'a str, Option<&'a Json>)>,
) -> Option<String> {
    let pairs = attributes.into_iter().filter_map(|(name, value)| {
        let mut value = value?.clone();
        value.sort_all_objects();
        Some(format!(" {name}={value}"))
    });
    let pairs: String = pairs.collect();
    (!pairs.is_empty()).then(|| format!("{ATTRIBUTES}{}", printable(&pairs)))
}
