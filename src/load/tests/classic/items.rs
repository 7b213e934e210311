//! Items, their verbs and conditions, and the commands that report.

use super::{harbour, line, play, problems};

/// A net with these actions, and an oar and a hook that can be taken.
fn net(actions: &str) -> String {
    harbour(&format!(
        r#""ITEMS": {{"NET": {{"in": "quay", "long_desc": "Torn.", "actions": [{actions}]}},
            "oar": {{"in": "quay", "actions": [{{"action": "TAKE", "text_success": "Oar."}}]}},
            "hook": {{"in": "quay", "actions": [{{"action": "TAKE", "text_success": "Hook."}}]}}}}"#
    ))
}

#[test]
fn taking_needs_a_take_action() {
    let transcript = "Quay.
        > take net
        refused: You can't do that.
        > pickup the oar
        Oar.
        ? inventory == [oar]
        > take oar
        You already have that.";
    play(&net(""), transcript);
}

#[test]
fn every_condition_must_hold_even_on_items_defined_later() {
    let world = net(
        r#"{"action": "TAKE", "text_success": "Got it.", "text_fail": "Too far.", "conditions": [
        {"type": "INVENTORY", "item_id": "OAR"}, {"type": "INVENTORY", "item_id": "hook"}]}"#,
    );
    let transcript = "Quay.
        > take oar
        Oar.
        > take net
        Too far.
        ? not inventory has net
        > take hook
        Hook.
        > take net
        Got it.
        ? inventory has net";
    play(&world, transcript);
}

#[test]
fn an_undefined_item_is_a_warning_and_is_never_held() {
    let world =
        net(r#"{"action": "CAST", "conditions": [{"type": "INVENTORY", "item_id": "boat"}]}"#);
    problems(&world, &["warning unknown-id: boat"]);
    play(&world, "Quay.\n> cast net\nYou can't cast the net.");
}

#[test]
fn a_singular_condition_and_other_types_are_ignored() {
    let world = net(r#"{"action": "CAST", "condition": [{"type": "INVENTORY", "item_id": "oar"}],
        "conditions": [{"type": "ATTRIBUTE", "item_id": "oar"}], "text_fail": "No."}"#);
    problems(&world, &["warning unknown-key: condition", "warning unknown-type: ATTRIBUTE"]);
    play(&world, "Quay.\n> cast net\nYou cast the net.");
}

#[test]
fn any_verb_runs_again_and_again_and_the_first_of_two_wins() {
    let world = net(r#"{"action": "WEAR AS CAPE", "text_success": "Dashing."},
        {"action": "wear as cape", "text_success": "Second."}"#);
    problems(&world, &["warning duplicate-verb: wear as cape"]);
    play(
        &world,
        "Quay.\n> wear as cape net\nDashing.\n> WEAR AS CAPE NET\nDashing.\n? room has net",
    );
}

#[test]
fn consume_has_synonyms_that_the_item_can_claim_and_leaves_the_item() {
    let world = net(
        r#"{"action": "CONSUME", "text_success": "Salty."}, {"action": "USE", "text_success": "Used."}"#,
    );
    let transcript =
        "Quay.\n> eat net\nSalty.\n> drink net\nSalty.\n> consume net\nSalty.\n> use net\nUsed.";
    play(&world, transcript);
}

#[test]
fn a_direction_wins_over_an_items_go() {
    let world = harbour(
        r#""ITEMS": {"north": {"in": "quay", "actions": [{"action": "GO"}]},
        "ramp": {"in": "shed", "actions": [{"action": "GO", "text_success": "Whee."}]}}"#,
    );
    play(&world, "Quay.\n> go north\nShed.\n> go ramp\nWhee.");
}

#[test]
fn what_is_carried_can_be_acted_on_and_dropped() {
    let world = net(r#"{"action": "TAKE"}, {"action": "MEND", "text_success": "Mended."}"#);
    let transcript = "Quay.
        > take net
        You take the net.
        > north
        Shed.
        > mend net
        Mended.
        > drop net
        Dropped: NET.
        ? net.location == shed";
    play(&world, transcript);
}

#[test]
fn reports_list_what_is_here_and_carried_and_take_no_turn() {
    let transcript = "Quay.
        > look net
        Torn.
        > take net
        You take the net.
        > items
        You see oar, hook here.
        > npcs
        You see nobody here.
        > view inventory
        You are carrying NET.
        > view inventory oar
        refused: You can't do that.
        > view quests
        You have no quests.
        ? turns == 2
        > view inventory net
        Torn.";
    play(&net(r#"{"action": "TAKE"}"#), transcript);
}

#[test]
fn an_item_may_be_offstage_and_share_its_id_with_an_npc() {
    let world = harbour(&format!(
        r#""ITEMS": {{"gull": {{"in": "quay", "actions": [{{"action": "TAKE"}}]}}, "pearl": {{"in": "npc"}}}},
        "NPCS": {{"GULL": {{"in": "quay", "dialogue": {}}}}}"#,
        line("Kaa.")
    ));
    problems(&world, &[]);
    play(
        &world,
        "Quay.\n> take gull\nYou take the gull.\n> talk gull\nKaa.\n? pearl.location == nil",
    );
}
