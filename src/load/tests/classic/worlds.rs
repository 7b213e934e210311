//! Layouts, `GAME`, rooms and classes, and the mess in real files.

use super::{harbour, play, problems};

#[test]
fn the_intro_and_long_descriptions_are_shown_as_written() {
    let world = r#"{"GAME": {"start": "CAP'N'S Deck", "intro": "Ahoy {you}."},
        "ROOMS": {"cap'n's deck": {"short_desc": "Short.", "long_desc": "Long {{}."}}}"#;
    play(world, "Ahoy {you}.\nLong {{}.\n> LOOK\nLong {{}.");
}

#[test]
fn a_direction_is_free_text_and_the_end_room_is_described_and_wins() {
    play(
        &harbour(""),
        "Quay.\n> go \"all  aboard\"\nFerry.\n[won]\n> look\nrefused: The story is over.",
    );
}

#[test]
fn exits_are_one_way_and_a_room_needs_none() {
    let world = r#"{"GAME": {"start": "a"}, "ROOMS": {"b": {"short_desc": "B."},
        "a": {"connections": [{"to": "b", "direction": "DOWN"}]}}}"#;
    problems(world, &[]);
    play(world, "> d\nB.\n> go up\nrefused: You can't go that way.");
}

#[test]
fn an_unknown_target_or_a_repeated_direction_is_an_error() {
    let world = r#"{"GAME": {"start": "a"}, "ROOMS": {"a": {"connections": [
        {"to": "b", "direction": "UP"}, {"to":"a","direction":"IN"}, {"to":"a","direction":"in"}]}}}"#;
    problems(
        world,
        &["error unknown-id: b", r#"error duplicate-exit: {"to":"a","direction":"in"}"#],
    );
}

#[test]
fn a_rooms_own_list_of_items_is_ignored() {
    let world = r#"{"GAME": {"start": "a"}, "ROOMS": {"a": {"items": ["oar", "ghost"]}, "b": {}},
        "ITEMS": {"oar": {"in": "b"}}}"#;
    problems(world, &[]);
    play(world, "? oar.location == b");
}

#[test]
fn nulls_and_stand_ins_for_nothing_pass_in_silence() {
    let sections = r#""QUESTS": "NULL", "CLASSES": null, "NPCS": [],
        "ITEMS": {"oar": {"in": "quay", "short_desc": null, "actions": null}, "gone": null}"#;
    problems(&harbour(sections), &[]);
}

#[test]
fn junk_unknown_keys_and_stray_entries_are_only_warnings() {
    let world = harbour(r#""ITEMS": {}, "oar": {"long_desc": "x"}, "MUSIC": 1"#) + "} ]";
    let expected =
        ["warning misplaced-brace: oar", "warning unknown-key: MUSIC", "warning trailing-junk: }"];
    problems(&world, &expected);
    play(&world, "Quay.");
}

#[test]
fn nothing_is_cut_at_chiventures_sizes() {
    let text = "long ".repeat(500_000) + "end.";
    play(
        &format!(r#"{{"GAME": {{"start": "a", "intro": "{text}"}}, "ROOMS": {{"a": {{}}}}}}"#),
        &text,
    );
}

#[test]
fn a_store_mounts_each_file_at_its_path_and_follows_references() {
    let world = r#"{"variables": {"tide": 1}}
--- DEFAULT.json
{"GAME": {"start": {"__type": "reference", "id": "ROOMS.quay"}}}
--- GAME.json
{"intro": "Fog."}
--- ROOMS.json
{"quay": {"long_desc": "Quay."}}
--- ITEMS/DEFAULT.json
{"oar": {"in": "quay"}}
--- ITEMS/sea glass.json
{"long_desc": "Green.", "in": {"__type": "reference", "id": "ROOMS.quay"}}
--- ITEMS/net/DEFAULT.json
{"in": "quay"}
--- ITEMS/net/actions.json
[{"action": "MEND", "text_success": "Mended."}]"#;
    problems(world, &[]);
    let transcript =
        "Fog.\nQuay.\n> look sea glass\nGreen.\n> mend net\nMended.\n? room has oar and tide == 1";
    play(world, transcript);
}

#[test]
fn any_other_type_is_a_warning() {
    let world = harbour(r#""ITEMS": {"oar": {"__type": "prototype", "in": "quay"}}"#);
    problems(&world, &[r#"warning unknown-type: "prototype""#]);
}

#[test]
fn both_spellings_make_one_world() {
    let world = harbour(
        r#""variables": {"rings": 0}, "player": {"inventory": ["coin"]}, "items": [{"id": "coin"}],
        "rooms": [{"id": "loft", "short_desc": "Rung {rings}."}],
        "ITEMS": {"bell": {"in": "quay", "actions": [{"action": "RING", "text_success": "Dong.",
            "conditions": [{"type": "INVENTORY", "item_id": "coin"}],
            "sequence": ["set rings rings + 1", "teleport loft"]}]}}"#,
    );
    play(&world, "Quay.\n> ring bell\nDong.\nRung 1.");
}

const CLASSES: &str = r#""CLASSES": {"Pilot": {"short_desc": "Steers.", "attributes": {"sober": true},
    "base_stats": {"grit": {"current": 4, "max": 9}, "luck": {"current": 1, "max": 9}},
    "effects": null, "skill_tree": {}, "starting_skills": ["knots"]}}"#;

#[test]
fn a_class_has_no_effect_until_the_player_is_given_it() {
    problems(&harbour(CLASSES), &[]);
    play(&harbour(CLASSES), "Quay.\n? player.grit == nil");
    let world = harbour(&format!(r#""player": {{"luck": 7, "class": "PILOT"}}, {CLASSES}"#));
    play(&world, "Quay.\n? player.sober and player.grit == 4 and player.luck == 7");
}

#[test]
fn a_prefab_is_a_warning_and_a_missing_class_an_error() {
    let world = harbour(r#""player": {"class": "Diver"}, "CLASSES": {"Stoker": {"prefab": true}}"#);
    problems(&world, &["error unknown-id: Diver", "warning unknown-prefab: Stoker"]);
}
