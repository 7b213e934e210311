//! Reads a world's files out of a zip, without writing anything to disk.

use std::fs::File;
use std::io::BufReader;

use zip::ZipArchive;

use super::collector::{Collector, MAX_ENTRIES, ReadError};
use super::paths::belongs_to_world;
use crate::source::FileKind;

pub const LINK: &str =
    "this is a symbolic link, which a zip cannot follow: zip what it leads to instead";
pub const ENCRYPTED: &str = "this file is encrypted: zip the world again without a password";

type Archive = ZipArchive<BufReader<File>>;

/// An entry's position in the zip, and its path.
type Entry = (usize, String);

pub fn collect(
    name: &str,
    file: File,
    is_wanted: fn(&str) -> bool,
    found: &mut Collector,
) -> Result<(), ReadError> {
    let mut archive = match open(file) {
        Ok(archive) => archive,
        Err(cause) => {
            return found.refuse(name, format!("this zip is damaged, or is not a zip ({cause})"));
        }
    };
    if archive.len() > MAX_ENTRIES {
        return Err(ReadError::TooManyEntries(found.origin.into()));
    }
    let entries = entries(&archive);
    let top = top_folder(&entries).unwrap_or_default();
    collect_under(top, &entries, &mut archive, is_wanted, found)?;
    // With a README beside the folder, the world's paths may start from either level.
    let is_named_in_full =
        |(_, path): &Entry| FileKind::of(path) == Some(FileKind::Lua) && found.json_mentions(path);
    if entries.iter().any(|(_, path)| !path.starts_with(top))
        && found.json_mentions(top)
        && entries.iter().any(is_named_in_full)
    {
        *found = Collector::new(found.origin);
        collect_under("", &entries, &mut archive, is_wanted, found)?;
    }
    Ok(())
}

pub fn open(file: File) -> zip::result::ZipResult<Archive> {
    ZipArchive::new(BufReader::new(file))
}

pub fn entries(archive: &Archive) -> Vec<Entry> {
    (0..)
        .zip(archive.file_names())
        .filter_map(|(index, path)| Some((index, path.ok()?.replace('\\', "/"))))
        .map(|(index, path)| (index, path.trim_start_matches("./").to_owned()))
        .filter(|(_, path)| is_content(path))
        .collect()
}

/// Whether an entry is a symbolic link, and whether it is encrypted.
pub fn link_and_encryption(archive: &Archive, index: usize) -> (bool, bool) {
    archive.by_index_data(index).map_or((false, false), |it| (it.is_symlink(), it.encrypted()))
}

fn collect_under(
    root: &str,
    entries: &[Entry],
    archive: &mut Archive,
    is_wanted: fn(&str) -> bool,
    found: &mut Collector,
) -> Result<(), ReadError> {
    for (index, path) in entries {
        let Some(path) = path.strip_prefix(root) else { continue };
        let (is_link, is_encrypted) = link_and_encryption(archive, *index);
        if is_link && (is_wanted(path) || may_be_folder(path, is_wanted)) {
            found.refuse(path, LINK)?;
        } else if is_wanted(path) && is_encrypted {
            found.refuse(path, ENCRYPTED)?;
        } else if is_wanted(path) {
            match archive.by_index(*index) {
                Ok(entry) => found.read(path, entry.size(), entry)?,
                Err(cause) => found.refuse(path, format!("the zip is damaged here ({cause})"))?,
            }
        }
    }
    Ok(())
}

/// Whether a link could stand for a folder of wanted files. `LICENSE` and `notes.txt` could not.
fn may_be_folder(path: &str, is_wanted: fn(&str) -> bool) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    !name.contains('.') && name.contains(char::is_lowercase) && is_wanted(&format!("{path}/a.json"))
}

/// Leaves out folders, what macOS adds to its zips, and paths that climb out of the zip.
fn is_content(path: &str) -> bool {
    let is_foreign = |part| matches!(part, "" | ".." | "__MACOSX" | ".DS_Store");
    !path.split('/').any(is_foreign)
}

/// The folder, with its slash, that holds all of the world's files and playthroughs.
pub fn top_folder(entries: &[Entry]) -> Option<&str> {
    let paths = || entries.iter().map(|(_, path)| path.as_str());
    let is_of_world = |path: &&str| belongs_to_world(path) || path.ends_with(".play");
    shared_folder(paths()).or_else(|| shared_folder(paths().filter(is_of_world)))
}

fn shared_folder<'a>(mut paths: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let first = paths.next()?;
    let folder = &first[..=first.find('/')?];
    paths.all(|path| path.starts_with(folder)).then_some(folder)
}
