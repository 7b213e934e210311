//! Typing, moving, selecting, undoing and searching.

use crossterm::event::MouseButton::Left;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

#[track_caller]
fn check(path: &str, start: &str, keys: &str, expected: &str) {
    assert_eq!(Fixture::at(path, start).press(keys).marked(), expected);
}

#[test]
fn brackets_and_quotes_close_and_are_typed_over() {
    check("a.json", "|", "{\"x", "{\"x|\"}");
    check("a.json", "|", "{\"x\": [1]}", "{\"x\": [1]}|");
    check("a.json", "|", "[«backspace»", "|");
    check("a.json", "[\"a |\"]", "{", "[\"a {|\"]");
}

#[test]
fn a_new_line_is_indented_by_what_the_last_one_opens() {
    check("a.json", "|", "[«enter»1", "[\n  1|\n]");
    check("a.lua", "|", "if x then«enter»y()«enter»end", "if x then\n  y()\nend|");
    check(
        "a.json",
        "[\n\t\"if x\",|\n]",
        "«enter»1,«enter»\"endif",
        "[\n\t\"if x\",\n\t\t1,\n\t\"endif|\"\n]",
    );
}

#[test]
fn a_new_element_gets_the_commas_on_both_sides() {
    check("a.json", "[\n  1| // one\n]", "«end enter»\"b", "[\n  1, // one\n  \"b|\"\n]");
    check(
        "a.json",
        "[|\n  \"z\"\n]",
        "«enter»\"a«enter»\"b\",",
        "[\n  \"a\",\n  \"b\",|\n  \"z\"\n]",
    );
}

#[test]
fn enter_leaves_a_string_and_finds_the_level_of_the_open_bracket() {
    check("a.json", "[\n  {\"a\": \"x|\"}\n]", "«enter»\"b", "[\n  {\"a\": \"x\",\n    \"b|\"}\n]");
    check(
        "a.json",
        "[\n  {\"a\": 1,\n    \"b\": 2}|\n]",
        "«enter»{",
        "[\n  {\"a\": 1,\n    \"b\": 2},\n  {|}\n]",
    );
}

#[test]
fn an_apostrophe_does_not_use_up_the_quote_that_closes_a_say() {
    for keys in ["sa«tab»It's Jo's.", "\"say 'It's Jo's.'\"", "\"say 'It's Jo's."] {
        let typed = Fixture::at("a.json", "{\"sequence\": [|]}").press(keys).text();
        assert_eq!(typed, "{\"sequence\": [\"say 'It's Jo's.'\"]}");
    }
}

#[test]
fn typing_a_world_out_gives_that_world() {
    let lines: Vec<&str> = WORLD.lines().map(str::trim_start).collect();
    let mut fixture = Fixture::at("a.json", "|");
    let typed = fixture.press(&lines.join("«enter»")).text();
    assert_eq!(typed.lines().map(str::trim_start).collect::<Vec<_>>(), lines);
}

#[test]
fn the_cursor_moves_and_deletes_by_grapheme() {
    check("a.lua", "|e\u{301}👩‍👩‍👧東x", "«right right»", "e\u{301}👩‍👩‍👧|東x");
    check("a.lua", "a👩‍👩‍👧|b", "«backspace»", "a|b");
    check("a.lua", "東京|都\nabcdef", "«down»", "東京都\nabcd|ef");
    check("a.lua", "one two.three|", "«ctrl-left ctrl-w ctrl-w»", "one |three");
}

#[test]
fn undo_takes_back_a_word_and_a_paste_whole() {
    check("a.lua", "|", "one two«ctrl-z»", "one|");
    check("a.lua", "|", "one two«ctrl-z ctrl-z ctrl-y»", "one|");
    let mut fixture = Fixture::at("a.json", "a|b");
    fixture.editor.paste("[\r\n  \"x\r\n");
    assert_eq!(fixture.marked(), "a[\n  \"x\n|b");
    assert_eq!(fixture.press("«ctrl-z»").marked(), "a|b");
    assert!(!fixture.editor.has_unsaved_edits());
}

#[test]
fn selections_and_lines_are_cut_and_pasted() {
    check("a.lua", "|one two", "«ctrl-shift-right ctrl-x end ctrl-v»", " twoone|");
    check("a.lua", "o|ne\ntwo\nsix", "«ctrl-x down ctrl-v»", "two\none\ns|ix");
    check("a.lua", "|one\ntwo", "«ctrl-a»x", "x|");
}

#[test]
fn whole_lines_move_repeat_and_become_comments() {
    check("a.lua", "a|\nb", "«alt-down alt-d»", "b\na\na|");
    check("a.lua", "|a\nb\nc", "«shift-down shift-down alt-c»", "-- a\n-- b\n|c");
    check("a.json", "  // 1|", "«alt-c»", "  1|");
    check("a.lua", "|a\nb", "«ctrl-a tab tab shift-tab»", "  a\n  b|");
}

#[test]
fn search_goes_round_and_can_be_called_off() {
    check("a.lua", "Ab |x ab x AB", "«ctrl-f»ab«enter ctrl-g»", "Ab x ab x |AB");
    check("a.lua", "Ab |x ab", "«ctrl-f»Ab«enter»", "|Ab x ab");
    check("a.lua", "ab |x ab", "«ctrl-f»ab«enter alt-g»", "|ab x ab");
    check("a.lua", "a|b x.", "«ctrl-f».«esc»", "a|b x.");
    check("a.lua", "|a.b a.b axb", "«alt-h»a.b«enter»$1«enter»", "|$1 $1 axb");
}

#[test]
fn the_mouse_places_selects_and_sets_breakpoints() {
    let mut fixture = Fixture::at("a.lua", "|東京 one\ntwo");
    fixture.screen(40, 10);
    fixture.mouse(MouseEventKind::Down(Left), 6 + 5, 0);
    fixture.mouse(MouseEventKind::Drag(Left), 6 + 1, 1);
    assert_eq!(fixture.press("«enter»").marked(), "東京\n|wo");

    let mut fixture = Fixture::at("a.lua", "|one\ntwo");
    fixture.press("«enter»").screen(40, 10);
    fixture.mouse(MouseEventKind::Down(Left), 0, 2);
    assert_eq!(
        fixture.editor.take_outcomes(),
        [Outcome::ToggleBreakpoint { file: "a.lua".into(), line: 2 }]
    );
}

#[test]
fn the_story_does_not_move_the_cursor_of_an_author_who_is_editing() {
    let place = Location { file: "a.lua".into(), line: 2, column: 1 };
    let mut fixture = Fixture::at("a.lua", "|one\ntwo");
    fixture.press("«enter»").editor.follow(&place);
    assert_eq!(fixture.line(), "|one");
    fixture.press("«esc»").editor.follow(&place);
    assert_eq!((fixture.line(), fixture.editor.saved_location()), ("|two".into(), Some(place)));
}

#[derive(Clone, Debug)]
enum Gesture {
    Press(&'static str),
    Mouse(MouseEventKind, u16, u16),
    Draw(u16, u16),
}

fn gesture() -> impl Strategy<Value = Gesture> {
    let keys = "a ␣ 東 \u{301} 👩‍👩‍👧 \x1b \" ' { [ ] , . say «enter» «enter» «backspace» «delete» «tab» «shift-tab» \
        «up» «down» «left» «right» «home» «end» «pageup» «pagedown» «shift-down» «shift-left» «ctrl-w» «ctrl-x» \
        «ctrl-v» «ctrl-z» «ctrl-y» «alt-c» «alt-d» «alt-k» «alt-up» «alt-down» «ctrl-space» «ctrl-f»a«enter» \
        «ctrl-g» «alt-n» «ctrl-o»";
    let mice = [MouseEventKind::Down(Left), MouseEventKind::Drag(Left), MouseEventKind::ScrollDown];
    prop_oneof![
        8 => prop::sample::select(keys.split(' ').collect::<Vec<_>>()).prop_map(Gesture::Press),
        1 => (prop::sample::select(mice.to_vec()), 0..40u16, 0..14u16).prop_map(|(kind, x, y)| Gesture::Mouse(kind, x, y)),
        2 => (1..40u16, 1..14u16).prop_map(|(width, height)| Gesture::Draw(width, height)),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn whatever_is_done_at_any_size_can_be_undone(gestures in prop::collection::vec(gesture(), 0..80)) {
        let mut fixture = Fixture::new(&[("a.json", WORLD)]);
        for gesture in gestures {
            match gesture {
                Gesture::Press(keys) => drop(fixture.press(&keys.replace('␣', " "))),
                Gesture::Mouse(kind, x, y) => fixture.mouse(kind, x, y),
                Gesture::Draw(width, height) => prop_assert!(!fixture.screen(width, height).contains('\x1b')),
            }
        }
        fixture.editor.with_document(|document| while document.undo() {});
        prop_assert_eq!(fixture.text(), WORLD);
    }
}
