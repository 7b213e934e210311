use super::{Game, assert_holds};

#[test]
fn expressions_have_the_documented_values() {
    let mut game = Game::of_blocks("");
    for (expression, value) in [
        ("1 + 2 * 3", "7"),
        ("-7 / 2", "-4"),
        ("-7 % 2", "1"),
        ("7 / 2.0", "3.5"),
        ("1 == 1.0", "true"),
        ("'king''s' + ' hall'", "'king''s hall'"),
        ("[1, 2, 3] - [2]", "[1, 3]"),
        ("bag + [3]", "[1, 2, 3]"),
        ("bag[1]", "2"),
        ("sheet.hp", "3"),
        ("0 and 'zero is true'", "'zero is true'"),
        ("nil or 4", "4"),
        ("n > 0 ? 'some' : 'none'", "'none'"),
        ("gte lamp.oil 2", "true"),
        ("lamp == 'LAMP'", "true"),
        ("lamp.colour", "nil"),
        ("lamp.location", "hall"),
        ("room has lamp and not (inventory has lamp)", "true"),
        ("bag has 2", "true"),
        ("rooms['great hall'].short_desc", "'Vast.'"),
        ("[len('東京'), len(bag), min(3, 1), max(3, 1), abs(-2)]", "[2, 2, 1, 3, 2]"),
        ("[visited(hall), visited('great hall')]", "[1, 0]"),
    ] {
        assert_eq!(game.get(expression), value, "{expression}");
    }
}

#[test]
fn mistakes_are_faults_that_name_their_cause() {
    for (block, cause) in [
        ("set n 9223372036854775807 + 1", "overflow"),
        ("set n 1 / n", "zero"),
        ("set n 1 % n", "zero"),
        ("set n 1.0 / n", "zero"),
        ("set n lamp.wick + 1", "`lamp.wick` is nil"),
        ("set n bag[2]", "2"),
        ("set n lamp.wick.length", "`lamp.wick` is nil"),
        ("set n 'a' < 1", "`<`"),
        ("generate_rand n 5 n", "from 5 to 0"),
    ] {
        assert_holds(Game::of_blocks(&format!("\"{block}\"")).fault(), cause);
    }
}

#[test]
fn lists_and_maps_are_copied() {
    let mut game = Game::of_blocks(r#""set n bag", "set n[0] 9", "let s sheet", "set s.hp 0""#);
    assert_eq!(game.get("[n, bag, sheet]"), "[[9, 2], [1, 2], {hp: 3}]");
}

#[test]
fn numbers_are_rounded() {
    let mut game = Game::of_blocks("");
    for (expression, expected) in [
        ("round(1.1 * 100)", "110"),
        ("round(-2.5)", "-3"),
        ("round(0.1 + 0.2, 2)", "0.3"),
        ("round(-0.001, 1)", "0.0"),
        ("round(1250, -2)", "1300"),
        ("round(1.5, 400)", "1.5"),
        ("[floor(-2.1), ceil(2.1), int(-2.9), int(' 12'), floor(7)]", "[-3, 3, -2, 12, 7]"),
    ] {
        assert_eq!(game.get(expression), expected, "{expression}");
    }
    assert_holds(
        Game::of_blocks(r#""say floor(10000000000.0 * 10000000000.0)""#).fault(),
        "overflow",
    );
    assert_holds(Game::of_blocks(r#""say int('many')""#).fault(), "`int` cannot be used");
}
