use super::{Game, assert_holds};
use crate::engine::Status;

#[test]
fn loops_break_and_can_be_entered_again() {
    let game = Game::of_blocks(
        r#""for a in bag", "for b in [1, 2, 3]", "if b > a", "break", "endif", "say '{a}{b}'", "endfor", "endfor""#,
    );
    assert_eq!(game.opening, "11|21|22");
}

#[test]
fn calls_return_values_and_assert_leaves() {
    let game =
        Game::of_blocks(r#""call double 4 -> x", "say x", "assert self mana 6", "say 'never'""#);
    assert_eq!(game.opening, "8");
}

#[test]
fn things_move_and_rooms_are_entered() {
    let mut game = Game::of_blocks(
        r#""give lamp", "say inventory", "move lamp cook", "teleport 'great hall'""#,
    );
    assert_eq!(game.opening, "[lamp]|Vast.");
    assert_eq!(game.get("[cook.contents, room]"), "[[lamp], great hall]");
}

#[test]
fn a_shuffle_says_each_text_before_it_repeats() {
    let game = Game::of_blocks(
        r#""for i in [1, 2, 3]", {"block": "say", "shuffle": ["a", "b", "c"]}, "endfor""#,
    );
    let mut said: Vec<_> = game.opening.split('|').collect();
    said.sort_unstable();
    assert_eq!(said, ["a", "b", "c"]);
}

#[test]
fn each_kind_of_runaway_names_its_limit() {
    for (blocks, flag) in [
        (r#""call forever""#, "--max-depth"),
        (r#""while true", "say 'again'", "endwhile""#, "--max-output"),
        (r#""set n 'x'", "while true", "set n n + n", "endwhile""#, "--max-memory"),
        (r#""while true", "set n [n]", "endwhile""#, "nested"),
    ] {
        assert_holds(Game::of_blocks(blocks).fault(), flag);
    }
}

#[test]
fn an_ending_stops_everything() {
    let mut game = Game::of_blocks(r#""losegame""#);
    assert_eq!(game.machine.status(), Status::Lost);
    assert_holds(&game.refusal("look"), "over");
}

#[test]
fn global_conditions_fire_once_an_input_when_the_story_waits() {
    let mut game = Game::new(
        r#"{"player": {"start_room": "a"}, "rooms": [{"id": "a"}], "variables": {"n": 0},
            "globalconditions": [
              {"id": "always", "conditions": ["n > 0"], "actions": ["nag"]},
              {"id": "first", "conditions": ["n > 0"], "actions": ["cheer"], "trigger_once_only": true}],
            "actions": [{"action": "add", "sequence": ["set n n + 1", "say 'added'"]},
                        {"id": "nag", "sequence": ["say 'nag'"]}, {"id": "cheer", "sequence": ["say 'cheer'"]}]}"#,
    );
    assert_eq!(game.play("add"), "added|nag|cheer");
    assert_eq!(game.play("add"), "added|nag");
}
