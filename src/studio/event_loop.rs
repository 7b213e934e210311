//! Joins the app to the terminal. It sleeps until something happens.

use std::path::PathBuf;

use anyhow::bail;
use crossbeam_channel::{after, never, select_biased};

use super::app::{App, Effect};
use super::config::Config;
use super::events::{Events, Wake};
use super::picker::Step;
use super::start::StartScreen;
use super::terminal::Terminal;

/// Updates that come faster than frames can be drawn share one, up to this many.
const MOST_UPDATES: usize = 256;

/// Shows the start screen. `None` if the author leaves without choosing.
pub fn choose_world(
    config: &mut Config,
    terminal: &mut Terminal,
    events: &Events,
) -> anyhow::Result<Option<PathBuf>> {
    let mut screen = StartScreen::default();
    loop {
        terminal.use_mouse(config.uses_mouse)?;
        terminal.draw(|frame| screen.draw(frame, &config.theme))?;
        match events.wakes.recv()? {
            Wake::Input(input) => {
                match input.events.iter().map(|it| screen.handle(it)).find(|it| *it != Step::Open) {
                    Some(Step::Picked(world)) => return Ok(Some(world)),
                    Some(_) => return Ok(None),
                    None => {}
                }
            }
            Wake::ConfigChanged => config.reload(),
            #[cfg(unix)]
            Wake::Continued => terminal.resume()?,
            Wake::Terminated => return Ok(None),
        }
    }
}

pub fn run(app: &mut App, terminal: &mut Terminal, events: &Events) -> anyhow::Result<()> {
    let (updates, editor) = (app.updates().clone(), app.editor_wakeups().clone());
    loop {
        terminal.use_mouse(app.config.uses_mouse)?;
        if app.is_worth_drawing() {
            terminal.draw(|frame| app.draw(frame))?;
        }
        // Kept to the end of the turn, so that an outside editor has the keyboard to itself.
        let mut typed = None;
        select_biased! {
            recv(events.wakes) -> wake => match wake? {
                Wake::Input(input) => typed.insert(input).events.iter().for_each(|event| app.handle(event)),
                Wake::ConfigChanged => app.reload_config(),
                #[cfg(unix)]
                Wake::Continued => terminal.resume()?,
                Wake::Terminated => return Ok(()),
            },
            recv(editor) -> _ => app.poll_editor(),
            recv(updates) -> update => match update {
                Ok(update) => app.take(update),
                Err(_) => bail!("the story's thread stopped; unsaved edits were kept"),
            },
            recv(app.next_tick().map_or_else(never, after)) -> _ => app.tick(),
        }
        updates.try_iter().take(MOST_UPDATES).for_each(|update| app.take(update));
        for effect in app.take_effects() {
            match effect {
                Effect::Quit => return Ok(()),
                Effect::Redraw => terminal.resume()?,
                Effect::Suspend => terminal.suspend()?,
                Effect::Copy(text) => terminal.copy(&text)?,
                Effect::EditOutside { path, line } => {
                    if let Err(error) = events.ignoring_interrupts(|| terminal.edit(&path, line)) {
                        app.fail(&format!("{error:#}"));
                    }
                    app.check_files();
                }
            }
        }
    }
}
