//! Each lint on the smallest world that shows it, and on the worlds that only look like that.

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::add_lints;
use crate::engine::testing::{self, seeded};
use crate::engine::{Machine, Settings, Unobserved};
use crate::load::load;
use crate::source::Sources;

/// Each lint as its code, the text that it marks and its message.
fn lints_of(world: &str, lua: &str) -> Vec<[String; 3]> {
    let sources = Sources::from_texts([("world.json", world), ("a.lua", lua)]);
    let loaded = load(&sources);
    let mut lints = Vec::new();
    add_lints(&loaded.world.ok_or(loaded.diagnostics).unwrap(), &mut lints);
    for lint in &lints {
        assert!(include_str!("../../docs/lints.md").contains(&format!("| `{}` |", lint.code)));
    }
    let marked = |span| sources.text(span).trim_matches('"').into();
    lints.into_iter().map(|it| [it.code.into(), marked(it.span), it.text()]).collect()
}

/// A world that runs these blocks, with more sections or other ones.
fn world(blocks: Value, sections: Value) -> String {
    let mut world = json!({
        "player": {"start_room": "hall", "start_action": blocks},
        "variables": {"n": null, "s": null, "bag": {}, "count": 0, "word": ""},
        "rooms": [{"id": "hall"}],
        "items": [{"id": "lamp", "oil": 3}, {"id": "rope"}],
    });
    world.as_object_mut().unwrap().extend(sections.as_object().unwrap().clone());
    world.to_string()
}

#[track_caller]
fn check(blocks: Value, sections: &Value, lua: &str, code: &str, marked: &[&str]) {
    let lints = lints_of(&world(blocks, sections.clone()), lua);
    let found: Vec<_> = lints.iter().map(|[code, marked, _]| (&**code, &**marked)).collect();
    assert_eq!(found, marked.iter().map(|&marked| (code, marked)).collect::<Vec<_>>());
}

/// Blocks are separated by `; `.
fn blocks(text: &str) -> Value {
    text.split_terminator("; ").collect()
}

#[test]
fn unreachable_rooms() {
    let rooms = json!({"rooms": [
        {"id": "hall", "connections": [{"direction": "up", "to": "loft", "if": "n > 9"}]},
        {"id": "loft"},
        {"id": "crypt", "connections": [{"direction": "down", "to": "pit"}]},
        {"id": "pit"},
        {"id": "wings", "items": ["rope"]},
    ]});
    for (code, lua, lost) in [
        ("", "", &["crypt", "pit"][..]),
        ("teleport pit", "", &["crypt"]),
        ("teleport (n > 0 ? pit : 'loft')", "", &["crypt"]),
        ("move lamp pit", "", &["crypt"]),
        ("teleport s", "", &[]),
        ("", "story.teleport('PIT') -- story.teleport(x)", &["crypt"]),
        ("", "story.teleport 'crypt'", &[]),
        ("", "story.teleport('p' .. x)", &[]),
        ("", "local go = story.teleport go(x)", &[]),
        ("", "use(story)", &[]),
    ] {
        check(blocks(code), &rooms, lua, "unreachable-room", lost);
    }
}

#[test]
fn exits_to_their_own_room() {
    let rooms = json!({"rooms": [{"id": "hall", "connections": [
        {"direction": "up", "to": "hall"},
        {"direction": "down", "to": "hall", "if": false, "text_fail": "Solid rock."},
    ]}]});
    check(json!([]), &rooms, "", "exit-to-self", &[r#"{"direction":"up","to":"hall"}"#]);
}

#[test]
fn unused_actions() {
    let actions = json!({"actions": [
        {"id": "outer", "sequence": ["call inner 1"]},
        {"id": "inner <x>", "sequence": ["assert x", "call inner false"]},
        {"action": "SING", "sequence": []},
    ]});
    for (code, lua, unused) in [
        ("", "", &["outer", "inner"][..]),
        ("goto outer", "", &[]),
        ("interrupt inner 1", "", &["outer"]),
        ("", "story.call('inner', x)", &["outer"]),
        ("", "story.call(x)", &[]),
    ] {
        check(blocks(code), &actions, lua, "unused-action", unused);
    }
}

#[test]
fn actions_that_the_engine_runs_are_used() {
    let ids = ["start", "turn", "enter", "verb", "when", "handler"];
    let sections = json!({
        "player": {"start_room": "hall", "start_action": "start", "each_turn": "turn"},
        "rooms": [{"id": "hall", "action_on_entry": "enter", "actions": [{"call": "x", "action": "verb"}]}],
        "globalconditions": [{"id": "rich", "conditions": ["n > 9"], "actions": ["when"]}],
        "global_events": [{"id": "bell", "action": "handler"}],
        "actions": ids.map(|id| json!({"id": id, "sequence": []})),
    });
    check(json!([]), &sections, "", "", &[]);
}

#[test]
fn unused_events() {
    let events = json!({
        "events": [{"id": "bell"}, {"id": "knock"}, {"id": "dawn"}],
        "global_events": [{"id": "dawn", "sequence": []}],
    });
    let wait = |option| json!([{"block": "event_input", "options": [option]}]);
    for (code, lua, unused) in [
        (json!([]), "", &["bell", "knock"][..]),
        (wait(json!({"event": "bell"})), "", &["knock"]),
        (wait(json!({"wild": "knock"})), "", &["bell"]),
        (json!([]), "story.wait('dawn', 'knock')", &["bell"]),
        (json!([]), "story.wait{'bell'}", &["knock"]),
        (json!([]), "story.wait('dawn', x)", &[]),
    ] {
        check(code, &events, lua, "unused-event", unused);
    }
}

#[test]
fn unset_attributes() {
    for (code, lua, unset) in [
        ("say lamp.oil; say self.oil; say rope.hidden; say bag.any", "", &[][..]),
        ("say 'No lit: {lamp.lit}'; say lamp.lit", "", &["lit"]),
        ("say rope.oil; say room.dark", "", &["oil", "dark"]),
        ("stat lamp fuel - 1", "", &["fuel"]),
        ("say lamp.lit; set rope lit", "", &["lit"]),
        ("say lamp.lit; set lamp lit", "", &[]),
        ("say lamp.lit; let it lamp; set it.lit true", "", &[]),
        ("say lamp.lit; set lamp[s] true", "", &[]),
        ("say lamp.lit; set bag[s] true", "", &["lit"]),
        ("say lamp.lit", "x.lit = true", &[]),
        ("say lamp.lit", "x['lit'] = true", &[]),
        ("say lamp.lit", "x['l' .. y] = true", &[]),
        ("say lamp.lit", "x[y], z = true, true", &[]),
        ("say lamp.lit", "local t = {[y] = 1} t[y] = x[y] == 1 x[#x + 1] = 1 -- lit", &["lit"]),
    ] {
        check(blocks(code), &json!({}), lua, "unset-attribute", unset);
    }
}

#[test]
fn attributes_are_checked_outside_sequences() {
    let sections = json!({
        "rooms": [{"id": "hall", "long_desc": "{lamp.a}", "actions": [{"call": "x", "if": "lamp.b"}]}],
        "globalconditions": [{"id": "done", "conditions": ["lamp.c"]}],
    });
    let code =
        json!([{"block": "player_choice", "options": [{"option": "{lamp.d}", "if": "lamp.e"}]}]);
    check(code, &sections, "", "unset-attribute", &["d", "e", "a", "b", "c"]);
}

#[test]
fn unreachable_code() {
    for (code, dead) in [
        ("wingame; say 1; say 2", &["say 1"][..]),
        ("if n; end; else; losegame; endif; say 1", &["say 1"]),
        ("while n; break; say 1; endwhile; say 2", &["say 1"]),
        ("if n; return; endif; say 1", &[]),
        ("assert n; wingame", &[]),
        ("if false; say 1; endif", &[]),
    ] {
        check(blocks(code), &json!({}), "", "unreachable-code", dead);
    }
    let nodes = ["Hello", "Lost"].map(|id| json!({"id": id, "npc_dialogue": id}));
    let npcs = json!({"npcs": [{"id": "ada", "dialogue": {"nodes": nodes}}]});
    check(json!([]), &npcs, "", "unreachable-code", &["Lost"]);
}

#[test]
fn impossible_conditions() {
    for (before, test, after) in [
        ("if eq lamp.oil true", "if eq lamp.oil false", "endif; endif"),
        ("if n > 3 and s; say 1; set s 1", "if 2 >= n", "endif; endif"),
        ("if n > 3", "if n == 3 or n < 0", "endif; endif"),
        ("if n >= 3; say 1", "elseif n > 5", "endif"),
        ("if inventory has lamp; else", "if inventory has lamp", "endif; endif"),
        ("assert s == 'a'", "if s == 'b'", "endif"),
        ("if not n; return; endif", "if n == nil", "endif"),
        ("say 1", "if n < 1 and n > 2", "endif"),
    ] {
        let code = blocks(&[before, test, after].join("; "));
        check(code, &json!({}), "", "impossible-condition", &[test]);
    }
}

#[test]
fn conditions_that_can_hold() {
    for code in [
        "if n > 3; if n < 4; endif; endif",
        "if n >= 3; if n <= 3; endif; endif",
        "if n == 1; if n == 1.0; endif; endif",
        "if room == 'HALL'; if room == hall; endif; endif",
        "if n or s; if not n; endif; endif",
        "if n and s; else; if n; endif; endif",
        "if n; endif; if not n; endif",
        "if n; set n false; if not n; endif; endif",
        "if lamp.oil; set self.oil nil; if not lamp.oil; endif; endif",
        "if lamp.oil; set lamp[s] nil; if not lamp.oil; endif; endif",
        "if len(bag) == 0; set bag.k 1; if len(bag) == 1; endif; endif",
        "if inventory has lamp; remove lamp; if not (inventory has lamp); endif; endif",
        "if n; lua 'a.lua'; if not n; endif; endif",
        "if lua('a.lua', 'f'); if not lua('a.lua', 'f'); endif; endif",
        "if n; while s; if not n; endif; set n false; endwhile; endif",
        "while true; if s; if n; break; endif; endif; if n; endif; endwhile",
        "while true; if s; if n; break; endif; say 1; endif; if n; endif; endwhile",
    ] {
        check(blocks(code), &json!({}), "function f() end", code, &[]);
    }
}

#[test]
fn near_misses_of_built_in_keys() {
    let items = |item| json!({"items": [item]});
    for (item, code, marked) in [
        (json!({"portabel": true, "id": "a", "hiden": false}), "", &["portabel", "hiden"][..]),
        (
            json!({"id": "a", "Hidden": true, "nmae": "x", "alias": ["y"]}),
            "",
            &["Hidden", "nmae", "alias"],
        ),
        (json!({"id": "a", "potable": true}), "say a.potable", &[]),
        (json!({"id": "a", "ridden": true, "fame": "x", "hiden": 3, "lockd": true}), "", &[]),
        (json!({"id": "a", "portable": true, "potable": true}), "", &[]),
    ] {
        check(blocks(code), &items(item), "", "misspelt-key", marked);
    }
    let classic = json!({"ROOMS": {"cave": {"canEnter": false}}, "player": {"start_room": "cave", "each_trun": "x"}, "rooms": []});
    check(json!([]), &classic, "", "misspelt-key", &["each_trun", "canEnter"]);
}

#[test]
fn counts_and_texts_tested_for_truth() {
    for (code, lua, marked) in [
        ("if count; endif; set count count + 1", "", &["count"][..]),
        ("assert not word; say n and lamp.oil ? 1 : 2", "", &["word", "lamp.oil"]),
        ("while visited(hall); endwhile", "", &["visited(hall)"]),
        ("prompt_string who 0 9 'Who?'; if who; endif", "", &["who"]),
        ("if n; let k 1; endif; if k; endif; say n or count", "", &[]),
        ("if count; endif; set count nil", "", &[]),
        ("if lamp.oil; endif; set self.oil false", "", &[]),
        ("if count; endif", "story.vars.count = f()", &[]),
        ("if count > 0 and word != ''; endif; while 1; endwhile", "", &[]),
    ] {
        check(blocks(code), &json!({}), lua, "always-true", marked);
    }
}

#[test]
fn different_lines_with_one_id() {
    let say = |text: &str, id: &str| json!({"block": format!("say '{text}'"), "id": id});
    let lines = json!([say("A", "one"), say("B", "two"), say("C", "one"), say("B", "two")]);
    check(lines, &json!({}), "", "repeated-line-id", &["say 'C'"]);
}

#[test]
fn a_comment_allows_one_lint_on_one_line() {
    let world = r#"{"player": {"start_room": "a"}, "rooms": [{"id": "a"},
        // allow unreachable-room
        {"id": "b"},
        {"id": "c"}, // allow unreachable-room
        {"id": "d"} // allow exit-to-self
    ]}"#;
    assert_eq!(Vec::from_iter(lints_of(world, "").iter().map(|[_, marked, _]| marked)), ["d"]);
}

#[test]
fn messages_give_the_cause() {
    let sections = json!({
        "rooms": [{"id": "hall"}, {"id": "maze", "connections": [{"direction": "in", "to": "maze"}]}],
        "events": [{"id": "bell"}],
        "actions": [{"id": "spare", "sequence": []}],
    });
    let code = blocks("if lamp.oill; if not lamp.oill; endif; endif; wingame; say 1");
    let messages = lints_of(&world(code, sections), "").into_iter().map(|[.., message]| message);
    insta::assert_snapshot!(Vec::from_iter(messages).join("\n"), @"
    `oill` is never set on `lamp`, so it is always nil; did you mean `oil`?
    this condition can never hold: an earlier test rules it out
    this never runs: it comes after `wingame`
    the room `maze` cannot be reached: no exit or `teleport` leads to it
    the exit `in` of `maze` leads back to the same room
    the event `bell` is always refused: no `event_input` lists it, and it is not in `global_events`
    the action `spare` is never called
    ");
}

fn any_test() -> impl Strategy<Value = String> {
    let comparison = (select(&["n", "lamp.oil"]), select(&["<", "<=", ">", "==", "!="]), 0..3);
    let simple = comparison.prop_map(|(subject, op, number)| format!("{subject} {op} {number}"));
    simple.prop_recursive(2, 4, 2, |inner| {
        (select(&["", "not "]), inner.clone(), select(&["and", "or"]), inner)
            .prop_map(|(not, one, op, other)| format!("{not}(({one}) {op} ({other}))"))
    })
}

/// Blocks for the inside of a loop, in which `say '@'` is the first of each branch.
fn any_blocks() -> impl Strategy<Value = String> {
    let simple = ["say 1", "say 2", "set n 2 - n", "set it.oil n", "break", "return"];
    select(simple.to_vec()).prop_map(String::from).prop_recursive(4, 24, 3, |inner| {
        (0..4, any_test(), inner.clone(), inner).prop_map(|(form, test, one, other)| match form {
            0 => format!("if {test}; say '@'; {one}; endif; {other}"),
            1 => format!("if {test}; say '@'; {one}; else; {other}; endif"),
            2 => format!("assert {test}; say '@'; {one}; {other}"),
            _ => format!("for i in [1, 2]; {one}; endfor; {other}"),
        })
    })
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_condition_that_is_called_impossible_never_holds(code in any_blocks()) {
        let code = format!("let it lamp; for j in [1, 2]; {code}; endfor");
        // Each block has the line of its number, and each branch says the line of its test.
        let numbered = code.split("; ").enumerate().map(|(at, it)| it.replace('@', &format!("@{at}")));
        let sequence = Vec::from_iter(numbered.map(|block| format!("{block:?}"))).join(",\n");
        for (n, oil) in (0..9).map(|start| (start / 3, start % 3)) {
            let world = testing::world(&format!(
                r#"{{"variables": {{"n": {n}}}, "items": [{{"id": "lamp", "oil": {oil}}}], "player": {{"start_action": [{sequence}]}}}}"#
            ));
            let (mut lints, mut machine) = (Vec::new(), Machine::new(world.clone(), Settings::default()));
            add_lints(&world, &mut lints);
            machine.run(&mut Unobserved);
            prop_assert!(machine.fault().is_none());
            let said = Vec::from_iter(machine.take_output().map(|output| output.to_string()));
            for lint in lints.iter().filter(|lint| lint.code == "impossible-condition") {
                let mark = format!("@{}", world.sources.line_of(lint.span));
                prop_assert!(!said.contains(&mark), "{mark}");
            }
        }
    }
}
