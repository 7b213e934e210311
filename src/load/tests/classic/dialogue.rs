//! NPCs, their stock and their dialogue.

use super::{harbour, play, problems};

pub fn purser() -> String {
    harbour(
        r#""ITEMS": {"coin": {"in": "quay", "actions": [{"action": "TAKE"}]}, "ticket": {"in": "npc"}},
        "NPCS": {"Purser": {"in": "quay", "inventory": [{"item_id": "ticket"}], "dialogue": {
            "nodes": [
                {"id": "z", "npc_dialogue": "Yes?"},
                {"id": "sale", "npc_dialogue": "Here.", "actions": [
                    {"action": "TAKE_ITEM", "action_id": "coin"}, {"action": "GIVE_ITEM", "action_id": "ticket"}]},
                {"id": "a", "npc_dialogue": "Bye."}],
            "edges": [
                {"quip": "One, please.", "from_id": "z", "to_id": "sale",
                    "conditions": [{"type": "INVENTORY", "item_id": "coin"}]},
                {"quip": "Nothing.", "from_id": "z", "to_id": "a"},
                {"quip": "Thanks.", "from_id": "sale", "to_id": "z",
                    "conditions": [{"type": "INVENTORY", "item_id": "ticket"}]}]}}}"#,
    )
}

#[test]
fn a_talk_starts_at_the_first_node_hides_failing_edges_and_ends_at_a_leaf() {
    problems(&purser(), &[]);
    let transcript = "Quay.
        > talk to purser
        Yes?
        1. Nothing.
        > north
        refused: `north` is not an option.…
        > 1
        Bye.
        > talk purser
        Yes?
        1. Nothing.";
    play(&purser(), transcript);
}

#[test]
fn actions_run_on_arrival_before_the_edges_are_worked_out() {
    let transcript = "Quay.
        > take coin
        You take the coin.
        > talk to purser
        Yes?
        1. One, please.
        2. Nothing.
        > 1
        Here.
        1. Thanks.
        ? inventory == [ticket] and purser.contents == [coin]";
    play(&purser(), transcript);
}

/// A beggar with one edge, into a node with this action.
fn beggar(action: &str, item: &str) -> String {
    harbour(&format!(
        r#""ITEMS": {{"bread": {{"in": "shed"}}}}, "NPCS": {{"beggar": {{"in": "quay", "dialogue": {{
            "nodes": [{{"id": "1", "npc_dialogue": "Alms?"}},
                {{"id": "2", "npc_dialogue": "Bless you.", "actions": [{{"action": "{action}", "action_id": "{item}"}}]}}],
            "edges": [{{"quip": "Here.", "from_id": "1", "to_id": "2"}}]}}}}}}"#
    ))
}

#[test]
fn an_edge_into_actions_is_gone_for_good_and_a_node_with_no_edge_left_ends_the_talk() {
    let transcript = "Quay.\n> talk beggar\nAlms?\n1. Here.\n> 1\nBless you.\n> talk beggar\nAlms?\n> north\nShed.";
    play(&beggar("GIVE_ITEM", "bread"), transcript);
}

#[test]
fn taking_what_the_player_lacks_is_a_warning_and_has_no_effect() {
    let world = beggar("TAKE_ITEM", "bread");
    problems(&world, &["warning unchecked-take: bread"]);
    play(
        &world,
        "Quay.\n> talk beggar\nAlms?\n1. Here.\n> 1\nBless you.\n? bread.location == shed",
    );
}

#[test]
fn a_test_or_a_gift_earlier_on_every_path_makes_a_taking_safe() {
    let world = |first: &str, shortcut: &str| {
        harbour(&format!(
            r#""ITEMS": {{"coin": {{}}}}, "NPCS": {{"a": {{"dialogue": {{
            "nodes": [{{"id": "1", "npc_dialogue": "" {first}}}, {{"id": "2", "npc_dialogue": ""}},
                {{"id": "3", "npc_dialogue": "", "actions": [{{"action": "TAKE_ITEM", "action_id": "coin"}}]}}],
            "edges": [{shortcut} {{"quip": "x", "from_id": "2", "to_id": "3"}},
                {{"quip": "y", "from_id": "1", "to_id": "2", "conditions": [{{"type": "INVENTORY", "item_id": "COIN"}}]}}]}}}}}}"#
        ))
    };
    let shortcut = r#"{"quip": "z", "from_id": "1", "to_id": "2"},"#;
    problems(&world("", ""), &[]);
    problems(&world("", shortcut), &["warning unchecked-take: coin"]);
    problems(
        &world(r#", "actions": [{"action": "GIVE_ITEM", "action_id": "coin"}]"#, shortcut),
        &[],
    );
}

#[test]
fn stock_and_gifts_must_exist() {
    problems(&beggar("GIVE_ITEM", "cake"), &["error unknown-id: cake"]);
    let world = harbour(r#""NPCS": {"a": {"in": "quay", "inventory": [{"item_id": "cake"}]}}"#);
    problems(&world, &["error unknown-id: cake"]);
}

#[test]
fn an_item_in_a_room_and_in_stocks_starts_in_the_room_and_is_given_from_there() {
    let stock = r#""in": "quay", "inventory": [{"item_id": "bread"}]"#;
    let world = beggar("GIVE_ITEM", "bread").replace(
        r#""beggar": {"in": "quay""#,
        &format!(r#""baker": {{{stock}}}, "beggar": {{{stock}"#),
    );
    problems(&world, &["warning placed-twice: bread"; 2]);
    let transcript = "Quay.\n? shed has bread\n> talk beggar\nAlms?\n1. Here.\n> 1\nBless you.\n? inventory has bread";
    play(&world, transcript);
}

#[test]
fn a_dialogue_with_no_nodes_is_a_warning() {
    let world =
        harbour(r#""NPCS": {"mute": {"in": "quay", "dialogue": {"nodes": [], "edges": []}}}"#);
    problems(&world, &["warning empty-dialogue: {"]);
    play(&world, "Quay.\n> talk to mute\nmute has nothing to say.");
}
