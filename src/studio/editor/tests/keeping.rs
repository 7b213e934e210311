//! Text is never lost: saves, conflicts, drafts and quitting.

use super::*;

const THREE: &str = "a = 1\nb = 2\nc = 3\n";

/// An edit to the first line, and then a change on disk.
fn conflicted(on_disk: &str) -> Desk {
    let mut desk = Desk::new(&[("a.lua", THREE)]);
    desk.press("«end»0").write("a.lua", on_disk);
    desk.reload();
    assert!(desk.editor.has_popup());
    desk
}

fn set_aside(desk: &Desk, name: &str) -> String {
    fs::read_to_string(desk.folder.path().join("state/set-aside").join(name)).unwrap()
}

#[test]
fn a_save_keeps_the_bom_and_line_ends_and_asks_for_a_reload() {
    let mut desk = Desk::new(&[("a.lua", "\u{feff}a = 1\r\nb = 2")]);
    desk.press("«end enter»x = 0«ctrl-s»");
    assert_eq!(desk.read("a.lua"), "\u{feff}a = 1\r\nx = 0\r\nb = 2");
    assert!(desk.editor.take_outcomes().contains(&Outcome::Saved));
    assert_eq!(desk.editor.title(), "a.lua");
}

#[test]
fn a_read_only_file_keeps_its_text_and_the_edits() {
    let mut desk = Desk::new(&[("a.lua", "1")]);
    let writable = fs::metadata(desk.path("a.lua")).unwrap().permissions();
    let mut permissions = writable.clone();
    permissions.set_readonly(true);
    fs::set_permissions(desk.path("a.lua"), permissions).unwrap();
    let screen = desk.press("2«ctrl-s»").screen(80, 12);
    assert!(screen.contains("Cannot save a.lua: the file is read-only."), "{screen}");
    assert_eq!((desk.read("a.lua"), desk.text()), ("1".into(), "21".into()));
    fs::set_permissions(desk.path("a.lua"), writable).unwrap();
    assert_eq!(desk.press("«enter»").read("a.lua"), "21");
}

#[test]
fn a_file_that_is_not_utf8_cannot_be_edited() {
    let mut desk = Desk::new(&[("a.lua", "")]);
    fs::write(desk.path("a.lua"), b"caf\xe9").unwrap();
    desk.reload();
    assert!(desk.press("x").last_message().contains("not UTF-8"));
    desk.press("«ctrl-s»");
    assert_eq!(fs::read(desk.path("a.lua")).unwrap(), b"caf\xe9");
}

#[test]
fn a_change_on_disk_is_taken_when_nothing_is_unsaved() {
    let mut desk = Desk::at("a.lua", "a = 1\nb| = 2\n");
    desk.write("a.lua", "z = 0\na = 1\nb = 2\n");
    desk.reload();
    assert_eq!(desk.marked(), "z = 0\na = 1\nb| = 2\n");
    assert!(!desk.editor.has_popup() && !desk.editor.has_unsaved_edits());
}

#[test]
fn merging_keeps_both_changes_and_marks_a_clash() {
    assert_eq!(
        conflicted("a = 1\nb = 2\nc = 4\n").press("«enter»").text(),
        "a = 10\nb = 2\nc = 4\n"
    );
    let clash = conflicted("a = 5\nb = 2\nc = 3\n").press("«enter»").marked();
    assert_eq!(clash, "|<<<<<<< yours\na = 10\n=======\na = 5\n>>>>>>> on disk\nb = 2\nc = 3\n");
}

#[test]
fn the_version_that_loses_a_conflict_is_kept() {
    let mut desk = conflicted("disk");
    desk.press("«down enter ctrl-s»");
    assert_eq!(desk.read("a.lua"), "a = 10\nb = 2\nc = 3\n");
    assert_eq!(set_aside(&desk, "1-a.lua"), "disk");

    let mut desk = conflicted("disk");
    assert_eq!(desk.press("«down down enter»").text(), "disk");
    assert_eq!(set_aside(&desk, "1-a.lua"), "a = 10\nb = 2\nc = 3\n");
    assert_eq!(desk.press("«ctrl-z»").text(), "a = 10\nb = 2\nc = 3\n");
}

#[test]
fn a_save_never_overwrites_a_change_that_was_not_seen() {
    let mut desk = Desk::new(&[("a.lua", THREE)]);
    desk.press("x").write("a.lua", "disk");
    for _ in 0..2 {
        assert!(desk.press("«ctrl-s»").editor.has_popup());
        assert_eq!(desk.press("«esc»").read("a.lua"), "disk");
    }
    assert_eq!(desk.editor.title(), "a.lua [changed on disk]");
}

#[test]
fn a_deleted_file_can_be_saved_again() {
    let mut desk = Desk::new(&[("a.lua", THREE)]);
    fs::remove_file(desk.path("a.lua")).unwrap();
    desk.reload();
    assert_eq!(desk.editor.title(), "a.lua [not on disk]");
    assert_eq!(desk.press("«ctrl-s»").read("a.lua"), THREE);
}

#[test]
fn unsaved_edits_survive_a_kill_until_they_are_saved() {
    let mut desk = Desk::new(&[("a.lua", THREE)]);
    desk.press("«down end»0").editor.catch_up();
    desk.reopen();
    assert_eq!(desk.last_message(), "Restored your unsaved edits to a.lua");
    assert_eq!(desk.marked(), "a = 1\nb = 20|\nc = 3\n");
    desk.press("«ctrl-s»").editor.catch_up();
    desk.reopen();
    assert_eq!((desk.last_message(), desk.editor.has_unsaved_edits()), (String::new(), false));
}

#[test]
fn a_restored_draft_notices_that_the_file_changed_meanwhile() {
    let mut desk = Desk::new(&[("a.lua", THREE)]);
    desk.press("«end»0").editor.catch_up();
    desk.write("a.lua", "a = 1\nb = 2\nc = 4\n");
    desk.reopen();
    assert_eq!(desk.press("«enter»").text(), "a = 10\nb = 2\nc = 4\n");
}

#[test]
fn a_damaged_or_newer_draft_is_reported_and_kept() {
    let mut desk = Desk::new(&[("a.lua", THREE)]);
    let draft = desk.folder.path().join("state/unsaved/1.json");
    fs::create_dir_all(draft.parent().unwrap()).unwrap();
    fs::write(&draft, r#"{"version": 2}"#).unwrap();
    desk.reopen();
    assert!(desk.last_message().ends_with("from a newer Clew") && draft.exists());
    fs::write(&draft, "{\"vers").unwrap();
    desk.reopen();
    assert!(desk.last_message().contains("damaged"));
    assert_eq!(set_aside(&desk, "1-draft.json"), "{\"vers");
}

#[test]
fn quitting_asks_about_unsaved_edits() {
    for (keys, quits, on_disk, next_time) in [
        ("1", true, "21", "21"),
        ("2", true, "1", "21"),
        ("3", true, "1", "1"),
        ("«esc»", false, "1", "21"),
    ] {
        let mut desk = Desk::new(&[("a.lua", "1")]);
        desk.press("2").editor.request_quit();
        assert_eq!(desk.press(keys).editor.take_outcomes().contains(&Outcome::Quit), quits);
        desk.editor = Editor::new(EditorOptions::default());
        desk.reopen();
        assert_eq!((&*desk.read("a.lua"), &*desk.text()), (on_disk, next_time), "{keys}");
    }
}

#[test]
fn a_new_file_is_written_on_saving_and_only_inside_the_world() {
    let mut desk = Desk::new(&[("a.lua", "1")]);
    assert!(desk.press("«ctrl-n»../out«enter»").last_message().starts_with("Give a path inside"));
    desk.press("«ctrl-n»rooms/cellar«enter»\"clew\": 1");
    assert!(!desk.path("rooms").exists());
    assert_eq!(desk.press("«ctrl-s»").read("rooms/cellar.json"), "{\n  \"clew\": 1\n}\n");
    assert_eq!(desk.press("«ctrl-n»a.lua«enter»").text(), "1");
}
