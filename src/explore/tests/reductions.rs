//! Which states count as one, and which must not.

use super::*;
use crate::world::Ending;

fn is_won(report: &Report) -> bool {
    report.endings.iter().any(|it| it.kind == Kind::Ending(Ending::Won))
}

/// The states of a search that must be complete, and must find a win.
#[track_caller]
fn states_to_win(fixture: &str) -> usize {
    let report = explore_with(fixture, |it| it.max_states = Some(1_000));
    assert!(report.is_complete() && is_won(&report), "{}", outline(&report));
    report.states as usize
}

fn counter(change: &str, test: &str) -> String {
    menu(
        r#""n": 0"#,
        &format!(
            r#"{{"option": "Count", "sequence": ["{change}", "say '{{n * 2}}'"]}}, {{"option": "Stop", "if": "{test}", "sequence": ["wingame"]}}"#
        ),
    )
}

#[test]
fn a_count_is_kept_only_as_far_as_it_is_compared() {
    assert_eq!(states_to_win(&counter("set n n + 1", "true")), 1);
    assert_eq!(states_to_win(&counter("set n n + 1", "n == 3")), 5);
    assert_eq!(states_to_win(&counter("set n n - 1", "n <= -2")), 4);
    assert_eq!(states_to_win(&counter("set n n + 1", "n % 3 == 2")), 3);
}

#[test]
fn a_variable_that_only_holds_constants_is_as_good_as_one() {
    let story = |change: &str| {
        let options = format!(
            r#"{{"option": "Count", "sequence": ["set n n + 1"]}}, {{"option": "Raise", "sequence": ["{change}"]}},
            {{"option": "Stop", "if": "n == goal and goal > 3", "sequence": ["wingame"]}}"#
        );
        menu(r#""n": 0, "goal": 2, "most": 4"#, &options) + "\n--- f.lua\nfunction f() end"
    };
    assert_eq!(states_to_win(&story("set goal most")), 12);
    for change in ["set goal 2 * goal", "generate_rand goal 4 5", "lua 'f.lua' 'f' -> goal"] {
        let report = explore_with(&story(change), |it| it.max_states = Some(100));
        assert!(!report.is_complete(), "{change}");
    }
    let scripted = story("lua 'f.lua' 'f'").replace("f() end", "f() story.vars.goal = 7 end");
    assert!(is_won(&explore_with(&scripted, |it| it.max_states = Some(100))));
}

#[test]
fn an_argument_that_is_compared_with_a_flows_own_is_searched_completely() {
    for option in [r#""event": "shot", "if": "who == beast""#, r#""event": "shot beast""#] {
        let world = format!(
            r#"{{"player": {{"start_action": ["start hunt 'wolf'", "start hunt 'bear'"]}}, "variables": {{"n": 0}},
            "events": [{{"id": "shot", "params": ["who:string"]}}], "global_events": [{{"id": "shot", "sequence": []}}],
            "actions": [{{"id": "hunt <beast>", "sequence": [{{"block": "event_input", "options": [{{{option}}}]}},
                "set n n + 1", "if n == 2", "wingame", "endif"]}}]}}"#
        );
        assert_eq!(states_to_win(&world), 3, "{option}");
    }
}

#[test]
fn a_count_that_rises_by_a_die_is_capped_unless_the_die_can_lower_it() {
    let adding = |low| counter(&format!(r#"generate_rand d {low} 2", "set n n + d"#), "n > 3");
    assert_eq!(states_to_win(&adding(1)), 5);
    assert!(!explore_with(&adding(-1), |it| it.max_states = Some(50)).is_complete());
}

#[test]
fn a_value_that_is_only_shown_still_counts_where_it_can_fault() {
    for (first, change, shown) in [
        ("2", "set n n - 1", "1 / n"),
        ("0", "set n 'a'", "n + 1"),
        ("1", "set n n * 2", "n"),
        ("0", "set n n + 1", "[1, 2][n]"),
    ] {
        let options = format!(
            r#"{{"option": "Change", "sequence": ["{change}"]}}, {{"option": "Show", "sequence": ["say '{{{shown}}}'"]}}"#
        );
        let report = explore_with(&menu(&format!(r#""n": {first}"#), &options), |it| {
            it.max_states = Some(100)
        });
        assert!(report.findings.iter().any(|it| it.kind == Kind::Fault), "{change}, {shown}");
    }
}

#[test]
fn what_lua_reads_counts_however_it_is_named_and_what_it_only_writes_does_not() {
    let options = r#"{"option": "Flip", "sequence": ["set open not open", "lua 'f.lua' 'log'"]},
        {"option": "Try", "sequence": ["lua 'f.lua' 'try'"]}"#;
    let lua = "function log() story.vars.noise = math.random(9) end
        function try() if story.vars['op' .. 'en'] then story.win() end end";
    assert_eq!(
        states_to_win(&format!(
            "{}\n--- f.lua\n{lua}",
            menu(r#""open": false, "noise": 0"#, options)
        )),
        2
    );
}

#[test]
fn a_thing_is_worth_taking_if_only_lua_asks_where_it_is() {
    let world = r#"{"player": {"start_room": "hall"}, "items": [{"id": "bell", "portable": true}],
      "rooms": [{"id": "hall", "items": ["bell"], "actions": [{"call": "pray", "sequence": ["lua 'f.lua'"]}]}]}"#;
    for test in [
        "story.has('bell')",
        "story.items.bell.location ~= story.rooms.hall",
        "#story.rooms.hall.contents == 0",
    ] {
        let report = explore(&format!("{world}\n--- f.lua\nif {test} then story.win() end"));
        assert_eq!(outline(&report), r#"won ["take bell", "pray"]"#, "{test}");
    }
}

#[test]
fn an_attribute_whose_name_is_worked_out_in_play_counts() {
    let options = r#"{"option": "Feed", "sequence": ["set cat.fed true"]},
        {"option": "Pet", "if": "cat[which]", "sequence": ["wingame"]}"#;
    assert_eq!(states_to_win(&menu(r#""which": "fed""#, options)), 2);
}

fn lua_story(lua: &str) -> String {
    const WORLD: &str = r#"{"player": {"start_action": "main"}, "actions": [{"id": "main", "sequence": ["lua 'f.lua'"]}]}"#;
    format!("{WORLD}\n--- f.lua\n{lua}")
}

#[test]
fn a_conversation_that_loops_in_lua_is_searched_completely() {
    let lua = "local asked = {}
        local function ask() return story.choose{'Who?', 'Why?', 'Accuse'} end
        while true do
          local topic = ask()
          if topic == 3 and asked[1] and asked[2] then story.win() end
          asked[topic] = topic < 3 or nil
        end";
    assert_eq!(states_to_win(&lua_story(lua)), 4);
}

#[test]
fn waits_in_lua_that_look_alike_are_not_taken_for_one() {
    assert_eq!(states_to_win(&lua_story("story.choose{'On'} story.choose{'On'} story.win()")), 2);
    let hidden =
        "local tick = coroutine.wrap(function() for n = 1, 3 do coroutine.yield(n) end end)
        repeat
          story.choose{'On'}
        until tick() == 3
        story.win()";
    assert_eq!(states_to_win(&lua_story(hidden)), 3);
}

#[test]
fn a_local_that_will_not_be_read_again_is_forgotten() {
    let fixture = r#"{"player": {"start_action": "main"}, "actions": [{"id": "main", "sequence": [
        "while true", {"block": "player_choice", "options": [{"option": "Throw", "sequence": [
            "generate_rand d 1 20", "if d * d == 400", "wingame", "endif"]}]}, "endwhile"]}]}"#;
    assert_eq!(states_to_win(fixture), 1);
}

fn attic(items: usize, extra: &str) -> String {
    let ids: Vec<_> = (0..items).map(|n| format!("\"toy{n}\"")).collect();
    let toys = ids.iter().map(|id| format!(r#"{{"id": {id}, "portable": true, "actions": [{{"call": "shake", "sequence": ["say 'Rattle.'"]}}]}},"#));
    format!(
        r#"{{"player": {{"start_room": "attic"}}, "items": [{} {{"id": "key", "portable": true}}],
        "rooms": [{{"id": "attic", "items": ["key", {}], "connections": [{{"direction": "down", "to": "hall"}}]}},
            {{"id": "hall", "connections": [{{"direction": "up", "to": "attic"}}],
              "actions": [{{"call": "leave", "if": "inventory has key", "sequence": ["wingame"]}}]}}],
        "actions": [{extra}]}}"#,
        toys.collect::<String>(),
        ids.join(", ")
    )
}

#[test]
fn twenty_portable_items_that_nothing_reads_add_no_states() {
    assert_eq!(states_to_win(&attic(0, "")), 4);
    assert_eq!(states_to_win(&attic(20, "")), 4);
    assert_eq!(explore(&attic(20, "")).findings, []);
    assert_eq!(explore_with(&attic(20, ""), |it| it.drops = true).states, 6.0);
}

#[test]
fn every_item_counts_if_a_command_can_be_aimed_at_it() {
    let throw = r#"{"action": "throw", "target": true, "sequence": ["if room == hall and target == toy1", "end", "endif"]}"#;
    let report = explore(&attic(2, throw));
    assert_eq!((report.states, report.endings.len()), (16.0, 2));
}

#[test]
fn an_item_counts_once_it_can_join_a_stock_that_is_read() {
    let options = r#"{"option": "Pay", "sequence": ["move coin ogre"]},
        {"option": "Pass", "if": "len(ogre.contents) > 0", "sequence": ["wingame"]}"#;
    let items = r#"{"items": [{"id": "coin"}], "rooms": [{"id": "mint"}]}"#;
    assert_eq!(states_to_win(&format!("{}\n--- items.json\n{items}", menu("", options))), 2);
}

#[test]
fn the_report_is_the_same_in_every_run() {
    let dial = |name: &str| {
        format!(
            r#"{{"option": "{name}", "sequence": ["set {name} ({name} + 1) % 12", "say '{{1 / (a * b * c - 8)}}'"]}}"#
        )
    };
    let fixture = menu(r#""a": 0, "b": 0, "c": 0"#, &["a", "b", "c"].map(dial).join(","));
    let [first, second] = [(); 2].map(|()| explore_with(&fixture, |it| it.max_states = Some(600)));
    assert_eq!(
        (first.states, first.findings.iter().filter(|it| it.kind == Kind::Fault).count()),
        (600.0, 3)
    );
    assert_eq!(first, second);
}

#[test]
fn things_are_put_only_where_the_story_looks_for_them_unless_drops_are_tried() {
    let world = r#"{"uses": ["standard"], "player": {"start_room": "hall", "inventory": ["coin"]},
      "rooms": [{"id": "hall"}],
      "items": [{"id": "coin", "portable": true},
        {"id": "table", "in": "hall", "supporter": true}, {"id": "scales", "in": "hall", "supporter": true}],
      "rules": [{"after": "wait", "if": "scales has coin", "sequence": ["wingame"]}]}"#;
    let report = explore(world);
    assert_eq!(
        (report.states, outline(&report)),
        (2.0, r#"won ["put coin on scales", "wait"]"#.into())
    );
    assert!(report.assumptions.iter().any(|it| it.contains("in or on `table`,")));
    assert_eq!(explore_with(world, |it| it.drops = true).states, 4.0);
}
