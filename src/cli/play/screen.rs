//! Lays a story out for reading: wrapped, styled, and without anything meant for its author.

use std::fmt::Write;

use clap::builder::styling::{AnsiColor, Style};

use crate::engine::{ListingKind, Machine, Output, Status};
use crate::player::Turn;
use crate::source::columns;

/// Longer lines are hard to read.
const MAX_WIDTH: usize = 88;
const MIN_WIDTH: usize = 20;

const PLAIN: Style = Style::new();
const STRONG: Style = Style::new().bold();
const FAINT: Style = Style::new().dimmed();
const NUMBER: Style = AnsiColor::Cyan.on_default();
const WARNING: Style = AnsiColor::Yellow.on_default();

/// Text with escape codes, gathered until it is printed.
#[derive(Default)]
pub struct Screen {
    text: String,
    /// The terminal's width, if it is one.
    pub columns: Option<usize>,
}

impl Screen {
    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    pub fn take(&mut self) -> String {
        std::mem::take(&mut self.text)
    }

    pub fn output(&mut self, output: &[Output]) {
        for output in output {
            let Output::Say { text, voice, .. } = output else { continue };
            let speaker = voice.as_ref().and_then(|voice| voice.speaker.as_ref()?.as_str());
            let lead = speaker.map(|speaker| format!("{speaker}: ")).unwrap_or_default();
            if !text.trim().is_empty() {
                self.wrap((STRONG, &lead), (PLAIN, text), 0);
                self.gap();
            }
        }
    }

    /// After a load, these say how the save was fitted to a changed story.
    pub fn notes(&mut self, output: &[Output]) {
        for output in output {
            if let Output::Note(text) = output {
                self.note(text);
            }
        }
    }

    pub fn turns(&mut self, turns: &[Turn]) {
        for Turn { input, output } in turns {
            if let Some(input) = input {
                self.wrap((FAINT, "> "), (FAINT, input), 2);
                self.gap();
            }
            self.output(output);
        }
    }

    /// What the story now wants. Commands are left for the player to find, as in any parser game.
    pub fn position(&mut self, machine: &Machine) {
        let ending = match (machine.status(), machine.fault()) {
            (_, Some(fault)) => {
                let at = machine.world().sources.locate(fault.span);
                self.warn(&format!("The story has a mistake at {at}: {}", fault.message));
                return self.note("`:undo` goes back, and `:report` writes a file for the author.");
            }
            (Status::Won, _) => "You have won.",
            (Status::Lost, _) => "You have lost.",
            (Status::Ended, _) => "The end.",
            _ => return self.options(machine),
        };
        self.wrap((PLAIN, ""), (STRONG, &format!("*** {ending} ***")), 0);
        self.gap();
        self.note("You can `:undo`, `:load`, `:restart` or `:quit`.");
    }

    fn options(&mut self, machine: &Machine) {
        if let Some(question) = machine.question() {
            self.wrap((STRONG, &question.text), (FAINT, &format!(" ({})", question.wanted())), 0);
            return self.gap();
        }
        let options = machine.options();
        for option in &options {
            let Some(number) = option.number else { continue };
            let lead = format!("{number:>3}. ");
            self.wrap((NUMBER, &lead), (PLAIN, &option.label), lead.len());
        }
        if options.iter().any(|option| option.number.is_some()) {
            self.gap();
        } else if !options.is_empty() && options.iter().all(|it| it.kind != ListingKind::Command) {
            let events: Vec<_> =
                options.iter().map(|it| format!("`!{}`", it.signature())).collect();
            self.note(&format!("The story waits for a game's event: {}.", events.join(", ")));
        }
    }

    /// Something that Clew says, and not the story.
    pub fn note(&mut self, text: &str) {
        self.wrap((PLAIN, ""), (FAINT, text), 0);
        self.gap();
    }

    pub fn warn(&mut self, text: &str) {
        self.wrap((PLAIN, ""), (WARNING, text), 0);
        self.gap();
    }

    fn gap(&mut self) {
        self.text.push('\n');
    }

    /// Wraps a lead and a text as one paragraph, whose later rows are indented.
    fn wrap(
        &mut self,
        (lead_style, lead): (Style, &str),
        (style, text): (Style, &str),
        indent: usize,
    ) {
        let width = self.columns.map_or(MAX_WIDTH, |columns| columns.saturating_sub(1));
        let paragraph = format!("{lead}{text}");
        let rows =
            columns::wrap(&paragraph, width.clamp(MIN_WIDTH, MAX_WIDTH).saturating_sub(indent));
        for (number, row) in rows.into_iter().enumerate() {
            let split = lead.len().clamp(row.start, row.end);
            let lead = columns::one_line(&paragraph[row.start..split]);
            let text = columns::one_line(paragraph[split..row.end].trim_end());
            let margin = " ".repeat(if number == 0 { 0 } else { indent });
            // Writing to a string cannot fail.
            let _ = writeln!(
                self.text,
                "{margin}{lead_style}{lead}{lead_style:#}{style}{text}{style:#}"
            );
        }
    }
}
