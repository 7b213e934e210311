//! Reads a world's files out of a zip, without writing anything to disk.

use std::fs::File;
use std::io::BufReader;

use zip::ZipArchive;

use super::{Collector, MAX_ENTRIES, ReadError};

pub fn collect(
    name: &str,
    file: File,
    is_wanted: fn(&str) -> bool,
    found: &mut Collector,
) -> Result<(), ReadError> {
    let mut archive = match ZipArchive::new(BufReader::new(file)) {
        Ok(archive) => archive,
        Err(cause) => {
            return found.refuse(name, format!("this zip is damaged, or is not a zip ({cause})"));
        }
    };
    if archive.len() > MAX_ENTRIES {
        return Err(ReadError::TooManyEntries(found.origin.into()));
    }
    let paths = (0..).zip(archive.file_names());
    let paths: Vec<(usize, String)> = paths
        .filter_map(|(index, path)| Some((index, path.ok()?.replace('\\', "/"))))
        .map(|(index, path)| (index, path.trim_start_matches("./").to_owned()))
        .filter(|(_, path)| is_content(path))
        .collect();
    let top = top_folder(&paths).map_or(0, |folder| folder.len() + 1);
    for (index, path) in &paths {
        let path = &path[top..];
        if !is_wanted(path) {
            continue;
        }
        match archive.by_index(*index) {
            Ok(entry) if entry.is_file() => found.read(path, entry.size(), entry)?,
            Ok(_) => {}
            Err(cause) => found.refuse(path, format!("the zip is damaged here ({cause})"))?,
        }
    }
    Ok(())
}

/// Leaves out folders, what macOS adds to its zips, and paths that climb out of the zip.
fn is_content(path: &str) -> bool {
    let is_foreign = |part| matches!(part, "" | ".." | "__MACOSX" | ".DS_Store");
    !path.split('/').any(is_foreign)
}

/// The folder that holds everything, if there is one.
fn top_folder(paths: &[(usize, String)]) -> Option<&str> {
    let mut folders = paths.iter().map(|(_, path)| path.split_once('/').map(|(top, _)| top));
    let first = folders.next()??;
    folders.all(|folder| folder == Some(first)).then_some(first)
}
