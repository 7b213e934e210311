//! `clew play`: the story alone, for its players.

mod commands;
mod screen;
mod slots;

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;

use self::commands::Command;
use self::screen::Screen;
use self::slots::{AUTOSAVE, Slots};
use super::Verdict;
use crate::engine::{Input, Line, Settings};
use crate::host::atomic;
use crate::player::{Player, check_line_size};

#[derive(clap::Args)]
pub(super) struct Options {
    world: PathBuf,
    /// Start a new game, and not where you left off
    #[arg(long)]
    fresh: bool,
}

pub(super) fn run(options: &Options, settings: Settings) -> anyhow::Result<Verdict> {
    let (_, world) = super::load(&options.world)?;
    let mut game = Game {
        player: Player::new(world, settings),
        screen: Screen::default(),
        slots: Slots::of(&options.world),
        autosaves: io::stdin().is_terminal(),
        has_quit: false,
    };
    let mut editor = DefaultEditor::new()?;
    game.screen.columns = editor.dimensions().map(|(columns, _)| columns.into());
    game.open(options.fresh);
    loop {
        write!(anstream::stdout(), "{}", game.screen.take())?;
        if game.has_quit {
            return Ok(Verdict::Fine);
        }
        match editor.readline("> ") {
            Ok(line) => {
                editor.add_history_entry(&line)?;
                writeln!(io::stdout())?;
                game.screen.columns = editor.dimensions().map(|(columns, _)| columns.into());
                game.line(&line);
            }
            Err(ReadlineError::Eof | ReadlineError::Interrupted) => game.has_quit = true,
            Err(cause) => return Err(cause.into()),
        }
    }
}

struct Game {
    player: Player,
    screen: Screen,
    slots: Slots,
    /// Off for piped input, which should play the same each time, and once saving has failed.
    autosaves: bool,
    has_quit: bool,
}

impl Game {
    fn open(&mut self, is_fresh: bool) {
        self.screen.note("Type `:help` for undo, saves and more.");
        if self.autosaves && !is_fresh && self.slots.exists(AUTOSAVE) {
            match self.slots.load(AUTOSAVE, &mut self.player) {
                Ok(()) => {
                    return self.recap("You are where you left off. `:restart` starts again.");
                }
                Err(cause) => self.screen.warn(&format!("{cause:#}")),
            }
        }
        self.show();
    }

    fn line(&mut self, line: &str) {
        let wait = self.player.wait();
        if let Err(cause) = self.carry_out(line) {
            self.screen.warn(&format!("{cause:#}"));
        }
        if self.autosaves
            && self.player.wait() != wait
            && let Err(cause) = self.slots.save(AUTOSAVE, &self.player)
        {
            self.autosaves = false;
            self.screen.warn(&format!("The game is no longer saved as you play. {cause:#}"));
        }
    }

    fn carry_out(&mut self, line: &str) -> anyhow::Result<()> {
        if line.trim().is_empty() && self.player.machine().question().is_none() {
            self.screen.position(self.player.machine());
            return Ok(());
        }
        check_line_size(line)?;
        let input = match Line::parse(line)? {
            Line::Input(input) => input,
            Line::Debug(text) => {
                let unknown = || format!("There is no command `:{text:.40}`. `:help` lists them.");
                return self.command(commands::parse(text).with_context(unknown)?);
            }
        };
        match (self.player.send(&input, Vec::new()), &input) {
            (Ok(()), _) => self.show(),
            // The colon can be left out, where the story has no use for the word.
            (Err(refusal), Input::Text(text)) => {
                self.command(commands::parse(text).filter(|it| it.1.is_empty()).ok_or(refusal)?)?;
            }
            (Err(refusal), _) => bail!(refusal),
        }
        Ok(())
    }

    fn command(&mut self, (command, argument): (Command, &str)) -> anyhow::Result<()> {
        let or = |default| if argument.is_empty() { default } else { argument };
        match command {
            Command::Undo => {
                self.player.undo()?;
                self.recap("Undone.");
            }
            Command::Save => {
                self.slots.save(or(slots::DEFAULT), &self.player)?;
                self.screen.note(&format!("Saved as `{}`.", or(slots::DEFAULT)));
            }
            Command::Load => {
                self.slots.load(or(slots::DEFAULT), &mut self.player)?;
                self.recap("Loaded.");
            }
            Command::Saves => match self.slots.names() {
                names if names.is_empty() => self.screen.note("There are no saved games."),
                names => self.screen.note(&names.join("\n")),
            },
            Command::Restart => {
                self.player.restart(None);
                self.show();
            }
            Command::Transcript => {
                self.screen.turns(&self.player.transcript()?);
                self.screen.position(self.player.machine());
            }
            Command::Report => self.report(Path::new(or("report.play")))?,
            Command::Help => self.screen.note(&commands::help().collect::<Vec<_>>().join("\n")),
            Command::Quit => self.has_quit = true,
        }
        Ok(())
    }

    fn report(&mut self, path: &Path) -> anyhow::Result<()> {
        let name = path.display();
        if path.exists() {
            bail!("{name} exists. Give another name, as in `:report second.play`.");
        }
        atomic::write(path, self.player.playthrough()?.as_bytes()).context(name.to_string())?;
        self.screen.note(&format!("Wrote {name}. The author can open it with `--replay`."));
        Ok(())
    }

    fn show(&mut self) {
        self.screen.output(&self.player.take_output());
        self.screen.position(self.player.machine());
    }

    /// After a jump, shows the last turn again, so that the player knows where they are.
    fn recap(&mut self, note: &str) {
        self.screen.note(note);
        let turns = self.player.transcript().unwrap_or_default();
        let last = turns.iter().rposition(|turn| turn.input.is_some()).unwrap_or(0);
        self.screen.turns(&turns[last..]);
        self.screen.notes(&self.player.take_output());
        self.screen.position(self.player.machine());
    }
}
