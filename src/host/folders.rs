//! Where Clew keeps what it remembers between runs.

use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use crate::source::Digest;

/// Clew's folder under the user's state folder.
fn state_home() -> Option<PathBuf> {
    let strategy = etcetera::choose_base_strategy().ok()?;
    Some(strategy.state_dir().unwrap_or_else(|| strategy.data_dir()).join("clew"))
}

/// Clew's folder under the user's data folder.
pub(super) fn data_home() -> Option<PathBuf> {
    Some(etcetera::choose_base_strategy().ok()?.data_dir().join("clew"))
}

/// The folder for one world's timeline, breakpoints and unsaved buffers. It may not exist yet.
pub fn state_folder(world: &Path) -> Option<PathBuf> {
    let path = world.canonicalize().ok()?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let digest = Digest::of(&path.to_string_lossy());
    Some(state_home()?.join("worlds").join(format!("{name:.40}-{digest:016x}")))
}
