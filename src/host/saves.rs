//! Save games on disk.

use std::fs;
use std::path::Path;

use serde_json::Value as Json;

use super::atomic;
use crate::engine::{Refusal, RefusalCode, Save};
use crate::files::MAX_WORLD_BYTES;

fn about(path: &Path, problem: impl std::fmt::Display) -> Refusal {
    RefusalCode::BadFile.because(format!("{}: {problem}", path.display()))
}

/// The save, and the JSON that it was read from.
pub fn read(path: &Path) -> Result<(Save, Json), Refusal> {
    let metadata = path.metadata().map_err(|cause| about(path, cause))?;
    if !metadata.is_file() || metadata.len() > MAX_WORLD_BYTES {
        return Err(about(
            path,
            format!("a save is a file of {} MiB at most.", MAX_WORLD_BYTES >> 20),
        ));
    }
    let text = fs::read_to_string(path).map_err(|cause| about(path, cause))?;
    let save = Save::parse(&text).map_err(|refusal| about(path, refusal))?;
    Ok((save, serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default()))
}

/// Only a save that this Clew can read is ever replaced, so a slip of the name destroys nothing.
pub fn write(path: &Path, save: &Json) -> Result<(), Refusal> {
    if path.metadata().is_ok_and(|file| file.len() > 0) && read(path).is_err() {
        return Err(about(
            path,
            "this exists and is not a save that can be read, so it is left alone. Choose another name.",
        ));
    }
    atomic::write(path, format!("{save:#}\n").as_bytes()).map_err(|cause| about(path, cause))
}
