//! Each kind of screen, at both sizes.

use super::{NARROW, Studio, WIDE};

#[track_caller]
fn check(name: &str, reach: impl Fn(&mut Studio) -> &mut Studio) {
    for size in [WIDE, NARROW] {
        let screen = reach(&mut Studio::lighthouse(size)).screen();
        insta::assert_snapshot!(format!("{name}_{}x{}", size.0, size.1), screen, "");
    }
}

#[test]
fn waiting() {
    check("waiting", |it| it.play(&["go north", "!storm 3", "tend lamp"]));
}

#[test]
fn paused_in_a_block() {
    check("paused_in_a_block", |it| it.play(&[":break on_storm", "!storm 3"]).press("esc s s"));
}

#[test]
fn paused_in_lua() {
    check("paused_in_lua", |it| it.play(&[":break lamp.lua:5", "!storm 3"]).press("esc"));
}

#[test]
fn fault() {
    check("fault", |it| it.play(&["!storm 0"]));
}

#[test]
fn failed_reload() {
    check("failed_reload", |it| {
        it.play(&["go north"]).replace("world.json", "stat lamp", "stta lamp")
    });
}

#[test]
fn timeline() {
    let lines = [
        "go north",
        "tend lamp",
        "1",
        ":undo",
        ":undo",
        ":undo",
        "take rope",
        "!storm 2",
        "n",
        ":undo",
    ];
    check("timeline", |it| it.play(&lines).press("alt-7"));
}

#[test]
fn map() {
    check("map", |it| it.play(&["go north"]).press("alt-8"));
}

#[test]
fn why() {
    check("why", |it| it.play(&["go north", "tend lamp", ":why ring the bell"]));
}

#[test]
fn completion() {
    check("completion", |it| it.write(":re").press("tab tab"));
}

#[test]
fn palette() {
    check("palette", |it| it.press("ctrl-k").write("break"));
}

#[test]
fn help() {
    check("help", |it| it.press("f1"));
}

#[test]
fn conflict_prompt() {
    check("conflict_prompt", |it| {
        it.press("esc e end").write(" // mine").replace("world.json", "Waves slap", "Waves batter")
    });
}

#[test]
fn flow() {
    check("flow", |it| it.play(&["go north", "tend lamp"]).press("alt-8 m"));
}

#[test]
fn findings() {
    check("findings", |it| {
        it.press("esc X").wait_until(|app| app.view.search.is_some() && !app.is_searching())
    });
}

#[test]
fn failing_test() {
    check("failing_test", |it| {
        it.play(&[
            "go north",
            ":record climb",
            "!storm 3",
            ":undo",
            ":undo",
            "!storm 3",
            ":record storm",
        ]);
        it.replace("world.json", "flares to", "leaps to").press("esc t");
        it.wait_until(|app| app.view.tests.iter().any(|test| test.failure.is_some()))
    });
}
