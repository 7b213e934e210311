//! What a player can ask of `clew play` itself: one table for parsing and help.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Undo,
    Save,
    Load,
    Saves,
    Restart,
    Transcript,
    Locale,
    Report,
    Help,
    Quit,
}

/// Each with its names, what may follow them, and its job.
const COMMANDS: &[(Command, &[&str], &str, &str)] = &[
    (Command::Undo, &["undo"], "", "Take back your last move"),
    (Command::Save, &["save"], "[NAME]", "Save the game"),
    (Command::Load, &["load", "restore"], "[NAME]", "Go back to a saved game"),
    (Command::Saves, &["saves"], "", "List the saved games"),
    (Command::Restart, &["restart"], "", "Start again"),
    (Command::Transcript, &["transcript"], "", "Show the story so far"),
    (Command::Locale, &["locale", "language"], "[NAME]", "Change the language, or list them"),
    (Command::Report, &["report"], "[FILE]", "Write your moves to a file, for the author"),
    (Command::Help, &["help"], "", "List these commands"),
    (Command::Quit, &["quit", "q"], "", "Leave"),
];

/// The command that a line without its colon names, and what follows it.
pub fn parse(line: &str) -> Option<(Command, &str)> {
    let (word, rest) = line.trim().split_once(' ').unwrap_or((line.trim(), ""));
    let (command, _, usage, _) = COMMANDS
        .iter()
        .find(|(_, names, ..)| names.iter().any(|it| it.eq_ignore_ascii_case(word)))?;
    (rest.is_empty() || !usage.is_empty()).then_some((*command, rest.trim()))
}

pub fn help() -> impl Iterator<Item = String> {
    COMMANDS
        .iter()
        .map(|(_, names, usage, job)| format!("{:<16}{job}", format!(":{} {usage}", names[0])))
}
