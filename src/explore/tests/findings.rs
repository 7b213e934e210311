//! What is reported, and in what words.

use std::sync::atomic::{AtomicBool, Ordering};

use insta::assert_snapshot;

use super::*;
use crate::debug::place_named;

#[test]
fn a_softlock_a_rare_fault_and_dead_text_are_each_one_finding() {
    let report = explore(&menu(
        r#""oar": true, "afloat": false"#,
        r#"{"option": "Launch", "if": "oar", "sequence": ["set afloat true"]},
        {"option": "Burn the oar", "if": "oar and not afloat", "sequence": ["set oar false"]},
        {"option": "Row", "if": "afloat", "sequence": [
            "generate_rand wind 0 3", "say '{6 / wind} knots.'",
            "if not oar", "say 'You paddle.'", "say 'It is slow.'", "endif", "wingame"]},
        {"option": "Fly", "if": "afloat and not oar", "sequence": ["say 'Up.'"]},
        {"option": "Wait", "sequence": []}"#,
    ));
    assert!(report.is_complete());
    assert_snapshot!(outline(&report), @r#"
    won ["Launch", ":roll 1", "Row"]
    fault ["Launch", ":roll 0", "Row"] division by zero
    softlock ["Burn the oar"] After `Burn the oar` the story can no longer be won. Now `oar` is false.
    unreached ["Launch", ":roll 1", "Row"] `say 'You paddle.'` never runs: `if not oar` (world.json:8) is never true when it is tested. The same goes for 1 block behind it.
    unreached [] The option `Fly` can never be taken: `afloat and not oar` is never true there. The same goes for 1 block behind it.
    "#);
}

#[test]
fn a_room_that_leads_only_to_itself_is_named_as_the_trap() {
    let report = explore(
        r#"{"player": {"start_room": "yard"}, "rooms": [
        {"id": "yard", "connections": [{"direction": "down", "to": "pit"}, {"direction": "out", "to": "road"},
            {"direction": "up", "to": "loft", "if": "visited(road) > 0"}]},
        {"id": "pit", "connections": [{"direction": "up", "to": "pit"}]},
        {"id": "loft", "connections": [{"direction": "up", "to": "roof"}]}, {"id": "roof"},
        {"id": "road", "action_on_entry": "leave"}],
        "actions": [{"id": "leave", "sequence": ["wingame"]}, {"id": "spare", "sequence": ["say 'Hi.'"]}]}"#,
    );
    assert_snapshot!(outline(&report), @r#"
    won ["go out"]
    softlock ["go down"] After `go down` the story can no longer be won. The player can never leave `pit`: its only exit, `up` (world.json:4), leads back into it.
    unreached [] The room `loft` is never entered: the way in at world.json:3, which needs `visited(road) > 0`, is never taken. The same goes for 1 room behind it.
    unreached [] `spare` never runs: nothing that runs calls it.
    "#);
}

#[test]
fn commands_and_tasks_that_never_come_about_are_named_as_such() {
    let report = explore(
        r#"{"player": {"start_room": "a"}, "rooms": [{"id": "a", "items": ["bell"]}],
        "items": [{"id": "bell", "actions": [{"call": "ring", "if": "self.hung", "sequence": ["say 'Ding.'"]}]}],
        "QUESTS": [{"Quest Name": "peal", "Task Tree": [{"Task Name": "lift"}],
            "Task List": [{"Task Name": "lift", "Mission": {"Type": "Collect Item", "Target Name": "bell"}}]}]}"#,
    );
    assert_snapshot!(outline(&report), @r#"
    unreached [] The command `ring bell` is never on offer: `self.hung` is never true there.
    unreached [] The quest `peal` is never active.
    unreached [] The task `lift` is never complete.
    "#);
}

#[test]
fn a_timer_is_one_softlock_however_the_time_is_spent() {
    let report = explore(
        r#"{"player": {"start_room": "a"}, "rooms": [
        {"id": "a", "connections": [{"direction": "east", "to": "b"}],
         "actions": [{"call": "board", "if": "turns < 3", "sequence": ["wingame"]}, {"call": "hum", "sequence": []}]},
        {"id": "b", "actions": [{"call": "board", "if": "turns < 3", "sequence": ["wingame"]}]}]}"#,
    );
    let softlocks = report.findings.iter().filter(|it| it.kind == Kind::Softlock);
    assert_snapshot!(softlocks.map(|it| &*it.message).collect::<Vec<_>>().join("\n"), @"Time runs out: after one more input, such as `look`, the story can no longer be won. Now `turns` is 3.");
}

#[test]
fn with_no_win_in_reach_a_softlock_is_the_loss_of_every_ending() {
    let report = explore(&menu(
        r#""door": true"#,
        r#"{"option": "Leave", "if": "door", "sequence": ["if not door", "wingame", "endif", "end"]},
        {"option": "Lock up", "sequence": ["set door false"]}"#,
    ));
    assert_snapshot!(outline(&report), @r#"
    ended ["Leave"]
    unwinnable [] The story has a win written here, but no way of playing reaches any win.
    softlock ["Lock up"] After `Lock up` the story can no longer end. Now `door` is false.
    unreached ["Leave"] `wingame` never runs: `if not door` (world.json:4) is never true when it is tested.
    "#);
}

#[test]
fn a_search_that_is_cut_off_claims_only_what_it_has_exhausted() {
    let fixture = menu(
        r#""n": 0, "goal": 500, "stuck": false"#,
        r#"{"option": "Count", "if": "not stuck", "sequence": ["set n n + 1", "if n == goal", "wingame", "endif"]},
        {"option": "Quit", "if": "n == 0 and not stuck", "sequence": ["end"]},
        {"option": "Jam", "if": "n == 0", "sequence": ["set stuck true"]}"#,
    );
    let report = explore_with(&fixture, |it| it.max_states = Some(100));
    assert_eq!(report.states, 100.0);
    assert_snapshot!(outline(&report), @r#"
    ended ["Quit"]
    softlock ["Jam"] After `Jam` the story can no longer end. Now `stuck` is true.
    unreached ["Count"] `wingame` was not reached in 100 states.
    The search was cut off while `n` kept taking new values (`--max-states` searches further).
    "#);
}

#[test]
fn inputs_are_sampled_only_where_they_are_not_just_compared_with_constants() {
    let report = explore(&menu(
        r#""word": "xyzzy""#,
        r#"{"option": "Speak", "sequence": ["prompt_string said 1 9 'Word?'", "if said == word + ''", "wingame", "endif"]},
        {"option": "Dial", "sequence": ["prompt_integer n 0 9999 'Code?'", "if n == 4071", "end", "endif"]},
        {"option": "Gamble", "sequence": ["generate_rand d 1 100", "if d > 40 and d < 42", "losegame", "endif"]},
        {"event": "hit", "sequence": ["if who.health > 0 and damage > 70", "end", "endif"]},
        {"wild": "cheat", "sequence": ["if args[1] == 'now'", "end", "endif"]}"#,
    ));
    assert_snapshot!(outline(&report), @r#"
    lost [":roll 41", "Gamble"]
    ended ["!hit ogre 71"]
    ended ["!cheat now now"]
    won ["Speak", "xyzzy"]
    ended ["Dial", "4071"]
    The answers to the prompt at world.json:4 were sampled.
    The arguments of `cheat` were sampled.
    The arguments of `hit` were sampled.
    "#);
}

#[test]
fn a_patterns_open_slots_take_one_value_of_each_class() {
    let report = explore(
        r#"{"player": {"start_room": "a"}, "rooms": [{"id": "a"}], "actions": [
        {"action": "dial", "patterns": ["dial <n:int> for <who:text>"],
         "sequence": ["if n == 7 and who == 'help'", "wingame", "endif"]}]}"#,
    );
    assert_snapshot!(outline(&report), @r#"won ["dial 7 for help"]"#);
}

#[test]
fn arguments_that_nothing_reads_leave_a_search_complete() {
    let report = explore(&menu(
        "",
        r#"{"event": "hit cat", "sequence": ["losegame"]}, {"event": "hit", "sequence": ["say '{damage}'", "wingame"]}"#,
    ));
    assert_snapshot!(outline(&report), @r#"
    won ["!hit ogre 1"]
    lost ["!hit cat 1"]
    unreached [] `goto main` never runs: nothing that runs leads to it.
    "#);
}

#[test]
fn a_string_argument_that_is_only_compared_hides_no_softlock() {
    let report = explore(
        r#"{"player": {"start_action": ["say 'Go.'"]}, "variables": {"met": false}, "global_events": [
        {"id": "insult", "params": ["who:string"], "sequence": ["if who == 'king'", "set met true", "endif"]},
        {"id": "kneel", "if": "not met", "sequence": ["wingame"]}]}"#,
    );
    assert_snapshot!(outline(&report), @r#"
    won ["!kneel"]
    softlock ["!insult king"] After `!insult king` the story can no longer be won. Now `met` is true.
    "#);
}

#[test]
fn arguments_that_lua_keeps_in_any_way_are_tried_and_named_as_sampled() {
    for keeping in ["({story.wait('knock')})[2]", "select(2, story.wait('knock'))"] {
        let world = r#"{"player": {"start_action": ["lua 'f.lua'"]}}"#;
        let report =
            explore(&format!("{world}\n--- f.lua\nif {keeping} == 3 then story.win() end"));
        assert_eq!(report.endings[0].kind.name(), "won", "{keeping}");
        assert_eq!(report.gaps, ["The arguments of `knock` were sampled."]);
    }
}

#[test]
fn a_blocked_exit_passes_a_turn_where_looking_would_fault() {
    let report = explore(
        r#"{"player": {"start_room": "a", "each_turn": ["if turns > 1", "wingame", "endif"]}, "variables": {"z": 1},
        "rooms": [{"id": "a", "short_desc": "A.", "long_desc": "{1 / z}", "action_on_entry": ["set z 0"],
            "connections": [{"direction": "up", "to": "a", "if": "false"}]}]}"#,
    );
    assert_eq!(report.endings[0].route.as_ref().unwrap().lines(), ["go up", "go up"]);
}

#[test]
fn rolls_in_the_opening_use_the_seed_and_count_as_sampled() {
    let report = explore(
        r#"{"player": {"start_action": "main"}, "actions": [{"id": "main", "sequence": ["generate_rand d 1 2", "end"]}]}"#,
    );
    assert_snapshot!(outline(&report), @r#"
    ended []
    The rolls before the first input used the seed.
    "#);
}

#[test]
fn a_runaway_is_a_fault_that_is_not_run_in_every_state() {
    let fixture = menu(
        r#""n": 0"#,
        r#"{"option": "Count", "sequence": ["set n (n + 1) % 20", "if n == 19", "end", "endif"]},
        {"option": "Spin", "sequence": ["while true", "endwhile"]}"#,
    );
    let report = explore_with(&fixture, |it| it.settings.limits.steps = 60_000);
    assert_eq!(report.findings.iter().map(|it| it.kind).collect::<Vec<_>>(), [Kind::Fault]);
    assert_snapshot!(report.gaps.join("\n"), @"The input at world.json:5 runs away, so it was not tried everywhere.");
}

#[test]
fn a_roll_that_is_made_again_and_again_is_cut_off() {
    let report = explore(&menu(
        "",
        r#"{"option": "Throw", "sequence": ["let d 0", "while d != 6", "generate_rand d 1 6", "endwhile", "wingame"]}"#,
    ));
    assert_snapshot!(outline(&report), @r#"
    won [":roll 6", "Throw"]
    unreached [] `goto main` was not reached in 1 state.
    One input makes too many rolls at world.json:4 to try all their outcomes.
    "#);
}

#[test]
fn a_cancelled_search_says_so_and_claims_nothing() {
    let fixture = menu(
        r#""n": 0, "goal": -1"#,
        r#"{"option": "Count", "sequence": ["set n n + 1", "if n * n == goal", "wingame", "endif"]}"#,
    );
    let (world, cancel) = (world(&fixture), AtomicBool::default());
    let on_progress =
        |progress: crate::explore::Progress| cancel.store(progress.found == 9.0, Ordering::Relaxed);
    let explorer = Explorer {
        on_progress: &on_progress,
        ..Explorer::new(&world, Settings::default(), &cancel)
    };
    assert_snapshot!(outline(&explorer.explore().unwrap()), @r#"
    unreached ["Count"] `wingame` was not reached in 9 states.
    The search was cancelled.
    "#);
}

#[test]
fn reach_stops_before_a_block_or_a_lua_line_or_says_why_it_cannot() {
    let world = world(
        &(menu(
            r#""n": 0"#,
            "\n{\"option\": \"Count\", \"sequence\": [\"lua 'f.lua' 'f'\", \"if n > 3\",\n\"end\", \"endif\"]}",
        ) + "\n--- f.lua\nfunction f()\n  story.vars.n = math.min(story.vars.n + math.random(0, 1), 3)\n  if story.vars.n == 2 then\n    story.say('Two.')\n  end\nend"),
    );
    let cancel = AtomicBool::default();
    let reach = |place| {
        Explorer::new(&world, Settings::default(), &cancel)
            .reach(place_named(&world, place).unwrap())
    };
    let route = reach("f.lua:4").unwrap();
    assert_eq!(route.lines(), [":roll 1", "Count", ":roll 1", "Count"]);
    let mut machine = Machine::new(world.clone(), Settings::default());
    route.play(&mut machine, &mut Unobserved).unwrap();
    assert_eq!(world.sources.locate(machine.at().unwrap()).to_string(), "f.lua:4");
    assert_snapshot!(reach("world.json:6").unwrap_err(), @"No way of playing reaches world.json:6: the story has 4 states.");
}

#[test]
fn a_route_has_no_inventory_where_another_command_would_do() {
    // One command leads to another room, and the other stays where `inventory` does.
    for rooms in [
        r#""connections": [{"direction": "north", "to": "yard"}]}, {"id": "yard""#,
        r#""actions": [{"call": "knock", "sequence": ["say 'Nobody comes.'", "set n 1"]}]"#,
    ] {
        let fixture = format!(
            r#"{{"player": {{"start_room": "hall", "each_turn": ["set n 0"]}},
            "variables": {{"n": 0, "late": true}}, "rooms": [{{"id": "hall", {rooms}}}],
            "globalconditions": [{{"id": "bell", "conditions": ["late"], "sequence": ["losegame"]}}]}}"#
        );
        for forces_sets in [false, true] {
            let report = explore_with(&fixture, |it| it.forces_sets = forces_sets);
            let route = report.endings[0].route.as_ref().unwrap().lines();
            assert!(route.len() == 1 && route != ["inventory"], "{route:?}");
        }
    }
}
