//! Large stories stay within the limits, and stories that pass them are stopped.

use super::{Game, assert_holds};
use crate::engine::testing::world;
use crate::engine::{Input, Limits, Machine, Settings, Unobserved};
use crate::world::Value;

fn fault_under(limits: Limits, blocks: &str) -> Option<String> {
    let world = world(&format!(r#"{{"player": {{"start_action": [{blocks}]}}}}"#));
    let mut machine = Machine::new(world, Settings { seed: 0, limits });
    machine.run(&mut Unobserved);
    machine.fault().map(|fault| fault.message.clone())
}

#[test]
fn filling_a_list_or_a_map_takes_steps_in_proportion() {
    let effort = |count: u32| {
        let mut game = Game::of_blocks(&format!(
            r#""let own []", "while n < {count}", "set bag bag + [n]", "set own own + [n]",
               "set bag[0] n", "set sheet.hp n", "set n n + 1", "endwhile""#
        ));
        assert_eq!(game.get("len(bag)"), (count + 2).to_string());
        game.machine.effort()
    };
    assert!(effort(4_000) < 11 * effort(400));
}

#[test]
fn a_change_in_place_does_not_show_through_a_copy() {
    let mut game = Game::of_blocks(
        r#""set sheet.rows [[1], [2]]", "let copy sheet", "set sheet.rows[1] sheet.rows[1] + [3]",
           "set sheet.rows[0] 0", "set bag bag + bag", "say copy""#,
    );
    assert_eq!(game.opening, "{hp: 3, rows: [[1], [2]]}");
    let values = [
        game.machine.evaluate("[sheet, bag]", 0),
        game.machine.evaluate("[{hp: 3, rows: [0, [2, 3]]}, [1, 2, 1, 2]]", 0),
    ];
    // Equality takes in the weights and depths.
    let [changed, written] = values.map(|look| look.unwrap().value);
    assert_eq!(changed, written);
}

#[test]
fn labels_count_as_output() {
    let blocks = r#""let s 'x'", "while len(s) < 600", "set s s + s", "endwhile",
        {"block": "player_choice", "options": [{"option": "{s}", "for": "i in [1, 2, 3]"}]}"#;
    assert_eq!(fault_under(Limits { output: 4_000, ..Limits::default() }, blocks), None);
    let fault = fault_under(Limits { output: 3_000, ..Limits::default() }, blocks);
    assert_holds(&fault.unwrap(), "bytes of output");
}

#[test]
fn names_that_are_made_up_count_as_memory_only_if_they_are_written() {
    let limits = Limits { memory: 10_000, ..Limits::default() };
    let each = |block| {
        format!(r#""let s '?'", "while len(s) < 200", "{block}", "set s s + '?'", "endwhile""#)
    };
    assert_eq!(fault_under(limits, &each("let x player[s]")), None);
    assert_eq!(crate::source::Atom::from_existing("???????"), None);
    assert_holds(&fault_under(limits, &each("set player[s] nil")).unwrap(), "memory limit");
}

#[test]
fn a_global_condition_can_make_an_earlier_one_fire() {
    let mut game = Game::new(
        r#"{"player": {"start_room": "a"}, "rooms": [{"id": "a", "short_desc": "A."}], "variables": {"n": 0},
            "globalconditions": [
              {"id": "first", "conditions": ["n == 1"], "sequence": ["say 'first'"]},
              {"id": "second", "conditions": ["true"], "sequence": ["say 'second'", "set n 1"]},
              {"id": "third", "conditions": ["true"], "sequence": ["say 'third'"]}]}"#,
    );
    assert_eq!(game.play("look"), "A.|second|first|third");
}

#[test]
fn a_games_whole_numbers_leave_floats_as_floats() {
    let mut game = Game::new(
        r#"{"variables": {"speed": 1.5, "at": {"x": 0.5, "id": 1}, "path": [0.5]},
            "player": {"start_action": [{"block": "player_choice", "options": [{"option": "Go"}]}]}}"#,
    );
    let at = Value::map([("x".into(), 2.into()), ("id".into(), 2.into())].into());
    let path = Value::list(vec![1.into(), 2.into()]);
    let set = vec![("speed".into(), 7.into()), ("at".into(), at), ("path".into(), path)];
    let recorded = game.machine.interpret(&Input::Choose(0), set).unwrap();
    game.machine.apply(&recorded, &mut Unobserved).unwrap();
    assert_eq!(game.get("[speed, at, path]"), "[7.0, {id: 2, x: 2.0}, [1.0, 2.0]]");
}

#[test]
fn surplus_arguments_get_a_note() {
    let mut game = Game::new(
        r#"{"player": {"start_action": []}, "global_events": [{"id": "ring", "sequence": ["say 'Ding.'"]}]}"#,
    );
    assert_eq!(game.play("!ring"), "Ding.");
    let said = game.play("!ring 1 2");
    assert_holds(&said, "The event `ring` came with 2 arguments");
    assert_holds(&said, "|Ding.");
}
