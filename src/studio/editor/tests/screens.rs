//! What the editor draws.

use insta::assert_snapshot;
use ratatui::layout::Position;

use super::*;

fn line(line: u32) -> Location {
    Location { file: "world.json".into(), line, column: 1 }
}

#[test]
fn marks_stay_with_their_lines_through_unsaved_edits() {
    let mut fixture = Fixture::new(&[("world.json", WORLD), ("wick.lua", WICK)]);
    fixture.go_to("\"say").press("«end enter»\"giv shed").editor.catch_up();
    let coverage = [("world.json".to_owned(), vec![(8, true), (9, true), (10, false)])].into();
    let (breakpoints, stops) = (vec![line(8), line(9)], vec![(line(9), Stop::Paused)]);
    let marks = Marks { breakpoints, stops, coverage: Some(&coverage) };
    assert_snapshot!(fixture.draw(80, 24, &marks).backend());
}

#[test]
fn completion_shows_the_syntax_of_blocks() {
    let mut fixture = Fixture::new(&[("world.json", WORLD), ("wick.lua", WICK)]);
    assert_snapshot!(fixture.go_to("\"say").press("«end enter»\"s").screen(80, 24));
}

#[test]
fn the_conflict_prompt_shows_what_changed_on_disk() {
    let mut fixture = Fixture::new(&[("world.json", WORLD)]);
    fixture.go_to("3").press("1").write("world.json", &WORLD.replace("give", "remove"));
    fixture.reload();
    assert_snapshot!(fixture.screen(80, 24));
}

#[test]
fn wide_and_control_characters_wrap_and_keep_the_cursor_in_place() {
    let mut fixture = Fixture::at("a.lua", "-- 東京都の灯台は夜に光る e\u{301}\t👩‍👩‍👧\x1b[2J|!");
    let mut terminal = fixture.draw(25, 4, &Marks::default());
    let cursor = terminal.get_cursor_position().unwrap();
    assert_eq!(terminal.backend().buffer()[cursor].symbol(), "!");
    assert_snapshot!(terminal.backend());
    assert_eq!(
        fixture.draw(1, 1, &Marks::default()).get_cursor_position().unwrap(),
        Position::ORIGIN
    );
}

#[test]
fn colour_reaches_inside_a_block() {
    let mut fixture = Fixture::at("a.json", "|{\"sequence\": [\n\"say 'A {b}'\"]}");
    let (terminal, theme) = (fixture.draw(40, 5, &Marks::default()), Theme::default());
    for (column, role) in [(7, "syntax.block"), (12, "syntax.prose"), (15, "syntax.interpolation")]
    {
        assert_eq!(
            Some(terminal.backend().buffer()[(column, 1)].fg),
            theme.style(role).fg,
            "{role}"
        );
    }
}
