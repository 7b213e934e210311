use super::{Author, STORY, assert_holds};
use crate::debug::Moment;
use crate::debug::timeline::Timeline;

#[test]
fn back_crosses_lua_blocks_and_inputs_and_step_retraces_them() {
    let mut author = Author::new(STORY);
    author.type_in("!knock; fight");
    let mut backwards = author.stops(":back", 16);
    assert_eq!(backwards[..2], ["say 'hp {hp}'", "return nil"]);
    assert_eq!(backwards[12..], ["set hp hp - 1", "waiting", "say 'Who?'", "waiting"]);
    assert_holds(&author.refusal(":back"), &["start of the story"]);
    backwards.reverse();
    assert_eq!(author.stops(":step", 15), backwards[1..]);
    assert_eq!(author.type_in(":continue"), "hp 6");
}

#[test]
fn what_is_said_again_is_marked_as_a_repeat() {
    let mut author = Author::new(STORY);
    author.type_in(":break a.lua:7; fight; :delete; :rewind");
    author.session.command("continue".parse().unwrap()).unwrap();
    let repeats: Vec<_> = author.session.take_output().map(|spoken| spoken.is_repeat).collect();
    assert_eq!(repeats, [true, true, false]);
}

#[test]
fn rewind_finds_each_earlier_hit_however_far_back() {
    let mut author = Author::new(STORY);
    author.type_in(&format!("fight; {}fight; :break world.json:11", "!knock; ".repeat(100)));
    let mut rewind = || {
        author.type_in(":rewind");
        (author.session.moment().input, author.get("i"))
    };
    assert_eq!(
        [rewind(), rewind(), rewind(), rewind()].map(|(input, i)| format!("{input}:{i}")),
        ["102:2", "102:1", "1:2", "1:1"]
    );
    assert_holds(&author.type_in(":rewind"), &["this is the start"]);
}

#[test]
fn a_different_input_after_undo_keeps_the_old_branch() {
    let mut author = Author::new(STORY);
    author.type_in("fight; fight; :undo; !knock; :undo; :undo; shop");
    let branches = author.session.view().timeline.branches;
    let nested = branches.iter().find(|branch| branch.parent.is_some()).unwrap();
    author.session.jump(Some(nested.id), Moment { input: 2, step: None }).unwrap();
    assert_eq!((author.get("hp"), author.session.view().timeline.branches.len()), ("2".into(), 2));
    assert_eq!(author.type_in(":restart; :redo"), "Ow 1 of 2\nOw 2 of 2\nhp 6");
}

#[test]
fn undo_and_redo_of_a_change_made_while_paused_return_to_the_pause() {
    let mut author = Author::new(STORY);
    author.type_in(":break a.lua:7; fight; :do set hp 100; :continue; :undo");
    assert_eq!([author.at(), author.get("hp")], ["story.vars.hp = story.vars.hp - damage", "9"]);
    assert_eq!(author.type_in(":continue"), "hp 6");
    assert_eq!(author.type_in(":redo"), "hp 97");
}

#[test]
fn a_fault_can_be_stepped_back_from() {
    let mut author = Author::new(&STORY.replace("n // 2", "n // 0"));
    assert_holds(&author.type_in("fight"), &["Fault at a.lua:3"]);
    assert_holds(&author.type_in(":frame 1; :stack"), &["#0 half at a.lua:3  n = 3", "#2 fight"]);
    assert_eq!(author.type_in(":print damage"), "3");
    assert_eq!(author.stops(":back", 2), ["return n // 0", "local marks = {half(damage)}"]);
}

#[test]
fn old_history_folds_into_a_snapshot() {
    let mut author = Author::new(STORY);
    let answer = format!(":do set gold '{}'", "x".repeat(60_000));
    author.type_in("fight");
    for _ in 0..Timeline::MOST_BYTES / 60_000 + 1 {
        author.type_in(&answer);
    }
    let timeline = author.session.view().timeline;
    assert!(timeline.first > 0 && timeline.line.len() < timeline.cursor * 2 / 3);
    author.reload();
    assert_eq!((author.get("hp"), author.session.moment().input), ("6".into(), timeline.cursor));
}

#[test]
fn going_back_late_in_a_long_call_does_not_start_it_again() {
    let mut author = Author::new(&STORY.replace(
        "  return nil",
        "  local t = {}\n  for i = 1, 20000 do\n    t[i % 9] = i\n  end\n  for i = 1, 99 do\n    story.choose{'On'}\n  end",
    ));
    author.type_in("fight; :back");
    let calls = author.session.machine().lua_calls();
    (0..202).for_each(|_| drop(author.type_in(":back")));
    assert_eq!([author.at(), author.type_in(":print #t")], ["for i = 1, 20000 do", "8"]);
    let started = author.session.machine().lua_calls() - calls;
    author.type_in(&format!(":continue; {}:undo; :undo; :back", "On; ".repeat(90)));
    assert_eq!(author.type_in(":print i"), "89");
    assert_eq!((started, author.session.machine().lua_calls() - calls), (0, 0));
}

#[test]
fn time_that_passes_idly_is_one_change() {
    let mut author = Author::new(STORY);
    author.type_in(&format!("fight; {}!knock; :elapse 2", ":elapse 0.5; ".repeat(100)));
    let lines = |author: &mut Author| author.session.route_from_root().1.lines();
    assert_eq!(lines(&mut author), ["fight", ":elapse 50", "!knock", ":elapse 2"]);
    assert_eq!(author.session.view().transcript.len(), 8);
    author.type_in(":undo; :undo");
    assert_eq!(author.session.machine().clock().to_string(), "50");
}
