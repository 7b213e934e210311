//! The worlds that are built into the binary, and the copies of them that an author can edit.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use include_dir::{Dir, DirEntry, include_dir};

use super::folders::data_home;

#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub name: &'static str,
    /// One line, short enough for an 80-column screen.
    pub summary: &'static str,
    files: &'static Dir<'static>,
}

/// In the order in which a newcomer should meet them.
pub static SAMPLES: &[Sample] = &[
    Sample {
        name: "lighthouse",
        summary: "Rooms, puzzles, a spell with dice, and a lens in Lua",
        files: &include_dir!("$CARGO_MANIFEST_DIR/sample_worlds/lighthouse"),
    },
    Sample {
        name: "marrow",
        summary: "A mystery with a clock, a shop, a quest and talk in Lua",
        files: &include_dir!("$CARGO_MANIFEST_DIR/sample_worlds/marrow"),
    },
    Sample {
        name: "ferry",
        summary: "Rooms in JSON, scenes in ink, and a fare in Lua",
        files: &include_dir!("$CARGO_MANIFEST_DIR/sample_worlds/ferry"),
    },
    Sample {
        name: "manor",
        summary: "A full parser game on the standard library",
        files: &include_dir!("$CARGO_MANIFEST_DIR/sample_worlds/manor"),
    },
    Sample {
        name: "frontier",
        summary: "An action game's quests, timers and barks, run by events",
        files: &include_dir!("$CARGO_MANIFEST_DIR/sample_worlds/frontier"),
    },
    Sample {
        name: "cellar",
        summary: "Three rooms and three bugs, for the explorer to find",
        files: &include_dir!("$CARGO_MANIFEST_DIR/sample_worlds/cellar"),
    },
];

static STARTER: Dir = include_dir!("$CARGO_MANIFEST_DIR/sample_worlds/starter");
static INK_STARTER: Dir = include_dir!("$CARGO_MANIFEST_DIR/sample_worlds/ink_starter");

impl Sample {
    /// The user's own copy, which is made the first time and is theirs to edit from then on.
    pub fn unpack(&self) -> anyhow::Result<PathBuf> {
        let home = data_home().context("there is no home folder to keep the sample in")?;
        self.unpack_under(&home.join("samples"))
    }

    /// Writes a fresh copy, by the rules of [`new_world`].
    pub fn copy_to(&self, folder: &Path) -> anyhow::Result<()> {
        create(self.files, folder)
    }

    fn unpack_under(&self, parent: &Path) -> anyhow::Result<PathBuf> {
        let folder = parent.join(self.name);
        if first_entry(&folder)?.is_none() {
            self.copy_to(&folder)?;
        }
        Ok(folder)
    }
}

/// Writes the starter world into a folder that is new, or holds only hidden things such as `.git`.
pub fn new_world(folder: &Path) -> anyhow::Result<()> {
    create(&STARTER, folder)
}

/// The same, for a story in ink.
pub fn new_ink_story(folder: &Path) -> anyhow::Result<()> {
    create(&INK_STARTER, folder)
}

fn create(files: &Dir, folder: &Path) -> anyhow::Result<()> {
    if let Some(entry) = first_entry(folder)? {
        bail!("{} already holds {entry}: name a new or empty folder", folder.display());
    }
    write_tree(files, folder).with_context(|| format!("cannot write {}", folder.display()))
}

/// The name of something in the folder that is not hidden.
fn first_entry(folder: &Path) -> anyhow::Result<Option<String>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        read => read.with_context(|| format!("cannot use {} as a folder", folder.display()))?,
    };
    let names = entries.flatten().map(|entry| entry.file_name().to_string_lossy().into_owned());
    Ok(names.filter(|name| !name.starts_with('.')).min())
}

/// The files are gathered out of sight first, so that a full disk leaves no half of a world.
fn write_tree(files: &Dir, folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let draft = tempfile::Builder::new().prefix(".clew-").tempdir_in(folder)?;
    files.extract(draft.path())?;
    let mut paths = files.entries().iter().map(DirEntry::path);
    paths.try_for_each(|path| fs::rename(draft.path().join(path), folder.join(path)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_world_may_share_its_folder_with_hidden_files_only() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(".gitignore"), "").unwrap();
        new_world(folder.path()).unwrap();
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), STARTER.entries().len() + 1);

        let story = folder.path().join("story.json");
        fs::write(&story, "mine").unwrap();
        let refusal = new_world(folder.path()).unwrap_err().to_string();
        assert!(refusal.ends_with("already holds scripts: name a new or empty folder"));
        assert!(new_world(&story).unwrap_err().to_string().ends_with("as a folder"));
        assert_eq!(fs::read_to_string(story).unwrap(), "mine");
    }

    #[test]
    fn unpacking_again_keeps_edits_and_deletions() {
        let home = tempfile::tempdir().unwrap();
        let folder = SAMPLES[0].unpack_under(home.path()).unwrap();
        fs::write(folder.join("story.json"), "mine").unwrap();
        fs::remove_file(folder.join("scripts/lens.lua")).unwrap();
        assert_eq!(SAMPLES[0].unpack_under(home.path()).unwrap(), folder);
        assert_eq!(fs::read_to_string(folder.join("story.json")).unwrap(), "mine");
        assert!(!folder.join("scripts/lens.lua").exists());
    }
}
