//! A player's saved games for one world.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};

use crate::host::{saves, state_folder};
use crate::player::Player;

/// Written after every move, and loaded at the next visit.
pub const AUTOSAVE: &str = "autosave";
pub const DEFAULT: &str = "game";

pub struct Slots {
    folder: Option<PathBuf>,
}

impl Slots {
    pub fn of(world: &Path) -> Self {
        Self { folder: state_folder(world).map(|folder| folder.join("saves")) }
    }

    pub fn save(&self, name: &str, player: &Player) -> anyhow::Result<()> {
        let path = self.path(name)?;
        if let Some(folder) = self.folder.as_ref().filter(|folder| path.starts_with(folder)) {
            fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
        }
        Ok(saves::write(&path, &player.save_with_history())?)
    }

    pub fn load(&self, name: &str, player: &mut Player) -> anyhow::Result<()> {
        if !self.exists(name) {
            bail!("There is no saved game `{name}`. `:saves` lists them.");
        }
        Ok(player.load(&saves::read(&self.path(name)?)?.1)?)
    }

    pub fn exists(&self, name: &str) -> bool {
        self.path(name).is_ok_and(|path| path.exists())
    }

    pub fn names(&self) -> Vec<String> {
        let entries = self.folder.iter().filter_map(|folder| fs::read_dir(folder).ok()).flatten();
        let name = |entry: fs::DirEntry| {
            Some(entry.file_name().to_str()?.strip_suffix(".json")?.to_owned())
        };
        let mut names: Vec<_> = entries.flatten().filter_map(name).collect();
        names.sort();
        names
    }

    /// A name that looks like a path is a file of the player's own.
    fn path(&self, name: &str) -> anyhow::Result<PathBuf> {
        if name.contains(['/', '\\']) || name.ends_with(".json") {
            return Ok(name.into());
        }
        let folder = self.folder.as_ref().context("There is no home folder to keep saves in.")?;
        Ok(folder.join(format!("{name}.json")))
    }
}
