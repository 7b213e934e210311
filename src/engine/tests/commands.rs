use super::{Game, assert_holds};
use crate::engine::{Change, Input, RefusalCode, Unobserved};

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
    assert_eq!(game.refusal("take key"), "Which do you mean, the brass key or the iron key?");
    assert_eq!(game.play("TAKE the \"Iron Key\""), "Taken: iron key.");
    assert_eq!(game.play("pick up a key"), "Taken: brass key.");
    assert_eq!(game.play("ring old bell"), "No clapper.");
    assert_eq!(game.play("i"), "You are carrying brass key, iron key.");
}

#[test]
fn a_refusal_tells_the_player_little_and_the_author_all() {
    let mut game = shop();
    for (line, message, reason) in [
        ("take purse", "You can't see any such thing.", "`take key_brass`, `take key_iron`"),
        ("take unicorn", "You can't see any such thing.", "does not fit anything in reach"),
        ("take door", "You can't do that.", "not something that you can do"),
        ("go west", "You can't go that way.", "no exit `west`"),
        ("opne", "That is not something you can do here.", "did you mean `open`"),
        ("shout", "That is not something you can do here.", "is not a command here"),
        ("get", "What do you want to take?", "needs more"),
    ] {
        let refusal = game.try_line(line).unwrap_err();
        assert_eq!(refusal.message, message);
        assert_holds(refusal.reason(), reason);
    }
    let mut game = shop();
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
        assert_eq!(recorded(&mut game, &option.line), option.label);
    }
}

#[track_caller]
fn recorded(game: &mut Game, line: &str) -> String {
    game.machine.interpret(&Input::Text(line.into()), Vec::new()).unwrap().change.to_string()
}

fn porch() -> Game {
    Game::new(
        r#"{"player": {"start_room": "porch", "long_desc": "Damp."}, "variables": {"alarms": 0},
        "rooms": [
          {"id": "porch", "short_desc": "Porch.", "items": ["cloak", "red", "blue", "cruet", "post"],
           "connections": [{"direction": "north", "to": "hall"}, {"direction": "up", "to": "hall", "if": "false"}]},
          {"id": "hall", "short_desc": "Hall.", "connections": [{"direction": "south", "to": "porch"}]}],
        "items": [
          {"id": "cloak", "name": "black velvet cloak", "long_desc": "Dark.", "portable": true},
          {"id": "red", "name": "red ball", "portable": true}, {"id": "blue", "name": "blue ball", "portable": true},
          {"id": "cruet", "name": "salt and pepper", "portable": true}, {"id": "post", "name": "north post"}],
        "npcs": [{"id": "mr_up", "name": "Mr. Up", "long_desc": "Tall.", "pronoun": "he", "in": "porch",
                  "dialogue": {"nodes": [{"id": "a", "npc_dialogue": "Hm?"}, {"id": "b", "npc_dialogue": "Bye."}], "edges": [{"quip": "Bye", "from_id": "a", "to_id": "b"}]}},
                 {"id": "cook", "long_desc": "Floury.", "pronoun": "she", "in": "porch"}],
        "globalconditions": [{"id": "alarm", "conditions": ["room == hall"], "sequence": ["set alarms alarms + 1"]}],
        "actions": [{"action": "shout", "patterns": ["shout <words:text>"], "sequence": ["say words"]},
                    {"action": "balk", "sequence": ["return false"]}]}"#,
    )
}

#[test]
fn a_record_names_things_by_their_ids() {
    let mut game = porch();
    game.play("x velvet cloak.");
    for (typed, record) in [
        ("get it", "take cloak"),
        ("g", "examine cloak"),
        ("take balls", "take red, blue"),
        ("take all except cloak and red ball", "take blue, cruet"),
        ("take salt and pepper and the blue one", "take cruet, blue"),
        ("x Mr. Up. n", "examine mr_up.  n"),
        ("l", "look"),
    ] {
        assert_eq!(recorded(&mut game, typed), record);
    }
}

#[test]
fn a_record_is_read_strictly() {
    let mut game = porch();
    let record = Change::Command("take velvet".into()).into();
    assert!(game.machine.apply(&record, &mut Unobserved).is_err());
}

#[test]
fn pronouns_follow_what_was_named() {
    let mut game = porch();
    assert_eq!(game.refusal("x it"), "It is not clear what you mean by \"it\".");
    assert_eq!(game.play("x cloak. x him. x her. x it. x me"), "Dark.|Tall.|Floury.|Dark.|Damp.");
    game.play("take red and blue");
    assert_eq!(game.play("drop them"), "Dropped: red ball.|Dropped: blue ball.");
    game.play("x cloak then n");
    assert_eq!(game.refusal("take it"), "You can't see the black velvet cloak now.");
}

#[test]
fn a_list_takes_one_turn_and_a_chain_one_for_each_command() {
    let mut game = porch();
    game.play("take all");
    assert_eq!(game.get("[turns, len(inventory)]"), "[1, 4]");
    assert_eq!(game.refusal("take all"), "There is nothing here to do that with.");
    game.play("n. drop cloak, red and blue, then z and s");
    assert_eq!(game.get("[turns, alarms, inventory]"), "[5, 3, [cruet]]");
    assert_eq!(game.play("x cook and mr up"), "cook:|Floury.|Mr. Up:|Tall.");
}

#[test]
fn a_chain_stops_at_a_refusal_a_blocked_exit_or_another_wait() {
    let mut game = porch();
    game.refusal("xyzzy. n");
    assert_eq!(game.play("z. take unicorn. n"), "Time passes.|You can't see any such thing.");
    assert_eq!([game.play("u. n"), game.play("balk. n")], ["You can't go that way.", ""]);
    game.play("talk to him. n");
    game.play("1");
    assert_eq!(game.get("room"), "porch");
    assert_holds(&game.refusal(&"z. ".repeat(500)), "100 commands at most");
}

#[test]
fn the_next_line_can_answer_a_question_or_correct_a_word() {
    let mut game = porch();
    assert_eq!(game.try_line("take ball. n").unwrap_err().code, RefusalCode::Ambiguous);
    game.refusal("bleu");
    assert_eq!(game.machine.completed_line("blue").unwrap(), "take blue. n");
    assert_eq!(game.play("blue"), "Taken: blue ball.|Hall.");
    game.refusal("red");
    assert_eq!(game.refusal("oops"), "There is nothing to correct.");
    game.play("s. take velvet clock");
    assert_eq!(game.play("oops cloak"), "Taken: black velvet cloak.");
    game.refusal("drop");
    assert_eq!(game.play("the cloak"), "Dropped: black velvet cloak.");
}

#[test]
fn a_text_slot_takes_every_word() {
    assert_eq!(porch().play("shout The end, then. It is near"), "The end, then. It is near");
}

#[test]
fn a_worlds_own_words_beat_the_habits() {
    let mut game = Game::new(
        r#"{"player": {"start_room": "a"}, "messages": {"taken": "Got {name} on turn {turns}."},
        "rooms": [{"id": "a", "items": ["it", "box"], "connections": [{"direction": "z", "to": "b"}]}, {"id": "b", "short_desc": "B."}],
        "items": [{"id": "it", "portable": true}, {"id": "box", "name": "big box", "portable": true}],
        "actions": [{"action": "get", "sequence": ["say 'own {target}'"]}, {"action": "g", "sequence": ["say 'own g'"]},
                    {"action": "wait", "sequence": ["say 'own wait'"]}]}"#,
    );
    assert_eq!(game.play("get big. take it. g. wait"), "own box|Got it on turn 1.|own g|own wait");
    assert_eq!([game.play("z"), game.play("z")], ["B.", "own wait"]);
}

#[test]
fn a_move_does_what_its_text_does() {
    let mut game = shop();
    game.play("take brass key");
    let (start, things) = (game.machine.checkpoint(), game.machine.things_in_reach());
    let pairs = things.iter().flat_map(|&a| things.iter().map(move |&b| vec![a, b]));
    let groups = [Vec::new()].into_iter().chain(things.iter().map(|&it| vec![it])).chain(pairs);
    let moves: Vec<_> = groups.flat_map(|things| game.machine.moves_with(&things)).collect();
    let texts: Vec<_> = moves.iter().map(|it| it.text()).collect();
    for text in ["go north", "go back room", "use key_brass on door", "pay grocer with key_brass"] {
        assert!(texts.contains(&text.into()), "{text} is not in {texts:?}");
    }
    for it in moves.iter().map(|it| it.fill(&3.into()).fill(&"fog".into())) {
        game.machine.restore(&start);
        let typed = (game.play(&it.text()), game.machine.store().clone());
        game.machine.restore(&start);
        assert!(game.machine.make_move(&it, &mut Unobserved));
        game.machine.run(&mut Unobserved);
        assert_eq!((game.said(), game.machine.store().clone()), typed, "{}", it.text());
    }
}

#[test]
fn a_command_with_several_slots_is_explained_with_all_of_them_filled() {
    let game = Game::new(
        r#"{"player": {"start_room": "a"}, "rooms": [{"id": "a", "items": ["pie"]}], "items": [{"id": "pie"}, {"id": "key"}],
        "npcs": [{"id": "cook", "in": "a"}, {"id": "maid"}],
        "actions": [{"action": "ask", "patterns": ["ask <who:npc> about <topic:text>"], "if": "topic != 'key'", "sequence": []},
                    {"action": "show", "patterns": ["show <x:held> to <who:npc>"], "sequence": []}]}"#,
    );
    let cause = |text| game.machine.explain_command(text).unwrap().obstacle.map(|it| it.cause);
    assert_eq!(cause("ask cook about pie"), None);
    assert_eq!(cause("ask cook about key").unwrap(), "topic != 'key'");
    assert_eq!(cause("ask maid about pie").unwrap(), "maid is out of reach");
    assert_eq!(cause("show pie to cook").unwrap(), "pie is not carried");
    assert_eq!(cause("ask pie about pie").unwrap(), "<who> takes an NPC, and pie is none");
}
