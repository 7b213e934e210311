use super::{Author, STORY, assert_holds};
use crate::debug::{Entry, StoredSession};
use crate::engine::testing::world;

#[test]
fn breakpoints_follow_their_code() {
    let mut author = Author::new(STORY);
    author.type_in(":break world.json:6; :break a.lua:7");
    author.edit("\"call cry 2\"", "\"say 'new'\",\n\"call cry 3\"").edit(
        "  story.vars.hp = story.vars.hp - damage",
        "  -- Twice.\n  story.vars.hp = story.vars.hp - 2 * damage",
    );
    author.reload();
    author.type_in("fight");
    assert_eq!(
        [author.at(), author.stops(":continue", 1).remove(0)],
        ["call cry 3", "story.vars.hp = story.vars.hp - 2 * damage"]
    );
}

#[test]
fn a_pause_is_restored_at_the_same_pass_of_a_loop() {
    let mut author = Author::new(STORY);
    author.type_in(":break world.json:11; fight; :continue; :delete");
    author.edit("\"set hp hp - 1\"", "\"say 'A'\", \"set hp hp - 2\"").edit("Ow", "Ouch").reload();
    assert_eq!([author.at(), author.get("[i, hp]")], ["say 'Ouch {i} of {times}'", "[2, 8]"]);
}

#[test]
fn changed_lines_are_marked() {
    let mut author = Author::new(STORY);
    author.type_in("fight");
    author.edit("hp - 1", "hp - 2").reload();
    let transcript = author.session.view().transcript;
    let changed = transcript.iter().enumerate().filter(|(index, _)| transcript.is_changed(*index));
    let changed: Vec<_> = changed.map(|(_, line)| line.entry.clone()).collect();
    assert!(matches!(&changed[..], [Entry::Output(output)] if output.to_string() == "hp 5"));
}

#[test]
fn replay_stops_with_the_reason_and_resumes_after_the_next_edit() {
    let mut author = Author::new(STORY);
    author.type_in("shop; Work; fight");
    assert_holds(
        &author
            .edit("\"Work\",", "\"Work\", \"if\": \"hp > 10\",")
            .edit("gold >= 50", "true")
            .reload(),
        &["input 2, `Work`", "hp > 10", "hp is 10"],
    );
    assert_holds(&author.refusal(":redo"), &["`Work` is hidden"]);
    author.reopen();
    author.edit("\"Work\", \"if\": \"hp > 10\",", "\"Toil\",").reload();
    assert_eq!((author.get("[gold, hp]"), author.session.diverged()), ("[1, 6]".into(), None));
}

#[test]
fn an_edit_before_a_change_made_while_paused_stops_the_replay() {
    let mut author = Author::new(STORY);
    author.type_in(":break world.json:7; fight; :do set hp 50; :continue");
    author.edit("hp {hp}", "HP {hp}").reload();
    assert_eq!(author.get("hp"), "47");
    assert_holds(&author.edit("hp - 1", "hp - 2").reload(), &[":do set hp 50", "has been edited"]);
}

#[test]
fn reload_keep_stays_paused_in_lua_and_says_nothing_twice() {
    let mut author =
        Author::new(&STORY.replace("  local marks", "  story.emit('snap')\n  local marks"));
    author.type_in(":break a.lua:8; fight");
    author.edit("hp - damage", "hp - 2 * damage").edit("hp - 1", "hp - 100");
    author.session.reload_keeping_state(world(&author.fixture));
    assert_eq!(author.session.take_output().len(), 0);
    assert_eq!(author.at(), "story.vars.hp = story.vars.hp - 2 * damage");
    author.session.take_answer();
    assert_eq!(author.type_in(":continue"), "hp 3");
    assert_holds(&author.refusal(":undo"), &["reload keep"]);
    author.type_in(":restart");
    assert_eq!(author.get("hp"), "10");
}

#[test]
fn reopening_restores_branches_breakpoints_and_the_pause() {
    let mut author = Author::new(STORY);
    author.type_in("shop; :undo; !knock; :watch gold; :break a.lua:7 if damage > 0; fight");
    let before = author.session.view();
    author.reopen();
    let after = author.session.view();
    assert_eq!(
        (after.at, after.points, after.timeline.branches),
        (before.at, before.points, before.timeline.branches)
    );
}

#[test]
fn stored_state_of_version_one_still_opens() {
    let memory = StoredSession::parse(include_str!("version_1.state")).unwrap();
    let mut author = Author::new(STORY);
    author.session = crate::debug::Session::remembering(
        memory,
        world(STORY),
        Default::default(),
        Default::default(),
    );
    assert_eq!(
        [author.at(), author.get("[hp, gold]")],
        ["story.vars.hp = story.vars.hp - damage", "[49, 1]"]
    );
    assert_eq!(
        (author.session.point_views().len(), author.session.view().timeline.branches.len()),
        (4, 1)
    );
}

#[test]
fn stored_state_of_version_two_opens_in_an_edited_world() {
    let stored = StoredSession::parse(include_str!("version_2.state")).unwrap();
    let mut author = Author::new(STORY);
    let edited = world(&STORY.replace("\"for i in", "\"say 'Ah'\", \"for i in"));
    author.session =
        crate::debug::Session::remembering(stored, edited, Default::default(), Default::default());
    assert_eq!([author.at(), author.get("[i, gold]")], ["say 'Ow {i} of {times}'", "[2, 1]"]);
}

#[test]
fn stored_state_that_is_damaged_or_newer_is_refused() {
    let stored = include_str!("version_1.state");
    for (text, cause) in [
        (stored[..stored.len() / 2].into(), "damaged"),
        (stored.replace("\"clew_state\":1", "\"clew_state\":9"), "version 9"),
        (stored.replace("\"parent\":null", "\"parent\":1"), "do not join up"),
    ] {
        assert_holds(&StoredSession::parse(&text).unwrap_err(), &[cause]);
    }
}

#[test]
fn a_reload_while_paused_marks_nothing_that_did_not_change() {
    let mut author = Author::new(STORY);
    author.type_in("shop; Work; :break a.lua:7; fight");
    author.edit("\"hp\": 10", "\"mana\": 1, \"hp\": 10").reload();
    assert_eq!(author.session.view().state.changes(9).len(), 0);
    author.type_in(":continue");
    let view = author.session.view();
    assert_eq!(view.state.changes(9).iter().map(|it| &*it.label).collect::<Vec<_>>(), ["hp"]);
    assert!((0..view.transcript.len()).all(|line| !view.transcript.is_changed(line)));
}

#[test]
fn a_guess_at_a_breakpoint_or_a_choice_is_told() {
    let mut author = Author::new(&STORY.replace("\"set gold gold + 1\"", ""));
    author.type_in("shop; Work; :break world.json:6");
    let remarks = author.edit("cry 2", "cry 3").edit("Work", "Toil").reload();
    assert_holds(&remarks, &["breakpoint 1 was edited", "guessed that it is now `Toil`"]);
}

#[test]
fn a_choice_is_not_taken_for_one_at_a_wait_that_was_put_before_its_own() {
    let wait =
        |label| format!(r#"{{"block": "player_choice", "options": [{{"option": "{label}"}}]}}"#);
    let mut author =
        Author::new(&format!(r#"{{"player": {{"start_action": [{}]}}}}"#, wait("Bye")));
    author.type_in("Bye");
    assert_holds(
        &author.edit("n\": [", &format!("n\": [{},", wait("Hello"))).reload(),
        &["Replay stopped"],
    );
}

#[test]
fn after_reload_keep_at_a_wait_inside_lua_back_and_step_undo_each_other() {
    let mut author =
        Author::new(&STORY.replace("  return nil", "  story.choose{'A'}\n  story.choose{'B'}"));
    author.type_in("fight");
    author.session.reload_keeping_state(world(&author.fixture));
    assert_holds(&author.refusal(":back"), &["reload keep"]);
    author.type_in("A");
    assert_eq!(author.stops(":back", 2), ["story.choose{'B'}", "waiting"]);
    assert_holds(&author.refusal(":back"), &["reload keep"]);
    assert_eq!(author.stops(":step", 2), ["story.choose{'B'}", "waiting"]);
}

#[test]
fn a_fault_in_a_description_is_kept_until_it_is_fixed() {
    for line in ["north", "look"] {
        let mut author = Author::new(
            r#"{"player": {"start_room": "a"}, "variables": {"z": 0}, "rooms": [
              {"id": "a", "short_desc": "A.", "long_desc": "{1 / z}", "connections": [{"direction": "north", "to": "b"}]},
              {"id": "b", "short_desc": "{1 / z}", "action_on_entry": ["say 'In.'"]}]}"#,
        );
        author.type_in(line);
        author.session.reload_keeping_state(world(&author.fixture));
        assert_eq!(author.at(), "fault", "{line}");
        author.session.take_output();
        author.edit("1 / z", "7");
        author.session.reload_keeping_state(world(&author.fixture));
        assert_eq!(author.session.take_output().next().unwrap().output.to_string(), "7");
        assert_eq!(author.get("[turns, visited(room)]"), "[1, 1]");
    }
}
