use proptest::prelude::*;
use serde_json::{Value as Json, json};

use super::{Game, assert_holds};
use crate::engine::testing::seeded;
use crate::engine::{Input, Save, Unobserved};
use crate::world::Value;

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
    reopened_in(STORY, inputs, edits)
}

fn reopened_in(story: &str, inputs: &[&str], edits: &[(&str, &str)]) -> Game {
    let mut game = Game::new(story);
    inputs.iter().for_each(|input| drop(game.play(input)));
    let json = serde_json::from_str(&game.machine.save().to_json().to_string()).unwrap();
    let mut game = Game::new(
        &edits.iter().fold(story.into(), |story: String, (old, new)| story.replace(old, new)),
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
fn a_renamed_action_is_followed_and_one_that_is_gone_is_named() {
    let game = reopened(&["Work"], &[("shop", "store")]);
    assert_holds(&game.opening, "guessed that `shop` is now `store`");
    assert_eq!(game.options(), ["Leave"]);
    let game = reopened(&["Work"], &[("shop", "store"), ("Leave", "Go")]);
    assert_holds(&game.opening, "in `shop` where the story was is gone");
    assert_eq!(game.options(), ["Work", "Go"]);
}

#[test]
fn a_wait_and_a_spent_option_are_found_after_edits_around_them() {
    let hello = r#"{"block": "player_choice", "options": [{"option": "Work", "once": true}]}, "while true""#;
    let game = reopened(&["Work"], &[("\"while true\"", hello), ("\"Leave\"", "\"Go\"")]);
    assert_eq!((&*game.opening, game.options()), ("", vec!["Go".into()]));
    let game = reopened(&["Work"], &[("Work", "Toil")]);
    assert_eq!((&*game.opening, game.options()), ("", vec!["Leave".into()]));
    let game = reopened(&["Work"], &[("Work", "Work!"), ("+ 3", "+ 4")]);
    assert_holds(&game.opening, "guessed that `Work` is now `Work!`");
    let game = reopened(&["Work"], &[("Work", "Sing"), ("+ 3", "+ 4")]);
    assert_eq!(game.options(), ["Sing", "Leave"]);
}

#[test]
fn a_loop_and_a_cycle_go_on_after_edits() {
    let story = r#"{"player": {"start_action": ["for i in [1, 2, 3]",
        {"block": "say", "cycle": ["Frist", "Second", "Third"]},
        {"block": "player_choice", "options": [{"option": "On {i}"}]}, "endfor"]}}"#;
    let edits = [
        ("Frist", "First"),
        ("\"for i", "\"for j in [0]\", \"for i"),
        ("\"endfor\"", "\"endfor\", \"endfor\""),
    ];
    let mut game = reopened_in(story, &["On 1"], &edits);
    assert_eq!((game.play("On 2"), game.options()), ("Third".into(), vec!["On 3".into()]));
}

#[test]
fn a_spent_handler_stays_spent_when_another_is_put_before_it() {
    let story = r#"{"player": {"start_room": "a"}, "rooms": [{"id": "a"}],
        "global_events": [{"id": "knock", "once": true, "sequence": ["say 'Old.'"]}]}"#;
    let new = r#"[{"id": "knock", "once": true, "sequence": ["say 'New.'"]}, {"id": "knock""#;
    assert_eq!(
        reopened_in(story, &["!knock"], &[("[{\"id\": \"knock\"", new)]).play("!knock"),
        "New."
    );
}

#[test]
fn the_keys_of_a_map_follow_the_files_unless_play_changed_them() {
    let story = r#"{"variables": {"sheet": {"hp": 3, "most": 3, "old": 1, "kit": {"rope": 1}}, "bag": {"fig": 1}, "crew": [{"hp": 1}]},
        "player": {"start_room": "a", "start_action": ["set sheet.hp 2", "set sheet.kit.rope 0", "set bag {}", "set crew[0].hp 5"]},
        "rooms": [{"id": "a"}]}"#;
    let edits = [
        ("\"most\": 3, \"old\": 1", "\"most\": 9, \"mana\": 4"),
        ("\"rope\": 1", "\"rope\": 2, \"saw\": 1"),
        ("\"hp\": 1}", "\"hp\": 1, \"xp\": 0}"),
    ];
    assert_eq!(
        reopened_in(story, &[], &edits).get("[sheet, bag, crew]"),
        "[{hp: 2, kit: {rope: 0, saw: 1}, mana: 4, most: 9}, {}, [{hp: 5, xp: 0}]]"
    );
}

/// What JSON libraries are known to do. Each bit of `habits` is one thing.
fn mangled(json: &Json, habits: u8) -> Json {
    let has = |bit: u8| habits >> bit & 1 == 1;
    match json {
        Json::Number(number) => match number.as_f64().unwrap() {
            float if has(0) => float.into(),
            float if has(1) && float.fract() == 0.0 && float.abs() < 9e15 => (float as i64).into(),
            float if has(1) => float.into(),
            _ => json.clone(),
        },
        Json::Array(items) if items.is_empty() && has(2) => json!({}),
        Json::Object(map) if map.is_empty() && has(3) => json!([]),
        Json::Array(items) => items.iter().map(|item| mangled(item, habits)).collect(),
        Json::Object(map) => {
            let kept = map.iter().filter(|(_, value)| !(has(4) && value.is_null()));
            let mut fields: Vec<_> =
                kept.map(|(key, value)| (key.clone(), mangled(value, habits))).collect();
            if has(5) {
                fields.reverse();
            }
            let is_list = has(6)
                && !fields.is_empty()
                && fields.iter().all(|(key, _)| key.parse::<u8>().is_ok());
            if is_list {
                fields.into_iter().map(|(_, value)| value).collect()
            } else {
                fields.into_iter().collect()
            }
        }
        Json::String(text) if has(7) => text.split('\0').next().into(),
        _ => json.clone(),
    }
}

fn values() -> impl Strategy<Value = Value> {
    let text = || prop::sample::select(&["", "0", "~", "~7.0", "a\0b", "map", "__proto__"][..]);
    let leaves = prop_oneof![
        Just(Value::Nil),
        any::<i64>().prop_map(Value::Int),
        (-9..9_i64).prop_map(Value::Int),
        (-9..9).prop_map(|half| Value::Float(f64::from(half) / 2.0)),
        prop::num::f64::NORMAL.prop_map(Value::Float),
        text().prop_map(Value::from),
    ];
    leaves.prop_recursive(3, 16, 3, move |inner| {
        let map = prop::collection::btree_map(text().prop_map(Into::into), inner.clone(), 0..3);
        prop_oneof![
            prop::collection::vec(inner, 0..3).prop_map(Value::list),
            map.prop_map(Value::map)
        ]
    })
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_save_survives_any_json_library(seed: u64, value in values(), inputs in 0..4_usize, habits: u8) {
        let mut game = Game::new(STORY);
        game.machine.restart(seed);
        game.machine.run(&mut Unobserved);
        for position in std::iter::repeat_n(0, inputs) {
            let input = game.machine.interpret(&Input::Choose(position), vec![("pet".into(), value.clone())]).unwrap();
            game.machine.apply(&input, &mut Unobserved).unwrap();
            game.machine.run(&mut Unobserved);
        }
        let (save, mut loaded) = (game.machine.save(), Game::new(STORY));
        loaded.machine.resume(&Save::parse(&mangled(&save.to_json(), habits).to_string()).unwrap());
        loaded.machine.run(&mut Unobserved);
        prop_assert_eq!((loaded.machine.store(), loaded.options()), (game.machine.store(), game.options()));
        prop_assert_eq!(loaded.machine.save().to_json()["seed"].clone(), save.to_json()["seed"].clone());
    }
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
fn a_save_of_version_one_still_opens_after_any_json_library() {
    for habits in 0..64 {
        let json = mangled(&serde_json::from_str(include_str!("version_1.save")).unwrap(), habits);
        let save = Save::from_json(&json).unwrap();
        // A stored session keeps it as the root of its timeline.
        assert_eq!(Save::from_json(&save.to_json()).unwrap(), save);
        let mut game = Game::new(STORY);
        game.machine.resume(&save);
        game.machine.run(&mut Unobserved);
        assert_eq!(game.said().contains("guessed"), habits & 1 == 1);
        assert_eq!([game.get("[gold, pet]"), game.play("Yes")], ["[103, cat]", "21"]);
    }
}

#[test]
fn version_one_finds_a_wait_by_its_order_and_says_so() {
    let wait = r#"{"block": "player_choice", "options": [{"option": "Wait", "once": true}, {"option": "Go"}]}"#;
    let mut game = Game::new(&format!(
        r#"{{"player": {{"start_action": "a"}}, "actions": [{{"id": "a", "sequence": [{wait}, {wait}]}}]}}"#
    ));
    game.machine.resume(&Save::parse(include_str!("version_1_waiting.save")).unwrap());
    game.machine.run(&mut Unobserved);
    assert_holds(&game.said(), "only by its order");
    assert_eq!(game.options(), ["Go"]);
}

#[test]
fn a_save_of_version_two_opens() {
    let mut game = Game::new(STORY);
    game.machine.resume(&Save::parse(include_str!("version_2.save")).unwrap());
    game.machine.run(&mut Unobserved);
    assert_eq!(game.machine.settings().seed, u64::MAX);
    assert_eq!([game.said(), game.get("[gold, pet]"), game.play("Yes")], ["", "[103, cat]", "21"]);
}

#[test]
fn a_damaged_or_newer_save_is_refused() {
    for (text, cause) in [
        ("[]", "not a Clew save"),
        (r#"{"clew_save": 3}"#, "version 3"),
        (r#"{"clew_save": 1}"#, "damaged"),
    ] {
        assert_holds(
            &Save::from_json(&serde_json::from_str(text).unwrap()).unwrap_err().message,
            cause,
        );
    }
}

#[test]
fn flows_keep_their_places_timers_and_order_through_edits() {
    let story = r#"{"player": {"start_action": ["start quest 'b'", "start quest 'a'"]}, "events": [{"id": "bell"}], "actions": [
        {"id": "quest <name>", "sequence": [{"block": "event_input", "options": [
          {"event": "bell", "sequence": ["say name"]}, {"after": 10, "sequence": ["say 'Late.'"]}]}]}]}"#;
    let first = r#"[{"block": "event_input", "options": [{"after": 99}]}, {"block": "event_input""#;
    let reopened =
        || reopened_in(story, &[":elapse 7"], &[("[{\"block\": \"event_input\"", first)]);
    assert_eq!([reopened().opening, reopened().play("!bell")], ["", "b|a"]);
    assert_eq!([reopened().play(":elapse 2"), reopened().play(":elapse 3")], ["", "Late.|Late."]);
}
