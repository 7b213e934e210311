//! The worlds that come with Clew, as `clew new` writes them.

use std::fs;

use serde_json::Value;

use crate::command::Folder;

/// A copy of each folder of sample_worlds, so that one which is not built in fails.
fn worlds() -> impl Iterator<Item = (String, Folder)> {
    let entries = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/sample_worlds")).unwrap();
    entries.map(|entry| {
        let (name, folder) = (entry.unwrap().file_name().into_string().unwrap(), Folder::with(&[]));
        let arguments: &[&str] = match &*name {
            "starter" => &["new", "."],
            "ink_starter" => &["new", ".", "--ink"],
            name => &["new", ".", "--sample", name],
        };
        folder.clew(arguments, "").gave(0, &["Open it with: clew ."]);
        (name, folder)
    })
}

fn report(folder: &Folder, subcommand: &str) -> Value {
    serde_json::from_str(&folder.clew(&[subcommand, ".", "--json"], "").out).unwrap()
}

/// One field of each entry of a list.
fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|entry| entry[field].as_str().unwrap()).collect()
}

#[test]
fn only_the_cellar_has_a_warning() {
    for (name, folder) in worlds() {
        let planted = if name == "cellar" { &["unset-attribute"][..] } else { &[] };
        assert_eq!(each(&report(&folder, "check")["diagnostics"], "code"), planted, "{name}");
    }
}

#[test]
fn their_playthroughs_pass() {
    worlds().for_each(|(_, folder)| folder.clew(&["test", "."], "").gave(0, &["ok ", "0 failed"]));
}

/// Searching these takes too long in a debug build, so `.ci/run` does it.
const LARGE: [&str; 3] = ["frontier", "manor", "marrow"];

#[test]
fn each_small_one_can_be_finished_and_only_the_cellar_has_findings() {
    for (name, folder) in worlds().filter(|(name, _)| !LARGE.contains(&name.as_str())) {
        let report = report(&folder, "explore");
        let planted = if name == "cellar" { &["fault", "softlock", "unreached"][..] } else { &[] };
        assert_eq!(each(&report["findings"], "kind"), planted, "{name}");
        // Ink has one kind of ending.
        let ending = if name == "ink_starter" { "ended" } else { "won" };
        assert!(each(&report["endings"], "status").contains(&ending), "{name}");
        assert_eq!(report["complete"], true, "{name}");
    }
}

#[test]
fn new_never_overwrites() {
    let folder = Folder::with(&[("story.json", "mine")]);
    folder.clew(&["new", "."], "").gave(2, &[". already holds story.json"]);
    assert_eq!(fs::read_to_string(folder.path("story.json")).unwrap(), "mine");
}

#[test]
fn an_unknown_sample_is_refused_with_the_known_ones() {
    Folder::with(&[]).clew(&["--sample", "castle"], "").gave(2, &["lighthouse, marrow"]);
}

#[test]
fn the_schema_is_printed_as_json() {
    let schema: Value = serde_json::from_str(&Folder::with(&[]).clew(&["schema"], "").out).unwrap();
    assert_eq!(schema["else"]["properties"]["rooms"]["description"], "The places");
}

#[cfg(unix)]
#[test]
fn a_sample_opens_by_name_with_its_lints_in_problems() {
    let mut pty = crate::pty::Pty::start(&[], &["--sample", "Cellar"], &[]);
    pty.wait_for("● waiting").send("\t6").wait_for("`galons` is never set");
    assert!(pty.path("data/clew/samples/cellar/world.json").is_file());
}
