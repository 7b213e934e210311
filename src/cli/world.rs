//! Opens the world that a subcommand names.

use std::path::Path;
use std::sync::Arc;

use anyhow::Context;

use super::check;
use crate::engine::Settings;
use crate::files::{self, WorldFiles};
use crate::host::Workspace;
use crate::world::World;

/// A world with its story started. Errors are shown as `check` shows them.
pub fn open(path: &Path, settings: Settings) -> anyhow::Result<Workspace> {
    let workspace = Workspace::open(path, settings)?;
    check::require_no_errors(workspace.diagnostics(), workspace.files())?;
    Ok(workspace)
}

/// A world that has no errors. Any that it has are shown as `check` shows them.
pub fn load(path: &Path) -> anyhow::Result<(WorldFiles, Arc<World>)> {
    let files = files::read(path)?;
    let loaded = crate::load::load(&files.sources);
    check::require_no_errors(&loaded.diagnostics, &files)?;
    Ok((files, loaded.world.context("the world cannot be loaded")?))
}
