//! Problems, completion, navigation and rename, as the author meets them.

use super::*;

fn fixture() -> Fixture {
    let mut fixture = Fixture::new(&[
        ("world.json", WORLD),
        ("wick.lua", WICK),
        ("tests/a.play", "> drop lamp\n"),
    ]);
    fixture.editor.catch_up();
    fixture
}

#[test]
fn a_block_and_its_argument_are_completed_without_typing_quotes() {
    let mut fixture = fixture();
    fixture.go_to("\"lua").press("«end enter»tele«tab tab»");
    assert_eq!(fixture.line(), "\"teleport shed|\",");
    fixture.press("«enter»say«tab»Oil: {lamp.o«tab»}«enter»");
    assert!(
        fixture.text().contains("      \"say 'Oil: {lamp.oil}'\",\n      \n      \"give lamp\"")
    );
}

#[test]
fn a_menu_that_was_not_asked_for_leaves_enter_alone() {
    let mut fixture = Fixture::at("a.lua", "|");
    assert_eq!(
        fixture.press("story.sa«enter»story.w«down enter»").marked(),
        "story.sa\nstory.win(|)"
    );
}

#[test]
fn a_problem_shows_before_saving_and_can_be_gone_to() {
    let mut fixture = fixture();
    fixture.go_to("give").press("x«ctrl-home alt-n»");
    assert_eq!(fixture.line(), "\"|xgive lamp\"");
    assert!(fixture.screen(80, 20).contains("did you mean `give`"));
    fixture.press("«delete»").editor.catch_up();
    assert!(!fixture.screen(80, 20).contains('✗'));
}

#[test]
fn a_lua_block_opens_its_function_and_the_jump_can_be_retraced() {
    let mut fixture = fixture();
    assert_eq!(fixture.go_to("\"lua").press("«ctrl-d»").line(), "function |trim(gold)");
    assert!(
        fixture
            .go_to("lamp")
            .press("«ctrl-d»")
            .line()
            .starts_with("\"items\": [{\"id\": \"|lamp\"")
    );
    assert_eq!(fixture.press("«ctrl-o ctrl-o»").line(), "|\"lua 'wick.lua' 'trim' gold\",");
}

#[test]
fn pickers_lead_to_ids_references_and_files() {
    let mut fixture = fixture();
    assert_eq!(fixture.press("«ctrl-t»gld«enter»").line(), "\"variables\": {\"|gold\": 3},");
    assert_eq!(fixture.press("«ctrl-u down enter»").line(), "\"lua 'wick.lua' 'trim' |gold\",");
    assert_eq!(fixture.press("«ctrl-p»play«enter»").line(), "|> drop lamp");
    assert_eq!(fixture.press("«ctrl-p enter»").editor.title(), "world.json");
}

#[test]
fn a_rename_lists_its_doubts_and_is_undone_in_every_file_at_once() {
    let other = r#"{"id": "snuff", "sequence": ["remove lamp"]}"#;
    let mut fixture = fixture();
    fixture.write("snuff.json", other);
    fixture.reload();
    fixture.go_to("lamp.oil").press("«f2»torch«enter»");
    assert_eq!(fixture.last_message(), "Renamed in 5 places of 2 files. Save to keep it");
    let screen = fixture.screen(80, 24);
    assert!(screen.contains("wick.lua:3") && screen.contains("tests/a.play:1"), "{screen}");
    assert_eq!(fixture.press("«esc»").line(), "\"say 'The lamp has {|torch.oil} drops of oil.'\",");

    assert!(!fixture.press("«ctrl-z»").editor.has_unsaved_edits());
    fixture.press("«ctrl-y ctrl-s»");
    assert_eq!(fixture.read("snuff.json"), other.replace("lamp", "torch"));
}

#[test]
fn a_refused_name_can_be_corrected() {
    let mut fixture = fixture();
    fixture.go_to("gold").press("«f2»lamp«enter»");
    assert!(fixture.editor.has_popup() && !fixture.editor.has_unsaved_edits());
    assert!(fixture.press("coins«enter»").text().contains("'trim' coins"));
}
