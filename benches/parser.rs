//! How the cost of a command grows with the things in reach.

mod support;

use std::error::Error;

use clew::{Input, Story, World};
use serde_json::{Value, json};
use support::{growth, is_selected, medians, seconds, time};

const SIZES: [usize; 2] = [100, 1_600];
const ROUNDS: usize = 9;

/// Each line leaves the room as it found it.
const LINES: [(&str, &str); 4] = [
    ("one thing", "get mossy stone. drop it"),
    ("all", "take all. drop all"),
    ("look", "look"),
    ("a refusal", "take unicorn"),
];

fn main() -> Result<(), Box<dyn Error>> {
    for (kind, uses) in [("plain", json!([])), ("library", json!(["standard"]))] {
        let [small, large] =
            SIZES.map(|size| World::from_files([("w.json", &*quarry(size, &uses))]));
        let mut stories = [Story::new(&small?), Story::new(&large?)];
        for (name, line) in LINES {
            let name = format!("Parser, {kind}: {name}, per thing");
            if is_selected(&name) {
                let costs = medians(ROUNDS, || {
                    [0, 1].map(|at| cost(&mut stories[at], line) / SIZES[at] as f64)
                });
                growth(&name, costs, time, 2.0);
            }
        }
    }
    Ok(())
}

/// A command, and the list of options that a game is given after it.
fn cost(story: &mut Story, line: &str) -> f64 {
    seconds(|| (story.send(Input::text(line)).is_ok(), story.take_output(), story.options()))
}

/// One room full of stones, with a box to put them in.
fn quarry(size: usize, uses: &Value) -> String {
    let stone = |number| {
        let name = if number == 0 { "mossy stone".into() } else { format!("grey stone {number}") };
        json!({"id": format!("stone{number}"), "name": name, "in": "quarry", "portable": true})
    };
    let items: Vec<_> = (0..size)
        .map(stone)
        .chain([json!({"id": "box", "in": "quarry", "container": true})])
        .collect();
    json!({"uses": uses, "player": {"start_room": "quarry"}, "rooms": [{"id": "quarry"}], "items": items}).to_string()
}
