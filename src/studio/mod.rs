//! The terminal studio.

mod app;
#[cfg(feature = "bench")]
pub mod bench;
mod commands;
mod config;
mod connection;
pub mod editor;
mod event_loop;
mod events;
mod footer;
mod header;
mod help;
mod input;
mod key;
mod keymap;
mod layout;
mod overlay;
mod panes;
pub mod picker;
mod stage;
mod start;
mod terminal;
pub mod theme;
mod widgets;

use std::path::PathBuf;

use self::app::App;
use self::config::{Config, Environment};
use self::events::Events;
use self::terminal::Terminal;
use crate::engine::Settings;
use crate::host::{WorkerOptions, state_folder};
use crate::source::columns as text;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// With none, the start screen offers the samples.
    pub world: Option<PathBuf>,
    pub settings: Settings,
    /// Start without the timeline, breakpoints and unsaved buffers of the last run.
    pub fresh: bool,
    /// The loopback port on which a game may connect.
    pub listen: Option<u16>,
    /// A playthrough to open at its end.
    pub replay: Option<PathBuf>,
    /// The language to play in.
    pub locale: Option<String>,
}

/// Takes over the terminal until the author quits.
pub fn run(
    Options { world, settings, fresh, listen, replay, locale }: Options,
) -> anyhow::Result<()> {
    let mut config = Config::load(Environment::of_user());
    let mut terminal = Terminal::take()?;
    let events = Events::start(config.folder())?;
    let world = match world {
        Some(world) => Some(world),
        None => event_loop::choose_world(&mut config, &mut terminal, &events)?,
    };
    let Some(world) = world else { return Ok(()) };
    let state_folder = state_folder(&world);
    let options =
        WorkerOptions { world, settings, state_folder, fresh, watch: true, listen, replay, locale };
    event_loop::run(&mut App::open(options, config)?, &mut terminal, &events)
}
