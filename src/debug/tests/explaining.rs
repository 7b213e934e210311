use super::{Author, STORY, assert_holds};

#[test]
fn why_names_the_clause_its_values_and_what_sets_them() {
    let mut author = Author::new(STORY);
    assert_eq!(
        author.type_in("shop; :why buy"),
        "`Buy` is hidden (world.json:17)\n  because `gold >= 50` is false (world.json:17)\n  gold is 0\n    can be changed by `set gold gold + 1` (world.json:16)"
    );
    assert_holds(&author.type_in(":why 1"), &["`Work` is on offer"]);
    assert_holds(&author.type_in(":why fight"), &["only in the room loop"]);
    assert_holds(&author.type_in("Work; :why Buy"), &["a wait in `shop`", "gold is 1"]);
    assert_holds(&author.refusal(":why dance"), &["no option"]);
}

#[test]
fn why_finds_lua_that_sets_a_value() {
    let mut author = Author::new(STORY);
    assert_holds(
        &author.type_in("shop; :do set hp 0; :why Buy"),
        &["`hp > 0`", "world.json:5", "a.lua:7"],
    );
}

#[test]
fn why_explains_exits_and_things_out_of_reach() {
    let mut author = Author::new(
        r#"{"player": {"start_room": "a"}, "events": [{"id": "dawn"}],
            "rooms": [{"id": "a", "items": ["coin"], "connections": [{"direction": "north", "to": "b", "if": "inventory has key"}]},
                      {"id": "b", "items": ["key"], "connections": [{"direction": "south", "to": "a"}]}],
            "items": [{"id": "key", "portable": true}, {"id": "coin", "portable": true, "hidden": true}]}"#,
    );
    assert_holds(
        &author.type_in(":why n"),
        &["`go north` is blocked", "key.location is b", "portable"],
    );
    assert_holds(&author.type_in(":why take key"), &["not in the room", "key.location is b"]);
    assert_holds(
        &author.type_in(":why take coin"),
        &["coin.hidden is true", "nothing in the world changes it"],
    );
    assert_holds(&author.type_in(":why !dawn"), &["nothing awaits it"]);
    assert_holds(&author.type_in(":why south"), &["`a` has no exit south"]);
    assert_holds(
        &author.type_in(":do end; :why north"),
        &["`go north` is not on offer", "the story is over", "`inventory has key` is false"],
    );
}

#[test]
fn who_lists_writes_newest_first_and_each_leads_to_its_moment() {
    let mut author = Author::new(STORY);
    author.type_in("fight; !knock");
    let lines = author.session.command("who hp".parse().unwrap()).unwrap().lines;
    let texts: Vec<_> = lines.iter().map(|line| line.text.trim()).collect();
    assert_eq!(
        texts[1..],
        ["9 → 6 at a.lua:7, in input 1 `fight`", "10 → 9 at world.json:5, in input 1 `fight`"]
    );
    author.session.jump(None, lines[1].moment.unwrap()).unwrap();
    assert_eq!([author.at(), author.get("hp")], ["story.vars.hp = story.vars.hp - damage", "9"]);
}

#[test]
fn why_fills_every_slot_of_a_command() {
    let mut author = Author::new(
        r#"{"player": {"start_room": "a"}, "rooms": [{"id": "a", "items": ["key", "pie"]}], "items": [{"id": "key"}, {"id": "pie"}],
            "npcs": [{"id": "cook", "in": "a"}], "actions": [
              {"action": "ask", "patterns": ["ask <who:npc> about <what>"], "if": "who == cook and what == pie", "sequence": []}]}"#,
    );
    assert_holds(
        &author.type_in(":why ask cook about key"),
        &["is blocked", "`what == pie` is false"],
    );
    assert_holds(&author.type_in(":why ask cook about pie"), &["is on offer"]);
}

#[test]
fn why_tells_how_the_options_of_a_pick_last_fared() {
    let mut author = Author::new(
        r#"{"player": {"start_room": "a"}, "rooms": [{"id": "a"}], "variables": {"wet": false}, "actions": [
              {"action": "bark", "sequence": [{"block": "pick", "options": [
                {"id": "rain", "if": "wet", "sequence": []}, {"id": "hum", "sequence": []}, {"id": "yawn", "priority": -1, "sequence": []}]}]}]}"#,
    );
    assert_holds(&author.type_in(":why rain"), &["has not been reached"]);
    assert_holds(
        &author.type_in("bark; :do set wet true; :why rain"),
        &["in input 1", "`rain` lost", "wet is false"],
    );
    assert_holds(&author.type_in(":why yawn"), &["its priority is -1"]);
    assert_holds(&author.type_in(":why hum"), &["`hum` won"]);
}

#[test]
fn who_names_the_line_that_wrote_and_not_the_function_that_it_called() {
    let mut author = Author::new(&STORY.replace("hp - damage", "hp - half(damage)"));
    assert_holds(&author.type_in("fight; :who hp"), &["9 → 8 at a.lua:7"]);
}
