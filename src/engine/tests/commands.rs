use super::{Game, assert_holds};

fn shop() -> Game {
    Game::new(
        r#"{"player": {"start_room": "shop", "each_turn": "tick"}, "variables": {"ticks": 0, "open": false},
        "rooms": [
          {"id": "shop", "long_desc": "Turn {turns}.", "items": ["key_brass", "key_iron", "purse", "door", "the_old_bell"],
           "actions": [{"call": "wait", "sequence": ["say 'in {self}'"]}],
           "connections": [{"direction": "north", "to": "yard", "if": "open", "text_fail": "Locked."},
                           {"direction": "Back Room", "to": "store"}]},
          {"id": "yard", "short_desc": "Yard.", "environment": "Combat"},
          {"id": "store", "can_enter": false, "text_no_entry": "Staff only."}],
        "items": [
          {"id": "key_brass", "name": "brass key", "aliases": ["key"], "portable": true,
           "actions": [{"call": "use", "with": "door", "sequence": ["set open true", "say '{self} {target}'"]}]},
          {"id": "key_iron", "name": "iron key", "aliases": ["key"], "portable": true},
          {"id": "purse", "hidden": true, "portable": true},
          {"id": "door", "actions": [{"call": "open", "if": "open", "sequence": ["say 'creak'"]},
                                     {"call": "open", "sequence": ["say 'stuck'"]},
                                     {"call": "look", "sequence": ["say 'oak'"]}]},
          {"id": "the_old_bell", "actions": [{"call": "ring", "if": "open", "text_fail": "No clapper.", "sequence": ["say 'dong'"]}]}],
        "npcs": [{"id": "grocer", "in": "shop"}],
        "actions": [
          {"id": "tick", "sequence": ["set ticks ticks + 1"]},
          {"action": "shout", "help": "Loudly", "environments": ["combat"], "free": true, "sequence": ["say 'Ha!'"]},
          {"action": "pay", "patterns": ["pay <n:int> to <who:npc> for <what:text>", "pay <who:npc> with <x:held>"],
           "sequence": ["say '{n} {who} {what} {x}'"]}]}"#,
    )
}

#[test]
fn names_are_forgiving_and_ambiguity_is_refused() {
    let mut game = shop();
    assert_holds(&game.refusal("take key"), "`brass key`, `iron key`");
    assert_eq!(game.play("TAKE the \"Iron Key\""), "Taken: iron key.");
    assert_eq!(game.play("pick up a key"), "Taken: brass key.");
    assert_eq!(game.play("ring old bell"), "No clapper.");
    assert_eq!(game.play("i"), "You are carrying brass key, iron key.");
}

#[test]
fn what_is_not_understood_is_refused_with_candidates() {
    let mut game = shop();
    assert_holds(&game.refusal("take purse"), "`take key_brass`, `take key_iron`");
    assert_holds(&game.refusal("take door"), "not something that you can do");
    assert_holds(&game.refusal("go west"), "no exit `west`");
    assert_holds(&game.refusal("opne"), "did you mean `open`");
    game.refusal("shout");
    game.refusal("");
    game.refusal(&"pay 1 to grocer ".repeat(2_000));
}

#[test]
fn a_blocked_exit_is_a_turn_but_is_not_offered() {
    let mut game = shop();
    assert!(!game.options().iter().any(|option| option.starts_with("go ")));
    assert_eq!([game.play("n"), game.play("walk back room")], ["Locked.", "Staff only."]);
    assert_eq!(game.play("use brass key with the door"), "key_brass door");
    assert_eq!(game.play("north"), "Yard.");
    assert_eq!([game.play("shout"), game.get("[turns, ticks]")], ["Ha!", "[4, 4]"]);
    assert_holds(&game.play("help"), "shout: Loudly");
}

#[test]
fn a_declared_verb_beats_a_built_in_and_the_first_that_applies_runs() {
    let mut game = shop();
    assert_eq!(
        [game.play("look at door"), game.play("open door"), game.play("wait")],
        ["oak", "stuck", "in shop"]
    );
    game.play("use key on door");
    assert_eq!([game.play("open door"), game.play("look")], ["creak", "Turn 5."]);
}

#[test]
fn patterns_fill_their_slots() {
    let mut game = shop();
    assert_eq!(game.play("pay 3 to the grocer for Fog for {ever}"), "3 grocer Fog for {ever} nil");
    game.refusal("pay grocer with iron key");
    game.play("take iron key");
    assert_eq!(game.play("pay grocer with key"), "nil grocer nil key_iron");
    assert!(game.options().contains(&"pay <n:int> to grocer for <what:text>".into()));
}

#[test]
fn every_command_on_offer_is_understood_as_itself() {
    let mut game = shop();
    game.play("take brass key");
    for option in game.machine.options().iter().filter(|option| !option.needs_more) {
        assert_eq!(
            crate::engine::parser::parse_command(game.machine.reader(), &option.line).unwrap().text,
            option.label
        );
    }
}
