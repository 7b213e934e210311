//! One crate has no walls between its modules, so this test is the wall.

use std::path::Path;

/// Each may import those before it.
const LAYERS: [&str; 15] = [
    "source",
    "world",
    "script",
    "files",
    "load",
    "engine",
    "debug",
    "lints",
    "language",
    "map",
    "playthrough",
    "explore",
    "host",
    "studio",
    "cli",
];

/// A word, and the only modules that may use it.
const PRIVILEGES: [(&str, &[&str]); 6] = [
    ("mlua", &["script"]),
    ("unsafe_code", &["script"]),
    ("ratatui", &["studio"]),
    ("crossterm", &["studio"]),
    ("std::fs", &["files", "host", "studio", "cli"]),
    ("std::time", &["host", "studio", "cli"]),
];

/// The module's files with their code, leaving out comments and tests.
fn code_of(module: &str) -> impl Iterator<Item = (String, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(module);
    let is_test =
        |entry: &walkdir::DirEntry| entry.file_name().to_string_lossy().starts_with("test");
    let entries = walkdir::WalkDir::new(folder).into_iter().filter_entry(move |it| !is_test(it));
    let paths = entries.map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.extension().is_some_and(|it| it == "rs")).map(|path| {
        let text = std::fs::read_to_string(&path).unwrap();
        let lines = text.lines().take_while(|line| *line != "mod tests {");
        (path.display().to_string(), lines.filter(|line| !line.trim().starts_with("//")).collect())
    })
}

#[test]
fn modules_use_only_what_their_layer_allows() {
    let mut breaches = Vec::new();
    for (height, module) in LAYERS.into_iter().enumerate() {
        let above = LAYERS[height + 1..]
            .iter()
            .filter(|&&other| (module, other) != ("lints", "language"))
            .map(|other| format!("crate::{other}"));
        let denied = PRIVILEGES.iter().filter(|(_, allowed)| !allowed.contains(&module));
        let banned: Vec<_> = above.chain(denied.map(|(word, _)| word.to_string())).collect();
        for (path, code) in code_of(module) {
            let used = banned.iter().filter(|word| code.contains(*word));
            breaches.extend(used.map(|word| format!("{path} uses {word}")));
        }
    }
    assert_eq!(breaches, [""; 0]);
}
