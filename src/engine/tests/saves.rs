use super::{Game, assert_holds};
use crate::engine::{Save, Unobserved};

const STORY: &str = r#"{"player": {"start_action": "main"}, "variables": {"gold": 0, "price": 5, "pet": null},
    "npcs": [{"id": "cat"}],
    "actions": [
      {"id": "main", "sequence": ["set pet cat", "call shop 7 -> spent", "say 'spent {spent}'", "lua 'a.lua' 'quiz'"]},
      {"id": "shop <tip>", "sequence": ["while true", {"block": "player_choice", "options": [
        {"option": "Work", "once": true, "sequence": ["set gold gold + 3"]},
        {"option": "Leave", "sequence": ["return tip + price"]}]}, "endwhile"]}]}
--- a.lua
function quiz()
  local first = story.choose{"Red", "Blue"}
  story.vars.gold = story.vars.gold + 100
  return first .. story.choose{"Yes", "No"}
end"#;

/// Saves after these inputs, and opens the save in the story as edited.
fn reopened(inputs: &[&str], edits: &[(&str, &str)]) -> Game {
    let mut game = Game::new(STORY);
    inputs.iter().for_each(|input| drop(game.play(input)));
    let json = serde_json::from_str(&game.machine.save().to_json().to_string()).unwrap();
    let mut game = Game::new(
        &edits.iter().fold(STORY.into(), |story: String, (old, new)| story.replace(old, new)),
    );
    game.machine.resume(&Save::from_json(&json).unwrap());
    game.machine.run(&mut Unobserved);
    game.opening = game.said();
    game
}

#[test]
fn changed_values_are_kept_and_the_rest_follow_the_files() {
    let mut game = reopened(
        &["Work"],
        &[("\"price\": 5", "\"price\": 10"), ("\"call shop", "\"say 'new'\", \"call shop")],
    );
    assert_eq!((&*game.opening, game.options()), ("", vec!["Leave".into()]));
    assert_eq!([game.get("[gold, pet.id]"), game.play("Leave")], ["[3, 'cat']", "spent 17"]);
}

#[test]
fn a_place_that_is_gone_is_named() {
    let game = reopened(&["Work"], &[("shop", "store")]);
    assert_holds(&game.opening, "`shop`");
    assert_eq!(game.options(), ["Work", "Leave"]);
}

#[test]
fn a_wait_inside_lua_is_reached_again_in_silence() {
    let mut game = reopened(&["Leave", "Blue"], &[]);
    assert_eq!([game.opening.clone(), game.get("gold"), game.play("No")], ["", "100", "22"]);
}

#[test]
fn lua_that_no_longer_replays_starts_again() {
    let mut game = reopened(&["Leave", "Blue"], &[("Blue", "Green")]);
    assert_holds(&game.opening, "starts again");
    assert_eq!(
        (game.get("gold"), game.options()),
        ("0".into(), vec!["Red".into(), "Green".into()])
    );
}

#[test]
fn a_save_of_version_one_still_opens() {
    let json = serde_json::from_str(include_str!("version_1.save")).unwrap();
    let mut game = Game::new(STORY);
    game.machine.resume(&Save::from_json(&json).unwrap());
    game.machine.run(&mut Unobserved);
    assert_eq!([game.said(), game.get("[gold, pet]"), game.play("Yes")], ["", "[103, cat]", "21"]);
}

#[test]
fn a_damaged_or_newer_save_is_refused() {
    for (text, cause) in [
        ("[]", "not a Clew save"),
        (r#"{"clew_save": 2}"#, "version 2"),
        (r#"{"clew_save": 1}"#, "damaged"),
    ] {
        assert_holds(
            &Save::from_json(&serde_json::from_str(text).unwrap()).unwrap_err().message,
            cause,
        );
    }
}
