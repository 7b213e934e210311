//! Which paths are part of a world. Each is relative to the root, with forward slashes.

use crate::source::FileKind;

/// Other tools' folders, which are never searched.
pub const FOREIGN_FOLDERS: [&str; 2] = [".git", "node_modules"];

pub fn belongs_to_world(path: &str) -> bool {
    let mut parts = path.rsplit('/');
    // Editors and archivers hide their lock and resource files behind a dot.
    let is_hidden = parts.next().is_some_and(|name| name.starts_with('.'));
    if is_hidden || parts.clone().any(|folder| FOREIGN_FOLDERS.contains(&folder)) {
        return false;
    }
    let is_set_aside = |folder: &str| {
        folder.starts_with('.')
            || ["tests", "assets"].iter().any(|name| name.eq_ignore_ascii_case(folder))
    };
    match FileKind::of(path) {
        Some(FileKind::Json | FileKind::Ink) => !parts.any(is_set_aside),
        Some(FileKind::Lua) => true,
        Some(FileKind::Po) => is_directly_in("locale/", path),
        None => false,
    }
}

pub fn is_playthrough(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    path.ends_with(".play") && is_directly_in("tests/", &path)
}

pub fn is_translation(path: &str) -> bool {
    FileKind::of(path) == Some(FileKind::Po) && belongs_to_world(path)
}

fn is_directly_in(folder: &str, path: &str) -> bool {
    path.split_at_checked(folder.len()).is_some_and(|(start, name)| {
        start.eq_ignore_ascii_case(folder) && !name.starts_with('.') && !name.contains('/')
    })
}
