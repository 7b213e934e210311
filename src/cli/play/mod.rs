//! `clew play`: the story alone, for its players.

mod commands;
mod screen;
mod slots;
mod terminal;

use std::io::{self, IsTerminal};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};

use self::commands::Command;
use self::screen::Screen;
use self::slots::{AUTOSAVE, Slots};
use self::terminal::{Event, Terminal};
use super::Verdict;
use super::world::{Played, load_translated};
use crate::engine::{Input, Line, Settings, Status};
use crate::host::atomic;
use crate::locale::Locale;
use crate::player::{Player, check_line_size};
use crate::world::{Ticks, Value};

#[derive(clap::Args)]
pub(super) struct Options {
    #[command(flatten)]
    played: Played,
    /// Start a new game, and not where you left off
    #[arg(long)]
    fresh: bool,
}

pub(super) fn run(options: &Options, settings: Settings) -> anyhow::Result<Verdict> {
    let Played { world: path, locale } = &options.played;
    let (_, world) = load_translated(path, locale.as_deref())?;
    let mut game = Game {
        player: Player::new(world, settings),
        screen: Screen::default(),
        slots: Slots::of(path),
        autosaves: io::stdin().is_terminal(),
        has_quit: false,
    };
    let is_timed = game.autosaves && game.player.machine().world().uses_time();
    let mut terminal = Terminal::open()?;
    game.screen.columns = terminal.columns;
    game.open(options.fresh);
    loop {
        terminal.print(&game.screen.take())?;
        if game.has_quit {
            return Ok(Verdict::Fine);
        }
        let (since, timer) =
            (Instant::now(), game.player.machine().next_timer().filter(|_| is_timed));
        let seconds = timer.and_then(|timer| timer.to_value().as_float());
        let event = terminal.read(seconds.map(Duration::from_secs_f64))?;
        game.screen.columns = terminal.columns;
        match event {
            Event::Line(line) if is_timed => {
                // The player has answered in time, so no timer may run out first.
                let spent = Ticks::from_value(&Value::Float(since.elapsed().as_secs_f64()));
                let most = timer.map_or(Ticks::MAX, |timer| Ticks(timer.0 - 1));
                game.act(|game| game.elapse(spent.unwrap_or(most).min(most)));
                game.act(|game| game.carry_out(&line));
            }
            Event::Line(line) => game.act(|game| game.carry_out(&line)),
            Event::Timeout => game.act(|game| timer.map_or(Ok(()), |timer| game.elapse(timer))),
            Event::End => game.has_quit = true,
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

    /// Shows why something failed, and saves the game if it has moved.
    fn act(&mut self, act: impl FnOnce(&mut Self) -> anyhow::Result<()>) {
        let wait = self.player.wait();
        if let Err(cause) = act(self) {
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

    /// The options are shown again only if something has happened.
    fn elapse(&mut self, time: Ticks) -> anyhow::Result<()> {
        if self.player.machine().status() == Status::Waiting {
            let before = self.player.machine().options();
            self.player.send(&Input::Elapse(time), Vec::new())?;
            self.screen.output(&self.player.take_output());
            if !self.screen.is_empty() || self.player.machine().options() != before {
                self.screen.position(self.player.machine());
            }
        }
        Ok(())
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
            Command::Locale if argument.is_empty() => {
                let choices = Locale::choices(&self.player.machine().world().sources).join(", ");
                self.screen.note(&format!("The locales are {choices}."));
            }
            Command::Locale => {
                self.player.set_locale(Some(argument))?;
                self.recap("The language is changed.");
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
