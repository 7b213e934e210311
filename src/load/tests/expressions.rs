//! Expressions, names and templates.

use super::{play, problems, running};

/// Each line is `EXPR => what it shows as`.
#[track_caller]
fn values(table: &str) {
    for (expr, shown) in table.lines().filter_map(|line| line.split_once("=>")) {
        play(&running(&format!("\"say ({expr})\"")), shown);
    }
}

#[test]
fn literals() {
    values(
        "3 => 3
        2.5 => 2.5
        1e3 => 1000.0
        -9223372036854775808 => -9223372036854775808
        'king''s hall' => king's hall
        [true, nil, 'a',] => [true, nil, 'a']
        {k: 1, 'two words': [2]} => {k: 1, two words: [2]}",
    );
}

#[test]
fn operators_bind_as_usual() {
    values(
        "1 + 2 * 3 - 4 % 3 => 6
        10 - 3 - 2 => 5
        (1 + 2) * -gold => -9
        [7 / 2, -7 / 2, 7 / 2.0] => [3, -4, 3.5]
        'a' + 'b' => ab
        bag + [3] - [1] => [2, 3]
        true or true and false => true
        not 1 == 2 and not nil => true
        gold > 5 ? 'rich' : gold > 2 ? 'fine' : 'poor' => fine
        [0 ? 1 : 2, '' ? 1 : 2, [] ? 1 : 2, nil ? 1 : 2] => [1, 1, 1, 2]
        [[5, 6]][0][1] + {k: 1}.k => 7",
    );
}

#[test]
fn prefix_comparisons() {
    values("[eq gold 3, neq gold 3, lt gold 3, lte gold 3, gt gold 3, gte gold 3] => [true, false, false, true, false, true]
        eq gold 1 + 2 and gt lamp.oil 1 => true");
}

#[test]
fn functions() {
    values(
        "[len(bag), len('éa'), min(4, 2, 3), max(1, 2), abs(-2)] => [2, 2, 2, 2, 2]
        [visited(hall), visited('king''s hall')] => [1, 0]",
    );
}

#[test]
fn entities() {
    values(
        "[LAMP == 'lamp', lamp.id, lamp.location, lamp.never_set] => [true, 'lamp', hall, nil]
        room.contents => [lamp, rusty-key, cook]
        [room has lamp, cook has lamp, inventory has rusty-key] => [true, false, false]
        bag has 2 => true
        [self == player, target, turns] => [true, nil, 0]
        [rooms['king''s hall'], items['la' + 'mp'], npcs.cook] => [King's Hall, lamp, cook]
        items.owl == npcs.owl => false",
    );
}

#[test]
fn mistakes_while_running_are_faults() {
    for expr in ["1 / 0", "9223372036854775807 + 1", "1 + true"] {
        play(&running(&format!("\"say {expr}\"")), "Fault at world.json:6: …\n[fault]");
    }
}

#[test]
fn a_local_hides_an_entity_but_may_not_hide_a_variable() {
    play(&running(r#""let lamp lamp.oil", "say lamp + items.lamp.oil""#), "4");
    problems(&running(r#""let gold 1""#), &["error name-clash: gold"]);
}

#[test]
fn a_shared_id_is_ambiguous_unless_its_use_settles_it() {
    problems(&running(r#""say owl.mood""#), &["error ambiguous-name: owl"]);
    play(&running(r#""give owl""#), "? inventory == [items.owl]");
}

#[test]
fn a_local_may_be_read_before_the_block_that_makes_it() {
    play(&running(r#""for n in bag", "say last", "let last n", "endfor""#), "nil\n1");
}

#[test]
fn one_mistake_is_one_error() {
    problems(&running(r#""set lmap lit""#), &["error unknown-name: lmap"]);
    problems(&running(r#""set n lit", "let n 1""#), &["error unknown-name: lit"]);
    problems(&running(r#""say Hello there friend""#), &["error syntax: Hello there friend"]);
}

#[test]
fn a_span_counts_the_escapes_before_it() {
    problems(&running(r#""say '\"\u00e9\ud83d\ude00\n{glod}'""#), &["error unknown-name: glod"]);
}

#[test]
fn say_keeps_apostrophes_and_fills_in_braces() {
    let blocks = r#""say 'It's {gold + 1} o''clock {{now}} {'}'} }'", "say 'Open""#;
    problems(&running(blocks), &["warning unclosed-quote: 'Open"]);
    play(&running(blocks), "It's 4 o''clock {now} } }\nOpen");
}

#[test]
fn all_prose_is_filled_in_but_what_the_player_typed_never_is() {
    let world = r#"{"player": {"start_room": "a", "intro_text": "Intro {n}", "start_action": [
            "prompt_string n 1 9 'Was {n}?'",
            {"block": "player_choice", "options": [{"option": "Be {n}"}]}]},
        "variables": {"n": 1}, "rooms": [{"id": "a", "short_desc": "Room {n}"}]}"#;
    play(world, "Intro 1\nRoom 1\nWas 1?\n> {1 / 0}\n1. Be {1 / 0}\n> 1\n> look\nRoom {1 / 0}");
}
