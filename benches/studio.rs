//! What a frame and a key cost as the world, its file and the history grow tenfold.

#![allow(clippy::unwrap_used)]

mod support;

use clew::bench::Screen;
use support::{growth, is_selected, medians, seconds, time};
use tempfile::TempDir;

/// The rooms, all in one file, and also the inputs that have been played.
const SIZES: [usize; 2] = [1_000, 10_000];
const ROW: usize = 100;
const ROUNDS: usize = 301;

struct Measure {
    name: &'static str,
    /// The keys that lead there, and what the screen must then show.
    setup: (&'static str, &'static str),
    /// Only the first keys are timed. The others undo what they did.
    keys: (&'static str, &'static str),
}

#[rustfmt::skip]
const MEASURES: &[Measure] = &[
    Measure { name: "frame: Story, Source and State", setup: ("", "Room 0"), keys: ("", "") },
    Measure { name: "frame: an input, played and drawn", setup: ("", "waiting"), keys: ("w a v e enter", "") },
    Measure { name: "frame: Timeline", setup: ("alt-7", "← now"), keys: ("k", "j") },
    Measure { name: "frame: Map", setup: ("alt-8 j j j l l l l l", "( r305"), keys: ("l", "h") },
    Measure { name: "key: a letter of prose, at the top", setup: ("5 g j j j j e end left left", "EDITING"), keys: ("x", "backspace") },
    Measure { name: "key: a new line, at the top", setup: ("end", "EDITING"), keys: ("enter", "ctrl-z") },
    Measure { name: "key: a letter of prose, at the end", setup: ("ctrl-end up up up up end left left left", "EDITING"), keys: ("x", "backspace") },
    Measure { name: "key: a letter that completes an id", setup: ("down down end enter g o t o tab", "goto "), keys: ("a", "backspace") },
];

fn main() {
    let (mut screens, _folders): (Vec<_>, Vec<_>) = SIZES.map(played_world).into_iter().unzip();
    for Measure { name, setup, keys } in MEASURES {
        for screen in &mut screens {
            setup.0.split_whitespace().for_each(|key| screen.press(key));
            screen.pause();
            assert!(screen.shows(setup.1), "{name}: the screen lacks `{}`", setup.1);
        }
        let mut cost = |size: usize| {
            let cost = seconds(|| screens[size].press(keys.0));
            screens[size].press(keys.1);
            cost
        };
        if is_selected(name) {
            growth(name, medians(ROUNDS, || [cost(0), cost(1)]), time, 1.5);
        }
    }
}

fn played_world(size: usize) -> (Screen, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let list = |each: fn(usize) -> String| (0..size).map(each).collect::<Vec<_>>().join(",\n");
    let world = format!(
        "{{\"player\": {{\"start_room\": \"r0\"}}, \"variables\": {{\"waves\": 0}},\n\
         \"rooms\": [\n{}],\n\"actions\": [\n\
         {{\"action\": \"wave\", \"sequence\": [\"set waves waves + 1\", \"say 'Room 0 echoes.'\"]}},\n{}]}}",
        list(room),
        list(action),
    );
    std::fs::write(folder.path().join("world.json"), world).unwrap();
    let mut screen = Screen::open(folder.path());
    (0..size / 100).for_each(|_| screen.press(&"w a v e enter ".repeat(100)));
    (screen, folder)
}

/// Each has an exit to the room before it in its row, and to the one above.
fn room(number: usize) -> String {
    let exit = |way, to| format!(r#"{{"direction": "{way}", "to": "r{to}"}}"#);
    let west = (!number.is_multiple_of(ROW)).then(|| exit("west", number - 1));
    let exits: Vec<_> =
        west.into_iter().chain(number.checked_sub(ROW).map(|to| exit("north", to))).collect();
    format!(
        "{{\"id\": \"r{number}\", \"action_on_entry\": \"a{number}\",\n  \"connections\": [{}],\n  \
         \"short_desc\": \"Room {number} is cold, and water drips off the beams.\"\n}}",
        exits.join(", ")
    )
}

fn action(number: usize) -> String {
    format!(
        "{{\"id\": \"a{number}\", \"sequence\": [\n  \"say 'The draught is the {number}th.'\",\n  \
         \"set waves 0\",\n  \"set waves waves + 1\",\n  \"return\"\n]}}"
    )
}
