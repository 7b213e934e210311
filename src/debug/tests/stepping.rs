use std::sync::atomic::Ordering;

use super::{Author, STORY, assert_holds};

#[test]
fn step_goes_into_calls_and_lua_but_not_its_setup() {
    let mut author = Author::new(STORY);
    author.type_in(":break a.lua:5; :step; fight; :next; :next");
    assert_eq!(author.at(), "lua 'a.lua' 'bite' 3");
    assert_eq!(
        author.stops(":step", 6),
        [
            "local marks = {half(damage)}",
            "return n // 2",
            "story.vars.hp = story.vars.hp - damage",
            "return nil",
            "say 'hp {hp}'",
            "waiting"
        ]
    );
}

#[test]
fn finish_leaves_one_call_at_a_time() {
    let mut author = Author::new(STORY);
    author.type_in(":break a.lua:3; fight");
    assert_eq!(
        author.stops(":finish", 3),
        ["story.vars.hp = story.vars.hp - damage", "say 'hp {hp}'", "waiting"]
    );
}

#[test]
fn breakpoints_take_conditions_in_both_languages() {
    let mut author = Author::new(STORY);
    author.type_in(":break world.json:11 if i == 2; :break a.lua:7 if #marks ~= 1; :break a.lua:8 if damage == 3; fight");
    assert_eq!(author.get("i"), "2");
    assert_eq!(author.stops(":continue", 2), ["return nil", "waiting"]);
}

#[test]
fn breakpoints_can_be_on_actions_and_events() {
    let mut author = Author::new(STORY);
    author.type_in(":break cry; :break event KNOCK; !knock");
    assert_eq!(author.at(), "say 'Who?'");
    author.type_in(":continue; fight");
    assert_eq!(author.at(), "for i in [1, 2]");
    assert_holds(&author.refusal(":break cyr"), &["did you mean `cry`"]);
    assert_holds(&author.refusal(":break event knok"), &["did you mean `knock`"]);
    assert_holds(&author.refusal(":break a.lua:99"), &["Nothing runs"]);
}

#[test]
fn toggling_twice_leaves_no_breakpoint() {
    let mut author = Author::new(STORY);
    author.session.toggle_breakpoint("a.lua", 5).unwrap();
    assert_eq!(author.session.point_views()[0].text, "a.lua:6");
    author.session.toggle_breakpoint("a.lua", 6).unwrap();
    assert_eq!(author.session.point_views(), []);
}

#[test]
fn a_watch_sees_blocks_lua_and_locals() {
    let mut author = Author::new(STORY);
    assert_holds(&author.type_in(":watch hp; fight"), &["hp changed from 10 to 9"]);
    assert_eq!(author.stops(":continue", 2), ["return nil", "waiting"]);
    author.type_in(":delete; :break world.json:11; fight; :delete; :watch i");
    assert_holds(&author.type_in(":continue"), &["i changed from 1 to 2"]);
}

#[test]
fn looking_changes_nothing() {
    let mut author = Author::new(STORY);
    author.type_in(":break a.lua:7; fight; :lua damage = 50; :lua table.insert(marks, 5)");
    assert_eq!([author.type_in(":lua #marks"), author.type_in(":print damage + hp")], ["1", "12"]);
    assert_holds(&author.refusal(":lua story.vars.hp = 0"), &["cannot change the story"]);
    assert_eq!(author.type_in(":continue"), "hp 6");
}

#[test]
fn do_changes_the_selected_frame_and_stays_paused() {
    let mut author = Author::new(STORY);
    author.type_in(":break world.json:11; :break a.lua:7; fight; :do set times 7");
    assert_eq!(author.at(), "say 'Ow {i} of {times}'");
    assert_holds(&author.type_in(":delete 1; :continue"), &["Ow 1 of 7"]);
    assert_eq!(author.type_in(":do lua damage = 9; :continue"), "hp 0");
    author.reload();
    assert_eq!(author.get("hp"), "0");
}

#[test]
fn an_endless_loop_can_be_interrupted() {
    let mut author = Author::new(STORY);
    author.edit("return n // 2", "while true do end").reload();
    author.type_in(":break a.lua:3; fight; :delete");
    author.session.runner.interrupt.0.store(true, Ordering::Relaxed);
    assert_eq!(author.stops(":continue", 1), ["while true do end"]);
}

#[test]
fn a_do_that_faults_is_refused_and_changes_nothing() {
    let mut author = Author::new(&STORY.replace("n // 2", "n // story.vars.hp"));
    for before in ["shop; Work; :undo", ":break a.lua:8; Work; fight"] {
        author.type_in(before);
        let whole = |it: &mut Author| {
            (
                super::properties::picture(&mut it.session),
                it.session.moment(),
                it.session.view().timeline.line,
            )
        };
        let expected = whole(&mut author);
        for block in
            ["set hp 1 / 0", "lua story.vars.gold = 5; story.say('x'); damage = 0; error('no')"]
        {
            let refusal =
                author.session.command(format!("do {block}").parse().unwrap()).unwrap_err();
            assert!(!refusal.message.contains(".:1"), "{refusal}");
            assert_eq!(
                (whole(&mut author), author.session.take_output().len()),
                (expected.clone(), 0)
            );
        }
    }
    assert_eq!(author.type_in(":print damage"), "3");
}

#[test]
fn typed_lua_can_be_interrupted() {
    let mut author = Author::new(STORY);
    author.session.runner.interrupt.0.store(true, Ordering::Relaxed);
    assert_holds(&author.refusal(":lua while true do end"), &["nterrupted"]);
}
