//! Rooms, items and NPCs in the lower-case sections, and what the player can type.

use super::{play, problems};

pub const SHOP: &str = r#"{"player": {"start_room": "shop", "each_turn": "burn", "inventory": ["coin"]},
    "variables": {"wax": 9},
    "rooms": [
        {"id": "shop", "short_desc": "Shop.", "long_desc": "A dim shop.", "environment": "Town",
            "items": ["key_1", "key_2", "chest", "purse"],
            "actions": [{"call": "search", "sequence": ["set purse.hidden nil"]}],
            "connections": [{"direction": "Down", "to": "vault", "if": "chest.open", "text_fail": "No stairs."},
                {"direction": "west", "to": "yard"}]},
        {"id": "vault", "long_desc": "Vault.", "action_on_entry": "greet"},
        {"id": "yard", "can_enter": false, "text_no_entry": "Barred.", "action_on_entry": ""}],
    "items": [{"id": "coin"}, {"id": "fig", "price": 2}, {"id": "purse", "hidden": true, "portable": true},
        {"id": "key_1", "name": "brass key", "aliases": ["key"], "portable": true,
            "actions": [{"call": "use", "with": "chest", "sequence": ["set target open", "say '{self} in {target}'"]}]},
        {"id": "key_2", "name": "iron key", "aliases": ["key"], "portable": true},
        {"id": "chest", "actions": [
            {"call": "kick", "action_id": "hurt", "params": "1"}, {"call": "punch", "action": "hurt", "params": "2"},
            {"call": "look", "if": "self.open", "text_fail": "Shut.", "sequence": ["say 'Stairs.'"]}]}],
    "npcs": [{"id": "grocer", "in": "shop", "inventory": ["fig"], "dialogue": {
        "nodes": [{"id": "hi", "npc_dialogue": "Wax: {wax}."}, {"id": "gift", "sequence": ["say self", "give fig"]}],
        "edges": [{"quip": "A fig?", "from_id": "hi", "to_id": "gift", "if": "grocer has fig"}]}}],
    "actions": [{"id": "burn", "sequence": ["set wax wax - 1"]}, {"id": "greet", "sequence": ["say 'In {self}.'"]},
        {"id": "hurt <n>", "sequence": ["say '{self} hurts {n}'"]},
        {"action": "HEX ", "help": "Curse it", "environments": ["town"], "sequence": ["say '{self} hexes {target}'"]},
        {"action": "think", "free": true, "sequence": ["say 'Hm.'"]},
        {"action": "buy", "patterns": ["buy <n:int> <x in grocer.contents>"], "sequence": ["say n * x.price"]},
        {"action": "show", "patterns": ["show <x:held> to <who:npc>", "point <who:npc> at <x:item>"], "sequence": ["say [x, who]"]},
        {"action": "shout", "patterns": ["shout <words:text>"], "sequence": ["say words"]}]}"#;

#[track_caller]
fn shop(transcript: &str) {
    play(SHOP, &format!("Shop.\n{transcript}"));
}

#[test]
fn the_shop_has_no_problems() {
    problems(SHOP, &[]);
}

#[test]
fn blocked_exits_say_why_and_take_a_turn() {
    shop("> look\nA dim shop.\n> d\nNo stairs.\n> walk west\nBarred.\n? turns == 3 and wax == 6");
}

#[test]
fn free_and_refused_commands_take_no_turn() {
    shop("> think\nHm.\n> i\nYou are carrying coin.\n> thnik\nrefused: That is not something you can do here.
        > talk to\nrefused: What do you want to talk to?\n? turns == 0 and wax == 9");
}

#[test]
fn things_go_by_name_and_alias_and_a_shared_one_is_refused() {
    shop(
        "> take key
        refused: Which do you mean, the brass key or the iron key?
        > Take the \"Iron Key\"
        Taken: iron key.
        > drop key
        Dropped: iron key.",
    );
}

#[test]
fn a_hidden_thing_is_out_of_reach() {
    shop("> take purse\nrefused: …\n> search\n> take purse\nTaken: purse.");
}

#[test]
fn an_owners_verb_beats_a_built_in_and_its_action_inherits_self() {
    shop("> look chest\nShut.\n> kick chest\nchest hurts 1\n> punch the chest\nchest hurts 2");
}

#[test]
fn with_gives_a_target_and_entering_runs_the_rooms_action() {
    shop("> use brass key on chest\nkey_1 in chest\n> down\nVault.\nIn vault.");
}

#[test]
fn a_command_that_names_target_takes_one_and_keeps_to_its_environments() {
    shop(
        "> hex grocer\nplayer hexes grocer\n> hex\nrefused: What do you want to hex?
        > use key with chest\nkey_1 in chest\n> d\nVault.\nIn vault.\n> hex coin\nrefused: …",
    );
}

#[test]
fn slots_take_only_their_own_kind() {
    shop(
        "> buy 3 fig\n6\n> buy 3 coin\nrefused: …\n> buy some fig\nrefused: …
        > show coin to the grocer\n[coin, grocer]\n> show chest to grocer\nrefused: …
        > point grocer at chest\n[chest, grocer]\n> shout Stop {wax}\nStop {wax}",
    );
}

#[test]
fn a_node_may_run_a_sequence_and_an_edge_have_an_if() {
    shop(
        "> talk to grocer\nWax: 9.\n1. A fig?\n> 1\ngrocer\n? inventory has fig\n> talk grocer\nWax: 8.",
    );
}
