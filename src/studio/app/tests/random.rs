//! No keys, clicks or sizes break the screen.

use crossterm::event::{Event, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::{LUA, NARROW, Studio, WIDE, WORLD};
use crate::studio::key::Key;
use crate::studio::keymap::Keymap;

const LINES: [&str; 12] = [
    "go north",
    "tend lamp",
    "1",
    "!storm 3",
    "!storm 0",
    ":break lamp.lua:5",
    ":break on_storm",
    ":watch glow",
    ":why ring",
    ":who lamp.oil",
    ":do say '東京 👩‍👩‍👧 e\u{301} \x1b[2J\u{7}'",
    ":print log",
];

#[derive(Clone, Debug)]
enum Act {
    Send(Event),
    Play(&'static str),
    Resize(u16, u16),
}

fn act() -> impl Strategy<Value = Act> {
    let mut keys: Vec<Key> =
        Keymap::default().bindings().iter().flat_map(|it| it.keys.clone()).collect();
    keys.extend(
        ["東", "\u{301}", "\"", "delete", "shift-left", "ctrl-w"]
            .map(|key| key.parse::<Key>().unwrap()),
    );
    let kinds = [
        MouseEventKind::Down(MouseButton::Left),
        MouseEventKind::Down(MouseButton::Left),
        MouseEventKind::Drag(MouseButton::Left),
        MouseEventKind::ScrollUp,
        MouseEventKind::ScrollDown,
    ];
    let mouse = |(kind, column, row)| {
        Act::Send(Event::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE }))
    };
    prop_oneof![
        12 => select(keys).prop_map(|key| Act::Send(Event::Key(key.into()))),
        3 => (select(kinds.to_vec()), 0..125u16, 0..40u16).prop_map(mouse),
        3 => select(LINES.to_vec()).prop_map(Act::Play),
        1 => "[a\\x1b\\r\\n\\t東🕯:!]{0,9}".prop_map(|text| Act::Send(Event::Paste(text))),
        1 => (1..14u16, 1..14u16).prop_map(|(width, height)| Act::Resize(width, height)),
        1 => (1..125u16, 1..40u16).prop_map(|(width, height)| Act::Resize(width, height)),
        1 => select(vec![WIDE, NARROW]).prop_map(|(width, height)| Act::Resize(width, height)),
    ]
}

/// `PROPTEST_CASES` makes the run longer.
fn config() -> Config {
    let cases =
        if std::env::var_os("PROPTEST_CASES").is_some() { Config::default().cases } else { 12 };
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn no_control_character_or_panic_comes_of_random_use(acts in prop::collection::vec(act(), 1..120)) {
        let mut studio = Studio::lighthouse(NARROW);
        for act in acts {
            match act {
                Act::Send(event) => drop(studio.send(&event)),
                Act::Resize(width, height) => drop(studio.resize((width, height))),
                Act::Play(line) => studio.app.play(line.into()),
            }
            let buffer = studio.settle().buffer();
            prop_assert!(!buffer.content.iter().any(|cell| cell.symbol().contains(char::is_control)));
        }
    }
}

#[test]
fn every_pane_and_overlay_draws_at_the_smallest_sizes() {
    let mut studio = Studio::lighthouse(WIDE);
    studio.play(&["go north", ":break lamp.lua:5", "!storm 3", ":stack"]);
    for keys in ["alt-1", "2", "3", "4", "5", "6", "7", "8", "9", "?", "esc space", "esc : r tab"] {
        studio.press(keys);
        for size in (1..=12).flat_map(|width| (1..=11).map(move |height| (width, height))) {
            assert_eq!(studio.resize(size).screen().lines().count(), usize::from(size.1));
        }
    }
}

#[test]
fn borders_stay_in_line_beside_wide_and_combined_characters() {
    let mut studio = Studio::lighthouse(WIDE);
    let odd = "東京都の灯台 👩‍👩‍👧 ❤️ e\u{301} \x1b[2J ".repeat(6);
    studio
        .play(&["go north", &format!(":do say '{odd}'"), &format!(":do set glow '{odd}'")])
        .shows("␛[2J");
    for width in 60..=123 {
        let screen = studio.resize((width, 30)).screen();
        for line in screen.lines().filter(|line| line.starts_with('│')) {
            assert!(line.ends_with(['│', '┃', '╮', '╯']), "{screen}");
            assert_eq!(crate::studio::text::width(line), usize::from(width), "{screen}");
        }
    }
}

/// Wide, joined, combining and control characters in each name and text that a pane can show.
#[test]
fn every_pane_keeps_its_borders_whatever_the_world_is_called() {
    let odd = r"東京都の灯台👩‍👩‍👧❤️e\u0301\u001b[2J\u202e\t".repeat(3);
    let world = WORLD
        .replace("\"tower\"", &format!("\"{odd}\""))
        .replace("Trim the wick", &odd)
        .replace("Ring the bell", &format!("a{odd}"))
        .replace("dusk", &odd)
        .replace("\"oil\": 4", &format!("\"oil\": 4, \"{odd}\": 1, \"{odd}\": 2"))
        .replace("lamp.lua", "灯台\u{301}.lua");
    let lua = LUA.replace("white", "東京\x1b👩‍👩‍👧");
    let files =
        [("world.json", &*world), ("灯台\u{301}.lua", &lua), ("tests/東京.play", "東\x1b[2J京\n")];
    let mut studio = Studio::with_files(WIDE, &files);
    studio.play(&["go north", "tend lamp", "!storm 1"]).press("esc t");
    studio.wait_until(|app| !app.view.tests.is_empty());
    for keys in ["z 1", "2", "3 / o enter", "4", "5", "6", "7", "8", "m", "9", "z", "5 ctrl-t"] {
        studio.press(keys);
        for size in (1..=26).chain([61, 62, 101, 102]).flat_map(|it| [(it, 3), (it, 29)]) {
            let screen = studio.resize(size).screen();
            assert!(!screen.contains(|c: char| c != '\n' && c.is_control() || c == '\u{202e}'));
            for line in screen.lines().filter(|line| line.starts_with('│')) {
                assert!(line.ends_with(['│', '┃', '╮', '╯']), "after `{keys}`:\n{screen}");
                assert_eq!(crate::studio::text::width(line), usize::from(size.0), "{screen}");
            }
        }
    }
}
