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
fn stored_state_that_is_damaged_or_newer_is_refused() {
    let stored = include_str!("version_1.state");
    for (text, cause) in [
        (stored[..stored.len() / 2].into(), "damaged"),
        (stored.replace("\"clew_state\":1", "\"clew_state\":2"), "version 2"),
        (stored.replace("\"parent\":null", "\"parent\":1"), "do not join up"),
    ] {
        assert_holds(&StoredSession::parse(&text).unwrap_err(), &[cause]);
    }
}
