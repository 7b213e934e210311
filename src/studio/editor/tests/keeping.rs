//! Text is never lost: saves, conflicts, drafts and quitting.

use super::*;

const THREE: &str = "a = 1\nb = 2\nc = 3\n";

/// An edit to the first line, and then a change on disk.
fn conflicted(on_disk: &str) -> Fixture {
    let mut fixture = Fixture::new(&[("a.lua", THREE)]);
    fixture.press("«end»0").write("a.lua", on_disk);
    fixture.reload();
    assert!(fixture.editor.has_popup());
    fixture
}

fn set_aside(fixture: &Fixture, name: &str) -> String {
    fs::read_to_string(fixture.folder.path().join("state/set-aside").join(name)).unwrap()
}

#[test]
fn a_save_keeps_the_bom_and_line_ends_and_asks_for_a_reload() {
    let mut fixture = Fixture::new(&[("a.lua", "\u{feff}a = 1\r\nb = 2")]);
    fixture.press("«end enter»x = 0«ctrl-s»");
    assert_eq!(fixture.read("a.lua"), "\u{feff}a = 1\r\nx = 0\r\nb = 2");
    assert!(fixture.editor.take_outcomes().contains(&Outcome::Saved));
    assert_eq!(fixture.editor.title(), "a.lua");
}

#[test]
fn a_read_only_file_keeps_its_text_and_the_edits() {
    let mut fixture = Fixture::new(&[("a.lua", "1")]);
    let writable = fs::metadata(fixture.path("a.lua")).unwrap().permissions();
    let mut permissions = writable.clone();
    permissions.set_readonly(true);
    fs::set_permissions(fixture.path("a.lua"), permissions).unwrap();
    let screen = fixture.press("2«ctrl-s»").screen(80, 12);
    assert!(screen.contains("Cannot save a.lua: the file is read-only."), "{screen}");
    assert_eq!((fixture.read("a.lua"), fixture.text()), ("1".into(), "21".into()));
    fs::set_permissions(fixture.path("a.lua"), writable).unwrap();
    assert_eq!(fixture.press("«enter»").read("a.lua"), "21");
}

#[test]
fn a_file_that_is_not_utf8_cannot_be_edited() {
    let mut fixture = Fixture::new(&[("a.lua", "")]);
    fs::write(fixture.path("a.lua"), b"caf\xe9").unwrap();
    fixture.reload();
    assert!(fixture.press("x").last_message().contains("not UTF-8"));
    fixture.press("«ctrl-s»");
    assert_eq!(fs::read(fixture.path("a.lua")).unwrap(), b"caf\xe9");
}

#[test]
fn a_change_on_disk_is_taken_when_nothing_is_unsaved() {
    let mut fixture = Fixture::at("a.lua", "a = 1\nb| = 2\n");
    fixture.write("a.lua", "z = 0\na = 1\nb = 2\n");
    fixture.reload();
    assert_eq!(fixture.marked(), "z = 0\na = 1\nb| = 2\n");
    assert!(!fixture.editor.has_popup() && !fixture.editor.has_unsaved_edits());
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
    let mut fixture = conflicted("disk");
    fixture.press("«down enter ctrl-s»");
    assert_eq!(fixture.read("a.lua"), "a = 10\nb = 2\nc = 3\n");
    assert_eq!(set_aside(&fixture, "1-a.lua"), "disk");

    let mut fixture = conflicted("disk");
    assert_eq!(fixture.press("«down down enter»").text(), "disk");
    assert_eq!(set_aside(&fixture, "1-a.lua"), "a = 10\nb = 2\nc = 3\n");
    assert_eq!(fixture.press("«ctrl-z»").text(), "a = 10\nb = 2\nc = 3\n");
}

#[test]
fn a_save_never_overwrites_a_change_that_was_not_seen() {
    let mut fixture = Fixture::new(&[("a.lua", THREE)]);
    fixture.press("x").write("a.lua", "disk");
    for _ in 0..2 {
        assert!(fixture.press("«ctrl-s»").editor.has_popup());
        assert_eq!(fixture.press("«esc»").read("a.lua"), "disk");
    }
    assert_eq!(fixture.editor.title(), "a.lua [changed on disk]");
}

#[test]
fn a_deleted_file_can_be_saved_again() {
    let mut fixture = Fixture::new(&[("a.lua", THREE)]);
    fs::remove_file(fixture.path("a.lua")).unwrap();
    fixture.reload();
    assert_eq!(fixture.editor.title(), "a.lua [not on disk]");
    assert_eq!(fixture.press("«ctrl-s»").read("a.lua"), THREE);
}

#[test]
fn unsaved_edits_survive_a_kill_until_they_are_saved() {
    let mut fixture = Fixture::new(&[("a.lua", THREE)]);
    fixture.press("«down end»0").editor.catch_up();
    fixture.reopen();
    assert_eq!(fixture.last_message(), "Restored your unsaved edits to a.lua");
    assert_eq!(fixture.marked(), "a = 1\nb = 20|\nc = 3\n");
    fixture.press("«ctrl-s»").editor.catch_up();
    fixture.reopen();
    assert_eq!(
        (fixture.last_message(), fixture.editor.has_unsaved_edits()),
        (String::new(), false)
    );
}

#[test]
fn a_restored_draft_notices_that_the_file_changed_meanwhile() {
    let mut fixture = Fixture::new(&[("a.lua", THREE)]);
    fixture.press("«end»0").editor.catch_up();
    fixture.write("a.lua", "a = 1\nb = 2\nc = 4\n");
    fixture.reopen();
    assert_eq!(fixture.press("«enter»").text(), "a = 10\nb = 2\nc = 4\n");
}

#[test]
fn two_studios_on_one_folder_keep_their_own_drafts() {
    let mut fixture = Fixture::new(&[("a.lua", "1")]);
    fixture.press("2").editor.catch_up();
    let second = Editor::new(fixture.options());
    let mut first = std::mem::replace(&mut fixture.editor, second);
    fixture.reload();
    assert_eq!(fixture.text(), "1");
    fixture.press("e3").editor.catch_up();
    first.paste("0");
    drop(first);

    fixture.reopen();
    assert!(fixture.last_message().contains("Another studio left older unsaved edits to a.lua"));
    let mut texts = [fixture.text(), String::new()];
    fixture.editor.perform(Action::Revert);
    fixture.editor.catch_up();
    fixture.reopen();
    texts[1] = fixture.text();
    texts.sort();
    assert_eq!(texts, ["201", "31"]);
}

#[test]
fn a_draft_with_no_owner_is_restored() {
    let mut fixture = Fixture::new(&[("a.lua", "1")]);
    let folder = fixture.folder.path().join("state/unsaved");
    fs::create_dir_all(&folder).unwrap();
    let stored =
        r#"{"version":1,"draft":{"file":"a.lua","base":"1","text":"21","line":1,"column":2}}"#;
    fs::write(folder.join("73d2cb8a5cf5ab8f.json"), stored).unwrap();
    fixture.reopen();
    assert_eq!(fixture.marked(), "2|1");
    fixture.press("«ctrl-s»").editor.catch_up();
    fixture.reopen();
    assert!(!fixture.editor.has_unsaved_edits());
}

#[test]
fn a_damaged_or_newer_draft_is_reported_and_kept() {
    let mut fixture = Fixture::new(&[("a.lua", THREE)]);
    let draft = fixture.folder.path().join("state/unsaved/1.json");
    fs::create_dir_all(draft.parent().unwrap()).unwrap();
    fs::write(&draft, r#"{"version": 2}"#).unwrap();
    fixture.reopen();
    assert!(fixture.last_message().ends_with("from a newer Clew") && draft.exists());
    fs::write(&draft, "{\"vers").unwrap();
    fixture.reopen();
    assert!(fixture.last_message().contains("damaged"));
    assert_eq!(set_aside(&fixture, "1-draft.json"), "{\"vers");
}

#[test]
fn quitting_asks_about_unsaved_edits() {
    for (keys, quits, on_disk, next_time) in [
        ("1", true, "21", "21"),
        ("2", true, "1", "21"),
        ("3", true, "1", "1"),
        ("«esc»", false, "1", "21"),
    ] {
        let mut fixture = Fixture::new(&[("a.lua", "1")]);
        fixture.press("2").editor.request_quit();
        assert_eq!(fixture.press(keys).editor.take_outcomes().contains(&Outcome::Quit), quits);
        fixture.editor = Editor::new(EditorOptions::default());
        fixture.reopen();
        assert_eq!((&*fixture.read("a.lua"), &*fixture.text()), (on_disk, next_time), "{keys}");
    }
}

#[test]
fn a_new_file_is_written_on_saving_and_only_inside_the_world() {
    let mut fixture = Fixture::new(&[("a.lua", "1")]);
    assert!(
        fixture.press("«ctrl-n»../out«enter»").last_message().starts_with("Give a path inside")
    );
    fixture.press("«ctrl-n»rooms/cellar«enter»\"clew\": 1");
    assert!(!fixture.path("rooms").exists());
    assert_eq!(fixture.press("«ctrl-s»").read("rooms/cellar.json"), "{\n  \"clew\": 1\n}\n");
    assert_eq!(fixture.press("«ctrl-n»a.lua«enter»").text(), "1");
}
