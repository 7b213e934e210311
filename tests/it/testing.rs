//! `clew test` and `clew explore`, with the commands that go with them.

use std::fs;
use std::io::Write;

use serde_json::{Value, json};

use crate::command::Folder;

const WORLD: &str = r#"{"player": {"start_action": "main"}, "variables": {"n": 0},
"actions": [{"id": "main", "sequence": [{"block": "player_choice", "options": [
  {"option": "Count", "sequence": ["set n n + 1", "say 'Now {n}.'"]},
  {"option": "Share", "if": "n == 1", "sequence": [
    "generate_rand ways 0 2",
    "say 'Each gets {6 / ways}.'",
    "wingame"]}]},
  "goto main"]}]}"#;

fn folder(playthrough: &str) -> Folder {
    Folder::with(&[("w/world.json", WORLD), ("w/tests/a.play", playthrough)])
}

fn read(folder: &Folder, file: &str) -> String {
    fs::read_to_string(folder.path(file)).unwrap()
}

#[test]
fn blessing_keeps_the_bom_the_line_ends_and_the_comments() {
    let folder = folder("\u{feff}# One.\r\n> Count\r\nAt 1.\r\n? n == 1\r\n");
    folder
        .clew(&["test", "w"], "")
        .gave(1, &["tests/a.play:3: ", "3 - At 1.", "+ Now 1.", "1 failed"]);
    folder.clew(&["test", "w/world.json", "--bless"], "").gave(0, &["1 blessed"]);
    assert_eq!(
        read(&folder, "w/tests/a.play"),
        "\u{feff}# One.\r\nversion 2\r\n> Count\r\nNow 1.\r\n? n == 1\r\n"
    );
    folder.clew(&["test", "w"], "").gave(0, &["1 passed, 0 failed"]);
}

#[test]
fn a_false_check_a_refusal_and_a_fault_are_never_blessed() {
    for text in ["> Count\n? n == 2\n", "> Count\n> Dance\n", "> Count\n> :roll 0\n> Share\n"] {
        let folder = folder(text);
        folder.clew(&["test", "w", "--bless"], "").gave(1, &["FAILED"]);
        assert_eq!(read(&folder, "w/tests/a.play"), text);
    }
}

#[test]
fn a_file_that_is_not_text_fails_by_name_and_the_others_still_run() {
    let folder = folder("> Count\nNow 1.");
    folder.write("w/tests/b.play", b"> Count\n\xff");
    folder
        .clew(&["test", "w"], "")
        .gave(1, &["b.play:2: this file is not UTF-8", "1 passed, 1 failed"]);
    folder.clew(&["test", "w", "a.play"], "").gave(0, &["1 passed, 0 failed"]);
    folder.clew(&["test", "w", "zebra"], "").gave(2, &["`zebra`"]);
}

#[test]
fn a_zips_playthroughs_run() {
    let folder = Folder::with(&[]);
    let mut zip = zip::ZipWriter::new(fs::File::create(folder.path("w.wdz")).unwrap());
    for (name, text) in [("w/world.json", WORLD), ("w/tests/a.play", "> Count\nNow 1.")] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap();
    folder.clew(&["test", "w.wdz"], "").gave(0, &["1 passed"]);
}

#[test]
fn coverage_is_summarised_and_written_as_lcov() {
    let folder = folder("> Count\nNow 1.");
    let ran = folder.clew(&["test", "w", "--coverage", "--lcov", "out.info"], "");
    ran.gave(0, &["4 of 7", "50%  1 of 2", "not run in world.json: 4-7"]);
    assert!(
        read(&folder, "out.info").contains("world.json\nDA:2,2\nDA:3,1\nBRDA:3,0,0,1\nDA:4,0\n")
    );
}

#[test]
fn what_is_reached_can_be_recorded_inside_the_tests_folder_only() {
    let folder = folder("");
    let ran = folder.clew(&["run", "w"], ":reach world.json:7\n:record ../out\n:record shared\n");
    ran.gave(0, &["Paused at world.json:7", "`../out` cannot name", "Recorded tests/shared.play."]);
    let text = "version 2\nseed 0\n> Count\nNow 1.\n> :roll 1\n> Share\nEach gets 6.\n= won\n";
    assert_eq!(read(&folder, "w/tests/shared.play"), text);
}

#[test]
fn a_condition_can_be_reached() {
    let ran = folder("").clew(&["run", "w"], ":reach if n == 1\n:print n + 40\n");
    ran.gave(0, &["Reached by Count.", "# 41"]);
}

#[test]
fn a_search_is_reported_as_json_and_saved_as_playthroughs() {
    let folder = folder("");
    let ran = folder.clew(&["explore", "w", "--json", "--save", "w/tests"], "");
    ran.gave(1, &[]);
    let report: Value = serde_json::from_str(&ran.out).unwrap();
    assert_eq!((&report["complete"], &report["states"]), (&json!(true), &json!(3)));
    let fault = json!({"kind": "fault", "message": "division by zero", "file": "world.json", "line": 6, "inputs": ["Count", ":roll 0", "Share"], "proved": true});
    assert_eq!(report["findings"][0], fault);
    assert_eq!(report["findings"][1]["inputs"], json!(["Count", "Count"]));

    folder.write("w/tests/won-1.play", "# Mine.");
    folder.clew(&["explore", "w", "--save", "w/tests"], "").gave(1, &["softlock at world.json:3"]);
    assert_eq!(read(&folder, "w/tests/won-1.play"), "# Mine.");
    let parts = ["FAILED  tests/fault-1.play", "ok      tests/won-2.play", "4 passed, 1 failed"];
    folder.clew(&["test", "w"], "").gave(1, &parts);
}

#[test]
fn content_that_was_not_reached_is_no_failure() {
    let ran = folder("").clew(&["explore", "w", "--max-states", "1"], "");
    ran.gave(0, &["`Share` was not reached in 1 state.", "Searched in part"]);
}

#[test]
fn a_search_that_is_out_of_time_fails_only_if_it_had_to_be_complete() {
    // The time has passed before the search starts, so the machine's speed does not matter.
    let (folder, args) = (folder(""), ["explore", "w", "--time", "1e-9"]);
    folder.clew(&args, "").gave(0, &["Searched in part"]);
    folder.clew(&[&args[..], &["--require-complete"]].concat(), "").gave(1, &["Searched in part"]);
}

#[test]
fn a_skipped_event_is_not_tried_and_a_misspelt_one_is_refused() {
    let world = r#"{"player": {"start_action": "main"},
    "actions": [{"id": "main", "sequence": [{"block": "event_input", "options": [
      {"option": "Leave", "sequence": ["wingame"]},
      {"wild": "storm", "sequence": ["losegame"]}]}]}]}"#;
    let folder = Folder::with(&[("w/world.json", world)]);
    folder.clew(&["explore", "w"], "").gave(0, &["2 endings"]);
    folder
        .clew(&["explore", "w", "--skip", "storm"], "")
        .gave(0, &["1 ending,", "Nobody gives `storm`"]);
    folder.clew(&["explore", "w", "--skip", "strom"], "").gave(2, &["`strom`", "`storm`"]);
}
