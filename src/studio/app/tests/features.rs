//! Fixes, folds, flows and languages, as an author meets them.

use super::*;
use crate::host::{Update, View};

#[test]
fn one_key_applies_the_fix_of_the_selected_problem() {
    let mut studio = Studio::lighthouse(WIDE);
    studio.replace("world.json", r#""to": "shed""#, r#""to": "shde""#).press("esc esc 6");
    studio.shows("→ did you mean `shed`?").shows("F fix").press("F");
    studio.shows("Fixed. Save to keep it").press("ctrl-s");
    assert_eq!(studio.read("world.json"), WORLD);
}

#[test]
fn the_commands_of_other_rooms_are_folded() {
    let world = r#"{"player": {"start_room": "dock"}, "rooms": [{"id": "dock"}],
      "actions": [{"action": "swim", "environments": ["sea"], "sequence": ["say 'Cold.'"]}]}"#;
    let mut studio = Studio::with_files(WIDE, &[("world.json", world)]);
    studio.shows("▸ 1 command of other rooms").lacks("✗ swim");
    studio.press("alt-2 G enter").shows("✗ swim").press("h").lacks("✗ swim");
}

#[test]
fn the_header_says_when_files_are_not_watched() {
    let mut studio = Studio::lighthouse(NARROW);
    let view = View { unwatched: Some("too many watches".into()), ..studio.app.view.clone() };
    studio.app.take(Update::View(view.into()));
    studio.shows("▲ files not watched").shows("too many watches");
}

#[test]
fn flows_show_where_they_wait_and_a_timer_can_be_run_out() {
    let world = r#"{"player": {"start_action": "main"}, "actions": [
      {"id": "main", "sequence": ["start siege", "start siege_two"]},
      {"id": "siege_two", "sequence": [{"block": "event_input", "options": [{"wild": "dawn"}]}]},
      {"id": "siege", "sequence": [{"block": "event_input", "options": [
        {"wild": "relief"}, {"after": 30, "sequence": ["say 'The gate falls.'"]}]}]}]}"#;
    let mut studio = Studio::with_files(WIDE, &[("world.json", world)]);
    studio.press("alt-0").shows("2 flows  clock 0  next timer in 30").shows("siege  ◷ 30  relief");
    studio.press("g enter").shows("1 flow  clock 30").press("1").shows("The gate falls.");
    Studio::lighthouse(WIDE).lacks("Flows");
}

const FRENCH: &str = "msgid \"\"\nmsgstr \"\"\n\nmsgid \"Waves slap the quay.\"\nmsgstr \"Des vagues.\"\n\n\
    msgid \"The door locks behind you.\"\nmsgstr \"La porte se ferme.\"\n";

fn translated() -> Studio {
    Studio::with_files(WIDE, &[("world.json", WORLD), ("lamp.lua", LUA), ("locale/fr.po", FRENCH)])
}

#[test]
fn the_language_switches_live_and_follows_its_file() {
    let mut studio = translated();
    studio.play(&["take rope"]).press("alt-t").write("fr").press("enter");
    studio.shows("Des vagues.").shows("in fr").shows("input 1/1");
    studio.replace("locale/fr.po", "Des vagues.", "La houle.").shows("La houle.");
}

#[test]
fn an_entry_of_a_catalogue_is_reached_in_play() {
    let mut studio = translated();
    studio.play(&[":locale fr"]).press("alt-5 f").write("fr.po").press("enter G k r");
    studio.shows("in shed").shows("│ La porte se ferme.");
}

#[test]
fn the_standard_library_can_be_stepped_through_but_not_edited() {
    let world = r#"{"uses": ["standard"], "player": {"start_room": "dock"},
      "rooms": [{"id": "dock"}], "items": [{"id": "box", "in": "dock", "openable": true}]}"#;
    let mut studio = Studio::with_files(WIDE, &[("world.json", world)]);
    studio.play(&[":step", "open box"]).lacks("Cannot open").press("alt-5 f").write("standard");
    studio.press("enter").shows(" <standard>.json ").press("e").shows("This file is part of Clew");
}
