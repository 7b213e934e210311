//! Problems, completion, navigation and rename, as the author meets them.

use super::*;

fn desk() -> Desk {
    let mut desk =
        Desk::new(&[("world.json", WORLD), ("wick.lua", WICK), ("tests/a.play", "> drop lamp\n")]);
    desk.editor.catch_up();
    desk
}

#[test]
fn a_block_and_its_argument_are_completed_without_typing_quotes() {
    let mut desk = desk();
    desk.go_to("\"lua").press("«end enter»tele«tab tab»");
    assert_eq!(desk.line(), "\"teleport shed|\",");
    desk.press("«enter»say«tab»Oil: {lamp.o«tab»}«enter»");
    assert!(desk.text().contains("      \"say 'Oil: {lamp.oil}'\",\n      \n      \"give lamp\""));
}

#[test]
fn a_menu_that_was_not_asked_for_leaves_enter_alone() {
    let mut desk = Desk::at("a.lua", "|");
    assert_eq!(desk.press("story.sa«enter»story.w«down enter»").marked(), "story.sa\nstory.win(|)");
}

#[test]
fn a_problem_shows_before_saving_and_can_be_gone_to() {
    let mut desk = desk();
    desk.go_to("give").press("x«ctrl-home alt-n»");
    assert_eq!(desk.line(), "\"|xgive lamp\"");
    assert!(desk.screen(80, 20).contains("did you mean `give`"));
    desk.press("«delete»").editor.catch_up();
    assert!(!desk.screen(80, 20).contains('✗'));
}

#[test]
fn a_lua_block_opens_its_function_and_the_jump_can_be_retraced() {
    let mut desk = desk();
    assert_eq!(desk.go_to("\"lua").press("«ctrl-d»").line(), "function |trim(gold)");
    assert!(
        desk.go_to("lamp").press("«ctrl-d»").line().starts_with("\"items\": [{\"id\": \"|lamp\"")
    );
    assert_eq!(desk.press("«ctrl-o ctrl-o»").line(), "|\"lua 'wick.lua' 'trim' gold\",");
}

#[test]
fn pickers_lead_to_ids_references_and_files() {
    let mut desk = desk();
    assert_eq!(desk.press("«ctrl-t»gld«enter»").line(), "\"variables\": {\"|gold\": 3},");
    assert_eq!(desk.press("«ctrl-u down enter»").line(), "\"lua 'wick.lua' 'trim' |gold\",");
    assert_eq!(desk.press("«ctrl-p»play«enter»").line(), "|> drop lamp");
    assert_eq!(desk.press("«ctrl-p enter»").editor.title(), "world.json");
}

#[test]
fn a_rename_lists_its_doubts_and_is_undone_in_every_file_at_once() {
    let other = r#"{"id": "snuff", "sequence": ["remove lamp"]}"#;
    let mut desk = desk();
    desk.write("snuff.json", other);
    desk.reload();
    desk.go_to("lamp.oil").press("«f2»torch«enter»");
    assert_eq!(desk.last_message(), "Renamed in 5 places of 2 files. Save to keep it");
    let screen = desk.screen(80, 24);
    assert!(screen.contains("wick.lua:3") && screen.contains("tests/a.play:1"), "{screen}");
    assert_eq!(desk.press("«esc»").line(), "\"say 'The lamp has {|torch.oil} drops of oil.'\",");

    assert!(!desk.press("«ctrl-z»").editor.has_unsaved_edits());
    desk.press("«ctrl-y ctrl-s»");
    assert_eq!(desk.read("snuff.json"), other.replace("lamp", "torch"));
}

#[test]
fn a_refused_name_can_be_corrected() {
    let mut desk = desk();
    desk.go_to("gold").press("«f2»lamp«enter»");
    assert!(desk.editor.has_popup() && !desk.editor.has_unsaved_edits());
    assert!(desk.press("coins«enter»").text().contains("'trim' coins"));
}
