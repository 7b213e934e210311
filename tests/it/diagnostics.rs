//! How `clew check` shows each of the loader's errors and warnings.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

/// Each `=== CODE` is followed by a `world.json`, and each `--- NAME` by another file.
/// `\xE9` stands for that byte, which is not UTF-8.
const CASES: &str = include_str!("diagnostics.txt");
const MANUAL: &str = include_str!("../../docs/diagnostics.md");

fn cases() -> impl Iterator<Item = (&'static str, &'static str)> {
    CASES.split("=== ").skip(1).map(|case| case.split_once('\n').unwrap())
}

fn codes() -> BTreeSet<&'static str> {
    cases().map(|(code, _)| code).collect()
}

/// What `clew check` prints, apart from lints and its tally.
fn check(fixture: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    for file in format!("world.json\n{fixture}").split("--- ") {
        let (name, text) = file.split_once('\n').unwrap();
        let parts: Vec<_> = text.split("\\xE9").map(str::as_bytes).collect();
        fs::write(folder.path().join(name), parts.join(&0xE9)).unwrap();
    }
    let mut clew = Command::new(env!("CARGO_BIN_EXE_clew"));
    let output = clew.arg("check").arg(folder.path()).env("NO_COLOR", "1").output().unwrap();
    let (text, codes) = (String::from_utf8(output.stdout).unwrap(), codes());
    let is_loaders =
        |part: &&str| part.split(['[', ']']).nth(1).is_some_and(|it| codes.contains(it));
    let lines = text.split_inclusive("\n\n").filter(is_loaders).flat_map(str::lines);
    lines.map(|line| format!("{}\n", line.trim_end())).collect()
}

#[test]
fn each_code_has_its_wording() {
    for (code, fixture) in cases() {
        let shown = check(fixture);
        assert!(shown.contains(&format!("[{code}]")), "{code}: {shown}");
        insta::assert_snapshot!(code, format!("{fixture}\n{shown}"));
    }
}

#[test]
fn the_manual_lists_the_same_codes() {
    let rows = MANUAL.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next());
    assert_eq!(rows.collect::<BTreeSet<_>>(), codes());
}
