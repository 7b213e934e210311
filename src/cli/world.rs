//! Opens the world that a subcommand names.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;

use super::check;
use crate::engine::Settings;
use crate::files::{self, WorldFiles};
use crate::host::Workspace;
use crate::player::{find_locale, load_in};
use crate::world::World;

/// A world to play, and the language to play it in.
#[derive(clap::Args)]
pub struct Played {
    pub world: PathBuf,
    /// Play in this language, which is translated in `locale/NAME.po`
    #[arg(long, value_name = "NAME")]
    pub locale: Option<String>,
}

/// A world with its story started. Errors are shown as `check` shows them.
pub fn open(Played { world, locale }: &Played, settings: Settings) -> anyhow::Result<Workspace> {
    let files = files::read(world)?;
    let locale = find_locale(&files.sources, locale.as_deref())?;
    let workspace = Workspace::with_files(world, files, locale, settings, Arc::default(), None);
    check::require_no_errors(workspace.diagnostics(), workspace.files())?;
    Ok(workspace)
}

/// A world that has no errors. Any that it has are shown as `check` shows them.
pub fn load(path: &Path) -> anyhow::Result<(WorldFiles, Arc<World>)> {
    load_translated(path, None)
}

pub fn load_translated(
    path: &Path,
    locale: Option<&str>,
) -> anyhow::Result<(WorldFiles, Arc<World>)> {
    let files = files::read(path)?;
    let loaded = load_in(&files.sources, find_locale(&files.sources, locale)?);
    check::require_no_errors(&loaded.diagnostics, &files)?;
    Ok((files, loaded.world.context("the world cannot be loaded")?))
}
