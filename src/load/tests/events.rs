//! Options, events and global conditions.

use super::{play, problems};

/// It waits on these options for ever.
fn waiting(options: &str, global_events: &str) -> String {
    format!(
        r#"{{"player": {{"start_action": "wait"}}, "variables": {{"gold": 0}}, "npcs": [{{"id": "ogre"}}, {{"id": "imp"}}],
        "events": [{{"id": "hit", "params": ["who:entity", "damage:int"], "examples": [["imp", 3]]}}, {{"id": "idle"}}],
        "global_events": [{global_events} {{"id": "loot", "params": ["coins:int"], "action": "pay"}}],
        "actions": [{{"id": "wait", "sequence": [{{"block": "event_input", "options": [{options}]}}, "goto wait"]}},
            {{"id": "pay", "sequence": ["set gold gold + coins"]}}]}}"#
    )
}

#[test]
fn text_options_take_if_once_and_for_and_a_fallback_runs_when_none_is_left() {
    let options = r#"{"option": "Rich", "if": "gold > 0"},
        {"option": "Pay {n}", "for": "n in [5, 6]", "once": true, "sequence": ["say [n, last_choice_index]"]},
        {"fallback": true, "sequence": ["end"]}"#;
    play(
        &waiting(options, ""),
        "1. Pay 5\n2. Pay 6\n> 2\n[6, 1]\n1. Pay 5\n> pay\n[5, 0]\n[ended]",
    );
}

#[test]
fn the_first_option_whose_values_and_condition_match_wins() {
    let options = r#"{"event": "hit ogre ?n", "sequence": ["say 'Ogre {n}'"]},
        {"event": "hit _ (gold + 1)", "sequence": ["say 'Scratch'"]},
        {"event": "HIT", "if": "damage > 5", "sequence": ["say '{who} {damage}'"]},
        {"wild": "door slammed", "sequence": ["say args"]}"#;
    let transcript = "> !hit ogre 1
        Ogre 1
        > !hit imp 1
        Scratch
        > !hit imp 9
        imp 9
        > !hit imp 2
        refused: …
        > !hit imp hard
        refused: …
        > !idle
        refused: …
        > !'door slammed' 1 x
        [1, 'x']";
    play(&waiting(options, ""), transcript);
}

#[test]
fn global_entries_run_in_order_then_the_listed_option_or_the_wait_afresh() {
    let options =
        r#"{"option": "Spend", "if": "gold > 0"}, {"event": "hit", "sequence": ["say 'listed'"]}"#;
    let globals = r#"{"id": "hit", "once": true, "sequence": ["say 'first'"]},
        {"id": "hit", "if": "damage > 1", "sequence": ["say who"]},"#;
    let transcript =
        "> !hit imp 2\nfirst\nimp\nlisted\n> !hit imp 1\nlisted\n> !loot 4\n1. Spend\n? gold == 4";
    play(&waiting(options, globals), transcript);
}

#[test]
fn a_handlers_action_takes_the_arguments_as_its_own_parameters() {
    let world = r#"{"player": {"start_action": []}, "global_events": [{"id": "ping", "action": "echo"}],
        "actions": [{"id": "echo <word>", "sequence": ["say word"]}]}"#;
    play(world, "> !ping pong\npong");
}

#[test]
fn a_story_with_nothing_to_wait_for_has_ended() {
    play(r#"{"player": {"start_action": ["say 1"]}}"#, "1\n[ended]");
}

#[test]
fn options_are_checked_against_their_events() {
    let options =
        r#"{"event": "hti"}, {"event": "hit _ _ _"}, {"option": "A", "wild": "b"}, {"once": true}"#;
    let expected = [
        "error unknown-event: hti",
        "error argument-count: hit",
        "error conflicting-keys: wild",
        "error missing-key: {",
    ];
    problems(&waiting(options, ""), &expected);
}

#[test]
fn a_global_condition_fires_at_most_once_an_input_or_once_only() {
    let world = r#"{"player": {"start_room": "a"}, "rooms": [{"id": "a", "long_desc": "A."}],
        "actions": [{"id": "tick", "sequence": ["say 'tick'"]}, {"id": "tock", "sequence": ["say 'tock'"]}],
        "globalconditions": [
            {"id": "always", "conditions": ["turns > 0", "turns < 3"], "actions": ["tick", ""]},
            {"id": "one", "conditions": ["gte turns 2"], "actions": ["tock"], "trigger_once_only": true}]}"#;
    play(world, "A.\n> look\nA.\ntick\n> look\nA.\ntick\ntock\n> look\nA.");
}
