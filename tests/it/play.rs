//! `clew play`, through pipes and in a terminal.

use crate::command::Folder;

const WORLD: &str = r#"{"player": {"start_action": "main"}, "variables": {"n": 0},
"actions": [{"id": "main", "sequence": [
  {"block": "say 'The ferry is late again, and the rain has found a way through the roof of the shelter and into your collar.'", "speaker": "Ada"},
  "emit rain",
  {"block": "player_choice", "options": [
    {"option": "Wait", "sequence": ["set n n + 1", "say 'Hour {n}.\u001b[2J'"]},
    {"option": "Divide", "sequence": ["say 1 / 0"]},
    {"option": "Swim", "sequence": ["wingame"]}]},
  "goto main"]}]}"#;

#[test]
fn the_story_is_wrapped_and_can_be_undone_saved_and_reported() {
    let folder = Folder::with(&[("w.json", WORLD)]);
    let moves = "1\n:save ./one.json\nwait\nundo\ndance\n2\n:report\n:report\n:load one.json\n3\n";
    let ran = folder.clew(&["play", "w.json"], moves);
    let parts = [
        "Ada: The ferry",
        "roof of the\nshelter and into your collar.",
        "  2. Divide\n",
        "Hour 2.␛[2J",
        "Undone.\n\n> Wait\n\nHour 1.",
        "`dance` is not an option",
        "mistake at w.json:7",
        "report.play exists",
        "*** You have won. ***",
    ];
    ran.gave(0, &parts);
    assert!(!ran.out.contains("~ rain") && !ran.out.contains('\x1b'), "{ran:?}");
    let report = std::fs::read_to_string(folder.path("report.play")).unwrap();
    assert!(report.matches("> Wait").count() == 1 && report.ends_with("> Divide\n"), "{report}");
}

#[cfg(unix)]
#[test]
fn a_terminal_has_history_and_autosaves() {
    let mut pty = crate::pty::Pty::start(&[("w.json", WORLD)], &["play", "w.json"], &[]);
    pty.wait_for("3. Swim").wait_for("\n>").send("wait\r").wait_for("Hour 1.");
    pty.wait_until("the prompt", |screen| screen.contents().trim_end().ends_with('>'));
    pty.send("\x1b[A\r").wait_for("Hour 2.");
    pty.wait_until("the prompt", |screen| screen.contents().trim_end().ends_with('>'));
    pty.send(":saves\r").wait_for("autosave");
}

#[cfg(unix)]
#[test]
fn a_report_opens_in_the_studio_with_its_history() {
    let files = [("w.json", WORLD), ("r.play", "version 2\n> Wait\n> Wait\n")];
    let mut pty = crate::pty::Pty::start(&files, &["w.json", "--replay", "r.play"], &[]);
    pty.wait_for("Replayed 2 inputs").send(":undo\r:print n + 40\r").wait_for("41");
}

#[cfg(unix)]
#[test]
fn a_folder_named_play_still_opens_in_the_studio() {
    crate::pty::Pty::start(&[("play/w.json", WORLD)], &["play"], &[]).wait_for("● waiting");
}
