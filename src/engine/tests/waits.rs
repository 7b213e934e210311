use super::{Game, assert_holds};
use crate::engine::Status;

#[test]
fn an_option_is_picked_by_number_label_or_unique_start() {
    let mut game = Game::of_blocks(
        r#""while true", {"block": "player_choice", "options": [
            {"option": "Open the gate", "sequence": ["say 'gate'"]},
            {"option": "Open the box", "sequence": ["say 'box'"]},
            {"option": "“Farewell.”", "sequence": ["say 'bye'"]}]}, "endwhile""#,
    );
    assert_eq!(game.play("fare"), "bye");
    assert_eq!(
        [game.play("2"), game.play("OPEN THE GATE"), game.play("open the b")],
        ["box", "gate", "box"]
    );
    assert_holds(&game.refusal("open"), "`Open the gate`, `Open the box`");
    assert_holds(&game.refusal("4"), "not an option");
    assert_holds(&game.refusal("look"), "not an option");
}

#[test]
fn once_goes_by_the_item_and_a_fallback_follows() {
    let mut game = Game::of_blocks(
        r#""while n == 0", {"block": "player_choice", "options": [
            {"option": "Take {x}", "for": "x in bag", "once": true, "sequence": ["say x"]},
            {"fallback": true, "sequence": ["say 'empty'", "set n 1"]}]}, "endwhile""#,
    );
    assert_eq!(game.play("Take 2"), "2");
    assert_eq!(game.options(), ["Take 1"]);
    assert_eq!(game.play("1"), "1|empty");
}

#[test]
fn a_wait_with_nothing_to_offer_is_a_fault() {
    let game = Game::of_blocks(
        r#"{"block": "player_choice", "options": [{"option": "A", "if": "n > 0", "sequence": []}]}"#,
    );
    assert_holds(game.fault(), "nothing to offer");
}

#[test]
fn the_first_option_that_matches_an_event_wins() {
    let mut game = Game::of_blocks(
        r#""while true", {"block": "event_input", "options": [
            {"event": "hit cook _", "sequence": ["say 'cook'"]},
            {"event": "hit", "if": "damage > 5", "sequence": ["say '{who} {last_choice_index}'"]},
            {"wild": "door slammed", "sequence": ["say args"]}]}, "endwhile""#,
    );
    assert_eq!(
        game.options(),
        ["hit cook <damage:int>", "hit <who:entity> <damage:int>", "door slammed"]
    );
    assert_eq!(
        [game.play("!hit Cook 9"), game.play("!hit lamp 9"), game.play("!'Door Slammed' 1 a")],
        ["cook", "lamp 1", "[1, 'a']"]
    );
    assert_holds(&game.refusal("!hit lamp 1"), "No option here matches");
    assert_holds(&game.refusal("!hit ghost 1"), "`who`");
    assert_holds(&game.refusal("!hit lamp"), "`damage` is missing");
    assert_holds(&game.refusal("!hti"), "did you mean `hit`");
}

#[test]
fn global_handlers_run_in_order_before_the_listed_option() {
    let mut game = Game::new(
        r#"{"player": {"start_action": "main"}, "variables": {"rung": 0},
            "global_events": [{"id": "bell", "once": true, "sequence": ["say 'first'"]},
                              {"id": "bell", "sequence": ["set rung rung + 1", "say 'second'"]}],
            "actions": [{"id": "main", "sequence": [
              "prompt_integer age 1 9 'Age {rung}?'",
              {"block": "event_input", "options": [{"event": "bell", "sequence": ["say 'listed'"]}]}]}]}"#,
    );
    assert_eq!(game.play("!bell"), "first|second");
    assert_eq!(&*game.machine.question().unwrap().text, "Age 1?");
    assert_holds(&game.refusal("10"), "from 1 to 9");
    game.play("9");
    assert_eq!(game.play("!bell"), "second|listed");
    assert_eq!(game.machine.status(), Status::Waiting);
}

#[test]
fn a_command_prompt_gives_words() {
    let mut game = Game::of_blocks(r#""prompt_command words 1 20 'Well?'", "say words""#);
    assert_eq!(game.play("open  {n}"), "['open', '{n}']");
}
