//! The debugger's commands: one table for parsing, help and completion.

use std::str::FromStr;

use crate::engine::{Refusal, RefusalCode};
use crate::source::{did_you_mean, fold};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    Step,
    Next,
    Finish,
    Continue,
    Back,
    Rewind,
    Undo,
    Redo,
    Restart,
    Break,
    Delete,
    Watch,
    Display,
    Print,
    Lua,
    Stack,
    Frame,
    Do,
    Roll,
    Elapse,
    Why,
    Who,
    Reach,
    Reload,
    Save,
    Load,
    Record,
    Locale,
    Help,
    Quit,
}

#[derive(Clone, Copy, Debug)]
pub struct CommandInfo {
    pub verb: Verb,
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    /// What follows the name. It is required unless it starts with `[`.
    pub usage: &'static str,
    pub summary: &'static str,
}

const fn command(
    verb: Verb,
    name: &'static str,
    aliases: &'static [&'static str],
    usage: &'static str,
    summary: &'static str,
) -> CommandInfo {
    CommandInfo { verb, name, aliases, usage, summary }
}

#[rustfmt::skip]
pub const COMMANDS: &[CommandInfo] = &[
    command(Verb::Step, "step", &["s"], "", "Run one block or Lua line, into calls. At a wait, stop the next input at its first block"),
    command(Verb::Next, "next", &["n"], "", "Run one block or Lua line, over calls"),
    command(Verb::Finish, "finish", &["out"], "", "Run until this call returns"),
    command(Verb::Continue, "continue", &["c"], "", "Run to the next breakpoint or wait"),
    command(Verb::Back, "back", &[], "", "Go one step backwards"),
    command(Verb::Rewind, "rewind", &[], "", "Go backwards to the last breakpoint or watch hit"),
    command(Verb::Undo, "undo", &["u"], "", "Take back one input"),
    command(Verb::Redo, "redo", &[], "", "Play the next recorded input again"),
    command(Verb::Restart, "restart", &[], "", "Go to the start, keeping what was played for redo"),
    command(Verb::Break, "break", &["b"], "[FILE:LINE | ACTION | event NAME] [if EXPR]", "Set a breakpoint, or list them"),
    command(Verb::Delete, "delete", &["d"], "[N]", "Remove a breakpoint, watch or display, or all breakpoints and watches"),
    command(Verb::Watch, "watch", &[], "EXPR", "Stop when a value changes"),
    command(Verb::Display, "display", &[], "EXPR", "Keep a value on show"),
    command(Verb::Print, "print", &["p"], "EXPR", "Show a value in the selected frame"),
    command(Verb::Lua, "lua", &[], "CODE", "Evaluate Lua in the selected frame, changing nothing"),
    command(Verb::Stack, "stack", &["bt"], "", "List the running calls"),
    command(Verb::Frame, "frame", &["f"], "N", "Select a call from the stack"),
    command(Verb::Do, "do", &[], "BLOCK | lua CODE", "Run a block or Lua now, and record it"),
    command(Verb::Roll, "roll", &[], "N", "Force the next roll"),
    command(Verb::Elapse, "elapse", &[], "N", "Let time pass, as a game does"),
    command(Verb::Why, "why", &[], "TEXT", "Explain why an option, command, event or quest is or isn't on offer"),
    command(Verb::Who, "who", &[], "PATH", "List the writes to a variable or attribute"),
    command(Verb::Reach, "reach", &[], "FILE:LINE", "Search for inputs that lead to a line, and play them"),
    command(Verb::Reload, "reload", &[], "[keep]", "Read the files again and replay, or keep the state without replaying"),
    command(Verb::Save, "save", &[], "FILE", "Write a save game"),
    command(Verb::Load, "load", &[], "FILE", "Open a save game"),
    command(Verb::Record, "record", &[], "NAME", "Write this branch as tests/NAME.play"),
    command(Verb::Locale, "locale", &[], "[NAME]", "Play in another language, or in the source's"),
    command(Verb::Help, "help", &[], "", "List these commands"),
    command(Verb::Quit, "quit", &["q"], "", "Leave"),
];

impl Verb {
    pub fn info(self) -> &'static CommandInfo {
        &COMMANDS[self as usize]
    }
}

/// A debugger command as it was typed, without its colon.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Command {
    pub verb: Verb,
    pub argument: String,
}

impl FromStr for Command {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        let text = text.trim();
        let (name, argument) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let name = fold(name);
        let Some(info) =
            COMMANDS.iter().find(|info| info.name == name || info.aliases.contains(&&*name))
        else {
            let hint = did_you_mean(&name, COMMANDS.iter().map(|info| info.name));
            let hint = if hint.is_empty() { ". `help` lists them." } else { &hint };
            return RefusalCode::BadCommand
                .refuse(format!("There is no debugger command `{name:.40}`{hint}"));
        };
        let is_needed = !info.usage.is_empty() && !info.usage.starts_with('[');
        match argument.trim() {
            "" if is_needed => RefusalCode::BadCommand
                .refuse(format!("The command is `{} {}`.", info.name, info.usage)),
            argument if info.usage.is_empty() && !argument.is_empty() => {
                RefusalCode::BadCommand.refuse(format!("`{}` takes nothing after it.", info.name))
            }
            argument => Ok(Self { verb: info.verb, argument: argument.into() }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_is_in_the_order_of_the_verbs() {
        assert!(COMMANDS.iter().all(|info| info.verb.info().name == info.name));
    }
}
