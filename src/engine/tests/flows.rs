//! Flows, timers and picks.

use super::{Game, assert_holds};
use crate::engine::{Input, Recorded, Status, Unobserved};
use crate::world::Ticks;

/// The story's opening, then its actions, in a world with a few events and variables.
#[track_caller]
fn game(opening: &str, actions: &[(&str, &str)], files: &str) -> Game {
    let actions =
        actions.iter().map(|(id, blocks)| format!(r#"{{"id": "{id}", "sequence": [{blocks}]}}"#));
    Game::new(&format!(
        r#"{{"player": {{"start_action": [{opening}]}}, "variables": {{"n": 0}},
            "events": [{{"id": "bell"}}, {{"id": "killed", "params": ["who"]}}],
            "global_events": [{{"id": "tick", "sequence": ["set n n + 1"]}}], "actions": [{}]}}{files}"#,
        actions.collect::<Vec<_>>().join(",")
    ))
}

/// A wait with one option, and then a line.
fn waits(option: &str, then: &str) -> String {
    format!(r#"{{"block": "event_input", "options": [{{{option}}}]}}, "say '{then}'""#)
}

#[test]
fn an_event_goes_to_handlers_then_the_story_then_flows_as_they_started() {
    let (a, b) = (waits(r#""event": "tick""#, "a"), waits(r#""event": "tick""#, "b"));
    let opening = format!(r#""start b", "start a", {}"#, waits(r#""event": "tick""#, "own {n}"));
    let mut game = game(&opening, &[("a", &a), ("b", &b)], "");
    assert_eq!(game.play("!tick"), "own 1|b|a");
    assert_eq!(game.get("running('a')"), "false");
}

#[test]
fn a_flow_that_an_earlier_one_stops_or_restarts_misses_the_event() {
    let a = format!(r#"{}, "stop b", "start b""#, waits(r#""event": "bell""#, "a"));
    let mut game =
        game(r#""start a", "start b""#, &[("a", &a), ("b", &waits(r#""event": "bell""#, "b"))], "");
    assert_eq!(game.play("!bell"), "a");
    assert_eq!(game.play("!bell"), "b");
    assert_holds(&game.refusal("!bell"), "Nothing awaits");
}

#[test]
fn arguments_tell_flows_apart() {
    let bounty = waits(r#""event": "killed prey""#, "Paid for {prey}.");
    let opening = r#""start bounty 'wolf'", "start bounty 'bear'", "start bounty 'wolf'""#;
    let mut game = game(opening, &[("bounty <prey>", &bounty)], "");
    assert_holds(&game.opening, "`bounty 'wolf'` is running already");
    assert_eq!(game.play("!killed bear"), "Paid for bear.");
    assert_eq!(
        game.machine.flows().iter().map(|it| &*it.name).collect::<Vec<_>>(),
        ["bounty 'wolf'"]
    );
}

#[test]
fn a_flow_can_stop_itself_or_the_one_that_started_it() {
    let actions = [
        ("outer", r#""start inner", "say 'outer'""#),
        ("inner", r#""stop outer", "say 'inner'", "stop inner", "say 'never'""#),
    ];
    let mut game = game(r#""start outer", "say 'own'""#, &actions, "");
    assert_eq!(game.opening, "inner|own");
    assert_eq!(game.get("running('outer') or running('inner')"), "false");
}

#[test]
fn the_story_ends_with_its_last_flow() {
    let mut game = Game::new(&format!(
        r#"{{"player": {{"start_action": ["start a"]}}, "actions": [{{"id": "a", "sequence": [{}]}}]}}"#,
        waits(r#""option": "Go""#, "Gone.")
    ));
    assert_eq!(game.play("go"), "Gone.");
    assert_eq!(game.machine.status(), Status::Ended);
}

#[test]
fn the_choices_of_all_flows_are_numbered_together() {
    let (a, b) =
        (waits(r#""option": "Yes""#, "a"), waits(r#""option": "Yes", "if": "n > 0""#, "b"));
    let opening = format!(r#""start a", "start b", {}"#, waits(r#""option": "Leave""#, "own"));
    let mut game = game(&opening, &[("a", &a), ("b", &b)], "");
    assert_eq!(game.options(), ["Leave", "Yes", "tick"]);
    game.play("!tick");
    let flows: Vec<_> = game.machine.options().into_iter().map(|it| it.flow).collect();
    assert_eq!(flows, [None, Some("a".into()), Some("b".into()), None]);
    assert_holds(&game.refusal("Yes"), "could be");
    assert_eq!(game.play("3"), "b");
    game.machine.play(&Input::Choose(1), &mut Unobserved).unwrap();
    assert_eq!(game.said(), "a");
    assert_eq!(game.play("1"), "own");
}

#[test]
fn when_is_taken_as_soon_as_it_holds() {
    let actions = [
        ("count", &*waits(r#""when": "n == 2""#, "two")),
        ("sequel", &*waits(r#""when": "not running('count')""#, "sequel")),
        ("late", &*waits(r#""when": "clock() > 5""#, "late")),
        ("now", &*waits(r#""when": "true""#, "now")),
    ];
    let opening = format!(
        r#""start count", "start sequel", "start late", "start now", {}"#,
        waits(r#""when": "n == 1""#, "one")
    );
    let mut game = game(&opening, &actions, "");
    assert_eq!(game.opening, "now");
    assert_eq!(
        ["!tick", "!tick", ":elapse 6"].map(|line| game.play(line)),
        ["one", "two|sequel", "late"]
    );
}

#[test]
fn timers_run_out_in_the_order_of_their_deadlines() {
    let slow = waits(r#""after": "n + 25""#, "slow {clock()}");
    let quick = format!(r#"{}, "goto quick""#, waits(r#""after": 10"#, "quick {clock()}"));
    let opening =
        format!(r#""start slow", "start quick", {}"#, waits(r#""after": 0.5"#, "own {clock()}"));
    let mut game = game(&opening, &[("slow", &slow), ("quick", &quick)], "");
    assert_eq!(game.play(":elapse 31"), "own 0.5|quick 10|quick 20|slow 25|quick 30");
    assert_eq!(game.machine.next_timer().unwrap().to_string(), "9");
}

#[test]
fn a_timer_whose_condition_fails_waits_for_it() {
    let mut game = game(r#""start a""#, &[("a", &waits(r#""after": 5, "if": "n > 0""#, "a"))], "");
    assert_eq!([":elapse 9", "!tick"].map(|line| game.play(line)), ["", "a"]);
}

#[test]
fn many_short_times_equal_one_long_one() {
    let new = || game(r#""start a""#, &[("a", &waits(r#""after": 1"#, "a"))], "");
    let (mut frames, mut merged) = (new(), Recorded::from(crate::engine::Change::Elapse(Ticks(0))));
    for _ in 0..9 {
        assert!(merged.absorb(
            &frames.machine.play(&Input::Elapse(Ticks(100_000)), &mut Unobserved).unwrap()
        ));
        assert!(frames.machine.was_idle());
    }
    let mut once = new();
    once.play(&merged.to_string());
    assert_eq!(once.machine.store(), frames.machine.store());
    assert_eq!(frames.play(":elapse 0.1"), "a");
    assert!(!frames.machine.was_idle());
    assert_holds(&frames.refusal(":elapse -1"), "a time must be a number from 0");
}

#[test]
fn flows_wait_inside_lua_and_are_restored_there() {
    let script = "\n--- q.lua\nfunction quest(event)\n  story.wait(event)\n  story.say(event .. story.choose({'Yes', 'No'}))\nend";
    let actions =
        [("a", r#""lua 'q.lua' 'quest' 'bell'""#), ("b", r#""lua 'q.lua' 'quest' 'tick'""#)];
    let mut game = game(r#""start a", "start b""#, &actions, script);
    game.play("!bell");
    let (checkpoint, save) = (game.machine.checkpoint(), game.machine.save());
    let finish = |game: &mut Game| ["No", "!tick", "Yes"].map(|line| game.play(line));
    assert_eq!(finish(&mut game), ["bell2", "", "tick1"]);
    assert!(!game.machine.is_inside_lua());
    game.machine.restore(&checkpoint);
    assert_eq!(finish(&mut game), ["bell2", "", "tick1"]);
    game.machine.resume(&save);
    game.machine.run(&mut Unobserved);
    assert_eq!(finish(&mut game), ["bell2", "", "tick1"]);
}

#[test]
fn a_save_keeps_flows_their_order_and_their_timers() {
    let wait = |name| waits(r#""event": "bell"}, {"after": 10"#, name);
    let mut game = game(r#""start b", "start a""#, &[("a", &wait("a")), ("b", &wait("b"))], "");
    game.play(":elapse 4");
    let save = game.machine.save();
    for (line, said) in [("!bell", "b|a"), (":elapse 5", ""), (":elapse 6", "a|b")] {
        game.machine.resume(&save);
        game.machine.run(&mut Unobserved);
        assert_eq!((game.get("clock()"), game.play(line)), ("4".into(), said.into()));
    }
}

#[test]
fn a_pick_goes_by_priority_then_specificity_then_recency() {
    let mut game = Game::new(
        r#"{"player": {"start_action": []}, "variables": {"n": 0},
            "global_events": [{"id": "hit", "sequence": ["set n n + 1", {"block": "pick", "options": [
              {"sequence": ["say 'a'"]}, {"sequence": ["say 'b'"]},
              {"if": "n > 3", "once": true, "sequence": ["say 'one test'"]},
              {"if": "n > 3 and n < 9", "once": true, "sequence": ["say 'two tests'"]},
              {"priority": "n > 5 ? 1 : -1", "cooldown": 10, "sequence": ["say 'urgent'"]}]}]}]}"#,
    );
    let said = ["!hit"; 7].map(|line| game.play(line));
    assert_eq!(said, ["a", "b", "a", "two tests", "one test", "urgent", "b"]);
    assert_eq!(
        [":elapse 9", "!hit", ":elapse 1", "!hit"].map(|line| game.play(line)),
        ["", "a", "", "urgent"]
    );
}

#[test]
fn an_old_world_keeps_its_own_names() {
    let game = Game::new(
        r#"{"player": {"start_action": "start"}, "variables": {"clock": 3, "running": 1, "round": 2},
            "actions": [{"id": "start", "sequence": ["call pick clock (running)", "call stop round (clock)"]},
                        {"id": "pick <a> <b>", "sequence": ["say a + b"]},
                        {"id": "stop <a> <b>", "sequence": ["say a * b"]}]}"#,
    );
    assert_eq!(game.opening, "4|6");
}
