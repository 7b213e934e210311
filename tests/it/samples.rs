//! The worlds that come with Clew, as `clew new` writes them.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// Runs the binary in a folder, and gives its exit code and all that it printed.
pub fn clew(folder: &Path, arguments: &str) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_clew"));
    let output = command.current_dir(folder).args(arguments.split(' ')).output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.code().unwrap(), printed)
}

/// A copy of each folder of sample_worlds, so that one which is not built in fails.
fn worlds() -> impl Iterator<Item = (String, TempDir)> {
    let entries = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/sample_worlds")).unwrap();
    entries.map(|entry| {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let flag = if name == "starter" { String::new() } else { format!(" --sample {name}") };
        let folder = tempfile::tempdir().unwrap();
        assert_eq!(clew(folder.path(), &format!("new .{flag}")).0, 0, "{name}");
        (name, folder)
    })
}

/// One field of each entry of a list in a subcommand's JSON.
fn fields(report: &Value, list: &str, field: &str) -> Vec<String> {
    let entries = report[list].as_array().unwrap().iter();
    entries.map(|entry| entry[field].as_str().unwrap().into()).collect()
}

fn report(folder: &TempDir, subcommand: &str) -> Value {
    serde_json::from_str(&clew(folder.path(), &format!("{subcommand} . --json")).1).unwrap()
}

#[test]
fn only_the_cellar_has_a_warning() {
    for (name, folder) in worlds() {
        let planted = if name == "cellar" { &["unset-attribute"][..] } else { &[] };
        assert_eq!(fields(&report(&folder, "check"), "diagnostics", "code"), planted, "{name}");
    }
}

#[test]
fn their_playthroughs_pass() {
    for (name, folder) in worlds() {
        let (code, printed) = clew(folder.path(), "test .");
        assert!(code == 0 && printed.starts_with("ok "), "{name}: {printed}");
    }
}

#[test]
fn each_can_be_won_and_only_the_cellar_has_findings() {
    for (name, folder) in worlds() {
        let report = report(&folder, "explore");
        let planted = if name == "cellar" { &["fault", "softlock", "unreached"][..] } else { &[] };
        assert_eq!(fields(&report, "findings", "kind"), planted, "{name}");
        assert!(fields(&report, "endings", "status").contains(&"won".into()), "{name}");
    }
}

#[test]
fn new_never_overwrites() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("story.json"), "mine").unwrap();
    let refusal = "clew: . already holds story.json: name a new or empty folder\n";
    assert_eq!(clew(folder.path(), "new ."), (2, refusal.into()));
    assert_eq!(fs::read_to_string(folder.path().join("story.json")).unwrap(), "mine");
}

#[test]
fn an_unknown_sample_is_refused_with_the_known_ones() {
    let (code, printed) = clew(tempfile::tempdir().unwrap().path(), "--sample castle");
    assert!(code == 2 && printed.contains("lighthouse, marrow"), "{printed}");
}

#[test]
fn the_schema_is_printed_as_json() {
    let schema: Value = serde_json::from_str(&clew(Path::new("."), "schema").1).unwrap();
    assert_eq!(schema["else"]["properties"]["rooms"]["description"], "The places");
}

#[cfg(unix)]
#[test]
fn a_sample_opens_by_name_with_its_lints_in_problems() {
    let mut pty = crate::pty::Pty::start(&[], &["--sample", "Cellar"], &[]);
    pty.wait_for("● waiting").send("\t6").wait_for("`galons` is never set");
    assert!(pty.path("data/clew/samples/cellar/world.json").is_file());
}
