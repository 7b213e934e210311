use proptest::prelude::*;
use serde_json::{Value as Json, json};

use super::*;
use crate::engine::testing::seeded;

const WORLD: &str = r#"{"player": {"start_action": "main", "intro_text": "Hello."},
"variables": {"n": 0, "is_open": false},
"global_events": [{"id": "bark", "sequence": ["say 'Woof.'"]}],
"actions": [{"id": "main", "sequence": [
  {"block": "event_input", "options": [
    {"option": "Enter", "if": "is_open", "sequence": ["wingame"]},
    {"option": "Knock", "if": "not is_open"},
    {"option": "Count", "id": "count", "sequence": [
      "generate_rand d 1 1000", "set n n + d", {"block": "say 'Now {n}.'", "speaker": "Clerk"}]},
    {"option": "Talk", "sequence": ["lua 'talk.lua'"]},
    {"wild": "open", "sequence": ["set is_open true"]},
    {"wild": "nudge"}]},
  "goto main"]}]}"#;
const LUA: &str = "story.say('Heard ' .. story.choose{'Yes', 'No'})";

fn player_of(world: &str) -> Player {
    let options = json!({"files": {"w.json": world, "talk.lua": LUA}, "seed": 7.0});
    let mut player = open(&options.to_string()).unwrap();
    assert!(player.greeting().starts_with(r#"{"protocol":1,"ok":true"#));
    player
}

fn ask(player: &mut Player, request: Json) -> Json {
    serde_json::from_str(&player.request(&request.to_string())).unwrap()
}

#[track_caller]
fn value(player: &mut Player, key: &str) -> Json {
    let reply = ask(player, json!({key: true}));
    assert_eq!(reply["ok"], true, "{reply}");
    reply["value"].clone()
}

#[test]
fn undo_takes_back_the_players_input_with_the_events_since() {
    let mut player = player_of(WORLD);
    let start = value(&mut player, "save");
    assert_eq!(ask(&mut player, json!({"event": "bark"}))["can_undo"], false);
    assert_eq!(ask(&mut player, json!({"undo": true}))["code"], "bad_command");
    assert_eq!(ask(&mut player, json!({"text": "count"}))["can_undo"], true);
    ask(&mut player, json!({"event": "open"}));
    let reply = ask(&mut player, json!({"undo": true, "id": 4}));
    assert_eq!((&reply["id"], &reply["output"]), (&json!(4), &json!([])));
    assert_eq!(value(&mut player, "save")["values"], start["values"]);
    assert_eq!(ask(&mut player, json!({"restart": true}))["output"][0]["text"], "Hello.");
}

#[test]
fn the_transcript_and_the_playthrough_tell_the_story_so_far() {
    let mut player = player_of(WORLD);
    let said = ask(&mut player, json!({"text": "2"}))["output"].clone();
    for request in [json!({"event": "open", "set": {"n": 1}}), json!({"choose": 0})] {
        ask(&mut player, request);
    }
    let turns = value(&mut player, "transcript");
    assert_eq!(
        (&turns[1], &turns[2]["input"]),
        (&json!({"input": "Count", "output": said}), &json!("Enter"))
    );
    let text = format!(
        "version 2\nseed 7\nHello.\n> Count\n^ id=\"count\"\n{}\n^ speaker=\"Clerk\"\n> :set {{\"n\":1}}\n> !open\n> Enter\n= won\n",
        said[0]["text"].as_str().unwrap()
    );
    assert_eq!(value(&mut player, "playthrough"), text);
}

#[test]
fn a_save_keeps_its_history_unless_an_update_changes_what_happened() {
    let mut player = player_of(WORLD);
    ask(&mut player, json!({"text": "count"}));
    let n = ask(&mut player, json!({"get": "n"}))["value"].clone();
    let save = ask(&mut player, json!({"save": true, "history": true}))["value"].clone();
    for (old, new, can_undo) in [("Now", "Makes", true), ("n + d", "n - d", false)] {
        let mut updated = player_of(&WORLD.replace(old, new));
        assert_eq!(ask(&mut updated, json!({"load": save}))["can_undo"], can_undo);
        assert_eq!(ask(&mut updated, json!({"get": "n"}))["value"], n);
        let playthrough = value(&mut updated, "playthrough");
        assert_eq!(playthrough.as_str().unwrap().starts_with("version 2\nsave {"), !can_undo);
    }
}

#[test]
fn a_pending_choice_outlives_events_while_its_option_is_on_offer() {
    let mut player = player_of(WORLD);
    for event in ["bark", "nudge", "bark"] {
        ask(&mut player, json!({"event": event}));
    }
    assert_eq!(ask(&mut player, json!({"text": "knock", "wait": 1}))["wait"], 5);
    assert_eq!(ask(&mut player, json!({"choose": 0, "wait": 4}))["code"], "stale");
    ask(&mut player, json!({"event": "open"}));
    assert_eq!(ask(&mut player, json!({"choose": 0, "wait": 5}))["code"], "stale");
    assert_eq!(ask(&mut player, json!({"text": "1", "wait": 5}))["code"], "stale");
    let reply = ask(&mut player, json!({"choose": 1, "wait": 5}));
    assert_eq!(reply["output"][0]["speaker"], "Clerk");
}

#[test]
fn time_and_values_on_every_frame_are_one_input() {
    let mut player = player_of(WORLD);
    for frame in 1..=100 {
        ask(&mut player, json!({"elapse": 0.25}));
        assert_eq!(ask(&mut player, json!({"set": {"n": frame}}))["ok"], true);
    }
    assert_eq!(ask(&mut player, json!({"elapse": -1}))["code"], "bad_argument");
    assert_eq!(ask(&mut player, json!({"choose": 1, "wait": 1}))["ok"], true);
    ask(&mut player, json!({"undo": true}));
    let text = "version 2\nseed 7\nHello.\n> :set {\"n\":100}\n> :elapse 25\n";
    assert_eq!(value(&mut player, "playthrough"), text);
}

#[test]
fn a_change_of_language_keeps_the_place_and_the_history() {
    let mut player = player_of(WORLD);
    ask(&mut player, json!({"text": "count"}));
    let before = ["save", "playthrough", "transcript"].map(|key| value(&mut player, key));
    let reply = ask(&mut player, json!({"locale": "pseudo"}));
    assert_eq!((&reply["locale"], &reply["can_undo"]), (&json!("pseudo"), &json!(true)));
    assert_eq!(["save", "playthrough"].map(|key| value(&mut player, key)), before[..2]);
    assert_ne!(value(&mut player, "transcript")[1]["input"], "Count");
    ask(&mut player, json!({"locale": null}));
    assert_eq!(value(&mut player, "transcript"), before[2]);
}

#[test]
fn a_long_history_is_folded_and_can_still_be_undone() {
    let mut player = player_of(WORLD);
    let mut before = Json::Null;
    for _ in 0..40 {
        ask(&mut player, json!({"event": "nudge", "args": ["x".repeat(500_000)]}));
        before = ask(&mut player, json!({"get": "n"}))["value"].clone();
        ask(&mut player, json!({"text": "count"}));
    }
    assert!(value(&mut player, "playthrough").as_str().unwrap().starts_with("version 2\nsave {"));
    ask(&mut player, json!({"undo": true}));
    assert_eq!(ask(&mut player, json!({"get": "n"}))["value"], before);
}

#[test]
fn bad_options_are_refused_in_words() {
    for (options, code, words) in [
        (json!([]), "bad_request", "one JSON object"),
        (json!({}), "bad_request", "`path` or `files`"),
        (json!({"files": {"w.json": WORLD}, "sede": 1}), "bad_request", "`sede`"),
        (json!({"path": "no such world"}), "bad_file", "no such world"),
        (json!({"files": {"w.json": "{\n!"}}), "bad_world", "w.json:2"),
    ] {
        let refusal = open(&options.to_string()).err().unwrap();
        assert!(refusal.code.as_str() == code && refusal.message.contains(words), "{refusal:?}");
    }
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn undo_always_returns_to_the_state_before(moves in prop::collection::vec(0..4usize, 0..150)) {
        let (mut player, mut saves) = (player_of(WORLD), Vec::new());
        for position in moves {
            let before = value(&mut player, "save");
            if position > 0 && ask(&mut player, json!({"text": position.to_string()}))["ok"] == true {
                saves.push(before);
            } else if let Some(save) = saves.pop() {
                ask(&mut player, json!({"undo": true}));
                prop_assert_eq!(value(&mut player, "save"), save);
            }
        }
    }
}
