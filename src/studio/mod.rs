//! The terminal studio.

pub mod editor;
pub mod picker;
pub mod text;
pub mod theme;

use std::path::PathBuf;

use crate::engine::Settings;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// With none, the start screen offers the samples.
    pub world: Option<PathBuf>,
    pub settings: Settings,
    /// Start without the timeline, breakpoints and unsaved buffers of the last run.
    pub fresh: bool,
    /// The loopback port on which a game may connect.
    pub listen: Option<u16>,
}

/// Takes over the terminal until the author quits.
pub fn run(_options: Options) -> anyhow::Result<()> {
    anyhow::bail!("the studio is not built yet")
}
